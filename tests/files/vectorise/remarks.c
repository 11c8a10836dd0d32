// Each remark stands at its loop's line.
// CLANG: -gline-tables-only
// RUN: --remarks --emit llvm-ir -o /dev/null
void log_one(int);

void adds(int n, int *a, const int *b) {
  // CHECK: remarks.c:8:3: remark: loop vectorised: 4 lanes, interleaved 2 times
  for (int i = 0; i < n; i++) a[i] += b[i];
}

void calls(int n) {
  // CHECK: remarks.c:13:3: remark: loop not vectorised: it calls a function
  for (int i = 0; i < n; i++) log_one(i);
}

void depends(int n, int *a) {
  // CHECK: remarks.c:18:3: remark: loop not vectorised: an access depends on an iteration shortly before
  for (int i = 0; i < n; i++) a[i + 3] = a[i] * 3;
}

void counts(int n, int *restrict bins, const int *restrict a) {
  // CHECK: loop not vectorised: an access whose address has no formula may overlap a store
  for (int i = 0; i < n; i++) bins[a[i]]++;
}

int searches(const int *a) {
  int i = 0;
  // CHECK: loop not vectorised: the number of iterations is not known when it starts
  while (a[i]) i++;
  return i;
}

float multiplies(int n, const float *a) {
  float product = 1;
  // CHECK: loop not vectorised: floating-point operations must stay in their order
  for (int i = 0; i < n; i++) product *= a[i];
  return product;
}

void polls(int n, int *a, volatile int *port) {
  // CHECK: loop not vectorised: an access is volatile or atomic
  for (int i = 0; i < n; i++) a[i] = *port;
}

void divides(int n, int *restrict a, const int *b) {
  // CHECK: loop not vectorised: vector code would be no faster
  for (int i = 0; i < n; i++) a[i] /= b[i];
}

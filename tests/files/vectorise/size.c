// At -Os a loop is vectorised only if that replaces it.
// RUN: -Os --remarks --emit llvm-ir -o /dev/null

// CHECK: @whole: remark: loop vectorised: 4 lanes{{$}}
void whole(int *a) {
  for (int i = 0; i < 1024; i++) a[i] += 5;
}

// CHECK: @ragged: remark: loop not vectorised: a loop for the leftover iterations
void ragged(int n, int *a) {
  for (int i = 0; i < n; i++) a[i] += 5;
}

// CHECK: @overlapping: remark: loop not vectorised: checks at run time
void overlapping(int *a, const int *b) {
  for (int i = 0; i < 1024; i++) a[i] += b[i];
}

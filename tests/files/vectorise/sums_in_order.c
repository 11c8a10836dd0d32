// A sum of floats keeps its order, also where each iteration adds several terms.
// EXECUTE
#define SIZE 64

__attribute__((noinline)) float one_term(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] / b[i];
  return sum;
}

__attribute__((noinline)) float two_terms(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    sum += a[i];
    sum -= b[i];
  }
  return sum;
}

__attribute__((noinline)) float two_products(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum = sum + a[i] * a[i] - b[i] * b[i];
  return sum;
}

// Any two terms of one sign overflow, unless one of the other sign comes between them.
int main(void) {
  float large[SIZE], roots[SIZE];
  for (int i = 0; i < SIZE; i++) large[i] = 0x1p127f, roots[i] = 0x1.8p63f;
  return one_term(large, large, SIZE) != SIZE || two_terms(large, large, SIZE) != 0 ||
         two_products(roots, roots, SIZE) != 0;
}

// A float counter begins at its start, though zero times its step is NaN.
// EXECUTE
#define SIZE 70

__attribute__((noinline)) void ramp(float *out, int n, float value, float step) {
#pragma clang fp reassociate(on)
#pragma clang loop vectorize_width(4) interleave_count(4)
  for (int i = 0; i < n; i++) {
    out[i] = value;
    value += step;
  }
}

volatile float infinity = __builtin_inff();

int main(void) {
  float out[SIZE];
  for (volatile int n = 1; n <= SIZE; n++) {
    ramp(out, n, 2, infinity);
    for (int i = 0; i < n; i++)
      if (out[i] != (i == 0 ? 2 : infinity)) return 1;
  }
  return 0;
}

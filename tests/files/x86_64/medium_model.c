// More than 2 GiB of variables, of which the small ones must stay within reach of the code.
// CLANG: -mcmodel=medium
// EXECUTE
char first[3ul << 29], second[3ul << 29];
static long third[1 << 20] = {4};
static volatile int small = 1;

int main(void) {
  volatile char *ends[] = {first + sizeof first - small, second + sizeof second - small};
  *ends[0] = 2, *ends[1] = 3, third[small] = 5;
  return first[sizeof first - 1] + second[sizeof second - 1] + third[small - 1] + third[1] != 14;
}

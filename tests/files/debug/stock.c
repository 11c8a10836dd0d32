// tests/runner/debugging.rs runs this under gdb, and finds lines by the words that end them.
// CLANG: -g
// EXECUTE
// OUTPUT: 1045
int printf(const char *, ...);

struct item {
  const char *name;
  enum { LOOSE = -1, BOXED } packing;
  unsigned fragile : 1, shelf : 4;
  short sizes[2];
} spare = {"spare", LOOSE, 1, 9, {3, 4}};
_Thread_local int visits = 7;
volatile int rounds = 10, sink;

__attribute__((noinline)) void report(int number, double share) {
  sink = number * share; // report
}

static inline __attribute__((always_inline)) long long weigh(long long total, int index) {
  long long heavier = total + index;
  report(index, 0.25); // weigh
  return heavier;
}

__attribute__((noinline)) long long tally(struct item item, int count) {
  long long total = 1000;
  for (int index = 0; index < count; index++)
    total = weigh(total, index); // tally
  return total + item.sizes[0] - 3;
}

int main(void) {
  printf("%lld\n", tally(spare, rounds)); // main
  return visits - 7;
}

// EXECUTE
// OUTPUT: 1 120 6
int printf(const char *, ...);

struct Large { long values[5]; };

static long consume(struct Large copy) {
  copy.values[0] += 5;
  return copy.values[0];
}

static unsigned factorial(unsigned n) { return n ? n * factorial(n - 1) : 1; }

int main(void) {
  volatile unsigned five = 5;
  struct Large original = {{1}};
  long changed = consume(original);
  printf("%ld %u %ld\n", original.values[0], factorial(five), changed);
}

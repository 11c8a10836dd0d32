// A jump through a table changes x16, so what that held must be loaded again in each case.
// PLATFORMS: aarch64
// EXECUTE

#define SEVEN(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6)
#define EACH(DO) SEVEN(DO, 1) SEVEN(DO, 2) SEVEN(DO, 3) SEVEN(DO, 4)
#define LOAD(n) long value##n = cells[n];
#define STORE(n) cells[n] = value##n;
#define CASE(n) case n: cells[1] = n; EACH(STORE) cells[2 + n] = 0; break;

__attribute__((noinline)) void rewrite(volatile long *cells) {
  EACH(LOAD)
  switch (cells[0]) {
    CASE(0) CASE(1) CASE(2) CASE(3)
    default: __builtin_unreachable();
  }
}

int main(void) {
  volatile long cells[50];
  for (int choice = 0; choice < 4; choice++) {
    for (int i = 0; i < 50; i++) cells[i] = 1000 + i;
    cells[0] = choice;
    rewrite(cells);
    for (int i = 10; i < 50; i++)
      if (cells[i] != 1000 + i) return 1;
  }
  return 0;
}

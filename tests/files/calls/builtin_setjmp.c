// PLATFORMS: x86_64 armv7 cortex-m4
// EXECUTE
static void *buffer[5];
static volatile int one = 1;

__attribute__((noinline)) static void leave(int depth) {
  volatile char room[100 * depth];
  room[0] = 0;
  if (depth > 1) leave(depth - 1);
  if (one) __builtin_longjmp(buffer, 1);
}

__attribute__((noinline)) static int attempt(int a, int b) {
  volatile int visits = 0, room[b];
  int kept = a * b;
  room[0] = 2;
  __builtin_setjmp(buffer);
  if (++visits < 3) leave(4);
  return kept + visits + room[0];
}

int main(void) {
  int before = 100 * one;
  double real = 0.5 * one;
  return attempt(6 * one, 7 * one) + before + real != 147.5;
}

// A processor without floating-point registers has none to save.
// PLATFORMS: cortex-m3
// EXECUTE
static void *buffer[5];

__attribute__((noinline)) static void leave(void) { __builtin_longjmp(buffer, 1); }

int main(void) {
  if (__builtin_setjmp(buffer)) return 0;
  leave();
  return 1;
}

// The linker makes a `nop` of a branch to an undefined weak function, so it cannot be a tail call.
// PLATFORMS: cortex-m3 cortex-m4
// EXECUTE
void hook(void) __attribute__((weak));
volatile int fell_through;

__attribute__((noinline)) void notify(void) { hook(); }
__attribute__((noinline)) void neighbour(void) { fell_through = 1; }

int main(void) {
  notify();
  return fell_through;
}

// Fixed and variable frames must not step over the guard page at the end of their stack.
// CLANG: -fstack-clash-protection
// PLATFORMS: x86_64 aarch64
// EXECUTE
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK = 64 << 10, GUARD = 4096, BEYOND = 1 << 20 };
static sigjmp_buf escape;
static char handler_stack[1 << 16];
static volatile int size = 2 * STACK;

static void on_fault(int signal) { siglongjmp(escape, 1); }
__attribute__((noinline)) void touch(volatile char *bytes) { *bytes = 1; }
void fixed(void) { char bytes[2 * STACK]; touch(bytes); }
void aligned(void) { _Alignas(256) char bytes[2 * STACK]; touch(bytes); }
void dynamic(void) { char bytes[size]; touch(bytes); }
void fitting(void) { char bytes[STACK / 2], more[size / 8]; touch(bytes), touch(more); }

static int faults(void (*function)(void), char *stack) {
  static ucontext_t inner, outer;
  if (sigsetjmp(escape, 1)) return 1;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK}, inner.uc_link = &outer;
  makecontext(&inner, function, 0);
  swapcontext(&outer, &inner);
  return 0;
}

int main(void) {
  char *memory = mmap(0, BEYOND + GUARD + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *stack = memory + BEYOND + GUARD;
  mprotect(stack - GUARD, GUARD, PROT_NONE);
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, 0);
  return !faults(fixed, stack) || !faults(aligned, stack) || !faults(dynamic, stack) || faults(fitting, stack);
}

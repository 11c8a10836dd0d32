#include <signal.h>
#include <stdlib.h>
#include <unwind.h>

long stepped(void);
extern char after_call[];
static int stops, arrivals;

/* The registers that `main` set must be recovered too: DWARF numbers rbx 3 and r12 to r15 as such. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused) {
  if (_Unwind_GetIP(frame) != (_Unwind_Ptr)after_call) return _URC_NO_REASON;
  int intact = _Unwind_GetGR(frame, 3) == 3;
  for (int number = 12; number <= 15; number++) intact &= _Unwind_GetGR(frame, number) == number;
  arrivals += intact;
  return _URC_END_OF_STACK;
}

static void stop(int signal) {
  stops++;
  _Unwind_Backtrace(visit, 0);
}

int main(void) {
  signal(SIGTRAP, stop);
  __asm__ volatile("mov $3, %%ebx; mov $12, %%r12d; mov $13, %%r13d; mov $14, %%r14d; mov $15, %%r15d\n"
                   "pushf; orl $0x100, (%%rsp); popf\n"
                   "call stepped\n"
                   "after_call: pushf; andl $~0x100, (%%rsp); popf" ::
                   : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "memory");
  /* The last three stops are in the instructions that clear the flag. */
  return stops < 300 || arrivals != stops - 3;
}

// Marked targets and signed return addresses, with calls, tables, long jumps and the unwinder.
// PLATFORMS: aarch64
// CLANG: -mbranch-protection=standard
// RUN: --emit asm
// EXECUTE
#include <setjmp.h>
#include <unwind.h>

static jmp_buf place;
static volatile int seen;

static _Unwind_Reason_Code count(struct _Unwind_Context *context, void *unused) { return seen++, _URC_NO_REASON; }

// CHECK: .note.gnu.property
// CHECK-LABEL: choose:
// CHECK: bti c
// CHECK: paciasp
// CHECK-NEXT: .cfi_negate_ra_state
// CHECK: br x17
// CHECK: bti j
__attribute__((noinline)) int choose(int which) {
  _Unwind_Backtrace(count, 0);
  switch (which) {
    case 0: seen += 3; break;
    case 1: seen ^= 5; break;
    case 2: longjmp(place, seen);
    case 3: seen = 8; break;
    case 4: seen--; break;
  }
  return (long)__builtin_return_address(0) >> 48;
}

int main(int count, char **arguments) {
  if (setjmp(place)) return seen < 3;
  return choose(count + 2) || (seen = 0, choose(count + 1)) || 1;
}

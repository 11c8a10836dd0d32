// CLANG: -fcf-protection=full
// RUN: --emit asm
// EXECUTE
// CHECK: .note.gnu.property
#include <setjmp.h>
static jmp_buf buffer;

// CHECK-LABEL: unmarked:
// CHECK-NOT: endbr64
// CHECK: ret
__attribute__((nocf_check, noinline)) int unmarked(void) { return 0; }

// CHECK-LABEL: main:
// CHECK: endbr64
// CHECK: setjmp
// CHECK-NEXT: endbr64
// CHECK: jmpq *
// CHECK: endbr64
int main(int count, char **words) {
  static void *volatile places[] = {&&good, &&bad};
  if (!setjmp(buffer)) longjmp(buffer, 1);
  goto *places[count - 1];
good: return unmarked();
bad: return 1;
}

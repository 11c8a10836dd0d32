// The standard convention against GCC's, and the conventions that preserve more or less.
// PLATFORMS: aarch64
// EXECUTE
#include "conventions.h"


typedef float Four __attribute__((vector_size(16)));
static volatile double one = 1;

DEFINE(ours)

__attribute__((noinline)) static void use_every_register(void) {
  __asm__ volatile(".irp n, 8, 9, 15, 16, 31\nmovi v\\n\\().16b, #7\n.endr\n.irp n, 9, 15, 19, 28\nmov x\\n, #7\n.endr"
                   ::: "v8", "v9", "v15", "v16", "v31", "x9", "x15", "x19", "x28");
}

#define ACROSS(convention) \
  __attribute__((convention, noinline)) void convention##_callee(void) { use_every_register(); } \
  __attribute__((noinline)) static void across_##convention(long n) { \
    Four vector = {one, 2 * one, 3 * one, 4 * one}; \
    double scalar = 5 * one; \
    __asm__ volatile("" : "+w"(vector), "+w"(scalar), "+r"(n)); \
    convention##_callee(); \
    __asm__ volatile("" : "+w"(vector), "+w"(scalar), "+r"(n)); \
    REQUIRE(vector[0] == 1 && vector[3] == 4 && scalar == 5 && n == 6); \
  }
ACROSS(nothrow) ACROSS(preserve_most) ACROSS(preserve_all) ACROSS(preserve_none)

int main(void) {
  CALL(theirs)
  call_ours();
  double kept = 9 * one;
  __asm__ volatile("" : "+w"(kept));
  across_nothrow(6), across_preserve_most(6), across_preserve_all(6), across_preserve_none(6);
  REQUIRE(kept == 9);
}

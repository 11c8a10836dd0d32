// Module-level assembly, macros that functions use too, and tables in other sections.
// PLATFORMS: x86_64 armv7
// EXECUTE
// EXECUTE: --function-sections
// OUTPUT: 42 a;b#c"AB 5 5 5 1 2 3 12
// OUTPUT: 1 42 1
#include <stdio.h>

#ifdef __x86_64__
#define ADD_BIAS ".cfi_startproc; lea bias(%rip), %rax; add (%rax), %edi; jmp finish@PLT; .cfi_endproc\n"
#else
#define ADD_BIAS "ldr r1, 1f; 2: add r1, pc; ldr r1, [r1]; add r0, r1; b finish; .balign 4; 1: .long bias - (2b + 4)\n"
#endif

__asm__(".macro function name, kind=function\n.globl \\name; .type \\name, %\\kind\n\\name:\n.endm\n"
        ".macro site where, key\n.pushsection sites, \"a\"; .balign 4; .long \\where - ., \\key; .popsection\n.endm\n"
        ".macro count_to last, from=1\n.byte \\from\n.if \\from < \\last\ncount_to \\last, \"(\\from + 1)\"\n.endif\n.endm\n"
        "ANSWER = 6 * 7\n"
        "function add_bias\n" ADD_BIAS ".size add_bias, . - add_bias\n"
        ".weak twin; .set twin, add_bias\n"
        ".section .rodata\n"
        "text: .asciz \"a;b#c\\\"\\101\\x42\"\n"
        "fives: .rept 3; .byte 5; .endr\n"
        "counted: count_to 3\n"
        ".ifndef missing; length: .byte fives - text + 3; .else; .error \"no\"; .endif\n"
        ".previous\n");

#define HIDDEN extern __attribute__((visibility("hidden")))
HIDDEN const char text[], fives[], counted[], length;
int add_bias(int), twin(int);
__attribute__((used)) static int bias = 20;
int finish(int x) { return x * 2; }

struct site { int place, key; };
extern const struct site __start_sites[], __stop_sites[];

__attribute__((noinline)) static int traced(void) {
  __asm__ goto("site %l[enabled], ANSWER" :::: enabled);
  return 1;
enabled:
  return puts("traced");
}

int main(void) {
  printf("%d %s %d %d %d %d %d %d %d\n", add_bias(1), text, fives[0], fives[1], fives[2], counted[0], counted[1],
         counted[2], length);
  const char *place = (const char *)__start_sites + __start_sites->place, *start = (const char *)traced;
  printf("%d %d %d\n", traced() && twin(0) == 40, __start_sites->key, start < place && place < start + 200);
}

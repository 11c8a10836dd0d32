// Versions, groups, unwind rules and distances across sections, as C libraries and tracers write them.
// EXECUTE
// OUTPUT: 5 3 ab 2 3 4
#include <stdio.h>

void *old_memcpy(void *, const void *, size_t);
int length(void), three(void);
__asm__(".symver old_memcpy, memcpy@GLIBC_2.2.5\n"
        ".data; greeting: .ascii \"hello\"; size = . - greeting\n"
        ".text; .globl length; length: mov $size, %eax; ret\n"
        ".section .text.three, \"axG\", @progbits, three, comdat; .weak three; .type three, @function\n"
        "three: .cfi_startproc; push %rbp; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbp, 0\n"
        "mov $3, %eax; pop %rbp; .cfi_adjust_cfa_offset -8; ret; .cfi_endproc; .size three, . - three\n");

#define PROBE __asm__ volatile("1: nop; .pushsection probes, \"a\"; .long 1b - ., base - .; .popsection\n" \
                               ".ifndef base; .pushsection .base, \"aG\", @progbits, .base, comdat\n"      \
                               ".weak base; .hidden base; base: .space 1; .popsection; .endif")
extern const int __start_probes[], __stop_probes[];
int probed(void) { PROBE; return 0; }

// The table holds the length of an instruction that is in the function, and a detour lies out of line.
static int detour(int x) {
  __asm__("1: inc %0; 2: jmp 3f; 4:\n.pushsection .lengths, \"a\"; .byte 2b - 1b; .popsection\n"
          ".subsection 1; 3: inc %0; jmp 4b; .previous" : "+r"(x));
  return x;
}

__attribute__((noinline)) static long without_frame_pointer(long x) {
  __asm__ volatile("xor %%ebp, %%ebp" ::: "rbp");
  return x;
}

int main(int count, char **words) {
  char text[3];
  PROBE;
  old_memcpy(text, "ab", 3);
  printf("%d %d %s %d %d %ld\n", length(), three(), text, (int)(__stop_probes - __start_probes) / 2, detour(count),
         without_frame_pointer(4 * count));
}

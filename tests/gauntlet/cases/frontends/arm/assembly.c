// Inline and module-level assembly: system calls, exclusives, barriers and wide operands.
#include <stdio.h>

static volatile int one = 1;
static int counter = 30;
__attribute__((visibility("hidden"))) int count_down(int);

__asm__(".text\n.p2align 2\n.type count_down, %function\n"
        "count_down: mov w1, wzr\n1: add w1, w1, w0\nsubs w0, w0, #1\nb.ne 1b\nmov w0, w1\nret");

static long process_id(void) {
    register long number __asm__("x8") = 172, result __asm__("x0");
    __asm__ volatile("svc #0" : "=r"(result) : "r"(number) : "memory");
    return result;
}

static void operands(unsigned long long *wide, double *real) {
    int old, failed;
    __asm__ volatile("1: ldaxr %w0, %2\nadd %w0, %w0, %3\nstlxr %w1, %w0, %2\ncbnz %w1, 1b\ndmb ish"
                     : "=&r"(old), "=&r"(failed), "+Q"(counter) : "I"(12) : "memory");
    __asm__("umulh %0, %0, %1\neor %0, %0, %2\nadd %0, %0, %x3" : "+r"(*wide) : "r"(~0ull / 7), "L"(0xff00), "rZ"(0L));
    __asm__("fsqrt %d0, %d1\nmovi v8.2d, #0" : "=w"(*real) : "w"(*real) : "v8", "x19");
    __asm__ goto("tbnz %w0, #0, %l[odd]" : : "r"(one) : : odd);
    counter = 0;
odd:;
}

int getpid(void);

int main(void) {
    unsigned long long wide = 0xfedcba9876543210 * one;
    double real = 2 * one, kept = 1.5 * one;
    for (int round = 1; round < 3 * one; round++) {
        operands(&wide, &real);
        printf("%d %d %d %llx %a %g\n", process_id() == getpid(), count_down(round * 10), counter, wide, real, kept++);
    }
}

/* Reset, faults, heap and exit for programs run under QEMU with newlib and semihosting. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guard.h"
#include "instructions.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CPACR REGISTER(0xE000ED88)
#define CFSR REGISTER(0xE000ED28)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RNR REGISTER(0xE000ED98)
#define MPU_RBAR REGISTER(0xE000ED9C)
#define MPU_RASR_OR_RLAR REGISTER(0xE000EDA0)

enum { SYS_WRITE0 = 0x04, SYS_GET_CMDLINE = 0x15, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };
enum { NANOSECONDS_PER_INSTRUCTION = 64 }; /* QEMU runs with -icount shift=6 */

extern char __ram[], __stack_top[], end[], __heap_end[];
void initialise_monitor_handles(void);
void __libc_init_array(void);
void __libc_fini_array(void);
int main(int, char **);

void *__dso_handle;
void _init(void) {}
void _fini(void) {}

static void semihost(int operation, const void *argument) {
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void _exit(int status) {
    const int reason[2] = {APPLICATION_EXIT, status};
    for (;;) semihost(SYS_EXIT_EXTENDED, reason);
}

int _kill(int process, int signal) { _exit(128 + signal); }

void *_sbrk(ptrdiff_t growth) {
    static char *top = end;
    if (growth > __heap_end - top) {
        errno = ENOMEM;
        return (void *)-1;
    }
    top += growth;
    return top - growth;
}

#ifdef COUNTER
unsigned long long instructions_executed(void) {
    static uint64_t ticks;
    ticks += (uint32_t)(REGISTER(COUNTER) - (uint32_t)ticks);
    /* The counter is faster than the core, so rounding up recovers the exact count. */
    const uint32_t ticks_per_thousand = COUNTER_MHZ * NANOSECONDS_PER_INSTRUCTION;
    return (ticks * 1000 + ticks_per_thousand - 1) / ticks_per_thousand;
}
#endif

static void add_region(uint32_t base, uint32_t extent) {
    static unsigned regions;
    MPU_RNR = regions++;
    MPU_RBAR = base;
    MPU_RASR_OR_RLAR = extent | 1;
}

void forbid_access(const void *start, unsigned size) {
    uint32_t base = (uint32_t)start;
#if __ARM_ARCH >= 8 /* Armv8-M has no "no access" permission, but an address inside two regions faults. */
    add_region(base, base + size - 32);
    add_region(base, base + size - 32);
#else
    add_region(base, (__builtin_ctz(size) - 1) << 1);
#endif
    MPU_CTRL = 5; /* on, with the default memory map everywhere else */
    __asm__ volatile("dsb; isb" ::: "memory");
}

static void write_hex(const char *label, uint32_t value) {
    char digits[9] = {0};
    for (int i = 7; i >= 0; i--, value >>= 4) digits[i] = "0123456789abcdef"[value & 15];
    semihost(SYS_WRITE0, label);
    semihost(SYS_WRITE0, digits);
}

__attribute__((used)) static void report_fault(const uint32_t *frame) {
    write_hex("fault: CFSR 0x", CFSR);
    if ((char *)frame >= __ram && (char *)frame < __stack_top) {
        write_hex(", pc 0x", frame[6]);
        write_hex(", lr 0x", frame[5]);
    }
    semihost(SYS_WRITE0, "\n");
    _exit(139);
}

/* The stack pointer may be the cause of the fault, so the report runs on the far end of the heap. */
__attribute__((naked)) static void fault(void) {
    __asm__("mov r0, sp; ldr r1, =__heap_end; mov sp, r1; b report_fault");
}

__attribute__((used)) static void start(void) {
    static char line[1024], *argv[65];
    struct { char *text; int size; } request = {line, sizeof line};
    int argc = 0;
    forbid_access(NULL, 1 << 16);
    forbid_access((void *)((uintptr_t)__ram - (16 << 20)), 16 << 20);
    initialise_monitor_handles();
    semihost(SYS_GET_CMDLINE, &request);
    for (char *word = strtok(line, " "); word && argc < 64; word = strtok(NULL, " ")) argv[argc++] = word;
    atexit(__libc_fini_array);
    __libc_init_array();
    exit(main(argc, argv));
}

void reset(void) {
#ifdef __ARM_FP
    CPACR |= 0xFu << 20; /* coprocessors 10 and 11: the FPU and MVE */
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
    __asm__ volatile("b start");
}

__attribute__((section(".vectors"), used)) static const void *const vectors[16] = {
    __stack_top, reset, [2 ... 15] = fault};

/* Firmware for the MPS2 AN386 board, a Cortex-M4 with an FPU. It needs no C library: it counts timer
   interrupts, prints on the serial port, and asks the debugger or emulator to stop. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CPACR REGISTER(0xE000ED88)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)

extern uint32_t stack_top[], zeroed_start[], zeroed_end[];

static volatile unsigned ticks;

static void print(const char *text) {
  for (; *text; text++) {
    while (UART_STATE & 1) {}
    UART_DATA = *text;
  }
}

static void print_number(unsigned number) {
  if (number >= 10) print_number(number / 10);
  print((char[]){'0' + number % 10, 0});
}

static void stop(void) {
  register uint32_t operation __asm__("r0") = 0x18, reason __asm__("r1") = 0x20026;
  __asm__ volatile("bkpt 0xab" : : "r"(operation), "r"(reason));
}

__attribute__((interrupt)) static void tick(void) {
  if (++ticks == 3) SYSTICK_CONTROL = 0;
}

__attribute__((noinline)) static void run(void) {
  UART_CONTROL = 1;
  SYSTICK_RELOAD = 25000;
  SYSTICK_CONTROL = 7;
  while (ticks < 3) {}
  print("the square root of ");
  print_number(ticks);
  print(" is 1.");
  print_number((__builtin_sqrtf(ticks) - 1) * 1000);
  print("\n");
}

void reset(void) {
  for (volatile uint32_t *word = zeroed_start; word < zeroed_end; word++) *word = 0;
  CPACR |= 0xF << 20; /* switches the FPU on */
  __asm__ volatile("dsb\n isb" : : : "memory");
  run();
  stop();
}

__attribute__((section(".vectors"), used)) static const void *const vectors[16] = {stack_top, reset, [15] = tick};

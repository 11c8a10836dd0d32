/* Starts a Toy program on the MPS3 AN547 board, a Cortex-M55, and prints through the debugger or
   emulator. It needs no C library. */
enum { WRITE_TEXT = 0x04, STOP = 0x18, FINISHED = 0x20026 };

int main(void);

static void ask_host(int operation, const void *argument) {
  register int r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

int print(int number) {
  char text[16], *start = text + sizeof text;
  unsigned rest = number < 0 ? -(unsigned)number : number;
  *--start = 0;
  *--start = '\n';
  do *--start = '0' + rest % 10;
  while (rest /= 10);
  if (number < 0) *--start = '-';
  ask_host(WRITE_TEXT, start);
  return 0;
}

void _start(void) {
  *(volatile unsigned *)0xE000ED88 |= 0xF << 20; /* switches the FPU and Helium on */
  __asm__ volatile("dsb\n isb" : : : "memory");
  main();
  ask_host(STOP, (void *)FINISHED);
}

/* The top of the stack, and where to start. */
__attribute__((section(".vectors"), used)) static const void *const vectors[] = {(void *)0x20080000, _start};

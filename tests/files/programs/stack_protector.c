// PLATFORMS: x86_64 aarch64
// EXECUTE
// CLANG: -fstack-protector
// OUTPUT: intact
// OUTPUT: caught
#include <stdio.h>
#include <stdlib.h>

void __stack_chk_fail(void) {
  puts("caught");
  exit(0);
}

__attribute__((noinline, optnone)) static void fill(char *buffer, int size) {
  while (size--) buffer[size] = 'x';
}

__attribute__((noinline)) static void victim(int size) {
  char buffer[16];
  fill(buffer, size);
}

int main(void) {
  victim(16);
  puts("intact");
  victim(20);
  return 1;
}

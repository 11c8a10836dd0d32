// EXECUTE
// A local that is split keeps every byte, however its pieces overlap.
#include <string.h>

typedef short lanes __attribute__((vector_size(16)));

__attribute__((noinline)) static void shuffle(unsigned char *out, const unsigned char *in) {
  union {
    lanes vector;
    struct { _Bool flag; float real; void *pointer; } fields;
    unsigned char bytes[16];
  } u;
  memcpy(&u, in, 16);
  u.vector = ~u.vector;
  memmove(u.bytes + 3, u.bytes + 1, 7);
  memset(u.bytes + 13, in[0], 2);
  u.fields.flag = 1;
  memcpy(out, &u, 16);
}

int main(void) {
  static const unsigned char origin[16] = {0, 1, 2, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 0, 0, 15};
  volatile unsigned char seed = 40;
  unsigned char in[16], out[16];
  for (int i = 0; i < 16; i++) in[i] = seed + 3 * i;
  shuffle(out, in);
  for (int i = 0; i < 16; i++) {
    unsigned char expected = i == 0 ? 1 : origin[i] ? ~in[origin[i]] : in[0];
    if (out[i] != expected) return 1 + i;
  }
  return 0;
}

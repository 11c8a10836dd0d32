// RUN: --passes sroa,instcombine,aggressive-instcombine,merge-stores --emit llvm-ir
// EXECUTE
typedef unsigned char byte;

// CHECK-LABEL: @swap
// CHECK-NEXT: @llvm.bswap.i32
unsigned swap(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }

// CHECK-LABEL: @get
// CHECK: load i32, ptr %0, align 1
// CHECK-NEXT: @llvm.bswap.i32
unsigned get(const byte *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }

// CHECK-LABEL: @get_with_a_store_between
// CHECK-NOT: load i16
unsigned get_with_a_store_between(const byte *p, byte *q) {
  unsigned low = p[0];
  *q = 9;
  return low | p[1] << 8;
}

// CHECK-LABEL: @put
// CHECK: @llvm.bswap.i32
// CHECK-NEXT: store i32
void put(byte *p, unsigned x) { p[0] = x >> 24, p[1] = x >> 16, p[2] = x >> 8, p[3] = x; }

// CHECK-LABEL: @put_constants
// CHECK: store i16 513
void put_constants(byte *p) { p[1] = 2, p[0] = 1; }

// CHECK-LABEL: @put_with_a_load_between
// CHECK-NOT: store i16
// CHECK: ret
byte put_with_a_load_between(byte *p, const byte *q) {
  p[0] = 1;
  byte seen = *q;
  p[1] = 2;
  return seen;
}

int main(void) {
  volatile unsigned word = 0x11223344;
  byte buffer[4], *volatile p = buffer;
  put(p, word);
  if (buffer[0] != 0x11 || get(p) != word || swap(word) != 0x44332211) return 1;
  return get_with_a_store_between(p, p) != 0x2211 || put_with_a_load_between(p, p) != 1;
}

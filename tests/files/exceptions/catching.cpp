// Cleanups, catch clauses and filters, with values that stay live across the calls that throw.
// PLATFORMS: x86_64 windows armv7 aarch64
// CLANG: -std=c++14
// LINK: -lstdc++
// EXECUTE
// EXECUTE: -Os --function-sections
// OUTPUT: ~2 ~1 int 7, kept 3.5 21
// OUTPUT: ~2 ~1 derived 4
// OUTPUT: ~2 ~1 other, again
// OUTPUT: ~2 ~1 returned 4
// OUTPUT: sum 1030
// OUTPUT: allowed, unexpected
#include <cstdio>
#include <cstdlib>
#include <exception>

#define APART __attribute__((noinline))
struct Base { int value; virtual ~Base() {} };
struct Derived : Base { Derived(int x) { value = x; } };
struct Noisy { int name; ~Noisy() { printf("~%d ", name); } };
struct Large { long words[9]; };

APART static int raise(int kind) {
  if (kind == 0) throw 7;
  if (kind == 1) throw Derived(4);
  if (kind == 2) throw 2.5;
  return kind + 1;
}

APART static Large pass(int kind) {
  Noisy first{1};
  Noisy second{2};
  return Large{{raise(kind)}};
}

APART static void attempt(int kind, double real, int whole) {
  double kept = real + 1;
  int product = whole * 3;
  try {
    try {
      printf("returned %ld\n", pass(kind).words[0]);
    } catch (int x) {
      printf("int %d, kept %g %d\n", x, kept, product);
    } catch (const Base &base) {
      printf("derived %d\n", base.value);
    } catch (...) {
      printf("other, ");
      throw;
    }
  } catch (double) {
    puts("again");
  }
}

// Both calls share a pad, which must tell them apart by a phi.
APART static int sum(int count) {
  int total = 0;
  for (int i = 0; i < count; i++) {
    int stage = 10;
    try {
      total += raise(i + 1);
      stage = 1000;
      total += raise(i);
    } catch (...) {
      total += stage;
    }
  }
  return total - 3;
}

APART static void filtered(int kind) throw(int, Base) { raise(kind); }

int main() {
  for (volatile int kind = 0; kind < 4; kind = kind + 1) attempt(kind, 2.5, 7);
  printf("sum %d\n", sum(3) + 9);
  try { filtered(1); } catch (Derived &) { printf("allowed, "); }
  std::set_terminate([] { puts("unexpected"), exit(0); });
  try { filtered(2); } catch (...) { return 1; }
  return 2;
}

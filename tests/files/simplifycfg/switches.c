// RUN: --passes sroa,instcombine,simplifycfg,simplifycfg<switch-to-lookup> --emit llvm-ir
// EXECUTE
// CHECK: @switch.table.days = private unnamed_addr constant [5 x i32] [i32 31, i32 28, i32 0, i32 30, i32 31]
volatile int seen;

// CHECK-LABEL: @chain
// CHECK: switch i32
void chain(int x) {
  if (x == 1) seen = 5;
  else if (x == 4 || x == 9) seen = 6;
  else if (x == 20) seen = 7;
}

// CHECK-LABEL: @two_values
// CHECK-NOT: switch
void two_values(int x, int y) {
  if (x == 1) seen = 5;
  else if (y == 4) seen = 6;
  else if (x == 20) seen = 7;
}

// CHECK-LABEL: @days
// CHECK-NOT: switch i32
// CHECK: load i32
int days(int month) {
  switch (month) {
  case 1: case 5: return 31;
  case 2: return 28;
  case 4: return 30;
  default: return 0;
  }
}

// CHECK-LABEL: @linear
// CHECK-NOT: {{switch|load}}
// CHECK: mul i32 {{.*}}, 10
int linear(signed char x) {
  switch (x) {
  case -1: return 5;
  case 0: return 15;
  case 1: return 25;
  default: return x;
  }
}

// A hole would need the default's value, which is not constant.
// CHECK-LABEL: @holes
// CHECK: switch i32
int holes(int x) {
  switch (x) {
  case 1: return 7;
  case 2: return 3;
  case 4: return 9;
  default: return x;
  }
}

int main(void) {
  int total = 0;
  for (seen = -3; seen < 8; seen++) total = total * 3 + days(seen) + linear(seen) + holes(seen);
  return total != -317965;
}

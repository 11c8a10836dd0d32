// A pragma holds for a loop whose back edges pass through blocks that turn out to be empty.
// RUN: --emit llvm-ir
// CHECK: llvm.loop.unroll.disable
void work(void), other(void);

void skipping(const int *wanted) {
  int i = 0;
#pragma clang loop unroll(disable)
  while (i++ < 4) {
    if (wanted[i] == 0) continue;
    work();
    if (wanted[i] == 1) continue;
    other();
  }
}

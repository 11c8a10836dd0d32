// CLANG: --target=x86_64-pc-windows-msvc
// FAIL:
// CHECK: error: {{.*}}funclet{{.*}} is not supported
void risky();
void careful() {
  try { risky(); } catch (int) { risky(); }
}

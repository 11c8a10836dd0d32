// Most kinds of debug node, exceptions and a computed goto, without any header.
// CLANG: -g
// RUN: --passes none --emit llvm-ir
// CHECK: !DITemplateValueParameter(name: "N"
namespace shop {
enum class Size : signed char { small = -1, large = 1 };
template <class T, int N> struct Shelf {
  T items[N];
  unsigned full : 1;
  static const int capacity = N;
  virtual T first() const { return items[0]; }
};
} // namespace shop
using namespace shop;
Shelf<long double, 3> shelf;
void check(Size, const char *);

int visit(int step) {
  static void *const steps[] = {&&again, &&done};
again:
  try {
    check(Size::small, "again");
  } catch (int code) {
    return code + shelf.first();
  }
  goto *steps[step++ & 1];
done:
  return __atomic_fetch_add(&step, 1, __ATOMIC_ACQ_REL);
}

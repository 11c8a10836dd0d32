// CLANG: -g
// RUN: --passes none --emit llvm-ir
// RUN: -O2 --emit llvm-ir
// CHECK: comdat any
// CHECK: landingpad
// CHECK: !DICompositeType(tag: DW_TAG_structure_type, name: "Shape"
struct Shape {
  virtual int sides() const = 0;
  virtual ~Shape() {}
};
template <int N> struct Polygon : Shape {
  int sides() const override { return N; }
};
void show(const Shape &);

int count() {
  Polygon<3> triangle;
  try {
    show(triangle);
  } catch (int code) {
    return code;
  }
  return triangle.sides();
}

// Needs no header, so that it compiles for any target.
struct Guard {
  explicit Guard(int);
  ~Guard();
};

struct Shape {
  virtual ~Shape() = default;
  virtual long double area() const = 0;
};

template <class T> struct Square : virtual Shape {
  T side;
  explicit Square(T side) : side(side) {
    if (side < 0) throw side;
  }
  long double area() const override { return side * side; }
};

thread_local Guard perThread(1);
static Guard global(2);
void report(const char *, ...);

int measure(int side, float scale, _Atomic(int) *count) try {
  static Guard once(3);
  Guard outer(side);
  Shape *shapes[] = {new Square<int>(side), new Square<float>(scale)};
  auto total = [&](auto... index) { return (shapes[index]->area() + ...); }(0, 1);
  for (Shape *shape : shapes) {
    try {
      Guard inner(__c11_atomic_fetch_add(count, 1, __ATOMIC_ACQ_REL));
      report("%Lf é\n", dynamic_cast<Square<int> &>(*shape).area());
    } catch (float) {
      continue;
    }
    delete shape;
  }
  asm goto("jmp %l1" : : "r"(side) : "memory" : early);
  return total;
early:
  return 0;
} catch (int code) {
  return code;
} catch (...) {
  Guard last(4);
  throw;
}

// The C++ runtime: allocation, statics, casts and exceptions.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

struct Noisy {
  const char *name;
  Noisy(const char *name) : name(name) { std::printf("+%s\n", name); }
  Noisy(const Noisy &other) : name(other.name) { std::printf("copy %s\n", name); }
  virtual ~Noisy() { std::printf("-%s\n", name); }
};
struct Tagged {
  int tag = 5;
  virtual ~Tagged() = default;
};
struct Both : Noisy, Tagged {
  Both() : Noisy("both") {}
};
struct Left : virtual Tagged {};
struct Right : virtual Tagged {};
struct Diamond : Left, Right {};
struct Failure : std::exception {
  const char *what() const noexcept override { return "failure"; }
};
struct alignas(64) Wide {
  char bytes[64];
};

static Noisy global("global");

static void raise(int kind) {
  static Noisy once("static");
  Noisy local("local");
  static Both both;
  switch (kind) {
    case 0: throw 42;
    case 1: throw Both();
    case 2: throw Diamond();
    case 3: throw Failure();
    case 4: throw std::runtime_error("at run time");
    case 5: throw &both;
    case 6: throw "text";
    case 7: std::vector<int>(2).at(2);
    default: throw 1.5;
  }
}

int main() {
  for (int kind = 0; kind < 9; kind++) {
    try {
      try {
        raise(kind);
      } catch (int number) {
        std::printf("int %d\n", number);
        throw;
      } catch (const Tagged &tagged) {
        std::printf("tagged %d\n", tagged.tag);
      } catch (const Tagged *tagged) {
        std::printf("pointer %d\n", tagged->tag);
      } catch (const std::logic_error &error) {
        std::printf("logic: %s\n", error.what());
      } catch (const std::exception &error) {
        std::printf("exception: %s\n", error.what());
        throw Noisy("nested");
      }
    } catch (const char *text) {
      std::puts(text);
    } catch (Noisy copy) {
      std::puts(copy.name);
    } catch (...) {
      std::puts("anything");
    }
  }

  std::vector<std::shared_ptr<Tagged>> all{std::make_shared<Both>(), std::make_shared<Diamond>(),
                                           std::make_shared<Tagged>()};
  for (auto &one : all) {
    auto *noisy = dynamic_cast<Noisy *>(one.get());
    std::printf("%s %d\n", noisy ? noisy->name : "-", dynamic_cast<Right *>(one.get()) != nullptr);
  }

  std::vector<int> numbers;
  for (int i = 0; i < 100; i++) numbers.push_back(i * 37 % 101);
  std::function<bool(int, int)> order = [&](int a, int b) { return a % 10 < b % 10; };
  std::stable_sort(numbers.begin(), numbers.end(), order);
  auto wide = std::make_unique<Wide[]>(2);
  std::printf("%d %d\n", numbers[50], wide[1].bytes[3]);
}

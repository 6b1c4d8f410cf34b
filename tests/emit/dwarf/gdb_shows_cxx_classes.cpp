// RUN: %python %tools/debug_session.py %s | FileCheck %s
// RUN: %python %tools/debug_session.py %s --text --assembly | FileCheck %s
// RUN: %python %tools/debug_session.py %s --clang clang-14 | FileCheck %s

namespace zoo {
inline namespace v2 {
enum class Diet : unsigned char { plants, meat = 200 };
}

struct Animal {
  virtual int legs() const { return 0; }
  static constexpr int kingdom = -3;
  static int count;
  Diet diet = Diet::meat;
};
int Animal::count = 12;

class Cat : public virtual Animal {
 public:
  int legs() const override {
    return paws_;  // at legs
  }

 private:
  int paws_ = 4;
};

template <typename T, int N>
struct Cage {
  struct Door {
    bool is_open;
  };
  T tenants[N];
  Door door;
};
}  // namespace zoo

struct Tag {
  Tag(int number) : number(number) {}
  Tag(const Tag& other) : number(other.number + 1) {}
  int number;
};

int inspect(const zoo::Animal& animal, Tag tag) {
  using namespace zoo;
  Cage<short, 2> cage{{8, 9}, {true}};
  int Tag::* field = &Tag::number;
  auto add = [&cage](int extra) {
    return cage.tenants[1] + extra;  // at lambda
  };
  try {
    throw animal.legs();
  } catch (int thrown) {
    return add(thrown) + tag.*field;  // at caught
  }
}

int main() {
  zoo::Cat cat;
  Tag tag(40);
  return inspect(cat, tag);
}

// GDB: break zoo::Cat::legs
// GDB: run
// CHECK: Breakpoint 1, zoo::Cat::legs (this=0x{{.*}}) at
// GDB: print *this
// CHECK: $1 = {<zoo::Animal> = {{.*}} static kingdom = -3, static count = 12, diet = zoo::v2::Diet::meat
// CHECK-SAME: paws_ = 4
// GDB: backtrace
// CHECK: inspect (animal=..., tag=...)
// CHECK-NEXT: in main ()

// GDB: delete
// GDB: break @caught
// GDB: continue
// GDB: print thrown
// GDB: print tag
// GDB: print cage
// GDB: print field
// GDB: whatis cage.door
// CHECK: $2 = 4
// CHECK: $3 = {number = 41}
// CHECK: $4 = {tenants = {8, 9}, door = {is_open = true}}
// CHECK: $5 = &Tag::number
// CHECK: type = zoo::Cage<short, 2>::Door

// A virtual call, and a name that only the `using` directive makes visible.
// GDB: print animal.legs()
// GDB: print Animal::count
// CHECK: $6 = 4
// CHECK: $7 = 12

// GDB: break @lambda
// GDB: continue
// CHECK: operator(){{.*}} (this=0x{{.*}}, extra=4)
// GDB: print this->cage.tenants
// CHECK: $8 = {8, 9}

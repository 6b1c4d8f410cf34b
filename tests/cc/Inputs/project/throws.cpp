extern "C" {
#include "../greet.h"
}

int main() {
  try {
    throw "world";
  } catch (const char* name) {
    return greet(name) - 1;
  }
}

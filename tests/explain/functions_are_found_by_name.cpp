// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang++ -O2 -g -Xclang -disable-llvm-passes -c -emit-llvm %s -o shapes.bc

// RUN: lathe explain shapes.bc --function shapes::perimeter && grep -F '"title":"shapes::perimeter(int)"' shapes.html
// RUN: lathe explain shapes.bc --function 'shapes::area(int, int)' -o - | grep '"symbol":"_ZN6shapes4areaEii"'
// RUN: echo 'define void @only() { ret void }' | lathe explain | grep '"symbol":"only"'

// RUN: echo precious > kept.html
// RUN: not lathe explain shapes.bc --function shapes::area -o kept.html 2>&1 | FileCheck %s --check-prefix=SEVERAL
// RUN: grep precious kept.html
// SEVERAL:      shapes.bc: error: choose one of these with --function:
// SEVERAL-NEXT:   _ZN6shapes4areaEi  shapes::area(int)
// SEVERAL-NEXT:   _ZN6shapes4areaEii  shapes::area(int, int)
// RUN: not lathe explain shapes.bc --function perim 2>&1 | FileCheck %s --check-prefix=SIMILAR --implicit-check-not=area
// SIMILAR:      there is no function 'perim'; there are:
// SIMILAR-NEXT:   _ZN6shapes9perimeterEi
// RUN: not lathe explain shapes.bc --function sides 2>&1 | grep "'sides' is only declared"

// RUN: lathe explain shapes.bc -O3 --function shapes::times -o - | grep '"ending":"No code is made for this function'

extern "C" int sides();

namespace shapes {
static int times(int a, int b) { return a * b; }
int area(int side) { return times(side, side); }
int area(int width, int height) { return times(width, height); }
int perimeter(int side) { return times(side, sides()); }
}  // namespace shapes

; Each lane takes a general register, and there are too few.
; RUN: %compare %s --target=aarch64

define <16 x i13> @many(i13 %x) noinline {
  %v = insertelement <16 x i13> zeroinitializer, i13 %x, i32 15
  ret <16 x i13> %v
}

define {<6 x i7>, <8 x i3>} @members(i3 %x) noinline {
  %v = insertelement <8 x i3> zeroinitializer, i3 %x, i32 7
  %both = insertvalue {<6 x i7>, <8 x i3>} zeroinitializer, <8 x i3> %v, 1
  ret {<6 x i7>, <8 x i3>} %both
}

define i32 @main() {
  %a = call <16 x i13> @many(i13 40)
  %both = call {<6 x i7>, <8 x i3>} @members(i3 2)
  %b = extractvalue {<6 x i7>, <8 x i3>} %both, 1
  %x = extractelement <16 x i13> %a, i32 15
  %y = extractelement <8 x i3> %b, i32 7
  %x.wide = zext i13 %x to i32
  %y.wide = zext i3 %y to i32
  %sum = add i32 %x.wide, %y.wide
  ret i32 %sum
}

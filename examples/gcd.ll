; Euclid's algorithm. To watch it go through the passes:
;
;   build/lathe -O2 -print-after-all examples/gcd.ll -o -

define i32 @gcd(i32 %first, i32 %second) nounwind {
entry:
  br label %test

test:
  %a = phi i32 [ %first, %entry ], [ %b, %step ]
  %b = phi i32 [ %second, %entry ], [ %rest, %step ]
  %is_done = icmp eq i32 %b, 0
  br i1 %is_done, label %done, label %step

step:
  %rest = urem i32 %a, %b
  br label %test

done:
  ret i32 %a
}

; RUN: %python %S/Inputs/check_stories.py %s dispatch

declare i32 @step(i32, ptr)
declare i32 @__gxx_personality_v0(...)

define internal i64 @widen(i32 %x, i64 %by) {
  %wide = sext i32 %x to i64
  %product = mul i64 %wide, %by
  ret i64 %product
}

define i64 @dispatch(i32 %kind, i64 %seed, { i32, double } %pair, <4 x i32> %lanes) personality ptr @__gxx_personality_v0 {
entry:
  %cell = alloca i32
  br label %loop
loop:
  %state = phi i32 [ %kind, %entry ], [ %next, %call ]
  %sum = phi i64 [ %seed, %entry ], [ %grown, %call ]
  switch i32 %state, label %exit [
    i32 0, label %zero
    i32 1, label %one
    i32 2, label %two
    i32 3, label %call
    i32 4, label %one
  ]
zero:
  %member = extractvalue { i32, double } %pair, 0
  br label %call
one:
  %doubled = add <4 x i32> %lanes, %lanes
  %lane = extractelement <4 x i32> %doubled, i32 2
  br label %call
two:
  %real = extractvalue { i32, double } %pair, 1
  %rounded = fptosi double %real to i32
  br label %call
call:
  %argument = phi i32 [ %member, %zero ], [ %lane, %one ], [ %rounded, %two ], [ undef, %loop ]
  %grown = call i64 @widen(i32 %argument, i64 %sum)
  %next = invoke i32 @step(i32 %argument, ptr %cell) to label %loop unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i64 %grown
exit:
  ret i64 %sum
}

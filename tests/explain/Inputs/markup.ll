declare void @sink(i64, ptr)

define internal i64 @twice(i64 %x) {
  %twice = mul i64 %x, 2
  ret i64 %twice
}

; It holds more values across the call than there are registers to keep them.
define i64 @"</script><script>alert(1)</script><img src=x onerror=alert(2)><!-- &amp; \22'\5C\0A{{story}}"(ptr %data,
    i64 %count, i64 %a, i64 %b, i64 %c, i64 %d, double %weight) {
entry:
  br label %"<b>loop</b>"

"<b>loop</b>":
  %index = phi i64 [ 0, %entry ], [ %next, %"<b>loop</b>" ]
  %sum = phi i64 [ 0, %entry ], [ %total, %"<b>loop</b>" ]
  %address = getelementptr i64, ptr %data, i64 %index
  %item = load i64, ptr %address
  %"<i>scaled</i>" = mul i64 %item, 32
  %unused = udiv i64 %item, 7
  call void @sink(i64 %"<i>scaled</i>", ptr null)
  %mixed = xor i64 %sum, %a
  %more = or i64 %mixed, %b
  %most = and i64 %more, %c
  %doubled = call i64 @twice(i64 %most)
  %total = sub i64 %doubled, %d
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %"<b>loop</b>"

exit:
  %bits = bitcast double %weight to i64
  %result = add i64 %total, %bits
  ret i64 %result
}

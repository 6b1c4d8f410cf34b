"""Prints a function of 50,000 blocks, written last to first, that all branch to one phi."""

COUNT = 50_000

print("define i32 @f(i32 %v0) {\n  br label %b0\nend:")
print("  %result = phi i32", ", ".join(f"[ %v{i}, %b{i} ]" for i in range(COUNT + 1)))
print(f"  ret i32 %result\nb{COUNT}:\n  br label %end")
for i in reversed(range(COUNT)):
    print(f"b{i}:\n  %v{i + 1} = lshr i32 %v{i}, 1\n  %c{i} = icmp eq i32 %v{i}, {i}")
    print(f"  br i1 %c{i}, label %end, label %b{i + 1}")
print("}")

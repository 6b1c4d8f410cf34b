; Nothing defines @missing, nor has another copy of @forced.
; RUN: lathe -O3 -filetype=obj -relocation-model=pic -verify-machineinstrs %s -o %t.o && %cc %t.o -o %t && %t
; RUN: lathe opt -O0 %s | FileCheck %s
; RUN: lathe opt -O2 %s | FileCheck %s
; CHECK-NOT: @forced
; CHECK: define internal void @unused(
; CHECK-NOT: @forced

declare void @missing()

define available_externally i32 @forced(i32 %x) alwaysinline {
  %y = sub i32 %x, 1
  ret i32 %y
}

define internal void @unused() {
  call void @missing()
  ret void
}

define internal void @only_for_constants() noinline {
  call void @missing()
  ret void
}

define internal void @wants_a_constant(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %known, label %done, label %error
error:
  call void @missing()
  br label %done
done:
  ret void
}

define internal void @wants_room(ptr %p, i64 %needed) {
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  %fits = icmp eq i64 %size, %needed
  br i1 %fits, label %done, label %error
error:
  call void @missing()
  br label %done
done:
  ret void
}

define i32 @main(i32 %count, ptr %arguments) {
  %buffer = alloca [40 x i8]
  %inside = getelementptr i8, ptr %buffer, i64 8
  call void @wants_room(ptr %inside, i64 32)
  call void @wants_room(ptr %arguments, i64 0)
  call void @wants_a_constant(i32 3)
  call void @wants_a_constant(i32 4)
  %known = call i1 @llvm.is.constant.i32(i32 %count)
  br i1 %known, label %never, label %done
never:
  call void @only_for_constants()
  br label %done
done:
  %status = call i32 @forced(i32 %count)
  ret i32 %status
}

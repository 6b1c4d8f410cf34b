; RUN: lathe opt -O3 -verify-machineinstrs %s | FileCheck %s

@never_written = internal global i32 40
@written = internal global i32 1
@escapes = internal global i32 2
@text = private constant [6 x i8] c"lathe\00"
@unended = private constant [2 x i8] c"no"

declare void @use(ptr)
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare i32 @abs(i32)
declare double @sqrt(double)

; CHECK-LABEL: define internal i32 @always_given_two(
; CHECK: add i32 %a1, 42
define internal i32 @always_given_two(i32 %same, i32 %varies) noinline {
  %x = load i32, ptr @never_written
  %y = add i32 %x, %same
  %z = add i32 %varies, %y
  ret i32 %z
}

; CHECK-LABEL: define i32 @variables(
; CHECK: load i32, ptr @written
; CHECK: load i32, ptr @escapes
define i32 @variables() {
  %a = load i32, ptr @written
  %b = call i32 @always_given_two(i32 2, i32 %a)
  store i32 %b, ptr @written
  call void @use(ptr @escapes)
  %c = load i32, ptr @escapes
  %d = call i32 @always_given_two(i32 2, i32 %c)
  ret i32 %d
}

; CHECK-LABEL: define ptr @library(
; CHECK: store volatile i64 3,
; CHECK: call i64 @strlen({{.*}} @unended)
; CHECK: call i64 @strlen(ptr @text) nobuiltin
; CHECK: store volatile i32 1,
; CHECK: store volatile i32 0,
; CHECK: @llvm.abs.i32(
; CHECK: @llvm.sqrt.f64(
; CHECK: call double @sqrt(
; CHECK: @llvm.memcpy.p0.p0.i64(ptr align 1 %a0, ptr align 1 @text, i64 6,
; CHECK: ret ptr %a0
define ptr @library(ptr %out, i32 %n, double %x) {
  %length = call i64 @strlen(ptr getelementptr (i8, ptr @text, i64 2))
  store volatile i64 %length, ptr %out
  %unknown = call i64 @strlen(ptr @unended)
  store volatile i64 %unknown, ptr %out
  %forbidden = call i64 @strlen(ptr @text) nobuiltin
  %order = call i32 @strcmp(ptr @text, ptr getelementptr (i8, ptr @text, i64 1))
  store volatile i32 %order, ptr %out
  %empty = call i32 @memcmp(ptr @text, ptr %out, i64 0)
  store volatile i32 %empty, ptr %out
  %size = call i32 @abs(i32 %n)
  store volatile i32 %size, ptr %out
  %root = call double @sqrt(double %x) memory(none)
  store volatile double %root, ptr %out
  %with_errno = call double @sqrt(double %x)
  %copy = call ptr @strcpy(ptr %out, ptr @text)
  ret ptr %copy
}

; RUN: lathe opt -O3 %s -o %t.ll && opt -passes=verify -disable-output %t.ll
; RUN: FileCheck %s --implicit-check-not=@dead < %t.ll
; RUN: lathe -O3 -filetype=obj %s -o - | llvm-nm - | FileCheck %s --check-prefix=OBJECT --implicit-check-not=dead

$group = comdat any

; CHECK-DAG: @table = internal
; CHECK-DAG: @in_group = linkonce_odr
; CHECK-DAG: @for_the_compiler = internal
@table = internal global ptr @in_table
@dead_table = internal global ptr @dead_in_table
@dead_borrowed = available_externally constant ptr @dead_in_table
@in_group = linkonce_odr global i32 0, comdat($group)
@for_the_compiler = internal global i32 0
@dead_alias = internal alias void (), ptr @dead_in_table
@llvm.compiler.used = appending global [1 x ptr] [ptr @for_the_compiler], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @constructor, ptr null }]

declare hidden void @dead_declaration()
declare void @use(ptr, ptr)

; CHECK-DAG: define internal void @in_table(
define internal void @in_table() {
  ret void
}
; A body that nothing reaches is not even read.
define linkonce_odr void @dead_in_table() {
  call void @dead_declaration() [ "unknown"() ]
  ret void
}
; CHECK-DAG: define linkonce_odr void @group(
define linkonce_odr void @group() comdat {
  ret void
}
; CHECK-DAG: define internal void @constructor(
define internal void @constructor() {
  ret void
}
; CHECK-DAG: define weak_odr void @instantiated(
define weak_odr void @instantiated() {
  ret void
}
define linkonce_odr void @dead_once_inlined() {
  call void @use(ptr @table, ptr @group)
  ret void
}
; OBJECT: T root
define void @root() {
  call void @dead_once_inlined()
  ret void
}

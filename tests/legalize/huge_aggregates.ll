; An aggregate of millions of members is copied and cleared as bytes, and a copy is made when it is loaded.
; RUN: lathe -O0 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t
; RUN: lathe -O2 -filetype=obj -relocation-model=pic %s -o %t.o && %cc %t.o -o %t && %t

%Huge = type [2000000 x i8]

@from = global %Huge zeroinitializer
@to = global %Huge zeroinitializer

define i32 @main() {
  %last = getelementptr i8, ptr @from, i64 1999999
  store i8 42, ptr %last
  %whole = load %Huge, ptr @from
  store %Huge zeroinitializer, ptr @from
  store %Huge %whole, ptr @to
  %cleared = load i8, ptr %last
  %again = load %Huge, ptr @to
  store %Huge %again, ptr @from
  %copied = load i8, ptr %last
  %difference = xor i8 %copied, 42
  %wrong = or i8 %difference, %cleared
  %status = zext i8 %wrong to i32
  ret i32 %status
}

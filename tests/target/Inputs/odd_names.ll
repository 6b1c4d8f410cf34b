; Names with quotes, line breaks and bytes beyond ASCII. Each target's folder has a test that compiles this to an object
; and to assembly, runs both, and checks the names with odd_names.py.
source_filename = "file \22\5C\0A\C3\A9\FF.c"

$"comdat \22\C3\A9\5C" = comdat any
@"variable \22\5C\C3\A9\FF;#," = global i32 1, section "section \22\5C\0A\C3\A9\FF;#,"
@"comdat \22\C3\A9\5C" = weak_odr global ptr @"variable \22\5C\C3\A9\FF;#,", comdat

define i32 @"function \22\5C\09\C3\A9\FF;#,(x)"() noinline section ".text.\22\0A\C3\A9" {
  %address = load ptr, ptr @"comdat \22\C3\A9\5C"
  %one = load i32, ptr %address
  ret i32 %one
}

define i32 @main() {
  %a = call i32 @"function \22\5C\09\C3\A9\FF;#,(x)"()
  %b = load i32, ptr @"variable \22\5C\C3\A9\FF;#,"
  %wrong = sub i32 %a, %b
  ret i32 %wrong
}

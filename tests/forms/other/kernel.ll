; ModuleID = 'double.c'
target triple = "spir64-unknown-unknown"
define i32 @double(i32 %value) {
  %sum = add i32 %value, %value
  ret i32 %sum
}

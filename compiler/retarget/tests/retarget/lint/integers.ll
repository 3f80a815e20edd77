declare void @take_int(i32)
declare void @take_unsigned(i32 zeroext)
declare void @take_char(i8)
declare void @take_bool(i1)
declare void @signedness_unknown(i32) "trimaran-c-abi"
declare i32 @printf(ptr, ...)
declare void @qsort(ptr, i64, i64, ptr)

;= missing-extension in twice: riscv64 s390x powerpc64le loongarch64 powerpc64 mips64el
define void @twice(i32 %x) {
  call void @take_int(i32 %x)
  call void @take_int(i32 %x)
  ret void
}

;= missing-extension in negative: riscv64 s390x powerpc64le loongarch64 powerpc64 mips64el
define void @negative() {
  call void @take_int(i32 -1)
  ret void
}

;= missing-extension in char: x86_64-linux-musl x86_64-linux-gnu x86_64-macos aarch64-macos riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define void @char(i8 %x) {
  call void @take_char(i8 %x)
  ret void
}

;= missing-extension in bool: x86_64 aarch64-macos riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define void @bool(i1 %x) {
  call void @take_bool(i1 %x)
  ret void
}

;= missing-extension in marked: riscv64 s390x powerpc64le loongarch64 powerpc64 mips64el
define void @marked(i32 %x) {
  call void @signedness_unknown(i32 %x)
  ret void
}

;= wrong-extension in unsigned: riscv64 loongarch64 mips64el
define void @unsigned(i32 %x) {
  call void @take_unsigned(i32 %x)
  ret void
}

;= variadic-promotion in unpromoted: x86_64 aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define void @unpromoted(ptr %format, i16 %x) {
  call i32 (ptr, ...) @printf(ptr %format, i16 %x)
  ret void
}

;= missing-extension in compare: riscv64 s390x powerpc64le loongarch64 powerpc64 mips64el
define internal i32 @compare(ptr %a, ptr %b) {
  %left = load i32, ptr %a
  %right = load i32, ptr %b
  %order = sub i32 %left, %right
  ret i32 %order
}

define void @sort(ptr %items) {
  call void @qsort(ptr %items, i64 10, i64 4, ptr @compare)
  ret void
}

declare i32 @printf(ptr, double)
declare i32 @open(ptr, i32, i32)
declare i32 @fprintf(ptr, ptr, ...)
declare i32 @sprintf(ptr, ptr)
declare i32 @scanf(...)

;= variadic-as-fixed in float: x86_64 aarch64-macos riscv64 powerpc64le armv7 loongarch64 powerpc64 mips64el riscv32 wasm32
define void @float(ptr %format) {
  call i32 @printf(ptr %format, double 1.5)
  ret void
}

;= variadic-as-fixed in integer: aarch64-macos powerpc64le powerpc64 wasm32
define void @integer(ptr %path) {
  call i32 @open(ptr %path, i32 65, i32 420)
  ret void
}

;= variadic-as-fixed in only_the_call: powerpc64le powerpc64 wasm32
define void @only_the_call(ptr %file, ptr %format) {
  call i32 @fprintf(ptr %file, ptr %format)
  ret void
}

;= variadic-as-fixed in only_the_declaration: wasm32
define void @only_the_declaration(ptr %out, ptr %format) {
  call i32 (ptr, ptr, ...) @sprintf(ptr %out, ptr %format, i64 1)
  ret void
}

;= variadic-as-fixed in nothing_named: aarch64-macos wasm32
define void @nothing_named(ptr %format) {
  call i32 (...) @scanf(ptr %format)
  ret void
}

;= va-arg in next: x86_64-windows-gnu aarch64-linux-musl aarch64-linux-gnu s390x
define i32 @next(ptr %list) {
  %value = va_arg ptr %list, i32
  ret i32 %value
}

%Pair = type {i32, i32}
%Large = type {[5 x i64]}

declare void @take_pair(%Pair)
declare void @take_slice({ptr, i64})
declare %Pair @div(i32, i32)
declare void @take_large(ptr byval(%Large))
declare void @make_pair(ptr sret(%Pair))
declare void @make_large(ptr sret(%Large))

;= aggregate-by-value in pair: x86_64 aarch64 riscv64 s390x powerpc64le loongarch64 powerpc64 mips64el wasm32
define void @pair(%Pair %pair) {
  call void @take_pair(%Pair %pair)
  ret void
}

;= aggregate-by-value in slice: x86_64-windows-gnu s390x riscv32 wasm32
define void @slice({ptr, i64} %slice) {
  call void @take_slice({ptr, i64} %slice)
  ret void
}

;= aggregate-by-value in result: x86_64 aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el thumbv7m
define void @result() {
  call %Pair @div(i32 7, i32 2)
  ret void
}

;= aggregate-by-value in copied: aarch64 s390x
define void @copied(ptr %large) {
  call void @take_large(ptr byval(%Large) %large)
  ret void
}

;= aggregate-by-value in small_result: x86_64 aarch64 riscv64 powerpc64le loongarch64 powerpc64 mips64el riscv32
define void @small_result(ptr %pair) {
  call void @make_pair(ptr sret(%Pair) %pair)
  ret void
}

; Every target's C returns this one through a hidden pointer.
define void @large_result(ptr %large) {
  call void @make_large(ptr sret(%Large) %large)
  ret void
}

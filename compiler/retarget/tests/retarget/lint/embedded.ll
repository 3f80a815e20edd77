;= datalayout in the module: s390x armv7 i686 powerpc64 riscv32 thumbv7m wasm32
target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"
;= triple in the module: x86_64-windows-gnu x86_64-macos aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
target triple = "x86_64-pc-linux-gnu"

;= cpu-attribute in first: aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define void @first() #0 {
  ret void
}

define void @second() #0 {
  ret void
}

;= cpu-attribute in tuned: x86_64 aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define void @tuned() "target-features"="+avx2" {
  ret void
}

attributes #0 = { "target-cpu"="x86-64" "target-features"="+sse2" }

;= abi-flag in the module: riscv64 loongarch64 riscv32
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64"}

;= inline-assembly in the module: x86_64 aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
module asm "nop"

;= target-type in the module: x86_64 aarch64 riscv64 s390x armv7 i686 loongarch64 mips64el riscv32 thumbv7m wasm32
@nested = global {i8, [2 x ppc_fp128]} zeroinitializer

;= target-intrinsic in clock: aarch64 riscv64 s390x powerpc64le armv7 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define i64 @clock() {
  %before = call i64 @llvm.x86.rdtsc()
  %after = call i64 @llvm.x86.rdtsc()
  ret i64 %after
}

;= target-type in extended: aarch64 riscv64 s390x powerpc64le armv7 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define double @extended(double %x) {
  %long = fpext double %x to x86_fp80
  %short = fptrunc x86_fp80 %long to double
  ret double %short
}

;= target-type in scalable: x86_64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el thumbv7m wasm32
define void @scalable() {
  %vector = alloca <vscale x 4 x i32>
  ret void
}

;= target-convention in convention: aarch64 riscv64 s390x powerpc64le armv7 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define void @convention(ptr %callee) {
  call x86_vectorcallcc void %callee()
  ret void
}

;= inline-assembly in spin: x86_64 aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define void @spin() {
  call void asm sideeffect "pause", ""()
  ret void
}

;= inline-assembly in register: x86_64 aarch64 riscv64 s390x powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define i64 @register() {
  %value = call i64 asm "", "={rax}"()
  ret i64 %value
}

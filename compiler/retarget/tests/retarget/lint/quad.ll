;= fp128-maths in root: x86_64-linux-musl x86_64-windows-gnu x86_64-macos aarch64-macos powerpc64le-linux-musl armv7 i686-linux-musl powerpc64 thumbv7m
define fp128 @root(fp128 %x) {
  %root = call fp128 @llvm.sqrt.f128(fp128 %x)
  ret fp128 %root
}

;= fp128-maths in remainder: x86_64-linux-musl x86_64-windows-gnu x86_64-macos aarch64-macos powerpc64le-linux-musl armv7 i686-linux-musl powerpc64 thumbv7m
define <2 x fp128> @remainder(<2 x fp128> %x, <2 x fp128> %y) {
  %rest = frem <2 x fp128> %x, %y
  ret <2 x fp128> %rest
}

;= fp128-maths in least: x86_64 aarch64 riscv64 powerpc64le armv7 i686 loongarch64 powerpc64 mips64el riscv32 thumbv7m wasm32
define fp128 @least(fp128 %x, fp128 %y) {
  %least = call fp128 @llvm.minimum.f128(fp128 %x, fp128 %y)
  ret fp128 %least
}

define double @portable(fp128 %x) {
  %square = fmul fp128 %x, %x
  %size = call fp128 @llvm.fabs.f128(fp128 %square)
  %short = fptrunc fp128 %size to double
  %root = call double @llvm.sqrt.f64(double %short)
  ret double %root
}

; An ordinary program has no findings, whatever its text looks like:
; target triple = "x86_64-pc-linux-gnu"
@text = private constant [34 x i8] c"va_arg x86_fp80 llvm.x86.rdtsc %d\00"

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i8 @next_byte()
declare void @exit(i32)
declare void @flag(i1)
declare void @wide(i64, double, ptr)
declare void @declared(i8 signext, i16 zeroext, i32 signext)
declare void @at_the_call(i8)
declare zeroext i32 @by_rule(i32 zeroext) "trimaran-c-abi"
declare void @never_called(i8, {i32, i32}, x86_fp80)
declare i32 @fprintf(ptr, ptr)
declare void @on_event(ptr)

define internal fastcc {i32, i32} @inside(i8 %narrow, {i32, i32} %pair) {
  ret {i32, i32} %pair
}

define internal i32 @handler() {
  ret i32 0
}

define i32 @main(i32 %argc, ptr %argv) "target-cpu"="generic" {
  %byte = call i8 @next_byte()
  %count = call i32 @puts(ptr @text)
  call i32 (ptr, ...) @printf(ptr @text, i32 %argc, i32 -1, double 1.0)
  call void @flag(i1 true)
  call void @wide(i64 -1, double 1.0, ptr null)
  call void @declared(i8 %byte, i16 -1, i32 %argc)
  call void @at_the_call(i8 signext %byte)
  call i32 @by_rule(i32 %argc)
  call void @on_event(ptr @handler)
  %checked = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %argc, i32 %count)
  call void @llvm.memset.p0.i64(ptr %argv, i8 %byte, i64 1, i1 false)
  call fastcc {i32, i32} @inside(i8 %byte, {i32, i32} zeroinitializer)
  call void asm sideeffect "", "r,~{memory}"(ptr %argv)
  call void @exit(i32 3)
  ret i32 %count
}

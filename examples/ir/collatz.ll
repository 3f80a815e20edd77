; Counts the steps from 27 to 1. There is no triple and no datalayout, so this serves any target.
; collatz.bc is the same module as bitcode: llvm-as collatz.ll

@format = private constant [12 x i8] c"%lld steps\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %loop
loop:
  %n = phi i64 [ 27, %entry ], [ %next, %step ]
  %steps = phi i64 [ 0, %entry ], [ %more, %step ]
  %done = icmp eq i64 %n, 1
  br i1 %done, label %print, label %step
step:
  %odd = trunc i64 %n to i1
  %half = lshr i64 %n, 1
  %triple = mul i64 %n, 3
  %up = add i64 %triple, 1
  %next = select i1 %odd, i64 %up, i64 %half
  %more = add i64 %steps, 1
  br label %loop
print:
  call i32 (ptr, ...) @printf(ptr @format, i64 %steps)
  ret i32 0
}

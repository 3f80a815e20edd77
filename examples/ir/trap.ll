; A trap is SIGILL on some targets and SIGTRAP on others; "trap" stands for whichever it is.
;@ signal = "trap"

define i32 @main() {
  call void @llvm.trap()
  unreachable
}

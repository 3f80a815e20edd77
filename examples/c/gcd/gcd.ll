define i64 @gcd(i64 %a, i64 %b) {
  %done = icmp eq i64 %b, 0
  br i1 %done, label %found, label %step
found:
  ret i64 %a
step:
  %rest = urem i64 %a, %b
  %result = tail call i64 @gcd(i64 %b, i64 %rest)
  ret i64 %result
}

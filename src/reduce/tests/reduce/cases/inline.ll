; passes: inline-call-sites
define internal i32 @identity(i32 %x) {
  ret i32 %x
}

define internal i32 @larger(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %second, label %first
first:
  ret i32 %a
second:
  ret i32 %b
}

define i32 @recursive(i32 %x) {
entry:
  %a = call i32 @identity(i32 %x)
  %b = call i32 @recursive(i32 %a)
  %max = call i32 @larger(i32 %b, i32 %a)
  %r = call i32 @identity(i32 %max)
  br label %exit
exit:
  %out = phi i32 [ %r, %entry ]
  ret i32 %out
}

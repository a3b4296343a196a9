; passes: arguments-to-return
define void @f(double %x, ptr %p) {
  store double %x, ptr %p
  ret void
}

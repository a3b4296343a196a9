@g4 = external global i8

define weak nonnull ptr @f3() {
entry:
  ret ptr @g4
}

define nonnull ptr @f2() {
entry:
  %call = call nonnull ptr @f3()
  ret ptr %call
}

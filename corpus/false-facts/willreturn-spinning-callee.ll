; false: `willreturn` on @waits

define void @spins() memory(none) nounwind noinline optnone {
  br label %again
again:
  br label %again
}

define void @waits() mustprogress {
  call void @spins()
  ret void
}

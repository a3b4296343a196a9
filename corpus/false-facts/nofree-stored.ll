; false: `nofree` on parameter 0 of @hand_over

@mailbox = global ptr null

declare void @collect()

define void @hand_over(ptr %letter) {
  store ptr %letter, ptr @mailbox
  call void @collect()
  ret void
}

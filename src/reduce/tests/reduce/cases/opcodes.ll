; passes: opcodes
declare i32 @llvm.smax.i32(i32, i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i1 @f(ptr %p, i32 %x) {
  %q = sdiv exact i32 %x, 3
  %max = call i32 @llvm.smax.i32(i32 %q, i32 %x)
  %old = atomicrmw add ptr %p, i32 %max seq_cst
  %ignored = atomicrmw or ptr %p, i32 %max seq_cst
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 16, i1 false)
  %less = icmp ult i32 %old, 9
  ret i1 %less
}

define i8 @f1(i64 %x) {
entry:
  %alloca.sroa.0.0.extract.trunc = trunc i64 %x to i40
  %alloca.sroa.4.0.extract.shift = lshr i64 %x, 40
  %alloca.sroa.4.0.extract.trunc = trunc i64 %alloca.sroa.4.0.extract.shift to i24
  %alloca.sroa.0.sroa.0.1.insert.mask = and i40 %alloca.sroa.0.0.extract.trunc, 255
  %alloca.sroa.0.sroa.0.1.insert.insert = or i40 %alloca.sroa.0.sroa.0.1.insert.mask, 0
  %alloca.sroa.0.sroa.0.0.extract.trunc = trunc i40 %alloca.sroa.0.sroa.0.1.insert.insert to i32
  %alloca.sroa.0.sroa.0.1.extract.shift = lshr i40 %alloca.sroa.0.sroa.0.1.insert.insert, 8
  %alloca.sroa.0.sroa.0.1.extract.trunc = trunc i40 %alloca.sroa.0.sroa.0.1.extract.shift to i8
  ret i8 %alloca.sroa.0.sroa.0.1.extract.trunc
}

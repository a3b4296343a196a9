//! Calls of intrinsics.

use std::hash::BuildHasher;

use irvet_ir::attr::ModRef;
use irvet_ir::{BinOp, Flags, Inst, Intrinsic, TypeId};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Typed;
use super::compute::{Lanes, cells_of};
use crate::checks::access::Request;
use crate::lower::Site;
use crate::semantics::{int, int_intrinsic};
use crate::value::{Lane, low_bits, sign_extend};
use crate::{Cell, Cells, Class, FaultKind, Liveness, Machine, ObjectKind, Stop, region};

impl<'p> Machine<'p> {
    pub(crate) fn site_inst(&self, site: &Site) -> &'p Inst {
        &self.module.body(site.contract.function)
            [site.contract.inst.expect("a site has an instruction")]
    }

    /// The arguments of the top frame, which `site` called.
    pub(crate) fn typed_args(&self, site: &Site) -> Result<SmallVec<[Typed; 4]>, Stop> {
        let body = self.module.body(site.contract.function);
        let mut cells = &self.args[self.frame().args_at as usize..];
        let typed = |&value| {
            let ty = body.type_of(&self.module.cx, value);
            let own = cells.split_off(..self.program.cell_count(ty)?).unwrap_or_default();
            Ok(Typed { ty, cells: Cells::from_slice(own) })
        };
        self.site_inst(site).args().iter().map(typed).collect()
    }

    /// Carries out the top frame's call.
    pub(crate) fn intrinsic(&mut self, intrinsic: Intrinsic) -> Result<Cells, Stop> {
        use Intrinsic::*;
        let site = self.frame().site.ok_or(FaultKind::BadCallee)?;
        let (inst, first) = (self.site_inst(site), self.frame().args_at as usize);
        let one = |cell| Ok(Cells::from_slice(&[cell]));
        match (intrinsic, &self.args[first..]) {
            _ if intrinsic.is_objc() => return self.call_runtime(intrinsic),
            (DoNothing | SideEffect | Prefetch | InvariantEnd | VarAnnotation | FakeUse, _) => {}
            (LifetimeStart | LifetimeEnd, &[.., slot]) => {
                self.mark_lifetime(slot, intrinsic == LifetimeStart)?
            }
            (
                MemCpy | MemCpyInline | MemMove | MemSet | MemSetInline,
                &[to, from, len, is_volatile],
            ) => {
                let (len, is_fill) =
                    (self.require_number(len)?, matches!(intrinsic, MemSet | MemSetInline));
                if is_volatile.bits != 0 && len > 0 {
                    self.has_volatile_block = true;
                    [to, from][..if is_fill { 1 } else { 2 }]
                        .iter()
                        .try_for_each(|&cell| self.check_volatile(cell))?;
                }
                if is_fill {
                    self.fill(to, from, len)?
                } else {
                    self.copy(to, from, len, intrinsic == MemMove)?
                }
            }
            (Assume, &[condition]) => self.assume(inst, condition)?,
            (NoAliasScopeDecl, _) => self.declare_alias_scope(inst),
            (Trap | UbsanTrap, _) => return Err(self.end_program(Stop::Abort)),
            (VaStart, &[list]) => self.va_start(list)?,
            (VaEnd, &[list]) => self.va_end(list)?,
            (VaCopy, &[to, from]) => self.va_copy(to, from)?,
            (StackSave, _) => return one(Cell::int(self.memory.stack.len() as u64 + 1)),
            (StackRestore, &[saved]) => {
                let floor = self.innermost().map_or(0, |(_, frame)| frame.stack_at as usize);
                let height = self.require_number(saved)?.checked_sub(1).map(|it| it as usize);
                // LangRef gives a meaning only to what this call's `llvm.stacksave` has returned.
                match height.filter(|height| (floor..=self.memory.stack.len()).contains(height)) {
                    None if self.role.is_source() => return Err(Stop::Undecided),
                    _ => self.release_stack(height.unwrap_or(0).max(floor)),
                }
            }
            (SsaCopy | Expect | ExpectWithProbability | ThreadLocalAddress, cells)
            | (LaunderInvariantGroup | StripInvariantGroup, cells)
            | (Annotation | PtrAnnotation | ArithmeticFence, cells) => {
                return Ok(Cells::from_slice(&cells[..self.program.cell_count(inst.ty)?]));
            }
            (InvariantStart, &[len, pointer]) => {
                self.start_invariance(pointer, len.bits)?;
                return one(Cell::int(0));
            }
            (VectorReverse, cells) => {
                let each = self.program.lane_type(inst.ty)?.cells();
                return Ok(cells.rchunks(each).flatten().copied().collect());
            }
            (IsConstant, _) => return one(self.implementation_choice(0, 1)),
            (AllowRuntimeCheck | AllowUbsanCheck, _) => {
                return one(self.implementation_choice(1, 1));
            }
            // Nothing can change the rounding mode from "to nearest".
            (GetRounding, _) => return one(Cell::int(1)),
            // Programs measure the depth of the stack with these, or log them.
            (FrameAddress | ReturnAddress, _) => {
                let address = region::STACK - 16 * self.frames.len() as u64;
                return one(self.implementation_choice(address, self.program.pointer_bits));
            }
            (ObjectSize, &[_, is_lower_bound, ..]) => {
                let width = self.program.lane_type(inst.ty)?.bits;
                return one(self.implementation_choice(
                    if is_lower_bound.bits != 0 { 0 } else { u64::MAX },
                    width,
                ));
            }
            (EhTypeIdFor, _) if self.role == crate::Role::Standalone => {
                return one(Cell::int(self.type_number(inst.args()[0])?.into()));
            }
            (EhTypeIdFor, _) => {
                let name = self.module.as_global(inst.args()[0]).map(|id| self.module.name(id));
                return one(Cell::int(1 + FxBuildHasher.hash_one(name) % 3));
            }
            (LoadRelative, &[table, offset]) => {
                let offset = sign_extend(self.require_number(offset)?, 32);
                let entry = self.load(table.offset(offset), TypeId::I32)?[0];
                let address = table.offset(sign_extend(self.require_number(entry)?, 32)).bits;
                return one(self.int_to_pointer(Cell::int(address), self.program.pointer_bits)?);
            }
            _ => {
                let args = self.typed_args(site)?;
                let mut cells =
                    self.intrinsic_on_lanes(intrinsic, inst, &args)?.ok_or_else(|| {
                        let callee = self
                            .module
                            .as_global(inst.operands[0])
                            .map(|id| self.module.name(id).to_string());
                        Stop::unsupported(format!(
                            "intrinsic {}",
                            intrinsic
                                .base_name()
                                .map_or(callee.unwrap_or_default(), |base| format!("llvm.{base}"))
                        ))
                    })?;
                self.blame_new_poison(&mut cells);
                return Ok(cells);
            }
        }
        Ok(Cells::new())
    }

    /// A value that the optimizer may replace as it learns more, and that is `bits` if it does not.
    fn implementation_choice(&self, bits: u64, width: u32) -> Cell {
        Cell::chosen(
            bits & low_bits(width),
            if self.role.is_source() { low_bits(width) } else { 0 },
        )
    }

    pub(crate) fn mark_lifetime(&mut self, slot: Cell, starts: bool) -> Result<(), Stop> {
        let id = self.memory.object_of(slot.origin);
        let object = &self.memory.objects[id];
        if object.kind == ObjectKind::Stack
            && object.base == slot.bits
            && object.liveness != Liveness::Dead
        {
            self.charge(object.size)?;
            self.set_liveness(id, if starts { Liveness::Live } else { Liveness::Dormant });
        } else if self.role.is_source() && !slot.is_poison() {
            return Err(Stop::unsupported("lifetime marker on something else than an alloca"));
        }
        Ok(())
    }

    /// `None` if the intrinsic is not supported.
    fn intrinsic_on_lanes(
        &mut self,
        intrinsic: Intrinsic,
        inst: &Inst,
        args: &[Typed],
    ) -> Result<Option<Cells>, Stop> {
        use Intrinsic::*;
        match (intrinsic, args) {
            (Other | DebugTrap, _) | (_, []) => return Ok(None),
            (MaskedLoad | MaskedGather | MaskedStore | MaskedScatter, _) => {
                return self.masked(intrinsic, inst, args).map(Some);
            }
            (PtrMask, [pointers, masks]) => {
                let (width, masks) = (self.program.lane_type(inst.ty)?.bits, self.lanes(masks)?);
                let masked = |(&pointer, mask)| self.mask_pointer(pointer, mask, width);
                return Ok(Some(pointers.cells.iter().zip(&masks).map(masked).collect()));
            }
            _ if self.program.lane_type(args[0].ty).is_ok_and(|lane| !lane.is_ptr()) => {}
            _ => return Ok(None),
        }
        let ty = self.program.lane_type(args[0].ty)?;
        let float = matches!(ty.class, Class::Float(_))
            .then(|| self.float_op(ty, inst.flags))
            .transpose()?;
        let result = self.program.shape(inst.ty)?;
        let Some(last) = result.lanes().last() else { return Ok(None) };
        let args =
            args.iter().map(|arg| self.lanes(arg)).collect::<Result<SmallVec<[Lanes; 3]>, _>>()?;
        let role = self.role;
        let evaluate = |intrinsic, lanes: &[Lane]| match float {
            Some(float) => float.intrinsic(intrinsic, lanes, last),
            None => int_intrinsic::evaluate(role, intrinsic, lanes, last.bits),
        };

        if let Some(step) = reduction(intrinsic) {
            let combine = |a: Option<Lane>, b: Lane| match (step, float) {
                (Reduction::Binary(op), Some(float)) => Some(float.binary(op, &a?, &b)),
                (Reduction::Binary(op), None) => {
                    int::binary(role, op, Flags::empty(), &a?, &b).ok()
                }
                (Reduction::Intrinsic(each), _) => evaluate(each, &[a?, b]),
            };
            let mut lanes = args.into_iter().flatten();
            let first = lanes.next();
            return Ok(lanes.fold(first, combine).map(|lane| cells_of([lane])));
        }
        // Some give a struct of two values, each with as many lanes as the operands.
        let is_pair = self.module.cx[inst.ty].is_aggregate();
        let mut results = [Lanes::new(), Lanes::new()];
        for index in 0..args[0].len() {
            let lanes: SmallVec<[Lane; 3]> =
                args.iter().map(|arg| arg[index % arg.len()].clone()).collect();
            let produced: Option<SmallVec<[Lane; 2]>> = match (float, &lanes[..]) {
                _ if !is_pair => {
                    evaluate(intrinsic, &lanes).map(|lane| [lane].into_iter().collect())
                }
                (Some(float), [a]) => Some(float.split(intrinsic, a, last.bits).into()),
                (None, [a, b]) => int_intrinsic::with_overflow(intrinsic, a, b).map(Into::into),
                _ => None,
            };
            let Some(produced) = produced else { return Ok(None) };
            results.iter_mut().zip(produced).for_each(|(all, lane)| all.push(lane));
        }
        Ok(Some(cells_of(results.into_iter().flatten()))
            .filter(|cells| cells.len() == result.cells))
    }

    /// A masked load, store, gather or scatter, with or without LLVM 21's alignment operand.
    fn masked(&mut self, intrinsic: Intrinsic, inst: &Inst, args: &[Typed]) -> Result<Cells, Stop> {
        let is_load = matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedGather);
        let (pointers, align, mask, values) = match args {
            [pointers, align @ .., mask, values] if is_load => (pointers, align, mask, values),
            [values, pointers, align @ .., mask] => (pointers, align, mask, values),
            _ => return Err(Stop::unsupported("masked access of unknown form")),
        };
        let lane = self.program.lane_type(values.ty)?;
        if lane.bits % 8 != 0 {
            return Err(Stop::unsupported("masked access to lanes that share a byte"));
        }
        let shape = self.program.shape(self.module.cx.scalar_type(values.ty))?;
        let is_contiguous = matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedStore);
        let align = align.first().map_or(1, |align| align.cells[0].bits.max(1));
        let mut cells = values.cells.clone();
        for (index, (&enabled, value)) in
            mask.cells.iter().zip(cells.chunks_mut(lane.cells())).enumerate()
        {
            // Whether a poison mask is undefined is not stated, so a target gets the mildest reading.
            if !self.role.is_source() && !enabled.is_known() || self.require_number(enabled)? == 0 {
                continue;
            }
            let offset = if is_contiguous { index as u64 * shape.size } else { 0 };
            let pointer = pointers.cells[index % pointers.cells.len()].offset(offset as i64);
            let kind = if is_load { ModRef::READ } else { ModRef::WRITE };
            let align = 1 << (align | offset).trailing_zeros();
            let place =
                self.authorize(pointer, Request { align, ..Request::new(kind, shape.size) })?;
            match is_load {
                true => value.copy_from_slice(&self.load_from(&place, &shape)?),
                false => self.store_to(&place, &shape, value)?,
            }
        }
        cells.truncate(self.program.cell_count(inst.ty)?);
        Ok(cells)
    }
}

#[derive(Clone, Copy)]
enum Reduction {
    Binary(BinOp),
    Intrinsic(Intrinsic),
}

/// What `llvm.vector.reduce.*` applies to each lane in turn.
fn reduction(intrinsic: Intrinsic) -> Option<Reduction> {
    use Intrinsic::*;
    Some(match intrinsic {
        ReduceAdd => Reduction::Binary(BinOp::Add),
        ReduceMul => Reduction::Binary(BinOp::Mul),
        ReduceAnd => Reduction::Binary(BinOp::And),
        ReduceOr => Reduction::Binary(BinOp::Or),
        ReduceXor => Reduction::Binary(BinOp::Xor),
        ReduceFAdd => Reduction::Binary(BinOp::FAdd),
        ReduceFMul => Reduction::Binary(BinOp::FMul),
        ReduceSMax => Reduction::Intrinsic(SMax),
        ReduceSMin => Reduction::Intrinsic(SMin),
        ReduceUMax => Reduction::Intrinsic(UMax),
        ReduceUMin => Reduction::Intrinsic(UMin),
        ReduceFMax => Reduction::Intrinsic(MaxNum),
        ReduceFMin => Reduction::Intrinsic(MinNum),
        ReduceFMaximum => Reduction::Intrinsic(Maximum),
        ReduceFMinimum => Reduction::Intrinsic(Minimum),
        _ => return None,
    })
}

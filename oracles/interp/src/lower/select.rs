//! Chooses the specialized steps for an instruction, if it has any.
//!
//! In a whole program, an operation on a vector gets a step for each lane, and a promise about a
//! loaded value gets a step that tests it. Elsewhere the time to lower matters more.

use irvet_ir::{
    Access, BinOp, CastOp, Flags, FloatKind, Inst, InstId, IntPred, MdKind, Op, Type, TypeId, Value,
};
use smallvec::{SmallVec, smallvec};

use super::{Comparison, Fork, Glance, Lowering, Operands, Reg, Step, Transfer, WordFlags};
use crate::checks::alias::AliasLists;
use crate::{Class, LaneType, Role};

pub(super) type Steps = SmallVec<[Step; 2]>;

/// A longer vector or aggregate is left to the general interpreter.
const MOST_LANES: u32 = 64;

/// Whether an access with the metadata of `inst`, apart from the kinds `handled`, is a plain one.
pub(super) fn has_only_inert_metadata(inst: &Inst, role: Role, handled: &[MdKind]) -> bool {
    inst.metadata.iter().all(|(kind, _)| match kind {
        MdKind::Tbaa => !role.is_source(),
        MdKind::Dbg | MdKind::AssignId | MdKind::TbaaStruct | MdKind::Other(_) => true,
        _ => handled.contains(&kind),
    })
}

impl Lowering<'_> {
    /// `ty`, if it is a scalar that fits one cell.
    pub(super) fn word(&self, ty: TypeId) -> Option<LaneType> {
        LaneType::of(self.module, ty).filter(|lane| lane.bits <= 64)
    }

    pub(super) fn is_standalone(&self) -> bool {
        self.program.role == Role::Standalone
    }

    /// The type and number of the lanes of `ty`, if each can have a step.
    pub(super) fn words(&self, ty: TypeId) -> Option<(LaneType, u32)> {
        match self.module.cx[ty] {
            Type::Vector { element, len: len @ ..=MOST_LANES, scalable: false }
                if self.is_standalone() =>
            {
                Some((self.word(element)?, len))
            }
            _ => Some((self.word(ty)?, 1)),
        }
    }

    /// The steps on floats take only finite values, for which the flags grant freedom but make no
    /// poison. Only a source must account for that freedom.
    pub(super) fn is_native(&self, lane: LaneType, flags: Flags) -> bool {
        matches!(lane.class, Class::Float(FloatKind::Float | FloatKind::Double))
            && !(self.program.role.is_source()
                && (flags.intersects(Flags::FAST) || self.code.flushes_subnormals))
    }

    pub(super) fn select_steps(
        &mut self,
        id: InstId,
        inst: &Inst,
        registers: &[Reg],
    ) -> Option<Steps> {
        let dst = self.code.register(id.into());
        match inst.op {
            Op::Alloca { ty, align }
                if registers.is_empty() && !crate::exec::is_scalable(&self.module.cx, ty) =>
            {
                let size = self.module.layout.alloc_size(ty).try_into().ok()?;
                return Some(smallvec![Step::Alloca { dst, size, align, is_scoped: false }]);
            }
            Op::Load(access) => {
                return self.transfer_steps(id, access, inst.ty, [dst, registers[0]]);
            }
            Op::Store(access) => {
                return self.transfer_steps(
                    id,
                    access,
                    self.type_of(inst.operands[0]),
                    [registers[0], registers[1]],
                );
            }
            Op::ExtractValue(_)
            | Op::InsertValue(_)
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector => {
                return self.is_standalone().then(|| self.move_steps(inst, dst, registers))?;
            }
            _ => {}
        }
        let (first, count) = self.words(self.type_of(*inst.operands.first()?))?;
        let (result, result_count) = self.words(inst.ty)?;
        match inst.op {
            Op::Select if inst.flags.is_empty() => {
                let step = |lane| Step::Select {
                    dst: dst + lane,
                    condition: registers[0] + lane % count,
                    arms: [registers[2] + lane, registers[1] + lane],
                };
                Some((0..result_count).map(step).collect())
            }
            Op::Gep(source) if !self.module.cx[inst.ty].is_vector() => {
                let of = Operands {
                    dst,
                    a: registers[0],
                    b: registers[0],
                    width: 64,
                    flags: word_flags(inst.flags),
                };
                Some(smallvec![self.gep_step(inst, source, registers, of)?])
            }
            Op::Cast(CastOp::IntToPtr)
                if !has_only_inert_metadata(inst, self.program.role, &[]) =>
            {
                None
            }
            _ if count != result_count => None,
            _ => {
                let (a, b) = (registers[0], registers[registers.len().min(2) - 1]);
                (0..count)
                    .map(|lane| {
                        self.lane_step(inst, [first, result], [dst + lane, a + lane, b + lane])
                    })
                    .collect()
            }
        }
    }

    fn lane_step(
        &self,
        inst: &Inst,
        [first, to]: [LaneType; 2],
        [dst, a, b]: [Reg; 3],
    ) -> Option<Step> {
        let of = |lane: LaneType| Operands {
            dst,
            a,
            b,
            width: lane.bits as u8,
            flags: word_flags(inst.flags),
        };
        let (from, is_native) = (first.bits as u8, |lane| self.is_native(lane, inst.flags));
        Some(match inst.op {
            Op::Binary(BinOp::FRem) => return None,
            Op::Binary(op) if op.is_float() => {
                is_native(first).then(|| Step::Float(op, of(first)))?
            }
            Op::Binary(op) => binary_step(op, of(first)),
            Op::FNeg if is_native(first) => Step::Negate(of(first)),
            Op::ICmp(_) if self.program.logs_comparisons => return None,
            Op::ICmp(pred) => {
                comparison_step(pred, of(first), first.is_ptr() && self.is_standalone())
            }
            Op::FCmp(pred) if is_native(first) => Step::CompareFloats(pred, of(first)),
            Op::Cast(CastOp::Trunc) => Step::Trunc { from, of: of(to) },
            Op::Cast(CastOp::ZExt) => Step::ZExt(of(first)),
            Op::Cast(CastOp::SExt) => Step::SExt { from, of: of(to) },
            Op::Cast(CastOp::BitCast) | Op::Freeze => Step::Copy { dst, src: a },
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr)
                if self.is_standalone() && to.bits == first.bits =>
            {
                Step::AddressOf { dst, src: a }
            }
            Op::Cast(op)
                if [first, to].iter().all(|&lane| lane.class == Class::Int || is_native(lane)) =>
            {
                Step::Convert { op, from, of: of(to) }
            }
            _ => return None,
        })
    }

    /// For an instruction that only puts the cells of its operands in new places.
    fn move_steps(&mut self, inst: &Inst, dst: Reg, registers: &[Reg]) -> Option<Steps> {
        let (cx, whole) = (&self.module.cx, self.type_of(inst.operands[0]));
        let (count, whole_count) = (self.cells(inst.ty), self.cells(whole));
        let lane = |index: Value| u32::try_from(cx[index.as_const()?].as_int()?.to_u64()?).ok();
        let member = match &inst.op {
            _ if count > MOST_LANES || whole_count == 0 => return None,
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                let cells = self.program.member(whole, path).ok()?;
                cells.start as u32..cells.end as u32
            }
            Op::ShuffleVector => {
                self.words(inst.ty)?;
                let (mask, poison) =
                    (inst.operands[2].as_const()?, cx.poison(cx.scalar_type(whole)));
                let step = |index: u32| {
                    let src = match lane(cx.const_element(mask, index.into())?.into()) {
                        Some(lane) => {
                            registers.get((lane / whole_count) as usize)? + lane % whole_count
                        }
                        None => self.register(poison.into()),
                    };
                    Some(Step::Move { dst: dst + index, src })
                };
                return (0..count).map(step).collect();
            }
            _ => {
                let index = lane(*inst.operands.last()?)
                    .filter(|&index| Some(index) < self.words(whole).map(|it| it.1))?;
                index..index + 1
            }
        };
        let source = |cell: u32| match inst.op {
            Op::ExtractValue(_) | Op::ExtractElement => registers[0] + member.start + cell,
            _ if member.contains(&cell) => registers[1] + cell - member.start,
            _ => registers[0] + cell,
        };
        Some((0..count).map(|cell| Step::Move { dst: dst + cell, src: source(cell) }).collect())
    }

    fn transfer_steps(
        &mut self,
        id: InstId,
        access: Access,
        ty: TypeId,
        [value, pointer]: [Reg; 2],
    ) -> Option<Steps> {
        use MdKind::*;
        let (inst, (lane, count)) = (&self.body[id], self.words(ty)?);
        // The steps take only known values, which is all that `!noundef` asks.
        let handled: &[MdKind] = match self.is_standalone() {
            true => &[NoUndef, Range, NonNull, Align, Dereferenceable, AliasScope, NoAlias],
            false => &[NoUndef],
        };
        let is_plain = access.atomic.is_none()
            && !inst.is_volatile()
            && !self.module.layout.is_big_endian()
            && has_only_inert_metadata(inst, self.program.role, handled);
        let is_store = matches!(inst.op, Op::Store(_));
        let kinds: [fn(Transfer) -> Step; 4] = match is_store {
            true => [Step::Store1, Step::Store2, Step::Store4, Step::Store8],
            false => [Step::Load1, Step::Load2, Step::Load4, Step::Load8],
        };
        let step = kinds[[8, 16, 32, 64].iter().position(|&bits| is_plain && bits == lane.bits)?];
        let (align_mask, size) = ((access.align.bytes() - 1) as u32, lane.bits / 8);
        let transfer = |lane: u32| Transfer {
            value: value + lane,
            pointer,
            align_mask,
            offset: (lane * size) as u16,
        };
        let mut steps: Steps = (0..count).map(|lane| step(transfer(lane))).collect();
        if !self.is_standalone() {
            return Some(steps);
        }
        let glance = Glance::of_metadata(self.module, inst, lane.bits)?;
        if glance != Glance::KNOWN {
            self.code.glances.push(glance);
            let glance = self.code.glances.len() as u32 - 1;
            steps.extend((0..count).map(|lane| Step::Test { value: value + lane, glance }));
        }
        if let Some(lists) = AliasLists::of(self.code.function, id, inst) {
            self.code.alias_lists.push(lists.decisive(self.module, self.program.role));
            let lists = self.code.alias_lists.len() as u32 - 1;
            steps.push(Step::Scoped { pointer, len: (count * size) as u16, is_store, lists });
        }
        Some(steps)
    }

    /// Handles constant offsets and at most one variable index. The offsets must not cancel, so
    /// that bounds which hold at both ends hold at each step between.
    fn gep_step(
        &self,
        inst: &Inst,
        source: TypeId,
        registers: &[Reg],
        of: Operands,
    ) -> Option<Step> {
        let (cx, layout) = (&self.module.cx, &self.module.layout);
        if layout.index_bits(cx[inst.ty].addr_space()?) != 64 {
            return None;
        }
        let (mut offset, mut variable, mut ty) = (0i64, None, None);
        for (&index, &register) in inst.operands.iter().zip(registers).skip(1) {
            let width = self.word(self.type_of(index))?.bits as u8;
            let constant = index.as_const().and_then(|id| cx[id].as_int()?.to_i64());
            let term = match ty.map(|ty| (ty, &cx[ty])) {
                Some((record, Type::Struct(fields))) => {
                    let field = constant? as usize;
                    ty = Some(fields.fields()[field]);
                    i64::try_from(layout.struct_layout(record).offsets[field]).ok()?
                }
                outer => {
                    let element = outer.map_or(Some(source), |(_, outer)| outer.element(0))?;
                    let is_vector = outer.is_some_and(|(_, outer)| outer.is_vector());
                    if is_vector || crate::exec::is_scalable(cx, element) {
                        return None;
                    }
                    ty = Some(element);
                    let scale =
                        u32::try_from(layout.alloc_size(element)).ok().filter(|&s| s > 0)?;
                    if constant.is_none() && variable.replace((register, width, scale)).is_some() {
                        return None;
                    }
                    constant.unwrap_or(0).checked_mul(scale.into())?
                }
            };
            if term.signum() * offset.signum() < 0 {
                return None;
            }
            offset = offset.checked_add(term)?;
        }
        match variable {
            None if offset < 0 && of.flags.contains(WordFlags::NUW) => None,
            None => Some(Step::Offset {
                dst: of.dst,
                base: of.a,
                offset: offset.try_into().ok()?,
                flags: of.flags,
            }),
            Some((b, width, scale)) => Some(Step::Index {
                scale,
                offset: offset.try_into().ok()?,
                of: Operands { b, width, ..of },
            }),
        }
    }
}

fn binary_step(op: BinOp, of: Operands) -> Step {
    match op {
        BinOp::Add if of.width == 32 => Step::Add32(of),
        BinOp::Add if of.width == 64 => Step::Add64(of),
        BinOp::Add => Step::Add(of),
        BinOp::Sub => Step::Sub(of),
        BinOp::Mul => Step::Mul(of),
        BinOp::And => Step::And(of),
        BinOp::Or => Step::Or(of),
        BinOp::Xor => Step::Xor(of),
        BinOp::Shl => Step::Shl(of),
        BinOp::LShr => Step::LShr(of),
        BinOp::AShr => Step::AShr(of),
        _ => Step::Divide(op, of),
    }
}

fn comparison_step(pred: IntPred, of: Operands, takes_addresses: bool) -> Step {
    use IntPred::*;
    let Operands { dst, a, b, width, flags } = of;
    let (a, b) = if matches!(pred, Ugt | Sgt | Ule | Sle) { (b, a) } else { (a, b) };
    let is_negated = matches!(pred, Ne | Uge | Sge | Ule | Sle);
    let test =
        Comparison { dst, a, b, width, flags, is_negated, takes_addresses, fork: Fork::NONE };
    match pred {
        Eq | Ne => Step::Equal(test),
        Ult | Ule | Ugt | Uge => Step::Below(test),
        Slt | Sle | Sgt | Sge => Step::Less(test),
    }
}

fn word_flags(flags: Flags) -> WordFlags {
    let own = Flags::EXACT | Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN;
    let mut word = WordFlags::empty();
    word.set(WordFlags::NUW, flags.contains(Flags::NUW));
    word.set(WordFlags::NSW, flags.intersects(Flags::NSW | Flags::NUSW | Flags::INBOUNDS));
    word.set(WordFlags::OWN, flags.intersects(own));
    word.set(WordFlags::INBOUNDS, flags.contains(Flags::INBOUNDS));
    word
}

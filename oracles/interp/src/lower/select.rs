//! Chooses the specialized step for an instruction, if it has one.

use irvet_ir::{Access, BinOp, CastOp, Flags, FloatKind, Inst, InstId, MdKind, Op, Type, TypeId};

use super::{Lowering, Operands, Reg, Step, Transfer, WordFlags};
use crate::{Class, LaneType, Role};

impl Lowering<'_> {
    /// `ty`, if it is a scalar that fits one cell.
    fn word(&self, ty: TypeId) -> Option<LaneType> {
        LaneType::of(self.module, ty).filter(|lane| lane.bits <= 64)
    }

    pub(super) fn select_step(&self, id: InstId, inst: &Inst, registers: &[Reg]) -> Option<Step> {
        let dst = self.code.register(id.into());
        let first = self.word(self.type_of(*inst.operands.first()?))?;
        let (a, b) = (registers[0], registers[registers.len().min(2) - 1]);
        let of = |lane: LaneType| Operands {
            dst,
            a,
            b,
            width: lane.bits as u8,
            flags: word_flags(inst.flags),
        };
        let is_standalone = self.program.role == Role::Standalone;
        // The steps on floats take only finite values, for which the flags grant freedom but make
        // no poison. Only a source must account for that freedom.
        let is_native = |lane: LaneType| {
            matches!(lane.class, Class::Float(FloatKind::Float | FloatKind::Double))
                && !(self.program.role.is_source()
                    && (inst.flags.intersects(Flags::FAST) || self.code.flushes_subnormals))
        };
        Some(match inst.op {
            Op::Binary(BinOp::FRem) => return None,
            Op::Binary(op) if op.is_float() => {
                is_native(first).then(|| Step::Float(op, of(first)))?
            }
            Op::Binary(op) => binary_step(op, of(first)),
            Op::ICmp(pred) if first.is_ptr() => {
                is_standalone.then(|| Step::CompareAddresses(pred, of(first)))?
            }
            Op::ICmp(pred) if !self.program.logs_comparisons => Step::Compare(pred, of(first)),
            Op::FCmp(pred) if is_native(first) => Step::CompareFloats(pred, of(first)),
            Op::Cast(op) => {
                let (from, to) = (first.bits as u8, self.word(inst.ty)?);
                match op {
                    CastOp::Trunc => Step::Trunc { from, of: of(to) },
                    CastOp::ZExt => Step::ZExt(of(first)),
                    CastOp::SExt => Step::SExt { from, of: of(to) },
                    CastOp::BitCast => Step::Copy { dst, src: a },
                    CastOp::SiToFp if is_native(to) => Step::IntToFloat { from, of: of(to) },
                    CastOp::PtrToInt if is_standalone && to.bits == first.bits => {
                        Step::AddressOf { dst, src: a }
                    }
                    _ => return None,
                }
            }
            Op::Freeze => Step::Copy { dst, src: a },
            Op::Select if inst.flags.is_empty() && self.word(inst.ty).is_some() => {
                Step::Select { dst, condition: a, arms: [registers[2], registers[1]] }
            }
            Op::Gep(source) if self.word(inst.ty).is_some() => {
                self.gep_step(inst, source, registers, of(first))?
            }
            Op::Load(access) => {
                let steps = [Step::Load1, Step::Load2, Step::Load4, Step::Load8];
                self.transfer_step(inst, access, self.word(inst.ty)?, [dst, a], steps)?
            }
            Op::Store(access) => {
                let steps = [Step::Store1, Step::Store2, Step::Store4, Step::Store8];
                self.transfer_step(inst, access, first, [a, b], steps)?
            }
            _ => return None,
        })
    }

    fn transfer_step(
        &self,
        inst: &Inst,
        access: Access,
        lane: LaneType,
        [value, pointer]: [Reg; 2],
        steps: [fn(Transfer) -> Step; 4],
    ) -> Option<Step> {
        let is_inert = |kind| match kind {
            MdKind::Tbaa => !self.program.role.is_source(),
            // The step takes only known values.
            MdKind::NoUndef => true,
            MdKind::Dbg | MdKind::AssignId | MdKind::TbaaStruct | MdKind::Other(_) => true,
            _ => false,
        };
        let is_plain = access.atomic.is_none()
            && !inst.is_volatile()
            && !self.module.layout.is_big_endian()
            && inst.metadata.iter().all(|(kind, _)| is_inert(kind));
        let step = steps[[8, 16, 32, 64].iter().position(|&bits| bits == lane.bits)?];
        let align_mask = (access.align.bytes() - 1) as u32;
        is_plain.then(|| step(Transfer { value, pointer, align_mask }))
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

fn word_flags(flags: Flags) -> WordFlags {
    let own = Flags::EXACT | Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN;
    let mut word = WordFlags::empty();
    word.set(WordFlags::NUW, flags.contains(Flags::NUW));
    word.set(WordFlags::NSW, flags.intersects(Flags::NSW | Flags::NUSW | Flags::INBOUNDS));
    word.set(WordFlags::OWN, flags.intersects(own));
    word.set(WordFlags::INBOUNDS, flags.contains(Flags::INBOUNDS));
    word
}

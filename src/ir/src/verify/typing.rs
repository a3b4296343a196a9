//! The operands, result and flags of each opcode, for instructions and constant expressions.

use smallvec::SmallVec;

use super::{Check, Verifier};
use crate::{
    Access, BinOp, Body, CastOp, ConstKind, Dialect, Flags, Inst, Op, Ordering, RmwOp, Type,
    TypeId, Value,
};

impl Verifier<'_> {
    pub(super) fn typing(&mut self, body: &Body, inst: &Inst) -> Check {
        let cx = self.cx;
        let types: SmallVec<[TypeId; 8]> =
            inst.operands.iter().map(|&value| body.type_of(cx, value)).collect();
        let result = self.result_type(inst, &types)?;
        self.require_type("the result", inst.ty, result)?;
        require!(
            result == TypeId::VOID || cx[result].is_value(),
            "no value has type `{}`",
            cx.show_type(result)
        );
        if !inst.flags.is_empty() {
            let stray = inst.flags - self.allowed_flags(inst, &types);
            let keyword = Flags::KEYWORDS
                .iter()
                .find(|row| stray.contains(row.1))
                .map_or("this flag", |row| row.0);
            require!(
                stray.is_empty(),
                "`{keyword}` does not apply to this `{}`",
                inst.op.mnemonic()
            );
        }
        Ok(())
    }

    fn allowed_flags(&self, inst: &Inst, types: &[TypeId]) -> Flags {
        use BinOp::*;
        match inst.op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Cast(CastOp::UiToFp) if self.module.dialect >= Dialect::LLVM_23 => {
                Flags::FAST | Flags::NNEG
            }
            Op::Cast(CastOp::SiToFp) if self.module.dialect >= Dialect::LLVM_23 => Flags::FAST,
            Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Op::Binary(_) | Op::FNeg | Op::FCmp(_) | Op::Cast(CastOp::FpTrunc | CastOp::FpExt)
                if self.cx.holds_only_floats(types[0]) =>
            {
                Flags::FAST
            }
            Op::Phi | Op::Select | Op::Call(_) if self.cx.holds_only_floats(inst.ty) => Flags::FAST,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => Flags::VOLATILE | Flags::TARGET_ALIGN,
            Op::CmpXchg { .. } => Flags::WEAK | Flags::VOLATILE | Flags::TARGET_ALIGN,
            Op::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR | Flags::TARGET_ALIGN,
            Op::LandingPad => Flags::CLEANUP,
            _ => Flags::empty(),
        }
    }

    /// The type that the operands give the result; the instruction's own where it is free.
    fn result_type(&mut self, inst: &Inst, types: &[TypeId]) -> Check<TypeId> {
        const LABEL: TypeId = TypeId::LABEL;
        let cx = self.cx;
        let scalar = |ty| &cx[cx.scalar_type(ty)];
        let all_labels = |types: &[TypeId]| types.iter().all(|&ty| ty == LABEL);
        let is_ptr = |ty: TypeId| cx[ty].is_ptr();
        let result = match (&inst.op, types) {
            (Op::Load(access), &[pointer]) if is_ptr(pointer) => {
                self.access(access, inst.ty, &[Ordering::Release, Ordering::AcqRel])?;
                inst.ty
            }
            (Op::Store(access), &[value, pointer]) if is_ptr(pointer) => {
                self.access(access, value, &[Ordering::Acquire, Ordering::AcqRel])?;
                TypeId::VOID
            }
            (&Op::Gep(source), &[base, ..]) if scalar(base).is_ptr() => {
                self.gep(inst, source, types)?
            }
            (Op::Br, [LABEL] | [TypeId::I1, LABEL, LABEL]) | (Op::Unreachable | Op::Ret, []) => {
                TypeId::VOID
            }
            (Op::Ret | Op::Resume, &[value]) if cx[value].is_value() => TypeId::VOID,
            (Op::Binary(op), &[left, right])
                if left == right
                    && if op.is_float() {
                        scalar(left).is_float()
                    } else {
                        scalar(left).is_int()
                    } =>
            {
                left
            }
            (Op::ICmp(_), &[left, right])
                if left == right && (scalar(left).is_int() || scalar(left).is_ptr()) =>
            {
                cx.with_scalar_type(left, TypeId::I1)
            }
            (Op::FCmp(_), &[left, right]) if left == right && scalar(left).is_float() => {
                cx.with_scalar_type(left, TypeId::I1)
            }
            (&Op::Cast(op), &[from]) => {
                let (keyword, show) = (inst.op.mnemonic(), |ty| cx.show_type(ty));
                require!(
                    self.can_cast(op, from, inst.ty),
                    "`{keyword}` cannot turn `{}` into `{}`",
                    show(from),
                    show(inst.ty)
                );
                inst.ty
            }
            (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), [callee, ..])
                if is_ptr(*callee)
                    && let Some(successors) = types.get(call.data_operand_count()..)
                    && all_labels(successors)
                    && matches!(
                        (&inst.op, successors.len()),
                        (Op::Call(_), 0) | (Op::Invoke(_), 2) | (Op::CallBr(_), 1..)
                    ) =>
            {
                cx.signature(call.fn_ty).ret
            }
            (Op::Phi, _)
                if inst.ty != TypeId::TOKEN
                    && types.chunks(2).all(|entry| entry == [inst.ty, LABEL]) =>
            {
                inst.ty
            }
            (Op::Select, &[condition, then, otherwise])
                if then == otherwise
                    && then != TypeId::TOKEN
                    && (condition == TypeId::I1
                        || condition == cx.with_scalar_type(then, TypeId::I1)) =>
            {
                then
            }
            (Op::FNeg, &[value]) if scalar(value).is_float() => value,
            (Op::Freeze, &[value]) => value,
            (&Op::Alloca { ty, .. }, [] | [_])
                if is_ptr(inst.ty) && types.iter().all(|&count| cx[count].is_int()) =>
            {
                self.require_sized(ty)?;
                inst.ty
            }
            (Op::Switch, [value, LABEL, cases @ ..])
                if cx[*value].is_int() && cases.chunks(2).all(|case| case == [*value, LABEL]) =>
            {
                let mut seen = rustc_hash::FxHashSet::default();
                let is_new_literal = |(case, _): (Value, _)| {
                    case.as_const().is_some_and(|id| cx[id].as_int().is_some() && seen.insert(id))
                };
                require!(
                    inst.cases().all(is_new_literal),
                    "the cases must be different integer literals"
                );
                TypeId::VOID
            }
            (Op::IndirectBr, [address, targets @ ..])
                if is_ptr(*address) && all_labels(targets) =>
            {
                TypeId::VOID
            }
            (Op::ExtractValue(path), &[whole])
                if let Some(member) = cx.type_at_path(whole, path)
                    && !path.is_empty() =>
            {
                member
            }
            (Op::InsertValue(path), &[whole, member])
                if cx.type_at_path(whole, path) == Some(member) && !path.is_empty() =>
            {
                whole
            }
            (Op::ExtractElement, &[vector, index])
                if cx[vector].is_vector() && cx[index].is_int() =>
            {
                cx.scalar_type(vector)
            }
            (Op::InsertElement, &[vector, lane, index])
                if cx[vector].is_vector()
                    && lane == cx.scalar_type(vector)
                    && cx[index].is_int() =>
            {
                vector
            }
            (Op::ShuffleVector, &[left, right, mask])
                if left == right && self.is_shuffle_mask(inst.operands[2], left) =>
            {
                cx.with_scalar_type(mask, cx.scalar_type(left))
            }
            (Op::Fence(atomicity), []) => {
                require!(
                    !matches!(atomicity.ordering, Ordering::Unordered | Ordering::Monotonic),
                    "a fence must order something"
                );
                TypeId::VOID
            }
            (Op::CmpXchg { access, failure }, &[pointer, old, new])
                if is_ptr(pointer) && old == new && (cx[old].is_int() || is_ptr(old)) =>
            {
                self.atomic_update(access, old)?;
                require!(
                    !matches!(failure, Ordering::Unordered | Ordering::Release | Ordering::AcqRel),
                    "a failed `cmpxchg` cannot be `{}`",
                    <&str>::from(failure)
                );
                cx.struct_type(&[old, TypeId::I1], false)
            }
            (Op::AtomicRmw(op, access), &[pointer, value])
                if is_ptr(pointer)
                    && match op {
                        RmwOp::Xchg => !cx[value].is_vector(),
                        _ if op.is_float() => scalar(value).is_float(),
                        _ => cx[value].is_int(),
                    } =>
            {
                self.atomic_update(access, value)?;
                value
            }
            (Op::VaArg, [_]) | (Op::LandingPad, _) if inst.ty != TypeId::VOID => inst.ty,
            (Op::CatchPad | Op::CleanupPad, [TypeId::TOKEN, ..]) => TypeId::TOKEN,
            (&Op::CatchSwitch { unwinds_to_caller }, [TypeId::TOKEN, targets @ ..])
                if all_labels(targets) && targets.len() > usize::from(!unwinds_to_caller) =>
            {
                TypeId::TOKEN
            }
            (Op::CatchRet | Op::CleanupRet, [TypeId::TOKEN, LABEL])
            | (Op::CleanupRet, [TypeId::TOKEN]) => TypeId::VOID,
            _ => {
                let types: Vec<String> = types.iter().take(8).map(|&ty| cx.show_type(ty)).collect();
                return Err(format!(
                    "this `{}` cannot have the operands ({})",
                    inst.op.mnemonic(),
                    types.join(", ")
                )
                .into());
            }
        };
        Ok(result)
    }

    #[inline]
    fn access(&mut self, access: &Access, ty: TypeId, forbidden: &[Ordering]) -> Check {
        let facts = self.require_sized(ty)?;
        let Some(atomicity) = access.atomic else { return Ok(()) };
        require!(
            !forbidden.contains(&atomicity.ordering),
            "this access cannot be `{}`",
            <&str>::from(atomicity.ordering)
        );
        let bits = self.module.layout.size_in_bits(ty);
        require!(
            matches!(
                self.cx[self.cx.scalar_type(ty)],
                Type::Int(_) | Type::Float(_) | Type::Ptr(_)
            ) && !facts.scalable
                && bits >= 8
                && bits.is_power_of_two(),
            "an atomic access needs a number or pointer whose size is a power of two, in bytes"
        );
        Ok(())
    }

    fn atomic_update(&mut self, access: &Access, ty: TypeId) -> Check {
        require!(access.atomic.is_some(), "this access must be atomic");
        self.access(access, ty, &[Ordering::Unordered])
    }

    fn gep(&mut self, inst: &Inst, source: TypeId, types: &[TypeId]) -> Check<TypeId> {
        let cx = self.cx;
        let facts = self.require_sized(source)?;
        require!(
            !(facts.scalable && cx[source].as_struct().is_some()),
            "a struct of scalable vectors has no offsets"
        );
        let (mut result, mut current) = (types[0], source);
        for (position, (&index, &ty)) in inst.operands.iter().zip(types).enumerate().skip(1) {
            require!(cx[cx.scalar_type(ty)].is_int(), "an index must be an integer");
            if cx[ty].is_vector() {
                let widened = cx.with_scalar_type(ty, cx.scalar_type(result));
                require!(
                    !cx[result].is_vector() || result == widened,
                    "the vector operands differ in length"
                );
                result = widened;
            }
            if position > 1 {
                let field = if cx[current].as_struct().is_some() {
                    self.field_number(index)
                } else {
                    Some(0)
                };
                let member = field.and_then(|field| cx[current].element(field));
                current = member.ok_or_else(|| {
                    format!("index {position} names no member of `{}`", cx.show_type(current))
                })?;
            }
        }
        Ok(result)
    }

    /// An `i32` literal, or a fixed vector that repeats one.
    fn field_number(&self, index: Value) -> Option<u64> {
        let (cx, id) = (self.cx, index.as_const()?);
        let literal = match cx[cx[id].ty] {
            Type::Vector { scalable: false, .. }
                if cx[id].children().windows(2).all(|pair| pair[0] == pair[1]) =>
            {
                cx.const_element(id, 0)?
            }
            _ => id,
        };
        cx[literal].as_int().filter(|number| number.bits() == 32)?.to_u64()
    }

    fn is_shuffle_mask(&self, mask: Value, input: TypeId) -> bool {
        let cx = self.cx;
        let Some(mask) = mask.as_const().map(|id| &cx[id]) else { return false };
        let (
            &Type::Vector { len, scalable, .. },
            &Type::Vector { element: TypeId::I32, scalable: mask_scalable, .. },
        ) = (&cx[input], &cx[mask.ty])
        else {
            return false;
        };
        let bound = if scalable { 1 } else { 2 * u64::from(len) };
        let picks_lane = |&lane: &crate::ConstId| match &cx[lane].kind {
            ConstKind::Int(lane) => lane.to_u64() < Some(bound),
            kind => matches!(kind, ConstKind::Undef | ConstKind::Poison),
        };
        scalable == mask_scalable
            && !matches!(mask.kind, ConstKind::Expr(_))
            && mask.children().iter().all(picks_lane)
    }

    fn can_cast(&self, op: CastOp, from: TypeId, to: TypeId) -> bool {
        use {CastOp::*, Type::*};
        let (cx, layout) = (self.cx, &self.module.layout);
        let lanes = |ty: TypeId| {
            if let Vector { len, scalable, .. } = cx[ty] { Some((len, scalable)) } else { None }
        };
        let (source, target) = (&cx[cx.scalar_type(from)], &cx[cx.scalar_type(to)]);
        if op == BitCast {
            let (from_lanes, to_lanes) =
                (lanes(from).unwrap_or((1, false)), lanes(to).unwrap_or((1, false)));
            return match (source, target) {
                (Ptr(a), Ptr(b)) => a == b && from_lanes == to_lanes,
                (Int(_) | Float(_) | X86Amx, Int(_) | Float(_) | X86Amx) => {
                    from_lanes.1 == to_lanes.1
                        && layout.size_in_bits(from) == layout.size_in_bits(to)
                }
                _ => from == to && matches!(source, Target { .. }),
            };
        }
        lanes(from) == lanes(to)
            && match (op, source, target) {
                (Trunc, Int(a), Int(b)) => a > b,
                (ZExt | SExt, Int(a), Int(b)) => a < b,
                (FpTrunc, Float(a), Float(b)) => a.bits() > b.bits(),
                (FpExt, Float(a), Float(b)) => a.bits() < b.bits(),
                (FpToUi | FpToSi, Float(_), Int(_)) | (UiToFp | SiToFp, Int(_), Float(_)) => true,
                (PtrToInt, Ptr(_), Int(_)) | (IntToPtr, Int(_), Ptr(_)) => true,
                (PtrToAddr, &Ptr(space), &Int(bits)) => bits == layout.index_bits(space),
                (AddrSpaceCast, Ptr(a), Ptr(b)) => a != b,
                _ => false,
            }
    }
}

//! Constant folding. The rules for poison and undefined behaviour are LangRef's, written here
//! apart from the interpreter's so that each checks the other.

use std::cmp::Ordering;

use irvet_ir::{BinOp, CastOp, ConstId, ConstKind, Flags, Int, IntPred, Module, Type, TypeId};

use crate::pointer::has_fixed_size;

/// `None` if the result is poison or the operation is undefined.
///
/// # Panics
/// If `op` works on floating-point values.
pub fn binary(op: BinOp, flags: Flags, left: &Int, right: &Int) -> Option<Int> {
    let bits = left.bits();
    let shift =
        || right.to_u64().filter(|&amount| amount < bits.into()).map(|amount| amount as u32);
    let has = |flag| flags.contains(flag);
    match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul => {
            let apply = match op {
                BinOp::Add => Int::add,
                BinOp::Sub => Int::sub,
                _ => Int::mul,
            };
            let result = apply(left, right);
            let wraps = |extend: fn(&Int, u32) -> Int| {
                apply(&extend(left, 2 * bits), &extend(right, 2 * bits))
                    != extend(&result, 2 * bits)
            };
            let is_poison =
                has(Flags::NUW) && wraps(Int::zext) || has(Flags::NSW) && wraps(Int::sext);
            (!is_poison).then_some(result)
        }
        BinOp::UDiv | BinOp::URem | BinOp::SDiv | BinOp::SRem => {
            let (quotient, remainder) = match op {
                BinOp::UDiv | BinOp::URem => left.unsigned_div_rem(right)?,
                _ if *left == Int::signed_min(bits) && right.is_all_ones() => return None,
                _ => left.signed_div_rem(right)?,
            };
            match op {
                BinOp::URem | BinOp::SRem => Some(remainder),
                _ => (!has(Flags::EXACT) || remainder.is_zero()).then_some(quotient),
            }
        }
        BinOp::Shl => {
            let amount = shift()?;
            let result = left.shl(amount);
            let is_poison = has(Flags::NUW) && result.lshr(amount) != *left
                || has(Flags::NSW) && result.ashr(amount) != *left;
            (!is_poison).then_some(result)
        }
        BinOp::LShr | BinOp::AShr => {
            let amount = shift()?;
            let result = if op == BinOp::LShr { left.lshr(amount) } else { left.ashr(amount) };
            (!has(Flags::EXACT) || left.trailing_zeros() >= amount).then_some(result)
        }
        BinOp::And => Some(left.and(right)),
        BinOp::Or => (!has(Flags::DISJOINT) || left.and(right).is_zero()).then(|| left.or(right)),
        BinOp::Xor => Some(left.xor(right)),
        _ => panic!("{op:?} does not work on integers"),
    }
}

/// `trunc`, `sext`, or else `zext`, to a width of `bits`. `None` if the result is poison.
pub fn cast(op: CastOp, flags: Flags, value: &Int, bits: u32) -> Option<Int> {
    let result = if op == CastOp::SExt { value.sext(bits) } else { value.zext(bits) };
    let is_poison = flags.contains(Flags::NNEG) && value.is_negative()
        || flags.contains(Flags::NUW) && result.zext(value.bits()) != *value
        || flags.contains(Flags::NSW) && result.sext(value.bits()) != *value;
    (!is_poison).then_some(result)
}

/// `icmp` without `samesign`.
pub fn compare(pred: IntPred, left: &Int, right: &Int) -> bool {
    holds(pred, if is_signed(pred) { left.cmp_signed(right) } else { left.cmp_unsigned(right) })
}

/// Whether `pred` accepts operands that are in this order.
pub fn holds(pred: IntPred, order: Ordering) -> bool {
    match pred {
        IntPred::Eq => order.is_eq(),
        IntPred::Ne => order.is_ne(),
        IntPred::Ugt | IntPred::Sgt => order.is_gt(),
        IntPred::Uge | IntPred::Sge => order.is_ge(),
        IntPred::Ult | IntPred::Slt => order.is_lt(),
        IntPred::Ule | IntPred::Sle => order.is_le(),
    }
}

pub fn is_signed(pred: IntPred) -> bool {
    matches!(pred, IntPred::Sgt | IntPred::Sge | IntPred::Slt | IntPred::Sle)
}

/// The predicate that holds exactly when `pred` does not.
pub fn negated(pred: IntPred) -> IntPred {
    related(pred, |order| !holds(pred, order))
}

/// The predicate that means the same with its operands exchanged.
pub fn swapped(pred: IntPred) -> IntPred {
    related(pred, |order| holds(pred, order.reverse()))
}

fn related(pred: IntPred, accepts: impl Fn(Ordering) -> bool) -> IntPred {
    use IntPred::*;
    let (unsigned, signed) = match [Ordering::Less, Ordering::Equal, Ordering::Greater].map(accepts)
    {
        [false, true, false] => (Eq, Eq),
        [true, false, true] => (Ne, Ne),
        [true, false, _] => (Ult, Slt),
        [true, true, _] => (Ule, Sle),
        [false, false, _] => (Ugt, Sgt),
        [false, true, _] => (Uge, Sge),
    };
    if is_signed(pred) { signed } else { unsigned }
}

/// What a load of `ty` reads `offset` bytes into memory that holds `contents`. `None` unless the
/// load meets a whole element of its own type, or bytes that are all zero or all undefined.
pub fn load(
    module: &Module,
    mut contents: ConstId,
    mut offset: u64,
    ty: TypeId,
) -> Option<ConstId> {
    let (cx, layout) = (&module.cx, &module.layout);
    let size = has_fixed_size(module, ty).then(|| layout.store_size(ty))?;
    loop {
        let outer = &cx[contents];
        if offset == 0 && outer.ty == ty {
            return Some(contents);
        }
        if offset.checked_add(size)? > layout.store_size(outer.ty) {
            return None;
        }
        let (index, start) = match &cx[outer.ty] {
            _ if outer.kind == ConstKind::Undef => return Some(cx.undef(ty)),
            Type::Array { element, .. }
                if outer.kind == ConstKind::Zero && *element == TypeId::I8 =>
            {
                return Some(cx.zero(ty));
            }
            Type::Array { element, .. } => {
                let stride = layout.alloc_size(*element);
                (offset.checked_div(stride)?, offset - offset % stride)
            }
            Type::Struct(_) => {
                let offsets = &layout.struct_layout(outer.ty).offsets;
                let field = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
                (field as u64, offsets[field])
            }
            _ => return None,
        };
        contents = cx.const_element(contents, index)?;
        offset -= start;
    }
}

//! The plain constants that take the place of a value.

use irvet_ir::{
    ConstId, ConstKind, Constant, Context, GlobalId, Inst, Int, Module, Type, TypeId, Value,
};
use rustc_hash::FxHashSet;

/// Whether `ty` has a [`stand_in`]. An ordinary function cannot take or return one that has none.
pub(crate) fn has_stand_in(cx: &Context, ty: TypeId) -> bool {
    cx[ty].is_value() && !matches!(cx[ty], Type::Token | Type::X86Amx)
}

/// The constant that stands in for a lost value: zero, or `poison` where the type may lack one.
pub(crate) fn stand_in(cx: &Context, ty: TypeId) -> Option<Value> {
    if !has_stand_in(cx, ty) {
        return None;
    }
    let (mut open, mut seen) = (Vec::new(), FxHashSet::default());
    let mut next = Some(ty);
    while let Some(part) = next {
        if matches!(cx[part], Type::Target { .. }) {
            return Some(cx.poison(ty).into());
        }
        open.extend(cx[part].members().iter().filter(|&&member| seen.insert(member)));
        next = open.pop();
    }
    Some(cx.zero(ty).into())
}

/// A return of the stand-in for the result of `function`.
pub(crate) fn early_return(module: &Module, function: GlobalId) -> Inst {
    Inst::ret(stand_in(&module.cx, module.cx.signature(module.function(function).ty).ret))
}

/// The number one, in each lane if `ty` is a vector.
pub(crate) fn one(cx: &Context, ty: TypeId) -> Option<ConstId> {
    match cx[cx.scalar_type(ty)] {
        Type::Int(_) => Some(cx.int(ty, 1)),
        _ => float(cx, ty, |exponent_bits| ((1 << (exponent_bits - 1)) - 1) << 1),
    }
}

pub(crate) fn nan(cx: &Context, ty: TypeId) -> Option<ConstId> {
    float(cx, ty, |exponent_bits| (1 << (exponent_bits + 1)) - 1)
}

/// A positive IEEE number. `top` gives its exponent, followed by the first bit of its fraction.
fn float(cx: &Context, ty: TypeId, top: impl Fn(u32) -> u128) -> Option<ConstId> {
    let scalar = cx.scalar_type(ty);
    let Type::Float(format) = cx[scalar] else { return None };
    let exponent_bits = format.exponent_bits()?;
    let bits = top(exponent_bits) << (format.bits() - exponent_bits - 2);
    let number = cx.constant(scalar, ConstKind::Float(Int::from_u128(format.bits(), bits)));
    Some(if ty == scalar { number } else { cx.constant(ty, ConstKind::Splat(number)) })
}

pub(crate) fn is_one(cx: &Context, constant: &Constant) -> bool {
    match &constant.kind {
        ConstKind::Int(value) => value.to_u64() == Some(1),
        ConstKind::Float(_) => one(cx, constant.ty).is_some_and(|one| cx[one] == *constant),
        _ => false,
    }
}

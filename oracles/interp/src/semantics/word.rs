//! Operations on known values of up to 64 bits, for the specialized steps.
//!
//! Each gives `None` where the result is not an ordinary value, and leaves it to [`int`] and
//! [`float`] to say what it is then. A test holds the two to the same answers.
//!
//! [`int`]: super::int
//! [`float`]: super::float

use std::cmp::Ordering;

use irvet_ir::{BinOp, FloatPred, IntPred};

use crate::lower::WordFlags;
use crate::value::sign_extend;

#[inline(always)]
fn truncate(bits: u64, width: u32) -> u64 {
    bits << (64 - width) >> (64 - width)
}

#[inline(always)]
pub(crate) fn binary(op: BinOp, flags: WordFlags, width: u32, a: u64, b: u64) -> Option<u64> {
    // With the operands at the top of the word, the host's overflow is the guest's.
    let spare = 64 - width;
    let (high_a, high_b) = (a << spare, b << spare);
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let wraps = |(high, unsigned): (u64, bool), signed: bool| {
        let is_poison =
            unsigned && flags.contains(WordFlags::NUW) || signed && flags.contains(WordFlags::NSW);
        (!is_poison).then_some(high >> spare)
    };
    let unless_lossy = |result: u64, lost: u64| {
        (lost == 0 || !flags.contains(WordFlags::OWN)).then_some(truncate(result, width))
    };
    match op {
        BinOp::Add => {
            wraps(high_a.overflowing_add(high_b), (high_a as i64).overflowing_add(high_b as i64).1)
        }
        BinOp::Sub => {
            wraps(high_a.overflowing_sub(high_b), (high_a as i64).overflowing_sub(high_b as i64).1)
        }
        BinOp::Mul => wraps(high_a.overflowing_mul(b), (high_a as i64).overflowing_mul(signed_b).1),
        BinOp::And => Some(a & b),
        BinOp::Or => unless_lossy(a | b, a & b),
        BinOp::Xor => Some(a ^ b),
        BinOp::Shl | BinOp::LShr | BinOp::AShr if b >= u64::from(width) => None,
        BinOp::Shl => {
            let high = high_a << b;
            wraps((high, high >> b != high_a), high as i64 >> b != high_a as i64)
        }
        BinOp::LShr => unless_lossy(a >> b, a & !(u64::MAX << b)),
        BinOp::AShr => unless_lossy((signed_a >> b) as u64, a & !(u64::MAX << b)),
        BinOp::UDiv => unless_lossy(a.checked_div(b)?, a % b),
        BinOp::URem => a.checked_rem(b),
        BinOp::SDiv | BinOp::SRem if b == 0 || signed_b == -1 && high_a as i64 == i64::MIN => None,
        BinOp::SDiv => unless_lossy((signed_a / signed_b) as u64, (signed_a % signed_b) as u64),
        BinOp::SRem => Some(truncate((signed_a % signed_b) as u64, width)),
        BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem => None,
    }
}

pub(crate) fn is_signed(pred: IntPred) -> bool {
    matches!(pred, IntPred::Sgt | IntPred::Sge | IntPred::Slt | IntPred::Sle)
}

#[inline(always)]
pub(crate) fn int_holds(pred: IntPred, order: Ordering) -> bool {
    let when_less_equal_greater: u8 = match pred {
        IntPred::Eq => 0b010,
        IntPred::Ne => 0b101,
        IntPred::Ugt | IntPred::Sgt => 0b001,
        IntPred::Uge | IntPred::Sge => 0b011,
        IntPred::Ult | IntPred::Slt => 0b100,
        IntPred::Ule | IntPred::Sle => 0b110,
    };
    when_less_equal_greater >> (1 - order as i8) & 1 == 1
}

#[inline(always)]
pub(crate) fn compare(pred: IntPred, flags: WordFlags, width: u32, a: u64, b: u64) -> Option<u64> {
    let sign = 1 << (width - 1);
    let bias = if is_signed(pred) { sign } else { 0 };
    let is_poison = flags.contains(WordFlags::OWN) && (a ^ b) & sign != 0;
    (!is_poison).then_some(int_holds(pred, (a ^ bias).cmp(&(b ^ bias))).into())
}

#[inline(always)]
pub(crate) fn trunc(flags: WordFlags, from: u32, to: u32, a: u64) -> Option<u64> {
    let result = truncate(a, to);
    let is_poison = flags.contains(WordFlags::NUW) && result != a
        || flags.contains(WordFlags::NSW) && sign_extend(result, to) != sign_extend(a, from);
    (!is_poison).then_some(result)
}

#[inline(always)]
pub(crate) fn zext(flags: WordFlags, from: u32, a: u64) -> Option<u64> {
    (!flags.contains(WordFlags::OWN) || sign_extend(a, from) >= 0).then_some(a)
}

#[inline(always)]
pub(crate) fn sext(from: u32, to: u32, a: u64) -> u64 {
    truncate(sign_extend(a, from) as u64, to)
}

/// A finite `float` or `double`.
#[inline(always)]
fn finite(width: u32, bits: u64) -> Option<f64> {
    let value = if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    Some(value).filter(|value| value.is_finite())
}

/// A `double` has more than twice the precision of a `float`, so rounding twice is harmless.
#[inline(always)]
pub(crate) fn float_binary(op: BinOp, width: u32, a: u64, b: u64) -> Option<u64> {
    let (a, b) = (finite(width, a)?, finite(width, b)?);
    let result = match op {
        BinOp::FAdd => a + b,
        BinOp::FSub => a - b,
        BinOp::FMul => a * b,
        BinOp::FDiv => a / b,
        _ => return None,
    };
    let bits = if width == 32 { (result as f32).to_bits().into() } else { result.to_bits() };
    finite(width, bits).and(Some(bits))
}

/// `order` is `None` if an operand is a NaN.
#[inline(always)]
pub(crate) fn float_holds(pred: FloatPred, order: Option<Ordering>) -> bool {
    use FloatPred::*;
    match order {
        None => matches!(pred, Uno | Ueq | Ugt | Uge | Ult | Ule | Une | True),
        Some(Ordering::Less) => matches!(pred, Olt | Ole | One | Ord | Ult | Ule | Une | True),
        Some(Ordering::Equal) => matches!(pred, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
        Some(Ordering::Greater) => matches!(pred, Ogt | Oge | One | Ord | Ugt | Uge | Une | True),
    }
}

#[inline(always)]
pub(crate) fn compare_floats(pred: FloatPred, width: u32, a: u64, b: u64) -> Option<u64> {
    Some(float_holds(pred, finite(width, a)?.partial_cmp(&finite(width, b)?)).into())
}

#[inline(always)]
pub(crate) fn int_to_float(from: u32, to: u32, a: u64) -> u64 {
    let value = sign_extend(a, from);
    if to == 32 { (value as f32).to_bits().into() } else { (value as f64).to_bits() }
}

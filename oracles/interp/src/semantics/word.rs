//! Operations on known values of up to 64 bits, for the specialized steps.
//!
//! Each gives `None` where the result is not an ordinary value, and leaves it to [`int`] and
//! [`float`] to say what it is then. A test holds the two to the same answers.
//!
//! [`int`]: super::int
//! [`float`]: super::float

use std::cmp::Ordering;

use irvet_ir::{BinOp, CastOp, FloatPred, IntPred, Intrinsic};

use super::float_intrinsic::approximation;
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

pub(crate) fn int_holds(pred: IntPred, order: Ordering) -> bool {
    match pred {
        IntPred::Eq => order.is_eq(),
        IntPred::Ne => order.is_ne(),
        IntPred::Ugt | IntPred::Sgt => order.is_gt(),
        IntPred::Uge | IntPred::Sge => order.is_ge(),
        IntPred::Ult | IntPred::Slt => order.is_lt(),
        IntPred::Ule | IntPred::Sle => order.is_le(),
    }
}

#[inline(always)]
pub(crate) fn compare(pred: IntPred, flags: WordFlags, width: u32, a: u64, b: u64) -> Option<bool> {
    if flags.contains(WordFlags::OWN) && (a ^ b) >> (width - 1) != 0 {
        return None;
    }
    let high = |bits: u64| (bits << (64 - width)) as i64;
    Some(int_holds(pred, if is_signed(pred) { high(a).cmp(&high(b)) } else { a.cmp(&b) }))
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
    rounded(width, result)
}

/// The bits of the nearest `float` or `double`, if that is finite.
#[inline(always)]
fn rounded(width: u32, value: f64) -> Option<u64> {
    let bits = if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
    finite(width, bits).and(Some(bits))
}

#[inline(always)]
pub(crate) fn negate(width: u32, a: u64) -> Option<u64> {
    finite(width, a).map(|_| a ^ 1 << (width - 1))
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

/// A cast to or from a float.
#[inline(always)]
pub(crate) fn convert(op: CastOp, flags: WordFlags, from: u32, to: u32, a: u64) -> Option<u64> {
    // Every number in this range is exact as an `i64` once it is truncated.
    let whole = || finite(from, a).filter(|value| value.abs() < 9e18).map(|value| value as i64);
    match op {
        CastOp::SiToFp if to == 32 => Some((sign_extend(a, from) as f32).to_bits().into()),
        CastOp::SiToFp => Some((sign_extend(a, from) as f64).to_bits()),
        CastOp::UiToFp if to == 32 => Some((zext(flags, from, a)? as f32).to_bits().into()),
        CastOp::UiToFp => Some((zext(flags, from, a)? as f64).to_bits()),
        CastOp::FpToSi => trunc(WordFlags::NSW, 64, to, whole()? as u64),
        CastOp::FpToUi => trunc(WordFlags::NUW, 64, to, whole()?.try_into().ok()?),
        CastOp::FpExt | CastOp::FpTrunc => rounded(to, finite(from, a)?),
        _ => None,
    }
}

/// Whether [`intrinsic`] has an answer for it on ordinary operands.
pub(crate) fn is_word_intrinsic(name: Intrinsic) -> bool {
    intrinsic(name, 64, [0.5f64.to_bits(), 0.25f64.to_bits(), 0]).is_some()
}

/// An intrinsic whose result has the type of its first operand.
#[inline(never)]
pub(crate) fn intrinsic(name: Intrinsic, width: u32, [a, b, c]: [u64; 3]) -> Option<u64> {
    use Intrinsic::*;
    let (spare, signed) = (64 - width, |bits| sign_extend(bits, width));
    let joined = u128::from(a) << width | u128::from(b);
    let real = |operation: fn(f64) -> f64| rounded(width, operation(finite(width, a)?));
    let bits = match name {
        Expect => a,
        SMax => signed(a).max(signed(b)) as u64,
        SMin => signed(a).min(signed(b)) as u64,
        UMax => a.max(b),
        UMin => a.min(b),
        USubSat => a.saturating_sub(b),
        UAddSat => (a << spare).saturating_add(b << spare) >> spare,
        Abs => ((a << spare) as i64).checked_abs()? as u64 >> spare,
        CtPop => a.count_ones().into(),
        Ctlz => (width - 1 - a.checked_ilog2()?).into(),
        Cttz => std::num::NonZero::new(a)?.trailing_zeros().into(),
        BSwap => a.swap_bytes() >> spare,
        BitReverse => a.reverse_bits() >> spare,
        FShl => (joined << (c % u64::from(width)) >> width) as u64,
        FShr => (joined >> (c % u64::from(width))) as u64,
        FMulAdd => float_binary(BinOp::FAdd, width, float_binary(BinOp::FMul, width, a, b)?, c)?,
        FAbs => real(f64::abs)?,
        Floor => real(f64::floor)?,
        Ceil => real(f64::ceil)?,
        Trunc => real(f64::trunc)?,
        PowI => return None,
        _ => rounded(width, approximation(name)?(finite(width, a)?, finite(width, b)?))?,
    };
    Some(truncate(bits, width))
}

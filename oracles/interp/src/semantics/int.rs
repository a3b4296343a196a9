//! Integer instructions, at any width and with any bits unknown.

use irvet_ir::{BinOp, CastOp, Flags, Int, IntPred};

use super::word::{int_holds, is_signed};
use crate::value::Lane;
use crate::{Fault, FaultKind, Role, Stop, Taint};

/// Whether `lane` counts as being `value`, where that would be a fault or make poison.
pub(crate) fn can_be(role: Role, lane: &Lane, value: &Int) -> bool {
    if role.is_source() || lane.taint.is_exact_undef() {
        lane.admits(value)
    } else {
        lane.bits == *value
    }
}

/// Whether `op`, which adds, subtracts or multiplies, overflows.
pub(crate) fn overflows(op: BinOp, is_signed: bool, a: &Int, b: &Int) -> bool {
    let width = a.bits();
    let extend =
        |value: &Int| if is_signed { value.sext(2 * width) } else { value.zext(2 * width) };
    match (op, is_signed) {
        (BinOp::Add, false) => a.add(b).cmp_unsigned(a).is_lt(),
        (BinOp::Sub, false) => a.cmp_unsigned(b).is_lt(),
        (BinOp::Add, true) => a.add(b).cmp_signed(a).is_lt() != b.is_negative(),
        (BinOp::Sub, true) => a.sub(b).cmp_signed(a).is_gt() != b.is_negative(),
        _ => extend(a).mul(&extend(b)) != extend(&a.mul(b)),
    }
}

/// `amount`, if it is a legal shift for its own width.
pub(crate) fn shift_amount(amount: &Int) -> Option<u32> {
    amount.to_u64().filter(|&n| n < u64::from(amount.bits())).map(|n| n as u32)
}

/// `None` for poison. A division must have passed [`check_division`].
fn known_binary(op: BinOp, flags: Flags, a: &Int, b: &Int) -> Option<Int> {
    let unless =
        |flag, is_broken: &dyn Fn() -> bool| (!flags.contains(flag) || !is_broken()).then_some(());
    match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul => {
            unless(Flags::NUW, &|| overflows(op, false, a, b))?;
            unless(Flags::NSW, &|| overflows(op, true, a, b))?;
            Some(wrapping(op, a, b))
        }
        BinOp::And => Some(a.and(b)),
        BinOp::Or => unless(Flags::DISJOINT, &|| !a.and(b).is_zero()).map(|()| a.or(b)),
        BinOp::Xor => Some(a.xor(b)),
        BinOp::Shl => {
            let amount = shift_amount(b)?;
            let result = a.shl(amount);
            unless(Flags::NUW, &|| result.lshr(amount) != *a)?;
            unless(Flags::NSW, &|| result.ashr(amount) != *a)?;
            Some(result)
        }
        BinOp::LShr | BinOp::AShr => {
            let amount = shift_amount(b)?;
            unless(Flags::EXACT, &|| a.trailing_zeros() < amount)?;
            Some(if op == BinOp::LShr { a.lshr(amount) } else { a.ashr(amount) })
        }
        _ => {
            let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
            let (quotient, rest) =
                if is_signed { a.signed_div_rem(b) } else { a.unsigned_div_rem(b) }?;
            unless(Flags::EXACT, &|| !rest.is_zero())?;
            Some(if matches!(op, BinOp::UDiv | BinOp::SDiv) { quotient } else { rest })
        }
    }
}

/// `op` adds, subtracts or multiplies.
pub(crate) fn wrapping(op: BinOp, a: &Int, b: &Int) -> Int {
    match op {
        BinOp::Add => a.add(b),
        BinOp::Sub => a.sub(b),
        _ => a.mul(b),
    }
}

fn check_division(role: Role, op: BinOp, a: &Lane, b: &Lane) -> Result<(), Stop> {
    let width = a.width();
    let fault = |kind, taint: Taint| match taint.has(Taint::CHOSEN) {
        true => Err(Stop::Undecided),
        false => Err(Fault::new(kind).because(taint).into()),
    };
    if b.is_poison() || can_be(role, b, &Int::zero(width)) {
        return fault(FaultKind::DivisionByZero, b.taint);
    }
    if matches!(op, BinOp::SDiv | BinOp::SRem)
        && can_be(role, b, &Int::all_ones(width))
        && (a.is_poison() || can_be(role, a, &Int::signed_min(width)))
    {
        return fault(FaultKind::DivisionOverflow, a.taint.join(b.taint));
    }
    Ok(())
}

/// Whether some filling of the unknown bits might make poison.
fn may_be_poison(op: BinOp, flags: Flags, a: &Lane, b: &Lane) -> bool {
    if matches!(op, BinOp::Shl | BinOp::LShr | BinOp::AShr) && shift_amount(&b.greatest()).is_none()
    {
        return true;
    }
    // While the signs are known, each of these conditions is worst at an extreme of each operand.
    let is_monotonic =
        !flags.contains(Flags::NSW) || !a.unknown.is_negative() && !b.unknown.is_negative();
    let breaks =
        |a: &Int| [b.least(), b.greatest()].iter().any(|b| known_binary(op, flags, a, b).is_none());
    match op {
        _ if flags.is_empty() => false,
        BinOp::UDiv | BinOp::SDiv => true,
        _ => !is_monotonic || breaks(&a.least()) || breaks(&a.greatest()),
    }
}

pub(crate) fn binary(
    role: Role,
    op: BinOp,
    flags: Flags,
    a: &Lane,
    b: &Lane,
) -> Result<Lane, Stop> {
    if matches!(op, BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem) {
        check_division(role, op, a, b)?;
    }
    let (width, taint) = (a.width(), a.taint.join(b.taint));
    let poison = || Ok(Lane::poison(width, taint));
    if taint.is_poison() {
        return poison();
    }
    let Some(bits) = known_binary(op, flags, &a.bits, &b.bits) else { return poison() };
    if taint == Taint::NONE {
        return Ok(Lane::known(bits));
    }
    if role.is_source() && may_be_poison(op, flags, a, b) {
        return poison();
    }
    let either = a.unknown.or(&b.unknown);
    let from_bit = |lowest: u32| Int::all_ones(width).shl(lowest);
    let exact = |unknown| Lane::partly_known(bits.clone(), unknown, taint);
    Ok(match (op, shift_amount(&b.bits).filter(|_| b.is_known())) {
        (BinOp::And, _) => exact(either.and(&a.greatest()).and(&b.greatest())),
        (BinOp::Or, _) => exact(either.and(&a.least().or(&b.least()).not())),
        (BinOp::Xor, _) => exact(either),
        (BinOp::Shl, Some(amount)) => exact(a.unknown.shl(amount)),
        (BinOp::LShr, Some(amount)) => exact(a.unknown.lshr(amount)),
        (BinOp::AShr, Some(amount)) => exact(a.unknown.ashr(amount)).inexact(),
        (BinOp::Add | BinOp::Sub, _) if a.unknown.is_all_ones() || b.unknown.is_all_ones() => {
            exact(either)
        }
        (BinOp::Add | BinOp::Sub, _) => exact(from_bit(either.trailing_zeros())).inexact(),
        (BinOp::Mul, _) => {
            let lowest =
                |a: &Lane, b: &Lane| a.unknown.trailing_zeros() + b.greatest().trailing_zeros();
            exact(from_bit(lowest(a, b).min(lowest(b, a)))).inexact()
        }
        (BinOp::URem, _) => {
            exact(Int::all_ones(width).lshr(b.greatest().sub(&Int::new(width, 1)).leading_zeros()))
                .inexact()
        }
        _ => Lane::derived(bits, taint),
    })
}

pub(crate) fn compare(role: Role, pred: IntPred, flags: Flags, a: &Lane, b: &Lane) -> Lane {
    let taint = a.taint.join(b.taint);
    let signs_may_differ = a.bits.is_negative() != b.bits.is_negative()
        || role.is_source() && (a.unknown.is_negative() || b.unknown.is_negative());
    if taint.is_poison() || flags.contains(Flags::SAMESIGN) && signs_may_differ {
        return Lane::poison(1, taint);
    }
    let order =
        if is_signed(pred) { a.bits.cmp_signed(&b.bits) } else { a.bits.cmp_unsigned(&b.bits) };
    let result = Lane::bool(int_holds(pred, order));
    if taint == Taint::NONE {
        return result;
    }
    let is_decided = if matches!(pred, IntPred::Eq | IntPred::Ne) {
        !a.bits.xor(&b.bits).and(&a.unknown.or(&b.unknown).not()).is_zero()
    } else {
        // Flipping the sign bit turns signed order into unsigned order.
        let bias = if is_signed(pred) { Int::signed_min(a.width()) } else { Int::zero(a.width()) };
        let [a, b] = [a, b].map(|lane| Lane { bits: lane.bits.xor(&bias), ..lane.clone() });
        int_holds(pred, a.least().cmp_unsigned(&b.greatest()))
            == int_holds(pred, a.greatest().cmp_unsigned(&b.least()))
    };
    Lane::partly_known(result.bits, Int::new(1, (!is_decided).into()), taint)
}

/// `trunc`, `zext` or `sext`.
pub(crate) fn resize(role: Role, op: CastOp, flags: Flags, a: &Lane, width: u32) -> Lane {
    let is_broken = |value: &Int| match op {
        CastOp::Trunc => {
            let narrow = value.zext(width);
            flags.contains(Flags::NUW) && narrow.zext(a.width()) != *value
                || flags.contains(Flags::NSW) && narrow.sext(a.width()) != *value
        }
        _ => flags.contains(Flags::NNEG) && value.is_negative(),
    };
    let has_free_sign = flags.contains(Flags::NSW) && !a.unknown.lshr(width - 1).is_zero();
    let may_be_broken = || has_free_sign || is_broken(&a.greatest());
    if !flags.is_empty() && (is_broken(&a.bits) || role.is_source() && may_be_broken()) {
        return Lane::poison(width, a.taint);
    }
    match op {
        CastOp::SExt if a.unknown.is_negative() => a.rearranged(|bits| bits.sext(width)).inexact(),
        CastOp::SExt => a.rearranged(|bits| bits.sext(width)),
        _ => a.rearranged(|bits| bits.zext(width)),
    }
}

/// Joins lanes into one, the first at the low end.
pub(crate) fn concatenate(lanes: &[Lane]) -> Lane {
    let width = lanes.iter().map(Lane::width).sum();
    let gather = |part: fn(&Lane) -> &Int| {
        let append = |all: Int, lane: &Lane| all.shl(lane.width()).or(&part(lane).zext(width));
        lanes.iter().rfold(Int::zero(width), append)
    };
    let taint = lanes.iter().fold(Taint::NONE, |taint, lane| taint.join(lane.taint));
    Lane::partly_known(gather(|lane| &lane.bits), gather(|lane| &lane.unknown), taint)
}

/// The `width` bits of `lane` from bit `low` on.
pub(crate) fn extract(lane: &Lane, low: u32, width: u32) -> Lane {
    lane.rearranged(|bits| bits.lshr(low).zext(width))
}

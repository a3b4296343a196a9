//! Intrinsics on integers, one lane at a time.

use irvet_ir::{BinOp, Int, Intrinsic};

use super::int::{can_be, overflows, shift_amount, wrapping};
use crate::value::Lane;
use crate::{Role, Taint};

/// The operation and signedness of an intrinsic that reports or saturates an overflow.
fn arithmetic(intrinsic: Intrinsic) -> Option<(BinOp, bool)> {
    use Intrinsic::*;
    Some(match intrinsic {
        SAddWithOverflow | SAddSat => (BinOp::Add, true),
        UAddWithOverflow | UAddSat => (BinOp::Add, false),
        SSubWithOverflow | SSubSat => (BinOp::Sub, true),
        USubWithOverflow | USubSat => (BinOp::Sub, false),
        SMulWithOverflow => (BinOp::Mul, true),
        UMulWithOverflow => (BinOp::Mul, false),
        _ => return None,
    })
}

/// The wrapped result of a `with.overflow` intrinsic, and its flag.
pub(crate) fn with_overflow(intrinsic: Intrinsic, a: &Lane, b: &Lane) -> Option<[Lane; 2]> {
    let (op, is_signed) = arithmetic(intrinsic)?;
    let flag = Int::new(1, overflows(op, is_signed, &a.bits, &b.bits).into());
    Some(
        [wrapping(op, &a.bits, &b.bits), flag]
            .map(|bits| Lane::derived(bits, a.taint.join(b.taint))),
    )
}

fn saturated(width: u32, is_signed: bool, is_low: bool) -> Int {
    match (is_signed, is_low) {
        (true, true) => Int::signed_min(width),
        (true, false) => Int::signed_max(width),
        (false, true) => Int::zero(width),
        (false, false) => Int::all_ones(width),
    }
}

/// A result of `width` bits, or `None` if the intrinsic is not one of these.
pub(crate) fn evaluate(
    role: Role,
    intrinsic: Intrinsic,
    args: &[Lane],
    width: u32,
) -> Option<Lane> {
    use Intrinsic::*;
    let taint = args.iter().fold(Taint::NONE, |taint, lane| taint.join(lane.taint));
    let poison = Some(Lane::poison(width, taint));
    let (first, second) = (args.first()?, args.get(1).unwrap_or(&args[0]));
    let (a, b) = (&first.bits, &second.bits);
    let count = |count: u32| Int::new(width, count.into());
    let pick = |is_first: bool| if is_first { a.clone() } else { b.clone() };
    let bits = match intrinsic {
        Abs if !b.is_zero() && can_be(role, first, &Int::signed_min(width)) => return poison,
        Ctlz | Cttz if !b.is_zero() && can_be(role, first, &Int::zero(width)) => return poison,
        Abs if a.is_negative() => a.neg(),
        Abs => a.clone(),
        Ctlz => count(a.leading_zeros()),
        Cttz => count(a.trailing_zeros()),
        CtPop => count(a.count_ones()),
        SMax => pick(a.cmp_signed(b).is_ge()),
        SMin => pick(a.cmp_signed(b).is_le()),
        UMax => pick(a.cmp_unsigned(b).is_ge()),
        UMin => pick(a.cmp_unsigned(b).is_le()),
        SCmp => Int::from_i64(width, a.cmp_signed(b) as i64),
        UCmp => Int::from_i64(width, a.cmp_unsigned(b) as i64),
        BSwap => return Some(first.rearranged(|bits| reversed(bits, 8))),
        BitReverse => return Some(first.rearranged(|bits| reversed(bits, 1))),
        FShl | FShr => {
            let amount = args.get(2)?.bits.unsigned_div_rem(&count(width));
            let amount = amount.and_then(|(_, rest)| shift_amount(&rest)).unwrap_or(0);
            let left = if intrinsic == FShl { amount } else { width - amount };
            a.shl(left).or(&b.lshr(width - left))
        }
        SAddSat | UAddSat | SSubSat | USubSat => match arithmetic(intrinsic)? {
            (op, is_signed) if overflows(op, is_signed, a, b) => saturated(
                width,
                is_signed,
                if is_signed { a.is_negative() } else { op == BinOp::Sub },
            ),
            (op, _) => wrapping(op, a, b),
        },
        SShlSat | UShlSat => {
            let is_safe = !role.is_source() || shift_amount(&second.greatest()).is_some();
            let Some(amount) = shift_amount(b).filter(|_| is_safe) else { return poison };
            let (result, is_signed) = (a.shl(amount), intrinsic == SShlSat);
            let restored = if is_signed { result.ashr(amount) } else { result.lshr(amount) };
            if restored == *a {
                result
            } else {
                saturated(width, is_signed, is_signed && a.is_negative())
            }
        }
        _ => return None,
    };
    Some(Lane::derived(bits, taint))
}

/// `value` with its groups of `group` bits in the opposite order.
fn reversed(value: &Int, group: u32) -> Int {
    let width = value.bits();
    let append = |all: Int, low: u32| all.shl(group).or(&value.lshr(low).zext(group).zext(width));
    (0..width).step_by(group as usize).fold(Int::zero(width), append)
}

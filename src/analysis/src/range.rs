//! Ranges of integers of up to 64 bits.
//!
//! Each operation gives a range that holds every result that is not poison, and `None` if it finds
//! that there is no such result.

use irvet_ir::attr::IntRange;
use irvet_ir::{BinOp, CastOp, Flags, Int, IntPred};

use crate::fold;

/// The values from `first` up to `first + span`, wrapping around. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    bits: u32,
    first: u64,
    span: u64,
}

/// The least and the greatest value, both included.
type Bounds = (i128, i128);

fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

fn limits(bits: u32, signed: bool) -> Bounds {
    let least = if signed { -1 << (bits - 1) } else { 0 };
    (least, least + i128::from(mask(bits)))
}

/// The bounds of `apply` over two intervals, in each of which it is monotonic.
fn corners(a: Bounds, b: Bounds, apply: impl Fn(i128, i128) -> i128) -> Bounds {
    let [w, x, y, z] = [apply(a.0, b.0), apply(a.0, b.1), apply(a.1, b.0), apply(a.1, b.1)];
    (w.min(x).min(y).min(z), w.max(x).max(y).max(z))
}

impl Range {
    pub const MAX_BITS: u32 = 64;

    fn new(bits: u32, first: u64, span: u64) -> Self {
        if span >= mask(bits) {
            Self::full(bits)
        } else {
            Self { bits, first: first & mask(bits), span }
        }
    }

    pub fn full(bits: u32) -> Self {
        Self { bits, first: 0, span: mask(bits) }
    }

    pub fn single(bits: u32, value: u64) -> Self {
        Self::new(bits, value, 0)
    }

    /// The integers from `least` to `greatest`, cut to `bits`.
    pub fn between(bits: u32, (least, greatest): Bounds) -> Option<Self> {
        let span = u64::try_from(greatest.abs_diff(least)).unwrap_or(u64::MAX);
        (least <= greatest).then(|| Self::new(bits, least as u64, span))
    }

    /// `None` if the bounds are equal or too wide.
    pub fn half_open(start: &Int, end: &Int) -> Option<Self> {
        let bits = Some(start.bits()).filter(|&bits| bits <= Self::MAX_BITS)?;
        Some(Self::new(bits, start.to_u64()?, end.sub(start).to_u64()?.checked_sub(1)?))
    }

    /// The argument of a `range` attribute; `None` if every value is in the range.
    pub fn to_attr(self) -> Option<IntRange> {
        (!self.is_full()).then(|| IntRange {
            start: Int::new(self.bits, self.first),
            end: Int::new(self.bits, self.first.wrapping_add(self.span + 1)),
        })
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    pub fn is_full(self) -> bool {
        self.span == mask(self.bits)
    }

    pub fn count(self) -> u128 {
        u128::from(self.span) + 1
    }

    pub fn as_single(self) -> Option<u64> {
        (self.span == 0).then_some(self.first)
    }

    fn distance_to(self, value: u64) -> u64 {
        value.wrapping_sub(self.first) & mask(self.bits)
    }

    pub fn contains(self, value: u64) -> bool {
        self.distance_to(value) <= self.span
    }

    pub fn covers(self, other: Self) -> bool {
        self.stretched_over(other) == self
    }

    pub fn bounds(self, signed: bool) -> Bounds {
        let (least, greatest) = limits(self.bits, signed);
        let first = least + i128::from(self.first.wrapping_sub(least as u64) & mask(self.bits));
        let last = first + i128::from(self.span);
        if last > greatest { (least, greatest) } else { (first, last) }
    }

    /// The least range that starts where this one does and holds both.
    fn stretched_over(self, other: Self) -> Self {
        let span = self.distance_to(other.first).saturating_add(other.span);
        Self::new(self.bits, self.first, span.max(self.span))
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let (a, b) = (self.stretched_over(other), other.stretched_over(self));
        if (a.span, a.first) <= (b.span, b.first) { a } else { b }
    }

    /// Holds every common value, and is no larger than either range.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let from = |outer: Self, inner: Self| {
            let span = inner.span.min(outer.span - outer.distance_to(inner.first));
            Self::new(self.bits, inner.first, span)
        };
        match (self.contains(other.first), other.contains(self.first)) {
            (true, true) => Some(if self.span <= other.span { self } else { other }),
            (true, false) if self.is_full() => Some(other),
            (false, true) if other.is_full() => Some(self),
            (true, false) => Some(from(self, other)),
            (false, true) => Some(from(other, self)),
            (false, false) => None,
        }
    }

    /// This range, which grew from `old`, with each end that moved taken to the next extreme. A
    /// range can be widened only a few times.
    #[must_use]
    pub fn widened(self, old: Self) -> Self {
        let ((least, greatest), before) = (self.bounds(true), old.bounds(true));
        let (lowest, highest) = limits(self.bits, true);
        let least = match least {
            _ if least == before.0 => least,
            0.. => 0,
            _ => lowest,
        };
        let greatest = if greatest == before.1 { greatest } else { highest };
        Self::between(self.bits, (least, greatest)).unwrap_or(self)
    }

    fn clamped(bits: u32, (least, greatest): Bounds, signed: bool) -> Option<Self> {
        let (lowest, highest) = limits(bits, signed);
        Self::between(bits, (least.max(lowest), greatest.min(highest)))
    }

    /// The bounds of an `add`, `sub`, `mul` or `shl` that is done without wrapping.
    fn unwrapped(self, op: BinOp, other: Self, signed: bool) -> Bounds {
        let (a, b) = (self.bounds(signed), other.bounds(signed));
        match op {
            BinOp::Add => (a.0 + b.0, a.1 + b.1),
            BinOp::Sub => (a.0 - b.1, a.1 - b.0),
            BinOp::Mul => corners(a, b, i128::saturating_mul),
            _ => corners(a, other.shift_amounts(), |value, amount| value << amount),
        }
    }

    fn shift_amounts(self) -> Bounds {
        let (bounds, most) = (self.bounds(false), i128::from(self.bits) - 1);
        (bounds.0.min(most), bounds.1.min(most))
    }

    /// Whether an `add`, `sub`, `mul` or `shl` might break the `nuw` or `nsw` among `flags`.
    pub fn may_wrap(self, op: BinOp, flags: Flags, other: Self) -> bool {
        [(Flags::NUW, false), (Flags::NSW, true)].into_iter().any(|(flag, signed)| {
            let (result, limits) = (self.unwrapped(op, other, signed), limits(self.bits, signed));
            flags.contains(flag) && (result.0 < limits.0 || result.1 > limits.1)
        })
    }

    pub fn binary(self, op: BinOp, flags: Flags, other: Self) -> Option<Self> {
        let bits = self.bits;
        let (a, b) = (self.bounds(false), other.bounds(false));
        let bounds = match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => {
                return self.arithmetic(op, flags, other);
            }
            BinOp::UDiv if b.1 == 0 => return None,
            BinOp::UDiv => (a.0 / b.1, a.1 / b.0.max(1)),
            BinOp::URem if a.1 < b.0 => a,
            BinOp::URem => (0, a.1.min(b.1 - 1)),
            BinOp::SDiv => match other.bounds(true) {
                b if b.0 > 0 || b.1 < 0 => corners(self.bounds(true), b, |a, b| a / b),
                _ => limits(bits, true),
            },
            BinOp::SRem => {
                let (a, b) = (self.bounds(true), other.bounds(true));
                let most = b.0.abs().max(b.1.abs()) - 1;
                (a.0.min(0).max(-most), a.1.max(0).min(most))
            }
            BinOp::LShr | BinOp::AShr => {
                let values = self.bounds(op == BinOp::AShr);
                corners(values, other.shift_amounts(), |value, amount| value >> amount)
            }
            BinOp::And => (0, a.1.min(b.1)),
            BinOp::Or | BinOp::Xor => {
                let all_ones = ((a.1.max(b.1) + 1) as u128).next_power_of_two() as i128 - 1;
                (if op == BinOp::Or { a.0.max(b.0) } else { 0 }, all_ones)
            }
            _ => limits(bits, false),
        };
        Self::between(bits, bounds)
    }

    fn arithmetic(self, op: BinOp, flags: Flags, other: Self) -> Option<Self> {
        let (bits, span) = (self.bits, self.span.saturating_add(other.span));
        let mut result = match op {
            BinOp::Add => Self::new(bits, self.first.wrapping_add(other.first), span),
            BinOp::Sub => {
                Self::new(bits, self.first.wrapping_sub(other.first).wrapping_sub(other.span), span)
            }
            _ => Self::full(bits),
        };
        for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            let bounds = self.unwrapped(op, other, signed);
            if flags.contains(flag) {
                result = result.intersection(Self::clamped(bits, bounds, signed)?)?;
            } else if matches!(op, BinOp::Mul | BinOp::Shl) && bounds.1 < i128::MAX {
                result = result.intersection(Self::between(bits, bounds)?)?;
            }
        }
        Some(result)
    }

    /// `trunc`, `sext`, or else `zext`, to a width of `bits`.
    pub fn cast(self, op: CastOp, flags: Flags, bits: u32) -> Option<Self> {
        if op == CastOp::Trunc {
            return Some(Self::new(bits, self.first, self.span));
        }
        let (least, greatest) = self.bounds(op == CastOp::SExt);
        let most = if flags.contains(Flags::NNEG) { limits(self.bits, true).1 } else { greatest };
        Self::between(bits, (least, greatest.min(most)))
    }

    /// The values that stand in the relation `pred` to at least one of this range.
    pub(crate) fn satisfying(self, pred: IntPred) -> Option<Self> {
        let (bits, signed) = (self.bits, fold::is_signed(pred));
        let ((least, greatest), (lowest, highest)) = (self.bounds(signed), limits(bits, signed));
        match pred {
            IntPred::Eq => Some(self),
            IntPred::Ne if self.span == 0 => {
                Some(Self::new(bits, self.first.wrapping_add(1), mask(bits) - 1))
            }
            IntPred::Ne => Some(Self::full(bits)),
            IntPred::Ult | IntPred::Slt => Self::between(bits, (lowest, greatest - 1)),
            IntPred::Ule | IntPred::Sle => Self::between(bits, (lowest, greatest)),
            IntPred::Ugt | IntPred::Sgt => Self::between(bits, (least + 1, highest)),
            IntPred::Uge | IntPred::Sge => Self::between(bits, (least, highest)),
        }
    }

    /// Those of these values that may stand in the relation `pred` to one of `other`.
    pub fn constrained(self, pred: IntPred, other: Self) -> Option<Self> {
        self.intersection(other.satisfying(pred)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 3;

    fn ranges() -> impl Iterator<Item = Range> {
        (0..8).flat_map(|first| (0..8).map(move |span| Range::new(BITS, first, span)))
    }

    fn members(range: Range) -> impl Iterator<Item = Int> {
        (0..8).filter(move |&value| range.contains(value)).map(|value| Int::new(BITS, value))
    }

    fn holds(range: Option<Range>, value: &Int) -> bool {
        range.is_some_and(|range| range.contains(value.to_u64().unwrap()))
    }

    fn for_all_pairs(mut check: impl FnMut(Range, Range, &Int, &Int)) {
        for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a, b))) {
            members(a).for_each(|x| members(b).for_each(|y| check(a, b, &x, &y)));
        }
    }

    #[test]
    fn operations_hold_every_folded_result() {
        for &op in BinOp::ALL.iter().filter(|op| !op.is_float()) {
            let can_wrap = matches!(op, BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl);
            let flags = [Flags::empty(), Flags::NUW, Flags::NSW];
            for flags in flags.into_iter().take(if can_wrap { 3 } else { 1 }) {
                for_all_pairs(|a, b, x, y| match fold::binary(op, flags, x, y) {
                    Some(result) => {
                        assert!(holds(a.binary(op, flags, b), &result), "{op:?} {a:?} {b:?}");
                    }
                    None if can_wrap && fold::binary(op, Flags::empty(), x, y).is_some() => {
                        assert!(a.may_wrap(op, flags, b), "{op:?} {a:?} {b:?}");
                    }
                    None => {}
                });
            }
        }
    }

    #[test]
    fn set_operations_and_constraints_lose_no_value() {
        for_all_pairs(|a, b, x, y| {
            let union = a.union(b);
            assert!(union.covers(a) && union.covers(b) && union.widened(a).covers(union));
            assert!(holds(Some(union), x) && holds(Some(union), y));
            assert!(x != y || holds(a.intersection(b), x), "{a:?} {b:?}");
            for &pred in IntPred::ALL {
                let is_true = fold::compare(pred, x, y);
                assert!(!is_true || holds(a.constrained(pred, b), x), "{pred:?} {a:?} {b:?}");
                assert_eq!(is_true, !fold::compare(fold::negated(pred), x, y));
                assert_eq!(is_true, fold::compare(fold::swapped(pred), y, x));
            }
        });
    }

    #[test]
    fn casts_hold_every_folded_result() {
        let casts = [
            (CastOp::Trunc, Flags::empty(), 2),
            (CastOp::ZExt, Flags::empty(), 5),
            (CastOp::ZExt, Flags::NNEG, 5),
            (CastOp::SExt, Flags::empty(), 64),
        ];
        for ((op, flags, bits), range) in
            casts.into_iter().flat_map(|c| ranges().map(move |r| (c, r)))
        {
            for result in members(range).filter_map(|value| fold::cast(op, flags, &value, bits)) {
                assert!(holds(range.cast(op, flags, bits), &result), "{op:?} {range:?}");
            }
        }
    }
}

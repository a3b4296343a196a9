//! Sets of integers of up to 64 bits: a few values listed, or else a range.

use irvet_ir::{BinOp, CastOp, Flags, Int, IntPred};
use tinyvec::ArrayVec;

use crate::{Range, fold};

/// A set that is not empty. As with a [`Range`], an operation gives a set that holds every result
/// that is not poison, and `None` if it finds that there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntSet {
    /// The values are in ascending order.
    Few {
        bits: u32,
        values: ArrayVec<[u64; 4]>,
    },
    Many(Range),
}

impl From<Range> for IntSet {
    fn from(range: Range) -> Self {
        range.as_single().map_or(Self::Many(range), |value| Self::single(range.bits(), value))
    }
}

impl IntSet {
    pub fn single(bits: u32, value: u64) -> Self {
        Self::Few { bits, values: ArrayVec::from_array_len([value; 4], 1) }
    }

    /// `None` if `value` is too wide.
    pub fn of(value: &Int) -> Option<Self> {
        value
            .to_u64()
            .filter(|_| value.bits() <= Range::MAX_BITS)
            .map(|word| Self::single(value.bits(), word))
    }

    fn collect(values: impl Iterator<Item = Int>) -> Option<Self> {
        values.filter_map(|value| Self::of(&value)).reduce(Self::union)
    }

    pub fn as_single(&self) -> Option<Int> {
        match self {
            Self::Few { bits, values } if values.len() == 1 => Some(Int::new(*bits, values[0])),
            _ => None,
        }
    }

    /// The values, if they are few.
    pub fn listed(&self) -> Option<impl Iterator<Item = Int> + Clone + '_> {
        let Self::Few { bits, values } = self else { return None };
        Some(values.iter().map(|&value| Int::new(*bits, value)))
    }

    pub fn range(&self) -> Range {
        match *self {
            Self::Few { bits, values } => {
                let singles = values.iter().map(|&value| Range::single(bits, value));
                singles.reduce(Range::union).expect("a set is not empty")
            }
            Self::Many(range) => range,
        }
    }

    pub fn is_full(&self) -> bool {
        match *self {
            Self::Few { bits, values } => bits <= 2 && values.len() == 1 << bits,
            Self::Many(range) => range.is_full(),
        }
    }

    pub fn count(&self) -> u128 {
        match self {
            Self::Few { values, .. } => values.len() as u128,
            Self::Many(range) => range.count(),
        }
    }

    pub fn contains(&self, value: u64) -> bool {
        match self {
            Self::Few { values, .. } => values.contains(&value),
            Self::Many(range) => range.contains(value),
        }
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let (mut set, added) = match (self, other) {
            (set, Self::Few { values, .. }) | (Self::Few { values, .. }, set) => (set, values),
            (Self::Many(a), Self::Many(b)) => return Self::Many(a.union(b)),
        };
        for value in added {
            match &mut set {
                set if set.contains(value) => {}
                Self::Few { values, .. } if values.len() < values.capacity() => {
                    values.insert(values.partition_point(|&other| other < value), value);
                }
                set => {
                    let range = set.range();
                    *set = Self::Many(range.union(Range::single(range.bits(), value)));
                }
            }
        }
        set
    }

    /// Those of these values that may stand in the relation `pred` to one of `other`.
    pub fn constrained(&self, pred: IntPred, other: &Self) -> Option<Self> {
        match (self.listed(), other.listed()) {
            (Some(own), Some(others)) => {
                Self::collect(own.filter(|a| others.clone().any(|b| fold::compare(pred, a, &b))))
            }
            (Some(own), None) => {
                let allowed = other.range().satisfying(pred)?;
                Self::collect(own.filter(|a| a.to_u64().is_some_and(|a| allowed.contains(a))))
            }
            (None, Some(_)) if pred == IntPred::Eq => other.constrained(pred, self),
            (None, _) => self.range().constrained(pred, other.range()).map(Self::from),
        }
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        self.constrained(IntPred::Eq, other)
    }

    /// The result of `icmp`, if it is the same for all values.
    pub fn compare(&self, pred: IntPred, other: &Self) -> Option<bool> {
        [false, true].into_iter().find(|&result| {
            self.constrained(if result { fold::negated(pred) } else { pred }, other).is_none()
        })
    }

    pub fn binary(&self, op: BinOp, flags: Flags, other: &Self) -> Option<Self> {
        match (self.listed(), other.listed()) {
            (Some(own), Some(others)) => {
                Self::collect(own.flat_map(|a| {
                    others.clone().filter_map(move |b| fold::binary(op, flags, &a, &b))
                }))
            }
            _ => self.range().binary(op, flags, other.range()).map(Self::from),
        }
    }

    /// `trunc`, `sext`, or else `zext`, to a width of at most 64 `bits`.
    pub fn cast(&self, op: CastOp, flags: Flags, bits: u32) -> Option<Self> {
        match self.listed() {
            Some(own) => Self::collect(own.filter_map(|value| fold::cast(op, flags, &value, bits))),
            None => self.range().cast(op, flags, bits).map(Self::from),
        }
    }
}

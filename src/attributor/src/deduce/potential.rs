//! The lattice of potential values: nothing, a few constants or a range of integers, anything.

use irvet_analysis::{IntSet, Range};
use irvet_ir::{ConstId, ConstKind, Context, TypeId};
use tinyvec::ArrayVec;

use super::value_fact::Meet;
use crate::solver::Lattice;

/// The values that a position may have, poison aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Potential {
    /// It is poison, or never computed.
    Nothing,
    /// Never every integer of the type.
    Ints(IntSet),
    Constants(Constants),
    Anything,
}

/// Constants other than integers of up to 64 bits, in the order in which they were met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constants(ArrayVec<[u32; 7]>);

impl Constants {
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = ConstId> + use<> {
        self.0.into_iter().map(ConstId::from_u32)
    }
}

impl From<Option<IntSet>> for Potential {
    fn from(set: Option<IntSet>) -> Self {
        match set {
            None => Self::Nothing,
            Some(set) if set.is_full() => Self::Anything,
            Some(set) => Self::Ints(set),
        }
    }
}

impl Potential {
    pub(crate) fn constant(constant: ConstId) -> Self {
        Self::Constants(Constants(ArrayVec::from_array_len([constant.as_u32(); 7], 1)))
    }

    /// These values as a set of integers that are `bits` wide.
    pub(crate) fn ints(self, bits: u32) -> Option<IntSet> {
        match self {
            Self::Nothing => None,
            Self::Ints(set) => Some(set),
            Self::Constants(_) | Self::Anything => Some(IntSet::Many(Range::full(bits))),
        }
    }

    pub(crate) fn single(self, cx: &Context) -> Option<ConstId> {
        match self {
            Self::Ints(set) => set.as_single().map(|value| cx.const_int(value)),
            Self::Constants(constants) if constants.0.len() == 1 => constants.iter().next(),
            _ => None,
        }
    }

    pub(crate) fn is_zero(self, cx: &Context) -> bool {
        match self {
            Self::Ints(set) => set.as_single().is_some_and(|value| value.is_zero()),
            Self::Constants(constants) => constants.iter().all(|constant| cx[constant].is_zero()),
            _ => false,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, values) | (values, Self::Nothing) => values,
            (Self::Ints(a), Self::Ints(b)) => Some(b.union(a)).into(),
            (Self::Constants(added), Self::Constants(Constants(mut all))) => {
                for constant in added.0 {
                    if !all.contains(&constant) && all.try_push(constant).is_some() {
                        return Self::Anything;
                    }
                }
                Self::Constants(Constants(all))
            }
            _ => Self::Anything,
        }
    }
}

/// Potential values, and whether `undef` is among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ValueSet {
    values: Potential,
    may_be_undef: bool,
}

impl From<Potential> for ValueSet {
    fn from(values: Potential) -> Self {
        Self { values, may_be_undef: false }
    }
}

impl ValueSet {
    pub(crate) const ANYTHING: Self = Self { values: Potential::Anything, may_be_undef: false };

    pub(crate) fn of(cx: &Context, constant: ConstId) -> Self {
        match &cx[constant].kind {
            ConstKind::Poison => Self::best(),
            ConstKind::Undef => Self { values: Potential::Nothing, may_be_undef: true },
            ConstKind::Int(value) if value.bits() <= Range::MAX_BITS => {
                Potential::from(IntSet::of(value)).into()
            }
            _ => Potential::constant(constant).into(),
        }
    }

    /// What a use may see. `undef` may be anything at each use.
    pub(crate) fn each_use(self) -> Potential {
        if self.may_be_undef { Potential::Anything } else { self.values }
    }

    /// What a use may see for which `undef` is undefined behaviour.
    pub(crate) fn defined(self) -> Potential {
        self.values
    }

    /// A constant that refines each of these values.
    pub(crate) fn replacement(self, cx: &Context, ty: TypeId) -> Option<ConstId> {
        match self.values {
            Potential::Nothing if self.may_be_undef => Some(cx.undef(ty)),
            Potential::Nothing => Some(cx.poison(ty)),
            // An expression or an aggregate might be poison, which does not refine `undef`.
            values => {
                values.single(cx).filter(|&id| !self.may_be_undef || cx[id].children().is_empty())
            }
        }
    }

    #[must_use]
    pub(crate) fn with_values(self, values: Potential) -> Self {
        if values == Potential::Anything { Self::ANYTHING } else { Self { values, ..self } }
    }
}

impl Lattice for ValueSet {
    const WORST: Option<Self> = Some(Self::ANYTHING);

    fn best() -> Self {
        Potential::Nothing.into()
    }

    fn join(self, other: Self) -> Self {
        let may_be_undef = self.may_be_undef || other.may_be_undef;
        Self { may_be_undef, ..self }.with_values(self.values.join(other.values))
    }

    fn is_worst(&self) -> bool {
        matches!(self.values, Potential::Anything)
    }
}

impl Meet for ValueSet {
    const UNKNOWN: Self = Self::ANYTHING;

    fn meet(self, other: Self) -> Self {
        match (self.each_use(), other.each_use()) {
            (Potential::Ints(a), Potential::Ints(b)) => Potential::from(a.intersection(&b)).into(),
            (Potential::Nothing, _) => self,
            (_, Potential::Nothing) => other,
            _ if other.is_worst() => self,
            (Potential::Anything, _) => other,
            _ => self,
        }
    }
}

//! Which deductions apply to which kind of place.

use crate::Feature::{self, *};

pub(super) const ON_CALLS: Deductions =
    Deductions::of(&[NoUnwind, NoSync, NoFree, WillReturn, NoReturn, Memory]);
pub(super) const ON_FUNCTIONS: Deductions = ON_CALLS.with(&[NoRecurse, MustProgress]);
pub(super) const ON_VALUES: Deductions = Deductions::of(&[
    NoUndef,
    NonNull,
    NoAlias,
    Align,
    Dereferenceable,
    DereferenceableOrNull,
    Range,
    NoFpClass,
]);
pub(super) const ON_USES: Deductions =
    Deductions::of(&[Captures, ReadNone, ReadOnly, WriteOnly, NoFree]);

/// A set of the features that are no rewrites.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Deductions(u32);

// Each deduction, which comes before the first rewrite, has a bit.
const _: () = assert!(SimplifyValues as u32 <= u32::BITS);

impl Deductions {
    pub(super) const NONE: Self = Self(0);

    #[inline]
    const fn of(features: &[Feature]) -> Self {
        match features {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    #[inline]
    pub(super) fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    #[inline]
    pub(super) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub(super) const fn with(self, features: &[Feature]) -> Self {
        self.union(Self::of(features))
    }

    #[inline]
    pub(super) const fn without(self, features: &[Feature]) -> Self {
        Self(self.0 & !Self::of(features).0)
    }

    /// Those of these that are among `features`.
    #[inline]
    pub(super) const fn among(self, features: &[Feature]) -> Self {
        Self(self.0 & Self::of(features).0)
    }
}

//! What a function may do. It is recorded as the body is written and errs towards "may", so any
//! attribute that it allows is true.

use std::ops::{BitOr, BitOrAssign};

use irvet_ir::attr::{CaptureParts, Captures, MemoryEffects, MemoryLocation, ModRef};

use super::MAX_PARAMS;

/// What a pointer may be based on: parameters, objects that this function made, or anything else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roots(u64);

impl Roots {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const PARAMS: Self = Self((1 << MAX_PARAMS) - 1);
    /// Globals, and whatever has escaped.
    pub(crate) const OUTSIDE: Self = Self(1 << MAX_PARAMS);

    pub(crate) fn param(index: usize) -> Self {
        Self(1 << index)
    }

    /// A root that is not among `taken`, while any is left.
    pub(crate) fn fresh(taken: Self) -> Option<Self> {
        1u64.checked_shl((taken | Self::PARAMS | Self::OUTSIDE).0.trailing_ones()).map(Self)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    pub(crate) fn params(self) -> impl Iterator<Item = usize> {
        (0..MAX_PARAMS).filter(move |&index| self.overlaps(Self::param(index)))
    }
}

impl BitOr for Roots {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Roots {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Hazards: u8 {
        const UNWINDS = 1;
        /// Neither returns nor unwinds.
        const DIVERGES = 1 << 1;
        const FREES = 1 << 2;
        const SYNCHRONIZES = 1 << 3;
        /// Enters a function that is already running.
        const REENTERS = 1 << 4;
        /// Calls through a pointer whose targets are unknown.
        const DISPATCHES = 1 << 5;
    }
}

/// What is done with one pointer parameter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub access: ModRef,
    pub captures: Captures,
    pub freed: bool,
}

impl Usage {
    pub(crate) const NONE: Self =
        Self { access: ModRef::empty(), captures: Captures::NONE, freed: false };
    pub(crate) const ANY: Self =
        Self { access: ModRef::all(), captures: Captures::ALL, freed: true };

    pub(crate) const fn access(access: ModRef) -> Self {
        Self { access, ..Self::NONE }
    }

    pub(crate) const fn capture(parts: CaptureParts) -> Self {
        Self { captures: Captures::anyhow(parts), ..Self::NONE }
    }

    /// Whether a copy is left where the generator cannot follow it.
    pub(crate) fn escapes(&self) -> bool {
        self.captures.other.intersects(CaptureParts::PROVENANCE)
    }
}

impl BitOrAssign for Usage {
    fn bitor_assign(&mut self, other: Self) {
        self.access |= other.access;
        self.captures = self.captures | other.captures;
        self.freed |= other.freed;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Effects {
    pub hazards: Hazards,
    /// On memory that only functions outside the module can name.
    pub inaccessible: ModRef,
    /// On memory reached through no parameter, this function's own stack aside.
    pub other: ModRef,
    pub params: [Usage; MAX_PARAMS],
}

impl Effects {
    pub(crate) const NONE: Self = Self {
        hazards: Hazards::empty(),
        inaccessible: ModRef::empty(),
        other: ModRef::empty(),
        params: [Usage::NONE; MAX_PARAMS],
    };
    pub(crate) const ANY: Self = Self {
        hazards: Hazards::all(),
        inaccessible: ModRef::all(),
        other: ModRef::all(),
        params: [Usage::ANY; MAX_PARAMS],
    };

    pub(crate) fn memory(&self) -> MemoryEffects {
        MemoryEffects::everywhere(self.other)
            .with(MemoryLocation::Inaccessible, self.inaccessible)
            .with(MemoryLocation::Argument, self.params.iter().map(|usage| usage.access).collect())
    }

    /// Adds all that `other` does, except through its parameters.
    pub(crate) fn include_ambient(&mut self, other: &Self) {
        self.hazards |= other.hazards;
        self.inaccessible |= other.inaccessible;
        self.other |= other.other;
    }

    pub(crate) fn join(mut self, other: &Self) -> Self {
        self.include_ambient(other);
        self.params.iter_mut().zip(other.params).for_each(|(own, other)| *own |= other);
        self
    }

    /// Charges each parameter that escaped with what was done through unknown pointers, since
    /// any of those may be based on it.
    pub(crate) fn settle(mut self) -> Self {
        for usage in self.params.iter_mut().filter(|usage| usage.escapes()) {
            usage.access |= self.other;
            usage.captures = Captures::ALL;
            usage.freed |= self.hazards.contains(Hazards::FREES);
        }
        self
    }
}

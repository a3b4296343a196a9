//! What an instruction needs of an operand, on pain of undefined behaviour.

use irvet_ir::{Align, AttrKind, AttrSet};

use crate::pointer::Step;

/// Facts about a value that hold at a point of every run that is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    /// This many bytes from the pointer on lie within its object. That stays true for good, since
    /// an object never shrinks. They are dereferenceable while it [is live](Demand::is_live).
    pub bytes: u32,
    /// One bit for each of the first 32 bytes that lies within the object, with or without those
    /// before it.
    touched: u32,
    /// The pointer's object has not been freed.
    pub is_live: bool,
    pub align: Align,
    pub nonnull: bool,
    pub noundef: bool,
}

impl Default for Demand {
    fn default() -> Self {
        Self::NONE
    }
}

impl Demand {
    pub const NONE: Self = Self {
        bytes: 0,
        touched: 0,
        is_live: false,
        align: Align::ONE,
        nonnull: false,
        noundef: false,
    };
    pub const DEFINED: Self = Self { noundef: true, ..Self::NONE };

    /// What an access of `bytes` needs of its pointer.
    pub fn access(bytes: u64, align: Align, null_is_valid: bool) -> Self {
        let nonnull = bytes > 0 && !null_is_valid;
        Self { is_live: bytes > 0, align, nonnull, ..Self::DEFINED }
            .with_bytes(bytes.try_into().unwrap_or(u32::MAX))
    }

    /// This demand, with what `sets` add to it when they all stand on the value. Without `noundef`
    /// or another proof that the value is defined, `nonnull` and `align` only make poison, and
    /// prove nothing.
    #[must_use]
    pub(crate) fn with_attrs<'a>(
        mut self,
        sets: impl Iterator<Item = &'a AttrSet>,
        null_is_valid: bool,
    ) -> Self {
        for set in sets.filter(|set| !set.is_empty()) {
            if set.has(AttrKind::Dereferenceable) {
                self = self.and(Self::access(set.dereferenceable(), Align::ONE, null_is_valid));
            }
            self.noundef |= set.has(AttrKind::NoUndef) || set.has(AttrKind::DereferenceableOrNull);
            self.nonnull |= set.has(AttrKind::NonNull);
            self.align = self.align.max(set.align().unwrap_or(Align::ONE));
        }
        if self.noundef { self } else { Self::NONE }
    }

    fn with_bytes(mut self, bytes: u32) -> Self {
        self.touched |= !u32::MAX.unbounded_shl(bytes);
        self.bytes = self.bytes.max(bytes).max(self.touched.trailing_ones());
        self
    }

    /// Every demand starts from a use that needs a defined value.
    #[inline]
    pub fn is_none(self) -> bool {
        !self.noundef
    }

    /// What holds when both do.
    #[must_use]
    #[inline]
    pub fn and(self, other: Self) -> Self {
        let touched = self.touched | other.touched;
        Self {
            bytes: self.bytes.max(other.bytes).max(touched.trailing_ones()),
            touched,
            is_live: self.is_live | other.is_live,
            align: self.align.max(other.align),
            nonnull: self.nonnull | other.nonnull,
            noundef: self.noundef | other.noundef,
        }
    }

    /// What holds when at least one does.
    #[must_use]
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.min(other.bytes),
            touched: self.touched & other.touched,
            is_live: self.is_live & other.is_live,
            align: self.align.min(other.align),
            nonnull: self.nonnull & other.nonnull,
            noundef: self.noundef & other.noundef,
        }
    }

    /// What is left once the object may have been freed.
    #[must_use]
    pub(crate) fn after_free(self) -> Self {
        Self { is_live: false, ..self }
    }

    /// What this demand on the result of `step` needs of its base.
    #[must_use]
    pub(crate) fn on_base(self, step: Step, null_is_valid: bool) -> Self {
        if step.offset == Some(0) {
            return self;
        }
        // The only address in bounds of null is null.
        let nonnull = step.in_bounds && !null_is_valid && (self.nonnull || step.offset.is_some());
        let base =
            Self { bytes: 0, touched: 0, align: self.align.min(step.align), nonnull, ..self };
        let Some(offset) = step.offset.and_then(|offset| u32::try_from(offset).ok()) else {
            let least = step.least.filter(|_| step.in_bounds && self.bytes > 0);
            return base
                .with_bytes(least.map_or(0, |least| self.bytes.saturating_add(least.into())));
        };
        // Only `inbounds` puts the bytes between the base and the result into the same object.
        let bytes = if step.in_bounds { offset.saturating_add(self.bytes) } else { 0 };
        let base = Self { touched: self.touched.unbounded_shl(offset), ..base };
        base.with_bytes(bytes)
    }

    /// What this demand on the base of `step` proves of its result.
    #[must_use]
    pub(crate) fn on_result(self, step: Step, null_is_valid: bool) -> Self {
        let offset = step.offset.filter(|_| step.is_forward).map(i32::unsigned_abs);
        match offset.and_then(|offset| self.bytes.checked_sub(offset)) {
            // A callee may have an object at null, where a step is out of bounds here.
            Some(bytes) if self.noundef && (self.nonnull || null_is_valid || offset == Some(0)) => {
                let nonnull = self.nonnull && (!null_is_valid || offset == Some(0));
                Self {
                    is_live: self.is_live,
                    align: self.align.min(step.align),
                    nonnull,
                    ..Self::DEFINED
                }
                .with_bytes(bytes)
            }
            _ => Self::NONE,
        }
    }
}

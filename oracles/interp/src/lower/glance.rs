//! A quick test that a word keeps the promises made of it.
//!
//! A glance only ever saves work. If it fails, the full checks say whether a promise is broken.

use irvet_ir::{AttrKind, AttrSet, Inst, Int, MdKind, Module};

use crate::memory::Memory;
use crate::value::low_bits;
use crate::{Cell, Liveness};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Glance {
    /// The value lies at most `span` above `least`, counting within `mask`.
    least: u64,
    span: u64,
    mask: u64,
    /// The bits that an aligned address lacks.
    misaligned: u64,
    /// The bytes that the value must point to.
    extent: u64,
}

impl Glance {
    /// Asks only that every bit is known.
    pub(crate) const KNOWN: Self =
        Self { least: 0, span: u64::MAX, mask: u64::MAX, misaligned: 0, extent: 0 };

    /// `None` if it would take a second range, or if the range is empty.
    fn within(self, start: Option<u64>, end: Option<u64>, width: u32) -> Option<Self> {
        let (least, mask) = (start?, low_bits(width));
        let span = (end?.wrapping_sub(least) & mask).checked_sub(1)?;
        (self.span == u64::MAX).then_some(Self { least, span, mask, ..self })
    }

    /// `None` if an attribute asks for more than a glance can tell.
    pub(crate) fn of_attrs(module: &Module, attrs: &AttrSet, width: u32) -> Option<Self> {
        let size = |kind| attrs.type_arg(kind).map_or(0, |ty| module.layout.store_size(ty));
        let extents = [
            attrs.dereferenceable(),
            attrs.dereferenceable_or_null(),
            size(AttrKind::SRet),
            size(AttrKind::ByRef),
        ];
        let mut glance = Self {
            misaligned: attrs.align().map_or(0, |align| align.bytes() - 1),
            extent: extents.into_iter().max()?,
            ..Self::KNOWN
        };
        if attrs.has(AttrKind::NonNull) {
            glance = glance.within(Some(1), Some(0), width)?;
        }
        if let Some(range) = attrs.range() {
            glance = glance.within(range.start.to_u64(), range.end.to_u64(), width)?;
        }
        Some(glance).filter(|_| !attrs.has(AttrKind::NoFpClass))
    }

    /// For a load. `None` if its metadata asks for more than a glance can tell.
    pub(crate) fn of_metadata(module: &Module, inst: &Inst, width: u32) -> Option<Self> {
        inst.metadata.iter().try_fold(Self::KNOWN, |glance, (kind, node)| {
            let number = |index: usize| {
                module.cx[module[node].values().nth(index)?.as_const()?]
                    .as_int()
                    .and_then(Int::to_u64)
            };
            match kind {
                MdKind::NonNull => glance.within(Some(1), Some(0), width),
                // A value in a later range takes the long way.
                MdKind::Range => glance.within(number(0), number(1), width),
                MdKind::Align => Some(Self { misaligned: number(0)?.checked_sub(1)?, ..glance }),
                MdKind::Dereferenceable => Some(Self { extent: number(0)?, ..glance }),
                _ => Some(glance),
            }
        })
    }

    #[inline(always)]
    pub(crate) fn passes(&self, cell: &Cell, memory: &Memory) -> bool {
        cell.is_known()
            && cell.bits.wrapping_sub(self.least) & self.mask <= self.span
            && cell.bits & self.misaligned == 0
            && (self.extent == 0 || self.is_accessible(cell, memory))
    }

    #[inline(never)]
    fn is_accessible(&self, pointer: &Cell, memory: &Memory) -> bool {
        let object = &memory.objects[memory.object_of(pointer.origin)];
        object.liveness != Liveness::Dead && object.span(pointer.bits, self.extent).is_some()
    }
}

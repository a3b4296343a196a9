//! Provenance: which object a pointer is based on, and through which parameters it came.
//!
//! Each object has a root origin. Passing a pointer to a parameter whose attributes speak of
//! "pointers based on" it derives a child origin, which then follows the value through
//! arithmetic and memory. The parameters that a pointer is based on are its origin's ancestors.

use cranelift_entity::entity_impl;
use irvet_ir::attr::CaptureParts;

use super::Memory;
use crate::{ClaimSite, ObjectId};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct OriginId(u32);
entity_impl!(OriginId, "origin");

impl OriginId {
    /// The root origin of [`ObjectId::NONE`].
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Root,
    /// A parameter of a call in progress, with its index among the machine's tags.
    Live(u32),
    /// It adds nothing to its parent but the restriction in `keeps`.
    Ended,
    /// A `noalias` result.
    Exclusive,
}

#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// For reads and for writes: the youngest scope that is known to allow them, with all scopes
    /// around it, and to need no record of them. Zero if nothing is known. Scopes nest, so an
    /// access needs no check beyond its bounds while no younger scope that could mind is open.
    pub(crate) cleared: [u64; 2],
    pub(crate) object: ObjectId,
    /// Those of the object, copied to save the hot loop a step.
    pub(crate) base: u64,
    size: u64,
    pub(crate) parent: OriginId,
    pub(crate) link: Link,
    /// What this step leaves of the pointer. A live parameter keeps its provenance until the
    /// call ends.
    pub(crate) keeps: CaptureParts,
    /// For a root or live origin, what all steps leave. Its ancestors cannot change while it lives.
    pub(crate) rights: CaptureParts,
    /// What stands behind `keeps`, or the `noalias` of an exclusive origin.
    pub(crate) claim: Option<ClaimSite>,
}

impl Origin {
    pub(crate) fn root(object: ObjectId, base: u64, size: u64) -> Self {
        Self {
            base,
            size,
            cleared: [0; 2],
            object,
            parent: OriginId::NONE,
            link: Link::Root,
            keeps: CaptureParts::all(),
            rights: CaptureParts::all(),
            claim: None,
        }
    }

    /// As [`Object::reaches`](crate::Object::reaches).
    #[inline]
    pub(crate) fn reaches(&self, address: u64) -> bool {
        address.wrapping_sub(self.base) <= self.size
    }
}

impl Memory {
    #[inline(always)]
    pub(crate) fn derive(
        &mut self,
        mut parent: OriginId,
        link: Link,
        keeps: CaptureParts,
        claim: ClaimSite,
    ) -> OriginId {
        // Skipping steps that add nothing bounds a chain's length by the depth of the stack.
        while self.origins[parent].link == Link::Ended && self.origins[parent].keeps.is_all() {
            parent = self.origins[parent].parent;
        }
        let Origin { object, cleared, base, size, .. } = self.origins[parent];

        let rights = self.rights(parent) & (keeps | CaptureParts::PROVENANCE);
        let cleared = if matches!(link, Link::Live(_)) { cleared } else { [0; 2] };
        self.add_origin(Origin {
            cleared,
            object,
            base,
            size,
            parent,
            link,
            keeps,
            rights,
            claim: Some(claim),
        })
    }

    /// `origin` and its ancestors, youngest first, without the root.
    pub(crate) fn lineage(&self, origin: OriginId) -> impl Iterator<Item = (OriginId, &Origin)> {
        let ids = std::iter::successors(Some(origin), |&id| Some(self.origins[id].parent));
        ids.map(|id| (id, &self.origins[id])).take_while(|(_, origin)| origin.link != Link::Root)
    }

    /// The youngest of `origin` and its ancestors that is live or the root, and what the steps
    /// before that one leave of the pointer.
    #[inline]
    pub(crate) fn settle(&self, mut origin: OriginId) -> (OriginId, CaptureParts) {
        let mut keeps = CaptureParts::all();
        while matches!(self.origins[origin].link, Link::Ended | Link::Exclusive) {
            keeps &= self.origins[origin].keeps;
            origin = self.origins[origin].parent;
        }
        (origin, keeps)
    }

    /// What may be done with a pointer now.
    #[inline]
    pub(crate) fn rights(&self, origin: OriginId) -> CaptureParts {
        let (settled, keeps) = self.settle(origin);
        keeps & self.origins[settled].rights
    }

    /// The promise that takes some of `needed` from a pointer now.
    pub(crate) fn denier(&self, origin: OriginId, needed: CaptureParts) -> Option<ClaimSite> {
        let denies = |origin: &Origin| match origin.link {
            Link::Live(_) => !(origin.keeps | CaptureParts::PROVENANCE).contains(needed),
            _ => !origin.keeps.contains(needed),
        };
        self.lineage(origin).find(|(_, origin)| denies(origin))?.1.claim
    }

    /// Makes every access to `object` pass all checks anew.
    pub(crate) fn revoke_clearance(&mut self, object: ObjectId) {
        for origin in self.origins.values_mut().filter(|origin| origin.object == object) {
            origin.cleared = [0; 2];
        }
    }
}

//! Reclaims the table entries of dead objects and ended origins.
//!
//! A dangling pointer must stay recognizable, so an entry can be reused only once no value names
//! it. Long runs make millions of entries; this finds those that nothing names any more.

use cranelift_entity::EntityRef;

use super::{Link, Liveness, Memory, ObjectId, OriginId};

/// The least number of origins that makes a collection worth its time.
const FIRST_COLLECTION: usize = 1 << 13;

#[derive(Default)]
pub(super) struct Vacancies {
    pub(super) objects: Vec<ObjectId>,
    pub(super) origins: Vec<OriginId>,
    /// The number of origins at which to collect next.
    threshold: usize,
}

impl Memory {
    #[inline]
    pub(crate) fn wants_collection(&self) -> bool {
        self.vacancies.origins.is_empty()
            && self.origins.len() >= self.vacancies.threshold.max(FIRST_COLLECTION)
    }

    /// `roots` must hold the origin of every value outside memory. Stale ones do no harm.
    pub(crate) fn collect(&mut self, roots: impl Iterator<Item = OriginId>) {
        let mut named = vec![false; self.origins.len()];
        let mut mark = |mut origin: OriginId| {
            while named.get(origin.index()) == Some(&false) {
                named[origin.index()] = true;
                origin = self.origins[origin].parent;
            }
        };
        let mut work = self.used as usize;
        for root in roots {
            mark(root);
            work += 8;
        }
        for object in self.objects.values().filter(|object| object.liveness != Liveness::Dead) {
            mark(object.root);
            object.watch.iter().flat_map(|watch| &watch.exclusive).for_each(|entry| mark(entry.0));
            let pointers = object.bytes.shadow.iter().filter(|shadow| shadow.0 != 0);
            pointers.for_each(|shadow| mark(shadow.origin()));
        }
        for (id, origin) in &self.origins {
            if matches!(origin.link, Link::Live(_)) {
                mark(id);
            }
        }

        let mut is_object_named = vec![false; self.objects.len()];
        for (_, origin) in self.origins.iter().filter(|(id, _)| named[id.index()]) {
            is_object_named[origin.object.index()] = true;
        }
        self.by_address.retain(|&(_, id)| self.objects[id].liveness != Liveness::Dead);
        self.vacancies.objects =
            self.objects.keys().filter(|id| !is_object_named[id.index()]).collect();
        self.vacancies.origins = self.origins.keys().filter(|id| !named[id.index()]).collect();
        // Room in proportion to this collection's work keeps the cost per new origin constant.
        let kept = self.origins.len() - self.vacancies.origins.len();
        self.vacancies.threshold = 2 * kept + work / 16;
    }
}

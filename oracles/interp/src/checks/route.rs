//! Remembers how accesses through a pointer are recorded, so that each need not be judged anew.
//!
//! An access that `noalias` concerns is never cleared, since it must be recorded. But while no
//! scope opens or closes, each one through the same origin goes into the same records.

use cranelift_entity::EntityRef;
use irvet_ir::attr::ModRef;
use smallvec::SmallVec;

use super::scope::Tag;
use crate::{Object, OriginId};

/// The `noalias` tags on an object, each with whether a pointer carries it.
pub(crate) type Route = SmallVec<[(u32, bool); 4]>;

/// The most that are kept. A loop seldom uses more pointers.
const KEPT: usize = 16;

/// Each route with its origin, and whether it is for writes.
#[derive(Default)]
pub(crate) struct Routes(Vec<(OriginId, usize, Route)>);

impl Routes {
    #[inline]
    pub(crate) fn forget(&mut self) {
        self.0.clear();
    }

    pub(crate) fn remember(&mut self, origin: OriginId, kind: usize, route: Route) {
        match self.0.len() {
            _ if self.0.iter().any(|known| (known.0, known.1) == (origin, kind)) => {}
            KEPT => self.0[origin.index() % KEPT] = (origin, kind, route),
            _ => self.0.push((origin, kind, route)),
        }
    }

    /// Records an access if its route is known, and tells whether all promises then still hold.
    #[cold]
    pub(crate) fn follow(
        &self,
        tags: &mut [Tag],
        origin: OriginId,
        kind: usize,
        object: &Object,
        offset: u64,
        len: u64,
    ) -> bool {
        let Some((.., route)) = self.0.iter().find(|known| (known.0, known.1) == (origin, kind))
        else {
            return false;
        };
        let is_inside = offset.checked_add(len).is_some_and(|end| end <= object.bytes.len() as u64);
        let mut admits = |&(tag, is_carried): &(u32, bool)| {
            let exclusion = tags[tag as usize].exclusion.as_mut();
            exclusion.is_some_and(|it| {
                it.admit(is_carried, &(offset..offset + len), [ModRef::READ, ModRef::WRITE][kind])
            })
        };
        is_inside && object.watch.is_none() && route.iter().all(&mut admits)
    }
}

//! Where an object may be released, and where it must be alive. The indices follow the deletion
//! and motion of retains and releases.

use std::ops::Range;

use irvet_ir::{InstId, Value};
use rustc_hash::FxHashSet;

use super::flow::{Index, Point};
use super::provenance::{Origin, Origins, Provenance};
use crate::{Editor, Kind};

pub(crate) struct Hazards {
    pub(crate) provenance: Provenance,
    pub(crate) autoreleases: Index<Value>,
    /// Each use, under the origins that it needs alive, and under `None`.
    uses: Index<Option<Origin>>,
    /// Each retain, likewise.
    retains: Index<Option<Origin>>,
    release_points: Index<()>,
    weak_loads: Index<()>,
    /// The origins that may have lent a pointer which the index of uses does not show. Their
    /// releases must not rise.
    lenders: FxHashSet<Origin>,
}

impl Hazards {
    /// Only what concerns `names` is filed.
    pub(crate) fn new(function: &Editor, names: &FxHashSet<Value>) -> Self {
        let provenance = Provenance::new(function);
        let mut wanted = FxHashSet::default();
        for &name in names {
            match provenance.kept_alive_by(function, name) {
                Some(origins) => wanted.extend(origins.into_iter().map(Some)),
                None => _ = wanted.insert(None),
            }
        }
        let size = function.order.len();
        let (mut uses, mut release_points) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let (mut retains, mut autoreleases, mut weak_loads) = (Vec::new(), Vec::new(), Vec::new());
        let mut lenders = FxHashSet::default();
        for (index, &id) in (0..).zip(&function.order) {
            let point = Point::at(index);
            match function.kinds[id] {
                Kind::Retain | Kind::RetainRv => {
                    let own = provenance.origins(function, function.object(id));
                    keys(&own).for_each(|key| retains.push((key, point)));
                }
                Kind::Autorelease | Kind::AutoreleaseRv => {
                    autoreleases.push((function.object(id), point));
                }
                Kind::LoadWeak | Kind::LoadWeakRetained => weak_loads.push(((), point)),
                kind if kind.may_release() => release_points.push(((), point)),
                _ => {}
            }
            let used = provenance.used_by(function, index);
            if used.is_empty() {
                continue;
            }
            keys(&used).filter(|key| wanted.contains(key)).for_each(|key| uses.push((key, point)));
            if returns_borrowed(function, index as usize) {
                lenders.extend(used);
            }
        }
        Self {
            provenance,
            autoreleases: Index::new(autoreleases),
            uses: Index::new(uses),
            retains: Index::new(retains),
            release_points: Index::new(release_points),
            weak_loads: Index::new(weak_loads),
            lenders,
        }
    }

    /// A weak load can tell whether a precise lifetime was kept, so for that it counts as one.
    pub(crate) fn first_release_point(
        &self,
        is_precise: bool,
        range: Range<Point>,
    ) -> Option<Point> {
        let weak_load = is_precise.then(|| self.weak_loads.first((), range.clone())).flatten();
        self.release_points.first((), range).into_iter().chain(weak_load).min()
    }

    /// `origins` is what [`Provenance::kept_alive_by`] gave.
    pub(crate) fn last_use(&self, origins: Option<&Origins>, range: Range<Point>) -> Option<Point> {
        let Some(origins) = origins else { return self.uses.last(None, range) };
        origins.iter().filter_map(|&origin| self.uses.last(Some(origin), range.clone())).max()
    }

    /// Whether a phi or select makes some name that is retained in `range` one with these origins.
    pub(crate) fn may_retain(&self, origins: Option<&Origins>, range: Range<Point>) -> bool {
        let is_retained = |key| self.retains.first(key, range.clone()).is_some();
        origins.map_or_else(|| is_retained(None), |all| all.iter().any(|&it| is_retained(Some(it))))
    }

    pub(crate) fn lends(&self, origins: &Origins) -> bool {
        origins.iter().any(|origin| self.lenders.contains(origin))
    }

    /// Files the uses that the instruction at `call` makes under `point`.
    pub(crate) fn file_use(&mut self, function: &Editor, call: Point, point: Point) {
        let used = self.provenance.used_by(function, call.index());
        keys(&used).for_each(|key| self.uses.insert(key, point));
    }

    pub(crate) fn add_release_point(&mut self, point: Point) {
        self.release_points.insert((), point);
    }

    /// The retain or release of `name` at `point` is about to go.
    pub(crate) fn forget_count(&mut self, function: &Editor, name: Value, point: Point) {
        let own = self.provenance.origins(function, name);
        self.release_points.remove((), point);
        keys(&own).for_each(|key| self.retains.remove(key, point));
        own.iter().for_each(|&origin| self.uses.remove(Some(origin), point));
        // A loaded value that loses its retain leans on the object it was loaded from again.
        let used = self.provenance.used_by(function, point.index());
        self.lenders.extend(used.into_iter().filter(|origin| !own.contains(origin)));
    }
}

fn keys(origins: &Origins) -> impl Iterator<Item = Option<Origin>> {
    origins.iter().copied().map(Some).chain((!origins.is_empty()).then_some(None))
}

/// Whether `order[index]` is a call whose result, which is not retained at once, may be a field
/// of one of its arguments.
fn returns_borrowed(function: &Editor, index: usize) -> bool {
    let id = function.order[index];
    let is_taken = |&next: &InstId| {
        function.kinds[next] == Kind::RetainRv && function.object(next) == id.into()
    };
    matches!(function.kinds[id], Kind::Call | Kind::QuietCall)
        && function.cx[function.body[id].ty].is_ptr()
        && function.attached(id).is_none()
        && !function.order.get(index + 1).is_some_and(is_taken)
}

//! Matches retains with releases over the whole control-flow graph.
//!
//! A *web* is a set of retains and releases of one name such that every path from one of the
//! retains meets one of the releases before any other count of that name, and the same backward.
//! So the calls alternate on every path, loops included, and the web can go or move as a whole.
//!
//! Webs are taken one at a time, inner ones first, and the indices follow each change. LLVM decides
//! on all of them from one snapshot, which lets a sinking retain and a rising release change places.

use std::ops::Range;

use irvet_ir::{InstId, Value};
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::placement::{Needs, Placement};
use crate::analysis::flow::{Flow, Index, NameKey, Point, Points, Stretch};
use crate::analysis::lifetime::is_immortal;
use crate::analysis::provenance::{Origin, Origins, Provenance};
use crate::{Editor, Kind, Rewrite};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    Forbidden,
    Allowed,
}

pub(super) struct Web {
    pub(super) name: Value,
    pub(super) retains: Points,
    pub(super) releases: Points,
    /// All that lies between them.
    pub(super) stretches: Vec<Stretch>,
}

impl Web {
    fn is_precise(&self, function: &Editor) -> bool {
        self.releases.iter().any(|release| function.is_precise(release.inst(function)))
    }
}

struct Pairing {
    flow: Flow,
    provenance: Provenance,
    /// The retains, releases and definition of each name.
    counts: Index<NameKey>,
    autoreleases: Index<NameKey>,
    /// Each use, under the origins that it needs alive, and under `None`.
    uses: Index<Option<Origin>>,
    release_points: Index<()>,
    weak_loads: Index<()>,
    /// The releases of the webs that were examined and kept.
    settled: FxHashSet<Point>,
    /// The origins that may have lent a pointer which the index of uses does not show. Their
    /// releases must not rise.
    lenders: FxHashSet<Origin>,
    /// The calls that moved: each new place, the call to copy there, and its object.
    moved: Vec<(Point, InstId, Value)>,
}

pub(super) fn run(function: &mut Editor, motion: Motion) {
    if !function.has(|kind| kind == Kind::Retain) || !function.has(|kind| kind == Kind::Release) {
        return;
    }
    let may_move = motion == Motion::Allowed && !function.has_funclets();
    let mut pairing = Pairing::new(function);
    for index in 0..function.order.len() as u32 {
        let (point, id) = (Point::at(index), function.order[index as usize]);
        if function.kinds[id] == Kind::Release
            && !function.is_removed(id)
            && !pairing.settled.contains(&point)
            && let Some(web) = pairing.web_of(function, point)
        {
            pairing.improve(function, &web, may_move);
        }
    }
    pairing.moved.sort_by_key(|&(point, ..)| point);
    for (point, call, object) in pairing.moved {
        function.insert(point.inst(function), function.copy_call(call, object));
    }
}

impl Pairing {
    fn new(function: &Editor) -> Self {
        let provenance = Provenance::new(function);
        let is_paired = |&&id: &&InstId| function.kinds[id] == Kind::Retain;
        let names: FxHashSet<Value> =
            function.order.iter().filter(is_paired).map(|&id| function.object(id)).collect();
        // Only the uses that some web may ask for are filed.
        let mut wanted = FxHashSet::default();
        for &name in &names {
            match provenance.kept_alive_by(function, name) {
                Some(origins) => wanted.extend(origins.into_iter().map(Some)),
                None => _ = wanted.insert(None),
            }
        }
        let (mut counts, mut autoreleases) = (Vec::new(), Vec::new());
        let (mut uses, mut release_points) = (Vec::new(), Vec::new());
        let (mut weak_loads, mut lenders) = (Vec::new(), FxHashSet::default());
        for (index, &id) in (0..).zip(&function.order) {
            let (point, kind) = (Point::at(index), function.kinds[id]);
            match kind {
                Kind::Retain | Kind::RetainRv | Kind::Release => {
                    counts.push((function.object(id).into(), point));
                }
                Kind::Autorelease | Kind::AutoreleaseRv => {
                    autoreleases.push((function.object(id).into(), point));
                }
                _ if names.contains(&id.into()) => counts.push((Value::from(id).into(), point)),
                _ => {}
            }
            if kind.may_release() {
                release_points.push(((), point));
            } else if matches!(kind, Kind::LoadWeak | Kind::LoadWeakRetained) {
                weak_loads.push(((), point));
            }
            let used = provenance.used_by(function, index);
            uses.extend(keys(&used).filter(|key| wanted.contains(key)).map(|key| (key, point)));
            if !used.is_empty() && returns_borrowed(function, index as usize) {
                lenders.extend(used);
            }
        }
        Self {
            flow: Flow::new(function),
            provenance,
            counts: Index::new(counts),
            autoreleases: Index::new(autoreleases),
            uses: Index::new(uses),
            release_points: Index::new(release_points),
            weak_loads: Index::new(weak_loads),
            settled: FxHashSet::default(),
            lenders,
            moved: Vec::new(),
        }
    }

    fn web_of(&mut self, function: &Editor, release: Point) -> Option<Web> {
        let name = function.object(release.inst(function));
        let (retains, releases) = (Points::new(), smallvec![release]);
        let mut web = Web { name, retains, releases, stretches: Vec::new() };
        let complete = self.grow(function, &mut web);
        // The other releases would only lead to the same web, or the same failure.
        if web.releases.len() > 1 {
            self.settled.extend(web.releases.iter().copied());
        }
        complete.map(|()| web)
    }

    fn grow(&mut self, function: &Editor, web: &mut Web) -> Option<()> {
        let Web { name, retains, releases, stretches } = web;
        let counts = |range| self.counts.within((*name).into(), range);
        let is_live = |point: Point, kind| {
            let id = point.inst(function);
            (function.kinds[id] == kind && !function.is_removed(id)).then_some(())
        };
        // Each call is reached by at most one walk: from the stretch of its block that leads to it.
        // The first release is the exception, being found again from its retain.
        let (trail, first) = (self.flow.new_trail(), releases[0]);
        let (mut next_retain, mut next_release) = (0, 0);
        while let Some(&release) = releases.get(next_release) {
            next_release += 1;
            let last_in = |range| counts(range).next_back();
            self.flow.backward(function, (release, trail), last_in, |point| {
                is_live(point, Kind::Retain).map(|()| retains.push(point))
            })?;
            while let Some(&retain) = retains.get(next_retain) {
                next_retain += 1;
                let first_in = |range| counts(range).next();
                self.flow.forward(function, (retain, trail), first_in, |stretch| {
                    if let Some(stop) = stretch.stop.filter(|&stop| stop != first) {
                        is_live(stop, Kind::Release)?;
                        releases.push(stop);
                    }
                    stretches.push(stretch);
                    Some(())
                })?;
            }
        }
        Some(())
    }

    fn improve(&mut self, function: &mut Editor, web: &Web, may_move: bool) {
        if is_immortal(function, web.name) {
            return self.delete(function, web, Rewrite::ImmortalPair);
        }
        let origins = self.provenance.kept_alive_by(function, web.name);
        let last_use = |range: Range<Point>| match &origins {
            None => self.uses.within(None, range).next_back(),
            Some(origins) => (origins.iter())
                .filter_map(|&origin| self.uses.within(Some(origin), range.clone()).next_back())
                .max(),
        };
        // A weak load can tell whether a precise lifetime was kept, so it needs the reference too.
        let is_precise = web.is_precise(function);
        let first_release_point = |range: Range<Point>| {
            let weak_load = is_precise.then(|| self.weak_loads.within((), range.clone()).next());
            self.release_points
                .within((), range)
                .next()
                .into_iter()
                .chain(weak_load.flatten())
                .min()
        };
        let needs = Needs::new(function, web, first_release_point, last_use);
        if needs.is_empty() {
            function.has_unguarded_use |= needs.has_use();
            return self.delete(function, web, Rewrite::UnneededPair);
        }
        if let Some(outer) = self.enclosing_releases(function, web) {
            // The outer release inherits the promise of a precise inner one. LLVM drops it.
            if is_precise {
                outer.into_iter().for_each(|point| self.make_precise(function, point));
            }
            return self.delete(function, web, Rewrite::NestedPair);
        }
        let lends = |origins: &Origins| origins.iter().any(|it| self.lenders.contains(it));
        if may_move
            && !function.has_unguarded_use
            && !origins.as_ref().is_none_or(lends)
            && let Some(placement) = needs.place(function, &self.flow, web)
        {
            self.relocate(function, web, placement);
        }
    }

    /// If the name owns another reference all through the web: the calls that give that one up.
    fn enclosing_releases(&mut self, function: &Editor, web: &Web) -> Option<Points> {
        let own: FxHashSet<Point> = web.retains.iter().chain(&web.releases).copied().collect();
        let counts =
            |range| self.counts.within(web.name.into(), range).filter(|it| !own.contains(it));
        let trail = self.flow.new_trail();
        for &retain in &web.retains {
            let last_in = |range| counts(range).next_back();
            self.flow.backward(function, (retain, trail), last_in, |point| {
                let id = point.inst(function);
                (takes_reference(function, id) && !function.is_removed(id)).then_some(())
            })?;
        }
        // An autorelease may yet become an imprecise release, so it cannot take on a promise.
        let is_precise = web.is_precise(function);
        let mut outer = Points::new();
        for &release in &web.releases {
            let first_in = |range: Range<Point>| {
                let autorelease = self.autoreleases.within(web.name.into(), range.clone()).next();
                counts(range).next().into_iter().chain(autorelease.filter(|_| !is_precise)).min()
            };
            self.flow.forward(function, (release, trail), first_in, |stretch| {
                let Some(stop) = stretch.stop else {
                    // A path that ends in `unreachable` gives no evidence of another reference.
                    return function.body.successors(stretch.block).next().map(|_| ());
                };
                let id = stop.inst(function);
                let gives_up = matches!(
                    function.kinds[id],
                    Kind::Release | Kind::Autorelease | Kind::AutoreleaseRv
                );
                (gives_up && !function.is_removed(id)).then(|| outer.push(stop))
            })?;
        }
        (!outer.is_empty()).then_some(outer)
    }

    fn make_precise(&mut self, function: &mut Editor, release: Point) {
        function.make_precise(release.inst(function));
        self.file_use(function, release, release);
    }

    /// Files the uses that the instruction at `call` makes under `point`.
    fn file_use(&mut self, function: &Editor, call: Point, point: Point) {
        let used = self.provenance.used_by(function, call.index());
        keys(&used).for_each(|key| self.uses.insert(key, point));
    }

    fn delete(&mut self, function: &mut Editor, web: &Web, rewrite: Rewrite) {
        for &point in web.retains.iter().chain(&web.releases) {
            self.counts.remove(web.name.into(), point);
        }
        if web.is_precise(function) {
            function.were_precise.insert(web.name);
        }
        self.withdraw(function, web);
        function.record(rewrite);
    }

    /// Removes the web's calls. They stay in `counts`, where they stop the walks of other webs.
    fn withdraw(&mut self, function: &mut Editor, web: &Web) {
        let own = self.provenance.origins(function, web.name);
        for &point in web.retains.iter().chain(&web.releases) {
            self.release_points.remove((), point);
            own.iter().for_each(|&origin| self.uses.remove(Some(origin), point));
            // A loaded value that loses its retain leans on the object it was loaded from again.
            let used = self.provenance.used_by(function, point.index());
            self.lenders.extend(used.into_iter().filter(|origin| !own.contains(origin)));
            function.remove(point.inst(function));
        }
    }

    fn relocate(&mut self, function: &mut Editor, web: &Web, placement: Placement) {
        self.withdraw(function, web);
        let retain = web.retains[0];
        for point in placement.retains {
            self.file_use(function, retain, point);
            self.moved.push((point, retain.inst(function), web.name));
        }
        for (point, model) in placement.releases {
            self.file_use(function, model, point);
            self.release_points.insert((), point);
            self.moved.push((point, model.inst(function), web.name));
        }
        function.record(Rewrite::MovedPair);
    }
}

fn keys(origins: &Origins) -> impl Iterator<Item = Option<Origin>> {
    origins.iter().copied().map(Some).chain((!origins.is_empty()).then_some(None))
}

/// Whether a count or definition of a name leaves it with a reference of its own.
fn takes_reference(function: &Editor, id: InstId) -> bool {
    use Kind::*;
    matches!(function.kinds[id], Retain | RetainRv | LoadWeakRetained | RetainBlock)
        || function.attached(id) == Some(RetainRv)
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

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
use crate::analysis::flow::{Flow, Index, Point, Points, Stretch};
use crate::analysis::hazards::Hazards;
use crate::analysis::lifetime::is_immortal;
use crate::analysis::provenance::Origin;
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
    /// The retains, releases and definition of each name.
    counts: Index<Value>,
    /// The releases of the webs that were examined and kept.
    settled: FxHashSet<Point>,
    /// The calls that moved: each new place, the call to copy there, and its object.
    moved: Vec<(Point, InstId, Value)>,
    /// Whether a web that was kept has a better place.
    could_move: bool,
}

/// Says whether a web was found that could move.
pub(super) fn run(function: &mut Editor, motion: Motion) -> bool {
    if !function.has(|kind| kind == Kind::Retain) || !function.has(|kind| kind == Kind::Release) {
        return false;
    }
    let retains = function.find(|kind| kind == Kind::Retain);
    let names: FxHashSet<Value> = retains.into_iter().map(|id| function.object(id)).collect();
    let (mut pairing, mut hazards) = (Pairing::new(function, &names), None);
    for index in 0..function.order.len() as u32 {
        let (point, id) = (Point::at(index), function.order[index as usize]);
        if function.kinds[id] == Kind::Release
            && !function.is_removed(id)
            && names.contains(&function.object(id))
            && !pairing.settled.contains(&point)
            && let Some(web) = pairing.web_of(function, point)
        {
            let hazards = hazards.get_or_insert_with(|| Hazards::new(function, &names));
            pairing.improve(function, hazards, &web, motion);
        }
    }
    pairing.moved.sort_by_key(|&(point, ..)| point);
    for (point, call, object) in pairing.moved {
        function.insert(point.inst(function), function.copy_call(call, object));
    }
    pairing.could_move
}

impl Pairing {
    /// `names` are those that are retained.
    fn new(function: &Editor, names: &FxHashSet<Value>) -> Self {
        let mut counts = Vec::with_capacity(function.order.len());
        for (index, &id) in (0..).zip(&function.order) {
            let name = match function.kinds[id] {
                Kind::Retain | Kind::RetainRv | Kind::Release => function.object(id),
                _ => id.into(),
            };
            counts.extend(names.contains(&name).then_some((name, Point::at(index))));
        }
        Self {
            flow: Flow::new(function),
            counts: Index::new(counts),
            settled: FxHashSet::default(),
            moved: Vec::new(),
            could_move: false,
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
            let last_in = |range| self.counts.last(*name, range);
            self.flow.backward(function, (release, trail), last_in, |point| {
                is_live(point, Kind::Retain).map(|()| retains.push(point))
            })?;
            while let Some(&retain) = retains.get(next_retain) {
                next_retain += 1;
                let first_in = |range| self.counts.first(*name, range);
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

    fn improve(&mut self, function: &mut Editor, hazards: &mut Hazards, web: &Web, motion: Motion) {
        if is_immortal(function, web.name) {
            return self.delete(function, hazards, web, Rewrite::ImmortalPair);
        }
        let origins = hazards.provenance.kept_alive_by(function, web.name);
        let is_precise = web.is_precise(function);
        let needs = Needs::new(
            function,
            web,
            |range| hazards.first_release_point(is_precise, range),
            |range| hazards.last_use(origins.as_ref(), range),
        );
        if needs.is_empty() {
            function.has_unguarded_use |= needs.has_use();
            return self.delete(function, hazards, web, Rewrite::UnneededPair);
        }
        // The outer release may give up a reference that was taken only inside the web.
        let is_replenished = |it: &Stretch| hazards.may_retain(origins.as_ref(), it.points.clone());
        if let Some(outer) = self.enclosing_releases(function, hazards, web)
            && !web.stretches.iter().any(is_replenished)
        {
            // The outer release inherits the promise of a precise inner one. LLVM drops it.
            for point in outer.into_iter().filter(|_| is_precise) {
                function.make_precise(point.inst(function));
                hazards.file_use(function, point, point);
            }
            return self.delete(function, hazards, web, Rewrite::NestedPair);
        }
        let is_asked = motion == Motion::Allowed || !self.could_move;
        if is_asked
            && !function.has_unguarded_use
            && let Some(origins) = origins.filter(|origins| !hazards.lends(origins))
            && let Some(placement) = needs.place(function, &self.flow, web)
        {
            self.could_move = true;
            if motion == Motion::Allowed {
                // Between a store and a retain that has sunk past it, only the holder owns the object.
                function.has_unguarded_use |= origins.contains(&Origin::Memory);
                self.relocate(function, hazards, web, placement);
            }
        }
    }

    /// If the name owns another reference all through the web: the calls that give that one up.
    fn enclosing_releases(
        &mut self,
        function: &Editor,
        hazards: &Hazards,
        web: &Web,
    ) -> Option<Points> {
        let own = || web.retains.iter().chain(&web.releases).copied();
        own().for_each(|point| self.counts.remove(web.name, point));
        let outer = self.next_counts(function, hazards, web);
        own().for_each(|point| self.counts.insert(web.name, point));
        outer
    }

    /// The counts after the web, if those before it all take a reference and these all give one up.
    fn next_counts(&mut self, function: &Editor, hazards: &Hazards, web: &Web) -> Option<Points> {
        let trail = self.flow.new_trail();
        for &retain in &web.retains {
            let last_in = |range| self.counts.last(web.name, range);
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
                let autorelease = hazards.autoreleases.first(web.name, range.clone());
                let count = self.counts.first(web.name, range);
                count.into_iter().chain(autorelease.filter(|_| !is_precise)).min()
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

    fn delete(
        &mut self,
        function: &mut Editor,
        hazards: &mut Hazards,
        web: &Web,
        rewrite: Rewrite,
    ) {
        for &point in web.retains.iter().chain(&web.releases) {
            self.counts.remove(web.name, point);
        }
        if web.is_precise(function) {
            function.were_precise.insert(web.name);
        }
        withdraw(function, hazards, web);
        function.record(rewrite);
    }

    /// The old calls stay in `counts`, where they stop the walks of other webs.
    fn relocate(
        &mut self,
        function: &mut Editor,
        hazards: &mut Hazards,
        web: &Web,
        placement: Placement,
    ) {
        withdraw(function, hazards, web);
        let retain = web.retains[0];
        for point in placement.retains {
            hazards.file_use(function, retain, point);
            self.moved.push((point, retain.inst(function), web.name));
        }
        for (point, model) in placement.releases {
            hazards.file_use(function, model, point);
            hazards.add_release_point(point);
            self.moved.push((point, model.inst(function), web.name));
        }
        function.record(Rewrite::MovedPair);
    }
}

fn withdraw(function: &mut Editor, hazards: &mut Hazards, web: &Web) {
    for &point in web.retains.iter().chain(&web.releases) {
        hazards.forget_count(function, web.name, point);
        function.remove(point.inst(function));
    }
}

/// Whether a count or definition of a name leaves it with a reference of its own.
fn takes_reference(function: &Editor, id: InstId) -> bool {
    use Kind::*;
    matches!(function.kinds[id], Retain | RetainRv | LoadWeakRetained | RetainBlock)
        || function.attached(id) == Some(RetainRv)
}

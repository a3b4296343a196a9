//! Where a web's reference is needed, and the calls that hold it exactly there.
//!
//! A place is *exposed* if a release point may come before it in the web, and *live* if a use or
//! a precise release may come after. The reference is needed where both hold. If that is nowhere,
//! the web can go. Otherwise a retain on each way into the needed region and a release on each way
//! out are balanced by construction. A cycle is all inside the region or all outside, so no call
//! moves into a loop.

use std::ops::Range;

use irvet_ir::{BlockId, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pairs::Web;
use crate::analysis::flow::{Flow, Point, Points};
use crate::{Editor, Kind};

/// One for each stretch of the web.
pub(super) struct Needs {
    stretches: SmallVec<[Need; 2]>,
    /// The stretch that starts at the top of each block.
    tops: FxHashMap<BlockId, usize>,
}

#[derive(Clone, Copy)]
struct Need {
    first_release_point: Option<Point>,
    last_use: Option<Point>,
    exposed_at_start: bool,
    live_at_end: bool,
}

impl Need {
    fn exposed_at_end(self) -> bool {
        self.exposed_at_start || self.first_release_point.is_some()
    }

    fn live_at_start(self) -> bool {
        self.live_at_end || self.last_use.is_some()
    }

    /// A callee protects its own arguments, so a use at the first release point needs nothing.
    fn anywhere(self) -> bool {
        self.exposed_at_start && self.live_at_start()
            || self.first_release_point.is_some_and(|first| {
                self.live_at_end || self.last_use.is_some_and(|last| first < last)
            })
    }
}

pub(super) struct Placement {
    pub(super) retains: Points,
    /// Each place, with the release to copy there.
    pub(super) releases: SmallVec<[(Point, Point); 2]>,
}

impl Needs {
    pub(super) fn new(
        function: &Editor,
        web: &Web,
        first_release_point: impl Fn(Range<Point>) -> Option<Point>,
        last_use: impl Fn(Range<Point>) -> Option<Point>,
    ) -> Self {
        let mut this = Self { stretches: SmallVec::new(), tops: FxHashMap::default() };
        for (index, stretch) in web.stretches.iter().enumerate() {
            let live_at_end = match stretch.stop {
                Some(release) => function.is_precise(release.inst(function)),
                // A path that ends in `unreachable` holds its reference to the last.
                None => function.body.successors(stretch.block).next().is_none(),
            };
            this.stretches.push(Need {
                first_release_point: first_release_point(stretch.points.clone()),
                last_use: last_use(stretch.points.clone()),
                exposed_at_start: false,
                live_at_end,
            });
            if stretch.from_top {
                this.tops.insert(stretch.block, index);
            }
        }
        if !this.tops.is_empty() {
            this.propagate(function, web);
        }
        this
    }

    fn propagate(&mut self, function: &Editor, web: &Web) {
        let needs = &mut self.stretches;
        let mut pending: Vec<_> =
            (0..needs.len()).filter(|&it| needs[it].exposed_at_end()).collect();
        while let Some(index) = pending.pop() {
            for next in successors(function, web, index).map(|block| self.tops[&block]) {
                if !std::mem::replace(&mut needs[next].exposed_at_start, true) {
                    pending.push(next);
                }
            }
        }
        let open_ended = web.stretches.iter().enumerate().filter(|(_, it)| it.stop.is_none());
        let bottoms: FxHashMap<_, _> = open_ended.map(|(index, it)| (it.block, index)).collect();
        pending.extend((0..needs.len()).filter(|&it| needs[it].live_at_start()));
        while let Some(index) = pending.pop() {
            let stretch = &web.stretches[index];
            let blocks =
                if stretch.from_top { function.cfg.predecessors(stretch.block) } else { &[] };
            for &previous in blocks.iter().filter_map(|block| bottoms.get(block)) {
                if !std::mem::replace(&mut needs[previous].live_at_end, true) {
                    pending.push(previous);
                }
            }
        }
    }

    pub(super) fn has_use(&self) -> bool {
        self.stretches.iter().any(|need| need.last_use.is_some())
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.stretches.iter().any(|need| need.anywhere())
    }

    /// `None` if the calls are there already, would be more, or would need an edge split.
    pub(super) fn place(&self, function: &Editor, flow: &Flow, web: &Web) -> Option<Placement> {
        let mut placement = Placement { retains: Points::new(), releases: SmallVec::new() };
        // A release that leaves a precise one's path early ends no promise, so any will do.
        let is_imprecise = |point: &Point| !function.is_precise(point.inst(function));
        let model = web.releases.iter().copied().find(is_imprecise);
        for (index, (need, stretch)) in self.stretches.iter().zip(&web.stretches).enumerate() {
            let terminator = flow.indices(stretch.block).end - 1;
            let mut holds_at_end = false;
            if need.anywhere() {
                if !need.exposed_at_start {
                    placement.retains.push(Point::retain_before(need.first_release_point?.index()));
                }
                match (need.live_at_end, need.last_use, stretch.stop) {
                    (true, _, Some(stop)) => {
                        placement.releases.push((Point::release_before(stop.index()), stop));
                    }
                    (false, Some(last), _) if last != Point::at(terminator) => {
                        let point = release_at(function, last.next().index());
                        placement.releases.push((point, stretch.stop.or(model)?));
                    }
                    _ => holds_at_end = true,
                }
            }
            let is_only_way_out = function.body[Point::at(terminator).inst(function)].op == Op::Br
                && successors(function, web, index).count() == 1;
            for block in successors(function, web, index) {
                let next = self.stretches[self.tops[&block]];
                match (holds_at_end, next.exposed_at_start && next.live_at_start()) {
                    (false, true) if is_only_way_out => {
                        placement.retains.push(Point::retain_before(terminator));
                    }
                    (true, false) if function.cfg.predecessors(block).len() == 1 => {
                        placement.releases.push((top_of(function, flow, block)?, model?));
                    }
                    (holds, must_hold) if holds != must_hold => return None,
                    _ => {}
                }
            }
        }
        let is_new = |point: &Point| !stays(function, web, *point);
        let mut places = placement.retains.iter().chain(placement.releases.iter().map(|it| &it.0));
        let count = placement.retains.len() + placement.releases.len();
        (count <= web.retains.len() + web.releases.len() && places.any(is_new)).then_some(placement)
    }
}

fn successors<'a>(
    function: &'a Editor,
    web: &Web,
    index: usize,
) -> impl Iterator<Item = BlockId> + use<'a> {
    let stretch = &web.stretches[index];
    let is_open = stretch.stop.is_none();
    function.body.successors(stretch.block).filter(move |_| is_open)
}

/// The place for a release before `order[index]`, or after it if it takes over a call's result.
fn release_at(function: &Editor, index: u32) -> Point {
    let kind = function.kinds[function.order[index as usize]];
    Point::release_before(index + u32::from(matches!(kind, Kind::RetainRv | Kind::UnsafeClaimRv)))
}

fn top_of(function: &Editor, flow: &Flow, block: BlockId) -> Option<Point> {
    let first = flow.indices(block).find(|&index| {
        let op = &function.body[function.order[index as usize]].op;
        *op != Op::Phi && !op.is_eh_pad()
    });
    Some(release_at(function, first?))
}

/// Whether a call at `point` would be next to the call of its kind that it replaces.
fn stays(function: &Editor, web: &Web, point: Point) -> bool {
    let index = point.index();
    let (neighbour, kind) = if point == Point::retain_before(index) {
        (index.saturating_sub(1), Kind::Retain)
    } else {
        (index, Kind::Release)
    };
    let neighbour = function.order[neighbour as usize];
    function.kinds[neighbour] == kind && function.object(neighbour) == web.name
}

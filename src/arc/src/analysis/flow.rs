//! Walks along all paths from one instruction to the next ones of interest.
//!
//! Instructions are numbered in reverse postorder, so a block is a range, and a walk asks an
//! ordered index for what it seeks in each block instead of reading the block. All walks share a
//! budget in proportion to the function, which keeps a pass linear where thousands of pointers are
//! live across thousands of blocks.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use irvet_ir::{BlockId, InstId, Op, Value};
use smallvec::SmallVec;

use crate::Editor;

/// The blocks that walks may visit: so many for each instruction of the function, and so many more.
const VISITS_PER_INST: usize = 16;
const FREE_VISITS: usize = 50_000;

/// An instruction, or one of the two places before it where calls are inserted. Retains come
/// first there, since a retain can always move up past a release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Point(u32);

impl Point {
    pub(crate) fn at(index: u32) -> Self {
        Self(index * 3 + 2)
    }

    /// The index into [`Editor::order`] of the instruction that this is at or before.
    pub(crate) fn index(self) -> u32 {
        self.0 / 3
    }

    pub(crate) fn retain_before(index: u32) -> Self {
        Self(index * 3)
    }

    pub(crate) fn release_before(index: u32) -> Self {
        Self(index * 3 + 1)
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub(crate) fn inst(self, function: &Editor) -> InstId {
        function.order[self.index() as usize]
    }
}

/// What points are filed under.
pub(crate) trait Key: Copy {
    /// Different for different keys.
    fn number(self) -> u32;
}

impl Key for () {
    fn number(self) -> u32 {
        0
    }
}

impl Key for Value {
    fn number(self) -> u32 {
        match self {
            Self::Inst(id) => id.as_u32() << 2,
            Self::Param(id) => id.as_u32() << 2 | 1,
            Self::Const(id) => id.as_u32() << 2 | 2,
            Self::Block(id) => id.as_u32() << 2 | 3,
        }
    }
}

/// Points filed under keys.
pub(crate) struct Index<K> {
    entries: Entries,
    key: PhantomData<K>,
}

/// Each is a key's number above a point's.
enum Entries {
    /// Sorted. Most functions are short, and a tree would take longer to build than to search.
    Few(Vec<u64>),
    Many(BTreeSet<u64>),
}

const MAX_FEW_ENTRIES: usize = 2048;

fn entry(key: impl Key, point: Point) -> u64 {
    u64::from(key.number()) << 32 | u64::from(point.0)
}

impl<K: Key> Index<K> {
    pub(crate) fn new(entries: Vec<(K, Point)>) -> Self {
        let mut sorted: Vec<u64> = entries.into_iter().map(|(key, at)| entry(key, at)).collect();
        sorted.sort_unstable();
        let entries = match sorted.len() {
            ..=MAX_FEW_ENTRIES => Entries::Few(sorted),
            _ => Entries::Many(BTreeSet::from_iter(sorted)),
        };
        Self { entries, key: PhantomData }
    }

    pub(crate) fn first(&self, key: K, range: Range<Point>) -> Option<Point> {
        let start = entry(key, range.start);
        let found = match &self.entries {
            Entries::Few(sorted) => sorted.get(sorted.partition_point(|&it| it < start)),
            Entries::Many(tree) => tree.range(start..).next(),
        };
        found.filter(|&&it| it < entry(key, range.end)).map(|&it| Point(it as u32))
    }

    pub(crate) fn last(&self, key: K, range: Range<Point>) -> Option<Point> {
        let end = entry(key, range.end);
        let found = match &self.entries {
            Entries::Few(sorted) => sorted[..sorted.partition_point(|&it| it < end)].last(),
            Entries::Many(tree) => tree.range(..end).next_back(),
        };
        found.filter(|&&it| it >= entry(key, range.start)).map(|&it| Point(it as u32))
    }

    pub(crate) fn insert(&mut self, key: K, point: Point) {
        let new = entry(key, point);
        match &mut self.entries {
            Entries::Few(sorted) => {
                sorted.binary_search(&new).unwrap_or_else(|place| {
                    sorted.insert(place, new);
                    place
                });
            }
            Entries::Many(tree) => _ = tree.insert(new),
        }
    }

    pub(crate) fn remove(&mut self, key: K, point: Point) {
        let old = entry(key, point);
        match &mut self.entries {
            Entries::Few(sorted) => {
                _ = sorted.binary_search(&old).map(|place| sorted.remove(place))
            }
            Entries::Many(tree) => _ = tree.remove(&old),
        }
    }
}

/// The part of one block that a forward walk passed through.
pub(crate) struct Stretch {
    pub(crate) block: BlockId,
    pub(crate) points: Range<Point>,
    /// Whether the walk came in from a predecessor.
    pub(crate) from_top: bool,
    /// What stopped the walk, which is `points.end`. Otherwise it went on to the successors.
    pub(crate) stop: Option<Point>,
}

pub(crate) type Points = SmallVec<[Point; 2]>;

/// The blocks that walks in one direction have entered. Walks that share one do not repeat each
/// other's work.
#[derive(Clone, Copy)]
pub(crate) struct Trail(u32);

pub(crate) struct Flow {
    ranges: SecondaryMap<BlockId, Range<u32>>,
    /// The last trail that entered each block: going forward, and going backward.
    entered: SecondaryMap<BlockId, [u32; 2]>,
    trails: u32,
    budget: usize,
}

impl Flow {
    pub(crate) fn new(function: &Editor) -> Self {
        let (mut ranges, mut entered) = (SecondaryMap::with_default(0..0), SecondaryMap::new());
        ranges.resize(function.body.block_id_bound());
        entered.resize(function.body.block_id_bound());
        let mut start = 0;
        for &block in function.cfg.reverse_postorder() {
            let end = start + function.body[block].insts().len() as u32;
            ranges[block] = std::mem::replace(&mut start, end)..end;
        }
        let budget = FREE_VISITS + VISITS_PER_INST * function.order.len();
        Self { ranges, entered, trails: 0, budget }
    }

    /// The indices of the block's instructions in [`Editor::order`].
    pub(crate) fn indices(&self, block: BlockId) -> Range<u32> {
        self.ranges[block].clone()
    }

    fn points(&self, block: BlockId) -> Range<Point> {
        Point::retain_before(self.ranges[block].start)..Point::retain_before(self.ranges[block].end)
    }

    pub(crate) fn new_trail(&mut self) -> Trail {
        self.trails += 1;
        Trail(self.trails)
    }

    /// Whether the trail enters `block` for the first time. `None` if the budget is spent.
    fn enter(&mut self, block: BlockId, direction: usize, trail: Trail) -> Option<bool> {
        self.budget = self.budget.checked_sub(1)?;
        Some(std::mem::replace(&mut self.entered[block][direction], trail.0) != trail.0)
    }

    /// Follows every path from `start` to the first point that `first_in` finds, and reports the
    /// stretches on the way. `None` if a path returns or unwinds first, or `visit` refuses one.
    pub(crate) fn forward(
        &mut self,
        function: &Editor,
        (start, trail): (Point, Trail),
        first_in: impl Fn(Range<Point>) -> Option<Point>,
        mut visit: impl FnMut(Stretch) -> Option<()>,
    ) -> Option<()> {
        let block = function.block_of(start.inst(function));
        let mut pending: SmallVec<[_; 8]> = smallvec::smallvec![(block, Some(start.next()))];
        while let Some((block, start)) = pending.pop() {
            let whole = self.points(block);
            let from = start.unwrap_or(whole.start);
            let stop = first_in(from..whole.end);
            let points = from..stop.unwrap_or(whole.end);
            visit(Stretch { block, points, from_top: start.is_none(), stop })?;
            if stop.is_some() {
                continue;
            }
            match function.body[function.body.terminator(block)?].op {
                Op::Br | Op::Switch | Op::Invoke(_) | Op::Unreachable | Op::CatchRet => {}
                Op::CatchSwitch { unwinds_to_caller: false } | Op::IndirectBr | Op::CallBr(_) => {}
                Op::CleanupRet if function.body.successors(block).next().is_some() => {}
                _ => return None,
            }
            for next in function.body.successors(block) {
                if self.enter(next, 0, trail)? {
                    pending.push((next, None));
                }
            }
        }
        Some(())
    }

    /// Follows every path back from `start` to the first point that `last_in` finds, and reports
    /// those. `None` if a path reaches the entry first, or `visit` refuses a point.
    pub(crate) fn backward(
        &mut self,
        function: &Editor,
        (start, trail): (Point, Trail),
        last_in: impl Fn(Range<Point>) -> Option<Point>,
        mut visit: impl FnMut(Point) -> Option<()>,
    ) -> Option<()> {
        let block = function.block_of(start.inst(function));
        let mut pending: SmallVec<[_; 8]> = smallvec::smallvec![(block, start)];
        while let Some((block, end)) = pending.pop() {
            if let Some(stop) = last_in(self.points(block).start..end) {
                visit(stop)?;
                continue;
            }
            if block == function.body.entry() {
                return None;
            }
            for &previous in function.cfg.predecessors(block) {
                if self.enter(previous, 1, trail)? && function.cfg.is_reachable(previous) {
                    pending.push((previous, self.points(previous).end));
                }
            }
        }
        Some(())
    }
}

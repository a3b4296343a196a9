//! The step limit, and proofs that a run never ends.
//!
//! A run is deterministic, so one that comes back to a state stays in that cycle. After Brent, a
//! snapshot is taken each time that the number of steps has doubled, and compared at every back
//! edge and function entry. A function that is entered with the arguments and memory of one of its
//! own live activations repeats in the same way, only deeper.
//!
//! Of a loop's registers, only those count that can steer it. So a wide counter that is merely
//! carried along does not hide the cycle.

use irvet_ir::{AttrKind, BinOp, BlockId, Body, Cfg, GlobalId, InstId, MdKind, MdValue, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::EdgeIndex;
use crate::machine::Frame;
use crate::{
    Bytes, Cell, ClaimSite, Fault, Limit, Liveness, Location, Machine, ObjectId, Role, Stop,
};

/// Most runs end within this many steps, and so never pay for a snapshot.
const GRACE: u64 = 128;
/// No snapshot is taken of more memory than this.
const LARGEST_SNAPSHOT: u64 = 1 << 16;
/// An operation on this many bytes counts as one step.
const BYTES_PER_STEP: u64 = 32;

/// How a program fails to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cycle {
    Loop,
    Recursion,
    /// A function of the outside world never returns.
    Outside,
}

#[derive(Default)]
pub(crate) struct Progress {
    /// The number of steps from which on back edges and calls must call [`Machine::checkpoint`].
    pub(crate) checkpoint: u64,
    /// Counts acts that make an endless loop legal.
    pub(crate) effects: u64,
    /// The number of steps at the last event.
    since: u64,
    snapshot: Option<Snapshot>,
    /// For the loop around each back edge, the registers that can steer it.
    steering: FxHashMap<(GlobalId, EdgeIndex), Vec<usize>>,
}

struct Snapshot {
    expires: u64,
    depth: usize,
    serial: u64,
    /// `None` for the function's entry.
    edge: Option<EdgeIndex>,
    /// Whether the frame has taken another back edge since.
    has_other_loop: bool,
    cells: Vec<Cell>,
    objects: Vec<(ObjectId, Liveness, Bytes)>,
    decisions: usize,
    effects: u64,
}

impl Machine<'_> {
    /// Notes an event that the outside can observe, after which no earlier state can recur.
    pub fn note_progress(&mut self) {
        let probe_from = if self.role == Role::Standalone { u64::MAX } else { self.steps + GRACE };
        self.progress.checkpoint = probe_from.min(self.limits.steps);
        (self.progress.since, self.progress.snapshot) = (self.steps, None);
    }

    /// Counts work on `bytes` bytes.
    #[inline]
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), Stop> {
        self.steps += bytes.min(self.limits.memory) / BYTES_PER_STEP;
        if self.steps > self.limits.steps { Err(Stop::Limit(Limit::Steps)) } else { Ok(()) }
    }

    /// The top frame has just taken the back edge `edge`, or has just been entered.
    #[cold]
    pub(crate) fn checkpoint(&mut self, edge: Option<EdgeIndex>) -> Result<(), Stop> {
        if self.steps >= self.limits.steps {
            return Err(Stop::Limit(Limit::Steps));
        }
        let depth = self.frames.len() - 1;
        let mut expires = 2 * self.steps - self.progress.since;
        if let Some(mut old) = self.progress.snapshot.take() {
            let is_live =
                self.frames.get(old.depth).is_some_and(|frame| frame.serial == old.serial);
            let is_same_place = match edge {
                Some(_) => old.depth == depth && old.edge == edge,
                None => {
                    old.edge.is_none()
                        && is_live
                        && self.frames[old.depth].callee == self.frame().callee
                }
            };
            if is_live && is_same_place && self.is_repeated(&old) {
                return Err(self.judge_cycle(&old));
            }
            old.has_other_loop |= old.depth == depth && !is_same_place;
            if self.steps < old.expires {
                if is_live {
                    self.progress.snapshot = Some(old);
                    return Ok(());
                }
                expires = old.expires;
            }
        }
        if self.memory.used > LARGEST_SNAPSHOT {
            self.progress.checkpoint = self.limits.steps;
            return Ok(());
        }
        if let Some(edge) = edge {
            self.find_steering(edge);
        }
        let changeable = self
            .memory
            .objects
            .iter()
            .filter(|(_, object)| !object.is_constant && object.liveness != Liveness::Dead);
        self.progress.snapshot = Some(Snapshot {
            expires,
            depth,
            serial: self.frame().serial,
            edge,
            has_other_loop: false,
            cells: self.frame_state(edge).copied().collect(),
            objects: changeable
                .map(|(id, object)| (id, object.liveness, object.bytes.clone()))
                .collect(),
            decisions: self.decisions,
            effects: self.progress.effects,
        });
        Ok(())
    }

    fn find_steering(&mut self, edge: EdgeIndex) {
        let (code, program) = (self.running().0, self.program);
        let body = self.module.body(code.function);
        let registers = |inst: InstId| {
            let first = code.register(inst.into()) as usize;
            first..first + program.cell_count(body[inst].ty).unwrap_or(0)
        };
        self.progress.steering.entry((code.function, edge)).or_insert_with(|| {
            steering(body, code.edges[edge as usize].block)
                .into_iter()
                .flat_map(registers)
                .collect()
        });
    }

    /// The registers that can steer the loop around `edge`, or else the arguments.
    fn frame_state(&self, edge: Option<EdgeIndex>) -> impl Iterator<Item = &Cell> {
        let (code, base) = self.running();
        let (registers, args): (&[usize], &[Cell]) = match edge {
            Some(edge) => (&self.progress.steering[&(code.function, edge)], &[]),
            None => (&[], &self.args[self.frame().args_at as usize..]),
        };
        registers.iter().map(move |register| &self.registers[base + register]).chain(args)
    }

    /// Objects that are younger than the snapshot do not count: if nothing older has changed,
    /// nothing leads to them.
    fn is_repeated(&self, old: &Snapshot) -> bool {
        // A register that this run has not written yet may name an origin of an earlier run.
        let object = |cell: &Cell| self.memory.origins.get(cell.origin).map(|origin| origin.object);
        let is_same = |(a, b): (&Cell, &Cell)| {
            a == b || Cell { origin: b.origin, ..*a } == *b && object(a) == object(b)
        };
        let is_unchanged = |(id, liveness, bytes): &(ObjectId, Liveness, Bytes)| {
            self.memory.objects[*id].liveness == *liveness
                && self.memory.objects[*id].bytes == *bytes
        };
        old.decisions == self.decisions
            && old.cells.iter().zip(self.frame_state(old.edge)).all(is_same)
            && old.cells.len() == self.frame_state(old.edge).count()
            && old.objects.iter().all(is_unchanged)
    }

    /// LangRef, `mustprogress`: a function with it may not spin itself, but its callees may.
    fn judge_cycle(&self, old: &Snapshot) -> Stop {
        let mut promises = self.frames[old.depth..]
            .iter()
            .map(|frame| self.promise(frame, AttrKind::MustProgress));
        let claim = match self.role.is_source() {
            true => promises.find_map(|promise| promise),
            false => promises.reduce(Option::and).flatten(),
        };
        let claim = claim.or_else(|| self.loop_promise(old));
        match claim.filter(|_| old.effects == self.progress.effects) {
            Some(claim) => Fault::broken(claim).into(),
            None => self.end_program(Stop::Hang(if old.edge.is_some() {
                Cycle::Loop
            } else {
                Cycle::Recursion
            })),
        }
    }

    /// The `llvm.loop.mustprogress` that the top frame's endless loop breaks. A source is held to
    /// any in a running function, since one may stand on a loop around this one or around a call.
    fn loop_promise(&self, old: &Snapshot) -> Option<ClaimSite> {
        let (module, at) = (self.module, self.location()?);
        let says_must_progress = |property: MdValue| {
            let name = property.as_node().and_then(|node| module[node].elements().first());
            matches!(name, Some(&MdValue::String(name)) if module.cx[name] == "llvm.loop.mustprogress")
        };
        let is_marked = |at: &Location| {
            at.inst(module)
                .metadata
                .get(MdKind::Loop)
                .is_some_and(|node| module[node].values().any(says_must_progress))
        };
        let latch = match self.role.is_source() {
            true => (self.frames.iter().filter_map(Frame::location))
                .flat_map(|at| {
                    module.body(at.function).inst_ids().map(move |inst| Location { inst, ..at })
                })
                .find(is_marked),
            false => {
                Some(at).filter(|at| old.edge.is_some() && !old.has_other_loop && is_marked(at))
            }
        };
        latch.map(|latch| ClaimSite::metadata(latch, MdKind::Loop))
    }
}

/// The instructions on the cycles through `header` whose values a branch, access, call or division
/// on those cycles depends on.
fn steering(body: &Body, header: BlockId) -> Vec<InstId> {
    fn reached<I: Iterator<Item = BlockId>>(
        from: BlockId,
        next: impl Fn(BlockId) -> I,
    ) -> FxHashSet<BlockId> {
        let (mut seen, mut work) = (FxHashSet::from_iter([from]), vec![from]);
        while let Some(block) = work.pop() {
            work.extend(next(block).filter(|&next| seen.insert(next)));
        }
        seen
    }
    let cfg = Cfg::new(body);
    let ahead = reached(header, |block| body.successors(block));
    let cycles = &reached(header, |block| cfg.predecessors(block).iter().copied()) & &ahead;
    let is_on_cycle =
        |inst: &InstId| body.block_of(*inst).is_some_and(|block| cycles.contains(&block));
    let only_computes = |inst: &InstId| match body[*inst].op {
        Op::Binary(op) => !matches!(op, BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem),
        ref op => matches!(
            op,
            Op::Phi | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Gep(_) | Op::FNeg
        ),
    };
    let mut work: Vec<InstId> =
        body.inst_ids().filter(|inst| is_on_cycle(inst) && !only_computes(inst)).collect();
    let (mut seen, mut steering) = (FxHashSet::default(), Vec::new());
    while let Some(user) = work.pop() {
        let operands = body[user].operands.iter().filter_map(|operand| operand.as_inst());
        for operand in operands.filter(|operand| is_on_cycle(operand) && seen.insert(*operand)) {
            steering.push(operand);
            work.push(operand);
        }
    }
    steering
}

//! `initializes`, for the first 128 bytes of a parameter.
//!
//! The state is the set of bytes that every run writes, by a plain store, before it reads them or
//! returns; it joins to the intersection. A forward walk keeps the bytes that are written so far.
//! At a `ret`, or at a use that may do anything, the answer shrinks to those. A callee's bytes count
//! only for a `call`: if an `invoke` unwinds they may be unwritten, and the function goes on.

use cranelift_entity::EntityRef;
use irvet_analysis::pointer::{BlockAccess, PointerUses, has_fixed_size};
use irvet_ir::attr::ModRef;
use irvet_ir::{AttrPosition, CallOperand, InstId, Op, ParamId, Use};

use super::PointerUsage;
use crate::program::{Function, Place, Position, is_copied};
use crate::solver::{Deduction, Lattice, Solver};

/// One bit for each byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ByteSet(u128);

impl ByteSet {
    fn span(start: i64, end: i64) -> u128 {
        let below = |bound: i64| !u128::MAX.unbounded_shl(bound.clamp(0, 128) as u32);
        below(end) & !below(start)
    }

    pub(crate) fn ranges(self) -> impl Iterator<Item = std::ops::Range<i64>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let start = Some(rest.trailing_zeros()).filter(|_| rest != 0)?;
            let end = start + (rest >> start).trailing_ones();
            rest &= u128::MAX.unbounded_shl(end);
            Some(start.into()..end.into())
        })
    }
}

impl Lattice for ByteSet {
    fn best() -> Self {
        Self(u128::MAX)
    }

    fn join(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    fn is_worst(&self) -> bool {
        self.0 == 0
    }
}

/// What an instruction does with the parameter's bytes.
#[derive(Clone, Copy, Default)]
struct Event {
    /// These must have been written before.
    needs: u128,
    writes: u128,
}

const ANYTHING: Event = Event { needs: u128::MAX, writes: 0 };

pub(crate) struct Initializes;

impl Deduction for Initializes {
    type Key = Position;
    type State = ByteSet;

    fn update(solver: &mut Solver, position: Position, _: ByteSet) -> ByteSet {
        let Place::Param(function, param) = solver.program.place(position) else {
            return ByteSet(0);
        };
        let function = &solver.program[function];
        if !solver.get::<PointerUsage>(position).access.contains(ModRef::WRITE)
            || function.traits.calls_returns_twice
        {
            return ByteSet(0);
        }
        let flow = &function.flow;
        let mut events = Vec::new();
        for (at, offset) in PointerUses::of(flow, param.into()) {
            if solver.is_live(function.site(at.user)) {
                events.push((at.user, event(solver, function, at, offset)));
            }
        }
        let written = events.iter().fold(0, |all, (_, event)| all | event.writes);
        if written == 0 {
            return ByteSet(0);
        }
        events.extend(function.rets.iter().map(|&ret| (ret, ANYTHING)));
        events.sort_by_key(|&(inst, _)| (flow.cfg.rank(flow.block(inst)), flow.index(inst)));
        ByteSet(walk(solver, function, &events, written))
    }
}

/// `events` are in reverse postorder.
fn walk(
    solver: &mut Solver,
    function: &Function,
    mut events: &[(InstId, Event)],
    mut answer: u128,
) -> u128 {
    let flow = &function.flow;
    let mut at_end = vec![u128::MAX; flow.body.block_id_bound()];
    // An edge back to a dominator brings at least what was written there before. These are the
    // starts of the other edges that lead back.
    let mut irreducible = Vec::new();
    for &block in flow.cfg.reverse_postorder() {
        let mut written = if block == flow.body.entry() { 0 } else { u128::MAX };
        for &from in flow.cfg.predecessors(block) {
            if !solver.is_edge_live(function, from, block) {
                continue;
            } else if !flow.retreats(from, block) {
                written &= at_end[from.index()];
            } else if !flow.dominators.dominates(block, from) {
                irreducible.push(from);
            }
        }
        let here = events.iter().take_while(|(inst, _)| flow.block(*inst) == block).count();
        // One instruction may use the pointer twice, and read by one use before it writes by the other.
        for uses in events.split_off(..here).unwrap_or_default().chunk_by(|a, b| a.0 == b.0) {
            answer &=
                uses.iter().fold(u128::MAX, |kept, (_, event)| kept & (written | !event.needs));
            written |= uses.iter().fold(0, |all, (_, event)| all | event.writes);
        }
        if answer == 0 {
            return 0;
        }
        at_end[block.index()] = written;
    }
    irreducible.into_iter().fold(answer, |answer, from| answer & at_end[from.index()])
}

fn event(solver: &mut Solver, function: &Function, at: Use, offset: Option<i64>) -> Event {
    let (program, module) = (solver.program, solver.program.module);
    let (site, inst) = (function.site(at.user), &function.flow.body[at.user]);
    let bytes =
        |len: u64| offset.map(|start| ByteSet::span(start, start.saturating_add_unsigned(len)));
    let ty =
        function.flow.body.accessed_type(&module.cx, inst).filter(|&ty| has_fixed_size(module, ty));
    let accessed = ty.and_then(|ty| bytes(module.layout.store_size(ty)));
    match (&inst.op, at.operand) {
        (Op::ICmp(_), _) => Event::default(),
        (Op::Load(_), _) => Event { needs: accessed.unwrap_or(u128::MAX), writes: 0 },
        (Op::Store(access), 1) if !inst.is_volatile() && access.atomic.is_none() => {
            // The padding of an aggregate is not written.
            let is_whole = ty.is_some_and(|ty| !module.cx[ty].is_aggregate());
            Event { needs: 0, writes: accessed.filter(|_| is_whole).unwrap_or(0) }
        }
        (Op::Call(call), operand) => {
            let Some(CallOperand::Arg(index)) = call.operand_role(operand as usize) else {
                return ANYTHING;
            };
            if let (Some(block), 0) =
                (BlockAccess::of(module, inst).filter(|block| !block.is_volatile), index)
            {
                return Event { needs: 0, writes: block.bytes.and_then(bytes).unwrap_or(0) };
            }
            let (call, usage) = (program.call(site), solver.argument_usage(site, index));
            let sets = || call.attr_sets(AttrPosition::Param(index));
            let (Some(offset @ 0..128), false) = (offset, sets().any(is_copied)) else {
                return ANYTHING;
            };
            let param = ParamId::from_u32(index);
            let callee = call
                .target
                .and_then(|(global, _)| program.function_of(global))
                .map(|id| &program[id]);
            let writes = match callee {
                Some(callee) if callee.is_exact && callee.flow.body.contains(param.into()) => {
                    solver.get::<Initializes>(callee.param(param)).0
                }
                Some(_) => 0,
                None => sets()
                    .flat_map(|set| set.initializes())
                    .fold(0, |all, range| all | ByteSet::span(range.start, range.end)),
            } << offset;
            let is_idle =
                usage.access.is_empty() && usage.captures == irvet_ir::attr::Captures::NONE;
            Event { needs: if is_idle { 0 } else { !writes }, writes }
        }
        _ => ANYTHING,
    }
}

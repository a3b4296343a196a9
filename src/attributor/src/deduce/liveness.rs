//! Liveness of functions, blocks and edges, known undefined behaviour, and `noreturn`.
//!
//! A block's state is how far into it control may get, and by which edges it may leave. The best
//! state is "never entered". Control stops before an instruction that is undefined for every value
//! that its operands may have, and after a call that never returns. A block is live relative to
//! its function's entry; whether the function is called at all is [`Uncalled`].
//!
//! This is sound by induction on a run: its first step outside the live code would start from a
//! live instruction, with operands among their potential values, which the update allows for.

use bstr::ByteSlice;
use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_ir::{AttrKind, BlockId, CallSite, InstId, Op, Value};

use super::calls::Callee;
use super::{NoUnwind, Potential, Property, Values};
use crate::program::{BlockKey, FuncId, Function, Leaving, Reason, Site, Stop, Tested};
use crate::solver::{Deduction, Lattice, Solver};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reach {
    pub(crate) is_entered: bool,
    /// How many of the block's instructions may run, or [`Reach::WHOLE`].
    executed: u32,
    pub(crate) exits: Exits,
}

impl Reach {
    const WHOLE: u32 = u32::MAX;
    const FREE: Self = Self { is_entered: true, executed: Self::WHOLE, exits: Exits::All };

    /// The instructions of the block that may run, and the others.
    #[inline]
    pub(crate) fn split(self, insts: &[InstId]) -> (&[InstId], &[InstId]) {
        insts.split_at(insts.len().min(self.executed as usize))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exits {
    /// The first places are filled first.
    Only([Option<BlockId>; 3]),
    All,
}

impl Exits {
    const NONE: Self = Self::Only([None; 3]);

    pub(crate) fn contains(self, block: BlockId) -> bool {
        match self {
            Self::Only(blocks) => blocks.contains(&Some(block)),
            Self::All => true,
        }
    }

    fn with(self, block: BlockId) -> Self {
        let Self::Only(mut blocks) = self else { return self };
        match blocks.iter_mut().find(|place| place.is_none_or(|own| own == block)) {
            Some(place) => *place = Some(block),
            None => return Self::All,
        }
        Self::Only(blocks)
    }
}

impl Lattice for Reach {
    const WORST: Option<Self> = Some(Self::FREE);
    fn best() -> Self {
        Self { is_entered: false, executed: 0, exits: Exits::NONE }
    }

    fn join(self, old: Self) -> Self {
        let exits = match self.exits {
            Exits::Only(blocks) => blocks.into_iter().flatten().fold(old.exits, Exits::with),
            Exits::All => Exits::All,
        };
        Self {
            is_entered: self.is_entered | old.is_entered,
            executed: self.executed.max(old.executed),
            exits,
        }
    }

    fn is_worst(&self) -> bool {
        self.exits == Exits::All
    }
}

pub(crate) struct BlockReach;

impl Deduction for BlockReach {
    type Key = BlockKey;
    type State = Reach;

    fn update(solver: &mut Solver, key: BlockKey, old: Reach) -> Reach {
        let (function, block) = solver.program.block(key);
        let flow = &function.flow;
        let is_entered = old.is_entered
            || block == flow.body.entry()
            || flow
                .cfg
                .predecessors(block)
                .iter()
                .any(|&from| solver.is_edge_live(function, from, block));
        if !is_entered {
            return old;
        }
        // States only get worse, so what control has passed before, it passes again.
        let (leaving, stops) = function.stops.of(block);
        let passed = stops.partition_point(|stop| stop.index + 1 < old.executed);
        for &Stop { index, reason } in &stops[passed..] {
            let (stops_here, executed) = match reason {
                Reason::Operand { operand, forbids_zero } => {
                    let values = defined_values(solver, function, operand);
                    let is_zero = || values.is_zero(&flow.module.cx);
                    (values == Potential::Nothing || forbids_zero && is_zero(), index)
                }
                Reason::Body(callee) => (solver.get::<NoReturn>(callee), index + 1),
                Reason::Call(call) => (solver.call_has::<NoReturn>(function.site(call)), index + 1),
            };
            if stops_here {
                return Reach { is_entered, executed, exits: Exits::NONE };
            }
        }
        let exits = match leaving {
            Leaving::Freely => Exits::All,
            Leaving::Branch { condition, then, otherwise } => {
                match defined_values(solver, function, condition) {
                    Potential::Ints(set) => {
                        Exits::NONE.with(if set.contains(1) { then } else { otherwise })
                    }
                    _ => Exits::All,
                }
            }
            Leaving::Through(terminator) => exits(solver, function, terminator),
        };
        Reach { is_entered, executed: Reach::WHOLE, exits }
    }
}

/// The leader is asked first, which mostly spares a look at the operand's own position.
#[inline]
fn defined_values(solver: &mut Solver, function: &Function, operand: Tested) -> Potential {
    let [position, leader] = operand.positions(function);
    match solver.get::<Values>(leader).defined() {
        values if values == Potential::Anything || leader == position => values,
        _ => solver.get::<Values>(position).defined(),
    }
}

fn exits(solver: &mut Solver, function: &Function, terminator: InstId) -> Exits {
    let (cx, inst) = (&solver.program.module.cx, &function.flow.body[terminator]);
    match (&inst.op, &inst.operands[..]) {
        (Op::Switch, &[_, Value::Block(default), ..]) => {
            let Potential::Ints(set) =
                solver.get::<Values>(function.operand(terminator, 0)).defined()
            else {
                return Exits::All;
            };
            let number = |case: Value| cx[case.as_const()?].as_int()?.to_u64();
            let cases = inst
                .cases()
                .filter(|&(case, _)| number(case).is_none_or(|case| set.contains(case)));
            let is_covered = set.count() == cases.clone().count() as u128;
            cases
                .map(|(_, to)| to)
                .chain((!is_covered).then_some(default))
                .fold(Exits::NONE, Exits::with)
        }
        (Op::Invoke(_), &[.., Value::Block(normal), Value::Block(handler)]) => {
            let site = function.site(terminator);
            let returns = !solver.call_has::<NoReturn>(site);
            match (returns, catches_faults(function) || !solver.call_has::<NoUnwind>(site)) {
                (true, true) => Exits::All,
                (true, false) => Exits::NONE.with(normal),
                (false, true) => Exits::NONE.with(handler),
                (false, false) => Exits::NONE,
            }
        }
        _ => Exits::All,
    }
}

/// Structured exception handling catches hardware faults, which `nounwind` does not rule out.
fn catches_faults(function: &Function) -> bool {
    let module = function.flow.module;
    let personality = function.definition.personality.and_then(|id| module.cx[id].as_global());
    personality.is_some_and(|global| {
        matches!(
            module.name(global).as_bytes(),
            b"__C_specific_handler" | b"_except_handler3" | b"_except_handler4"
        )
    })
}

/// No `ret` of the function is live.
pub(crate) struct NoReturn;

impl Deduction for NoReturn {
    type Key = FuncId;
    type State = bool;

    fn update(solver: &mut Solver, function: FuncId, _: bool) -> bool {
        let function = &solver.program[function];
        // Such a function returns a second time by `longjmp`, and not through a `ret`.
        !function.attrs.has(AttrKind::ReturnsTwice)
            && function.rets.iter().all(|&ret| !solver.is_live(function.site(ret)))
    }
}

impl Property for NoReturn {
    const ATTRIBUTE: Option<AttrKind> = Some(AttrKind::NoReturn);

    fn is_broken_by(inst: &irvet_ir::Inst) -> bool {
        inst.op == Op::Ret
    }

    fn is_implied(_: &mut Solver, _: Site, _: CallSite, _: Callee) -> bool {
        false
    }
}

/// No live code calls the function.
pub(crate) struct Uncalled;

impl Deduction for Uncalled {
    type Key = FuncId;
    type State = bool;

    fn update(solver: &mut Solver, function: FuncId, _: bool) -> bool {
        let function = &solver.program[function];
        !function.is_open && !function.callers.iter().any(|&call| solver.may_run(call))
    }
}

/// Settles the liveness of everything, callers first. Gives the positions of the live instructions.
pub(crate) fn find_live_code(solver: &mut Solver) -> FixedBitSet {
    let program = solver.program;
    let mut live = FixedBitSet::with_capacity(program.position_count());
    for function in program.bottom_up.iter().rev().map(|&id| &program[id]) {
        let (flow, body) = (&function.flow, function.flow.body);
        live.insert_range(function.results());
        let unreachable = body.blocks().iter().filter(|&&block| !flow.cfg.is_reachable(block));
        for &block in flow.cfg.reverse_postorder().iter().chain(unreachable) {
            let reach = solver.reach(function, block);
            if reach.executed != Reach::WHOLE {
                let (_, dead) = reach.split(body[block].insts());
                dead.iter().for_each(|&inst| live.remove(function.result(inst).index()));
            }
        }
    }
    live
}

impl Solver<'_> {
    #[inline]
    pub(crate) fn reach(&mut self, function: &Function, block: BlockId) -> Reach {
        if !function.flow.cfg.is_reachable(block) {
            Reach::best()
        } else if self.is_structural {
            Reach::FREE
        } else {
            self.get::<BlockReach>(function.block_key(block))
        }
    }

    /// Whether `site` may run, once its function has been entered.
    #[inline]
    pub(crate) fn is_live(&mut self, site: Site) -> bool {
        let function = &self.program[site.function];
        if let Some(live) = &self.live {
            return live.contains(function.result(site.inst).index());
        }
        if self.is_structural {
            return function.flow.is_reachable(site.inst);
        }
        let executed = self.reach(function, function.flow.block(site.inst)).executed;
        executed == Reach::WHOLE || function.flow.index(site.inst) < executed
    }

    /// The instructions of `block` that may run.
    #[inline]
    pub(crate) fn executed<'m>(&mut self, function: &Function<'m>, block: BlockId) -> &'m [InstId] {
        self.reach(function, block).split(function.flow.body[block].insts()).0
    }

    #[inline]
    pub(crate) fn is_edge_live(&mut self, function: &Function, from: BlockId, to: BlockId) -> bool {
        self.reach(function, from).exits.contains(to)
    }

    #[inline]
    pub(crate) fn is_called(&mut self, function: FuncId) -> bool {
        self.is_structural || !self.get::<Uncalled>(function)
    }

    /// Whether `site` may run at all.
    #[inline]
    pub(crate) fn may_run(&mut self, site: Site) -> bool {
        self.is_called(site.function) && self.is_live(site)
    }
}

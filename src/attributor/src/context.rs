//! What the must-be-executed context says at each position.
//!
//! Callees are explored before their callers, so that a call needs of its arguments whatever the
//! callee's body is sure to need. A call that closes a cycle learns only from attributes. Functions
//! of which neither waits for the other are explored side by side.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;
use irvet_analysis::Demand;
use irvet_analysis::explorer::{self, Findings, Point, Surroundings};
use irvet_ir::{AttrKind, BlockId, InstId, Intrinsic, ParamId};

use crate::deduce::{NoFree, NoSync, NoUnwind, WillReturn, finite_loops};
use crate::program::{FuncId, Function, Place, Position, Program, is_copied};
use crate::solver::Solver;

pub(crate) struct Context {
    demands: Vec<Demand>,
    may_be_freed: FixedBitSet,
    /// The parameters whose objects their functions leave live.
    spared: FixedBitSet,
}

impl Context {
    /// For an operand, this is about the value before the call's attributes are applied.
    #[inline]
    pub(crate) fn demand(&self, position: Position) -> Demand {
        self.demands[position.index()]
    }

    /// Whether an object may be freed on the way to `position` from the positions that feed it.
    #[inline]
    pub(crate) fn may_be_freed(&self, position: Position) -> bool {
        self.may_be_freed.contains(position.index())
    }
}

/// What calls and loops do, as far as it can be told without any context.
struct Behaviour {
    /// Each of these holds the positions of calls.
    returns: FixedBitSet,
    may_free: FixedBitSet,
    /// The keys of the blocks that head a loop that ends.
    ends: FixedBitSet,
}

impl Behaviour {
    fn new(program: &Program) -> Self {
        let calls = || FixedBitSet::with_capacity(program.position_count());
        let mut found = Self {
            returns: calls(),
            may_free: calls(),
            ends: FixedBitSet::with_capacity(program.block_count()),
        };
        let mut solver = Solver::structural(program);
        for function in program.bottom_up.iter().map(|&id| &program[id]) {
            // Whatever a function that will return calls, comes back.
            let will_return = function.attrs.has(AttrKind::WillReturn);
            for call in &function.calls {
                let (site, position) = (call.site, program.result(call.site).index());
                let returns = (will_return || solver.call_has::<WillReturn>(site))
                    && solver.call_has::<NoUnwind>(site);
                found.returns.set(position, returns);
                let keeps = solver.call_has::<NoFree>(site) && solver.call_has::<NoSync>(site);
                found
                    .may_free
                    .set(position, !keeps || call.intrinsic == Some(Intrinsic::StackRestore));
            }
            let headers = match will_return {
                true => function.flow.body.blocks().to_vec(),
                false => finite_loops(&mut solver, function),
            };
            found.ends.extend(headers.into_iter().map(|header| function.block_key(header).index()));
        }
        found
    }
}

pub(crate) fn explore(program: &Program) -> Context {
    let count = program.position_count();
    let mut context = Context {
        demands: vec![Demand::NONE; count],
        may_be_freed: FixedBitSet::with_capacity(count),
        spared: FixedBitSet::with_capacity(count),
    };
    let behaviour = Behaviour::new(program);
    // One more than the highest level among the callees that come earlier.
    let mut levels = SecondaryMap::<FuncId, u32>::with_capacity(program.functions.len());
    for &id in &program.bottom_up {
        let callees = program[id].calls.iter().filter_map(|call| call.body);
        levels[id] = 1 + callees.map(|callee| levels[callee]).max().unwrap_or(0);
    }
    let mut order = program.bottom_up.clone();
    order.sort_by_key(|&id| levels[id]);
    for level in order.chunk_by(|&a, &b| levels[a] == levels[b]) {
        let all_found = program.threads.map(level, |&id| {
            let function = &program[id];
            let mut found = Found {
                program,
                function,
                demands: Vec::with_capacity(function.flow.local_count()),
                freed: Vec::new(),
                spared: Vec::new(),
            };
            let mut calls = Calls { program, behaviour: &behaviour, context: &context, function };
            explorer::explore(&function.flow, &mut calls, &mut found);
            found
        });
        for found in all_found {
            for (position, demand) in found.demands {
                let known = &mut context.demands[position.index()];
                *known = known.and(demand);
            }
            context.may_be_freed.extend(found.freed.into_iter().map(Position::index));
            context.spared.extend(found.spared.into_iter().map(Position::index));
        }
    }
    context
}

struct Found<'p> {
    program: &'p Program<'p>,
    function: &'p Function<'p>,
    demands: Vec<(Position, Demand)>,
    freed: Vec<Position>,
    spared: Vec<Position>,
}

impl Found<'_> {
    /// The operands of intrinsics have no positions of their own.
    fn position(&self, point: Point) -> Option<Position> {
        match point {
            Point::Definition(local) => Some(self.function.local(local)),
            Point::Operand(at) => Some(self.function.operand_at(at))
                .filter(|&position| matches!(self.program.place(position), Place::Operand { .. })),
        }
    }
}

impl Findings for Found<'_> {
    fn holds(&mut self, point: Point, demand: Demand) {
        self.demands.extend(self.position(point).map(|position| (position, demand)));
    }

    fn may_be_freed(&mut self, point: Point) {
        self.freed.extend(self.position(point));
    }

    fn is_spared(&mut self, param: ParamId) {
        self.spared.push(self.function.param(param));
    }
}

struct Calls<'a, 'p> {
    program: &'p Program<'p>,
    behaviour: &'a Behaviour,
    context: &'a Context,
    function: &'p Function<'p>,
}

impl Calls<'_, '_> {
    /// The parameter that argument `index` becomes, if that is known and is no copy.
    fn param(&self, call: InstId, index: u32) -> Option<Position> {
        let call = self.function.call(call).filter(|call| !call.has_bundles)?;
        let (callee, param) = (&self.program[call.body?], ParamId::from_u32(index));
        (callee.flow.body.contains(param.into()) && !is_copied(callee.param_attrs(param)))
            .then(|| callee.param(param))
    }
}

impl Surroundings for Calls<'_, '_> {
    fn returns(&mut self, call: InstId) -> bool {
        self.behaviour.returns.contains(self.function.result(call).index())
    }

    fn may_free(&mut self, call: InstId) -> bool {
        self.behaviour.may_free.contains(self.function.result(call).index())
    }

    fn spares(&mut self, call: InstId, index: u32) -> bool {
        self.param(call, index).is_some_and(|param| self.context.spared.contains(param.index()))
    }

    fn demand(&mut self, call: InstId, index: u32) -> Demand {
        self.param(call, index).map_or(Demand::NONE, |param| self.context.demand(param))
    }

    fn ends(&mut self, header: BlockId) -> bool {
        self.behaviour.ends.contains(self.function.block_key(header).index())
    }
}

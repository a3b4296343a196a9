//! What the must-be-executed context says at each position.
//!
//! Callees are explored before their callers, so that a call needs of its arguments whatever the
//! callee's body is sure to need. A call that closes a cycle learns only from attributes.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_analysis::Demand;
use irvet_analysis::explorer::{self, Findings, Point, Surroundings};
use irvet_ir::{AttrKind, BlockId, InstId, Intrinsic, ParamId};

use crate::deduce::{NoFree, NoSync, NoUnwind, WillReturn, finite_loops};
use crate::program::{Function, Place, Position, Program, is_copied};
use crate::solver::Solver;

pub(crate) struct Context {
    demands: Vec<Demand>,
    may_be_freed: FixedBitSet,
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

pub(crate) fn explore(program: &Program) -> Context {
    let count = program.position_count();
    let mut context = Context {
        demands: vec![Demand::NONE; count],
        may_be_freed: FixedBitSet::with_capacity(count),
    };
    let mut solver = Solver::structural(program);
    let mut found = Found::default();
    for function in program.bottom_up.iter().map(|&id| &program[id]) {
        let mut calls =
            Calls { solver: &mut solver, context: &context, function, finite_loops: None };
        explorer::explore(&function.flow, &mut calls, &mut found);
        // The operands of intrinsics have no positions of their own.
        let position = |point| match point {
            Point::Definition(local) => Some(function.local(local)),
            Point::Operand(at) => Some(function.operand_at(at))
                .filter(|&position| matches!(program.place(position), Place::Operand { .. })),
        };
        for (point, demand) in found.demands.drain(..) {
            if let Some(known) = position(point).map(|at| &mut context.demands[at.index()]) {
                *known = known.and(demand);
            }
        }
        context
            .may_be_freed
            .extend(found.freed.drain(..).filter_map(position).map(Position::index));
    }
    context
}

#[derive(Default)]
struct Found {
    demands: Vec<(Point, Demand)>,
    freed: Vec<Point>,
}

impl Findings for Found {
    fn holds(&mut self, point: Point, demand: Demand) {
        self.demands.push((point, demand));
    }

    fn may_be_freed(&mut self, point: Point) {
        self.freed.push(point);
    }
}

struct Calls<'a, 'p> {
    solver: &'a mut Solver<'p>,
    context: &'a Context,
    function: &'p Function<'p>,
    finite_loops: Option<Vec<bool>>,
}

impl Surroundings for Calls<'_, '_> {
    fn returns(&mut self, call: InstId) -> bool {
        let site = self.function.site(call);
        // Whatever a function that will return calls, comes back.
        self.solver.call_has::<NoUnwind>(site)
            && (self.function.attrs.has(AttrKind::WillReturn)
                || self.solver.call_has::<WillReturn>(site))
    }

    fn may_free(&mut self, call: InstId) -> bool {
        let site = self.function.site(call);
        !self.solver.call_has::<NoFree>(site)
            || !self.solver.call_has::<NoSync>(site)
            || self.function.traits.restores_stack
                && self.solver.program.call(site).intrinsic() == Some(Intrinsic::StackRestore)
    }

    fn demand(&mut self, call: InstId, index: u32) -> Demand {
        let program = self.solver.program;
        let target = program.call(self.function.site(call)).target;
        let Some(callee) = target.and_then(|(global, _)| program.exact_body(global)) else {
            return Demand::NONE;
        };
        let (callee, param) = (&program[callee], ParamId::from_u32(index));
        if !callee.flow.body.contains(param.into()) || is_copied(callee.param_attrs(param)) {
            return Demand::NONE;
        }
        self.context.demand(callee.param(param))
    }

    fn ends(&mut self, header: BlockId) -> bool {
        self.function.attrs.has(AttrKind::WillReturn)
            || self.finite_loops.get_or_insert_with(|| finite_loops(self.solver, self.function))
                [header.index()]
    }
}

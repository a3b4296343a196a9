//! Returned values, underlying objects and instance uniqueness, which are one question: from
//! which values of its own function does a position come?
//!
//! The state is a small set that only grows. It looks through `phi`, `select`, `getelementptr`,
//! local memory and calls: a callee that returns its parameter yields the call's own argument. At a
//! function's return position it is the set of values that the function may return, and at the
//! operand of each `ret`, the part of that set which this `ret` returns.
//!
//! Each call site has a state of its own, since two calls of one callee pass different operands.
//! The solver visits it again only when the callee's set, or an argument's, has changed since that
//! site last looked.
//!
//! An instruction in a loop has many instances. An origin *is the same* as the position only if
//! the position is its latest instance, unmoved; or poison, which any value refines.

use irvet_ir::{CastOp, ConstKind, Flags, Op, ParamId, Value};
use tinyvec::ArrayVec;

use super::inputs::join_inputs;
use crate::program::{Place, Position, Program, Reaching, Site, is_copied};
use crate::solver::{Deduction, Lattice, Solver};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// A parameter, a constant, or an instruction that cannot be looked through.
    pub(crate) position: Position,
    pub(crate) is_same: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OriginSet {
    Few(ArrayVec<[Origin; 5]>),
    Many,
}

impl OriginSet {
    fn only(position: Position) -> Self {
        Self::Few(ArrayVec::from_array_len([Origin { position, is_same: true }; 5], 1))
    }

    pub(crate) fn listed(&self) -> Option<&[Origin]> {
        if let Self::Few(origins) = self { Some(origins) } else { None }
    }

    /// Whether all origins are known, and `accept` takes each.
    pub(crate) fn all(&self, accept: impl FnMut(Origin) -> bool) -> bool {
        self.listed().is_some_and(|origins| origins.iter().copied().all(accept))
    }

    /// The one value that the position always is.
    pub(crate) fn same(&self) -> Option<Position> {
        if let [Origin { position, is_same: true }] = self.listed()? {
            Some(*position)
        } else {
            None
        }
    }

    /// The parameter that the position always is, unless that points to a copy of the argument.
    pub(crate) fn same_param(&self, program: &Program) -> Option<ParamId> {
        passed_param(program, self.same()?)
    }

    fn keeping_same(mut self, mut stays_same: impl FnMut(Position) -> bool) -> Self {
        if let Self::Few(origins) = &mut self {
            origins
                .iter_mut()
                .for_each(|origin| origin.is_same = origin.is_same && stays_same(origin.position));
        }
        self
    }
}

fn passed_param(program: &Program, position: Position) -> Option<ParamId> {
    let Place::Param(function, param) = program.place(position) else { return None };
    (!is_copied(program[function].param_attrs(param))).then_some(param)
}

impl Lattice for OriginSet {
    fn best() -> Self {
        Self::Few(ArrayVec::new())
    }

    fn join(self, old: Self) -> Self {
        let (Self::Few(added), Self::Few(mut all)) = (self, old) else { return Self::Many };
        for origin in added {
            match all.iter().position(|own| own.position == origin.position) {
                Some(own) => all[own].is_same &= origin.is_same,
                None if all.try_push(origin).is_some() => return Self::Many,
                None => {}
            }
        }
        Self::Few(all)
    }

    fn is_worst(&self) -> bool {
        matches!(self, Self::Many)
    }
}

pub(crate) struct Origins;

impl Origins {
    /// Whether the instruction might have an origin other than itself.
    pub(crate) fn looks_through(program: &Program, site: Site) -> bool {
        match program.inst(site).op {
            Op::Phi | Op::Select | Op::Call(_) | Op::Invoke(_) | Op::Cast(CastOp::BitCast) => true,
            Op::Gep(_) => program[site.function]
                .flow
                .step(site.inst.into())
                .is_some_and(|(_, step)| step.offset == Some(0)),
            Op::Load(_) => program.objects.slot_of(site).is_some(),
            _ => false,
        }
    }
}

impl Deduction for Origins {
    type Key = Position;
    type State = OriginSet;

    #[inline]
    fn shortcut(solver: &mut Solver, position: Position) -> Option<OriginSet> {
        let program = solver.program;
        match program.place(position) {
            Place::Const(id) if program.module.cx[id].kind == ConstKind::Poison => {
                Some(OriginSet::best())
            }
            Place::Const(_) | Place::Param(..) => Some(OriginSet::only(position)),
            Place::Operand { value, .. } => Some(origins_of(solver, value)),
            Place::Inst(site) => {
                let is_own = !matches!(program.inst(site).op, Op::Gep(_))
                    && !Self::looks_through(program, site);
                is_own.then(|| OriginSet::only(position))
            }
            _ => None,
        }
    }

    fn update(solver: &mut Solver, position: Position, _: OriginSet) -> OriginSet {
        let program = solver.program;
        match program.place(position) {
            Place::Const(_) | Place::Param(..) => OriginSet::only(position),
            Place::Operand { value, .. } | Place::Guarded { value, .. } => {
                origins_of(solver, value)
            }
            Place::Return(function) => join_inputs(solver, origins_of, |solver, input| {
                solver.returned_values(function, input)
            }),
            Place::Slot(slot) => match &program.objects.slots[slot].contents {
                Some(contents) => of_memory(solver, contents),
                None => OriginSet::Many,
            },
            Place::Inst(site) => of_inst(solver, site).unwrap_or(OriginSet::only(position)),
        }
    }
}

fn origins_of(solver: &mut Solver, position: Position) -> OriginSet {
    if let Place::Inst(site) = solver.program.place(position)
        && solver.program[site.function].call(site.inst).is_some()
        && solver.is_current::<Origins>(position)
    {
        solver.work.visits_skipped += 1;
    }
    solver.get::<Origins>(position)
}

/// `None` if the instruction is its own origin.
fn of_inst(solver: &mut Solver, site: Site) -> Option<OriginSet> {
    let (program, flow) = (solver.program, &solver.program[site.function].flow);
    let inst = Some(program.inst(site)).filter(|inst| !inst.flags.contains(Flags::NSZ))?;
    match inst.op {
        Op::Select => {
            Some(join_inputs(solver, origins_of, |solver, input| solver.choices(site, input)))
        }
        Op::Phi => {
            let block = flow.block(site.inst);
            let origins =
                join_inputs(solver, origins_of, |solver, input| solver.choices(site, input));
            Some(origins.keeping_same(|origin| match program.place(origin) {
                Place::Inst(origin) if flow.is_on_cycle(origin.inst) => {
                    let from = flow.block(origin.inst);
                    from != block && flow.dominators.dominates(from, block)
                }
                _ => true,
            }))
        }
        Op::Gep(_) => {
            let (_, step) = flow.step(Value::Inst(site.inst))?;
            Some(
                origins_of(solver, program.operand(site, 0))
                    .keeping_same(|_| step.offset == Some(0)),
            )
        }
        Op::Cast(CastOp::BitCast) if flow.type_of(inst.operands[0]) == inst.ty => {
            Some(origins_of(solver, program.operand(site, 0)))
        }
        Op::Load(_) => match program.objects.reaching(site) {
            Some(reaching) => reaching.is_local.then(|| of_memory(solver, reaching)),
            None => {
                let slot = program.objects.slot_of(site)?;
                slot.contents.as_ref()?.is_local.then(|| solver.get::<Origins>(slot.position))
            }
        },
        Op::Call(_) | Op::Invoke(_) => of_call(solver, site),
        _ => None,
    }
}

fn of_memory(solver: &mut Solver, reaching: &Reaching) -> OriginSet {
    let program = solver.program;
    let origins =
        join_inputs(solver, origins_of, |solver, input| solver.stored_values(reaching, input));
    // A store that is the only source lies on every path to the load.
    origins.keeping_same(|origin| match program.place(origin) {
        Place::Inst(origin) => {
            reaching.sources.len() == 1 || !program[origin.function].flow.is_on_cycle(origin.inst)
        }
        _ => true,
    })
}

fn of_call(solver: &mut Solver, site: Site) -> Option<OriginSet> {
    let program = solver.program;
    if let Some(argument) = solver.declared_returned_argument(site) {
        return Some(origins_of(solver, argument));
    }
    let callee = program.call_info(site).body?;
    solver.work.calls_visited += 1;
    let returned = solver.get::<Origins>(program[callee].returned());
    let mut all = OriginSet::best();
    for origin in returned.listed()? {
        let resolved =
            match (passed_param(program, origin.position), program.place(origin.position)) {
                (Some(param), _) => origins_of(solver, program.argument(site, param.as_u32())),
                (None, Place::Const(_)) => OriginSet::only(origin.position),
                // What the callee made itself is known here only as the call's result.
                _ => {
                    all = OriginSet::only(program.result(site)).join(all);
                    continue;
                }
            };
        all = resolved.keeping_same(|_| origin.is_same).join(all);
    }
    Some(all)
}

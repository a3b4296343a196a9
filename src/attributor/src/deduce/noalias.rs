//! `noalias`, which holds or may not.
//!
//! A *result* is `noalias` if it comes only from null and from fresh allocations of which no other
//! copy is kept.
//!
//! A *parameter* is `noalias` if no memory is accessed through it, or if its argument is at every
//! call site. The argument must point into objects that only the caller knows, the caller must have
//! made no copy that can reach the call, and any other operand that points into one of them must
//! not take part in a write.

use irvet_ir::attr::ModRef;
use irvet_ir::{AttrKind, AttrPosition, ConstKind, Op, Value};

use super::origins::{Origin, OriginSet};
use super::{Origins, PointerUsage, Usage};
use crate::program::{Place, Position, Site, is_copied};
use crate::solver::{Deduction, Solver};

pub(crate) struct NoAlias;

impl Deduction for NoAlias {
    type Key = Position;
    type State = bool;

    /// Most arguments come from memory or from a parameter that is shared, and need no state.
    #[inline]
    fn shortcut(solver: &mut Solver, position: Position) -> Option<bool> {
        let program = solver.program;
        let Place::Operand { site, operand, .. } = program.place(position) else { return None };
        let function = &program[site.function];
        let is_shared = match function.flow.root(program.inst(site).operands[operand as usize]) {
            _ if program.has_promises(position) => false,
            Value::Param(param) => !solver.get::<Self>(function.param(param)),
            Value::Inst(root) => {
                matches!(function.flow.body[root].op, Op::Load(_))
                    && program.objects.slot_of(function.site(root)).is_none()
            }
            _ => false,
        };
        is_shared.then(|| is_untouched(solver.argument_usage(site, operand - 1)))
    }

    fn update(solver: &mut Solver, position: Position, _: bool) -> bool {
        let program = solver.program;
        if program.attr_sets(position).any(|attrs| attrs.has(AttrKind::NoAlias)) {
            return true;
        }
        match program.place(position) {
            Place::Return(_) => {
                solver.get::<Origins>(position).all(|origin| match program.place(origin.position) {
                    Place::Inst(_) => {
                        solver.get::<Self>(origin.position)
                            && !solver.get::<PointerUsage>(origin.position).escapes()
                    }
                    _ => points_nowhere(solver, position, origin),
                })
            }
            Place::Inst(site) => program.module.call_site(program.inst(site)).is_some_and(|call| {
                solver.callees(site, call).into_iter().all(|callee| match callee.body {
                    Some(body) => solver.get::<Self>(program[body].returned()),
                    None => callee.attrs(program, AttrPosition::Return).has(AttrKind::NoAlias),
                })
            }),
            Place::Param(function, param) => {
                let function = &program[function];
                is_copied(function.param_attrs(param))
                    || is_untouched(solver.get::<PointerUsage>(position))
                    || !function.is_open
                        && function.callers.iter().all(|&call| {
                            !solver.may_run(call)
                                || solver.get::<Self>(program.argument(call, param.as_u32()))
                        })
            }
            Place::Operand { site, operand, .. } => of_argument(solver, site, operand - 1),
            _ => false,
        }
    }
}

fn is_untouched(usage: Usage) -> bool {
    usage.touches().is_empty() && !usage.escapes()
}

fn points_nowhere(solver: &Solver, seen_from: Position, origin: Origin) -> bool {
    let program = solver.program;
    let Place::Const(id) = program.place(origin.position) else { return false };
    match program.module.cx[id].kind {
        ConstKind::Zero => origin.is_same && !program.null_is_valid(seen_from),
        ref kind => origin.is_same && *kind == ConstKind::Undef,
    }
}

fn of_argument(solver: &mut Solver, site: Site, index: u32) -> bool {
    let (program, call) = (solver.program, solver.program.call(site));
    let (flow, argument) = (&program[site.function].flow, program.argument(site, index));
    let own = solver.argument_usage(site, index);
    if is_untouched(own) {
        return true;
    }
    let origins = solver.get::<Origins>(argument);
    let callee_allows_null = call.target.is_none_or(|(_, callee)| {
        callee.attrs.has(&program.module.cx, AttrPosition::Function, AttrKind::NullPointerIsValid)
    });
    let is_unshared = |origin: Origin| {
        let is_own = match program.place(origin.position) {
            Place::Const(_) => {
                return !callee_allows_null && points_nowhere(solver, argument, origin);
            }
            Place::Inst(birth) if matches!(program.inst(birth).op, Op::Alloca { .. }) => true,
            _ => solver.get::<NoAlias>(origin.position),
        };
        is_own
            && !flow.may_follow(site.inst, solver.get::<PointerUsage>(origin.position).first_copy)
    };
    origins.all(is_unshared)
        && call.call.bundles.is_empty()
        && (0..call.call.arg_count).filter(|&other| other != index).all(|other| {
            let operand = program.argument(site, other);
            !program.is_pointer(operand)
                || are_disjoint(solver, origins, operand)
                || cannot_conflict(own, solver.argument_usage(site, other))
        })
}

fn are_disjoint(solver: &mut Solver, objects: OriginSet, pointer: Position) -> bool {
    let program = solver.program;
    solver.get::<Origins>(pointer).all(|other| {
        matches!(program.place(other.position), Place::Const(_))
            || objects.all(|own| own.position != other.position)
    })
}

fn cannot_conflict(own: Usage, other: Usage) -> bool {
    !other.escapes()
        && (other.touches().is_empty()
            || !own.escapes() && !(own.access | other.access).contains(ModRef::WRITE))
}

//! The attribute that each deduction can prove, spelled from the solver's final states.

use irvet_ir::attr::{Captures, FpClasses, MemoryEffects, ModRef};
use irvet_ir::{Attr, AttrArg, AttrKind, AttrSetId, Dialect};

use crate::Feature;
use crate::deduce::{
    Alignment, Dereferenceable, FpClass, Initializes, Life, Memory, NoAlias, NoFree, NoReturn,
    NoSync, NoUndef, NoUnwind, NonConvergent, NonNull, OffHeap, Origins, PointerUsage, Potential,
    Property, Usage, Values, WillReturn,
};
use crate::program::{FuncId, Function, Place, Position, Site};
use crate::rewrite::can_return_param;
use crate::solver::Solver;

/// What an attribute may describe.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Function(FuncId),
    Call(Site),
    Value(Position),
}

/// A function that names a convergence token must stay `convergent`, even if that code is dead.
pub(super) fn is_non_convergent(solver: &mut Solver, function: &Function) -> bool {
    let body = function.flow.body;
    body.insts().all(|(_, inst)| inst.ty != irvet_ir::TypeId::TOKEN)
        && solver.get::<NonConvergent>(function.id)
}

fn holds<P: Property>(solver: &mut Solver, subject: Subject) -> Option<Attr> {
    let holds = match subject {
        Subject::Function(function) => solver.get::<P>(function),
        Subject::Call(site) => solver.call_has::<P>(site),
        Subject::Value(_) => false,
    };
    P::ATTRIBUTE.filter(|_| holds).map(Attr::from)
}

/// The attribute that `feature` can prove of `subject`.
pub(super) fn claim(solver: &mut Solver, feature: Feature, subject: Subject) -> Option<Attr> {
    match (feature, subject) {
        (_, Subject::Value(position)) => value_claim(solver, feature, position),
        (Feature::NoUnwind, _) => holds::<NoUnwind>(solver, subject),
        (Feature::NoSync, _) => holds::<NoSync>(solver, subject),
        (Feature::NoFree, _) => holds::<NoFree>(solver, subject),
        (Feature::WillReturn, _) => holds::<WillReturn>(solver, subject),
        (Feature::NoReturn, _) => holds::<NoReturn>(solver, subject),
        (Feature::MustProgress, _) => {
            holds::<WillReturn>(solver, subject).map(|_| AttrKind::MustProgress.into())
        }
        (Feature::NoRecurse, Subject::Function(function)) => {
            (!solver.recursion.may_recurse(function)).then(|| AttrKind::NoRecurse.into())
        }
        (Feature::Memory, Subject::Function(function)) => {
            Some(Attr::memory(solver.get::<Memory>(function)))
        }
        (Feature::Memory, Subject::Call(site)) => {
            let effects = solver.call_memory(site);
            let is_writable =
                |(_, set): (_, AttrSetId)| solver.program.module.cx[set].has(AttrKind::Writable);
            (effects != MemoryEffects::ANY
                && !solver.program.call(site).call.attrs.iter().any(is_writable))
            .then(|| Attr::memory(effects))
        }
        _ => None,
    }
}

fn usage(solver: &mut Solver, position: Position) -> Usage {
    match solver.program.place(position) {
        Place::Operand { site, operand, .. } => solver.argument_usage(site, operand - 1),
        _ => solver.get::<PointerUsage>(position),
    }
}

fn value_claim(solver: &mut Solver, feature: Feature, position: Position) -> Option<Attr> {
    let program = solver.program;
    let flag = |kind: AttrKind, holds: bool| holds.then(|| kind.into());
    match feature {
        Feature::ReadNone => flag(AttrKind::ReadNone, usage(solver, position).touches().is_empty()),
        Feature::ReadOnly => {
            flag(AttrKind::ReadOnly, usage(solver, position).touches() == ModRef::READ)
        }
        Feature::WriteOnly => {
            flag(AttrKind::WriteOnly, usage(solver, position).access == ModRef::WRITE)
        }
        Feature::NoFree => flag(
            AttrKind::NoFree,
            !usage(solver, position).may_free || solver.get::<OffHeap>(position),
        ),
        Feature::Captures => {
            let Captures { other, ret } = usage(solver, position).captures;
            let captures = Captures { other, ret: ret | other };
            (captures == Captures::NONE || program.module.dialect >= Dialect::LLVM_21)
                .then(|| Attr::captures(captures))
        }
        Feature::NonNull => flag(AttrKind::NonNull, solver.get::<NonNull>(position)),
        Feature::NoUndef => flag(AttrKind::NoUndef, solver.get::<NoUndef>(position)),
        Feature::NoAlias => flag(AttrKind::NoAlias, solver.get::<NoAlias>(position)),
        Feature::Align => Some(Attr::align(solver.get::<Alignment>(position))),
        Feature::Dereferenceable | Feature::DereferenceableOrNull => {
            let bytes = solver.get::<Dereferenceable>(position);
            if bytes.life == Life::Unknown
                || !(1..u32::MAX).contains(&bytes.unless_null)
                || !solver.get::<NoUndef>(position)
            {
                return None;
            }
            let surely = match solver.get::<NonNull>(position) {
                true => bytes.unless_null,
                false if program.null_is_valid(position) && !is_passed(solver, position) => {
                    bytes.surely
                }
                false => 0,
            };
            match feature {
                Feature::Dereferenceable => Some(Attr::dereferenceable(surely.into())),
                _ => (bytes.unless_null > surely).then(|| {
                    Attr::new(
                        AttrKind::DereferenceableOrNull,
                        AttrArg::Int(bytes.unless_null.into()),
                    )
                }),
            }
        }
        Feature::Range => {
            let Potential::Ints(set) = solver.get::<Values>(position).each_use() else {
                return None;
            };
            Some(Attr::new(AttrKind::Range, AttrArg::Range(set.range().to_attr()?.into())))
        }
        Feature::NoFpClass => Some(Attr::new(
            AttrKind::NoFpClass,
            AttrArg::FpClasses(FpClasses::ALL - solver.get::<FpClass>(position)),
        )),
        Feature::Initializes => {
            let ranges: Box<[_]> = solver.get::<Initializes>(position).ranges().collect();
            let is_stated = program.attr_sets(position).any(|set| set.has(AttrKind::Initializes));
            (!is_stated).then(|| Attr::new(AttrKind::Initializes, AttrArg::ByteRanges(ranges)))
        }
        Feature::Returned => {
            let Place::Param(function, param) = program.place(position) else { return None };
            let function = &program[function];
            let is_free = program.type_of(function.returned()) == program.type_of(position)
                && function
                    .params()
                    .all(|(other, _)| !function.param_attrs(other).has(AttrKind::Returned))
                && !function.param_attrs(param).has(AttrKind::SRet)
                && can_return_param(function);
            flag(
                AttrKind::Returned,
                is_free
                    && solver.get::<Origins>(function.returned()).same_param(program)
                        == Some(param),
            )
        }
        _ => None,
    }
}

/// On a call, `dereferenceable` may imply `nonnull` for the function on the other side.
fn is_passed(solver: &Solver, position: Position) -> bool {
    matches!(solver.program.place(position), Place::Operand { .. } | Place::Inst(_))
        && solver.program.type_of(position) == irvet_ir::TypeId::PTR
}

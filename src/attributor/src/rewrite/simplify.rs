//! Value simplification. A value becomes a constant if that is its only potential value, and
//! otherwise an earlier value if that is its only origin. Both see through calls and memory.

use irvet_ir::{AttrKind, Flags, InstId, Type, TypeId, Value};
use rustc_hash::FxHashMap;

use crate::deduce::{Origins, Values};
use crate::program::{Function, Place, Position};
use crate::solver::Solver;

pub(super) fn plan(solver: &mut Solver, function: &Function) -> FxHashMap<Value, Value> {
    let flow = &function.flow;
    let mut replacements = FxHashMap::default();
    for (param, position) in function.params() {
        if !flow.uses.of(param).is_empty() && !function.param_attrs(param).has(AttrKind::SwiftError)
        {
            replacements
                .extend(constant(solver, position).map(|constant| (param.into(), constant)));
        }
    }
    // Where a copy of the `returned` parameter is poison, a constant would refine it, but might
    // differ from the parameter.
    let is_void = solver.program.type_of(function.returned()) == TypeId::VOID;
    let returned =
        (!is_void).then(|| solver.get::<Origins>(function.returned()).same_param(solver.program));
    let returned = returned.flatten().map(Value::from);
    for &block in flow.cfg.reverse_postorder() {
        let executed = solver.executed(function, block);
        for &id in executed.iter().filter(|&&id| is_replaceable(function, id)) {
            let earlier = earlier_value(solver, function, id);
            let simpler = earlier
                .filter(|_| earlier == returned)
                .or_else(|| constant(solver, function.result(id)))
                .or(earlier);
            replacements.extend(simpler.map(|simpler| (id.into(), simpler)));
        }
    }
    replacements
}

/// Whether every `ret` has a parameter as its operand once the body is simplified, if that is all
/// that it can return. Where a copy of the parameter that stays is poison, the rewrites of a callee
/// might refine it to some other value.
pub(crate) fn can_return_param(function: &Function) -> bool {
    function.rets.iter().all(|&ret| {
        let returned = function.flow.body[ret].operands.first().and_then(|value| value.as_inst());
        returned.is_none_or(|id| function.is_editable && is_replaceable(function, id))
    })
}

fn is_replaceable(function: &Function, id: InstId) -> bool {
    let inst = &function.flow.body[id];
    !function.flow.uses.of(id).is_empty()
        && !inst.flags.contains(Flags::SWIFTERROR)
        && inst.op.call().is_none_or(|call| !call.is_must_tail() && call.bundles.is_empty())
}

fn constant(solver: &mut Solver, position: Position) -> Option<Value> {
    let (cx, ty) = (&solver.program.module.cx, solver.program.type_of(position));
    let constant = solver.get::<Values>(position).replacement(cx, ty)?;
    (!matches!(cx[ty], Type::Token | Type::X86Amx | Type::Target { .. })).then_some(constant.into())
}

fn earlier_value(solver: &mut Solver, function: &Function, id: InstId) -> Option<Value> {
    let position = function.result(id);
    if !Origins::looks_through(solver.program, function.site(id)) {
        return None;
    }
    let origin = solver.get::<Origins>(position).same().filter(|&origin| origin != position)?;
    let value = match solver.program.place(origin) {
        Place::Param(_, param) => param.into(),
        Place::Inst(site) => site.inst.into(),
        _ => return None,
    };
    function.flow.is_available(value, id).then_some(value)
}

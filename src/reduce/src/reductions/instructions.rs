//! Removes instructions other than terminators.
//!
//! Sites are offered last to first, so that a value's users go before it does.

use irvet_ir::{GlobalId, InstId, Module, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{At, add_params, defined_functions};
use crate::rules::{Signatures, calls_named, stand_in};
use crate::sites::Sites;

/// What is left of the def-use graph takes its lost inputs from new parameters. Unlike zeros,
/// they fold nothing away and make no access undefined, so any slice of a function can stand alone.
pub(super) fn to_arguments(module: &mut Module, sites: &mut Sites) {
    let signatures = Signatures::new(module);
    for function in defined_functions(module) {
        let live = live_insts(module, function);
        // An instruction that has lost its users is worth another try.
        let removed =
            choose(module, function, |at| sites.take_given(at.place(), live.contains(&at.id)));
        let as_params = signatures.takes_new_params(module, function);
        remove(module, function, &removed, as_params);
    }
}

/// The same with zeros, where [`to_arguments`] did not use them already.
pub(super) fn to_zero(module: &mut Module, sites: &mut Sites) {
    let signatures = Signatures::new(module);
    for function in defined_functions(module) {
        if signatures.takes_new_params(module, function) {
            let live = live_insts(module, function);
            let has_result = |at: At| live.contains(&at.id) && at.inst.ty != irvet_ir::TypeId::VOID;
            let removed = choose(module, function, |at| has_result(at) && sites.take(at.place()));
            remove(module, function, &removed, false);
        }
    }
}

/// Removes the instructions that `is_chosen` accepts, as far as they can go.
pub(super) fn remove_calls(module: &mut Module, is_chosen: impl Fn(At) -> bool) {
    for function in defined_functions(module) {
        let removed = choose(module, function, &is_chosen);
        remove(module, function, &removed, false);
    }
}

/// The instructions that `is_chosen` accepts, and those that cannot be without them, such as an
/// `alloca`'s lifetime markers.
fn choose(
    module: &Module,
    function: GlobalId,
    mut is_chosen: impl FnMut(At) -> bool,
) -> FxHashSet<InstId> {
    let fixed_defs =
        |at: At<'_>| at.fixed_operands().filter_map(Value::as_inst).collect::<Vec<_>>();
    let mut dependents: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    for at in At::each_in(module, function) {
        fixed_defs(at).into_iter().for_each(|def| dependents.entry(def).or_default().push(at.id));
    }
    let anchors = At::each_in(module, function).filter(|&at| is_anchor(at)).map(|at| at.id);
    let pinned = closure(anchors, |id| fixed_defs(At::new(module, function, id)));
    let chosen =
        At::each_in(module, function).rev().filter(|&at| !pinned.contains(&at.id) && is_chosen(at));
    closure(chosen.map(|at| at.id), |id| dependents.get(&id).cloned().unwrap_or_default())
}

/// Whether the instruction stays for as long as its block does.
pub(super) fn is_anchor(at: At) -> bool {
    let op = &at.inst.op;
    op.is_terminator()
        || op.is_eh_pad()
        || at.inst.bundles().any(|(tag, _)| at.cx()[tag] == "preallocated")
        || ["llvm.localescape", "llvm.callbr.landingpad"]
            .iter()
            .any(|name| calls_named(at.module, at.inst, name))
}

/// The instructions whose results reach a terminator or something that may have an effect.
fn live_insts(module: &Module, function: GlobalId) -> FxHashSet<InstId> {
    let body = module.body(function);
    let acts = |op: &Op| {
        op.is_terminator()
            || op.call().is_some()
            || op.access().is_some() && !matches!(op, Op::Load(_))
    };
    let defs = |id: InstId| body[id].operands.iter().filter_map(|operand| operand.as_inst());
    closure(body.insts().filter(|(_, inst)| acts(&inst.op)).flat_map(|(id, _)| defs(id)), defs)
}

fn closure<N: IntoIterator<Item = InstId>>(
    roots: impl Iterator<Item = InstId>,
    next: impl Fn(InstId) -> N,
) -> FxHashSet<InstId> {
    let (mut open, mut found) = (Vec::from_iter(roots), FxHashSet::default());
    while let Some(id) = open.pop() {
        if found.insert(id) {
            open.extend(next(id));
        }
    }
    found
}

fn remove(module: &mut Module, function: GlobalId, removed: &FxHashSet<InstId>, as_params: bool) {
    if removed.is_empty() {
        return;
    }
    let cx = module.cx.clone();
    let body = module.body_mut(function);
    body.retain_insts(|id, _| !removed.contains(&id));
    let mut seen = FxHashSet::default();
    let operands =
        body.insts().flat_map(|(_, inst)| &inst.operands).filter_map(|operand| operand.as_inst());
    let lost: Vec<InstId> =
        operands.filter(|id| removed.contains(id) && seen.insert(*id)).collect();
    let types: Vec<_> = lost.iter().map(|&id| (function, body[id].ty)).collect();
    let values = match as_params {
        true => add_params(module, &types),
        false => types
            .iter()
            .map(|&(_, ty)| stand_in(&cx, ty).expect("other operands are fixed"))
            .collect(),
    };
    let map: FxHashMap<Value, Value> = lost.into_iter().map(Value::from).zip(values).collect();
    let body = module.body_mut(function);
    body.map_values(|value| map.get(&value).copied().unwrap_or(value));
    body.poison_dangling_uses(&cx);
}

//! Removes instructions other than terminators.
//!
//! Sites are offered last to first, so that a value's users go before it does.

use irvet_ir::{GlobalId, InstId, Module, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{At, defined_functions, substitute};
use crate::references::closure;
use crate::rules::calls_named;
use crate::signatures::{Signatures, add_params};
use crate::sites::Sites;
use crate::stand_ins::stand_in;

/// What is left of the def-use graph takes its lost inputs from new parameters. Unlike zeros,
/// they fold nothing away and make no access undefined, so any slice of a function can stand alone.
pub(super) fn to_arguments(module: &mut Module, sites: &mut Sites) {
    let signatures = Signatures::new(module);
    let mut lost = Vec::new();
    for function in defined_functions(module) {
        let live = live_insts(module, function);
        // An instruction that has lost its users is worth another try.
        let removed =
            choose(module, function, |at| sites.take_given(at.place(), live.contains(&at.id)));
        match signatures.takes_new_params(module, function) {
            true => {
                lost.extend(remove(module, function, &removed).into_iter().map(|id| (function, id)))
            }
            false => replace_by_zeros(module, function, &removed),
        }
    }
    let types: Vec<_> =
        lost.iter().map(|&(function, id)| (function, module.body(function)[id].ty)).collect();
    let mut params = add_params(module, &types).into_iter();
    for run in lost.chunk_by(|a, b| a.0 == b.0) {
        substitute(module.body_mut(run[0].0), run.iter().map(|&(_, id)| id).zip(&mut params));
    }
}

/// The same with zeros, where [`to_arguments`] did not use them already.
pub(super) fn to_zero(module: &mut Module, sites: &mut Sites) {
    let signatures = Signatures::new(module);
    for function in defined_functions(module) {
        if signatures.takes_new_params(module, function) {
            let live = live_insts(module, function);
            let removed =
                choose(module, function, |at| live.contains(&at.id) && sites.take(at.place()));
            replace_by_zeros(module, function, &removed);
        }
    }
}

/// Removes the instructions that `is_chosen` accepts, as far as they can go.
pub(super) fn remove_where(module: &mut Module, is_chosen: impl Fn(At) -> bool) {
    for function in defined_functions(module) {
        let removed = choose(module, function, &is_chosen);
        replace_by_zeros(module, function, &removed);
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

/// Takes `removed` out, and gives those of them that are still used.
fn remove(module: &mut Module, function: GlobalId, removed: &FxHashSet<InstId>) -> Vec<InstId> {
    if removed.is_empty() {
        return Vec::new();
    }
    let body = module.body_mut(function);
    body.retain_insts(|id, _| !removed.contains(&id));
    let mut seen = FxHashSet::default();
    let operands =
        body.insts().flat_map(|(_, inst)| &inst.operands).filter_map(|operand| operand.as_inst());
    operands.filter(|id| removed.contains(id) && seen.insert(*id)).collect()
}

fn replace_by_zeros(module: &mut Module, function: GlobalId, removed: &FxHashSet<InstId>) {
    let lost = remove(module, function, removed);
    let zero = |id: InstId| {
        stand_in(&module.cx, module.body(function)[id].ty).expect("other operands are fixed")
    };
    let zeros: Vec<_> = lost.into_iter().map(|id| (id, zero(id))).collect();
    if !zeros.is_empty() {
        substitute(module.body_mut(function), zeros);
    }
}

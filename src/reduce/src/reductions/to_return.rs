//! Returns a value as soon as it is known, and drops what follows.
//!
//! If the value has another type than the function's result, the signature changes: other `ret`s
//! return a stand-in, and so do the calls.

use irvet_ir::signature::SignatureChange;
use irvet_ir::{
    AttrKind, AttrPosition, BlockId, Body, Cfg, GlobalId, Inst, InstId, Module, Op, TypeId, Value,
};

use crate::edit::{At, defined_functions};
use crate::rules::is_free_to_use;
use crate::signatures::{Signatures, change_with_stand_ins, must_return_void};
use crate::sites::Sites;

/// Of several chosen instructions of one function, the first is returned.
pub(super) fn instructions(module: &mut Module, sites: &mut Sites) {
    return_early(module, sites, |module, function| {
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let reachable = body.blocks().iter().rev().filter(|&&block| cfg.is_reachable(block));
        reachable.flat_map(|&block| cuts(body, block)).collect()
    });
}

pub(super) fn arguments(module: &mut Module, sites: &mut Sites) {
    return_early(module, sites, |module, function| {
        let body = module.body(function);
        let first = body[body.entry()].insts()[0];
        body.params().map(|param| (param.into(), first)).collect()
    });
}

/// A function returns nothing at all.
pub(super) fn nothing(module: &mut Module, sites: &mut Sites) {
    let signatures = Signatures::new(module);
    let identities = module
        .functions()
        .filter(|&(id, _)| signatures.may_change(id))
        .map(|(id, _)| SignatureChange::identity(module, id));
    let changes: Vec<_> = identities
        .filter(|change| change.ret != TypeId::VOID && sites.take(change.function))
        .map(|change| SignatureChange { ret: TypeId::VOID, ..change })
        .collect();
    change_with_stand_ins(module, &changes);
}

/// The instructions of `block` from last to first, each with the first to drop if it is returned.
/// For an `invoke` that is the invoke itself, which stays as a call.
fn cuts(body: &Body, block: BlockId) -> impl Iterator<Item = (Value, InstId)> {
    let mut next = None;
    body[block].insts().iter().rev().filter_map(move |&id| {
        let op = &body[id].op;
        let cut = if matches!(op, Op::Invoke(_)) { Some(id) } else { next };
        // Phis and a pad must stay at the top of their block; a `catchswitch` leaves no room.
        if *op != Op::Phi && !op.is_eh_pad() {
            next = Some(id);
        }
        Some((id.into(), cut?))
    })
}

/// `offers` lists a function's values, each with the first instruction to drop.
fn return_early(
    module: &mut Module,
    sites: &mut Sites,
    offers: impl Fn(&Module, GlobalId) -> Vec<(Value, InstId)>,
) {
    let cx = module.cx.clone();
    let signatures = Signatures::new(module);
    for function in defined_functions(module) {
        if !signatures.may_change(function) || must_return_void(&cx, module.function(function)) {
            continue;
        }
        let chosen = offers(module, function).into_iter().filter(|&(value, cut)| {
            let at = At::new(module, function, cut);
            // In place of a lone terminator that has no successor, a `ret` saves nothing.
            let drops = !at.inst.op.is_terminator() || at.inst.successors().next().is_some();
            drops && is_free_to_use(at, value) && sites.take((function, value))
        });
        let Some((value, mut cut)) = chosen.last() else { continue };

        let ret = module.body(function).type_of(&cx, value);
        change_with_stand_ins(
            module,
            &[SignatureChange { ret, ..SignatureChange::identity(module, function) }],
        );
        let attrs = &mut module.function_mut(function).attrs;
        attrs.remove(&cx, AttrPosition::Function, AttrKind::NoReturn);
        let body = module.body_mut(function);
        if value == cut.into() {
            body.invoke_to_call(cut);
            cut = body.terminator(body.locate(cut).0).expect("a branch follows the call");
        }
        body.truncate_at(cut, Inst::ret(Some(value)));
        body.remove_unreachable_blocks(&cx);
        body.poison_dangling_uses(&cx);
    }
}

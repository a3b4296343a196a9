//! Removes attributes from functions, calls and variables, and entries from `target-features`.

use irvet_ir::{Attr, AttrArg, AttrKind, AttrList, AttrPosition, AttrSetId, Context, Module};

use crate::edit::rewrite_insts;
use crate::rules::{TIED, calls_named, must_tail_callers};
use crate::signatures::{is_interrupt_handler, zeroing_twin};
use crate::sites::Sites;

pub(super) fn remove(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    let tail_callers = must_tail_callers(module);
    // Calls go first: one that has an attribute often repeats its callee.
    rewrite_insts(module, |at| {
        let site = at.module.call_site(at.inst)?;
        let is_controlled = at.inst.bundles().any(|(tag, _)| cx[tag] == "convergencectrl")
            || calls_named(at.module, at.inst, "llvm.experimental.convergence");
        let attrs = filter_list(&cx, &site.call.attrs, |position, attr| match site.target {
            _ if is_structural(attr) || attr.kind == AttrKind::Convergent && is_controlled => true,
            _ if must_match_in_tail_call(attr) && at.inst.is_must_tail() => true,
            // Caller and callee lose it together, or the call would be undefined.
            Some((callee, _)) if attr.kind.is_abi() && !tail_callers.contains(&callee) => {
                !sites.take((callee, position, attr))
            }
            // A call may have this only if its callee does, whatever type it is made with.
            _ if attr.kind == AttrKind::Speculatable => at
                .module
                .as_global(at.inst.operands[0])
                .is_none_or(|callee| !sites.take((callee, position, attr))),
            _ => !sites.take((at.place(), position, attr)),
        })?;
        let mut inst = at.inst.clone();
        inst.op.call_mut()?.attrs = attrs;
        Some(inst)
    });
    let has_convergence = module
        .globals()
        .any(|(id, _)| module.name(id).starts_with(b"llvm.experimental.convergence"));
    let has_twins = module.functions().any(|(_, function)| zeroing_twin(&cx, function).is_some());
    let describes_twin =
        |attr: &Attr| has_twins && matches!(name(&cx, attr), b"allockind" | b"alloc-family");
    for id in module.global_ids() {
        if let Some(variable) = module[id].as_variable() {
            let attrs = filter_set(&cx, variable.attrs, |attr| !sites.take((id, attr)));
            if attrs != variable.attrs
                && let Some(variable) = module[id].as_variable_mut()
            {
                variable.attrs = attrs;
            }
        }
        // LLVM gives an intrinsic its attributes back.
        let Some(function) = module[id].as_function().filter(|_| module[id].intrinsic().is_none())
        else {
            continue;
        };
        let keeps_passing = tail_callers.contains(&id) || is_interrupt_handler(&cx, function);
        let attrs = filter_list(&cx, &function.attrs, |position, attr| {
            is_structural(attr)
                || must_match_in_tail_call(attr) && keeps_passing
                || attr.kind == AttrKind::Convergent && has_convergence
                || describes_twin(attr)
                || !sites.take((id, position, attr))
        });
        if let Some(attrs) = attrs {
            module.function_mut(id).attrs = attrs;
        }
    }
}

pub(super) fn target_features(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for id in module.global_ids() {
        let Some(function) = module[id].as_function() else { continue };
        let key = "target-features";
        let Some(old) = cx[function.attrs.get(AttrPosition::Function)].string(&cx, key) else {
            continue;
        };
        let features = cx[old].split(|&byte| byte == b',');
        let kept: Vec<&[u8]> =
            features.filter(|feature| feature.is_empty() || !sites.take((id, feature))).collect();
        let new = cx.symbol(kept.join(&b','));
        if new != old {
            let attr = Attr::new(AttrKind::String, AttrArg::Keyed(cx.symbol(key), new));
            module.function_mut(id).attrs.add(&cx, AttrPosition::Function, attr);
        }
    }
}

/// Whether the verifier demands `attr` where it stands.
fn is_structural(attr: &Attr) -> bool {
    TIED.contains(&attr.kind) || matches!(attr.kind, AttrKind::ElementType | AttrKind::ImmArg)
}

/// The alignment counts as a part of `byval`.
fn must_match_in_tail_call(attr: &Attr) -> bool {
    attr.kind.is_abi() || attr.kind == AttrKind::Align
}

/// The list without what `keep` rejects, or `None` if that is the same list.
fn filter_list(
    cx: &Context,
    list: &AttrList,
    mut keep: impl FnMut(AttrPosition, &Attr) -> bool,
) -> Option<AttrList> {
    let mut filtered = list.clone();
    for (position, set) in list.iter() {
        filtered.set(position, filter_set(cx, set, |attr| keep(position, attr)));
    }
    (filtered != *list).then_some(filtered)
}

fn filter_set(cx: &Context, set: AttrSetId, mut keep: impl FnMut(&Attr) -> bool) -> AttrSetId {
    let mut kept: Vec<&Attr> = cx[set].iter().filter(|attr| keep(attr)).collect();
    if kept.len() == cx[set].iter().len() {
        return set;
    }
    let names: Vec<&[u8]> = kept.iter().map(|attr| name(cx, attr)).collect();
    kept.retain(|attr| {
        let is_unmet = |&(own, needs): &(&str, &str)| {
            own.as_bytes() == name(cx, attr) && !names.contains(&needs.as_bytes())
        };
        !NEEDS.iter().any(is_unmet)
    });
    cx.attr_set(kept.into_iter().cloned())
}

/// The first of each pair is invalid without the second.
const NEEDS: [(&str, &str); 2] =
    [("optnone", "noinline"), ("sign-return-address-key", "sign-return-address")];

fn name<'cx>(cx: &'cx Context, attr: &Attr) -> &'cx [u8] {
    if let AttrArg::Keyed(key, _) = attr.arg { &cx[key] } else { attr.kind.keyword().as_bytes() }
}

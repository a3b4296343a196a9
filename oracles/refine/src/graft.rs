//! Gives a target back the `available_externally` definitions that it has dropped.
//!
//! What is defined elsewhere still behaves like the dropped body, which the target may also have
//! inlined at some calls. So the target runs the source's.

use std::borrow::Cow;

use irvet_ir::{ConstKind, GlobalId, Linkage, Module};
use rustc_hash::FxHashMap;

use crate::Reason;

/// Everything in `target` keeps its id.
pub(crate) fn with_dropped_bodies<'m>(
    source: &Module,
    target: &'m Module,
) -> Result<Cow<'m, Module>, Reason> {
    let dropped =
        source.globals().filter(|(_, global)| global.linkage == Linkage::AvailableExternally);
    let dropped = dropped.filter_map(|(id, _)| Some((id, target.find(source.name(id))?)));
    let mut work: Vec<(GlobalId, GlobalId)> =
        dropped.filter(|&(_, twin)| target[twin].is_declaration()).collect();
    if work.is_empty() || !source.cx.is_same(&target.cx) {
        return Ok(Cow::Borrowed(target));
    }
    let (cx, mut grafted) = (&source.cx, target.clone());
    let mut twins: FxHashMap<GlobalId, GlobalId> = work.iter().copied().collect();
    while let Some((id, twin)) = work.pop() {
        let mut global = source[id].clone();
        let mut translate = |constant: irvet_ir::ConstId| {
            let used = match cx[constant].kind {
                ConstKind::BlockAddress(function, _) => function,
                _ => cx[constant].as_global()?,
            };
            let twin = *twins.entry(used).or_insert_with(|| {
                target.find(source.name(used)).unwrap_or_else(|| {
                    let added = grafted.reserve();
                    work.push((used, added));
                    added
                })
            });
            let kind = match cx[constant].kind {
                ConstKind::BlockAddress(_, block) => ConstKind::BlockAddress(twin, block),
                _ => ConstKind::Global(twin),
            };
            Some(cx.constant(cx[constant].ty, kind))
        };
        global.map_constants(|constant| cx.map_constant(constant, &mut translate));
        // Metadata is numbered for each module, and promises nothing that the source has not kept.
        if let Some(body) = global.as_function_mut().and_then(|function| function.body.as_mut()) {
            body.retain_insts(|_, inst| {
                !inst.args().iter().any(|arg| {
                    arg.as_const().is_some_and(|id| matches!(cx[id].kind, ConstKind::Metadata(_)))
                })
            });
            body.insts_mut().for_each(|(_, inst)| inst.metadata = Default::default());
        }
        match grafted.get(twin).map(|old| old.as_function().map(|function| function.attrs.clone()))
        {
            Some(claimed) => {
                grafted[twin].kind = global.kind;
                if let (Some(attrs), Some(function)) = (claimed, grafted[twin].as_function_mut()) {
                    function.attrs = attrs;
                }
            }
            None => grafted.define(twin, source[id].name(), global),
        }
    }
    // What is defined elsewhere cannot name this module's own functions and variables.
    let is_own = |&id: &GlobalId| {
        source[id].linkage.is_local()
            && source[id].as_variable().is_none_or(|variable| !variable.is_constant)
    };
    match twins.keys().any(is_own) {
        true => {
            Err(Reason::Unsupported("available_externally body that uses internal symbols".into()))
        }
        false => Ok(Cow::Owned(grafted)),
    }
}

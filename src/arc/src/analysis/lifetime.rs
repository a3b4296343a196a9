//! Names whose reference count does not matter.

use cranelift_entity::EntitySet;
use irvet_ir::{ConstKind, InstId, Op, TypeId, Value, Variable};
use rustc_hash::FxHashMap;

use crate::Editor;

/// The sections of the references to classes and selectors, which the loader fills in once.
const REFERENCE_SECTIONS: [&str; 4] =
    ["objc_classrefs", "objc_superrefs", "objc_selrefs", "message_refs"];

/// Whether `name` is null, or may be taken for it.
pub(crate) fn is_null(function: &Editor, name: Value) -> bool {
    name.as_const().is_some_and(|id| {
        matches!(function.cx[id].kind, ConstKind::Zero | ConstKind::Undef | ConstKind::Poison)
    })
}

/// Whether `name` is never freed, so that a retain and a release of it protect nothing.
pub(crate) fn is_immortal(function: &Editor, name: Value) -> bool {
    let Some(inst) = name.as_inst().map(|id| &function.body[id]) else {
        return name.as_const().is_some();
    };
    match inst.op {
        Op::Alloca { .. } => true,
        Op::Load(_) => {
            let address = function.identity.root(inst.operands[0]);
            let Some(global) = function.module.as_global(address) else { return false };
            let global = &function.module[global];
            let section = global.section.map(|name| function.cx[name].to_string());
            global.as_variable().is_some_and(|variable| variable.is_constant)
                || section.is_some_and(|it| REFERENCE_SECTIONS.iter().any(|own| it.contains(own)))
        }
        _ => false,
    }
}

/// The names that the runtime ignores: null, globals marked `"objc_arc_inert"`, and phis and
/// selects of those.
pub(crate) struct Inert(EntitySet<InstId>);

impl Inert {
    pub(crate) fn new(function: &Editor) -> Self {
        let is_merge = |&id: &InstId| {
            let inst = &function.body[id];
            inst.ty == TypeId::PTR && matches!(inst.op, Op::Phi | Op::Select)
        };
        let mut inert = Self(EntitySet::new());
        // One arm that is no constant and no merge refutes most at once.
        let may_be_inert = |&merge: &InstId| {
            arms(function, merge).all(|arm| {
                arm.as_inst().is_some_and(|it| is_merge(&it)) || inert.contains(function, arm)
            })
        };
        let merges: Vec<_> =
            function.order.iter().copied().filter(is_merge).filter(may_be_inert).collect();
        // The others are inert until an arm shows otherwise, so that a cycle of them is.
        for &merge in &merges {
            inert.0.insert(merge);
        }
        let mut dependents = FxHashMap::<Value, Vec<InstId>>::default();
        let mut refuted = Vec::new();
        for merge in merges {
            for arm in arms(function, merge) {
                if inert.contains(function, arm) {
                    dependents.entry(arm).or_default().push(merge);
                } else {
                    refuted.push(merge);
                }
            }
        }
        while let Some(merge) = refuted.pop() {
            inert.0.remove(merge);
            refuted.extend(dependents.remove(&merge.into()).unwrap_or_default());
        }
        inert
    }

    pub(crate) fn contains(&self, function: &Editor, name: Value) -> bool {
        let is_marked =
            |it: &Variable| function.cx[it.attrs].string(function.cx, "objc_arc_inert").is_some();
        let variable = |id: irvet_ir::GlobalId| function.module[id].as_variable();
        name.as_inst().is_some_and(|inst| self.0.contains(inst))
            || is_null(function, name)
            || function.module.as_global(name).and_then(variable).is_some_and(is_marked)
    }
}

/// The names that a phi or select chooses from; none for another instruction.
pub(crate) fn arms<'a>(function: &'a Editor, merge: InstId) -> impl Iterator<Item = Value> + 'a {
    let inst = &function.body[merge];
    let selected = if inst.op == Op::Select { &inst.operands[1..] } else { &[] };
    let arms = inst.incoming().map(|(value, _)| value).chain(selected.iter().copied());
    arms.map(|arm| function.identity.root(arm))
}

//! Repairs what refers to a global, a body or a block that a reduction has removed.

use irvet_ir::{
    ConstId, ConstKind, Constant, Function, Global, GlobalId, GlobalKind, Linkage, MdId, Module,
    Type, Variable,
};

use crate::edit::edit_globals;

pub(crate) fn mend(module: &mut Module) {
    while let Some(orphans) = Some(orphaned_aliases(module)).filter(|ids| !ids.is_empty()) {
        orphans.into_iter().for_each(|id| make_declaration(module, id));
    }
    for list in ["llvm.used", "llvm.compiler.used"] {
        if let Some(list) = module.find(list) {
            let before = module.clone();
            retain_elements(module, list, |element| {
                !any_part(&before, element, |part| dangles(&before, part))
            });
        }
    }
    let before = module.clone();
    module.replace_constants(|id| {
        let constant = &before.cx[id];
        dangles(&before, constant).then(|| before.cx.zero(constant.ty))
    });
    // `!associated` must name a global.
    let is_orphan = |node: MdId| {
        let mut constants = before[node].elements().iter().filter_map(|value| value.as_const());
        constants.any(|id| dangles(&before, &before.cx[id]))
    };
    edit_globals(
        module,
        |_, global| global.metadata.iter().any(|(_, node)| is_orphan(node)),
        |global| global.metadata.retain(|_, node| !is_orphan(node)),
    );
}

/// Takes away a body, an initializer or a target, and all that only a definition may have.
pub(crate) fn make_declaration(module: &mut Module, id: GlobalId) {
    let (cx, old) = (&module.cx, &module[id]);
    let kind = match &old.kind {
        GlobalKind::Function(function) => GlobalKind::Function(Function {
            conv: function.conv,
            attrs: function.attrs.clone(),
            ..Function::declaration(function.ty)
        }),
        GlobalKind::Variable(variable) => {
            GlobalKind::Variable(Variable { init: None, ..*variable })
        }
        GlobalKind::Alias(alias) | GlobalKind::IFunc(alias) => match cx[alias.ty] {
            Type::Function(_) => GlobalKind::Function(Function::declaration(alias.ty)),
            _ => GlobalKind::Variable(Variable::new(alias.ty, None)),
        },
    };
    let mut declaration = Global::new(Linkage::External, kind);
    declaration.addr_space = old.addr_space;
    declaration.unnamed_addr = old.unnamed_addr;
    declaration.thread_local = old.thread_local.filter(|_| declaration.as_variable().is_some());
    module.replace(id, declaration);
}

/// Shortens the array that initializes `id`. A variable that is left with nothing goes.
pub(crate) fn retain_elements(
    module: &mut Module,
    id: GlobalId,
    mut keep: impl FnMut(ConstId) -> bool,
) {
    let cx = module.cx.clone();
    let Some(init) = module[id].as_variable().and_then(|variable| variable.init) else { return };
    let (ConstKind::Aggregate(old), Type::Array { element, .. }) =
        (&cx[init].kind, &cx[cx[init].ty])
    else {
        return;
    };
    let kept: Box<[ConstId]> = old.iter().copied().filter(|&element| keep(element)).collect();
    if kept.is_empty() {
        module.remove(id);
    } else if kept.len() < old.len() {
        let ty = cx.array_type(*element, kept.len() as u64);
        let variable = module[id].as_variable_mut().expect("it has an initializer");
        (variable.ty, variable.init) = (ty, Some(cx.constant(ty, ConstKind::Aggregate(kept))));
    }
}

/// An alias must lead to a definition, and an ifunc's resolver must be one.
fn orphaned_aliases(module: &Module) -> Vec<GlobalId> {
    let is_undefined = |part: &Constant| {
        part.named_global().is_some_and(|id| module.get(id).is_none_or(Global::is_declaration))
    };
    let orphans = module.globals().filter(|(_, global)| match &global.kind {
        GlobalKind::Alias(alias) | GlobalKind::IFunc(alias) => {
            any_part(module, alias.target, is_undefined)
        }
        _ => false,
    });
    orphans.map(|(id, _)| id).collect()
}

fn dangles(module: &Module, constant: &Constant) -> bool {
    match constant.kind {
        ConstKind::BlockAddress(function, block) => !module
            .get(function)
            .and_then(Global::body)
            .is_some_and(|body| body.contains(block.into())),
        _ => constant.named_global().is_some_and(|id| module.get(id).is_none()),
    }
}

fn any_part(module: &Module, id: ConstId, holds: impl Fn(&Constant) -> bool) -> bool {
    let mut found = false;
    module.cx.walk_constant(id, &mut |_, part| found |= holds(part));
    found
}

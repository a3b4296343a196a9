//! Resets what a global's header says beyond its type and attributes.

use irvet_ir::{
    AttrKind, AttrPosition, Body, CallingConv, Global, GlobalKind, Linkage, Module, Sanitizers,
};

use super::variables::is_special;
use crate::edit::{edit_globals, edit_insts};
use crate::rules::{calls_named, fixed_globals, must_tail_callers};
use crate::sites::Sites;

/// Makes each property a site: its name, when a global has it, and how it is reset.
macro_rules! reset {
    ($module:ident, $sites:ident, |$id:pat_param, $global:ident| $($name:literal: $has:expr => $reset:expr,)+) => {$(
        edit_globals(
            $module,
            |id, $global| { let $id = id; $has && $sites.take((id, $name)) },
            |$global| $reset,
        );
    )+};
}

pub(super) fn linkage(module: &mut Module, sites: &mut Sites) {
    let before = module.clone();
    let fixed = fixed_globals(module);
    let in_jump_table = |global: &Global| {
        global
            .as_function()
            .is_some_and(|f| f.attrs.has(&before.cx, AttrPosition::Function, AttrKind::JumpTable))
    };
    // An `available_externally` alias and its target must both be that.
    let has_aliases = before.globals().any(|(_, global)| {
        global.linkage == Linkage::AvailableExternally
            && matches!(global.kind, GlobalKind::Alias(_))
    });
    let keeps_linkage = |id, global: &Global| {
        is_special(&before, id) || has_aliases && global.linkage == Linkage::AvailableExternally
    };
    // Local linkage and a visibility each imply `dso_local`.
    let implies_local = |global: &Global| global.linkage.is_local() || global.visibility.is_some();
    reset!(module, sites, |id, global|
        "linkage": global.linkage != Linkage::External && !keeps_linkage(id, global)
            => (global.linkage, global.dso_local) = (Linkage::External, false),
    );
    reset!(module, sites, |_, global|
        "visibility": global.visibility.is_some() => (global.visibility, global.dso_local) = (None, false),
        "dso_local": global.dso_local && !implies_local(global) => global.dso_local = false,
        "dll": global.dll_storage.is_some() => global.dll_storage = None,
        "unnamed_addr": global.unnamed_addr.is_some() && !in_jump_table(global) => global.unnamed_addr = None,
    );
    reset!(module, sites, |id, global|
        "thread_local": global.thread_local.is_some() && !fixed.contains(&id) => global.thread_local = None,
    );
}

pub(super) fn placement(module: &mut Module, sites: &mut Sites) {
    reset!(module, sites, |_, global|
        "section": global.section.is_some() => global.section = None,
        "partition": global.partition.is_some() => global.partition = None,
        "comdat": global.comdat.is_some() => global.comdat = None,
        "align": global.align.is_some() => global.align = None,
        "variable": global.as_variable().is_some_and(|it| {
            it.externally_initialized || it.code_model.is_some() || !it.sanitizers.is_empty()
        }) => if let Some(it) = global.as_variable_mut() {
            (it.externally_initialized, it.code_model, it.sanitizers) = (false, None, Sanitizers::empty());
        },
    );
}

pub(super) fn function_data(module: &mut Module, sites: &mut Sites) {
    for id in module.global_ids() {
        let Some(function) = module[id].as_function() else { continue };
        let insts = || function.body.iter().flat_map(Body::insts).map(|(_, inst)| inst);
        let handles = insts().any(|inst| inst.op.is_eh_pad() || inst.op == irvet_ir::Op::Resume);
        let collects = insts().any(|inst| {
            calls_named(module, inst, "llvm.gc")
                || calls_named(module, inst, "llvm.experimental.gc")
        });
        let personality =
            function.personality.is_some() && !handles && sites.take((id, "personality"));
        let gc = function.gc.is_some() && !collects && sites.take((id, "gc"));
        let prefix = function.prefix.is_some() && sites.take((id, "prefix"));
        let prologue = function.prologue.is_some() && sites.take((id, "prologue"));
        if personality || gc || prefix || prologue {
            let function = module.function_mut(id);
            function.personality.take_if(|_| personality);
            function.gc.take_if(|_| gc);
            function.prefix.take_if(|_| prefix);
            function.prologue.take_if(|_| prologue);
        }
    }
    calling_conventions(module, sites);
}

/// A function and its direct calls return to the C convention together.
fn calling_conventions(module: &mut Module, sites: &mut Sites) {
    let bound = must_tail_callers(module);
    edit_insts(
        module,
        |at| {
            at.inst.op.call().is_some_and(|call| call.conv != CallingConv::C)
                && !at.inst.is_must_tail()
                && match at.module.as_global(at.inst.operands[0]) {
                    Some(callee) => {
                        at.module[callee].intrinsic().is_none() && sites.take((callee, "conv"))
                    }
                    None => sites.take(at.place()),
                }
        },
        |inst| inst.op.call_mut().into_iter().for_each(|call| call.conv = CallingConv::C),
    );
    reset!(module, sites, |id, global|
        "conv": global.as_function().is_some_and(|it| it.conv != CallingConv::C) && global.intrinsic().is_none() && !bound.contains(&id)
            => global.as_function_mut().into_iter().for_each(|it| it.conv = CallingConv::C),
    );
}

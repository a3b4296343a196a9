//! Gives short, regular names: `@f`, `@g`, `%p`, `%load`, `entry`.
//!
//! A tidy name is a stem and perhaps a number. The stem depends on the thing alone, not on its
//! place, so a name stays tidy while the module shrinks around it.

use irvet_ir::{BlockId, Body, Context, Global, GlobalId, Inst, Module, Op, Symbol, TypeId};

use rustc_hash::FxHashMap;

use crate::edit::defined_functions;
use crate::sites::Sites;

pub(super) const BLOCK: &str = "bb";

pub(super) fn tidy(module: &mut Module, sites: &mut Sites) {
    let cx = module.cx.clone();
    for function in defined_functions(module) {
        if untidy_locals(&cx, module.body(function)) > 0 && sites.take((function, "locals")) {
            rename_locals(&cx, module.body_mut(function));
        }
    }
    let mut next_number: FxHashMap<&str, usize> = FxHashMap::default();
    for id in module.global_ids() {
        if let Some(stem) = wanted_stem(module, id, &module[id])
            && sites.take(id)
        {
            let number = next_number.entry(stem).or_default();
            let mut names = std::iter::repeat_with(|| {
                *number += 1;
                if *number == 1 { stem.to_owned() } else { format!("{stem}{}", *number - 1) }
            });
            let free = names.find(|name| module.find(name).is_none());
            module.rename(id, free.map(|name| cx.symbol(name)));
        }
    }
}

pub(crate) fn untidy_count(module: &Module) -> usize {
    let globals = module.globals().filter_map(|(id, global)| wanted_stem(module, id, global));
    globals.count()
        + module.bodies().map(|(_, body)| untidy_locals(&module.cx, body)).sum::<usize>()
}

/// `None` if the name is tidy, or means something to LLVM or the linker.
fn wanted_stem(module: &Module, id: GlobalId, global: &Global) -> Option<&'static str> {
    let stem = if global.as_function().is_some() { "f" } else { "g" };
    let is_kept = module.name(id).starts_with(b"llvm.") || global.comdat.is_some();
    (!is_kept && !is_tidy(&module.cx, global.name(), stem)).then_some(stem)
}

fn untidy_locals(cx: &Context, body: &Body) -> usize {
    let params = body.params().map(|param| (body[param].name, of_param(cx, body[param].ty)));
    let blocks = body.blocks().iter().map(|&block| (body[block].name, of_block(body, block)));
    let results = body.insts().filter_map(|(_, inst)| Some((inst.name, of_inst(inst)?)));
    params.chain(blocks).chain(results).filter(|&(name, stem)| !is_tidy(cx, name, stem)).count()
}

fn rename_locals(cx: &Context, body: &mut Body) {
    for param in body.params() {
        body[param].name = Some(cx.symbol(of_param(cx, body[param].ty)));
    }
    for block in body.blocks().to_vec() {
        body[block].name = Some(cx.symbol(of_block(body, block)));
    }
    body.insts_mut().for_each(|(_, inst)| name_inst(cx, inst));
}

fn is_tidy(cx: &Context, name: Option<Symbol>, stem: &str) -> bool {
    let suffix = name.and_then(|name| cx[name].strip_prefix(stem.as_bytes()));
    suffix.is_some_and(|suffix| suffix.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.'))
}

pub(crate) fn name_inst(cx: &Context, inst: &mut Inst) {
    inst.name = of_inst(inst).map(|stem| cx.symbol(stem));
}

pub(crate) fn of_param(cx: &Context, ty: TypeId) -> &'static str {
    match ty {
        TypeId::I1 => "c",
        _ if cx[ty].is_ptr() => "p",
        _ => "x",
    }
}

fn of_block(body: &Body, block: BlockId) -> &'static str {
    if block == body.entry() { "entry" } else { BLOCK }
}

fn of_inst(inst: &Inst) -> Option<&'static str> {
    match &inst.op {
        _ if inst.ty == TypeId::VOID => None,
        Op::Gep(_) => Some("gep"),
        Op::ICmp(_) | Op::FCmp(_) => Some("cmp"),
        Op::Invoke(_) => Some("call"),
        op => Some(op.mnemonic()),
    }
}

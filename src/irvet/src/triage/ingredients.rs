//! The language features that a minimized source could not do without.

use irvet_ir::{
    AttrKind, AttrList, AttrPosition, Flags, GlobalId, Inst, Intrinsic, Module, Op, TailKind, Value,
};

/// Ordered from the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Ingredient {
    Constructor,
    ExternallyInitialized,
    InlineAssembly,
    Byval,
    Callback,
    Musttail,
    Varargs,
    Bundle,
    Assume,
    NullIsValid,
    Heap,
    Exceptions,
    Interposable,
    Alias,
    Recursion,
    Loop,
    IndirectCall,
    Volatile,
    Lifetime,
    MemoryIntrinsic,
    PointerCast,
    PointerComparison,
    PoisonFlag,
    InternalGlobal,
    StoredPointer,
    Offset,
    Choice,
}

pub(super) fn ingredients(module: &Module) -> Vec<Ingredient> {
    use Ingredient::*;
    let mut found = Vec::new();
    let mut note = |ingredient, is_there: bool| found.extend(is_there.then_some(ingredient));
    for (id, global) in module.globals() {
        note(Constructor, module.name(id) == "llvm.global_ctors");
        note(Interposable, global.linkage.is_interposable());
        note(Alias, global.as_function().is_none() && global.as_variable().is_none());
        if let Some(variable) = global.as_variable() {
            note(ExternallyInitialized, variable.externally_initialized);
            note(InternalGlobal, global.linkage.is_local());
        }
        if let Some(function) = global.as_function() {
            note(Byval, has(module, &function.attrs, AttrKind::ByVal));
            note(
                NullIsValid,
                function.attrs.has(
                    &module.cx,
                    AttrPosition::Function,
                    AttrKind::NullPointerIsValid,
                ),
            );
            note(
                Heap,
                has(module, &function.attrs, AttrKind::AllocKind)
                    || ["malloc", "calloc", "realloc", "aligned_alloc", "free"]
                        .iter()
                        .any(|name| module.name(id) == *name),
            );
            note(Callback, !global.metadata.is_empty() && function.body.is_none());
            note(Varargs, module.cx.signature(function.ty).variadic);
        }
    }
    for (id, body) in module.bodies() {
        note(Recursion, calls_itself(module, id));
        let cfg = irvet_ir::Cfg::new(body);
        let rank = |block| cfg.reverse_postorder().iter().position(|&other| other == block);
        note(
            Loop,
            cfg.reverse_postorder()
                .iter()
                .any(|&block| body.successors(block).any(|next| rank(next) <= rank(block))),
        );
        for (_, inst) in body.insts() {
            let is_pointer = |value: Value| module.cx[body.type_of(&module.cx, value)].is_ptr();
            note(Volatile, inst.is_volatile());
            match &inst.op {
                Op::Invoke(_) | Op::Resume => note(Exceptions, true),
                Op::Gep(_) => note(Offset, true),
                Op::Select | Op::Phi => note(Choice, true),
                Op::Store(_) => note(StoredPointer, is_pointer(inst.operands[0])),
                Op::ICmp(_) => note(PointerComparison, is_pointer(inst.operands[0])),
                Op::Cast(_) => {
                    note(PointerCast, is_pointer(inst.operands[0]) != module.cx[inst.ty].is_ptr())
                }
                _ => {}
            }
            note(
                PoisonFlag,
                !matches!(inst.op, Op::Gep(_))
                    && inst.flags.intersects(Flags::from_bits_truncate(Flags::WEAK.bits() - 1)),
            );
            if let Some(site) = module.call_site(inst) {
                note(InlineAssembly, site.is_inline_asm());
                note(IndirectCall, inst.operands[0].as_const().is_none());
                note(Musttail, site.call.tail == Some(TailKind::MustTail));
                let name = site.target.map(|(id, _)| module.name(id)).unwrap_or_default();
                note(Assume, site.intrinsic() == Some(Intrinsic::Assume));
                note(Bundle, !site.call.bundles.is_empty() && site.intrinsic().is_none());
                note(Lifetime, name.starts_with(b"llvm.lifetime"));
                note(MemoryIntrinsic, name.starts_with(b"llvm.mem"));
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

fn has(module: &Module, attrs: &AttrList, kind: AttrKind) -> bool {
    attrs.iter().any(|(_, set)| module.cx[set].has(kind))
}

fn calls_itself(module: &Module, function: GlobalId) -> bool {
    let callee = |(_, inst): (_, &Inst)| module.as_global(inst.callee()?);
    let callees = |id: GlobalId| {
        module[id].body().into_iter().flat_map(|body| body.insts()).filter_map(callee)
    };
    let mut reached: Vec<GlobalId> = callees(function).collect();
    let mut next = 0;
    while let Some(&id) = reached.get(next) {
        reached.extend(callees(id).filter(|callee| !reached.contains(callee)).collect::<Vec<_>>());
        next += 1;
    }
    reached.contains(&function)
}

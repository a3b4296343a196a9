//! What an edit must leave alone for the module to stay valid.

use irvet_ir::{
    AttrKind, AttrPosition, CallOperand, CallSite, ConstKind, Context, Flags, GlobalId, Inst, Int,
    Intrinsic, Module, Op, TypeId, Value,
};
use rustc_hash::FxHashSet;

use crate::edit::At;
use crate::stand_ins::has_stand_in;

/// Attributes that tie an argument to one particular `alloca`, parameter or call.
pub(crate) const TIED: [AttrKind; 3] =
    [AttrKind::SwiftError, AttrKind::InAlloca, AttrKind::Preallocated];

/// Whether operand `index` must stay the very value that it is.
pub(crate) fn is_fixed_operand(at: At, index: usize) -> bool {
    let (cx, inst) = (at.cx(), at.inst);
    if !has_stand_in(cx, at.type_of(inst.operands[index])) {
        return true;
    }
    match &inst.op {
        Op::Switch => index > 0,
        Op::ShuffleVector => index == 2,
        Op::LandingPad => true,
        Op::Gep(source) => selects_field(cx, *source, &inst.operands, index),
        Op::Ret | Op::Cast(_) => {
            inst.operands[0].as_inst().is_some_and(|def| must_be_returned(at, def))
        }
        _ => at.module.call_site(inst).is_some_and(|site| is_fixed_call_operand(at, site, index)),
    }
}

/// Whether the index `operands[index]` of a `getelementptr` steps into a struct.
fn selects_field(cx: &Context, source: TypeId, operands: &[Value], index: usize) -> bool {
    let Some(path) = operands.get(2..index) else { return false };
    let outer = path.iter().try_fold(source, |ty, step| {
        let number =
            step.as_const().and_then(|id| cx[cx.const_element(id, 0).unwrap_or(id)].as_int());
        cx[ty].element(number.and_then(Int::to_u64).unwrap_or(0))
    });
    outer.is_none_or(|ty| cx[ty].as_struct().is_some())
}

fn is_fixed_call_operand(at: At, site: CallSite, index: usize) -> bool {
    let arg = match site.call.operand_role(index) {
        Some(CallOperand::Arg(arg)) => arg,
        Some(CallOperand::Callee) => return site.is_inline_asm() || site.intrinsic().is_some(),
        _ => return true,
    };
    let has = |kind| site.has_attr(AttrPosition::Param(arg), kind);
    let declared = at.cx().signature(site.call.fn_ty).params.get(arg as usize);
    if TIED.into_iter().any(has) || has(AttrKind::ImmArg) || declared == Some(&TypeId::METADATA) {
        return true;
    }
    let operand = site.inst.operands[index];
    match site.intrinsic() {
        None => site.is_inline_asm() && operand.as_const().is_some(),
        Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::ThreadLocalAddress) => {
            true
        }
        // The text need not say which arguments are immediates, or must be an `alloca` or a call.
        Some(Intrinsic::Other) => {
            operand.as_const().is_some()
                || at.cx()[at.type_of(operand)].is_ptr()
                || calls_named(at.module, at.inst, "llvm.callbr")
        }
        Some(Intrinsic::Assume) => !site.call.bundles.is_empty(),
        Some(
            Intrinsic::MaskedLoad
            | Intrinsic::MaskedStore
            | Intrinsic::MaskedGather
            | Intrinsic::MaskedScatter
            | Intrinsic::Prefetch,
        ) => operand.as_const().is_some(),
        Some(known) => known.takes_immediate(arg as usize),
    }
}

/// Whether only a `ret` of its result may follow `def`, or `def` casts such a result.
fn must_be_returned(at: At, def: irvet_ir::InstId) -> bool {
    let inst = &at.body[def];
    let cast = inst
        .operands
        .first()
        .and_then(|source| source.as_inst())
        .filter(|_| matches!(inst.op, Op::Cast(_)));
    is_tail_bound(at.module, cast.map_or(inst, |source| &at.body[source]))
}

pub(crate) fn must_tail_callers(module: &Module) -> FxHashSet<GlobalId> {
    At::each(module).filter(|at| at.inst.is_must_tail()).map(|at| at.function).collect()
}

/// Whether a `ret` must follow this call, and the caller's return type must match it.
pub(crate) fn is_tail_bound(module: &Module, inst: &Inst) -> bool {
    inst.is_must_tail() || calls_named(module, inst, "llvm.experimental.deoptimize")
}

pub(crate) fn calls_named(module: &Module, inst: &Inst, prefix: &str) -> bool {
    let callee = inst.callee().and_then(|callee| module.as_global(callee));
    callee.is_some_and(|id| module.name(id).starts_with(prefix.as_bytes()))
}

/// Whether `value` may get uses that it does not have now.
pub(crate) fn is_free_to_use(at: At, value: Value) -> bool {
    let cx = at.cx();
    has_stand_in(cx, at.type_of(value))
        && match value {
            Value::Inst(inst) => !at.body[inst].flags.contains(Flags::SWIFTERROR),
            Value::Param(param) => {
                let attrs = &at.module.function(at.function).attrs;
                !attrs.has(cx, param.into(), AttrKind::SwiftError)
                    && !attrs.has(cx, AttrPosition::Function, AttrKind::Naked)
            }
            Value::Const(constant) => match cx[constant].kind {
                ConstKind::InlineAsm(_) => false,
                ConstKind::Global(id) => at.module[id].intrinsic().is_none(),
                _ => true,
            },
            Value::Block(_) => false,
        }
}

/// The results and parameters of `function` that some fixed operand names.
pub(crate) fn fixed_values(module: &Module, function: GlobalId) -> FxHashSet<Value> {
    At::each_in(module, function)
        .flat_map(At::fixed_operands)
        .filter(|value| value.as_const().is_none())
        .collect()
}

/// The globals that a fixed operand names, and that therefore cannot give way to `null`.
pub(crate) fn fixed_globals(module: &Module) -> FxHashSet<GlobalId> {
    let mut fixed = FxHashSet::default();
    for at in At::each(module).filter(|at| at.inst.op.call().is_some()) {
        for constant in at.fixed_operands().filter_map(Value::as_const) {
            module.cx.walk_constant(constant, &mut |_, part| fixed.extend(part.named_global()));
        }
    }
    fixed
}

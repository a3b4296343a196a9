//! What an edit must leave alone for the module to stay valid.

use irvet_ir::{
    AttrKind, AttrPosition, Body, CallOperand, CallSite, CallingConv, ConstId, ConstKind, Constant,
    Context, Flags, Function, GlobalId, GlobalKind, Inst, Int, Intrinsic, Module, Op, Symbol, Type,
    TypeId, Value,
};
use rustc_hash::FxHashSet;

use crate::edit::At;

/// Attributes that tie an argument to one particular `alloca`, parameter or call.
pub(crate) const TIED: [AttrKind; 3] =
    [AttrKind::SwiftError, AttrKind::InAlloca, AttrKind::Preallocated];

/// Whether `ty` has a [`stand_in`]. An ordinary function cannot take or return one that has none.
fn has_stand_in(cx: &Context, ty: TypeId) -> bool {
    cx[ty].is_value() && !matches!(cx[ty], Type::Token | Type::X86Amx)
}

/// The constant that stands in for a lost value: zero, or `poison` where the type may lack one.
pub(crate) fn stand_in(cx: &Context, ty: TypeId) -> Option<Value> {
    if !has_stand_in(cx, ty) {
        return None;
    }
    let (mut open, mut seen) = (Vec::new(), FxHashSet::default());
    let mut next = Some(ty);
    while let Some(part) = next {
        if matches!(cx[part], Type::Target { .. }) {
            return Some(cx.poison(ty).into());
        }
        open.extend(cx[part].members().iter().filter(|&&member| seen.insert(member)));
        next = open.pop();
    }
    Some(cx.zero(ty).into())
}

/// The number one, in each lane if `ty` is a vector.
pub(crate) fn one(cx: &Context, ty: TypeId) -> Option<ConstId> {
    match cx[cx.scalar_type(ty)] {
        Type::Int(_) => Some(cx.int(ty, 1)),
        _ => float(cx, ty, |exponent_bits| ((1 << (exponent_bits - 1)) - 1) << 1),
    }
}

pub(crate) fn nan(cx: &Context, ty: TypeId) -> Option<ConstId> {
    float(cx, ty, |exponent_bits| (1 << (exponent_bits + 1)) - 1)
}

/// A positive IEEE number. `top` gives its exponent, followed by the first bit of its fraction.
fn float(cx: &Context, ty: TypeId, top: impl Fn(u32) -> u128) -> Option<ConstId> {
    let scalar = cx.scalar_type(ty);
    let Type::Float(format) = cx[scalar] else { return None };
    let exponent_bits = format.exponent_bits()?;
    let bits = top(exponent_bits) << (format.bits() - exponent_bits - 2);
    let number = cx.constant(scalar, ConstKind::Float(Int::from_u128(format.bits(), bits)));
    Some(if ty == scalar { number } else { cx.constant(ty, ConstKind::Splat(number)) })
}

pub(crate) fn is_one(cx: &Context, constant: &Constant) -> bool {
    match &constant.kind {
        ConstKind::Int(value) => value.to_u64() == Some(1),
        ConstKind::Float(_) => one(cx, constant.ty).is_some_and(|one| cx[one] == *constant),
        _ => false,
    }
}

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

/// What the rest of the module demands of each function's signature.
pub(crate) struct Signatures {
    fixed: FxHashSet<GlobalId>,
    called: FxHashSet<GlobalId>,
}

impl Signatures {
    pub(crate) fn new(module: &Module) -> Self {
        let (mut fixed, mut called) = (FxHashSet::default(), FxHashSet::default());
        for (id, global) in module.globals() {
            match &global.kind {
                GlobalKind::IFunc(ifunc) => module
                    .cx
                    .walk_constant(ifunc.target, &mut |_, part| fixed.extend(part.named_global())),
                GlobalKind::Function(function)
                    if !has_own_rules(&module.cx, function) && global.intrinsic().is_none() => {}
                _ => drop(fixed.insert(id)),
            }
            if let Some(twin) = global.as_function().and_then(|it| zeroing_twin(&module.cx, it)) {
                fixed.extend(module.find(&module.cx[twin]).into_iter().chain([id]));
            }
            for (_, inst) in global.body().into_iter().flat_map(Body::insts) {
                let Some(call) = inst.op.call() else { continue };
                let callee = module.as_global(inst.operands[0]);
                called.extend(callee);
                if is_tail_bound(module, inst) || calls_named(module, inst, "llvm.localescape") {
                    fixed.extend(callee.into_iter().chain([id]));
                }
                if call
                    .attrs
                    .iter()
                    .any(|(_, set)| TIED.into_iter().any(|kind| module.cx[set].has(kind)))
                {
                    fixed.extend(callee);
                }
            }
        }
        Self { fixed, called }
    }

    pub(crate) fn may_change(&self, function: GlobalId) -> bool {
        !self.fixed.contains(&function)
    }

    /// Whether a new parameter would get its values from outside. The start-up code, which calls
    /// `main`, would pass none.
    pub(crate) fn takes_new_params(&self, module: &Module, function: GlobalId) -> bool {
        self.may_change(function)
            && !self.called.contains(&function)
            && module.name(function) != "main"
    }
}

/// The name of the allocator that `function` names as its zeroing variant. The two must agree in
/// signature and family.
pub(crate) fn zeroing_twin(cx: &Context, function: &Function) -> Option<Symbol> {
    cx[function.attrs.get(AttrPosition::Function)].string(cx, "alloc-variant-zeroed")
}

fn has_own_rules(cx: &Context, function: &Function) -> bool {
    let binds = [AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::Naked];
    function.attrs.iter().any(|(_, set)| binds.into_iter().any(|kind| cx[set].has(kind)))
        || is_interrupt_handler(cx, function)
}

/// Such a function's first parameter must be `byval`.
pub(crate) fn is_interrupt_handler(cx: &Context, function: &Function) -> bool {
    has_conv(cx, function, &["x86_intrcc", "cc 83"])
}

/// Whether `sret` or the calling convention keeps `function` from returning a value.
pub(crate) fn must_return_void(cx: &Context, function: &Function) -> bool {
    let entry_points = [
        "amdgpu_kernel",
        "cc 91",
        "spir_kernel",
        "cc 76",
        "ptx_kernel",
        "cc 71",
        "amdgpu_cs_chain",
        "cc 104",
        "amdgpu_cs_chain_preserve",
        "cc 105",
    ];
    function.attrs.iter().any(|(_, set)| cx[set].has(AttrKind::SRet))
        || has_conv(cx, function, &entry_points)
}

fn has_conv(cx: &Context, function: &Function, names: &[&str]) -> bool {
    matches!(function.conv, CallingConv::Other(own) if names.iter().any(|&name| cx[own] == name))
}

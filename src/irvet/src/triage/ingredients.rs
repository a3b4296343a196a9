//! The most telling feature of the language that a minimized source could not do without.

use irvet_ir::{
    AttrKind, AttrList, AttrPosition, Body, Cfg, ConstKind, Flags, Global, GlobalId, Inst,
    Intrinsic, Module, Op, TailKind, Value,
};

/// Rare features come first. The common ones at the end often stay only because no single step of
/// the reducer removes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Ingredient {
    Constructor,
    ExternallyInitialized,
    InlineAssembly,
    Callback,
    Bundle,
    Musttail,
    NullIsValid,
    Interposable,
    Alias,
    Byval,
    /// `nonnull` or its like without `noundef`.
    PoisonAttribute,
    Assume,
    IndirectCall,
    Lifetime,
    PointerCast,
    PointerComparison,
    PoisonFlag,
    StoredPointer,
    Exceptions,
    InternalGlobal,
    Volatile,
    Recursion,
    Loop,
    /// A parameter whose attributes make a wrong argument undefined behaviour.
    DemandingCallee,
    Offset,
    /// `select` or `phi`.
    Choice,
}

use Ingredient::*;

impl Ingredient {
    /// Whether a pass that misreads this goes wrong in every way at once.
    pub(super) fn is_a_cause(self) -> bool {
        matches!(self, ExternallyInitialized | Callback | Interposable)
    }
}

pub(super) fn main_ingredient(module: &Module) -> Option<Ingredient> {
    let of_globals = module.globals().filter_map(|(id, global)| of_global(module, id, global));
    let of_insts = module.bodies().flat_map(|(_, body)| {
        body.insts().filter_map(move |(_, inst)| of_inst(module, body, inst))
    });
    of_globals.chain(of_insts).min()
}

fn first_of(candidates: impl IntoIterator<Item = (Ingredient, bool)>) -> Option<Ingredient> {
    candidates.into_iter().filter(|&(_, is_there)| is_there).map(|(ingredient, _)| ingredient).min()
}

fn of_global(module: &Module, id: GlobalId, global: &Global) -> Option<Ingredient> {
    let (variable, function) = (global.as_variable(), global.as_function());
    let mut has_offset = false;
    for constant in global.constants() {
        module.cx.walk_constant(constant, &mut |_, part| {
            has_offset |= matches!(part.kind, ConstKind::Expr(_))
        });
    }
    let own = first_of([
        (Constructor, module.name(id) == "llvm.global_ctors"),
        (ExternallyInitialized, variable.is_some_and(|variable| variable.externally_initialized)),
        (
            Callback,
            function.is_some()
                && global.metadata.iter().any(|(kind, _)| kind.name(&module.cx) == "callback"),
        ),
        (Interposable, global.linkage.is_interposable()),
        (Alias, variable.is_none() && function.is_none()),
        (InternalGlobal, variable.is_some() && global.linkage.is_local()),
        (Recursion, calls_itself(module, id)),
        (Loop, global.body().is_some_and(has_loop)),
        (Offset, has_offset),
    ]);
    own.into_iter().chain(function.and_then(|function| of_attrs(module, &function.attrs))).min()
}

fn of_attrs(module: &Module, attrs: &AttrList) -> Option<Ingredient> {
    first_of(attrs.iter().flat_map(|(position, set)| {
        let has = |kind| module.cx[set].has(kind);
        let limits = [AttrKind::NonNull, AttrKind::Align, AttrKind::Range, AttrKind::NoFpClass]
            .into_iter()
            .any(has);
        let demands = has(AttrKind::Dereferenceable) || limits && has(AttrKind::NoUndef);
        [
            (NullIsValid, has(AttrKind::NullPointerIsValid)),
            (Byval, has(AttrKind::ByVal)),
            (PoisonAttribute, limits && !demands),
            (DemandingCallee, demands && matches!(position, AttrPosition::Param(_))),
        ]
    }))
}

fn of_inst(module: &Module, body: &Body, inst: &Inst) -> Option<Ingredient> {
    const MAKE_POISON: Flags = Flags::NUW
        .union(Flags::NSW)
        .union(Flags::EXACT)
        .union(Flags::DISJOINT)
        .union(Flags::NNEG)
        .union(Flags::SAMESIGN)
        .union(Flags::FAST);
    let is_pointer = |value: Value| module.cx[body.type_of(&module.cx, value)].is_ptr();
    let is_null = |value: Value| value.as_const().is_some_and(|id| module.cx[id].is_zero());
    let first = inst.operands.first().copied();
    let site = module.call_site(inst);
    let intrinsic = site.and_then(|site| site.intrinsic());
    let own = first_of([
        (InlineAssembly, site.is_some_and(|site| site.is_inline_asm())),
        (Bundle, inst.bundles().next().is_some() && intrinsic.is_none()),
        (Musttail, site.is_some_and(|site| site.call.tail == Some(TailKind::MustTail))),
        (Assume, intrinsic == Some(Intrinsic::Assume)),
        (IndirectCall, inst.callee().is_some_and(|callee| callee.as_const().is_none())),
        (Lifetime, matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))),
        (
            PointerCast,
            matches!(inst.op, Op::Cast(_))
                && first.is_some_and(is_pointer) != module.cx[inst.ty].is_ptr(),
        ),
        (PointerComparison, matches!(inst.op, Op::ICmp(_)) && first.is_some_and(is_pointer)),
        (PoisonFlag, inst.flags.intersects(MAKE_POISON) && !matches!(inst.op, Op::Gep(_))),
        (
            StoredPointer,
            matches!(inst.op, Op::Store(_))
                && first.is_some_and(|value| is_pointer(value) && !is_null(value)),
        ),
        (Exceptions, matches!(inst.op, Op::Invoke(_) | Op::Resume)),
        (Volatile, inst.is_volatile()),
        (Offset, matches!(inst.op, Op::Gep(_))),
        (Choice, matches!(inst.op, Op::Select | Op::Phi)),
    ]);
    own.into_iter().chain(site.and_then(|site| of_attrs(module, &site.call.attrs))).min()
}

fn has_loop(body: &Body) -> bool {
    let cfg = Cfg::new(body);
    let mut is_earlier = vec![false; body.block_id_bound()];
    cfg.reverse_postorder().iter().any(|&block| {
        is_earlier[block.as_u32() as usize] = true;
        body.successors(block).any(|next| is_earlier[next.as_u32() as usize])
    })
}

fn calls_itself(module: &Module, function: GlobalId) -> bool {
    let callee = |(_, inst): (_, &Inst)| module.as_global(inst.callee()?);
    let callees =
        |id: GlobalId| module[id].body().into_iter().flat_map(Body::insts).filter_map(callee);
    let mut is_reached = vec![false; module.global_id_bound()];
    let mut pending: Vec<GlobalId> = callees(function).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id.as_u32() as usize], true) {
            pending.extend(callees(id));
        }
    }
    is_reached[function.as_u32() as usize]
}

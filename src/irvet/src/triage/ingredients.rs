//! The most telling feature of the language that a minimized source could not do without.

use irvet_ir::{
    AttrKind, AttrList, Body, ConstKind, Flags, Global, GlobalId, Inst, Intrinsic, MdKind, Module,
    Op, TailKind, Value,
};

use super::rewrite::is_undef;

/// The rarest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Ingredient {
    ExternallyInitialized,
    Callback,
    Interposable,
    UndefCondition,
    UndefComparison,
    Constructor,
    InlineAssembly,
    Bundle,
    NullIsValid,
    Optnone,
    Alias,
    Byval,
    Volatile,
    Musttail,
    /// `nonnull` or its like without `noundef`.
    PoisonAttribute,
    /// Likewise `!nonnull`.
    PoisonMetadata,
    NegativeOffset,
    PoisonFlag,
    Lifetime,
    PointerCast,
    Recursion,
    StoredPointer,
    PointerComparison,
    Exceptions,
    /// `select` or `phi`.
    Choice,
}

use Ingredient::*;

impl Ingredient {
    /// Whether a pass that misreads this goes wrong in every way at once.
    pub(super) fn is_a_cause(self) -> bool {
        self <= UndefComparison
    }

    /// Whether one step of the reducer would have removed it, if the fault did not need it. The
    /// others may only be there to bring the fault into view.
    pub(super) fn is_needed(self) -> bool {
        self < Recursion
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
    let mut steps_back = false;
    for constant in global.constants() {
        module.cx.walk_constant(constant, &mut |_, part| {
            if let ConstKind::Expr(expr) = &part.kind {
                steps_back |=
                    is_step_back(module, &expr.op, expr.operands.iter().map(|&it| it.into()));
            }
        });
    }
    let own = first_of([
        (Constructor, module.name(id) == "llvm.global_ctors"),
        (ExternallyInitialized, variable.is_some_and(|variable| variable.externally_initialized)),
        (Callback, global.metadata.get(MdKind::Callback).is_some()),
        (Interposable, global.linkage.is_interposable()),
        (Alias, variable.is_none() && function.is_none()),
        (Recursion, calls_itself(module, id)),
        (NegativeOffset, steps_back),
    ]);
    own.into_iter().chain(function.and_then(|function| of_attrs(module, &function.attrs))).min()
}

fn of_attrs(module: &Module, attrs: &AttrList) -> Option<Ingredient> {
    first_of(attrs.iter().flat_map(|(_, set)| {
        let has = |kind| module.cx[set].has(kind);
        let limits = [AttrKind::NonNull, AttrKind::Align, AttrKind::Range, AttrKind::NoFpClass]
            .into_iter()
            .any(has);
        let demands = has(AttrKind::Dereferenceable) || limits && has(AttrKind::NoUndef);
        [
            (NullIsValid, has(AttrKind::NullPointerIsValid)),
            (Optnone, has(AttrKind::OptNone)),
            (Byval, has(AttrKind::ByVal)),
            (PoisonAttribute, limits && !demands),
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
        .union(Flags::INBOUNDS)
        .union(Flags::NUSW)
        .union(Flags::FAST);
    let is_pointer = |value: Value| module.cx[body.type_of(&module.cx, value)].is_ptr();
    let is_null = |value: Value| value.as_const().is_some_and(|id| module.cx[id].is_zero());
    let first = inst.operands.first().copied();
    let has = |kind| inst.metadata.get(kind).is_some();
    let site = module.call_site(inst);
    let intrinsic = site.and_then(|site| site.intrinsic());
    let own = first_of([
        (InlineAssembly, site.is_some_and(|site| site.is_inline_asm())),
        (Bundle, inst.bundles().next().is_some() && intrinsic.is_none()),
        (Musttail, site.is_some_and(|site| site.call.tail == Some(TailKind::MustTail))),
        (UndefCondition, inst.op == Op::Select && first.is_some_and(|it| is_undef(module, it))),
        (
            UndefComparison,
            matches!(inst.op, Op::ICmp(_) | Op::FCmp(_))
                && inst.operands.iter().any(|&it| is_undef(module, it)),
        ),
        (
            PoisonMetadata,
            [MdKind::NonNull, MdKind::Align, MdKind::Range].into_iter().any(has)
                && !has(MdKind::NoUndef),
        ),
        (Lifetime, matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))),
        (
            PointerCast,
            intrinsic == Some(Intrinsic::PtrMask)
                || matches!(inst.op, Op::Cast(_))
                    && first.is_some_and(is_pointer) != module.cx[inst.ty].is_ptr(),
        ),
        (PointerComparison, matches!(inst.op, Op::ICmp(_)) && first.is_some_and(is_pointer)),
        (PoisonFlag, inst.flags.intersects(MAKE_POISON)),
        (
            StoredPointer,
            matches!(inst.op, Op::Store(_))
                && first.is_some_and(|value| is_pointer(value) && !is_null(value)),
        ),
        (Exceptions, matches!(inst.op, Op::Invoke(_) | Op::Resume)),
        (Volatile, inst.is_volatile()),
        (NegativeOffset, is_step_back(module, &inst.op, inst.operands.iter().copied())),
        (Choice, matches!(inst.op, Op::Select | Op::Phi)),
    ]);
    own.into_iter().chain(site.and_then(|site| of_attrs(module, &site.call.attrs))).min()
}

fn is_step_back(module: &Module, op: &Op, mut operands: impl Iterator<Item = Value>) -> bool {
    let number = |value: Value| module.cx[value.as_const()?].as_int();
    matches!(op, Op::Gep(_))
        && operands.any(|index| number(index).is_some_and(|it| it.is_negative()))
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

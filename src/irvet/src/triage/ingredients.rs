//! The features of the language that a minimized source could not do without.

use std::collections::BTreeSet;

use irvet_ir::{
    AttrKind, AttrList, AttrPosition, Body, ConstKind, Flags, Global, GlobalId, Inst, Intrinsic,
    MdKind, Module, Op, Value,
};
use irvet_refine::Claimed;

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
    Writable,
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

    /// Whether this has a part in what `claim` means. Anything else can only have kept the pass
    /// from optimizing the fault away. `None` stands for the alignment of an access.
    pub(super) fn bears_on(self, claim: Option<Claimed>) -> bool {
        use AttrKind::*;
        let (position, kind) = match claim {
            Some(Claimed::Attr(position, kind)) => (position, kind),
            Some(_) => return true,
            None => (AttrPosition::Return, Align),
        };
        let is_on_extent = matches!(kind, Dereferenceable | DereferenceableOrNull);
        let is_on_value =
            is_on_extent || matches!(kind, NonNull | NoUndef | Align | Range | NoFpClass);
        match self {
            // Such a result is new memory or it is not, however the function came by it.
            _ if (position, kind) == (AttrPosition::Return, NoAlias) => false,
            PoisonAttribute | PoisonMetadata | PoisonFlag | NegativeOffset => is_on_value,
            Self::Writable => is_on_extent,
            NullIsValid => kind == NonNull,
            Optnone | Recursion => !is_on_value,
            Exceptions => matches!(kind, NoUnwind | NoReturn | Initializes | Captures),
            _ => true,
        }
    }
}

pub(super) type Ingredients = BTreeSet<Ingredient>;

pub(super) fn ingredients(module: &Module) -> Ingredients {
    let of_globals = module.globals().flat_map(|(id, global)| of_global(module, id, global));
    let of_insts = module
        .bodies()
        .flat_map(|(_, body)| body.insts().flat_map(move |(_, inst)| of_inst(module, body, inst)));
    of_globals.chain(of_insts).collect()
}

fn present(candidates: impl IntoIterator<Item = (Ingredient, bool)>) -> Ingredients {
    candidates.into_iter().filter_map(|(it, is_there)| is_there.then_some(it)).collect()
}

fn of_global(module: &Module, id: GlobalId, global: &Global) -> Ingredients {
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
    let own = present([
        (Constructor, module.name(id) == "llvm.global_ctors"),
        (ExternallyInitialized, variable.is_some_and(|variable| variable.externally_initialized)),
        (Callback, global.metadata.get(MdKind::Callback).is_some()),
        (Interposable, global.linkage.is_interposable()),
        (Alias, variable.is_none() && function.is_none()),
        (Recursion, calls_itself(module, id)),
        (NegativeOffset, steps_back),
    ]);
    &own | &function.map(|function| of_attrs(module, &function.attrs)).unwrap_or_default()
}

fn of_attrs(module: &Module, attrs: &AttrList) -> Ingredients {
    present(attrs.iter().flat_map(|(_, set)| {
        let has = |kind| module.cx[set].has(kind);
        let limits = [AttrKind::NonNull, AttrKind::Align, AttrKind::Range, AttrKind::NoFpClass]
            .into_iter()
            .any(has);
        let demands = has(AttrKind::Dereferenceable) || limits && has(AttrKind::NoUndef);
        [
            (NullIsValid, has(AttrKind::NullPointerIsValid)),
            (Optnone, has(AttrKind::OptNone)),
            (Byval, has(AttrKind::ByVal)),
            (Writable, has(AttrKind::Writable)),
            (PoisonAttribute, limits && !demands),
        ]
    }))
}

fn of_inst(module: &Module, body: &Body, inst: &Inst) -> Ingredients {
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
    let own = present([
        (InlineAssembly, site.is_some_and(|site| site.is_inline_asm())),
        (Bundle, inst.bundles().next().is_some() && intrinsic.is_none()),
        (Musttail, inst.is_must_tail()),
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
    &own | &site.map(|site| of_attrs(module, &site.call.attrs)).unwrap_or_default()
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

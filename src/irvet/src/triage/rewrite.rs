//! The most telling thing that a pass did to a minimized source.

use std::cmp::Ordering::{Greater, Less};
use std::mem::discriminant;

use irvet_ir::{AttrKind, AttrPosition, ConstKind, Inst, Module, Op, Value};
use rustc_hash::FxHashSet;

/// In order: the later ones are often mere consequences of the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Rewrite {
    HeapToStack,
    HeapToGlobal,
    MergedFunctions,
    NewStackObject,
    SmallerStackObject,
    NewLoad,
    SpecializedCall,
    DroppedResult,
    DroppedArgument,
    FoldedLoad,
    DeletedStore,
    ReplacedParameter,
    DeletedCall,
}

impl Rewrite {
    pub(super) fn find(source: &Module, target: &Module) -> Option<Self> {
        <Self as strum::VariantArray>::VARIANTS
            .iter()
            .copied()
            .find(|rewrite| rewrite.is_between(source, target))
    }

    /// Whether it is rare enough to be named before the source's common features.
    pub(super) fn is_telling(self) -> bool {
        use Rewrite::*;
        matches!(self, HeapToStack | HeapToGlobal | SpecializedCall)
    }

    /// Whether a function may now reach by name what it reached through a parameter.
    pub(super) fn bypasses_parameter(self) -> bool {
        matches!(self, Self::DroppedArgument | Self::ReplacedParameter)
    }

    /// Whether a wrong size or alignment of some object may be this rewrite's doing.
    pub(super) fn makes_object(self) -> bool {
        use Rewrite::*;
        matches!(self, HeapToStack | HeapToGlobal | NewStackObject | SmallerStackObject)
    }

    fn is_between(self, source: &Module, target: &Module) -> bool {
        let trend = |measure: fn(&Module, &Inst) -> u64| {
            let total = |module: &Module| {
                let insts = module.bodies().flat_map(|(_, body)| body.insts());
                insts.map(|(_, inst)| measure(module, inst)).fold(0, u64::saturating_add)
            };
            total(target).cmp(&total(source))
        };
        let allocas = || trend(|_, inst| matches!(inst.op, Op::Alloca { .. }).into());
        let allocations = || trend(|module, inst| allocates(module, inst).into());
        let loads = || trend(|_, inst| matches!(inst.op, Op::Load(_)).into());
        match self {
            Self::HeapToStack => allocas() == Greater && allocations() == Less,
            Self::HeapToGlobal => allocations() == Less && has_new_variable(source, target),
            Self::MergedFunctions => has_twins(source) && !has_twins(target),
            Self::NewStackObject => allocas() == Greater,
            Self::SmallerStackObject => allocas().is_eq() && trend(stack_bytes) == Less,
            Self::NewLoad => loads() == Greater,
            Self::SpecializedCall => {
                trend(|_, inst| {
                    inst.callee().is_some_and(|callee| callee.as_const().is_none()).into()
                }) == Less
            }
            Self::DroppedResult => {
                trend(
                    |module, inst| {
                        if inst.op == Op::Ret { undefs(module, &inst.operands) } else { 0 }
                    },
                ) == Greater
            }
            Self::DroppedArgument => trend(|module, inst| undefs(module, inst.args())) == Greater,
            Self::FoldedLoad => loads() == Less,
            Self::DeletedStore => trend(|_, inst| matches!(inst.op, Op::Store(_)).into()) == Less,
            Self::ReplacedParameter => {
                trend(|_, inst| {
                    inst.operands.iter().filter_map(|value| value.as_param()).count() as u64
                }) == Less
            }
            Self::DeletedCall => trend(|_, inst| inst.op.call().is_some().into()) == Less,
        }
    }
}

fn allocates(module: &Module, inst: &Inst) -> bool {
    let Some(site) = module.call_site(inst).filter(|_| module.cx[inst.ty].is_ptr()) else {
        return false;
    };
    site.has_attr(AttrPosition::Function, AttrKind::AllocKind)
        || site.target.is_some_and(|(id, _)| module.name(id).ends_with(b"alloc"))
}

fn has_new_variable(source: &Module, target: &Module) -> bool {
    let mut variables = target.globals().filter(|(_, global)| global.as_variable().is_some());
    variables.any(|(id, _)| source.find(target.name(id)).is_none())
}

/// Whether two functions that do more than return differ at most in flags, attributes and metadata.
fn has_twins(module: &Module) -> bool {
    let mut seen = FxHashSet::default();
    let outline = |(_, inst): (_, &Inst)| {
        let constants = inst.operands.iter().map(|operand| operand.as_const());
        (discriminant(&inst.op), Vec::from_iter(constants))
    };
    let mut bodies = module.bodies().filter(|(_, body)| body.inst_count() > 1);
    bodies.any(|(_, body)| !seen.insert(Vec::from_iter(body.insts().map(outline))))
}

fn stack_bytes(module: &Module, inst: &Inst) -> u64 {
    let Op::Alloca { ty, .. } = inst.op else { return 0 };
    let count =
        inst.operands.first().and_then(|count| module.cx[count.as_const()?].as_int()?.to_u64());
    module.layout.alloc_size(ty).saturating_mul(count.unwrap_or(1))
}

fn undefs(module: &Module, values: &[Value]) -> u64 {
    values.iter().filter(|&&value| is_undef(module, value)).count() as u64
}

/// Whether `value` is a literal `undef` or `poison`.
pub(super) fn is_undef(module: &Module, value: Value) -> bool {
    value
        .as_const()
        .is_some_and(|id| matches!(module.cx[id].kind, ConstKind::Undef | ConstKind::Poison))
}

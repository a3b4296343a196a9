//! The order in which modules get smaller.

use irvet_ir::{
    AttrArg, AttrList, AttrSetId, Body, CallingConv, ConstId, ConstKind, Context, Global,
    GlobalKind, Inst, Int, Linkage, Module, Op, Type, TypeId, Value,
};

use crate::nodes::reachable_nodes;
use crate::reductions::{atomics, names, opcodes};
use crate::stand_ins::is_one;
use crate::undefined::is_undefined;

/// Counts that are compared one after another. None can be negative, so no descent is endless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// An `invoke` counts twice, as the call and the branch that it can become.
    instructions: usize,
    blocks: usize,
    /// The instructions that are plainly undefined.
    undefined: usize,
    globals: usize,
    /// The weight of operands and initializers. From heavy to light: a result, a parameter, a
    /// global, a number, one, zero.
    operands: usize,
    params: usize,
    types: usize,
    /// Attributes, flags, metadata, and whatever else can be left out.
    details: usize,
    /// The bits that the integers need.
    magnitude: usize,
    /// For each instruction, the blocks that follow its own.
    earliness: usize,
    untidy_names: usize,
}

impl Size {
    pub fn of(module: &Module) -> Self {
        let mut size = Self { untidy_names: names::untidy_count(module), ..Self::default() };
        for (_, global) in module.globals() {
            size.add_global(&module.cx, global);
        }
        let named = module.metadata().named.iter().map(|(_, nodes)| 1 + nodes.len());
        let nodes = reachable_nodes(module).into_iter().map(|id| 1 + module[id].values().count());
        size.details += named.chain(nodes).sum::<usize>()
            + module.assembly.len()
            + module.summary.len()
            + count([
                module.triple.is_some(),
                module.source_filename.is_some(),
                !module.layout.as_str().is_empty(),
            ]);
        size
    }

    fn add_global(&mut self, cx: &Context, global: &Global) {
        self.globals += 1;
        global.header_constants().for_each(|constant| self.add_constant(cx, constant));
        self.details += global.metadata.iter().count()
            + count([
                global.linkage != Linkage::External,
                global.dso_local,
                global.visibility.is_some(),
                global.dll_storage.is_some(),
                global.thread_local.is_some(),
                global.unnamed_addr.is_some(),
                global.align.is_some(),
                global.section.is_some(),
                global.partition.is_some(),
                global.comdat.is_some(),
            ]);
        match &global.kind {
            GlobalKind::Function(function) => {
                let signature = cx.signature(function.ty);
                self.params += signature.params.len()
                    + count([signature.ret != TypeId::VOID, signature.variadic]);
                self.types += signature.params.iter().map(|&ty| type_weight(cx, ty)).sum::<usize>();
                self.types += type_weight(cx, signature.ret);
                self.details += list_weight(cx, &function.attrs)
                    + count([function.conv != CallingConv::C, function.gc.is_some()]);
                function.body.iter().for_each(|body| self.add_body(cx, body));
            }
            GlobalKind::Variable(variable) => {
                self.types += type_weight(cx, variable.ty);
                self.details += set_weight(cx, variable.attrs)
                    + count([
                        variable.externally_initialized,
                        variable.code_model.is_some(),
                        !variable.sanitizers.is_empty(),
                    ]);
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
        }
    }

    fn add_body(&mut self, cx: &Context, body: &Body) {
        self.blocks += body.blocks().len();
        self.details += body.debug_records.values().map(Vec::len).sum::<usize>();
        for (later_blocks, &block) in body.blocks().iter().rev().enumerate() {
            self.earliness += later_blocks * body[block].insts().len();
        }
        body.insts().for_each(|(_, inst)| self.add_inst(cx, inst));
    }

    fn add_inst(&mut self, cx: &Context, inst: &Inst) {
        self.instructions += if matches!(inst.op, Op::Invoke(_)) { 2 } else { 1 };
        for &operand in &inst.operands {
            match operand {
                Value::Inst(_) => self.operands += 8,
                Value::Param(_) => self.operands += 6,
                Value::Block(_) => self.operands += 1,
                Value::Const(constant) => self.add_constant(cx, constant),
            }
        }
        self.undefined += usize::from(is_undefined(cx, inst));
        self.types += type_weight(cx, inst.ty);
        if let Op::Alloca { ty, .. } | Op::Gep(ty) = inst.op {
            self.types += type_weight(cx, ty);
        }
        let atomic = atomics::atomicity(&inst.op);
        self.details += inst.flags.bits().count_ones() as usize
            + inst.metadata.iter().count()
            + atomic.map_or(0, |it| 1 + it.ordering as usize + usize::from(it.scope.is_some()))
            + count([inst.unknown_flags.is_some(), opcodes::plainer(&inst.op).is_some()]);
        if let Some(call) = inst.op.call() {
            self.details += list_weight(cx, &call.attrs)
                + call.bundles.len()
                + count([
                    call.conv != CallingConv::C,
                    call.tail.is_some(),
                    cx.signature(call.fn_ty).variadic,
                ]);
        }
    }

    fn add_constant(&mut self, cx: &Context, id: ConstId) {
        cx.walk_constant(id, &mut |_, constant| {
            self.types += type_weight(cx, constant.ty);
            self.magnitude += constant.as_int().map_or(0, magnitude) as usize;
            self.operands += match &constant.kind {
                _ if constant.is_zero() => 1,
                _ if is_one(cx, constant) => 2,
                _ if constant.named_global().is_some() => 4,
                ConstKind::Bytes(bytes) => 2 + bytes.len(),
                ConstKind::Splat(_) => 1,
                _ => 3,
            };
        });
    }
}

/// The bits that `value` needs as a signed number, without the sign.
pub(crate) fn magnitude(value: &Int) -> u32 {
    value.bits()
        - if value.is_negative() { value.not().leading_zeros() } else { value.leading_zeros() }
}

/// Falls when an integer gets narrower, a float becomes one, a sequence gets much shorter, or a
/// type gives way to its first member.
fn type_weight(cx: &Context, ty: TypeId) -> usize {
    let log = |count: u64| (u64::BITS - count.leading_zeros()) as usize;
    match (&cx[ty], cx[ty].element_count()) {
        (Type::Void, _) => 0,
        (&Type::Int(bits), _) => log(u64::from(bits) - 1),
        (Type::Float(_), _) => 8,
        (ty, Some(count)) => {
            16 + log(count) + ty.members().first().map_or(0, |&first| type_weight(cx, first))
        }
        _ => 1,
    }
}

fn list_weight(cx: &Context, attrs: &AttrList) -> usize {
    attrs.iter().map(|(_, set)| set_weight(cx, set)).sum()
}

fn set_weight(cx: &Context, set: AttrSetId) -> usize {
    let weight =
        |arg: &AttrArg| if let AttrArg::Keyed(_, value) = *arg { cx[value].len() } else { 0 };
    cx[set].iter().map(|attr| 1 + weight(&attr.arg)).sum()
}

fn count<const N: usize>(facts: [bool; N]) -> usize {
    facts.into_iter().filter(|&fact| fact).count()
}

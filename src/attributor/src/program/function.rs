//! A function with a body: its structure, its positions and its calls.

use cranelift_entity::EntityRef;
use irvet_analysis::allocation::AllocatorCall;
use irvet_analysis::{Flow, Local};
use irvet_ir::{
    AttrKind, AttrPosition, AttrSet, AttrSetId, BlockId, CallSite, GlobalId, InstId, Intrinsic,
    Module, Op, ParamId, Use, Value,
};

use super::{BlockKey, Callback, FuncId, FunctionIds, Place, Position, Site, Stops};

pub(crate) struct Function<'m> {
    pub(crate) id: FuncId,
    pub(crate) flow: Flow<'m>,
    pub(crate) definition: &'m irvet_ir::Function,
    /// The function's own attributes.
    pub(crate) attrs: &'m AttrSet,
    /// The position of the return value. Those of the locals follow, and then the function's others.
    pub(super) base: Position,
    pub(super) first_block: BlockKey,
    /// The positions of all operands, counted from `base`.
    pub(super) operands: Vec<Position>,
    /// By instruction id.
    pub(super) entries: Vec<Indices>,
    pub(crate) stops: Stops,
    /// The reachable loads and stores that are neither volatile nor atomic.
    pub(crate) accesses: Vec<InstId>,
    /// The other reachable instructions that touch memory or unwind, but for calls.
    pub(crate) special: Vec<InstId>,
    pub(crate) calls: Vec<Call<'m>>,
    /// Those of them that have no target.
    pub(crate) indirect_calls: Vec<InstId>,
    pub(crate) rets: Vec<InstId>,
    pub(crate) allocas: Vec<InstId>,
    /// The reachable calls that name this function with its own type.
    pub(crate) callers: Vec<Site>,
    /// If the function is open only to brokers: all the calls of them that name it.
    pub(crate) callbacks: Vec<Callback>,
    /// Whether this very body is what a call runs, so that callers may learn from it.
    pub(crate) is_exact: bool,
    /// Whether there may be calls besides `callers`.
    pub(crate) is_open: bool,
    /// Whether attributes may be added within the body.
    pub(crate) is_annotatable: bool,
    /// Whether the body may be rewritten.
    pub(crate) is_editable: bool,
    pub(crate) traits: Traits,
}

/// Where an instruction's operands start, and its index among the calls if it is one.
#[derive(Clone, Copy)]
pub(super) struct Indices {
    pub(super) operands: u32,
    call: u32,
}

/// What a body holds that limits what may be done with it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub(crate) makes_must_tail_call: bool,
    pub(crate) calls_returns_twice: bool,
    pub(crate) restores_stack: bool,
    pub(crate) has_funclets: bool,
    pub(crate) has_block_address: bool,
    /// One of its callers has operand bundles, or is `musttail`.
    pub(crate) is_called_rigidly: bool,
}

/// A reachable call, with the answers that are asked of it again and again.
pub(crate) struct Call<'m> {
    pub(crate) site: Site,
    pub(crate) described: CallSite<'m>,
    /// The function attributes of the call and of its target.
    attrs: [&'m AttrSet; 2],
    /// The defined function that the call names, with whatever type.
    pub(crate) named: Option<FuncId>,
    /// The body that the call surely runs.
    pub(crate) body: Option<FuncId>,
    pub(crate) intrinsic: Option<Intrinsic>,
    pub(crate) allocator: Option<AllocatorCall>,
    pub(crate) has_bundles: bool,
}

impl Call<'_> {
    /// Whether the call or its target has the function attribute `kind`.
    #[inline]
    pub(crate) fn has(&self, kind: AttrKind) -> bool {
        self.attrs[0].has(kind) || self.attrs[1].has(kind)
    }
}

/// The code of a naked function is its assembly, and a coroutine is yet to be split.
fn is_opaque(module: &Module, global: GlobalId) -> bool {
    let attrs = &module.cx[module.function(global).attrs.get(AttrPosition::Function)];
    [AttrKind::Naked, AttrKind::OptNone, AttrKind::PresplitCoroutine]
        .into_iter()
        .any(|kind| attrs.has(kind))
}

fn is_exact(module: &Module, global: GlobalId) -> bool {
    module[global].linkage.is_exact() && !is_opaque(module, global)
}

impl<'m> Function<'m> {
    /// The function's positions count from zero, and its operands have none yet.
    pub(super) fn new(module: &'m Module, global: GlobalId, ids: &FunctionIds) -> Self {
        let (flow, definition) = (Flow::new(module, global), module.function(global));
        let mut function = Self {
            id: ids[global].expect("the function is defined"),
            definition,
            attrs: &module.cx[definition.attrs.get(AttrPosition::Function)],
            base: Position::default(),
            first_block: BlockKey::default(),
            operands: Vec::new(),
            entries: vec![Indices { operands: 0, call: u32::MAX }; flow.body.inst_id_bound()],
            stops: Stops::default(),
            accesses: Vec::new(),
            special: Vec::new(),
            calls: Vec::new(),
            indirect_calls: Vec::new(),
            rets: Vec::new(),
            allocas: Vec::new(),
            callers: Vec::new(),
            callbacks: Vec::new(),
            is_exact: is_exact(module, global),
            is_open: !module[global].linkage.is_local() || module[global].comdat.is_some(),
            is_annotatable: !is_opaque(module, global),
            is_editable: false,
            traits: Traits::default(),
            flow,
        };
        function.list_instructions(ids);
        function.is_editable = function.is_annotatable && !function.traits.has_funclets;
        // Its parameters would stay, while the values that come from them became constants.
        function.is_open |= !function.is_editable;
        function
    }

    fn list_instructions(&mut self, ids: &FunctionIds) {
        let (module, traits) = (self.flow.module, &mut self.traits);
        let mut operand_count = 0;
        for id in self.flow.insts() {
            let (inst, entry) = (&self.flow.body[id], &mut self.entries[id.index()]);
            entry.operands = operand_count;
            operand_count += inst.operands.len() as u32;
            match inst.op {
                Op::Ret => self.rets.push(id),
                Op::Alloca { .. } => self.allocas.push(id),
                Op::Load(access) | Op::Store(access)
                    if access.atomic.is_none() && !inst.is_volatile() =>
                {
                    self.accesses.push(id)
                }
                Op::Load(_)
                | Op::Store(_)
                | Op::CmpXchg { .. }
                | Op::AtomicRmw(..)
                | Op::Fence(_)
                | Op::VaArg
                | Op::Resume => {
                    self.special.push(id);
                }
                Op::CatchSwitch { .. }
                | Op::CatchPad
                | Op::CatchRet
                | Op::CleanupPad
                | Op::CleanupRet => {
                    traits.has_funclets = true;
                    self.special.push(id);
                }
                _ => {
                    let Some(described) = module.call_site(inst) else { continue };
                    let global = module.as_global(inst.operands[0]);
                    let named = global.and_then(|global| ids[global].expand());
                    let lists = [
                        Some(&described.call.attrs),
                        described.target.map(|(_, target)| &target.attrs),
                    ];
                    let call = Call {
                        site: Site { function: self.id, inst: id },
                        described,
                        attrs: lists.map(|list| {
                            &module.cx[list
                                .map(|list| list.get(AttrPosition::Function))
                                .unwrap_or_default()]
                        }),
                        named,
                        body: named.filter(|_| {
                            described.target.is_some_and(|(global, _)| is_exact(module, global))
                        }),
                        intrinsic: described.intrinsic(),
                        allocator: AllocatorCall::of(module, self.definition, described),
                        has_bundles: !described.call.bundles.is_empty(),
                    };
                    traits.makes_must_tail_call |= described.call.is_must_tail();
                    traits.calls_returns_twice |= call.has(AttrKind::ReturnsTwice);
                    traits.restores_stack |= call.intrinsic == Some(Intrinsic::StackRestore);
                    entry.call = self.calls.len() as u32;
                    self.indirect_calls.extend(described.target.is_none().then_some(id));
                    self.calls.push(call);
                }
            }
        }
        self.operands = vec![Position::default(); operand_count as usize];
    }

    /// The attributes that stand on one of the function's places: its own, and a callee's.
    #[inline]
    pub(super) fn attr_sets(&self, place: Place) -> [AttrSetId; 2] {
        let (site, at) = match place {
            Place::Return(_) => {
                return [self.definition.attrs.get(AttrPosition::Return), AttrSetId::EMPTY];
            }
            Place::Param(_, param) => {
                return [self.definition.attrs.get(param.into()), AttrSetId::EMPTY];
            }
            Place::Inst(site) => (site, AttrPosition::Return),
            Place::Operand { site, operand: operand @ 1.., .. } => {
                (site, AttrPosition::Param(operand - 1))
            }
            _ => return [AttrSetId::EMPTY; 2],
        };
        self.call(site.inst).map_or([AttrSetId::EMPTY; 2], |Call { described, .. }| {
            [
                described.call.attrs.get(at),
                described.target.map(|(_, target)| target.attrs.get(at)).unwrap_or_default(),
            ]
        })
    }

    /// `None` unless `inst` is a reachable call.
    #[inline]
    pub(crate) fn call(&self, inst: InstId) -> Option<&Call<'m>> {
        self.calls.get(self.entries[inst.index()].call as usize)
    }

    #[inline]
    pub(crate) fn allocator_call(&self, inst: InstId) -> Option<AllocatorCall> {
        self.call(inst)?.allocator
    }

    #[inline]
    pub(crate) fn site(&self, inst: InstId) -> Site {
        Site { function: self.id, inst }
    }

    #[inline]
    pub(crate) fn returned(&self) -> Position {
        self.base
    }

    #[inline]
    pub(crate) fn local(&self, local: Local) -> Position {
        Position(self.base.0 + 1 + local.as_u32())
    }

    #[inline]
    pub(crate) fn param(&self, param: ParamId) -> Position {
        Position(self.base.0 + 1 + param.as_u32())
    }

    pub(crate) fn params(&self) -> impl Iterator<Item = (ParamId, Position)> + '_ {
        self.flow.body.params().map(|param| (param, self.param(param)))
    }

    /// The positions of all instructions, placed or not.
    pub(crate) fn results(&self) -> std::ops::Range<usize> {
        let first = self.result(InstId::new(0)).index();
        first..first + self.flow.body.inst_id_bound()
    }

    #[inline]
    pub(crate) fn result(&self, inst: InstId) -> Position {
        self.local(self.flow.result(inst))
    }

    /// The position of a parameter or an instruction.
    #[inline]
    pub(crate) fn position(&self, value: Value) -> Option<Position> {
        self.flow.local(value).map(|local| self.local(local))
    }

    /// The position of operand `index` of a reachable instruction, under the conditions that lead
    /// there.
    #[inline]
    pub(crate) fn operand(&self, inst: InstId, index: usize) -> Position {
        self.operands[self.entries[inst.index()].operands as usize + index].counted_from(self.base)
    }

    #[inline]
    pub(crate) fn operand_at(&self, at: Use) -> Position {
        self.operand(at.user, at.operand as usize)
    }

    /// The position of the address that a load, store or atomic update accesses.
    #[inline]
    pub(crate) fn address(&self, inst: InstId) -> Position {
        self.operand(inst, usize::from(matches!(self.flow.body[inst].op, Op::Store(_))))
    }

    #[inline]
    pub(crate) fn block_key(&self, block: BlockId) -> BlockKey {
        BlockKey(self.first_block.0 + block.as_u32())
    }

    #[inline]
    pub(crate) fn param_attrs(&self, param: ParamId) -> &'m AttrSet {
        &self.flow.module.cx[self.definition.attrs.get(param.into())]
    }
}

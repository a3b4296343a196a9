//! The structure of one body: control flow, dominance, reachability, uses and pointer steps.

use cranelift_entity::{EntityRef, entity_impl};
use irvet_ir::{
    AddrSpace, AttrKind, AttrPosition, BlockId, Body, Buckets, Cfg, Dominators, GlobalId, InstId,
    Module, ParamId, TypeId, Use, Uses, Value,
};

use crate::Components;
use crate::pointer::Step;

/// How many steps a pointer is followed back through.
pub(crate) const MAX_STEPS: usize = 8;

/// A parameter or an instruction, numbered densely: parameters first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(u32);
entity_impl!(Local, "local");

/// A clock that no path through a body turns back. It stands still within a cycle, so an
/// instruction can reach only those with the same or a later time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(u32);

impl Time {
    pub const NEVER: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, Default)]
struct BlockClock {
    start: u32,
    on_cycle: bool,
}

pub struct Flow<'m> {
    pub module: &'m Module,
    pub function: GlobalId,
    pub body: &'m Body,
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub uses: Uses,
    param_count: u32,
    null_pointer_is_valid: bool,
    /// Each instruction's index in its block.
    indices: Vec<u32>,
    clocks: Vec<BlockClock>,
    has_cycle: bool,
    tree_order: Vec<(BlockId, u32)>,
    /// By predecessor, sorted by the phi's block.
    phi_uses: Buckets<Use>,
    steps: Vec<Option<Step>>,
}

impl<'m> Flow<'m> {
    /// # Panics
    /// If `function` has no body.
    pub fn new(module: &'m Module, function: GlobalId) -> Self {
        let body = module.body(function);
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        let mut indices = vec![0; body.inst_id_bound()];
        let mut steps = vec![None; body.inst_id_bound()];
        let mut phi_uses = Vec::new();
        let mut has_cycle = false;
        for block in (0..body.block_id_bound()).map(BlockId::new) {
            let Some(rank) = cfg.rank(block) else { continue };
            has_cycle |= cfg.predecessors(block).iter().any(|&from| cfg.rank(from) >= Some(rank));
            for (index, &id) in (0..).zip(body[block].insts()) {
                indices[id.index()] = index;
                let inst = &body[id];
                steps[id.index()] = Step::of_inst(module, body, inst);
                for (entry, (_, from)) in (0..).zip(inst.incoming()) {
                    phi_uses.push((from.index(), Use { user: id, operand: 2 * entry }));
                }
            }
        }
        let attrs = &module.function(function).attrs;
        Self {
            module,
            function,
            body,
            uses: Uses::new(body),
            param_count: body.params().len() as u32,
            null_pointer_is_valid: attrs.has(
                &module.cx,
                AttrPosition::Function,
                AttrKind::NullPointerIsValid,
            ),
            indices,
            clocks: clocks(body, &cfg, has_cycle),
            has_cycle,
            tree_order: tree_order(body, &cfg, &dominators),
            phi_uses: Buckets::new(body.block_id_bound(), &phi_uses),
            steps,
            cfg,
            dominators,
        }
    }

    pub fn local_count(&self) -> usize {
        self.param_count as usize + self.indices.len()
    }

    #[inline]
    pub fn local(&self, value: Value) -> Option<Local> {
        match value {
            Value::Param(param) => Some(Local(param.as_u32())),
            Value::Inst(inst) => Some(self.result(inst)),
            Value::Const(_) | Value::Block(_) => None,
        }
    }

    #[inline]
    pub fn result(&self, inst: InstId) -> Local {
        Local(self.param_count + inst.as_u32())
    }

    #[inline]
    pub fn value(&self, local: Local) -> Value {
        match local.0.checked_sub(self.param_count) {
            Some(inst) => InstId::from_u32(inst).into(),
            None => ParamId::from_u32(local.0).into(),
        }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        self.body.type_of(&self.module.cx, value)
    }

    /// Whether an object may lie at the null pointer of type `ty`.
    #[inline]
    pub fn null_is_valid(&self, ty: TypeId) -> bool {
        self.null_pointer_is_valid
            || ty != TypeId::PTR && self.module.cx[ty].addr_space() != Some(AddrSpace::DEFAULT)
    }

    /// # Panics
    /// If `inst` is not placed.
    #[inline]
    pub fn block(&self, inst: InstId) -> BlockId {
        self.body.block_of(inst).expect("the instruction is placed")
    }

    /// The index of a reachable instruction in its block.
    #[inline]
    pub fn index(&self, inst: InstId) -> u32 {
        self.indices[inst.index()]
    }

    #[inline]
    pub fn is_reachable(&self, inst: InstId) -> bool {
        self.cfg.is_reachable(self.block(inst))
    }

    /// The reachable instructions, each after all that dominate it.
    pub fn insts(&self) -> impl Iterator<Item = InstId> + '_ {
        let blocks = self.cfg.reverse_postorder().iter();
        blocks.flat_map(|&block| self.body[block].insts().iter().copied())
    }

    /// The reachable blocks in a preorder of the dominator tree, each with its depth.
    pub fn tree_order(&self) -> &[(BlockId, u32)] {
        &self.tree_order
    }

    /// Whether `value` is there to be used just before `inst`.
    pub fn is_available(&self, value: Value, inst: InstId) -> bool {
        let Value::Inst(definition) = value else { return true };
        let (from, to) = (self.block(definition), self.block(inst));
        // An `invoke` has its result only on its first edge.
        if let Some(normal) = self.body[definition].successors().next() {
            return self.dominators.edge_dominates(&self.cfg, (from, normal), to);
        }
        if from == to {
            self.index(definition) < self.index(inst)
        } else {
            self.dominators.dominates(from, to)
        }
    }

    pub fn has_cycle(&self) -> bool {
        self.has_cycle
    }

    /// Whether the edge from `from` to `to` leads back in the reverse postorder.
    #[inline]
    pub fn retreats(&self, from: BlockId, to: BlockId) -> bool {
        self.cfg.rank(from) >= self.cfg.rank(to)
    }

    /// Whether `inst` may run twice in one call of its function.
    #[inline]
    pub fn is_on_cycle(&self, inst: InstId) -> bool {
        self.clocks[self.block(inst).index()].on_cycle
    }

    #[inline]
    pub fn time(&self, inst: InstId) -> Time {
        let clock = self.clocks[self.block(inst).index()];
        Time(clock.start + if clock.on_cycle { 0 } else { self.index(inst) })
    }

    /// Whether `inst` may start after an instruction with this `time` has ended.
    #[inline]
    pub fn may_follow(&self, inst: InstId, time: Time) -> bool {
        self.time(inst) > time || self.time(inst) == time && self.is_on_cycle(inst)
    }

    /// The phi operands that are read as control leaves `from`.
    pub fn phi_uses(&self, from: BlockId) -> &[Use] {
        self.phi_uses.get(from.index())
    }

    /// The phi operands that are read on the edge from `from` to `to`.
    pub(crate) fn edge_uses(&self, from: BlockId, to: BlockId) -> &[Use] {
        let uses = self.phi_uses(from);
        let uses = &uses[uses.partition_point(|at| self.block(at.user) < to)..];
        &uses[..uses.partition_point(|at| self.block(at.user) == to)]
    }

    /// The base and the step of a reachable instruction that [is one](Step::of_inst).
    #[inline]
    pub fn step(&self, value: Value) -> Option<(Value, Step)> {
        let inst = value.as_inst()?;
        self.steps[inst.index()].map(|step| (self.body[inst].operands[0], step))
    }

    /// The pointer from which a few steps lead to `value`, and so into the same object.
    #[inline]
    pub fn root(&self, value: Value) -> Value {
        let bases = std::iter::successors(Some(value), |&value| Some(self.step(value)?.0));
        bases.take(MAX_STEPS).last().unwrap_or(value)
    }
}

fn clocks(body: &Body, cfg: &Cfg, has_cycle: bool) -> Vec<BlockClock> {
    let mut clocks = vec![BlockClock::default(); body.block_id_bound()];
    let order = cfg.reverse_postorder();
    let length = |block: BlockId| body[block].insts().len() as u32;
    if !has_cycle {
        let mut now = 0;
        for &block in order {
            clocks[block.index()].start = now;
            now += length(block);
        }
        return clocks;
    }
    let components = Components::new(order.len(), |rank| {
        body.successors(order[rank]).filter_map(|next| Some(cfg.rank(next)? as usize))
    });
    let mut starts = vec![0; components.count()];
    for (rank, &block) in order.iter().enumerate() {
        starts[components.of(rank)] = length(block);
    }
    let mut now = 0;
    for start in starts.iter_mut().rev() {
        now += std::mem::replace(start, now);
    }
    for (rank, &block) in order.iter().enumerate() {
        let (start, on_cycle) = (starts[components.of(rank)], components.is_on_cycle(rank));
        clocks[block.index()] = BlockClock { start, on_cycle };
    }
    clocks
}

fn tree_order(body: &Body, cfg: &Cfg, dominators: &Dominators) -> Vec<(BlockId, u32)> {
    let order = cfg.reverse_postorder();
    // For each block, first the size of its subtree and then the place of its next child.
    let mut places = vec![1; body.block_id_bound()];
    for &block in order.iter().rev() {
        if let Some(parent) = dominators.immediate(block) {
            places[parent.index()] += places[block.index()];
        }
    }
    let mut depths = vec![0; body.block_id_bound()];
    let mut tree_order = vec![(body.entry(), 0); order.len()];
    places[body.entry().index()] = 1;
    for &block in order {
        let Some(parent) = dominators.immediate(block) else { continue };
        let place = places[parent.index()];
        places[parent.index()] += std::mem::replace(&mut places[block.index()], place + 1);
        depths[block.index()] = depths[parent.index()] + 1;
        tree_order[place] = (block, depths[block.index()]);
    }
    tree_order
}

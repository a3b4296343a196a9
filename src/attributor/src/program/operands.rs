//! Giving each operand its position.
//!
//! Below a branch or an assumption on `x < 10`, uses of `x` get a position of their own that
//! carries the condition. Facts about a value at a point are then facts about a position, and the
//! solver needs no notion of flow.

use cranelift_entity::{EntityRef, PrimaryMap};
use irvet_analysis::pointer::GlobalAddress;
use irvet_analysis::{Local, ScopedTable, fold};
use irvet_ir::{
    BinOp, BlockId, ConstId, GlobalId, InstId, IntPred, Intrinsic, Module, Op, TypeId, Use, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{FuncId, Function, Place, Position};

pub(super) type Positions = PrimaryMap<Position, (Place, TypeId)>;

/// How many `and`s and `or`s of a condition are taken apart.
const MAX_CONDITION_DEPTH: u32 = 3;

/// An operand that points into an internal variable.
pub(super) struct VariableUse {
    pub(super) address: GlobalAddress,
    pub(super) function: FuncId,
    pub(super) at: Use,
}

#[derive(Clone, Copy)]
struct KnownConstant {
    position: Position,
    variable: Option<GlobalAddress>,
    /// Whether the globals in it have been listed in `mentions`.
    is_mentioned: bool,
}

/// Numbers the operands of one function after another, and notes the uses of globals.
pub(super) struct Operands<'m> {
    module: &'m Module,
    constants: FxHashMap<ConstId, KnownConstant>,
    /// The constants that name a global, other than as a callee or in `variable_uses`.
    mentions: Vec<ConstId>,
    walked: FxHashSet<ConstId>,
    pub(super) variable_uses: Vec<VariableUse>,
}

/// What a branch condition says of `subject`.
struct Condition {
    subject: Local,
    pred: IntPred,
    other: Value,
}

type Conditions = SmallVec<[Condition; 4]>;

impl<'m> Operands<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let mut operands = Self {
            module,
            constants: FxHashMap::with_capacity_and_hasher(32, Default::default()),
            mentions: Vec::new(),
            walked: FxHashSet::default(),
            variable_uses: Vec::new(),
        };
        let headers = module.globals().flat_map(|(_, global)| global.header_constants());
        headers.for_each(|constant| operands.mention(constant));
        operands
    }

    pub(super) fn mentions(&self) -> &[ConstId] {
        &self.mentions
    }

    pub(super) fn mentioned_globals(&self) -> impl Iterator<Item = GlobalId> {
        self.mentions.iter().filter_map(|&constant| self.module.cx[constant].named_global())
    }

    fn mention(&mut self, id: ConstId) {
        let constant = &self.module.cx[id];
        if constant.named_global().is_some() {
            self.mentions.push(id);
        } else if !constant.children().is_empty() && self.walked.insert(id) {
            constant.children().iter().for_each(|&child| self.mention(child));
        }
    }

    fn known(&mut self, id: ConstId, positions: &mut Positions) -> &mut KnownConstant {
        let module = self.module;
        self.constants.entry(id).or_insert_with(|| KnownConstant {
            position: positions.push((Place::Const(id), module.cx[id].ty)),
            variable: GlobalAddress::of(module, id).filter(|address| {
                let global = &module[address.global];
                global.linkage.is_local() && global.as_variable().is_some_and(|v| !v.is_constant)
            }),
            is_mentioned: false,
        })
    }

    pub(super) fn constant(&mut self, id: ConstId, positions: &mut Positions) -> Position {
        self.known(id, positions).position
    }

    pub(super) fn number(&mut self, function: &mut Function, positions: &mut Positions) {
        let body = function.flow.body;
        let mut starts = vec![0; body.inst_id_bound()];
        let mut count = 0;
        for (id, inst) in body.insts() {
            starts[id.index()] = count;
            count += inst.operands.len() as u32;
        }
        // Code that cannot run may still name a block, which must then stay.
        for &block in body.blocks().iter().filter(|&&block| !function.flow.cfg.is_reachable(block))
        {
            let operands = body[block].insts().iter().flat_map(|&inst| &body[inst].operands);
            operands.filter_map(|operand| operand.as_const()).for_each(|id| {
                if matches!(self.module.cx[id].kind, irvet_ir::ConstKind::BlockAddress(..)) {
                    self.mention(id);
                }
            });
        }
        let locals =
            (0..function.flow.local_count()).map(|local| function.local(Local::new(local)));
        let mut walk = Walk {
            current: ScopedTable::new(locals.collect()),
            numbered: vec![Position::default(); count as usize],
            starts: &starts,
            function,
            positions,
            operands: self,
        };
        for &(block, depth) in walk.function.flow.tree_order() {
            walk.block(block, depth);
        }
        function.operands = walk.numbered;
        function.operand_starts = starts;
    }
}

struct Walk<'a, 'm> {
    function: &'a Function<'a>,
    positions: &'a mut Positions,
    operands: &'a mut Operands<'m>,
    /// The position that each local has here.
    current: ScopedTable<Position>,
    starts: &'a [u32],
    numbered: Vec<Position>,
}

impl Walk<'_, '_> {
    fn block(&mut self, block: BlockId, depth: u32) {
        let flow = &self.function.flow;
        self.current.enter(depth);
        if let [from] = *flow.cfg.predecessors(block) {
            self.assume(self.edge_conditions(from, block));
        }
        for &id in flow.body[block].insts() {
            let inst = &flow.body[id];
            if matches!(inst.op, Op::Phi) {
                continue;
            }
            let intrinsic = flow.module.call_site(inst).and_then(|call| call.intrinsic());
            let passed = match inst.op {
                Op::Ret => 0..1,
                _ if intrinsic.is_some() => 0..0,
                _ => 1..inst.args().len() as u32 + 1,
            };
            for operand in 0..inst.operands.len() as u32 {
                self.operand(Use { user: id, operand }, passed.contains(&operand));
            }
            if intrinsic == Some(Intrinsic::Assume) {
                let mut conditions = Conditions::new();
                self.conditions(inst.args()[0], true, MAX_CONDITION_DEPTH, &mut conditions);
                self.assume(conditions);
            }
        }
        for uses in flow.phi_uses(block).chunk_by(|a, b| flow.block(a.user) == flow.block(b.user)) {
            self.current.enter(depth + 1);
            self.assume(self.edge_conditions(block, flow.block(uses[0].user)));
            for &at in uses {
                self.operand(at, flow.module.cx[flow.body[at.user].ty].is_ptr());
            }
        }
    }

    fn position(&mut self, value: Value) -> Option<Position> {
        match value {
            Value::Const(id) => Some(self.operands.constant(id, self.positions)),
            _ => self.function.flow.local(value).map(|local| self.current.get(local)),
        }
    }

    fn operand(&mut self, at: Use, is_passed: bool) {
        let value = self.function.flow.body[at.user].operands[at.operand as usize];
        let position = match value {
            Value::Const(id) => Some(self.constant_operand(id, at)),
            _ => self.position(value),
        };
        let Some(mut position) = position else { return };
        if is_passed {
            let site = self.function.site(at.user);
            let place = Place::Operand { site, operand: at.operand, value: position };
            position = self.positions.push((place, self.positions[position].1));
        }
        self.numbered[(self.starts[at.user.index()] + at.operand) as usize] = position;
    }

    fn constant_operand(&mut self, id: ConstId, at: Use) -> Position {
        let flow = &self.function.flow;
        let known = self.operands.known(id, self.positions);
        let position = known.position;
        if let Some(address) = known.variable {
            self.operands.variable_uses.push(VariableUse {
                address,
                function: self.function.id,
                at,
            });
        } else if !known.is_mentioned {
            let is_callee = at.operand == 0 && flow.body[at.user].op.call().is_some();
            if !is_callee || flow.module.cx[id].as_global().is_none() {
                known.is_mentioned = true;
                self.operands.mention(id);
            }
        }
        position
    }

    fn assume(&mut self, conditions: Conditions) {
        for Condition { subject, pred, other } in conditions {
            let value = self.current.get(subject);
            let Some(other) = self.position(other) else { continue };
            let guarded = (Place::Guarded { value, pred, other }, self.positions[value].1);
            self.current.set(subject, self.positions.push(guarded));
        }
    }

    fn edge_conditions(&self, from: BlockId, to: BlockId) -> Conditions {
        let body = self.function.flow.body;
        let mut conditions = Conditions::new();
        let Some(branch) = body.terminator(from).map(|branch| &body[branch]) else {
            return conditions;
        };
        match (&branch.op, &branch.operands[..]) {
            (Op::Br, &[condition, then, otherwise]) if then != otherwise => {
                self.conditions(condition, then == to.into(), MAX_CONDITION_DEPTH, &mut conditions);
            }
            // Searching a long switch for each of its cases would not be linear.
            (Op::Switch, operands) if operands.len() <= 64 && operands[1] != to.into() => {
                let mut cases = branch.cases().filter(|case| case.1 == to);
                if let (Some((case, _)), None) = (cases.next(), cases.next()) {
                    self.relate(operands[0], IntPred::Eq, case, &mut conditions);
                }
            }
            _ => {}
        }
        conditions
    }

    /// Adds what follows from `condition` being `holds`. A branch on `undef` is undefined, so the
    /// relations hold for whichever value another use of an operand sees.
    fn conditions(&self, condition: Value, holds: bool, depth: u32, found: &mut Conditions) {
        let (flow, cx) = (&self.function.flow, &self.function.flow.module.cx);
        if self.is_used_elsewhere(condition) {
            self.relate(condition, IntPred::Eq, cx.bool(holds).into(), found);
        }
        let Some(inst) = condition.as_inst().map(|inst: InstId| &flow.body[inst]) else { return };
        let is_bool = |value: Value, wanted: bool| {
            let constant = value.as_const().and_then(|id| cx[id].as_int());
            constant.is_some_and(|constant| constant.is_zero() != wanted)
        };
        let parts = match (&inst.op, &inst.operands[..]) {
            (&Op::ICmp(pred), &[left, right]) => {
                let pred = if holds { pred } else { fold::negated(pred) };
                self.relate(left, pred, right, found);
                return self.relate(right, fold::swapped(pred), left, found);
            }
            _ if depth == 0 => return,
            (Op::Binary(BinOp::Xor), &[inner, mask]) if is_bool(mask, true) => {
                return self.conditions(inner, !holds, depth - 1, found);
            }
            (Op::Binary(BinOp::And), &[a, b]) if holds => [a, b],
            (Op::Binary(BinOp::Or), &[a, b]) if !holds => [a, b],
            (Op::Select, &[a, b, otherwise]) if holds && is_bool(otherwise, false) => [a, b],
            (Op::Select, &[a, then, b]) if !holds && is_bool(then, true) => [a, b],
            _ => return,
        };
        parts.into_iter().for_each(|part| self.conditions(part, holds, depth - 1, found));
    }

    fn is_used_elsewhere(&self, value: Value) -> bool {
        self.function.flow.uses.of(value).len() > 1
    }

    fn relate(&self, subject: Value, pred: IntPred, other: Value, found: &mut Conditions) {
        let (flow, cx) = (&self.function.flow, &self.function.flow.module.cx);
        let Some(local) = flow.local(subject).filter(|_| self.is_used_elsewhere(subject)) else {
            return;
        };
        // Equal pointers may differ in provenance, so a pointer learns only that it is not null.
        let is_null = || other.as_const().is_some_and(|id| cx[id].is_zero());
        if cx[flow.type_of(subject)].is_int() || pred == IntPred::Ne && is_null() {
            found.push(Condition { subject: local, pred, other });
        }
    }
}

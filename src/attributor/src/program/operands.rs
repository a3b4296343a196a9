//! Giving each operand its position.
//!
//! Below a branch or an assumption on `x < 10`, uses of `x` get a position of their own that
//! carries the condition. Facts about a value at a point are then facts about a position, and the
//! solver needs no notion of flow.

use cranelift_entity::EntityRef;
use irvet_analysis::pointer::GlobalAddress;
use irvet_analysis::{Local, ScopedTable, fold};
use irvet_ir::{
    BinOp, BlockId, ConstId, ConstKind, Context, InstId, IntPred, Intrinsic, Module, Op, TypeId,
    Use, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Callback, Entry, FuncId, Function, Place, Position, Positions, Stops, leaders};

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
}

/// How globals are used, other than by being called by name.
#[derive(Default)]
pub(super) struct GlobalUses {
    pub(super) variables: Vec<VariableUse>,
    /// Those whose callee is a function's plain address.
    pub(super) callbacks: Vec<Callback>,
    /// The constants that name a global anywhere else.
    pub(super) mentions: Vec<ConstId>,
    walked: FxHashSet<ConstId>,
}

impl GlobalUses {
    /// The uses outside any body.
    pub(super) fn of_headers(module: &Module) -> Self {
        let mut uses = Self::default();
        let headers = module.globals().flat_map(|(_, global)| global.header_constants());
        headers.for_each(|constant| uses.mention(&module.cx, constant));
        uses
    }

    pub(super) fn append(&mut self, other: Self) {
        self.variables.extend(other.variables);
        self.callbacks.extend(other.callbacks);
        self.mentions.extend(other.mentions);
    }

    fn mention(&mut self, cx: &Context, id: ConstId) {
        if cx[id].named_global().is_some() {
            self.mentions.push(id);
        } else if !cx[id].children().is_empty() && self.walked.insert(id) {
            cx[id].children().iter().for_each(|&child| self.mention(cx, child));
        }
    }
}

/// The positions of one function, counted from zero.
pub(super) struct Numbering {
    pub(super) positions: Positions,
    pub(super) uses: GlobalUses,
}

/// What a branch condition says of `subject`.
struct Condition {
    subject: Local,
    pred: IntPred,
    other: Value,
}

type Conditions = SmallVec<[Condition; 4]>;

pub(super) fn number(function: &mut Function) -> Numbering {
    let operands = std::mem::take(&mut function.operands);
    let (flow, cx) = (&function.flow, &function.flow.module.cx);
    let locals = || (0..flow.local_count()).map(Local::new);
    let mut walk = Walk {
        function,
        found: Numbering {
            positions: Positions::with_capacity(2 * flow.local_count() + 4),
            uses: GlobalUses::default(),
        },
        constants: FxHashMap::with_capacity_and_hasher(
            flow.local_count().min(256) / 2,
            Default::default(),
        ),
        current: ScopedTable::new(locals().map(|local| function.local(local)).collect()),
        operands,
    };
    walk.add(Place::Return(function.id), cx.signature(function.definition.ty).ret);
    for value in locals().map(|local| flow.value(local)) {
        let place = match value {
            Value::Param(param) => Place::Param(function.id, param),
            _ => Place::Inst(function.site(value.as_inst().expect("a local"))),
        };
        walk.add(place, flow.type_of(value));
    }
    flow.tree_order().iter().for_each(|&(block, depth)| walk.block(block, depth));
    // Code that cannot run may still name a block, which must then stay.
    for &block in flow.body.blocks().iter().filter(|&&block| !flow.cfg.is_reachable(block)) {
        let operands = flow.body[block].insts().iter().flat_map(|&inst| &flow.body[inst].operands);
        let constants = operands.filter_map(|operand| operand.as_const());
        walk.found
            .uses
            .mentions
            .extend(constants.filter(|&id| matches!(cx[id].kind, ConstKind::BlockAddress(..))));
    }
    let Walk { found, operands, .. } = walk;
    function.operands = operands;
    function.stops = Stops::new(function, &found.positions);
    found
}

struct Walk<'a> {
    function: &'a Function<'a>,
    found: Numbering,
    constants: FxHashMap<ConstId, KnownConstant>,
    /// The position that each local has here.
    current: ScopedTable<Position>,
    operands: Vec<Position>,
}

impl Walk<'_> {
    fn add(&mut self, place: Place, ty: TypeId) -> Position {
        let positions = &mut self.found.positions;
        let entry = leaders::describe(
            self.function,
            positions,
            Entry::new(place, ty, positions.next_key()),
        );
        positions.push(entry)
    }

    fn known(&mut self, id: ConstId) -> KnownConstant {
        if let Some(&known) = self.constants.get(&id) {
            return known;
        }
        let module = self.function.flow.module;
        let known = KnownConstant {
            position: self.add(Place::Const(id), module.cx[id].ty),
            variable: GlobalAddress::of(module, id).filter(|address| {
                let global = &module[address.global];
                global.linkage.is_local()
                    && global.as_variable().is_some_and(|variable| !variable.is_constant)
            }),
        };
        self.constants.insert(id, known);
        known
    }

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
            let intrinsic = self.function.call(id).and_then(|call| call.intrinsic);
            let passed = match inst.op {
                Op::Ret => 0..1,
                _ if intrinsic.is_some() => 0..0,
                _ => 1..inst.args().len() as u32 + 1,
            };
            for operand in 0..inst.operands.len() as u32 {
                self.operand(Use { user: id, operand }, passed.contains(&operand));
            }
            let operands = &self.operands[self.function.entries[id.index()].operands as usize..];
            leaders::follow(self.function, &mut self.found.positions, id, operands);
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
            Value::Const(id) => Some(self.known(id).position),
            _ => self.function.flow.local(value).map(|local| self.current.get(local)),
        }
    }

    fn operand(&mut self, at: Use, is_passed: bool) {
        let flow = &self.function.flow;
        let (inst, cx) = (&flow.body[at.user], &flow.module.cx);
        let mut position = match inst.operands[at.operand as usize] {
            Value::Block(_) => return,
            // A callee that is named needs no position, and is no use of its address.
            Value::Const(_)
                if at.operand == 0
                    && self
                        .function
                        .call(at.user)
                        .is_some_and(|call| call.described.target.is_some()) =>
            {
                return;
            }
            Value::Const(id) => {
                let KnownConstant { position, variable } = self.known(id);
                match variable {
                    Some(address) => self.found.uses.variables.push(VariableUse {
                        address,
                        function: self.function.id,
                        at,
                    }),
                    None if cx[id].as_global().is_some() && self.add_callbacks(at) => {}
                    None => self.found.uses.mention(cx, id),
                }
                position
            }
            value => self.current.get(flow.local(value).expect("a local")),
        };
        if is_passed {
            let place = Place::Operand {
                site: self.function.site(at.user),
                operand: at.operand,
                value: position,
            };
            position = self.add(place, self.found.positions[position].ty);
        }
        self.operands[(self.function.entries[at.user.index()].operands + at.operand) as usize] =
            position;
    }

    /// Says whether all that is done with the operand, a global, is that a broker calls it.
    fn add_callbacks(&mut self, at: Use) -> bool {
        let module = self.function.flow.module;
        let (Some(call), Some(index)) = (self.function.call(at.user), at.operand.checked_sub(1))
        else {
            return false;
        };
        let all = Callback::all_of(module, call.site, call.described);
        let is_called = Callback::only_calls(&all, index)
            && module
                .as_global(call.described.inst.args()[index as usize])
                .is_some_and(|global| module[global].body().is_some());
        if is_called {
            self.found.uses.callbacks.extend(all.into_iter().filter(|own| own.callee == index));
        }
        is_called
    }

    fn assume(&mut self, conditions: Conditions) {
        for Condition { subject, pred, other } in conditions {
            let value = self.current.get(subject);
            let Some(other) = self.position(other) else { continue };
            let guarded =
                self.add(Place::Guarded { value, pred, other }, self.found.positions[value].ty);
            self.current.set(subject, guarded);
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

//! The function being written: where its next instruction goes, and what it has done so far.

use std::rc::Rc;

use irvet_ir::attr::{CaptureParts, ModRef};
use irvet_ir::{BlockId, Body, GlobalId, Inst, InstId, Op, TypeId, Value};
use smallvec::SmallVec;

use super::Generator;
use super::pool::Pool;
use crate::Features;
use crate::model::{Effects, Facts, Hazards, Known, MAX_PARAMS, Passing, Roots, Signature, Usage};

pub(crate) struct Frame {
    /// `None` between functions.
    pub id: Option<GlobalId>,
    pub signature: Rc<Signature>,
    pub features: Features,
    /// The outside world can call it.
    pub is_visible: bool,
    pub body: Body,
    /// Never terminated while a statement begins or ends.
    pub block: BlockId,
    pub pool: Pool,
    pub params: SmallVec<[Known; MAX_PARAMS]>,
    pub effects: Effects,
    /// What holds of all values returned so far.
    pub result: Option<Facts>,
    pub may_return: bool,
    /// It has a loop of its own that may not end.
    pub spins: bool,
    pub has_landing_pad: bool,
    /// The roots that are this function's stack objects.
    pub stack: Roots,
    /// The roots that are heap blocks made by this function.
    pub heap: Roots,
    /// The roots that a pointer loaded from memory may be based on.
    pub escaped: Roots,
    /// The enclosing loops, each with the block that leaves it early, if that is allowed.
    pub loops: SmallVec<[Option<BlockId>; 2]>,
    /// How many blocks and unfinished functions enclose the current block.
    pub nesting: u32,
    /// It may be reached through a pointer, so it must not call through one, or it might not end.
    pub in_callback: bool,
}

impl Frame {
    /// The state between functions.
    pub(super) fn outside(features: Features) -> Self {
        Self::new(None, Rc::default(), features)
    }

    pub(crate) fn new(id: Option<GlobalId>, signature: Rc<Signature>, features: Features) -> Self {
        let mut body = Body::new(&signature.param_types());
        Self {
            id,
            signature,
            features,
            is_visible: true,
            block: body.add_block(),
            body,
            pool: Pool::default(),
            params: SmallVec::new(),
            effects: Effects::NONE,
            result: None,
            may_return: false,
            spins: false,
            has_landing_pad: false,
            stack: Roots::NONE,
            heap: Roots::NONE,
            escaped: Roots::OUTSIDE,
            loops: SmallVec::new(),
            nesting: 0,
            in_callback: false,
        }
    }

    /// Records that a pointer based on `roots` is used so.
    pub(crate) fn note(&mut self, roots: Roots, usage: Usage) {
        for index in roots.params() {
            self.effects.params[index] |= usage;
        }
        if !roots.is_within(Roots::PARAMS | self.stack) {
            self.effects.other |= usage.access;
        }
        if usage.escapes() {
            self.escaped |= roots;
        }
    }

    pub(crate) fn note_access(&mut self, pointer: Known, access: ModRef) {
        self.note(pointer.facts.roots(), Usage::access(access));
    }

    pub(crate) fn note_capture(&mut self, value: Known, parts: CaptureParts) {
        self.note(value.facts.roots(), Usage::capture(parts));
    }

    pub(crate) fn note_escape(&mut self, value: Known) {
        self.note_capture(value, CaptureParts::all());
    }

    pub(crate) fn note_hazards(&mut self, hazards: Hazards) {
        self.effects.hazards |= hazards;
    }

    /// The roots of the parameters that are passed in a way that `accept` accepts.
    pub(crate) fn param_roots(&self, accept: impl Fn(Passing) -> bool) -> Roots {
        let params = self.signature.params.iter().enumerate();
        params
            .filter(|(_, param)| accept(param.passing))
            .fold(Roots::NONE, |roots, (index, _)| roots | Roots::param(index))
    }

    /// The roots of the objects that only pointers with those roots lead to. In a loop there are
    /// none, since an object may escape later in the body.
    pub(crate) fn private_roots(&self) -> Roots {
        let own = self.stack | self.heap | self.param_roots(Passing::is_exclusive);
        if self.loops.is_empty() { own.without(self.escaped) } else { Roots::NONE }
    }

    pub(crate) fn fuel(&self) -> Option<Known> {
        self.signature.position(Passing::Fuel).map(|index| self.params[index])
    }

    /// Places a block made by `create_block`, and goes on there.
    pub(crate) fn enter(&mut self, block: BlockId) {
        self.body.place_block(block);
        self.block = block;
    }
}

impl Generator {
    pub(crate) fn emit(&mut self, inst: Inst) -> InstId {
        self.budget -= 1;
        self.frame.body.append(self.frame.block, inst)
    }

    /// Emits an instruction whose result serves one purpose, and is not offered to others.
    pub(crate) fn temporary(&mut self, inst: Inst, facts: Facts) -> Known {
        Known { value: self.emit(inst).into(), facts }
    }

    /// Emits an instruction, and offers its result to those that follow.
    pub(crate) fn define(&mut self, inst: Inst, facts: Facts) -> Known {
        let known = self.temporary(inst, facts);
        self.frame.pool.offer(known);
        known
    }

    pub(crate) fn new_block(&mut self) -> BlockId {
        self.frame.body.create_block()
    }

    pub(crate) fn branch_on(&mut self, condition: Value, then: BlockId, other: BlockId) -> InstId {
        self.emit(Inst::new(Op::Br, TypeId::VOID, [condition, then.into(), other.into()]))
    }

    /// Runs `write` in `block`, whose values dominate nothing that follows.
    pub(crate) fn within<T>(&mut self, block: BlockId, write: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.frame.pool.mark();
        self.frame.enter(block);
        self.frame.nesting += 1;
        let written = write(self);
        self.frame.nesting -= 1;
        self.frame.pool.forget_since(mark, |_| true);
        written
    }
}

//! Definitions: from a signature to a body, and from the body to a summary.

use std::rc::Rc;

use irvet_ir::attr::{CaptureParts, Captures, ModRef};
use irvet_ir::{
    Attr, AttrArg, AttrKind, AttrPosition, BinOp, ConstKind, Function, Global, GlobalId,
    GlobalKind, Inst, Linkage, MdKind, Op, TypeId, Value,
};

use super::{Frame, Generator};
use crate::model::{
    Callee, CalleeId, Facts, Hazards, Kind, Known, Life, Mutability, Part, Passing, Pointer, Roots,
    Signature, Summary, Targets, Usage,
};
use crate::{Feature, Features};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Made for the outside world to call.
    Entry,
    /// An entry that calls the given function.
    Driver(CalleeId),
    Constructor,
    /// Made for a call in another function.
    Helper,
    /// Made to have its address taken.
    Callback,
    /// Wraps `malloc`.
    Allocator,
    /// Calls its first argument with the others, and does nothing else.
    Broker,
}

impl Generator {
    pub(crate) fn new_function(&mut self, role: Role) -> CalleeId {
        let signature = match role {
            Role::Constructor => Rc::default(),
            Role::Allocator => unreachable!("an allocator's signature depends on its block"),
            Role::Callback => self.callback_signature(),
            Role::Entry | Role::Driver(_) => Rc::new(self.entry_signature()),
            Role::Helper => Rc::new(self.some_signature(true)),
            Role::Broker => Rc::new(self.callback_signature().of_broker()),
        };
        self.define_function(role, signature)
    }

    pub(crate) fn define_function(&mut self, role: Role, signature: Rc<Signature>) -> CalleeId {
        let linkage = match role {
            Role::Entry | Role::Driver(_) => Linkage::External,
            Role::Constructor | Role::Allocator => Linkage::Internal,
            Role::Helper | Role::Callback => self.linkage(70),
            // The oracle can hold a broker to its `!callback` only by running its body.
            Role::Broker => self.dice.pick(&[Linkage::External, Linkage::Internal]),
        };
        let name = self.fresh_name("f");
        let id = self.module.reserve();
        let callee = self.callees.push(Callee {
            address: self.cx.constant(TypeId::PTR, ConstKind::Global(id)),
            summary: Summary::unknown(&signature),
            signature: signature.clone(),
            is_declaration: false,
            is_open: true,
            is_reserved: role == Role::Allocator,
        });

        let mut frame = Frame::new(Some(id), signature.clone(), self.features_for(role));
        frame.is_visible = !linkage.is_local();
        frame.nesting = self.frame.nesting + 1;
        frame.in_callback = self.frame.in_callback || role == Role::Callback;
        let caller = std::mem::replace(&mut self.frame, frame);
        self.write_body(role);
        let summary = self.summarize();
        let mut function = Function::declaration(signature.fn_type(&self.cx));
        function.conv = signature.conv;
        function.attrs = self.definition_attrs(&summary);
        if role == Role::Allocator && self.sometimes(Feature::Allocators, 80) {
            let size = AttrArg::IntPair(signature.params.len() as u32 - 1, None);
            function.attrs.add(
                &self.cx,
                AttrPosition::Function,
                Attr::new(AttrKind::AllocSize, size),
            );
        }
        function.personality = self.frame.has_landing_pad.then(|| self.personality());
        function.body = Some(std::mem::replace(&mut self.frame, caller).body);

        let mut global = Global::new(linkage, GlobalKind::Function(function));
        if role == Role::Broker {
            global.metadata.set(MdKind::Callback, self.callback_node(signature.params.len()));
        }
        let address = self.define_global(id, &name, global);
        let entry = &mut self.callees[callee];
        (entry.address, entry.is_open) = (address, false);
        if !linkage.is_interposable() {
            entry.summary = summary;
        }
        if !matches!(role, Role::Constructor | Role::Broker | Role::Allocator)
            && self.sometimes(Feature::Twins, 40)
        {
            self.add_twin(id, callee);
        }
        callee
    }

    fn add_twin(&mut self, function: GlobalId, callee: CalleeId) {
        use Feature::*;
        // A twin that behaves otherwise could make these false.
        let claims =
            [FunctionAttributes, UseAttributes, ValueAttributes, OutParameters, NoAlias, Metadata];
        let may_differ = !claims.into_iter().any(|feature| self.has(feature));
        let Some(twin) = self.twin(function, may_differ) else { return };
        let mut entry =
            Callee { address: self.module.address_of(twin), ..self.callees[callee].clone() };
        if self.module[twin].linkage.is_interposable() {
            entry.summary = Summary::unknown(&entry.signature);
        }
        self.callees.push(entry);
    }

    /// One opaque call would hide what else a function does from the passes, so many functions
    /// do without the noisy features, and so do their callees.
    fn features_for(&mut self, role: Role) -> Features {
        use Feature::*;
        let mut features = self.frame.features;
        if role == Role::Constructor || self.dice.chance(30) {
            features = features - Features::from_iter([Declarations, Volatile, Atomics]);
        }
        if role != Role::Entry {
            features.remove(Dangling);
        }
        features
    }

    fn write_body(&mut self, role: Role) {
        self.receive_params();
        let count = match role {
            Role::Broker => return self.write_broker(),
            Role::Allocator => return self.write_allocator(),
            Role::Entry | Role::Constructor => self.dice.between(2, 7),
            Role::Helper | Role::Callback => self.dice.between(0, 4),
            Role::Driver(callee) => {
                self.statements(1);
                self.call_often(callee);
                0
            }
        };
        let recursion_at = self.frame.fuel().map(|_| self.dice.below(count + 1));
        self.statements(recursion_at.unwrap_or(count));
        if let Some(written) = recursion_at {
            self.recurse();
            self.statements(count - written);
        }
        if role == Role::Helper && self.dice.chance(8) && self.dead_end().is_some() {
            return;
        }
        match role {
            Role::Entry | Role::Driver(_) => self.observe_all(),
            // What it computed would otherwise have no way out.
            _ if self.frame.signature.result.is_none() && self.dice.chance(60) => {
                self.store().or_else(|| self.observe());
            }
            _ => {}
        }
        self.return_now();
    }

    fn receive_params(&mut self) {
        let signature = self.frame.signature.clone();
        for ((index, param), id) in
            signature.params.iter().enumerate().zip(self.frame.body.params())
        {
            let facts = param.demand.map_pointer(|pointer| {
                let pointer = Pointer { roots: Roots::param(index), ..pointer };
                match param.passing {
                    Passing::ByVal => {
                        Pointer { life: Life::Frame, mutability: Mutability::Writable, ..pointer }
                    }
                    Passing::Owned => Pointer { life: Life::Scope, ..pointer },
                    Passing::Scratch => Pointer { life: Life::Frame, ..pointer },
                    _ => pointer,
                }
            });
            self.frame.params.push(Known { value: id.into(), facts });
        }
        // Outputs are written before anything else can read them, unwind or return.
        let params = signature.params.iter().zip(self.frame.params.clone());
        let (pointers, numbers): (Vec<_>, Vec<_>) =
            params.partition(|(_, known)| known.facts.pointer().is_some());
        for (param, known) in numbers {
            if param.passing != Passing::Fuel {
                self.frame.pool.offer(known);
            }
        }
        for &(param, known) in &pointers {
            if let Some(pointer) = known.facts.pointer().filter(|_| param.passing.is_output()) {
                self.fill(known, Part { offset: 0, shape: pointer.shape });
            }
        }
        pointers.into_iter().for_each(|(_, known)| self.frame.pool.offer(known));
    }

    /// Ends the current block with a return.
    pub(crate) fn return_now(&mut self) {
        if self.sometimes(Feature::TailCalls, 12) && self.must_tail_call().is_some() {
            return;
        }
        let signature = self.frame.signature.clone();
        let result = match (signature.echo, signature.result) {
            (Some(index), _) => Some(self.perhaps_copy(self.frame.params[index])),
            (None, Some(demand)) => {
                let handed_on =
                    self.sometimes(Feature::Declarations, 20).then(|| self.delegate(demand));
                Some(handed_on.flatten().unwrap_or_else(|| self.result_value(demand)))
            }
            (None, None) => None,
        };
        for (param, known) in signature.params.iter().zip(self.frame.params.clone()) {
            if param.passing == Passing::Owned {
                let block = self.perhaps_copy(known);
                self.free(block);
            }
        }
        self.emit_return(result);
    }

    pub(crate) fn emit_return(&mut self, result: Option<Known>) {
        self.emit(Inst::ret(result.map(|result| result.value)));
        self.frame.may_return = true;
        if let Some(Known { facts, .. }) = result {
            let captures = Captures { ret: CaptureParts::all(), ..Captures::NONE };
            self.frame.note(facts.roots(), Usage { captures, ..Usage::NONE });
            self.frame.result = Some(self.frame.result.map_or(facts, |other| other.join(facts)));
        }
    }

    /// A result, into which integers that would otherwise be lost are mixed.
    fn result_value(&mut self, demand: Facts) -> Known {
        let mut result = self.supply(demand);
        let any = Facts::any(&self.cx, demand.ty);
        if any.bounds().is_none() || !any.meets(&demand) {
            return result;
        }
        while self.dice.chance(60)
            && let Some(lost) = self.frame.pool.take_unused(|known| {
                matches!(known.value, Value::Inst(_))
                    && known.facts.bounds().is_some()
                    && (demand.suspect || !known.facts.suspect)
            })
        {
            let lost = self.resize(lost, demand.ty);
            let op = Op::Binary(self.dice.pick(&[BinOp::Add, BinOp::Xor, BinOp::Sub]));
            let facts = any.suspect_if(result.facts.suspect || lost.facts.suspect);
            result = self.temporary(Inst::new(op, demand.ty, [result.value, lost.value]), facts);
        }
        result
    }

    fn summarize(&self) -> Summary {
        let frame = &self.frame;
        let roots = frame.result.map_or(Roots::OUTSIDE, |result| result.roots());
        let mut effects = frame.effects.settle();
        // What is done with a function pointer is not recorded.
        for (usage, param) in effects.params.iter_mut().zip(&frame.params) {
            if matches!(param.facts.kind, Kind::Code(_)) {
                *usage = Usage::ANY;
            }
        }
        // The call itself reads a `byval` argument, to copy it.
        for index in frame.param_roots(|passing| passing == Passing::ByVal).params() {
            effects.params[index].access |= ModRef::READ;
        }
        Summary {
            effects,
            result: frame.result.or(Summary::unknown(&frame.signature).result),
            result_is_fresh: frame.result.is_some_and(|result| result.pointer().is_some())
                && roots.is_within(frame.heap)
                && !roots.overlaps(frame.escaped),
            may_return: frame.may_return,
        }
    }

    /// The address of a function with the callback signature.
    pub(crate) fn function_pointer(&mut self) -> Known {
        let signature = self.callback_signature();
        let existing: Vec<CalleeId> = self
            .callees
            .iter()
            .filter(|(_, callee)| {
                Rc::ptr_eq(&callee.signature, &signature)
                    && !callee.is_open
                    && (callee.is_declaration
                        || !callee.summary.effects.hazards.contains(Hazards::DISPATCHES))
            })
            .map(|(id, _)| id)
            .collect();
        let may_define = !self.frame.in_callback && (self.has_room() || existing.is_empty());
        let callee = match self.dice.try_pick(&existing) {
            Some(callee) if !may_define || self.dice.chance(45) => callee,
            _ if may_define && !self.sometimes(Feature::Declarations, 20) => {
                self.new_function(Role::Callback)
            }
            _ => self.declare_function(signature),
        };
        let facts = Facts::new(TypeId::PTR, Kind::Code(Targets::One(callee)));
        Known { value: self.callees[callee].address.into(), facts }
    }
}

//! Calls: direct, indirect, recursive and in tail position.
//!
//! Recursion ends because each call that closes a cycle either passes less fuel than its caller
//! got, or is made only once in a program's life, and no call within a cycle passes more fuel.

use std::rc::Rc;

use irvet_ir::attr::ModRef;
use irvet_ir::{
    Access, Align, AttrPosition, BinOp, Bundle, Call, Inst, IntPred, Linkage, MdKind, MdValue, Op,
    TailKind, TypeId, Value,
};
use smallvec::SmallVec;

use crate::Feature;
use crate::build::{Generator, MAX_FUEL, Role, Storage};
use crate::model::{
    Bounds, Callee, CalleeId, Effects, Facts, Hazards, Kind, Known, Life, Parameter, Passing,
    Pointer, Roots, Signature, Summary, Targets, Usage,
};

type Args = SmallVec<[Known; 6]>;

/// What is called.
struct Target {
    address: Value,
    signature: Rc<Signature>,
    summary: Summary,
}

impl From<&Callee> for Target {
    fn from(callee: &Callee) -> Self {
        Self {
            address: callee.address.into(),
            signature: callee.signature.clone(),
            summary: callee.summary,
        }
    }
}

impl Generator {
    pub(super) fn call_new_function(&mut self) -> Option<()> {
        let callee = self.new_function(Role::Helper);
        self.call_often(callee);
        Some(())
    }

    /// Calls `callee`, then any twin of it, or else perhaps itself again: what a pass learns from all
    /// call sites is harder to get right when there are several.
    pub(crate) fn call_often(&mut self, callee: CalleeId) {
        let target = Target::from(&self.callees[callee]);
        let is_twin = |other: &&Callee| {
            other.address != self.callees[callee].address
                && Rc::ptr_eq(&other.signature, &target.signature)
        };
        let twin = self.callees.values().next_back().filter(is_twin).map(Target::from);
        self.call(&target, None);
        // A function that keeps something from one call to the next shows it only in the second.
        let has_state = target.summary.effects.other.contains(ModRef::WRITE);
        if twin.is_some() || self.dice.chance(if has_state { 50 } else { 30 }) {
            if has_state && self.dice.chance(40) {
                self.load();
            }
            self.call(twin.as_ref().unwrap_or(&target), None);
        }
    }

    /// One of the latest functions that `accept` accepts.
    fn some_callee(&mut self, accept: impl Fn(&Callee) -> bool) -> Option<Target> {
        const LATEST: usize = 12;
        let may_dispatch = !self.frame.in_callback;
        let fitting: SmallVec<[&Callee; LATEST]> = (self.callees.values().rev().take(LATEST))
            .filter(|callee| {
                may_dispatch || !callee.summary.effects.hazards.contains(Hazards::DISPATCHES)
            })
            .filter(|callee| !callee.is_reserved && accept(callee))
            .collect();
        self.dice.try_pick(&fitting).map(Target::from)
    }

    pub(super) fn call_existing_function(&mut self) -> Option<()> {
        let target = self.some_callee(|callee| {
            !callee.is_open && !callee.is_declaration && callee.summary.may_return
        })?;
        self.call(&target, None);
        Some(())
    }

    pub(super) fn call_declaration(&mut self) -> Option<()> {
        let existing =
            self.some_callee(|callee| callee.is_declaration && callee.summary.may_return);
        let target = existing.filter(|_| self.dice.chance(45)).unwrap_or_else(|| {
            let signature = Rc::new(self.some_signature(false));
            let callee = self.declare_function(signature);
            Target::from(&self.callees[callee])
        });
        self.call(&target, None);
        Some(())
    }

    /// The result of a call of a declaration, made for a function to return as it is.
    pub(crate) fn delegate(&mut self, demand: Facts) -> Option<Known> {
        let result = Facts::any(&self.cx, demand.ty).suspect_if(demand.suspect);
        if demand.ty == TypeId::PTR || !result.meets(&demand) {
            return None;
        }
        let fits = |callee: &Callee| {
            callee.is_declaration
                && callee.summary.may_return
                && callee.summary.result.is_some_and(|own| own.meets(&demand))
        };
        let target = self.some_callee(fits).filter(|_| self.dice.chance(70)).unwrap_or_else(|| {
            let signature = Signature { result: Some(result), ..Signature::default() };
            let callee = self.declare_function(Rc::new(signature));
            Target::from(&self.callees[callee])
        });
        let call = Value::from(self.call(&target, None));
        self.frame.pool.take_unused(|known| known.value == call && known.facts.meets(&demand))
    }

    pub(super) fn call_pointer(&mut self) -> Option<()> {
        if self.frame.in_callback {
            return None;
        }
        let pointer = self.find(|facts, _| facts.meets(&Facts::CODE));
        let pointer = pointer.or_else(|| self.has_room().then(|| self.select_for(Facts::CODE)))?;
        let signature = self.callback_signature();
        let Kind::Code(targets) = pointer.facts.kind else { return None };
        let known: &[CalleeId] = match targets {
            Targets::One(only) => &[only],
            Targets::Two(first, second) => &[first, second],
            Targets::Unknown => &[],
        };
        let summary = known.iter().map(|&id| self.callees[id].summary).reduce(|a, b| a.join(&b));
        let summary = summary.unwrap_or_else(|| Summary::unknown(&signature));
        let call = self.call(&Target { address: pointer.value, signature, summary }, None);
        let functions = known.iter().map(|&id| self.callees[id].address);
        let functions: SmallVec<[_; 2]> = functions.collect();
        let is_function = |&address| {
            self.module
                .as_global(Value::Const(address))
                .and_then(|id| self.module.get(id)?.as_function())
                .is_some()
        };
        if !known.is_empty()
            && functions.iter().all(is_function)
            && self.sometimes(Feature::Metadata, 50)
        {
            self.attach(call, MdKind::Callees, functions.into_iter().map(MdValue::Const));
        }
        Some(())
    }

    pub(super) fn call_broker(&mut self) -> Option<()> {
        if self.frame.in_callback || !self.callback_signature().can_forward() {
            return None;
        }
        let broker = self.new_function(Role::Broker);
        self.call_often(broker);
        Some(())
    }

    pub(crate) fn write_broker(&mut self) {
        let (signature, params) = (self.callback_signature(), self.frame.params.clone());
        let target =
            Target { address: params[0].value, summary: Summary::unknown(&signature), signature };
        let (call, _) = self.call_inst(&target, &target.summary, &params[1..], false);
        self.emit(call);
        self.emit_return(None);
    }

    /// Calls a function that is being written: this one, or one that waits for it.
    pub(crate) fn recurse(&mut self) -> Option<()> {
        let (target, condition, less, flag);
        if let Some(fuel) = self.frame.fuel() {
            target = self.some_callee(|callee| {
                callee.is_open && callee.signature.position(Passing::Fuel).is_some()
            })?;
            (condition, less) = self.burn(fuel);
            flag = None;
        } else {
            target =
                self.some_callee(|callee| callee.is_open).filter(|_| self.has(Feature::Globals))?;
            let unspent = self.private_variable(self.cx.bool(true), Linkage::Internal);
            self.frame.note_access(unspent, ModRef::all());
            condition = self
                .emit(Inst::new(Op::Load(Access::plain(Align::ONE)), TypeId::I1, [unspent.value]))
                .into();
            (less, flag) = (self.int(self.fuel_type, 0), Some(unspent.value));
        }
        let result = target
            .summary
            .result
            .map(|facts| facts.map_pointer(|p| Pointer { life: Life::Scope, ..p }));
        let mut join = self.new_join(result);
        let again = self.new_block();
        self.prepare_edge(&mut join);
        self.branch_on(condition, again, join.block);
        self.within(again, |g| {
            if let Some(flag) = flag {
                let spent = g.cx.bool(false).into();
                g.emit(Inst::new(
                    Op::Store(Access::plain(Align::ONE)),
                    TypeId::VOID,
                    [spent, flag],
                ));
            }
            if g.has_room() && g.dice.chance(30) {
                g.few_statements();
            }
            g.call(&target, Some(less));
            if g.sometimes(Feature::EarlyReturns, 40) { g.return_now() } else { g.jump(&mut join) }
        });
        self.arrive(join);
        Some(())
    }

    /// Whether any of `fuel` is left, and if so, less of it. The outside world may pass any amount.
    fn burn(&mut self, fuel: Known) -> (Value, Known) {
        let ty = fuel.facts.ty;
        if ty == TypeId::I1 {
            return (fuel.value, self.int(ty, 0));
        }
        let inst = Inst::new(Op::Binary(BinOp::Sub), ty, [fuel.value, self.int(ty, 1).value]);
        let less = self.temporary(inst, Facts::int(ty, Bounds::up_to(MAX_FUEL - 1)));
        (self.compare(IntPred::Ult, less, self.int(ty, MAX_FUEL)).value, less)
    }

    /// Fuel for a call that closes no cycle, but may lie on one.
    fn fuel_to_pass_on(&mut self, demand: Facts) -> Known {
        let is_on_cycle =
            |callee: &Callee| callee.is_open && callee.signature.position(Passing::Fuel).is_some();
        match self.frame.fuel() {
            Some(own) => own,
            None if self.callees.values().any(is_on_cycle) => self.int(demand.ty, 0),
            None if self.dice.chance(30) => self.supply(demand),
            None => self.constant(Facts::int(
                demand.ty,
                Bounds { min: 1, max: demand.bounds().map_or(1, |b| b.max) },
            )),
        }
    }

    fn arguments(&mut self, signature: &Signature, fuel: Option<Known>) -> Args {
        // The shared ones come first, so that the exclusive ones can avoid their objects.
        let mut args: SmallVec<[Option<Known>; 6]> = SmallVec::new();
        for param in &signature.params {
            args.push(match param.passing {
                Passing::Fuel => Some(fuel.unwrap_or_else(|| self.fuel_to_pass_on(param.demand))),
                Passing::Owned => {
                    param.demand.pointer().map(|block| self.new_object(block, Storage::Heap))
                }
                passing if passing.is_exclusive() && param.demand.pointer().is_some() => None,
                _ => {
                    let demand = self.demand_on_caller(param);
                    Some(self.supply(demand))
                }
            });
        }
        let mut taken =
            args.iter().flatten().fold(Roots::NONE, |roots, arg| roots | arg.facts.roots());
        let mut args: Args = (args.into_iter().zip(&signature.params))
            .map(|(arg, param)| {
                let arg = arg.unwrap_or_else(|| self.exclusive_argument(param, taken));
                taken |= arg.facts.roots();
                arg
            })
            .collect();
        if signature.variadic {
            args.push(self.supply(Facts::any(&self.cx, TypeId::I32)));
            if self.dice.chance(40) {
                let ty = self.dice.pick(&[TypeId::I32, TypeId::I64]);
                args.push(self.operand(ty));
            }
        }
        args
    }

    /// Any live memory of the caller outlives the call.
    fn demand_on_caller(&mut self, param: &Parameter) -> Facts {
        let life = match param.demand.life() {
            Life::Static if self.sometimes(Feature::Dangling, 60) => Life::Frame,
            Life::Static => Life::Static,
            _ => Life::Scope,
        };
        param.demand.map_pointer(|pointer| Pointer { life, ..pointer })
    }

    /// A pointer to memory that the callee can reach in no other way.
    fn exclusive_argument(&mut self, param: &Parameter, taken: Roots) -> Known {
        let demand = Pointer {
            life: Life::Scope,
            ..param.demand.pointer().expect("only a pointer is exclusive")
        };
        let private = self.frame.private_roots().without(taken);
        let may_reuse = param.passing == Passing::Exclusive && self.frame.loops.is_empty();
        let is_private = |roots: Roots| roots.is_within(private);
        if let Some(at_hand) =
            may_reuse.then(|| self.pointer_at_hand(demand, false, is_private)).flatten()
        {
            return at_hand;
        }
        let storage =
            if self.sometimes(Feature::Heap, 25) { Storage::Heap } else { Storage::Stack };
        let object = self.new_object(demand, storage);
        if may_reuse {
            self.offer_object(object);
        }
        self.move_to(object, demand.offset)
    }

    /// Writes a call with all that the features allow, and offers its result.
    fn call(&mut self, target: &Target, fuel: Option<Known>) -> irvet_ir::InstId {
        let signature = &*target.signature;
        let mut args = self.arguments(signature, fuel);
        let mut summary = target.summary;
        let bundle = self
            .sometimes(Feature::Bundles, 35)
            .then(|| self.bundle(&mut summary.effects))
            .flatten();

        // A gamble makes its value suspect, which rules out some of the true attributes.
        let mut gambles = SmallVec::<[_; 2]>::new();
        for (index, (arg, param)) in args.iter_mut().zip(&signature.params).enumerate() {
            if param.demand.suspect
                && signature.echo != Some(index)
                && self.sometimes(Feature::PoisonAttributes, 50)
            {
                gambles.extend(
                    self.gamble(arg.facts.ty).map(|attr| (AttrPosition::Param(index as u32), attr)),
                );
                arg.facts.suspect = true;
            }
        }
        if let Some(result) =
            summary.result.as_mut().filter(|_| self.sometimes(Feature::PoisonAttributes, 20))
        {
            gambles.extend(self.gamble(result.ty).map(|attr| (AttrPosition::Return, attr)));
            result.suspect = true;
        }

        let may_unwind = summary.effects.hazards.contains(Hazards::UNWINDS);
        let is_invoked = self.sometimes(Feature::Exceptions, if may_unwind { 60 } else { 12 });
        let is_stack_private = self.is_stack_private(&args) && bundle.is_none();
        let (mut inst, result) = self.call_inst(target, &summary, &args, is_invoked);
        let call = inst.op.call_mut().expect("a call was made");
        gambles.into_iter().for_each(|(position, attr)| call.attrs.add(&self.cx, position, attr));
        if !is_invoked && self.sometimes(Feature::TailCalls, 60) {
            call.tail = is_stack_private
                .then_some(TailKind::Tail)
                .or(self.dice.chance(20).then_some(TailKind::NoTail));
        }
        if let Some((bundle, operand)) = bundle {
            call.bundles.push(bundle);
            inst.operands.push(operand);
        }
        if is_invoked {
            return self.invoke(inst, result);
        }
        let call = self.emit(inst);
        if let Some(index) =
            signature.position(Passing::Result).filter(|_| self.frame.loops.is_empty())
        {
            self.frame.pool.offer(args[index]);
        }
        if let Some(facts) = result {
            self.frame.pool.offer(Known { value: call.into(), facts });
        }
        call
    }

    /// Calls `callee` with the given arguments, and begins no block.
    pub(crate) fn plain_call(&mut self, callee: CalleeId, args: &[Known]) -> Option<Known> {
        let target = Target::from(&self.callees[callee]);
        let (inst, result) = self.call_inst(&target, &target.summary, args, false);
        let value = self.emit(inst).into();
        result.map(|facts| Known { value, facts })
    }

    /// Whether a callee that gets `args` cannot reach this function's stack, as `tail` requires.
    fn is_stack_private(&self, args: &[Known]) -> bool {
        let frame = &self.frame;
        let stack = frame.stack | frame.param_roots(|passing| passing == Passing::ByVal);
        frame.loops.is_empty()
            && !stack.overlaps(frame.escaped)
            && args.iter().all(|arg| !arg.facts.roots().overlaps(stack))
    }

    /// An operand bundle and its operand. It widens the `effects` of the call.
    fn bundle(&mut self, effects: &mut Effects) -> Option<(Bundle, Value)> {
        let operand = self.find(|_, _| true)?;
        let (tag, usage) =
            self.dice.pick(&[("deopt", Usage::access(ModRef::READ)), ("note", Usage::ANY)]);
        self.frame.note(operand.facts.roots(), usage);
        effects.other |= usage.access;
        effects.inaccessible |= usage.access;
        effects.params.iter_mut().for_each(|param| param.access |= usage.access);
        Some((Bundle { tag: self.cx.symbol(tag), len: 1 }, operand.value))
    }

    /// A call instruction and what is known of its result. Its effects become this function's.
    fn call_inst(
        &mut self,
        target: &Target,
        summary: &Summary,
        args: &[Known],
        is_invoked: bool,
    ) -> (Inst, Option<Facts>) {
        let signature = &*target.signature;
        let mut effects = summary.effects;
        if is_invoked {
            effects.hazards -= Hazards::UNWINDS;
        }
        self.frame.effects.include_ambient(&effects);
        for ((arg, param), usage) in args.iter().zip(&signature.params).zip(effects.params) {
            // What is returned is followed through the roots of the result.
            let usage = match param.passing {
                Passing::ByVal => Usage::access(ModRef::READ),
                _ => Usage {
                    captures: irvet_ir::attr::Captures::anyhow(usage.captures.other),
                    ..usage
                },
            };
            self.frame.note(arg.facts.roots(), usage);
        }
        let result = summary.result.map(|facts| {
            facts.map_pointer(|pointer| {
                let passed = pointer.roots.params().filter_map(|index| args.get(index));
                let elsewhere = if pointer.roots.is_within(Roots::PARAMS) {
                    Roots::NONE
                } else {
                    Roots::OUTSIDE
                };
                let shortest =
                    args.iter().map(|arg| arg.facts.life()).max().unwrap_or(Life::Static);
                Pointer {
                    roots: passed.fold(elsewhere, |roots, arg| roots | arg.facts.roots()),
                    life: if pointer.life == Life::Static { Life::Static } else { shortest },
                    ..pointer
                }
            })
        });
        let call = Call {
            conv: signature.conv,
            attrs: self.call_attrs(signature, summary, args),
            ..Call::new(signature.fn_type(&self.cx), args.len())
        };
        let values: SmallVec<[Value; 6]> = args.iter().map(|arg| arg.value).collect();
        (Inst::call(call, signature.result_type(), target.address, &values), result)
    }

    /// Ends the current block by handing this function's own arguments to a new one.
    pub(crate) fn must_tail_call(&mut self) -> Option<()> {
        let (signature, args) = (self.frame.signature.clone(), self.frame.params.clone());
        if !signature.can_forward() || !self.has_room() || !self.is_stack_private(&args) {
            return None;
        }
        let callee = self.define_function(Role::Helper, signature);
        let target = Target::from(&self.callees[callee]);
        let (mut inst, result) = self.call_inst(&target, &target.summary, &args, false);
        inst.op.call_mut()?.tail = Some(TailKind::MustTail);
        let value = self.emit(inst).into();
        self.emit_return(result.map(|facts| Known { value, facts }));
        Some(())
    }
}

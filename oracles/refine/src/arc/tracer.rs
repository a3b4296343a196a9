//! Steps through the source, follows each name through its copies, and logs what is done with it.

use cranelift_entity::EntityRef;
use irvet_interp::{Cell, Location, ObjectKind, Pause, Stop, attached_call, runtime_function};
use irvet_ir::attr::{MemoryLocation, ModRef};
use irvet_ir::{AttrPosition, Body, GlobalId, Inst, InstId, Intrinsic, MdKind, Module, Op, Value};
use smallvec::SmallVec;

use super::conventions::{Slot, UsedSlot};
use super::log::{Act, Asking, Firmness, Instance, Merge, Name, NameInfo};
use super::scene::Scene;

#[derive(Default)]
pub(super) struct Tracer {
    frames: Vec<Frame>,
    /// For each frame, the names of its parameters and then of its instructions.
    names: Vec<Option<Lineage>>,
    merges: u32,
    /// The slots that this run has used.
    pub(super) slots: Vec<UsedSlot>,
}

/// A value's name, and the last phi or select that it came through.
type Lineage = (Name, Option<Merge>);

#[derive(Clone, Copy)]
struct Frame {
    function: GlobalId,
    params_at: usize,
    insts_at: usize,
    /// The instruction that has begun, and whose result has no name yet.
    running: Option<InstId>,
    /// The result of a call, if nothing but casts has run since.
    just_returned: Option<Name>,
}

/// Whether a call can release anything, by its own and its callee's attributes.
pub(super) fn may_release(module: &Module, call: &Inst) -> bool {
    let Some(site) = module.call_site(call) else { return false };
    let stated = site.attr_sets(AttrPosition::Function).map(|set| set.memory());
    let memory = stated.reduce(|all, one| all & one).expect("a call has attributes");
    memory.with(MemoryLocation::Argument, ModRef::empty()).anywhere().contains(ModRef::WRITE)
}

/// What kind of call an instruction is.
enum Callee {
    None,
    Runtime(Intrinsic),
    /// Any other intrinsic.
    Builtin,
    Function,
}

fn callee(module: &Module, inst: &Inst) -> Callee {
    let Some(callee) = inst.callee() else { return Callee::None };
    let Some(id) = module.as_global(callee) else { return Callee::Function };
    let otherwise =
        if module[id].intrinsic().is_some() { Callee::Builtin } else { Callee::Function };
    runtime_function(module, id).map_or(otherwise, Callee::Runtime)
}

impl Tracer {
    pub(super) fn restart(&mut self) {
        self.frames.clear();
        self.names.clear();
        self.slots.clear();
        self.merges = 0;
    }

    /// As [`Machine::run`](irvet_interp::Machine::run).
    pub(super) fn run(&mut self, scene: &mut Scene) -> Result<Pause, Stop> {
        loop {
            if let Some(at) = scene.machine.location() {
                self.arrive(scene, at);
                self.begin(scene, at);
            }
            if let Some(pause) = scene.machine.step()? {
                return Ok(pause);
            }
        }
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is running")
    }

    fn place(&self, value: Value) -> Option<usize> {
        let frame = self.frames.last()?;
        match value {
            Value::Param(param) => Some(frame.params_at + param.index()),
            Value::Inst(inst) => Some(frame.insts_at + inst.index()),
            _ => None,
        }
    }

    fn lineage(&self, value: Value) -> Option<Lineage> {
        self.names[self.place(value)?]
    }

    fn name(&self, value: Value) -> Option<Name> {
        self.lineage(value).map(|(name, _)| name)
    }

    fn set_lineage(&mut self, value: impl Into<Value>, lineage: Option<Lineage>) {
        if let Some(place) = self.place(value.into()) {
            self.names[place] = lineage;
        }
    }

    fn copy_name(&mut self, to: InstId, from: Value) {
        self.set_lineage(to, self.lineage(from));
    }

    fn merge_name(&mut self, merge: InstId, name: Option<Name>) {
        self.merges += 1;
        self.set_lineage(merge, name.map(|name| (name, Some(Merge(self.merges)))));
    }

    /// Gives `value` a new name, if it points to an instance.
    fn define(
        &mut self,
        scene: &mut Scene,
        value: Value,
        holder: Option<Name>,
        is_result: bool,
    ) -> Option<Name> {
        let instance = scene.instance(scene.machine.scalar(value));
        let name =
            instance.map(|instance| scene.log.define(NameInfo { instance, holder, is_result }));
        self.set_lineage(value, name.map(|name| (name, None)));
        name
    }

    /// Catches up with the calls, returns and branches that have led to `at`.
    fn arrive(&mut self, scene: &mut Scene, at: Location) {
        let module = scene.machine.program.module;
        let body = module.body(at.function);
        while self.frames.len() > scene.machine.depth() {
            let frame = self.frames.pop().expect("there is a frame");
            self.names.truncate(frame.params_at);
            // A frame that an exception passed through never saw its own call end.
            let is_in_call = |id: InstId| module.body(frame.function)[id].callee().is_some();
            if frame.running.is_some_and(is_in_call) {
                scene.log.push(Act::Leave);
            }
        }
        if self.frames.len() < scene.machine.depth() {
            let (params_at, insts_at) = (self.names.len(), self.names.len() + body.params().len());
            let function = at.function;
            self.frames.push(Frame {
                function,
                params_at,
                insts_at,
                running: None,
                just_returned: None,
            });
            self.names.resize(insts_at + body.inst_id_bound(), None);
            for param in body.params().filter(|&param| module.cx[body[param].ty].is_ptr()) {
                self.define(scene, param.into(), None, false);
            }
        }
        let Some(last) = self.frame().running.take() else { return };
        let block = body.block_of(at.inst);
        let has_unwound =
            matches!(body[last].op, Op::Invoke(_)) && body[last].successors().next() != block;
        if has_unwound {
            scene.log.push(Act::Leave);
        } else {
            self.finish(scene, body, last);
        }
        if let (true, Some(block)) = (body[last].op.is_terminator(), block) {
            let arriving = |&phi: &InstId| {
                let arm = body[phi].incoming().find(|&(_, from)| Some(from) == body.block_of(last));
                (phi, arm.and_then(|(value, _)| self.name(value)))
            };
            for (phi, name) in body.phis(block).iter().map(arriving).collect::<SmallVec<[_; 4]>>() {
                self.merge_name(phi, name);
            }
        }
    }

    fn note(&self, scene: &mut Scene, value: Value, act: impl FnOnce(Name) -> Act) {
        if let Some(name) = self.name(value) {
            scene.log.push(act(name));
        }
    }

    /// Logs what the instruction at `at` is about to do with its operands.
    fn begin(&mut self, scene: &mut Scene, at: Location) {
        use Firmness::*;
        let module = scene.machine.program.module;
        let (body, inst) = (module.body(at.function), at.inst(module));
        let is_pointer = |value| module.cx[body.type_of(&module.cx, value)].is_ptr();
        self.frame().running = Some(at.inst);
        match (callee(module, inst), &inst.op, &inst.operands[..]) {
            (Callee::Runtime(function), ..) => self.begin_runtime_call(scene, function, inst),
            (Callee::Builtin, ..) => {
                inst.args()
                    .iter()
                    .for_each(|&arg| self.note(scene, arg, |it| Act::Use(it, Erasable)));
            }
            (Callee::Function, ..) => {
                let firmness = if may_release(module, inst) { Firm } else { Erasable };
                for &operand in &inst.operands[..=inst.args().len()] {
                    self.note(scene, operand, |name| Act::Pass(name, firmness));
                }
                scene.log.push(Act::Enter);
            }
            (_, Op::Load(_), &[address]) => {
                self.note(scene, address, |name| Act::Use(name, Erasable));
                if is_pointer(at.inst.into()) && inst.metadata.get(MdKind::InvariantLoad).is_none()
                {
                    self.note_slot(scene, address, false);
                }
            }
            (_, Op::Store(_), &[value, address]) => {
                self.note(scene, value, Act::Store);
                if is_pointer(value) {
                    self.note_slot(scene, address, false);
                }
            }
            (_, Op::CmpXchg { .. } | Op::AtomicRmw(..), &[address, ..]) => {
                self.note(scene, address, |name| Act::Use(name, Firm));
            }
            (_, Op::Ret, &[value]) => self.note(scene, value, Act::Return),
            _ => {}
        }
        if !matches!(inst.op, Op::Cast(_) | Op::Gep(_)) {
            self.frame().just_returned = None;
        }
    }

    fn begin_runtime_call(&mut self, scene: &mut Scene, function: Intrinsic, inst: &Inst) {
        use Intrinsic::*;
        let (module, args) = (scene.machine.program.module, inst.args());
        let is_local = |scene: &Scene, slot| {
            let id = scene.machine.object_of(scene.machine.scalar(slot));
            scene.machine.object(id).kind == ObjectKind::Stack
        };
        match (function, args) {
            (ObjcClangArcUse | ObjcSyncEnter | ObjcSyncExit, _) => {
                args.iter()
                    .for_each(|&arg| self.note(scene, arg, |it| Act::Use(it, Firmness::Firm)));
            }
            (ObjcAutoreleasePoolPush, _) => scene.log.push(Act::PushPool),
            (ObjcStoreStrong, &[slot, value]) => {
                self.note_slot(scene, slot, false);
                self.note(scene, slot, |name| Act::Use(name, Firmness::Firm));
                self.note(scene, value, Act::Store);
                // The new reference is the slot's, so no release of the name can be matched with it.
                if let Some(name) = self.name(value) {
                    // The name must be safe without that reference, and last until it is taken.
                    let used = Act::Use(name, Firmness::Firm);
                    for act in [used.clone(), Act::Hold(scene.log.instance(name)), used] {
                        scene.log.push(act);
                    }
                }
                let old = scene.machine.pointer_at(scene.machine.scalar(slot));
                if let Some(old) = old.and_then(|old| scene.instance(old)) {
                    scene.log.push(Act::Drop(old));
                }
            }
            (ObjcInitWeak | ObjcStoreWeak, &[slot, value]) => {
                self.note_slot(scene, slot, true);
                self.note(scene, slot, |name| Act::Use(name, Firmness::Firm));
                let firmness =
                    if is_local(scene, slot) { Firmness::Erasable } else { Firmness::Firm };
                self.note(scene, value, |name| Act::Use(name, firmness));
            }
            (
                ObjcLoadWeak | ObjcLoadWeakRetained | ObjcDestroyWeak | ObjcCopyWeak | ObjcMoveWeak,
                _,
            ) => {
                for &slot in args {
                    self.note_slot(scene, slot, true);
                    self.note(scene, slot, |name| Act::Use(name, Firmness::Erasable));
                }
            }
            (_, &[object]) => {
                let Some((name, merge)) = self.lineage(object) else { return };
                let time = scene.log.acts.len();
                let is_at_once = self.frame().just_returned == Some(name);
                let is_precise = || {
                    inst.metadata
                        .iter()
                        .all(|(kind, _)| kind.name(&module.cx) != "clang.imprecise_release")
                };
                log_count(
                    scene,
                    function,
                    name,
                    is_at_once,
                    function == ObjcRelease && is_precise(),
                );
                // A fused call logs two acts, and pairs with nothing.
                let merge = merge.filter(|_| scene.log.acts.len() == time + 1);
                scene.log.merged.extend(merge.map(|merge| (time, merge)));
            }
            _ => {}
        }
    }

    /// Names the result of `id`, which has just run.
    fn finish(&mut self, scene: &mut Scene, body: &Body, id: InstId) {
        let (module, inst) = (scene.machine.program.module, &body[id]);
        let kind = callee(module, inst);
        match (&kind, &inst.op) {
            (&Callee::Runtime(function), _) => {
                return self.finish_runtime_call(scene, function, id, inst);
            }
            (Callee::Function, _) => scene.log.push(Act::Leave),
            (_, Op::Store(_)) => {
                scene.note_fields(scene.machine.scalar(inst.operands[1]));
                self.note(scene, inst.operands[1], |name| Act::Use(name, Firmness::Firm));
            }
            _ => {}
        }
        if !module.cx[inst.ty].is_ptr() {
            return;
        }
        let is_pointer = |value| module.cx[body.type_of(&module.cx, value)].is_ptr();
        match (&inst.op, &inst.operands[..]) {
            (Op::Select, &[condition, then, otherwise]) => {
                let taken =
                    if scene.machine.scalar(condition).bits == 0 { otherwise } else { then };
                self.merge_name(id, self.name(taken));
            }
            (Op::Gep(_) | Op::Cast(_) | Op::Freeze, &[base, ..]) if is_pointer(base) => {
                self.copy_name(id, base);
            }
            (Op::Load(_), &[address]) => {
                _ = self.define(scene, id.into(), self.name(address), false)
            }
            _ => {
                let is_result = matches!(kind, Callee::Function);
                let name = self.define(scene, id.into(), None, is_result);
                match (name, attached_call(module, inst)) {
                    (Some(name), Some(function)) => log_count(scene, function, name, true, false),
                    _ if is_result => self.frame().just_returned = name,
                    _ => {}
                }
            }
        }
    }

    fn finish_runtime_call(
        &mut self,
        scene: &mut Scene,
        function: Intrinsic,
        id: InstId,
        inst: &Inst,
    ) {
        use Intrinsic::*;
        match (function, inst.args()) {
            (ObjcAutoreleasePoolPop, _) => {
                scene.log.push(Act::PopPools(scene.machine.pool_depth()))
            }
            (ObjcStoreStrong, &[slot, _]) => {
                // The slot's owner may have been the old value's to free.
                if scene.machine.live_instance(scene.machine.scalar(slot)).is_ok() {
                    scene.note_fields(scene.machine.scalar(slot));
                    self.note(scene, slot, |name| Act::Use(name, Firmness::Firm));
                }
                scene.log.push(Act::ReleasePoint);
            }
            (ObjcInitWeak | ObjcStoreWeak, &[_, value]) => self.copy_name(id, value),
            (ObjcLoadWeak | ObjcLoadWeakRetained, _) => {
                scene.log.push(Act::WeakLoad(scene.instance(scene.machine.scalar(id.into()))));
                let Some(name) = self.define(scene, id.into(), None, false) else { return };
                if function == ObjcLoadWeak {
                    scene.log.push(Act::Hold(scene.log.instance(name)));
                    scene.log.push(Act::PoolWeakLoad(name));
                } else {
                    scene.log.push(Act::Retain(name, Asking::Not));
                }
            }
            (ObjcRetainBlock, &[block]) => {
                let (original, copy) =
                    (scene.machine.scalar(block), scene.machine.scalar(id.into()));
                if let Some(instance) = scene.instance(copy) {
                    log_block(scene, instance, copy, original.bits != copy.bits);
                }
                self.define(scene, id.into(), None, false);
            }
            (_, &[object]) if inst.ty != irvet_ir::TypeId::VOID => self.copy_name(id, object),
            _ => {}
        }
    }

    fn note_slot(&mut self, scene: &Scene, address: Value, is_weak: bool) {
        let (module, address) = (scene.machine.program.module, scene.machine.scalar(address));
        let id = scene.machine.object_of(address);
        let object = scene.machine.object(id);
        let Some(offset) = object.span(address.bits, 1).map(|span| span.start as u32) else {
            return;
        };
        let slot = match object.kind {
            // What has a section of its own is the runtime's metadata.
            ObjectKind::Variable(global)
                if !object.is_constant && module[global].section.is_none() =>
            {
                Slot::Global(global, offset)
            }
            ObjectKind::Heap if scene.made.contains(&id) => Slot::Field(offset),
            _ => return,
        };
        self.slots.push(UsedSlot { slot, is_weak });
    }
}

/// Logs a call that changes the count of `name`.
fn log_count(
    scene: &mut Scene,
    function: Intrinsic,
    name: Name,
    is_at_once: bool,
    is_precise: bool,
) {
    use Intrinsic::*;
    let asking = if is_at_once { Asking::AtOnce } else { Asking::Late };
    if matches!(
        function,
        ObjcRetainAutorelease | ObjcRetainDotAutorelease | ObjcRetainAutoreleaseReturnValue
    ) {
        scene.log.push(Act::Retain(name, Asking::Not));
    }
    scene.log.push(match function {
        ObjcRetain => Act::Retain(name, Asking::Not),
        ObjcRetainAutoreleasedReturnValue | ObjcClaimAutoreleasedReturnValue => {
            Act::Retain(name, asking)
        }
        ObjcUnsafeClaimAutoreleasedReturnValue => Act::UnsafeClaim(name, asking),
        ObjcRelease => Act::Release { name, is_precise },
        ObjcAutorelease | ObjcRetainAutorelease | ObjcRetainDotAutorelease => {
            Act::Autorelease { name, is_offer: false }
        }
        ObjcAutoreleaseReturnValue | ObjcRetainAutoreleaseReturnValue => {
            Act::Autorelease { name, is_offer: true }
        }
        ObjcRetainBlock => Act::Use(name, Firmness::Firm),
        _ => return,
    });
}

/// Logs that `retainBlock` gave `block`, which is new or was on the heap already.
fn log_block(scene: &mut Scene, instance: Instance, block: Cell, is_new: bool) {
    if !is_new {
        return scene.log.push(Act::Hold(instance));
    }
    scene.log.push(Act::Birth(instance));
    for captured in scene.machine.strong_fields(scene.machine.object_of(block)) {
        if let Some(captured) = scene.number(captured) {
            scene.log.push(Act::Hold(captured));
        }
    }
    scene.note_fields(block);
}

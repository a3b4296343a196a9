//! What a driver needs to play the outside world: answering calls, and using memory.
//!
//! Its accesses count as those of the call in progress, and pass every check that the program's own do.

use irvet_ir::attr::{CaptureParts, ModRef};
use irvet_ir::{AttrPosition, AttrSet, GlobalId, TypeId};

use crate::checks::access::{Place, Request};
use crate::exec::call::Exit;
use crate::memory::{Link, Shadow};
use crate::{
    Bytes, Cell, Cells, ClaimSite, Footprint, Location, Machine, NewObject, Object, ObjectId,
    ObjectKind, Stop,
};

/// A call of a function that has no body and is not built in.
#[derive(Clone, Debug)]
pub struct ExternalCall<'p> {
    pub callee: ObjectId,
    /// `None` if the module does not declare the callee.
    pub function: Option<GlobalId>,
    /// `None` if the driver itself made the call.
    pub site: Option<Location>,
    /// The type of each argument, and then of each bundle operand.
    pub types: Vec<TypeId>,
    pub arg_count: usize,
    /// Their cells, with the origins that the callee's attributes give them.
    pub cells: Vec<Cell>,
    pub result: TypeId,
    module: &'p irvet_ir::Module,
}

impl<'p> ExternalCall<'p> {
    /// The attributes at `position` of the site, and then those of the callee.
    pub fn attrs(
        &self,
        position: AttrPosition,
    ) -> impl Iterator<Item = &'p AttrSet> + Clone + use<'p> {
        let module = self.module;
        let of_site =
            self.site.and_then(|at| at.inst(module).op.call()).map(|call| call.attrs.get(position));
        let of_callee = self.function.map(|id| module.function(id).attrs.get(position));
        of_site.into_iter().chain(of_callee).map(|set| &module.cx[set])
    }
}

impl<'p> Machine<'p> {
    /// The call that the machine is [paused](crate::Pause::External) at.
    pub fn external_call(&self) -> Result<ExternalCall<'p>, Stop> {
        let (frame, cx) = (self.frame(), &self.module.cx);
        let signature =
            cx.signature(frame.contracts().next().ok_or(crate::FaultKind::BadCallee)?.signature.0);
        let mut call = ExternalCall {
            callee: frame.callee,
            function: frame.contract.map(|contract| contract.function),
            site: frame.site.and(self.location()),
            types: Vec::new(),
            arg_count: signature.params.len(),
            cells: self.args[frame.args_at as usize..].to_vec(),
            result: signature.ret,
            module: self.module,
        };
        let Some((at, (_, caller))) = call.site.zip(self.innermost()) else {
            call.types.extend(&signature.params);
            return Ok(call);
        };
        let (body, inst) = (self.module.body(at.function), at.inst(self.module));
        call.arg_count = inst.args().len();
        call.types.extend(inst.args().iter().map(|&arg| body.type_of(cx, arg)));
        for &value in inst.bundles().flat_map(|(_, operands)| operands) {
            let operand =
                self.operand(self.program.code(at.function), caller.base as usize, value)?;
            call.types.push(operand.ty);
            call.cells.extend(operand.cells);
        }
        Ok(call)
    }

    /// Makes the external call return `result`.
    pub fn answer(&mut self, result: &[Cell]) -> Result<(), Stop> {
        self.result = Cells::from_slice(result);
        self.leave(Exit::Return)
    }

    /// Makes the external call unwind, with `exception` as the value of a landing pad.
    pub fn throw(&mut self, exception: &[Cell]) -> Result<(), Stop> {
        self.result = Cells::from_slice(exception);
        self.leave(Exit::Unwind)
    }

    /// A poison value that is filed under a breach of `claim`.
    pub fn poison_for(&mut self, claim: ClaimSite) -> Cell {
        Cell::poison(self.blame(crate::Taint::POISON, Some(claim)))
    }

    /// Makes a zeroed object at the fixed address `base`, which no other object may cover. It
    /// counts as allocated by the call in progress if `is_new`, and else as older than all calls.
    pub fn add_object(&mut self, new: &NewObject, base: u64, is_new: bool) -> Result<Cell, Stop> {
        let id = self.memory.allocate(new, base)?;
        let object = &mut self.memory.objects[id];
        object.bytes.shadow.fill(Shadow::PLAIN);
        object.born = if is_new { self.clock } else { 0 };
        Ok(self.memory.start_of(id))
    }

    /// Sets up to eight bytes of an object before the program can have seen them, with no check.
    pub fn initialize(&mut self, pointer: Cell, len: usize, value: Cell) {
        let id = self.memory.object_of(pointer.origin);
        if matches!(self.memory.objects[id].kind, ObjectKind::Variable(_)) {
            self.prepare_write(id);
        }
        let object = &mut self.memory.objects[id];
        if let Some(range) = object.span(pointer.bits, len as u64).filter(|_| object.is_live()) {
            object.bytes.put(
                Place::new(id, range).offsets(),
                value,
                self.module.layout.is_big_endian(),
            );
        }
    }

    /// Makes an object constant before the program can have seen it.
    pub fn set_constant(&mut self, id: ObjectId) {
        self.memory.objects[id].is_constant = true;
    }

    /// Ends an object's life before the program can have seen it, with no check.
    pub fn discard(&mut self, id: ObjectId) {
        self.memory.kill(id);
    }

    /// Starts keeping the object's [`Object::footprint`].
    pub fn observe(&mut self, id: ObjectId) {
        self.memory.objects[id].footprint = Some(Footprint::default());
    }

    pub fn object(&self, id: ObjectId) -> &Object {
        &self.memory.objects[id]
    }

    /// The object that a pointer is based on. Outside a source, a bare address finds the object there.
    pub fn object_of(&self, pointer: Cell) -> ObjectId {
        self.object_for(pointer, Default::default())
    }

    /// Whether a pointer is only an address. Having been passed as a parameter does not change that.
    pub fn is_bare(&self, pointer: Cell) -> bool {
        self.memory.object_of(pointer.origin) == ObjectId::NONE
    }

    /// Whether no other object can lie where this one does. A `tail` call may reuse its caller's stack.
    pub fn holds_its_place(&self, object: &Object) -> bool {
        let is_given_up =
            || self.scopes.iter().any(|scope| scope.callers_stack.contains(&object.born));
        object.is_live() && !(object.kind == ObjectKind::Stack && is_given_up())
    }

    /// An unrestricted pointer to the start of an object.
    pub fn start_of(&self, id: ObjectId) -> Cell {
        self.memory.start_of(id)
    }

    /// What may be done with a pointer now.
    pub fn rights(&self, pointer: Cell) -> CaptureParts {
        self.memory.rights(pointer.origin)
    }

    /// What will be left of a pointer once all calls in progress have ended.
    pub fn lasting_rights(&self, pointer: Cell) -> CaptureParts {
        self.memory
            .lineage(pointer.origin)
            .fold(CaptureParts::all(), |rights, (_, step)| rights & step.keeps)
    }

    /// The promise that takes some of `needed` from a pointer, now or when its call ends.
    pub fn restriction(&self, pointer: Cell, needed: CaptureParts) -> Option<ClaimSite> {
        self.memory.lineage(pointer.origin).find(|(_, step)| !step.keeps.contains(needed))?.1.claim
    }

    /// The `noalias` result that should be the only way to the object, but that `pointer` is not based on.
    pub fn rival(&self, pointer: Cell) -> Option<ClaimSite> {
        let watch = self.memory.objects[self.memory.object_of(pointer.origin)].watch.as_ref()?;
        let is_based = |result| {
            self.memory
                .lineage(pointer.origin)
                .any(|(id, step)| id == result && step.link == Link::Exclusive)
        };
        let (result, _) = watch.exclusive.iter().find(|(result, _)| !is_based(*result))?;
        self.memory.origins[*result].claim
    }

    /// Whether an access is allowed now, and cannot conflict with a `noalias` later.
    pub fn may_access(&self, pointer: Cell, len: u64, kind: ModRef) -> bool {
        self.judge(pointer, Request::new(kind, len)).is_ok_and(|grant| {
            let object = &self.memory.objects[grant.place.object];
            let is_frozen = kind == ModRef::WRITE && object.invariance().is_some();
            !grant.is_contested && object.is_live() && !is_frozen && self.rival(pointer).is_none()
        })
    }

    pub fn may_free(&self, pointer: Cell) -> bool {
        self.judge_free(pointer)
            .is_ok_and(|id| self.may_access(pointer, self.memory.objects[id].size, ModRef::WRITE))
    }

    /// Whether a call of the function is in progress.
    pub fn is_running(&self, function: GlobalId) -> bool {
        self.windows[function].active > 0
    }

    /// Reads `len` bytes into `bytes`.
    pub fn read(&mut self, pointer: Cell, len: u64, bytes: &mut Bytes) -> Result<(), Stop> {
        let place = self.authorize(pointer, Request::new(ModRef::READ, len))?;
        self.view(&place, bytes);
        Ok(())
    }

    pub fn write_plain(&mut self, pointer: Cell, data: &[u8]) -> Result<(), Stop> {
        if !data.is_empty() {
            let place = self.authorize(pointer, Request::new(ModRef::WRITE, data.len() as u64))?;
            self.check_invariance(&place, |offset| Cell::int(data[offset].into()))?;
            self.memory.objects[place.object].bytes.put_plain(place.offsets().start, data);
        }
        Ok(())
    }

    /// Loads a value of type `ty`, at any alignment.
    pub fn load(&mut self, pointer: Cell, ty: TypeId) -> Result<Cells, Stop> {
        let shape = self.program.shape(ty)?;
        let place = self.authorize(pointer, Request::new(ModRef::READ, shape.size))?;
        self.load_from(&place, &shape)
    }

    /// Stores a value of type `ty`, at any alignment.
    pub fn store(&mut self, pointer: Cell, ty: TypeId, value: &[Cell]) -> Result<(), Stop> {
        let shape = self.program.shape(ty)?;
        let place = self.authorize(pointer, Request::new(ModRef::WRITE, shape.size))?;
        self.store_to(&place, &shape, value)
    }

    /// What the program has written to its standard streams, unless it was given real ones.
    pub fn transcript(&self) -> &[u8] {
        &self.system.transcript
    }
}

//! The functions of the runtime, as the program calls them.

use irvet_ir::{ConstKind, GlobalId, Inst, Intrinsic, Module, TypeId};

use crate::{Cell, Cells, FaultKind, Location, Machine, ObjectKind, Role, Stop};

/// The function of the runtime that `id` declares: as `llvm.objc.retain`, or as the `objc_retain`
/// that code generation makes of it.
pub fn runtime_function(module: &Module, id: GlobalId) -> Option<Intrinsic> {
    let is_runtime = |intrinsic: &Intrinsic| intrinsic.is_objc();
    if let Some(intrinsic) = module[id].intrinsic() {
        return Some(intrinsic).filter(is_runtime);
    }
    let function = module[id].as_function().filter(|function| function.body.is_none())?;
    let name = module.name(id).strip_prefix(b"objc_")?;
    let name: Vec<u8> = name.iter().map(|&byte| if byte == b'_' { b'.' } else { byte }).collect();
    let intrinsic =
        Intrinsic::from_name(&[b"llvm.objc.", &name[..]].concat()).filter(is_runtime)?;
    intrinsic.admits(&module.cx, module.cx.signature(function.ty)).then_some(intrinsic)
}

/// What a `clang.arc.attachedcall` bundle calls on the result of `call`.
pub fn attached_call(module: &Module, call: &Inst) -> Option<Intrinsic> {
    let is_attached =
        |&(tag, _): &(irvet_ir::Symbol, _)| module.cx[tag] == "clang.arc.attachedcall";
    let (_, operands) = call.bundles().find(is_attached).filter(|_| call.ty != TypeId::VOID)?;
    runtime_function(module, module.as_global(*operands.first()?)?)
}

/// Whether `call` is the assembly that the module names as its marker of a hand-over, a no-op.
pub(crate) fn is_marker(module: &Module, call: &Inst) -> bool {
    let callee = call.operands[0].as_const().map(|id| &module.cx[id].kind);
    let Some(ConstKind::InlineAsm(assembly)) = callee else { return false };
    module.hand_over_marker() == Some(assembly.text)
        && call.args().is_empty()
        && call.ty == TypeId::VOID
}

impl Machine<'_> {
    /// Carries out the top frame's call of the runtime.
    pub(crate) fn call_runtime(&mut self, function: Intrinsic) -> Result<Cells, Stop> {
        let args = Cells::from_slice(&self.args[self.frame().args_at as usize..]);
        let result = self.perform(function, &args, self.frames.len() - 1)?;
        Ok(result.into_iter().collect())
    }

    /// Runs the call that is attached to the one at `at`, which has just returned `result`.
    pub(crate) fn run_attached_call(&mut self, at: Location, result: &[Cell]) -> Result<(), Stop> {
        match attached_call(self.module, at.inst(self.module)) {
            Some(function) => self.perform(function, result, self.frames.len()).map(drop),
            None => Ok(()),
        }
    }

    /// `depth` is that of the calling function.
    fn perform(
        &mut self,
        function: Intrinsic,
        args: &[Cell],
        depth: usize,
    ) -> Result<Option<Cell>, Stop> {
        use Intrinsic::*;
        Ok(match (function, args) {
            (ObjcClangArcUse, _) => {
                let mut known = args.iter().filter(|arg| arg.is_known());
                known.try_for_each(|&arg| self.live_instance(arg).map(drop))?;
                None
            }
            (ObjcRetainedObject | ObjcUnretainedObject | ObjcUnretainedPointer, &[object]) => {
                Some(object)
            }
            (ObjcSyncEnter | ObjcSyncExit, &[object]) => {
                self.live_instance(object).map(|_| Some(Cell::int(0)))?
            }
            (ObjcAutoreleasePoolPush, _) => {
                self.give_up_offer();
                self.objc.pools.push(self.objc.pooled.len());
                Some(Cell::int(self.objc.pools.len() as u64))
            }
            (ObjcAutoreleasePoolPop, &[token]) => {
                let token = self.require_known(token, FaultKind::IllDefinedOperand)?.bits as usize;
                let first = token.checked_sub(1).and_then(|index| self.objc.pools.get(index));
                let first = *first.ok_or(FaultKind::BadPoolToken)?;
                self.objc.pools.truncate(token - 1);
                self.drain_from(first).map(|()| None)?
            }
            (ObjcStoreStrong, &[slot, value]) => self.store_strong(slot, value).map(|()| None)?,
            (ObjcInitWeak | ObjcStoreWeak, &[slot, value]) => {
                self.store_weak(slot, value).map(|()| Some(value))?
            }
            (ObjcLoadWeak | ObjcLoadWeakRetained, &[slot]) => {
                let value = self.load_weak(slot)?;
                let count =
                    if function == ObjcLoadWeak { ObjcRetainAutorelease } else { ObjcRetain };
                self.change_by(count, value, depth).map(|()| Some(value))?
            }
            (ObjcCopyWeak | ObjcMoveWeak, &[to, from]) => {
                let value = self.load_weak(from)?;
                if function == ObjcMoveWeak {
                    self.store_weak(from, Cell::int(0))?;
                }
                self.store_weak(to, value).map(|()| None)?
            }
            (ObjcDestroyWeak, &[slot]) => {
                self.load(slot, TypeId::PTR)?;
                self.unregister(slot);
                None
            }
            (ObjcRetainBlock, &[block]) => Some(self.retain_block(block)?),
            (ObjcRelease, &[object]) => self.change_by(function, object, depth).map(|()| None)?,
            (ObjcClangArcNoopUse, _) | (_, [] | [_, _, ..]) => None,
            (_, &[object]) => self.change_by(function, object, depth).map(|()| Some(object))?,
        })
    }

    /// Carries out a call that only changes the count of `object`.
    fn change_by(&mut self, function: Intrinsic, object: Cell, depth: usize) -> Result<(), Stop> {
        use Intrinsic::*;
        let object = self.require_known(object, FaultKind::IllDefinedPointer)?;
        let Some(id) = self.instance_of(object) else { return Ok(()) };
        if object.bits != self.object(id).base {
            return Err(Stop::unsupported("count of a pointer into the middle of an object"));
        }
        let asks = matches!(
            function,
            ObjcRetainAutoreleasedReturnValue
                | ObjcClaimAutoreleasedReturnValue
                | ObjcUnsafeClaimAutoreleasedReturnValue
        );
        let is_handed_over = asks && self.take_offer(id, depth);
        self.give_up_offer();
        match function {
            ObjcUnsafeClaimAutoreleasedReturnValue if is_handed_over => self.release(id),
            ObjcUnsafeClaimAutoreleasedReturnValue => self.live_instance(object).map(drop),
            _ if is_handed_over => Ok(()),
            ObjcRelease => self.release(id),
            ObjcAutorelease => self.autorelease(id),
            ObjcAutoreleaseReturnValue => self.hand_over_from(id, depth),
            ObjcRetainAutorelease | ObjcRetainDotAutorelease => {
                self.retain(id, 1).and_then(|()| self.autorelease(id))
            }
            ObjcRetainAutoreleaseReturnValue => {
                self.retain(id, 1).and_then(|()| self.hand_over_from(id, depth))
            }
            _ => self.retain(id, 1),
        }
    }

    fn store_strong(&mut self, slot: Cell, value: Cell) -> Result<(), Stop> {
        let old = self.load(slot, TypeId::PTR)?[0];
        self.change_by(Intrinsic::ObjcRetain, value, 0)?;
        self.store(slot, TypeId::PTR, &[value])?;
        // No driver describes a whole program's objects, so this is how a field shows that it owns.
        if let (Role::Standalone, Some(owner)) = (self.role, self.instance_of(slot)) {
            self.make_field_strong(owner, slot.bits - self.object(owner).base);
        }
        self.change_by(Intrinsic::ObjcRelease, old, 0)
    }

    /// Copies a block from the stack to the heap. In place of the block's own helpers, each
    /// captured instance is retained, unless it is in a weak slot.
    fn retain_block(&mut self, block: Cell) -> Result<Cell, Stop> {
        self.change_by(Intrinsic::ObjcRetain, block, 0)?;
        let original = self.object(self.memory.object_of(block.origin));
        if original.kind != ObjectKind::Stack {
            return Ok(block);
        }
        let size = (original.base + original.size).saturating_sub(block.bits);
        let copy = self.allocate(size, None, true)?;
        self.copy(copy, block, size, false)?;
        let owner = self.memory.object_of(copy.origin);
        if self.role != Role::Standalone {
            self.objc.block_copies.push(owner);
        }
        for (slot, captured) in self.captures(block).collect::<Vec<_>>() {
            let offset = slot.bits - block.bits;
            if self.weak_value(slot).is_some() {
                self.set_weak(copy.offset(offset as i64), self.start_of(captured))?;
            } else {
                self.retain(captured, 1)?;
                self.make_field_strong(owner, offset);
            }
        }
        Ok(copy)
    }
}

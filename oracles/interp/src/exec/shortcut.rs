//! Steps that need more of the machine than the hot loop has, but less than the general
//! interpreter or a frame. Each gives up, with nothing lost, on anything unusual.

use irvet_ir::attr::ModRef;
use irvet_ir::{Align, Intrinsic};

use crate::checks::access::{Place, Request};
use crate::lower::{CallTarget, Code, Duties, Reg, Site, Transfer};
use crate::machine::Frame;
use crate::{Cell, Liveness, Machine, ObjectId, ObjectKind, Stop};

impl<'p> Machine<'p> {
    pub(crate) fn allocate_slot(
        &mut self,
        dst: usize,
        size: u32,
        align: Align,
        is_scoped: bool,
    ) -> Result<(), Stop> {
        self.collect_if_due();
        let object = self.push_stack_object(size.into(), align.bytes())?;
        if is_scoped {
            self.set_liveness(object, Liveness::Dormant);
        }
        self.registers[dst] = self.memory.start_of(object);
        Ok(())
    }

    /// Enters a function that has run before, if its arguments pass at a glance and none is copied.
    #[inline(always)]
    pub(crate) fn call_plainly(&mut self, site: &'p Site, base: usize) -> Option<()> {
        let (function, callee) = match site.target {
            CallTarget::Direct(id) => (id, self.globals[id]),
            CallTarget::Indirect(register) => {
                let pointer = &self.registers[base + register as usize];
                let id = self.memory.object_of(pointer.origin);
                let ObjectKind::Function(function) = self.memory.objects[id].kind else {
                    return None;
                };
                let is_exact = pointer.is_known() && pointer.bits == self.memory.objects[id].base;
                (function.filter(|_| is_exact && !site.lists_callees)?, id)
            }
            CallTarget::Barrier(_) => return None,
        };
        let (windows, own, caller) =
            (&mut self.windows[function], &site.contract, self.frames.last()?);
        let ((contract, code), &window) = (windows.entry?, windows.bases.get(windows.active)?);
        let (args, stack_at) = (&site.args[..], self.memory.stack.len() as u32);
        let arg = |cell: usize| &self.registers[base + args[cell] as usize];
        let needs_more = (own.signature, own.abi, own.arity)
            != (contract.signature, contract.abi, contract.arity)
            || own.duties.contains(Duties::SCOPE)
            || site.alias_lists.is_some()
            || (own.duties | contract.duties).intersects(Duties::COPY | Duties::WRITABLE)
            || site.is_tail && stack_at > caller.stack_at
            || windows.active > 0 && (own.is_norecurse || contract.is_norecurse)
            || self.frames.len() >= self.limits.depth
            || self.steps >= self.progress.checkpoint;
        if needs_more || !own.admits(arg, &self.memory) || !contract.admits(arg, &self.memory) {
            return None;
        }
        windows.active += 1;
        self.steps += u64::from(code.entry_cost);
        self.clock += 1;
        let args_at = self.args.len();
        self.frames.push(Frame {
            code: Some(code),
            site: Some(site),
            contract: Some(contract),
            serial: self.clock,
            callee,
            varargs: ObjectId::NONE,
            pc: 0,
            base: window,
            args_at: args_at as u32,
            stack_at,
            scopes_at: self.scopes.len() as u32,
        });
        if !(own.checks_return
            || contract.checks_return
            || (own.duties | contract.duties).intersects(Duties::SCOPE | Duties::RETURNED))
        {
            for (to, &from) in (window as usize..).zip(args) {
                self.registers[to] = self.registers[base + from as usize].reread();
            }
            return Some(());
        }
        self.collect_if_due();
        for &from in args {
            self.args.push(self.registers[base + from as usize].reread());
        }
        if contract.duties.contains(Duties::SCOPE) {
            self.open_scope(args_at, &contract.pointers, contract, contract.memory, false);
        }
        for (to, arg) in self.registers[window as usize..].iter_mut().zip(&self.args[args_at..]) {
            *to = arg.reread();
        }
        Some(())
    }

    /// Returns the `cells` registers from `first` on to a plain `call`, if they pass at a glance
    /// and nothing else ends with the frame.
    #[inline(always)]
    pub(crate) fn return_plainly(&mut self, first: usize, cells: u32) -> Option<()> {
        let [.., caller, frame] = &mut self.frames[..] else { return None };
        let (site, contract) = (frame.site?, frame.contract?);
        let value = if cells == 1 { self.registers[first].reread() } else { Cell::int(0) };
        let (own, of_site) =
            (contract.plain_result.as_ref()?, site.contract.plain_result.as_ref()?);
        // A scope can concern only a result that is a pointer, or else bytes that its tags follow.
        let scopes = &self.scopes[frame.scopes_at as usize..];
        let tags = scopes.first().map_or(&[][..], |scope| &self.tags[scope.tags_at..]);
        let is_plain = cells <= 1
            && !(site.is_annotated || site.edges.is_some())
            && self.memory.stack.len() == frame.stack_at as usize
            && (scopes.is_empty() || value.is_plain() && tags.iter().all(|tag| !tag.follows_bytes))
            && self.alias_records.is_empty()
            && own.passes(&value, &self.memory)
            && of_site.passes(&value, &self.memory);
        if !is_plain {
            return None;
        }
        if cells == 1 {
            self.registers[(caller.base + site.result) as usize] = value;
        }
        caller.pc += 1;
        self.windows[contract.function].active -= 1;
        self.args.truncate(frame.args_at as usize);
        let scopes_at = frame.scopes_at as usize;
        self.frames.truncate(self.frames.len() - 1);
        while self.scopes.len() > scopes_at {
            self.drop_scope();
        }
        Some(())
    }

    /// A load or store that is not cleared, or that must be recorded. It moves only known values.
    /// To check an access a second time does no harm.
    #[inline(never)]
    pub(crate) fn checked_transfer(
        &mut self,
        base: usize,
        transfer: Transfer,
        len: u64,
        kind: ModRef,
    ) -> Option<()> {
        let [pointer, value] =
            [transfer.pointer, transfer.value].map(|register| base + register as usize);
        let pointer = self.registers[pointer].offset(transfer.offset.into());
        let align = if transfer.offset == 0 { u64::from(transfer.align_mask) + 1 } else { 1 };
        let place = self.authorize(pointer, Request { align, ..Request::new(kind, len) }).ok()?;
        let object = &mut self.memory.objects[place.object];
        let is_whole = |cell: &Cell| if len == 8 { cell.is_known() } else { cell.is_plain() };
        if kind == ModRef::READ {
            self.registers[value] = object
                .bytes
                .whole(place.offsets(), false)
                .filter(|cell| place.hidden.is_empty() && is_whole(cell))?;
        } else {
            let cell = Some(self.registers[value])
                .filter(|cell| object.invariance().is_none() && is_whole(cell))?;
            object.bytes.put(place.offsets(), cell, false);
        }
        Some(())
    }

    /// Records in its alias scopes an access that has just been made.
    pub(crate) fn record_scoped(
        &mut self,
        code: &Code,
        pointer: Cell,
        len: u16,
        kind: ModRef,
        lists: u32,
    ) -> Option<()> {
        let object = self.object_for(pointer, Default::default());
        let place = Place::new(object, self.memory.objects[object].span(pointer.bits, len.into())?);
        self.record_in_scopes(
            self.frames.len() - 1,
            &code.alias_lists[lists as usize],
            &place,
            kind,
        )
        .ok()
    }

    /// Carries out a call of a memory intrinsic without a frame, if its attributes plainly hold.
    pub(crate) fn call_on_memory(
        &mut self,
        site: &Site,
        intrinsic: Intrinsic,
        base: usize,
    ) -> Result<bool, Stop> {
        let arg = |&register: &Reg| self.registers[base + register as usize];
        let is_on_stack = |cell: Cell| {
            self.memory.objects[self.object_for(cell, Default::default())].kind == ObjectKind::Stack
        };
        if !site
            .contract
            .admits(|cell| &self.registers[base + site.args[cell] as usize], &self.memory)
            || site.is_tail
                && site
                    .args
                    .iter()
                    .map(arg)
                    .any(|cell| cell.origin != Default::default() && is_on_stack(cell))
        {
            return Ok(false);
        }
        match (intrinsic, &site.args[..]) {
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, [.., slot]) => {
                self.mark_lifetime(arg(slot), intrinsic == Intrinsic::LifetimeStart)?;
            }
            (_, [to, from, len, is_volatile])
                if arg(len).is_plain() && arg(is_volatile).bits == 0 =>
            {
                let (to, from, len) = (arg(to), arg(from), arg(len).bits);
                match intrinsic {
                    Intrinsic::MemSet => self.fill(to, from, len)?,
                    _ => self.copy(to, from, len, intrinsic == Intrinsic::MemMove)?,
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

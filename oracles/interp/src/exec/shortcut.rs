//! Steps that need more of the machine than the hot loop has, but less than the general
//! interpreter or a frame. Each gives up, with nothing lost, on anything unusual.

use std::ops::Range;

use irvet_ir::attr::ModRef;
use irvet_ir::{Align, Intrinsic};
use smallvec::SmallVec;

use crate::checks::access::Request;
use crate::lower::{CallTarget, Code, Contract, Duties, Reg, Site, Transfer};
use crate::machine::Frame;
use crate::{Cell, Liveness, Machine, ObjectId, ObjectKind, OriginId, Stop};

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
    /// Gives its code and window.
    #[inline(always)]
    pub(crate) fn call_plainly(&mut self, site: &'p Site) -> Option<(&'p Code, usize)> {
        let caller = self.frames.last()?;
        let base = caller.base as usize;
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
        let (windows, own) = (&mut self.windows[function], &site.contract);
        let ((contract, code), &window) = (windows.entry?, windows.bases.get(windows.active)?);
        let stack_at = self.memory.stack.len() as u32;
        if !site.is_plain
            || (own.abi, own.arity) != (contract.abi, contract.arity)
            || site.is_tail && stack_at > caller.stack_at
            || (own.is_norecurse || contract.is_norecurse) && windows.active > 0
            || self.frames.len() >= self.limits.depth
            || self.steps >= self.progress.checkpoint
        {
            return None;
        }
        // The window is idle, so nothing is lost if the call takes the long way after all.
        let params = window as usize..window as usize + site.args.len();
        for (to, &from) in params.clone().zip(&site.args) {
            let arg = &self.registers[base + from as usize];
            self.registers[to] = arg.is_known().then_some(Cell::pointer(arg.bits, arg.origin))?;
        }
        let args = &self.registers[params.clone()];
        if !own.admits(args, &self.memory) || !contract.admits(args, &self.memory) {
            return None;
        }
        windows.active += 1;
        self.steps += u64::from(code.entry_cost);
        self.clock += 1;
        let is_light = own.takes_any_known_result
            && contract.takes_any_known_result
            && !contract.duties.contains(Duties::SCOPE);
        self.frames.push(Frame {
            code: Some(code),
            site: Some(site),
            contract: Some(contract),
            serial: self.clock,
            callee,
            varargs: ObjectId::NONE,
            is_light,
            pc: 0,
            base: window,
            args_at: self.args.len() as u32,
            stack_at,
            scopes_at: self.scopes.len() as u32,
        });
        if !is_light {
            self.keep_arguments(contract, params);
        }
        Some((code, window as usize))
    }

    /// Keeps the arguments in the registers `params` for the checks at the end of the call, and
    /// opens the callee's scope.
    #[inline(never)]
    fn keep_arguments(&mut self, contract: &'p Contract, params: Range<usize>) {
        let args_at = self.args.len();
        self.args.extend(self.registers[params.clone()].iter().map(Cell::reread));
        if contract.duties.contains(Duties::SCOPE) {
            self.collect_if_due();
            self.open_scope(args_at, &contract.pointers, contract, contract.memory, false);
            for (param, arg) in self.registers[params].iter_mut().zip(&self.args[args_at..]) {
                param.origin = arg.origin;
            }
        }
    }

    /// Returns the `cells` registers from `first` on to a plain `call`, if they pass at a glance
    /// and nothing else ends with the frame.
    #[inline(always)]
    pub(crate) fn return_plainly(&mut self, first: Reg, cells: u32) -> Option<()> {
        let frame = self.frames.last()?;
        let (site, function) = (frame.site?, frame.code?.function);
        let mut value = match cells {
            0 => Cell::int(0),
            1 => self.registers[(frame.base + first) as usize].reread(),
            _ => return None,
        };
        if !value.is_known()
            || self.memory.stack.len() != frame.stack_at as usize
            || self.alias_records.last().is_some_and(|record| record.depth + 1 >= self.frames.len())
        {
            return None;
        }
        if !frame.is_light {
            value.origin = self.end_promises_plainly(value.bits, value.origin)?;
        }
        self.windows[function].active -= 1;
        self.frames.pop();
        let caller = self.frames.last_mut()?;
        caller.pc += 1;
        if cells == 1 {
            self.registers[(caller.base + site.result) as usize] = value;
        }
        Some(())
    }

    /// Closes the top frame's scopes, if its result passes at a glance and no bytes are spoiled.
    /// Gives the origin that the result has from now on.
    #[inline(never)]
    fn end_promises_plainly(&mut self, bits: u64, origin: OriginId) -> Option<OriginId> {
        let (&Frame { site, contract, scopes_at, args_at, serial, .. }, mut value) =
            (self.frame(), Cell::pointer(bits, origin));
        let passes = |it: &Contract| {
            it.plain_result.as_ref().is_some_and(|it| it.passes(&value, &self.memory))
        };
        let scopes = &self.scopes[scopes_at as usize..];
        let tags_at = scopes.first().map_or(self.tags.len(), |scope| scope.tags_at);
        let is_new = || self.memory.objects[self.memory.object_of(origin)].born >= serial;
        if !passes(contract?)
            || !passes(&site?.contract)
            || self.tags[tags_at..].iter().any(|tag| tag.writes.is_some())
            || !scopes.is_empty() && origin != OriginId::NONE && is_new()
        {
            return None;
        }
        while let Some(scope) = self.scopes[scopes_at as usize..].last() {
            for tag in (scope.tags_at..self.tags.len()).rev().filter(|_| origin != OriginId::NONE) {
                value.origin = self.returned_origin(tag, value.origin);
            }
            self.drop_scope();
        }
        self.args.truncate(args_at as usize);
        Some(value.origin)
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
    #[inline(never)]
    pub(crate) fn record_scoped(
        &mut self,
        code: &Code,
        pointer: Cell,
        len: u16,
        kind: ModRef,
        lists: u32,
    ) -> Option<()> {
        let object = self.object_for(pointer, Default::default());
        let range = self.memory.objects[object].span(pointer.bits, len.into())?;
        let scopes = &code.alias_lists[lists as usize];
        self.record_in_scopes(self.frames.len() - 1, scopes, object, &range, kind).ok()
    }

    /// Carries out a call of a memory intrinsic without a frame, if its attributes plainly hold.
    pub(crate) fn call_on_memory(
        &mut self,
        site: &Site,
        intrinsic: Intrinsic,
        base: usize,
    ) -> Result<bool, Stop> {
        let args: SmallVec<[Cell; 4]> =
            site.args.iter().map(|&arg| self.registers[base + arg as usize].reread()).collect();
        let is_on_stack = |cell: Cell| {
            self.memory.objects[self.object_for(cell, Default::default())].kind == ObjectKind::Stack
        };
        let uses_stack = |&cell: &Cell| cell.origin != OriginId::NONE && is_on_stack(cell);
        if !args.iter().all(|arg| arg.is_known())
            || !site.contract.admits(&args, &self.memory)
            || site.is_tail && args.iter().any(uses_stack)
        {
            return Ok(false);
        }
        match (intrinsic, &args[..]) {
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, &[.., slot]) => {
                self.mark_lifetime(slot, intrinsic == Intrinsic::LifetimeStart)?;
            }
            (_, &[to, from, len, is_volatile]) if len.is_plain() && is_volatile.bits == 0 => {
                match intrinsic {
                    Intrinsic::MemSet => self.fill(to, from, len.bits)?,
                    _ => self.copy(to, from, len.bits, intrinsic == Intrinsic::MemMove)?,
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

//! Entering and leaving functions.
//!
//! Every call gets a frame, whether its callee has a body, is an intrinsic, is built in or belongs
//! to the outside world, so that the attributes of the site and the callee apply alike to all.

use irvet_ir::attr::ModRef;
use irvet_ir::{AttrKind, AttrPosition, GlobalId, MdKind};

use crate::checks::access::{Place, Request};
use crate::lower::{Barrier, CallTarget, Code, Contract, Duties, Site};
use crate::machine::Frame;
use crate::program::CalleeKind;
use crate::{
    Cell, ClaimSite, Fault, FaultKind, Limit, Machine, ObjectId, ObjectKind, Pause, Role, Stop,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Return,
    Unwind,
    /// A `longjmp` passes through.
    Jump,
}

/// Copies `from` to the start of `to`. For the usual one or two cells, `memcpy` is slow to start.
#[inline(always)]
fn copy_few(to: &mut [Cell], from: &[Cell]) {
    match *from {
        [] => {}
        [ref first] => to[0] = first.reread(),
        [ref first, ref second] => (to[0], to[1]) = (first.reread(), second.reread()),
        _ => to[..from.len()].copy_from_slice(from),
    }
}

impl<'p> Machine<'p> {
    /// Calls a function from outside the program; [`Machine::run`] carries the call out. While
    /// the program awaits an external call, this is a callback.
    pub fn call(&mut self, callee: Cell, args: &[Cell]) -> Result<(), Stop> {
        if let Some(claim) =
            self.frames.last().and_then(|frame| self.promise(frame, AttrKind::NoCallback))
        {
            return Err(Fault::broken(claim).into());
        }
        let (object, function) = self.resolve_callee(callee)?;
        self.is_paused = false;
        let callee = function.map(|id| self.program.callee(id)).transpose()?;
        if callee.is_some_and(|callee| args.len() < callee.contract.arity as usize) {
            return Err(FaultKind::CallMismatch.into());
        }
        let args_at = self.args.len();
        self.args.extend_from_slice(args);
        self.enter(object, function, None, args_at)
    }

    #[inline(never)]
    pub(crate) fn call_from(
        &mut self,
        site: &'p Result<Site, Stop>,
        base: usize,
    ) -> Result<(), Stop> {
        let site = site.as_ref().map_err(Stop::clone)?;
        let (object, function) = match site.target {
            CallTarget::Direct(id) if self.globals[id] == ObjectId::NONE => {
                return Err(FaultKind::BadCallee.into());
            }
            CallTarget::Direct(id) => (self.globals[id], Some(id)),
            CallTarget::Indirect(register) => {
                let callee = self.resolve_callee(self.registers[base + register as usize])?;
                self.check_callees(callee.1)?;
                callee
            }
            CallTarget::Barrier(_) => (ObjectId::NONE, None),
        };
        let (args_at, window) = (self.args.len(), &self.registers[base..]);
        self.args.extend(site.args.iter().map(|&register| window[register as usize].reread()));
        self.enter(object, function, Some(site), args_at)
    }

    /// Makes a call whose steps could not do without a frame. It returns to the step after them.
    #[inline(never)]
    pub(crate) fn call_after_all(
        &mut self,
        site: &'p Result<Site, Stop>,
        base: usize,
    ) -> Result<(), Stop> {
        let (code, _) = self.running();
        self.frame_mut().finish_instruction(code);
        self.frame_mut().pc -= 1;
        self.call_from(site, base)
    }

    fn resolve_callee(&self, callee: Cell) -> Result<(ObjectId, Option<GlobalId>), Stop> {
        let callee = self.require_known(callee, FaultKind::BadCallee)?;
        let id = self.object_for(callee, Default::default());
        match self.memory.objects[id].kind {
            ObjectKind::Function(function) if self.memory.objects[id].base == callee.bits => {
                Ok((id, function))
            }
            _ => Err(Fault::new(FaultKind::BadCallee).on(id).into()),
        }
    }

    fn check_callees(&self, callee: Option<GlobalId>) -> Result<(), Stop> {
        let Some(at) = self.location() else { return Ok(()) };
        let Some(list) = at.inst(self.module).metadata.get(MdKind::Callees) else { return Ok(()) };
        let mut listed =
            self.module[list].values().map(|value| self.module.cx[value.as_const()?].as_global());
        // An entry that is no function stands for one that a pass has removed or replaced.
        match listed
            .any(|entry| if entry.is_some() { entry == callee } else { !self.role.is_source() })
        {
            true => Ok(()),
            false => Err(Fault::broken(ClaimSite::metadata(at, MdKind::Callees)).into()),
        }
    }

    #[inline(always)]
    fn enter(
        &mut self,
        object: ObjectId,
        function: Option<GlobalId>,
        site: Option<&'p Site>,
        args_at: usize,
    ) -> Result<(), Stop> {
        let callee = function.map(|id| self.program.callee(id)).transpose()?;
        let kind = match callee.map(|callee| callee.kind) {
            Some(CalleeKind::Defined)
                if self.choices.replaces_weak && self.is_replaceable(function, site) =>
            {
                CalleeKind::External
            }
            Some(CalleeKind::Builtin(_))
                if site.is_some_and(|site| site.is_nobuiltin) && self.role != Role::Standalone =>
            {
                CalleeKind::External
            }
            Some(kind) => kind,
            None => match site.map(|site| site.target) {
                Some(CallTarget::Barrier(barrier)) => CalleeKind::Barrier(barrier),
                _ => CalleeKind::External,
            },
        };
        let contract = callee.map(|callee| &callee.contract);
        if let Some(contract) = contract {
            self.discover(&contract.reached);
            if let Some(site) = site.filter(|site| site.contract.abi != contract.abi) {
                self.check_mismatch(&site.contract, contract, kind)?;
            }
        }
        if self.frames.len() >= self.limits.depth {
            return Err(Stop::Limit(Limit::Depth));
        }
        self.collect_if_due();
        self.clock += 1;
        let frame = Frame {
            code: None,
            site,
            contract,
            serial: self.clock,
            callee: object,
            varargs: ObjectId::NONE,
            is_light: false,
            pc: 0,
            base: 0,
            args_at: args_at as u32,
            stack_at: self.memory.stack.len() as u32,
            scopes_at: self.scopes.len() as u32,
        };
        self.frames.push(frame);
        self.check_arguments(&frame)?;
        self.open_scopes(&frame, matches!(kind, CalleeKind::External))?;

        match (kind, contract) {
            (CalleeKind::Defined, Some(contract)) => self.start_body(&frame, contract),
            (CalleeKind::Intrinsic(intrinsic), _) => {
                self.result = self.intrinsic(intrinsic)?;
                self.leave(Exit::Return)
            }
            (CalleeKind::Barrier(Barrier { passed }), _) => {
                // LLVM keeps an endless loop around one, even where it must make progress.
                self.progress.effects += u64::from(!self.role.is_source());
                self.result =
                    passed.map(|cell| self.args[args_at + cell as usize]).into_iter().collect();
                self.leave(Exit::Return)
            }
            (CalleeKind::Builtin(builtin), Some(contract)) => {
                self.run_builtin(builtin, contract.signature.0)
            }
            _ => {
                self.pending = Some(Pause::External);
                Ok(())
            }
        }
    }

    /// LLVM inlines a weak function if it is told to, and so takes it to be the one that runs.
    fn is_replaceable(&self, function: Option<GlobalId>, site: Option<&Site>) -> bool {
        let is_inlined = |attrs: &irvet_ir::AttrList| {
            attrs.has(&self.module.cx, AttrPosition::Function, AttrKind::AlwaysInline)
        };
        let call = site.and_then(|site| self.site_inst(site).op.call());
        function.is_some_and(|id| {
            self.module[id].linkage.is_interposable()
                && !is_inlined(&self.module.function(id).attrs)
        }) && !call.is_some_and(|call| is_inlined(&call.attrs))
    }

    #[cold]
    fn check_mismatch(
        &self,
        site: &Contract,
        callee: &Contract,
        kind: CalleeKind,
    ) -> Result<(), Stop> {
        let is_harmless = match self.role {
            // C calls a function without a prototype as it pleases, and the ABI lets it.
            Role::Standalone => {
                site.arity >= callee.arity && site.result.cells == callee.result.cells
            }
            // LLVM itself omits the ABI attributes of a declaration at the calls that it adds.
            _ => site.signature == callee.signature && !matches!(kind, CalleeKind::Defined),
        };
        let outline = |it: &Contract| (it.signature.1, it.arity, it.result.cells.clone());
        let only_retypes = site.signature != callee.signature && outline(site) == outline(callee);
        match (is_harmless, only_retypes) {
            (true, _) => Ok(()),
            (false, true) => Err(FaultKind::CallRetypes.into()),
            (false, false) => Err(FaultKind::CallMismatch.into()),
        }
    }

    #[inline]
    fn start_body(&mut self, frame: &Frame<'p>, contract: &'p Contract) -> Result<(), Stop> {
        let (function, code) = (contract.function, self.program.code(contract.function));
        let active = self.windows[function].active;
        if active > 0 {
            self.check_recursion(frame)?;
        }
        let base = match self.windows[function].bases.get(active) {
            Some(&base) => base,
            None => {
                let is_plain = self.role == Role::Standalone
                    && !contract.duties.intersects(Duties::COPY | Duties::WRITABLE);
                self.windows[function].entry = is_plain.then_some((contract, code));
                self.add_window(code)?
            }
        };
        self.windows[function].active += 1;
        let args = &self.args[frame.args_at as usize..];
        let (fixed, extra) = args.split_at(contract.arity as usize);
        copy_few(&mut self.registers[base as usize..], fixed);
        let has_varargs = !extra.is_empty();
        let top = self.frame_mut();
        (top.code, top.base) = (Some(code), base);
        if has_varargs {
            self.frame_mut().varargs = self.spill_varargs(contract)?;
        }
        self.steps += u64::from(code.entry_cost);
        if self.steps >= self.progress.checkpoint { self.checkpoint(None) } else { Ok(()) }
    }

    #[cold]
    fn add_window(&mut self, code: &Code) -> Result<u32, Stop> {
        let base = self.registers.len();
        if (base + code.window) * size_of::<Cell>() > 5 * self.limits.memory.max(1 << 22) as usize {
            return Err(Stop::Limit(Limit::Memory));
        }
        self.registers.resize(base + code.window, Cell::default());
        // The order of the map depends on ids that vary from run to run, so no failure may.
        let mut failure: Option<(u32, Stop)> = None;
        for (&constant, &register) in &code.constants {
            match self.constant(constant) {
                Ok(cells) => self.registers[base + register as usize..][..cells.len()]
                    .copy_from_slice(&cells),
                // A value of an unsupported type has no cells, and stops the run where it is used.
                Err(_) if self.program.cell_count(self.module.cx[constant].ty).is_err() => {}
                Err(stop) if failure.as_ref().is_none_or(|first| register < first.0) => {
                    failure = Some((register, stop))
                }
                Err(_) => {}
            }
        }
        if let Some((_, stop)) = failure {
            self.registers.truncate(base);
            return Err(stop);
        }
        self.windows[code.function].bases.push(base as u32);
        Ok(base as u32)
    }

    /// Replaces each `byval` argument by a copy, which the caller reads.
    pub(crate) fn copy_byval(&mut self, frame: &Frame<'p>) -> Result<(), Stop> {
        let (cx, layout) = (&self.module.cx, &self.module.layout);
        let slots = || frame.contracts().flat_map(|contract| &contract.params);
        let mut copied = smallvec::SmallVec::<[AttrPosition; 4]>::new();
        for slot in slots().filter(|slot| slot.duties.contains(Duties::COPY)) {
            let ty = cx[slot.attrs]
                .type_arg(AttrKind::ByVal)
                .filter(|_| !copied.contains(&slot.position));
            let Some(ty) = ty else { continue };
            copied.push(slot.position);
            let stated = slots()
                .filter(|own| own.position == slot.position)
                .filter_map(|own| cx[own.attrs].align());
            let align = stated.max().unwrap_or(layout.abi_align(ty)).bytes();
            let (index, size) =
                ((frame.args_at + slot.cells.start) as usize, layout.alloc_size(ty));
            self.has_copied_padding |= size > layout.store_size(ty);
            // Without `align`, what is assumed of the original is up to the target.
            let assumed = if self.role.is_source() { align } else { 1 };
            let original = (size > 0).then(|| {
                self.authorize(
                    self.args[index],
                    Request { align: assumed, ..Request::new(ModRef::READ, size) },
                )
            });
            let original = original.transpose()?;
            let object = self.push_stack_object(size, align)?;
            if let Some(original) = original {
                self.copy_place(&Place::new(object, 0..size), &original)?;
            }
            self.args[index] = self.memory.start_of(object);
        }
        Ok(())
    }

    /// Ends the top frame with [`Machine::result`], and goes on in its caller.
    pub(crate) fn leave(&mut self, exit: Exit) -> Result<(), Stop> {
        loop {
            let frame = *self.frame();
            self.release_stack(frame.stack_at as usize);
            match exit {
                Exit::Return => self.check_return(&frame)?,
                Exit::Unwind => self.check_unwind(&frame)?,
                Exit::Jump => {}
            }
            self.close_scopes(&frame, exit)?;
            self.frames.pop();
            self.args.truncate(frame.args_at as usize);
            if let Some(code) = frame.code {
                self.windows[code.function].active -= 1;
            }
            let depth = self.frames.len();
            while self.pinned.pop_if(|pin| pin.0 > depth).is_some() {}
            while self.alias_records.pop_if(|record| record.depth >= depth).is_some() {}

            let Some(site) = frame.site else {
                self.pending =
                    Some(if exit == Exit::Return { Pause::Returned } else { Pause::Unwound });
                return Ok(());
            };
            let resumed = match (exit, site.edges) {
                (Exit::Return, _) => Some(site),
                (Exit::Unwind, Some(normal)) => return self.take_edge(normal + 1),
                (Exit::Unwind, None) => None,
                (Exit::Jump, _) => self.land()?,
            };
            if let Some(site) = resumed {
                self.receive(site)?;
                if let Some(normal) = site.edges {
                    return self.take_edge(normal);
                }
                self.frame_mut().pc += 1;
                return Ok(());
            }
        }
    }

    #[inline]
    fn receive(&mut self, site: &Site) -> Result<(), Stop> {
        if site.is_annotated
            && let Some(at) = self.location()
        {
            let (inst, cells) = (at.inst(self.module), std::mem::take(&mut self.result));
            let cells = self.apply_fast_math(inst.flags, inst.ty, cells)?;
            self.run_attached_call(at, &cells)?;
            self.result = self.annotate(at, cells)?;
            self.check_result(site.contract.result.duties, [&site.contract].into_iter())?;
        }
        let start = (self.frame().base + site.result) as usize;
        copy_few(&mut self.registers[start..], &self.result);
        Ok(())
    }

    /// Only a standalone run collects: a driver holds values that the machine cannot see.
    #[inline]
    pub(crate) fn collect_if_due(&mut self) {
        if self.memory.wants_collection() && self.role == Role::Standalone {
            let cells = self
                .registers
                .iter()
                .chain(&self.args)
                .chain(&self.result)
                .chain(self.system.cells());
            self.routes.forget();
            // An alias scope knows its objects by their ids, which must not be used again.
            let recorded = self.alias_records.iter().flat_map(|record| record.objects());
            let roots: Vec<_> = recorded.map(|id| self.memory.objects[id].root).collect();
            self.memory.collect(cells.map(|cell| cell.origin).chain(roots));
        }
    }
}

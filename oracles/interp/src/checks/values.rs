//! Promises about single values, whether attributes or metadata make them.

use irvet_ir::attr::{FpClasses, IntRange};
use irvet_ir::{AddrSpace, AttrKind, AttrPosition, AttrSet, Int, TypeId};

use crate::lower::{Contract, Duties, Glance, Slot};
use crate::machine::Frame;
use crate::semantics::float::FloatOp;
use crate::semantics::int::can_be;
use crate::value::Lane;
use crate::{Cell, ClaimSite, Class, Fault, LaneType, Liveness, Machine, ObjectId, Stop, Taint};

/// A promise whose breach makes poison of a lane.
#[derive(Clone, Copy)]
pub(crate) enum Constraint<'a> {
    NonNull,
    Align(u64),
    /// The value lies in one of the ranges.
    Ranges(&'a [IntRange]),
    NoFpClass(FpClasses),
}

impl<'p> Machine<'p> {
    fn is_breach(
        &mut self,
        constraint: Constraint,
        ty: LaneType,
        cells: &[Cell],
    ) -> Result<bool, Stop> {
        let (role, first) = (self.role, cells[0]);
        Ok(match (constraint, ty.class) {
            (Constraint::NonNull, _) if first.is_known() => first.bits == 0,
            (Constraint::NonNull, _) => {
                can_be(role, &Lane::from_cells(ty.bits, cells), &Int::zero(ty.bits))
            }
            (Constraint::Align(align), _) => {
                let id = self.memory.object_of(first.origin);
                let object = &mut self.memory.objects[id];
                if let Some(footprint) = &mut object.footprint {
                    footprint.align = footprint.align.max(align);
                }
                let varying = if role.is_source() || first.taint.is_exact_undef() {
                    first.unknown
                } else {
                    0
                };
                (first.bits | varying | object.align_bound) & (align - 1) != 0
            }
            (Constraint::Ranges(ranges), _) => {
                let lane = self.lane(ty, cells)?;
                let (low, high) = if role.is_source() {
                    (lane.least(), lane.greatest())
                } else {
                    (lane.bits.clone(), lane.bits)
                };
                !ranges.iter().any(|IntRange { start, end }| {
                    let (low, high) = (low.sub(start), high.sub(start));
                    low.cmp_unsigned(&high).is_le() && high.cmp_unsigned(&end.sub(start)).is_lt()
                })
            }
            (Constraint::NoFpClass(classes), Class::Float(kind)) => {
                FloatOp::can_be(role, kind, &self.lane(ty, cells)?, classes)
            }
            (Constraint::NoFpClass(_), _) => false,
        })
    }

    /// Turns each lane of a value that breaks `constraint` into poison.
    pub(crate) fn constrain(
        &mut self,
        constraint: Constraint,
        claim: ClaimSite,
        ty: TypeId,
        cells: &mut [Cell],
    ) -> Result<(), Stop> {
        // Such a value has lanes of one type only.
        let lane = match LaneType::of(self.module, ty) {
            Some(lane) => Some(lane),
            None => self.program.shape(ty)?.lanes().next(),
        };
        let Some(lane) = lane else { return Ok(()) };
        for cells in cells.chunks_mut(lane.cells()) {
            if !cells[0].is_poison() && self.is_breach(constraint, lane, cells)? {
                let taint = self.blame(cells[0].taint.into_poison(), Some(claim));
                cells.fill(Cell::poison(taint));
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn require_defined(&self, claim: ClaimSite, cells: &[Cell]) -> Result<(), Stop> {
        match cells.iter().find(|cell| self.is_ill_defined(cell.taint)) {
            Some(cell) => Err(Fault::broken(claim).because(cell.taint).into()),
            None => Ok(()),
        }
    }

    /// Requires `len` accessible bytes at `pointer`. Gives their object.
    pub(crate) fn require_extent(
        &mut self,
        fault: Fault,
        pointer: Cell,
        space: AddrSpace,
        len: u64,
    ) -> Result<ObjectId, Stop> {
        if self.is_ill_defined(pointer.taint) {
            return Err(fault.because(pointer.taint).into());
        }
        let pointer = self.require_known(pointer, fault.kind)?;
        let id = self.object_for(pointer, space);
        let object = &mut self.memory.objects[id];
        let Some(range) =
            object.span(pointer.bits, len).filter(|_| object.liveness != Liveness::Dead)
        else {
            return Err(fault.on(id).at(pointer.bits, len).into());
        };
        if let Some(footprint) = &mut object.footprint {
            footprint.cover(range);
        }
        Ok(id)
    }

    /// `dereferenceable` or one of its like. LLVM takes it to hold for as long as the value is in
    /// scope, so a source may not free the object until the stack is less than `depth` deep.
    pub(crate) fn require_dereferenceable(
        &mut self,
        claim: ClaimSite,
        or_null: bool,
        pointer: Cell,
        ty: TypeId,
        len: u64,
        depth: usize,
    ) -> Result<(), Stop> {
        // Whether `dereferenceable_or_null` excludes poison is not stated.
        if or_null
            && (pointer.is_known() && pointer.bits == 0
                || !pointer.is_known() && !self.role.is_source())
        {
            return Ok(());
        }
        // In a source, null must be valid on both sides of a call: LLVM asks either of them.
        let is_null = pointer.is_known() && pointer.bits == 0 && ty == TypeId::PTR;
        if is_null
            && self.role.is_source()
            && !self.frames.iter().rev().take(2).all(|frame| self.allows_null(frame))
        {
            return Err(Fault::broken(claim).into());
        }
        let space = match self.module.cx[ty].addr_space().unwrap_or_default() {
            // On entry, the callee's `null_pointer_is_valid` is not in force yet.
            _ if self.frames.last().is_some_and(|frame| self.allows_null(frame)) => AddrSpace(1),
            space => space,
        };
        let object = self.require_extent(Fault::broken(claim), pointer, space, len)?;
        if self.role.is_source() && self.memory.objects[object].kind == crate::ObjectKind::Heap {
            let index = self.pinned.partition_point(|pin| pin.0 <= depth);
            self.pinned.insert(index, (depth, object));
        }
        Ok(())
    }

    fn allows_null(&self, frame: &Frame) -> bool {
        frame.contract.is_some_and(|contract| {
            self.module.cx[contract.attrs].has(AttrKind::NullPointerIsValid)
        })
    }

    /// Each attribute that promises accessible bytes, with their number.
    pub(crate) fn extents(
        &self,
        attrs: &'p AttrSet,
    ) -> impl Iterator<Item = (AttrKind, u64)> + use<'p> {
        let layout = &self.module.layout;
        let size = |kind| attrs.type_arg(kind).map_or(0, |ty| layout.store_size(ty));
        let extents = [
            (AttrKind::Dereferenceable, attrs.dereferenceable()),
            (AttrKind::DereferenceableOrNull, attrs.dereferenceable_or_null()),
            (AttrKind::SRet, size(AttrKind::SRet)),
            (AttrKind::ByRef, size(AttrKind::ByRef)),
        ];
        extents.into_iter().filter(|&(_, len)| len > 0)
    }

    fn constrain_slot(
        &mut self,
        contract: &Contract,
        slot: &Slot,
        cells: &mut [Cell],
    ) -> Result<(), Stop> {
        let attrs = &self.module.cx[slot.attrs];
        let mut apply = |kind, constraint| {
            self.constrain(constraint, contract.claim(slot.position, kind), slot.ty, cells)
        };
        if attrs.has(AttrKind::NonNull) {
            apply(AttrKind::NonNull, Constraint::NonNull)?;
        }
        if let Some(align) = attrs.align() {
            apply(AttrKind::Align, Constraint::Align(align.bytes()))?;
        }
        if let Some(range) = attrs.range() {
            apply(AttrKind::Range, Constraint::Ranges(std::slice::from_ref(range)))?;
        }
        if attrs.has(AttrKind::NoFpClass) {
            apply(AttrKind::NoFpClass, Constraint::NoFpClass(attrs.no_fp_class()))?;
        }
        Ok(())
    }

    fn require_slot(
        &mut self,
        contract: &Contract,
        slot: &Slot,
        cells: &[Cell],
    ) -> Result<(), Stop> {
        let claim = |kind| contract.claim(slot.position, kind);
        if slot.duties.contains(Duties::NOUNDEF) {
            self.require_defined(claim(AttrKind::NoUndef), cells)?;
        }
        // The promised bytes are written one way or another.
        if slot.usage.follows_bytes
            && self.role.is_source()
            && self.module.cx[slot.attrs].has(AttrKind::Initializes)
        {
            self.require_defined(claim(AttrKind::Initializes), cells)?;
        }
        if !slot.duties.contains(Duties::EXTENT) {
            return Ok(());
        }
        let attrs = &self.module.cx[slot.attrs];
        // A result stays in scope in the caller.
        let depth = self.frames.len() - usize::from(slot.position == AttrPosition::Return);
        for (kind, len) in self.extents(attrs) {
            self.require_dereferenceable(
                claim(kind),
                kind == AttrKind::DereferenceableOrNull,
                cells[0],
                slot.ty,
                len,
                depth,
            )?;
        }
        if let Some(ty) = attrs.type_arg(AttrKind::SRet).filter(|_| self.role.is_source()) {
            let align = attrs.align().unwrap_or(self.module.layout.abi_align(ty)).bytes();
            let is_constant =
                self.memory.objects[self.memory.object_of(cells[0].origin)].is_constant;
            if is_constant || self.is_breach(Constraint::Align(align), LaneType::int(64), cells)? {
                return Err(Fault::broken(claim(AttrKind::SRet)).into());
            }
        }
        Ok(())
    }

    /// Applies the attributes that make poison first, so that `noundef` sees their effect.
    #[inline(never)]
    fn check_slots<'c>(
        &mut self,
        slots: impl Iterator<Item = (&'c Contract, &'c Slot)> + Clone,
        cells: &mut [Cell],
    ) -> Result<(), Stop> {
        let range = |slot: &Slot| slot.cells.start as usize..slot.cells.end as usize;
        for (contract, slot) in
            slots.clone().filter(|(_, slot)| slot.duties.contains(Duties::POISON))
        {
            self.constrain_slot(contract, slot, &mut cells[range(slot)])?;
        }
        slots
            .into_iter()
            .try_for_each(|(contract, slot)| self.require_slot(contract, slot, &cells[range(slot)]))
    }

    #[inline]
    pub(crate) fn check_arguments(&mut self, frame: &Frame<'p>) -> Result<(), Stop> {
        let duties = frame.contracts().fold(Duties::empty(), |all, contract| all | contract.duties);
        let has_copies = duties.contains(Duties::COPY);
        // The attributes of a `byval` parameter describe the copy. A source's must fit the original too.
        let is_source = self.role.is_source();
        let is_on_copy = |contract: &Contract, slot: &Slot| {
            contract.inst.is_none() && slot.duties.contains(Duties::COPY)
        };
        let args = &self.args[frame.args_at as usize..];
        if needs_check(duties, args)
            && !(args.iter().all(|arg| arg.is_known())
                && frame.contracts().all(|it| it.admits(args, &self.memory)))
        {
            self.check_some_arguments(frame, |contract, slot| {
                is_source || !is_on_copy(contract, slot)
            })?;
        }
        if has_copies {
            self.copy_byval(frame)?;
            self.check_some_arguments(frame, is_on_copy)?;
        }
        Ok(())
    }

    fn check_some_arguments(
        &mut self,
        frame: &Frame<'p>,
        is_due: impl Fn(&Contract, &Slot) -> bool + Copy,
    ) -> Result<(), Stop> {
        let mut args = std::mem::take(&mut self.args);
        let slots = frame
            .contracts()
            .flat_map(|contract| contract.params.iter().map(move |slot| (contract, slot)));
        let due = slots.filter(move |(contract, slot)| is_due(contract, slot));
        let outcome = self.check_slots(due, &mut args[frame.args_at as usize..]);
        self.args = args;
        outcome
    }

    #[inline]
    pub(crate) fn check_result<'c>(
        &mut self,
        duties: Duties,
        contracts: impl Iterator<Item = &'c Contract> + Clone,
    ) -> Result<(), Stop> {
        let passes =
            |glance: &Glance| self.result.iter().all(|cell| glance.passes(cell, &self.memory));
        if !needs_check(duties, &self.result)
            || contracts.clone().all(|it| it.result_glance.as_ref().is_some_and(passes))
        {
            return Ok(());
        }
        let mut result = std::mem::take(&mut self.result);
        let outcome =
            self.check_slots(contracts.map(|contract| (contract, &contract.result)), &mut result);
        self.result = result;
        outcome
    }

    #[inline]
    pub(crate) fn check_return(&mut self, frame: &Frame<'p>) -> Result<(), Stop> {
        let mut duties = Duties::empty();
        for contract in frame.contracts().rev() {
            duties |= contract.result.duties;
            if contract.checks_return || contract.duties.contains(Duties::RETURNED) {
                self.check_return_promises(frame, contract)?;
            }
        }
        if self.role.is_source() {
            return self.check_result(duties, frame.contracts().rev());
        }
        // A callee cannot know its call sites, so its `noundef` does not cover the poison that they make.
        let mut contracts = frame.contracts().rev();
        contracts.try_for_each(|contract| {
            self.check_result(contract.result.duties, [contract].into_iter())
        })
    }

    #[inline(never)]
    fn check_return_promises(&self, frame: &Frame, contract: &Contract) -> Result<(), Stop> {
        let (cx, args) = (&self.module.cx, &self.args[frame.args_at as usize..]);
        if let Some(claim) = contract.promise(cx, AttrKind::NoReturn) {
            return Err(Fault::broken(claim).into());
        }
        if let Some(claim) = contract.promise(cx, AttrKind::NoCreateUndefOrPoison)
            && !args.iter().any(|arg| arg.taint.may_be_ill_defined())
        {
            self.require_defined(claim, &self.result)?;
        }
        let Some(slot) = contract.params.iter().find(|slot| slot.duties.contains(Duties::RETURNED))
        else {
            return Ok(());
        };
        let object = |cell: &Cell| self.memory.object_of(cell.origin);
        let differs = |(arg, result): (&Cell, &Cell)| match self.role.is_source() {
            true if arg.is_poison() && result.is_poison() => false,
            true => {
                arg.taint.join(result.taint) != Taint::NONE
                    || arg.bits != result.bits
                    || object(arg) != object(result)
            }
            false => {
                let objects_differ = object(arg) != object(result)
                    && object(result) != ObjectId::NONE
                    && object(arg) != ObjectId::NONE;
                arg.is_known() && result.is_known() && (arg.bits != result.bits || objects_differ)
            }
        };
        // A bitcast that regroups the bits is too rare to follow.
        let is_comparable = slot.cells.len() == self.result.len();
        let mut pairs = args[slot.cells.start as usize..].iter().zip(&self.result);
        match if is_comparable { pairs.any(differs) } else { self.role.is_source() } {
            true => Err(Fault::broken(contract.claim(slot.position, AttrKind::Returned)).into()),
            false => Ok(()),
        }
    }
}

#[inline]
fn needs_check(duties: Duties, cells: &[Cell]) -> bool {
    duties.intersects(Duties::POISON | Duties::EXTENT)
        || duties.intersects(Duties::NOUNDEF | Duties::TAG)
            && cells.iter().any(|cell| !cell.is_known())
}

//! Moves values between registers and memory: loads, stores and block copies.

use irvet_ir::attr::ModRef;
use irvet_ir::{Access, TypeId};

use super::Typed;
use crate::checks::access::{Place, Request};
use crate::memory::Shadow;
use crate::value::low_bits;
use crate::{
    Address, Bytes, Cell, Cells, Fault, FaultKind, Location, Machine, ObjectId, Shape, Stop, Taint,
    VolatileAccess,
};

/// What an instruction does to the memory that it accesses.
#[derive(Clone, Copy)]
pub(super) enum Transfer<'a> {
    Load,
    Store(&'a Cells),
    /// It needs the right to write, but leaves the bytes as they are.
    NominalStore,
}

impl Machine<'_> {
    /// What a read of `place` sees.
    pub(crate) fn view(&mut self, place: &Place, bytes: &mut Bytes) {
        let object = &self.memory.objects[place.object];
        match object.is_live() {
            true => bytes.assign(&object.bytes, place.offsets()),
            false => bytes.reset(place.offsets().len(), Shadow::tainted(Taint::POISON, 0)),
        }
        for &(offset, claim) in &place.hidden {
            let poison = self.blame(Taint::POISON, Some(claim));
            bytes.shadow[(offset - place.range.start) as usize] = Shadow::tainted(poison, 0);
        }
    }

    pub(crate) fn load_from(&mut self, place: &Place, shape: &Shape) -> Result<Cells, Stop> {
        let mut bytes = std::mem::take(&mut self.scratch);
        self.view(place, &mut bytes);
        let cells = self.decode(shape, &bytes);
        self.scratch = bytes;
        cells
    }

    pub(crate) fn store_to(
        &mut self,
        place: &Place,
        shape: &Shape,
        cells: &[Cell],
    ) -> Result<(), Stop> {
        let mut bytes = std::mem::take(&mut self.scratch);
        // LangRef, "'store' Instruction": an aggregate's padding is filled with undef.
        bytes.reset(shape.size as usize, Shadow::UNDEF);
        self.encode(shape, cells, &mut bytes, 0)?;
        self.overwrite(place, &bytes)?;
        self.scratch = bytes;
        Ok(())
    }

    pub(crate) fn overwrite(&mut self, place: &Place, bytes: &Bytes) -> Result<(), Stop> {
        self.check_invariance(place, |offset| bytes.byte(offset))?;
        self.memory.objects[place.object].bytes.copy_from(
            place.offsets().start,
            bytes,
            0..bytes.len(),
        );
        Ok(())
    }

    /// Checks and logs an access of an instruction. `None` stands for a device's register.
    pub(super) fn access_inst(
        &mut self,
        at: Location,
        access: Access,
        pointer: &Typed,
        size: u64,
        transfer: Transfer,
    ) -> Result<Option<Place>, Stop> {
        let is_volatile = at.inst(self.module).is_volatile();
        let kind = if matches!(transfer, Transfer::Load) { ModRef::READ } else { ModRef::WRITE };
        let request = Request {
            align: access.align.bytes(),
            space: self.module.cx[pointer.ty].addr_space().unwrap_or_default(),
            is_ordered: is_volatile || access.atomic.is_some(),
            is_nominal: matches!(transfer, Transfer::NominalStore),
            ..Request::new(kind, size)
        };
        let pointer = self.require_known(pointer.cells[0], FaultKind::IllDefinedPointer)?;
        let object = self.object_for(pointer, request.space);
        if let Some(atomicity) = access.atomic {
            self.order(atomicity, Some(object))?;
        }
        if is_volatile {
            self.capture_address(pointer)?;
            self.check_volatile(pointer)?;
        }
        // A whole program has no devices, and nobody to compare its accesses with.
        if is_volatile && self.role != crate::Role::Standalone {
            let is_fixed = self.memory.objects[object].address == Address::Fixed;
            let address = (is_fixed || !self.role.is_source()).then_some(pointer.bits);
            self.volatile_log.push(VolatileAccess {
                at: Some(at),
                address,
                size,
                stored: if let Transfer::Store(cells) = transfer {
                    Some(cells.clone())
                } else {
                    None
                },
            });
            // LangRef, "Volatile Memory Accesses": the address need not be that of memory.
            let is_memory = self.memory.objects[object].span(pointer.bits, size).is_some();
            // A target's bare address reaches the object that lies there, and so does null once it
            // is inlined into a function where that is valid.
            if object == ObjectId::NONE
                && self.role.is_source()
                && self.memory.object_at(pointer.bits).is_some()
            {
                return Err(Stop::Undecided);
            }
            if object == ObjectId::NONE || !is_memory && !self.role.is_source() {
                let is_aligned = pointer.bits % request.align == 0;
                return if is_aligned {
                    Ok(None)
                } else {
                    Err(Fault::new(FaultKind::Misaligned).at(pointer.bits, size).into())
                };
            }
        }
        let place = self.authorize(pointer, request)?;
        self.check_access_metadata(at, &place, kind)?;
        Ok(Some(place))
    }

    pub(crate) fn load_inst(
        &mut self,
        at: Location,
        access: Access,
        pointer: &Typed,
    ) -> Result<Cells, Stop> {
        let ty = at.inst(self.module).ty;
        let cells = self.load_as(at, access, pointer, ty)?;
        self.annotate(at, cells)
    }

    pub(super) fn load_as(
        &mut self,
        at: Location,
        access: Access,
        pointer: &Typed,
        ty: TypeId,
    ) -> Result<Cells, Stop> {
        let shape = self.program.shape(ty)?;
        match self.access_inst(at, access, pointer, shape.size, Transfer::Load)? {
            Some(place) => self.load_from(&place, &shape),
            // A device answers each access anew, but alike in a source and its target.
            None => {
                self.device_loads += 1;
                let answer = self.device_loads.wrapping_mul(self.choices.pick);
                Ok(shape.cell_widths().map(|width| Cell::int(answer & low_bits(width))).collect())
            }
        }
    }

    pub(crate) fn store_inst(
        &mut self,
        at: Location,
        access: Access,
        value: &Typed,
        pointer: &Typed,
    ) -> Result<Cells, Stop> {
        let shape = self.program.shape(value.ty)?;
        if let Some(place) =
            self.access_inst(at, access, pointer, shape.size, Transfer::Store(&value.cells))?
        {
            let cells = self.restrict_stored(at, value.cells.clone());
            self.store_to(&place, &shape, &cells)?;
        }
        Ok(Cells::new())
    }

    /// `memmove`. For `memcpy`, the ranges must also be equal or disjoint.
    pub(crate) fn copy(
        &mut self,
        to: Cell,
        from: Cell,
        len: u64,
        may_overlap: bool,
    ) -> Result<(), Stop> {
        if len == 0 {
            return Ok(());
        }
        let source = self.authorize(from, Request::new(ModRef::READ, len))?;
        let target = self.authorize(to, Request::new(ModRef::WRITE, len))?;
        if !may_overlap
            && source.object == target.object
            && (1..len).contains(&to.bits.abs_diff(from.bits))
        {
            return Err(Fault::new(FaultKind::OverlappingCopy)
                .on(target.object)
                .at(to.bits, len)
                .into());
        }
        self.copy_place(&target, &source)
    }

    pub(crate) fn copy_place(&mut self, target: &Place, source: &Place) -> Result<(), Stop> {
        let mut bytes = std::mem::take(&mut self.scratch);
        self.view(source, &mut bytes);
        self.overwrite(target, &bytes)?;
        self.scratch = bytes;
        Ok(())
    }

    /// `memset`, with the 8-bit value `byte`.
    pub(crate) fn fill(&mut self, to: Cell, byte: Cell, len: u64) -> Result<(), Stop> {
        if len > 0 {
            let place = self.authorize(to, Request::new(ModRef::WRITE, len))?;
            self.check_invariance(&place, |_| byte)?;
            self.memory.objects[place.object].bytes.fill(place.offsets(), byte);
        }
        Ok(())
    }
}

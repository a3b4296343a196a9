//! Moves values between registers and memory: loads, stores, atomics and block copies.

use std::ops::Range;

use irvet_ir::attr::{CaptureParts, ModRef};
use irvet_ir::{Access, Atomicity, BinOp, Flags, Int, IntPred, Intrinsic, Ordering, RmwOp, TypeId};

use super::Typed;
use super::compute::{Lanes, cells_of};
use crate::checks::access::{Place, Request};
use crate::memory::Shadow;
use crate::semantics::{int, int_intrinsic};
use crate::value::{Lane, low_bits};
use crate::{
    Address, Bytes, Cell, Cells, Fault, FaultKind, LaneType, Location, Machine, ObjectId, OriginId,
    Shape, Stop, Taint, VolatileAccess,
};

/// Where in memory each cell of an integer of `bits` bits lies, least significant first.
fn cell_ranges(
    bits: u32,
    offset: usize,
    is_big_endian: bool,
) -> impl Iterator<Item = (Range<usize>, u32)> {
    let size = bits.div_ceil(8) as usize;
    (0..size).step_by(8).zip(LaneType::int(bits).cell_widths()).map(move |(low, width)| {
        let len = (size - low).min(8);
        let start = offset + if is_big_endian { size - low - len } else { low };
        (start..start + len, width)
    })
}

/// What an instruction does to the memory that it accesses.
#[derive(Clone, Copy)]
enum Transfer<'a> {
    Load,
    Store(&'a Cells),
    /// It needs the right to write, but leaves the bytes as they are.
    NominalStore,
}

impl Machine<'_> {
    /// Writes the lanes of a value. Padding between them is left as it is.
    pub(crate) fn encode(
        &mut self,
        shape: &Shape,
        mut cells: &[Cell],
        bytes: &mut Bytes,
        offset: usize,
    ) -> Result<(), Stop> {
        for piece in &shape.pieces {
            let (lane, start) = (piece.lane, offset + piece.offset);
            let own =
                cells.split_off(..lane.cells() * piece.count).expect("the cells fit the shape");
            if piece.count == 1 || lane.bits % 8 == 0 {
                for (index, cells) in own.chunks(lane.cells()).enumerate() {
                    self.encode_scalar(
                        lane.bits,
                        cells,
                        bytes,
                        start + index * (lane.bits / 8) as usize,
                    );
                }
                continue;
            }
            // Lanes that share a byte share its poison. That may only be assumed of a source.
            let is_spread = self.role.is_source() || own.iter().all(|cell| cell.is_poison());
            let mut lanes = Lanes::new();
            for cells in own.chunks(lane.cells()) {
                let lane = self.lane(lane, cells)?;
                lanes.push(if lane.is_poison() && !is_spread {
                    Lane::derived(lane.bits, Taint::UNDEF)
                } else {
                    lane
                });
            }
            let whole = self.pack(lanes);
            self.encode_scalar(whole.width(), &cells_of([whole]), bytes, start);
        }
        Ok(())
    }

    fn encode_scalar(&self, bits: u32, cells: &[Cell], bytes: &mut Bytes, offset: usize) {
        let is_big_endian = self.module.layout.is_big_endian();
        for ((range, width), &cell) in cell_ranges(bits, offset, is_big_endian).zip(cells) {
            // LangRef, "'store' Instruction": what becomes of a byte's extra bits is unspecified.
            let extra = low_bits(8 * range.len() as u32) & !low_bits(width);
            let cell = match self.role.is_source() && extra != 0 {
                true => Cell {
                    unknown: cell.unknown | extra,
                    taint: cell.taint.join(Taint::CHOSEN),
                    ..cell
                },
                false => cell,
            };
            bytes.put(range, cell, is_big_endian);
        }
    }

    pub(crate) fn decode(&mut self, shape: &Shape, bytes: &Bytes) -> Result<Cells, Stop> {
        let mut cells = Cells::new();
        for piece in &shape.pieces {
            let bits = piece.lane.bits;
            if piece.count == 1 || bits % 8 == 0 {
                for index in 0..piece.count {
                    cells.extend(self.decode_scalar(
                        bits,
                        bytes,
                        piece.offset + index * (bits / 8) as usize,
                    )?);
                }
            } else {
                let whole = LaneType::int(bits * piece.count as u32);
                let packed = self.decode_scalar(whole.bits, bytes, piece.offset)?;
                let packed = self.lane(whole, &packed)?;
                cells.extend(cells_of(self.unpack(&packed, bits)));
            }
        }
        self.has_loaded_undef |= cells.iter().any(|cell| cell.taint.has(Taint::UNDEF));
        Ok(cells)
    }

    fn decode_scalar(&mut self, bits: u32, bytes: &Bytes, offset: usize) -> Result<Cells, Stop> {
        let is_big_endian = self.module.layout.is_big_endian();
        let mut cells = Cells::new();
        for (range, width) in cell_ranges(bits, offset, is_big_endian) {
            let is_pointer_sized = width == self.program.pointer_bits || width == 64;
            let whole = bytes.whole(range.clone(), is_big_endian);
            let cell = match whole.filter(|cell| cell.origin == OriginId::NONE || is_pointer_sized)
            {
                Some(cell) => cell,
                None => self.assemble(bytes, range, is_big_endian)?,
            };
            let mask = low_bits(width);
            // LangRef, "'load' Instruction": only a store of the same type defines such a value.
            let is_foreign = self.role.is_source() && cell.bits & !cell.unknown & !mask != 0;
            cells.push(match cell.unknown & mask {
                _ if cell.is_poison() => Cell::poison(cell.taint),
                _ if is_foreign => Cell::POISON,
                0 => Cell::pointer(cell.bits & mask, cell.origin),
                unknown => Cell { bits: cell.bits & mask, unknown, ..cell },
            });
        }
        if let Some(&poison) = cells.iter().find(|cell| cell.is_poison()) {
            cells.fill(poison);
        }
        Ok(cells)
    }

    /// Builds a number from bytes that are tainted, or are only part of a pointer.
    fn assemble(
        &mut self,
        bytes: &Bytes,
        range: Range<usize>,
        is_big_endian: bool,
    ) -> Result<Cell, Stop> {
        let (mut cell, len) = (Cell::int(0), range.len());
        for (place, offset) in range.enumerate() {
            let shift = 8 * if is_big_endian { len - 1 - place } else { place };
            let byte = self.reveal_byte(bytes.byte(offset))?;
            cell.bits |= byte.bits << shift;
            cell.unknown |= byte.unknown << shift;
            cell.taint = cell.taint.join(byte.taint);
        }
        Ok(cell)
    }

    /// The number in a byte, which may be part of a pointer.
    pub(crate) fn reveal_byte(&mut self, byte: Cell) -> Result<Cell, Stop> {
        if byte.origin == OriginId::NONE {
            return Ok(byte);
        }
        self.inspect(byte, CaptureParts::ADDRESS)?;
        let object = &self.memory.objects[self.memory.object_of(byte.origin)];
        let is_free = self.role.is_source() && object.address != Address::Fixed;
        Ok(Cell::chosen(byte.bits, if is_free { 0xff } else { 0 }))
    }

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
    fn access_inst(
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
            // A target's bare address reaches the object that lies there.
            if object == ObjectId::NONE
                && pointer.bits != 0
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

    fn load_as(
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

    pub(crate) fn compare_exchange(
        &mut self,
        at: Location,
        access: Access,
        failure: Ordering,
        pointer: &Typed,
        [expected, new]: [&Typed; 2],
    ) -> Result<Cells, Stop> {
        let on_failure =
            access.atomic.map(|atomicity| Atomicity { ordering: failure, ..atomicity });
        let cells = self.load_as(at, Access { atomic: on_failure, ..access }, pointer, new.ty)?;
        let mut old = Typed { ty: new.ty, cells };
        let mut is_equal = self.compare(IntPred::Eq, Flags::empty(), &old, expected)?[0];
        let is_weak = at.inst(self.module).flags.contains(Flags::WEAK);
        if self.role.is_source() {
            is_equal = self.require_known(is_equal, FaultKind::IllDefinedOperand)?;
        }
        if is_equal.bits != 0 && is_weak && self.fails_spuriously() {
            is_equal.bits = 0;
        }
        if is_equal.bits != 0 {
            self.store_inst(at, access, new, pointer)?;
        } else if self.role.is_source() {
            // LLVM counts a failed exchange as a write, and as ordered as a successful one.
            let (logged, size) = (self.volatile_log.len(), self.program.shape(new.ty)?.size);
            if let Some(place) =
                self.access_inst(at, access, pointer, size, Transfer::NominalStore)?
            {
                self.check_invariance(&place, |_| Cell::POISON)?;
            }
            self.volatile_log.truncate(logged);
        }
        old.cells.push(is_equal);
        Ok(old.cells)
    }

    /// LangRef, "'cmpxchg' Instruction": a `weak` exchange may fail although the values are equal.
    /// At most one in a run does, so that a loop around it ends.
    fn fails_spuriously(&mut self) -> bool {
        if self.has_failed_spuriously {
            return false;
        }
        let is_picked = self.choices.pick >> 63 == 1;
        self.has_failed_spuriously =
            if self.role.is_source() { self.decide(is_picked) } else { is_picked };
        self.has_failed_spuriously
    }

    pub(crate) fn modify(
        &mut self,
        at: Location,
        op: RmwOp,
        access: Access,
        pointer: &Typed,
        value: &Typed,
    ) -> Result<Cells, Stop> {
        let old = Typed { ty: value.ty, cells: self.load_as(at, access, pointer, value.ty)? };
        let cells = match op {
            RmwOp::Xchg => value.cells.clone(),
            _ => {
                let (ty, a, b) =
                    (self.program.lane_type(value.ty)?, self.lanes(&old)?, self.lanes(value)?);
                let lanes = a.into_iter().zip(b).map(|(a, b)| self.modified(op, ty, a, b));
                cells_of(lanes.collect::<Result<Lanes, _>>()?)
            }
        };
        self.store_inst(at, access, &Typed { ty: value.ty, cells }, pointer)?;
        Ok(old.cells)
    }

    fn modified(&self, op: RmwOp, ty: LaneType, a: Lane, b: Lane) -> Result<Lane, Stop> {
        let binary = |op| int::binary(self.role, op, Flags::empty(), &a, &b);
        let (x, y, one) = (&a.bits, &b.bits, Int::new(ty.bits, 1));
        let derived = |bits| Ok(Lane::derived(bits, a.taint.join(b.taint)));
        let intrinsic = match op {
            RmwOp::Xchg => return Ok(b),
            RmwOp::Add => return binary(BinOp::Add),
            RmwOp::Sub => return binary(BinOp::Sub),
            RmwOp::And => return binary(BinOp::And),
            RmwOp::Or => return binary(BinOp::Or),
            RmwOp::Xor => return binary(BinOp::Xor),
            RmwOp::Nand => {
                return binary(BinOp::And).map(|lane| Lane { bits: lane.bits.not(), ..lane });
            }
            RmwOp::UincWrap if x.cmp_unsigned(y).is_ge() => return derived(Int::zero(ty.bits)),
            RmwOp::UincWrap => return derived(x.add(&one)),
            RmwOp::UdecWrap if x.is_zero() || x.cmp_unsigned(y).is_gt() => {
                return derived(y.clone());
            }
            RmwOp::UdecWrap => return derived(x.sub(&one)),
            RmwOp::UsubCond => {
                return derived(if x.cmp_unsigned(y).is_ge() { x.sub(y) } else { x.clone() });
            }
            RmwOp::Fadd => {
                return Ok(self.float_op(ty, Flags::empty())?.binary(BinOp::FAdd, &a, &b));
            }
            RmwOp::Fsub => {
                return Ok(self.float_op(ty, Flags::empty())?.binary(BinOp::FSub, &a, &b));
            }
            RmwOp::Max => Intrinsic::SMax,
            RmwOp::Min => Intrinsic::SMin,
            RmwOp::Umax => Intrinsic::UMax,
            RmwOp::Umin => Intrinsic::UMin,
            RmwOp::UsubSat => Intrinsic::USubSat,
            RmwOp::Fmax => Intrinsic::MaxNum,
            RmwOp::Fmin => Intrinsic::MinNum,
            RmwOp::Fmaximum => Intrinsic::Maximum,
            RmwOp::Fminimum => Intrinsic::Minimum,
        };
        let result = match op.is_float() {
            true => self.float_op(ty, Flags::empty())?.intrinsic(intrinsic, &[a, b], ty),
            false => int_intrinsic::evaluate(self.role, intrinsic, &[a, b], ty.bits),
        };
        Ok(result.expect("each operation has its intrinsic"))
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

//! How a value lies in memory: its cells as bytes, and bytes as cells again.

use std::ops::Range;

use irvet_ir::attr::CaptureParts;

use super::compute::{Lanes, cells_of};
use crate::value::{Lane, low_bits};
use crate::{Address, Bytes, Cell, Cells, LaneType, Machine, OriginId, Shape, Stop, Taint};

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
}

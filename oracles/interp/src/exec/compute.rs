//! Instructions that only compute a value. Constant expressions are evaluated here too.

use irvet_ir::{BinOp, CastOp, Flags, FloatKind, Int, IntPred, Op, TypeId};
use smallvec::SmallVec;

use super::Typed;
use crate::semantics::float::FloatOp;
use crate::semantics::int;
use crate::value::{Lane, low_bits};
use crate::{Cell, Cells, Class, LaneType, Machine, OriginId, Stop, Taint};

pub(crate) type Lanes = SmallVec<[Lane; 1]>;

/// The most comparisons that one run logs.
const LOGGED_COMPARISONS: usize = 64;

pub(crate) fn cells_of(lanes: impl IntoIterator<Item = Lane>) -> Cells {
    let mut cells = Cells::new();
    lanes.into_iter().for_each(|lane| lane.push_cells(&mut cells));
    cells
}

impl Machine<'_> {
    /// The lanes of a scalar or vector, as numbers.
    pub(crate) fn lanes(&mut self, value: &Typed) -> Result<Lanes, Stop> {
        let ty = self.program.lane_type(value.ty)?;
        // Arithmetic on a wide integer takes time in proportion to the square of its width.
        self.charge((ty.cells() * value.cells.len()) as u64)?;
        value.cells.chunks(ty.cells()).map(|cells| self.lane(ty, cells)).collect()
    }

    pub(crate) fn lane(&mut self, ty: LaneType, cells: &[Cell]) -> Result<Lane, Stop> {
        if cells.iter().all(|cell| cell.origin == OriginId::NONE) {
            return Ok(Lane::from_cells(ty.bits, cells));
        }
        let revealed =
            cells.iter().zip(ty.cell_widths()).map(|(&cell, width)| self.reveal(cell, width));
        Ok(Lane::from_cells(ty.bits, &revealed.collect::<Result<Cells, _>>()?))
    }

    pub(crate) fn float_op(&self, ty: LaneType, flags: Flags) -> Result<FloatOp, Stop> {
        match ty.class {
            Class::Float(kind) if kind != FloatKind::PpcFp128 => {
                let code = self.innermost().and_then(|(_, frame)| frame.code);
                let flushes_subnormals = code.is_some_and(|code| code.flushes_subnormals);
                Ok(FloatOp { role: self.role, kind, flags, flushes_subnormals })
            }
            _ => Err(Stop::unsupported("arithmetic on ppc_fp128")),
        }
    }

    pub(crate) fn compute(
        &mut self,
        op: &Op,
        flags: Flags,
        ty: TypeId,
        operands: &[Typed],
    ) -> Result<Cells, Stop> {
        match (op, operands) {
            (&Op::Binary(op), [a, b]) => self.binary(op, flags, a, b),
            (&Op::ICmp(pred), [a, b]) => self.compare(pred, flags, a, b),
            (&Op::FCmp(pred), [a, b]) => {
                let op = self.float_op(self.program.lane_type(a.ty)?, flags)?;
                self.zip_lanes(a, b, |a, b| Ok(op.compare(pred, a, b)))
            }
            (Op::FNeg, [a]) => {
                let op = self.float_op(self.program.lane_type(a.ty)?, flags)?;
                self.map_lanes(a, |a| op.negate(a))
            }
            (&Op::Cast(op), [a]) => self.cast(op, flags, a, ty),
            (Op::Select, [condition, a, b]) => {
                let cells = self.select(condition, a, b)?;
                self.apply_fast_math(flags, ty, cells)
            }
            (Op::Phi, [value]) => self.apply_fast_math(flags, ty, value.cells.clone()),
            (Op::Freeze, [value]) => {
                let shape = self.program.shape(ty)?;
                Ok(value
                    .cells
                    .iter()
                    .zip(shape.cell_widths())
                    .map(|(&cell, width)| self.freeze(cell, width))
                    .collect())
            }
            (&Op::Gep(source), [base, indices @ ..]) => self.gep(source, flags, ty, base, indices),
            _ => self.rearrange(op, ty, operands),
        }
    }

    fn map_lanes(&mut self, a: &Typed, operation: impl Fn(&Lane) -> Lane) -> Result<Cells, Stop> {
        Ok(cells_of(self.lanes(a)?.iter().map(operation)))
    }

    fn zip_lanes(
        &mut self,
        a: &Typed,
        b: &Typed,
        operation: impl Fn(&Lane, &Lane) -> Result<Lane, Stop>,
    ) -> Result<Cells, Stop> {
        let mut cells = Cells::new();
        for (a, b) in self.lanes(a)?.iter().zip(&self.lanes(b)?) {
            operation(a, b)?.push_cells(&mut cells);
        }
        Ok(cells)
    }

    pub(crate) fn binary(
        &mut self,
        op: BinOp,
        flags: Flags,
        a: &Typed,
        b: &Typed,
    ) -> Result<Cells, Stop> {
        let (role, ty) = (self.role, self.program.lane_type(a.ty)?);
        if op.is_float() {
            let float = self.float_op(ty, flags)?;
            return self.zip_lanes(a, b, |a, b| Ok(float.binary(op, a, b)));
        }
        if let (&[a], &[b]) = (&a.cells[..], &b.cells[..])
            && let Some(cell) = self.address_arithmetic(op, flags, ty.bits, a, b)?
        {
            return Ok(Cells::from_slice(&[cell]));
        }
        self.zip_lanes(a, b, |a, b| int::binary(role, op, flags, a, b))
    }

    pub(crate) fn compare(
        &mut self,
        pred: IntPred,
        flags: Flags,
        a: &Typed,
        b: &Typed,
    ) -> Result<Cells, Stop> {
        let (role, ty) = (self.role, self.program.lane_type(a.ty)?);
        if ty.cells() > 1 {
            return self.zip_lanes(a, b, |a, b| Ok(int::compare(role, pred, flags, a, b)));
        }
        let mut cells = Cells::new();
        for (&a, &b) in a.cells.iter().zip(&b.cells) {
            if self.program.logs_comparisons
                && a.is_plain()
                && b.is_plain()
                && self.comparisons.len() < LOGGED_COMPARISONS
            {
                self.comparisons.push((a.bits, b.bits));
            }
            self.compare_cells(pred, flags, ty, a, b)?.push_cells(&mut cells);
        }
        Ok(cells)
    }

    fn cast(&mut self, op: CastOp, flags: Flags, a: &Typed, ty: TypeId) -> Result<Cells, Stop> {
        let (role, from, to) =
            (self.role, self.program.lane_type(a.ty)?, self.program.lane_type(ty)?);
        let is_int_too_wide = [from, to].iter().any(|lane| lane.bits > 128);
        match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => {
                self.map_lanes(a, |a| int::resize(role, op, flags, a, to.bits))
            }
            CastOp::FpTrunc | CastOp::FpExt => {
                let (float, result) = (self.float_op(from, flags)?, self.float_op(to, flags)?);
                self.map_lanes(a, |a| float.convert(a, result.kind))
            }
            CastOp::FpToSi | CastOp::FpToUi | CastOp::SiToFp | CastOp::UiToFp
                if is_int_too_wide =>
            {
                Err(Stop::unsupported("conversion between a float and an integer of over 128 bits"))
            }
            CastOp::FpToSi | CastOp::FpToUi => {
                let float = self.float_op(from, flags)?;
                self.map_lanes(a, |a| float.truncate_to_int(op, a, to.bits))
            }
            CastOp::SiToFp | CastOp::UiToFp => {
                let float = self.float_op(to, flags)?;
                self.map_lanes(a, |a| float.convert_int(op, a))
            }
            // LangRef, "'ptrtoaddr .. to' Instruction": it does not capture the provenance.
            CastOp::PtrToAddr => {
                let objects = a.cells.iter().map(|cell| self.memory.object_of(cell.origin));
                let hidden: SmallVec<[_; 2]> =
                    objects.filter(|&id| !self.memory.objects[id].is_exposed).collect();
                let addresses = self.cast(CastOp::PtrToInt, flags, a, ty);
                hidden.into_iter().for_each(|id| self.memory.objects[id].is_exposed = false);
                addresses
            }
            CastOp::PtrToInt if from.bits == to.bits => {
                a.cells.iter().map(|&cell| self.reveal(cell, to.bits)).collect()
            }
            CastOp::PtrToInt => self.map_lanes(a, |a| a.rearranged(|bits| bits.zext(to.bits))),
            CastOp::IntToPtr if from.bits == to.bits => {
                a.cells.iter().map(|&cell| self.int_to_pointer(cell, to.bits)).collect()
            }
            CastOp::IntToPtr => {
                let resized = self.map_lanes(a, |a| a.rearranged(|bits| bits.zext(to.bits)))?;
                resized.iter().map(|&cell| self.int_to_pointer(cell, to.bits)).collect()
            }
            // All address spaces share one memory, and every object lies low enough for each.
            CastOp::AddrSpaceCast => {
                let mask = low_bits(to.bits);
                Ok(a.cells
                    .iter()
                    .map(|&cell| Cell {
                        bits: cell.bits & mask,
                        unknown: cell.unknown & mask,
                        ..cell
                    })
                    .collect())
            }
            CastOp::BitCast if from.bits == to.bits => Ok(a.cells.clone()),
            CastOp::BitCast => {
                // As through memory: poison reaches only the lanes that share its bits.
                let lanes = self.lanes(a)?;
                let cleaned = lanes.iter().map(|lane| {
                    if lane.is_poison() { Lane::known(lane.bits.clone()) } else { lane.clone() }
                });
                let regrouped = self.unpack(&self.pack(cleaned.collect()), to.bits).into_iter();
                Ok(cells_of((0..).zip(regrouped).map(|(index, lane): (u32, _)| {
                    let sources = &lanes[(index * to.bits / from.bits) as usize
                        ..((index + 1) * to.bits).div_ceil(from.bits) as usize];
                    sources
                        .iter()
                        .find(|source| source.is_poison())
                        .map_or(lane, |source| Lane::poison(to.bits, source.taint))
                })))
            }
        }
    }

    /// LangRef, "Vector Type": lane zero is at the low end, or on a big-endian target the high.
    pub(crate) fn pack(&self, mut lanes: Lanes) -> Lane {
        if self.module.layout.is_big_endian() {
            lanes.reverse();
        }
        int::concatenate(&lanes)
    }

    pub(crate) fn unpack(&self, whole: &Lane, width: u32) -> Lanes {
        let lows = (0..whole.width()).step_by(width as usize);
        let mut lanes: Lanes = lows.map(|low| int::extract(whole, low, width)).collect();
        if self.module.layout.is_big_endian() {
            lanes.reverse();
        }
        lanes
    }

    pub(crate) fn select(
        &mut self,
        condition: &Typed,
        a: &Typed,
        b: &Typed,
    ) -> Result<Cells, Stop> {
        let shape = self.program.shape(a.ty)?;
        let has_pointers = shape.lanes().any(LaneType::is_ptr);
        let (mut cells, mut widths) = (Cells::new(), shape.cell_widths());
        let each = (a.cells.len() / condition.cells.len()).max(1);
        for ((&condition, a), b) in
            condition.cells.iter().zip(a.cells.chunks(each)).zip(b.cells.chunks(each))
        {
            // Two pointers cannot be merged into one value, so a source tries each in turn.
            let condition = match self.role.is_source() && !condition.is_known() && has_pointers {
                true if !condition.taint.may_be_ill_defined() => {
                    Cell::int(self.decide(condition.bits != 0).into())
                }
                _ => condition,
            };
            let (taken, other) = if condition.bits != 0 { (a, b) } else { (b, a) };
            for ((&taken, &other), width) in taken.iter().zip(other).zip(&mut widths) {
                cells.push(self.merge(condition.taint, taken, other, width));
            }
        }
        Ok(cells)
    }

    /// The result of a `select` that takes `taken`, but whose condition has the taint `doubt`.
    fn merge(&self, doubt: Taint, taken: Cell, other: Cell, width: u32) -> Cell {
        let may_take_other = self.role.is_source() || doubt.is_exact_undef();
        if doubt.is_poison() {
            return Cell::poison(doubt);
        } else if doubt == Taint::NONE || taken == other || taken.is_poison() {
            return taken;
        } else if other.is_poison() {
            return if may_take_other {
                Cell::poison(Taint(other.taint.0 | doubt.into_poison().0))
            } else {
                taken
            };
        }
        let is_numeric = taken.origin == OriginId::NONE && other.origin == OriginId::NONE;
        let differing = if is_numeric { taken.bits ^ other.bits } else { low_bits(width) };
        match differing | taken.unknown | other.unknown {
            0 => taken,
            unknown => {
                let taint = doubt.join(taken.taint).join(other.taint).join(Taint::INEXACT);
                Cell { unknown, taint, ..taken }
            }
        }
    }

    fn freeze(&mut self, cell: Cell, width: u32) -> Cell {
        if !cell.taint.may_be_ill_defined() && (width > 1 || cell.is_known()) {
            return cell;
        }
        let unknown = if cell.is_poison() { low_bits(width) } else { cell.unknown };
        let free = if cell.taint.is_ill_defined() { unknown } else { 0 };
        let bits = cell.bits & !free | self.choices.pick & free;
        match self.role.is_source() {
            true if width == 1 => Cell::int(self.decide(bits != 0).into()),
            true => Cell::chosen(bits, unknown),
            false => Cell::pointer(bits, cell.origin),
        }
    }

    /// Applies the fast-math flags of a `phi`, `select` or call to its value.
    pub(crate) fn apply_fast_math(
        &mut self,
        flags: Flags,
        ty: TypeId,
        cells: Cells,
    ) -> Result<Cells, Stop> {
        if !flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            return Ok(cells);
        }
        let mut result = Cells::new();
        for (lane, range) in self.program.shape(ty)?.lane_cells() {
            self.float_op(lane, flags)?
                .pass(self.lane(lane, &cells[range])?)
                .push_cells(&mut result);
        }
        Ok(result)
    }

    /// A lane index, or the poison that it makes because it may be `len` or more.
    pub(crate) fn lane_index(
        &mut self,
        index: &Typed,
        len: usize,
    ) -> Result<Result<usize, Taint>, Stop> {
        let lane = self.lanes(index)?.swap_remove(0);
        let is_usable = lane.is_known() || !lane.is_poison() && !self.role.is_source();
        let index = Int::to_u64(&lane.bits).filter(|&index| is_usable && index < len as u64);
        Ok(index.map(|index| index as usize).ok_or(lane.taint.into_poison()))
    }
}

//! Pointer arithmetic, comparisons, and conversions between pointers and integers.
//!
//! A source may not depend on where the implementation puts an object. What it learns of such an
//! address is marked as chosen, except for what holds wherever the object lies: the low bits
//! that its alignment fixes, distances within it, and that it overlaps no other live object.

use irvet_ir::attr::CaptureParts;
use irvet_ir::{AddrSpace, BinOp, Flags, Int, IntPred, Type, TypeId};
use smallvec::SmallVec;

use super::{Typed, is_scalable};
use crate::semantics::int;
use crate::semantics::word::is_signed;
use crate::value::{Lane, low_bits, sign_extend};
use crate::{
    Address, Cell, Cells, Class, LaneType, Machine, Object, ObjectId, OriginId, Stop, Taint,
};

/// Whether an integer is the chosen address of the object that its origin names.
fn is_chosen_address(cell: Cell) -> bool {
    cell.taint == Taint::CHOSEN && cell.origin != OriginId::NONE
}

impl Machine<'_> {
    fn pointee(&self, cell: Cell) -> &Object {
        &self.memory.objects[self.memory.object_of(cell.origin)]
    }

    /// Whether address zero may hold an object, in this address space and the running function.
    pub(crate) fn is_null_valid(&self, space: AddrSpace) -> bool {
        let code = self.innermost().and_then(|(_, frame)| frame.code);
        space != AddrSpace::DEFAULT || code.is_some_and(|code| code.is_null_valid)
    }

    /// The number that a pointer, or a copy of its bytes, stands for. Others are left as they are.
    #[inline]
    pub(crate) fn reveal(&mut self, cell: Cell, width: u32) -> Result<Cell, Stop> {
        if cell.origin == OriginId::NONE || is_chosen_address(cell) {
            return Ok(cell);
        }
        let bits = self.inspect(cell, CaptureParts::ADDRESS)? & low_bits(width);
        let id = self.memory.object_of(cell.origin);
        let object = &mut self.memory.objects[id];
        object.is_exposed = true;
        if !self.role.is_source() || object.address == Address::Fixed {
            return Ok(Cell { bits, origin: OriginId::NONE, ..cell });
        }
        Ok(match cell.is_known() {
            true => Cell {
                origin: object.root,
                ..Cell::chosen(bits, low_bits(width) & !(object.align - 1))
            },
            false => Cell {
                bits,
                unknown: low_bits(width),
                origin: OriginId::NONE,
                taint: cell.taint.join(Taint::CHOSEN),
            },
        })
    }

    /// Outside a source the pointer gets no provenance, and so may access whatever lies at its
    /// address. A source must not rely on more than LLVM preserves: that it points into the one
    /// exposed object that it came from, and escapes no restriction on the way.
    pub(crate) fn int_to_pointer(&mut self, cell: Cell, width: u32) -> Result<Cell, Stop> {
        let cell = self.reveal(cell, width)?;
        if !self.role.is_source() || !cell.is_known() && !is_chosen_address(cell) {
            return Ok(cell);
        }
        let id = match is_chosen_address(cell) {
            true => Some(self.memory.object_of(cell.origin)),
            false => self.memory.object_at(cell.bits).filter(|&id| {
                let below = self.memory.object_at(cell.bits.wrapping_sub(1));
                self.memory.objects[id].address == Address::Fixed
                    && below.is_none_or(|below| below == id)
            }),
        };
        let is_usable =
            |object: &&Object| object.is_exposed && !object.is_tagged && object.reaches(cell.bits);
        Ok(match id.map(|id| &self.memory.objects[id]).filter(is_usable) {
            Some(object) => Cell::pointer(cell.bits, object.root),
            None => Cell { origin: OriginId::NONE, ..cell },
        })
    }

    /// Keeps track of a chosen address to which a number is added, or another one subtracted.
    pub(crate) fn address_arithmetic(
        &mut self,
        op: BinOp,
        flags: Flags,
        width: u32,
        a: Cell,
        b: Cell,
    ) -> Result<Option<Cell>, Stop> {
        if !self.role.is_source() || !matches!(op, BinOp::Add | BinOp::Sub) {
            return Ok(None);
        }
        let (a, b) = (self.reveal(a, width)?, self.reveal(b, width)?);
        let sum = if op == BinOp::Add {
            a.bits.wrapping_add(b.bits)
        } else {
            a.bits.wrapping_sub(b.bits)
        };
        let bits = sum & low_bits(width);
        Ok(match (is_chosen_address(a), is_chosen_address(b)) {
            _ if !flags.is_empty() => None,
            (true, true) if op == BinOp::Sub && a.origin == b.origin => Some(Cell::int(bits)),
            (true, false) if b.is_plain() => Some(Cell { bits, ..a }),
            (false, true) if a.is_plain() && op == BinOp::Add => Some(Cell { bits, ..b }),
            _ => None,
        })
    }

    /// `icmp` of two scalars that fit a cell, either of which may be an address.
    pub(crate) fn compare_cells(
        &mut self,
        pred: IntPred,
        flags: Flags,
        ty: LaneType,
        a: Cell,
        b: Cell,
    ) -> Result<Lane, Stop> {
        let is_address = |cell: Cell| cell.is_known() || is_chosen_address(cell);
        if !is_address(a) || !is_address(b) {
            let (a, b) = (self.lane(ty, &[a])?, self.lane(ty, &[b])?);
            return Ok(int::compare(self.role, pred, flags, &a, &b));
        }
        let is_equality = matches!(pred, IntPred::Eq | IntPred::Ne);
        let mut address = |own: Cell, other: Cell| {
            let is_null_test = is_equality && other == Cell::int(0);
            let part =
                if is_null_test { CaptureParts::ADDRESS_IS_NULL } else { CaptureParts::ADDRESS };
            // Two pointers based on the same one tell nothing of it.
            let bits = if own.origin == other.origin { own.bits } else { self.inspect(own, part)? };
            Ok::<_, Stop>(Lane::known(Int::new(ty.bits, bits)))
        };
        let (left, right) = (address(a, b)?, address(b, a)?);
        let result = int::compare(self.role, pred, flags, &left, &right);
        let space = if let Class::Ptr(space) = ty.class { space } else { AddrSpace::DEFAULT };
        let is_free = self.role.is_source() && !self.is_order_fixed(pred, flags, space, a, b);
        Ok(match is_free {
            true if flags.contains(Flags::SAMESIGN) => Lane::poison(1, Taint::NONE),
            true => Lane::derived(result.bits, Taint::CHOSEN),
            false => result,
        })
    }

    /// Whether a comparison of two addresses comes out the same wherever their objects lie.
    fn is_order_fixed(
        &self,
        pred: IntPred,
        flags: Flags,
        space: AddrSpace,
        a: Cell,
        b: Cell,
    ) -> bool {
        let (x, y) = (self.pointee(a), self.pointee(b));
        let is_equality = matches!(pred, IntPred::Eq | IntPred::Ne);
        let is_inside = |object: &Object, cell: Cell| {
            self.holds_its_place(object) && object.span(cell.bits, 1).is_some()
                || object.is_constant
                    && object.size == 0
                    && cell.bits == object.base
                    && matches!(object.kind, crate::ObjectKind::Function(_))
        };
        let is_nonnull =
            |object: &Object, cell: Cell| object.reaches(cell.bits) && !self.is_null_valid(space);
        let may_merge = x.is_constant
            && y.is_constant
            && [x, y].iter().any(|o| o.address == Address::Insignificant);
        match () {
            () if x.address == Address::Fixed && y.address == Address::Fixed => true,
            () if is_signed(pred) || flags.contains(Flags::SAMESIGN) => false,
            () if std::ptr::eq(x, y) => is_equality || x.reaches(a.bits) && x.reaches(b.bits),
            () if b.bits == 0 && y.address == Address::Fixed => is_nonnull(x, a),
            () if a.bits == 0 && x.address == Address::Fixed => is_nonnull(y, b),
            () => is_equality && is_inside(x, a) && is_inside(y, b) && !may_merge,
        }
    }

    pub(crate) fn gep(
        &mut self,
        source: TypeId,
        flags: Flags,
        ty: TypeId,
        base: &Typed,
        indices: &[Typed],
    ) -> Result<Cells, Stop> {
        let (cx, layout) = (&self.module.cx, &self.module.layout);
        if is_scalable(cx, source) {
            return Err(Stop::unsupported("scalable vectors"));
        }
        let mut terms: SmallVec<[_; 3]> = SmallVec::new();
        let mut outer: Option<TypeId> = None;
        for index in indices {
            let lanes = self.lanes(index)?;
            match outer.map(|outer| (outer, &cx[outer])) {
                Some((id, Type::Struct(record))) => {
                    let field = lanes[0].bits.to_u64().unwrap_or_default() as usize;
                    let one = std::iter::once(Lane::known(Int::new(32, 1))).collect();
                    terms.push((one, layout.struct_layout(id).offsets[field]));
                    outer = Some(record.fields()[field]);
                }
                other => {
                    let element = other.and_then(|(_, outer)| outer.element(0)).unwrap_or(source);
                    // The elements of a vector have no padding between them.
                    let is_packed = other.is_some_and(|(_, outer)| outer.is_vector());
                    terms.push((
                        lanes,
                        if is_packed {
                            layout.store_size(element)
                        } else {
                            layout.alloc_size(element)
                        },
                    ));
                    outer = Some(element);
                }
            }
        }
        let space = cx[cx.scalar_type(ty)].addr_space().unwrap_or_default();
        let lane = |index: usize| {
            let terms = terms.iter().map(|(lanes, scale)| (&lanes[index % lanes.len()], *scale));
            self.gep_lane(flags, space, base.cells[index % base.cells.len()], terms)
        };
        Ok((0..self.program.cell_count(ty)?).map(lane).collect())
    }

    /// LangRef, "'getelementptr' Instruction". Each term is an index and the size that it counts in.
    fn gep_lane<'a>(
        &self,
        flags: Flags,
        space: AddrSpace,
        base: Cell,
        terms: impl Iterator<Item = (&'a Lane, u64)>,
    ) -> Cell {
        let width = self.module.layout.index_bits(space);
        let mask = low_bits(width);
        let (is_nuw, is_nusw) =
            (flags.contains(Flags::NUW), flags.intersects(Flags::NUSW | Flags::INBOUNDS));
        let fits_signed = |value: i128| i128::from(sign_extend(value as u64, width)) == value;
        let id = self.memory.object_of(base.origin);
        // A bare address may well belong to an object that the interpreter knows nothing of.
        let has_bounds = flags.contains(Flags::INBOUNDS)
            && (id != ObjectId::NONE
                || self.role.is_source()
                || base.bits == 0 && !self.is_null_valid(space));
        let bounds = match self
            .memory
            .object_at(0)
            .filter(|_| id == ObjectId::NONE && self.is_null_valid(space))
        {
            Some(zero_page) => &self.memory.objects[zero_page],
            None => &self.memory.objects[id],
        };

        let (mut address, mut total, mut is_broken) = (base.bits, 0i128, false);
        let (mut taint, mut unknown) = (base.taint, base.unknown);
        for (index, scale) in terms {
            let narrow = index.bits.sext(width);
            if index.width() > width {
                is_broken |= is_nusw && narrow.sext(index.width()) != index.bits
                    || is_nuw && narrow.zext(index.width()) != index.bits;
            }
            let count = narrow.to_u64().unwrap_or_default();
            let signed = i128::from(sign_extend(count, width)) * i128::from(scale);
            let unsigned = u128::from(count) * u128::from(scale);
            let low = address & mask;
            total = total.saturating_add(signed);
            is_broken |= is_nusw
                && !(fits_signed(signed)
                    && fits_signed(total)
                    && (0..=mask.into()).contains(&(signed + i128::from(low))))
                || is_nuw && unsigned + u128::from(low) > mask.into();
            let next = address & !mask | low.wrapping_add(unsigned as u64) & mask;
            is_broken |=
                has_bounds && signed != 0 && !(bounds.reaches(address) && bounds.reaches(next));
            // Only null is in bounds of null, and LangRef makes no exception where null is valid.
            is_broken |= has_bounds
                && self.role.is_source()
                && space == AddrSpace::DEFAULT
                && (address == 0) != (next == 0);
            address = next;

            let varying =
                index.unknown.sext(width).to_u64().unwrap_or_default().wrapping_mul(scale) & mask;
            if index.is_poison() || varying != 0 || !index.is_known() && self.role.is_source() {
                (taint, unknown) = (taint.join(index.taint), unknown | varying);
            }
        }
        if is_broken
            || taint.is_poison()
            || taint != Taint::NONE && self.role.is_source() && !flags.is_empty()
        {
            return Cell::poison(taint.into_poison());
        }
        if taint != Taint::NONE && self.role.is_source() {
            (taint, unknown) =
                (taint.join(Taint::INEXACT), low_bits(self.module.layout.pointer_bits(space)));
        }
        Cell { bits: address, unknown, origin: base.origin, taint }
    }

    /// `llvm.ptrmask`. A source knows the result if the mask clears only bits that it knows.
    pub(crate) fn mask_pointer(&self, pointer: Cell, mask: &Lane, width: u32) -> Cell {
        let taint = pointer.taint.join(mask.taint);
        let cleared = !mask.bits.to_u64().unwrap_or_default() & low_bits(mask.width());
        let object = self.pointee(pointer);
        let is_free =
            self.role.is_source() && object.address != Address::Fixed && cleared >= object.align;
        let masked = Cell::pointer(pointer.bits & !cleared, pointer.origin);
        match taint.join(if is_free { Taint::CHOSEN } else { Taint::NONE }) {
            Taint::NONE => masked,
            taint if taint.is_poison() => Cell::poison(taint),
            taint => Cell { unknown: low_bits(width), taint: taint.join(Taint::INEXACT), ..masked },
        }
    }
}

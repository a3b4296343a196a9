//! Metadata that makes a promise about a loaded, stored or returned value, and assumptions.

use irvet_ir::attr::{CaptureParts, FpClasses, IntRange, ModRef};
use irvet_ir::{Inst, Int, MdId, MdKind, MdValue};
use smallvec::SmallVec;

use super::access::Place;
use super::alias::AliasLists;
use super::values::Constraint;
use crate::exec::Typed;
use crate::memory::{ByteSet, Link};
use crate::{Cell, Cells, ClaimSite, Fault, FaultKind, Location, Machine, ObjectId, Stop};

impl<'p> Machine<'p> {
    fn integers(&self, node: MdId) -> impl Iterator<Item = &'p Int> + use<'p> {
        let module = self.module;
        module[node].values().filter_map(|value| module.cx[value.as_const()?].as_int())
    }

    pub(crate) fn first_integer(&self, node: MdId) -> u64 {
        self.integers(node).next().and_then(Int::to_u64).unwrap_or(0)
    }

    /// Applies an instruction's metadata to the value that it gives.
    pub(crate) fn annotate(&mut self, at: Location, mut cells: Cells) -> Result<Cells, Stop> {
        let inst = at.inst(self.module);
        for (kind, node) in inst.metadata.iter() {
            let mut ranges = SmallVec::<[IntRange; 1]>::new();
            let constraint = match kind {
                MdKind::NonNull => Constraint::NonNull,
                MdKind::Align => Constraint::Align(self.first_integer(node).max(1)),
                MdKind::NoFpClass => Constraint::NoFpClass(FpClasses::from_bits_truncate(
                    self.first_integer(node) as u16,
                )),
                MdKind::Range => {
                    let mut bounds = self.integers(node).cloned();
                    ranges.extend(std::iter::from_fn(|| {
                        Some(IntRange { start: bounds.next()?, end: bounds.next()? })
                    }));
                    Constraint::Ranges(&ranges)
                }
                _ => continue,
            };
            self.constrain(constraint, ClaimSite::metadata(at, kind), inst.ty, &mut cells)?;
        }
        for (kind, node) in inst.metadata.iter() {
            let claim = ClaimSite::metadata(at, kind);
            match (kind, &cells[..]) {
                (MdKind::NoUndef, cells) => self.require_defined(claim, cells)?,
                (MdKind::Dereferenceable | MdKind::DereferenceableOrNull, &[pointer]) => {
                    let (or_null, len) =
                        (kind == MdKind::DereferenceableOrNull, self.first_integer(node));
                    self.require_dereferenceable(
                        claim,
                        or_null,
                        pointer,
                        inst.ty,
                        len,
                        self.frames.len(),
                    )?;
                }
                (MdKind::NoFree, &[pointer]) => {
                    match self.object_for(pointer, Default::default()) {
                        ObjectId::NONE => {}
                        object => self.memory.objects[object].watch().never_freed = Some(claim),
                    }
                }
                _ => {}
            }
        }
        Ok(cells)
    }

    /// Applies a store's `!captures` to the copy that it stores.
    pub(crate) fn restrict_stored(&mut self, at: Location, mut cells: Cells) -> Cells {
        let Some(node) = at.inst(self.module).metadata.get(MdKind::Captures) else { return cells };
        let part = |value| match value {
            MdValue::String(name) => {
                CaptureParts::from_name(&self.module.cx[name].to_string().to_uppercase())
            }
            _ => None,
        };
        let keeps = self.module[node].values().filter_map(part).collect();
        for cell in cells.iter_mut().filter(|cell| cell.is_known()) {
            cell.origin = self.memory.derive(
                cell.origin,
                Link::Ended,
                keeps,
                ClaimSite::metadata(at, MdKind::Captures),
            );
            self.note_restriction(cell.origin);
        }
        cells
    }

    /// Applies the metadata of a load, store or atomic update to the access itself.
    pub(crate) fn check_access_metadata(
        &mut self,
        at: Location,
        place: &Place,
        kind: ModRef,
    ) -> Result<(), Stop> {
        let inst = at.inst(self.module);
        if inst.metadata.is_empty() {
            return Ok(());
        }
        let broken = |claim| Stop::from(Fault::broken(claim).on(place.object));
        if let Some(lists) = AliasLists::of(at.function, at.inst, inst) {
            self.record_alias_scopes(self.frames.len() - 1, lists, place, kind).map_err(broken)?;
        }
        if self.memory.objects[place.object].is_constant {
            return Ok(());
        }
        if inst.metadata.get(MdKind::InvariantLoad).is_some() {
            let claim = ClaimSite::metadata(at, MdKind::InvariantLoad);
            // The promise covers the past too, of which only a trace is kept.
            if self.role.is_source() && self.memory.objects[place.object].is_written {
                return Err(broken(claim));
            }
            self.make_invariant(place, claim);
        }
        if self.role.is_source() {
            if inst.metadata.get(MdKind::InvariantGroup).is_some() {
                return Err(Stop::unsupported("!invariant.group"));
            }
            if inst
                .metadata
                .get(MdKind::Tbaa)
                .is_some_and(|tag| !self.record_type(tag, place, kind))
            {
                return Err(broken(ClaimSite::metadata(at, MdKind::Tbaa)));
            }
        }
        Ok(())
    }

    fn make_invariant(&mut self, place: &Place, claim: ClaimSite) {
        if self.memory.objects[place.object].watch.is_none() {
            self.memory.revoke_clearance(place.object);
        }
        let invariant = &mut self.memory.objects[place.object].watch().invariant;
        let index = invariant.iter().position(|entry| entry.0 == claim).unwrap_or(invariant.len());
        invariant.resize(invariant.len().max(index + 1), (claim, ByteSet::default()));
        invariant[index].1.insert(&place.range);
    }

    /// `llvm.invariant.start`. A source is held to it even past `llvm.invariant.end`, and a target
    /// not at all.
    pub(crate) fn start_invariance(&mut self, pointer: Cell, len: u64) -> Result<(), Stop> {
        let Some(at) = self.location().filter(|_| self.role.is_source()) else { return Ok(()) };
        let pointer = self.require_known(pointer, FaultKind::IllDefinedPointer)?;
        let id = self.memory.object_of(pointer.origin);
        let object = &self.memory.objects[id];
        // A length of -1 stands for one that varies.
        let place = Place::new(id, object.span(pointer.bits, len).unwrap_or(0..object.size));
        self.charge(place.range.end - place.range.start)?;
        if id != ObjectId::NONE {
            self.make_invariant(&place, ClaimSite::metadata(at, MdKind::InvariantLoad));
        }
        Ok(())
    }

    /// Forbids a write, whose bytes `new` gives, to change what an `!invariant.load` has read.
    #[inline]
    pub(crate) fn check_invariance(
        &self,
        place: &Place,
        new: impl Fn(usize) -> Cell,
    ) -> Result<(), Stop> {
        let object = &self.memory.objects[place.object];
        let changes = |offset: usize| {
            let (old, new) = (object.bytes.byte(offset), new(offset - place.offsets().start));
            self.role.is_source() || old.is_known() && new.is_known() && old.bits != new.bits
        };
        for (claim, bytes) in object.watch.iter().flat_map(|watch| &watch.invariant) {
            if place.offsets().any(|offset| bytes.contains(offset as u64) && changes(offset)) {
                return Err(Fault::broken(*claim).on(place.object).into());
            }
        }
        Ok(())
    }

    /// `llvm.assume`, whose frame is the top one.
    pub(crate) fn assume(&mut self, inst: &Inst, condition: Cell) -> Result<(), Stop> {
        let failure = Fault::new(FaultKind::FalseAssumption);
        if self.require_known(condition, failure.kind)?.bits == 0 {
            return Err(failure.into());
        }
        let Some((Some(code), base)) =
            self.innermost().map(|(_, frame)| (frame.code, frame.base as usize))
        else {
            return Ok(());
        };
        for (tag, values) in inst.bundles() {
            let operands = values.iter().map(|&value| self.operand(code, base, value));
            let operands = operands.collect::<Result<SmallVec<[Typed; 3]>, _>>()?;
            if !self.holds(&self.module.cx[tag], &operands)? {
                return Err(failure.into());
            }
        }
        Ok(())
    }

    /// LangRef, "Assume Operand Bundles".
    fn holds(&mut self, tag: &[u8], operands: &[Typed]) -> Result<bool, Stop> {
        let failure = Fault::new(FaultKind::FalseAssumption);
        let cells: Cells =
            operands.iter().flat_map(|operand| operand.cells.iter().copied()).collect();
        let space = operands
            .first()
            .and_then(|first| self.module.cx[first.ty].addr_space())
            .unwrap_or_default();
        Ok(match (tag, &cells[..]) {
            (b"ignore" | b"cold", _) => true,
            (b"noundef", cells) => !cells.iter().any(|cell| self.is_ill_defined(cell.taint)),
            (b"nonnull", &[pointer]) => self.require_known(pointer, failure.kind)?.bits != 0,
            (b"align", &[pointer, align, ref offset @ ..]) => {
                let pointer = self.require_known(pointer, failure.kind)?;
                let (align, offset) = (
                    self.require_number(align)?,
                    offset.first().map_or(Ok(0), |&cell| self.require_number(cell))?,
                );
                let (address, id) =
                    (pointer.bits.wrapping_sub(offset), self.memory.object_of(pointer.origin));
                address == 0
                    || align.is_power_of_two()
                        && (address | self.memory.objects[id].align_bound).is_multiple_of(align)
            }
            (b"dereferenceable" | b"dereferenceable_or_null", &[pointer, len]) => {
                let len = self.require_number(len)?;
                let is_excused =
                    len == 0 || tag.ends_with(b"null") && pointer.is_known() && pointer.bits == 0;
                is_excused || self.require_extent(failure, pointer, space, len).map(|_| true)?
            }
            (b"separate_storage", &[a, b]) => {
                let (a, b) = (self.memory.object_of(a.origin), self.memory.object_of(b.origin));
                a != b || a == ObjectId::NONE
            }
            _ if self.role.is_source() => {
                return Err(Stop::unsupported(format!(
                    "assumption {}",
                    String::from_utf8_lossy(tag)
                )));
            }
            _ => true,
        })
    }
}

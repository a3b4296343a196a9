//! Whether what the world sees of the target refines what it sees of the source.
//!
//! The world looks by real reads, and only where the source lets it. Visible globals and the
//! world's own objects have the same address on both sides. Any other object is matched with its
//! counterpart when a pointer to it first escapes.

use irvet_interp::{
    Address, Bytes, Cell, LaneType, Object, ObjectId, ObjectKind, OriginId, Stop, Taint, region,
};
use irvet_ir::TypeId;
use irvet_ir::attr::{CaptureParts, ModRef};

use super::mismatch::Spot;
use super::{Difference, Duel};
use crate::pair::Twin;

/// The most pointers that one look follows, beyond those that the world has.
const MAX_FOLLOWED: usize = 200;

#[derive(Default)]
pub(super) struct Sight {
    /// The pointers that the present look has found.
    pub(super) found: Vec<Twin<Cell>>,
    /// The objects of the source that have escaped, each with the target's address of its start.
    bound: Vec<(ObjectId, ObjectId, u64)>,
    pub(super) zero_page: Option<Twin<Cell>>,
    bytes: Twin<Bytes>,
    /// How many volatile accesses have been compared.
    volatile_seen: usize,
    transcript_seen: usize,
}

impl Sight {
    pub(super) fn reset(&mut self) {
        self.found.clear();
        self.bound.clear();
        (self.zero_page, self.volatile_seen, self.transcript_seen) = (None, 0, 0);
    }
}

/// Whether the number in `target` is one that `source` stands for.
fn number_refines(Twin { source, target }: Twin<Cell>) -> bool {
    let is_less_defined = target.taint.is_exact_undef() && target.unknown & !source.unknown != 0;
    source.is_poison()
        || !target.is_poison()
            && !is_less_defined
            && (source.bits ^ target.bits) & !source.unknown == 0
}

impl Duel<'_> {
    /// Compares two values of the source's type `ty`.
    pub(super) fn compare_values(
        &mut self,
        spot: Spot,
        ty: TypeId,
        cells: Twin<&[Cell]>,
    ) -> Result<(), Stop> {
        if let Some(lane) =
            LaneType::of(self.pair.source.module, ty).filter(|lane| lane.cells() == 1)
        {
            self.compare_lane(spot, lane, cells);
            return Ok(());
        }
        for (lane, range) in self.pair.source.shape(ty)?.lane_cells() {
            let target = cells.target.get(range.clone()).unwrap_or_default();
            self.compare_lane(spot, lane, Twin { source: &cells.source[range], target });
        }
        Ok(())
    }

    fn compare_lane(&mut self, spot: Spot, lane: LaneType, cells: Twin<&[Cell]>) {
        for (index, &source) in cells.source.iter().enumerate() {
            let twin =
                Twin { source, target: cells.target.get(index).copied().unwrap_or(Cell::POISON) };
            // A frozen value is one value, which undef is not.
            if twin.source.taint == Taint::CHOSEN && twin.target.taint.is_exact_undef() {
                self.depart(Difference::Value(spot, lane, twin));
            }
            self.compare_cell(spot, lane, twin);
        }
    }

    fn compare_cell(&mut self, spot: Spot, lane: LaneType, cells: Twin<Cell>) {
        let is_pointer = cells.source.is_known() && cells.source.origin != OriginId::NONE;
        let difference = match is_pointer && !cells.target.taint.is_ill_defined() {
            true => self.compare_pointer(spot, lane, cells),
            false => (!number_refines(cells)).then_some(Difference::Value(spot, lane, cells)),
        };
        if let Some(difference) = difference {
            self.depart(difference);
        }
    }

    fn compare_pointer(
        &mut self,
        spot: Spot,
        lane: LaneType,
        pointers: Twin<Cell>,
    ) -> Option<Difference> {
        let Twin { source, target } = pointers;
        let differs = Some(Difference::Value(spot, lane, pointers));
        let ids =
            Twin { source: self.source.object_of(source), target: self.target.object_of(target) };
        let (old, new) = (self.source.object(ids.source), self.target.object(ids.target));
        if old.base == 0 {
            return differs.filter(|_| source.bits != target.bits);
        }
        let is_shared = old.base < region::LOCAL;
        if !old.is_live() && !is_shared {
            return None;
        }
        let rights = self.source.lasting_rights(source);
        let useful = match () {
            () if !old.is_live() => CaptureParts::ADDRESS,
            () if old.is_constant => CaptureParts::ADDRESS | CaptureParts::READ_PROVENANCE,
            () => CaptureParts::all(),
        };
        let is_function = matches!(old.kind, ObjectKind::Function(_));
        // An argument that is not captured, or a constant that may be merged, is only its contents.
        let is_anonymous = rights.is_empty() && old.is_live() && !is_function && old.size > 0
            || old.is_constant
                && ([old, new].iter().any(|object| object.address == Address::Insignificant)
                    || !is_shared && self.was_mergeable(new));
        let is_bare = self.target.is_bare(target);
        if is_anonymous && is_function {
            let is_elsewhere = is_shared
                && new.base < region::LOCAL
                && old.base != new.base
                && old.address == Address::Fixed
                && new.address == Address::Fixed;
            if is_elsewhere || !matches!(new.kind, ObjectKind::Function(_)) {
                return differs;
            }
        } else if is_shared && !is_anonymous {
            if source.bits != target.bits {
                return differs;
            } else if is_bare && old.base != new.base {
                return None;
            } else if old.base != new.base {
                return Some(Difference::Provenance(spot, pointers));
            }
        } else if is_bare && target.bits != 0 && !old.reaches(source.bits) {
            // Out of bounds, a bare address cannot be traced to its object, and may lie in another.
            return None;
        } else if ids.target == ObjectId::NONE || !is_anonymous && !self.bind(ids, pointers) {
            return differs;
        }
        if let Some(claim) = self.target.restriction(target, rights & useful) {
            return Some(Difference::Promise(claim));
        }
        if !self.sight.found.contains(&pointers) && self.sight.found.len() < MAX_FOLLOWED {
            self.sight.found.push(pointers);
        }
        None
    }

    /// Whether the target's `object` is a constant whose address means nothing in the source. LangRef,
    /// "Global Variables": one that does may be merged into it, and the result loses `unnamed_addr`.
    fn was_mergeable(&self, object: &Object) -> bool {
        let mut twins = self.pair.variables.iter();
        let twin = twins.find(|twin| object.kind == ObjectKind::Variable(twin.target));
        object.is_constant
            && twin.is_some_and(|twin| self.pair.source.module[twin.source].unnamed_addr.is_some())
    }

    /// Makes the two objects counterparts, unless that contradicts what the world has seen.
    fn bind(&mut self, ids: Twin<ObjectId>, pointers: Twin<Cell>) -> bool {
        let old = self.source.object(ids.source);
        let start = pointers.target.bits.wrapping_sub(pointers.source.bits.wrapping_sub(old.base));
        if let Some(&(_, target, known)) =
            self.sight.bound.iter().find(|binding| binding.0 == ids.source)
        {
            // A slot whose lifetime starts anew may have become two slots.
            if self.target.object(target).is_live() {
                return (target, known) == (ids.target, start);
            }
            self.sight.bound.retain(|binding| binding.0 != ids.source);
        }
        let overlaps = |&(other, target, other_start): &(ObjectId, ObjectId, u64)| {
            let other = self.source.object(other);
            target == ids.target
                && self.source.holds_its_place(other)
                && start < other_start.wrapping_add(other.size)
                && other_start < start.wrapping_add(old.size)
        };
        let is_taken = self.target.object(ids.target).base < region::LOCAL
            || self.sight.bound.iter().any(overlaps);
        self.sight.bound.push((ids.source, ids.target, start));
        !is_taken
    }

    /// Compares the memory that the world can read, through the pointers that it has and those
    /// found so far. `is_final` says that no call is in progress.
    pub(super) fn compare_memory(&mut self, is_final: bool) -> Result<(), Stop> {
        for index in 0..self.world.known.len() {
            self.compare_object(self.world.known[index], is_final, true)?;
        }
        if let Some(page) = self.sight.zero_page {
            self.compare_object(page, is_final, true)?;
        }
        let mut next = 0;
        while let Some(&pointer) = self.sight.found.get(next) {
            if !self.world.known.iter().any(|known| {
                (known.source.origin, known.target.origin)
                    == (pointer.source.origin, pointer.target.origin)
            }) {
                self.compare_object(pointer, is_final, false)?;
            }
            next += 1;
        }
        Ok(())
    }

    fn compare_object(
        &mut self,
        pointer: Twin<Cell>,
        is_final: bool,
        is_known: bool,
    ) -> Result<(), Stop> {
        let ids = Twin {
            source: self.source.object_of(pointer.source),
            target: self.target.object_of(pointer.target),
        };
        let (old, new) = (self.source.object(ids.source), self.target.object(ids.target));
        let (start, size) =
            (pointer.offset(old.base.wrapping_sub(pointer.source.bits) as i64), old.size);
        // The world knows its constants. They are compared once, in case an initializer has changed.
        if self.departure.is_some() || old.is_constant && is_known && !is_final {
            return Ok(());
        }
        if is_final
            && self.source.rival(pointer.source).is_some()
            && self.source.rights(pointer.source).is_all()
        {
            return Err(irvet_interp::FaultKind::BrokenClaim.into());
        }
        if is_final && old.base < region::LOCAL && old.is_live() != new.is_live() {
            self.depart(Difference::Liveness(ids.source));
            return Ok(());
        }
        // Most objects are left alone, or hold the same plain bytes. No call is there to see the reads.
        let is_plain = |object: &Object| {
            object.size == size && object.invariance().is_none() && object.is_live()
        };
        let is_untouched = |object: &Object| {
            !object.is_written()
                && is_known
                && object.base >= region::OUTSIDE
                && object.base < region::LOCAL
        };
        let is_equal = || {
            old.bytes()
                .plain(0..size as usize)
                .is_some_and(|bytes| new.bytes().plain(0..size as usize) == Some(bytes))
        };
        if is_final
            && is_plain(old)
            && is_plain(new)
            && start.target.bits == new.base
            && self.target.rival(pointer.target).is_none()
            && (is_untouched(old) && is_untouched(new) || is_equal())
        {
            return Ok(());
        }
        if size == 0 || !self.source.may_access(start.source, size, ModRef::READ) {
            return Ok(());
        }
        let broken = match () {
            () if new.liveness == irvet_interp::Liveness::Dead => {
                Some(Difference::Liveness(ids.source))
            }
            () if !is_final => None,
            // The world may write the object after the run, and use any pointer to it.
            () if !old.is_constant && old.invariance().is_none() && new.invariance().is_some() => {
                new.invariance().map(Difference::Promise)
            }
            () => self.target.rival(pointer.target).map(Difference::Promise),
        };
        // The counterpart may be a part of a larger object, or lack bytes that the source never defines.
        let skipped = new.base.saturating_sub(start.target.bits).min(size);
        let common =
            skipped..(new.base + new.size).saturating_sub(start.target.bits).clamp(skipped, size);
        if let Some(difference) = broken {
            self.depart(difference);
        }

        let mut bytes = std::mem::take(&mut self.sight.bytes);
        self.source.read(start.source, size, &mut bytes.source)?;
        let is_defined =
            |offset: u64| !bytes.source.byte(offset as usize).taint.may_be_ill_defined();
        if (0..common.start).chain(common.end..size).any(is_defined) {
            self.depart(Difference::Size(ids.source));
        }
        let first = start.target.offset(common.start as i64);
        if !common.is_empty()
            && self
                .on_target(|target| {
                    target.read(first, common.end - common.start, &mut bytes.target)
                })
                .is_some()
        {
            self.compare_bytes(ids.source, &bytes, common.start as usize);
        }
        self.sight.bytes = bytes;
        Ok(())
    }

    /// Compares the target's bytes with those of the source's `object` from `skipped` on.
    fn compare_bytes(&mut self, object: ObjectId, bytes: &Twin<Bytes>, skipped: usize) {
        let layout = &self.pair.source.module.layout;
        let (is_big_endian, width) =
            (layout.is_big_endian(), layout.pointer_bits(Default::default()));
        let (len, word) = (bytes.target.len(), width as usize / 8);
        let is_equal = |range: std::ops::Range<usize>| {
            bytes.target.plain(range.clone()).is_some_and(|new| {
                bytes.source.plain(range.start + skipped..range.end + skipped) == Some(new)
            })
        };
        let mut offset = if is_equal(0..len) { len } else { 0 };
        while offset < len && self.departure.is_none() {
            let (at, spot) = (offset + skipped, Spot::Memory(object, (offset + skipped) as u64));
            let byte = Twin { source: bytes.source.byte(at), target: bytes.target.byte(offset) };
            let whole = || {
                Some(Twin {
                    source: bytes.source.whole(at..at + word, is_big_endian)?,
                    target: bytes.target.whole(offset..offset + word, is_big_endian)?,
                })
            };
            offset += match (byte.source.origin != OriginId::NONE).then(whole) {
                None if is_equal(offset..offset + 8) => 8,
                Some(Some(pointers)) => {
                    self.compare_cell(
                        spot,
                        LaneType {
                            class: irvet_interp::Class::Ptr(Default::default()),
                            bits: width,
                        },
                        pointers,
                    );
                    word
                }
                part_of_pointer => {
                    let is_free = part_of_pointer.is_some()
                        && self.source.object(self.source.object_of(byte.source)).address
                            != Address::Fixed;
                    let source = if is_free {
                        Cell::chosen(0, 0xff)
                    } else {
                        Cell { origin: OriginId::NONE, ..byte.source }
                    };
                    self.compare_cell(
                        spot,
                        LaneType::int(8),
                        Twin { source, target: Cell { origin: OriginId::NONE, ..byte.target } },
                    );
                    1
                }
            };
        }
    }

    /// Compares the outcome of a call from outside. `result` is `None` if it unwound.
    pub(super) fn compare_end(
        &mut self,
        result: Option<TypeId>,
        is_final: bool,
    ) -> Result<(), Stop> {
        if self.departure.is_some() {
            return Ok(());
        }
        self.sight.found.clear();
        let cells = self.result_cells();
        let cells = Twin { source: &cells.source[..], target: &cells.target[..] };
        match result {
            Some(ty) => self.compare_values(Spot::Result, ty, cells)?,
            None => self.compare_lane(Spot::Exception, LaneType::int(64), cells),
        }
        self.compare_memory(is_final)?;
        self.keep_found();
        Ok(())
    }

    /// Adds to the world's pointers those that it has just seen and may keep.
    pub(super) fn keep_found(&mut self) {
        for &pointer in &self.sight.found {
            let object = self.source.object_of(pointer.source);
            let is_known = |known: &Twin<Cell>| {
                self.source.object_of(known.source) == object
                    && self.source.lasting_rights(known.source).is_all()
            };
            let is_usable =
                self.source.lasting_rights(pointer.source).contains(CaptureParts::READ_PROVENANCE);
            if is_usable
                && !self.world.known.iter().any(is_known)
                && !self.world.known.contains(&pointer)
            {
                self.world.known.push(pointer);
            }
        }
    }

    /// Compares the output and the volatile accesses since the last event.
    pub(super) fn compare_logs(&mut self) {
        if self.departure.is_some() {
            return;
        }
        let seen =
            std::mem::replace(&mut self.sight.transcript_seen, self.source.transcript().len());
        if self.source.transcript().get(seen..) != self.target.transcript().get(seen..) {
            self.depart(Difference::Output);
        }
        if self.source.has_volatile_block() || self.target.has_volatile_block() {
            return;
        }
        let count = self.source.volatile_accesses().len();
        if count != self.target.volatile_accesses().len() {
            return self.depart(Difference::Volatile);
        }
        for index in std::mem::replace(&mut self.sight.volatile_seen, count)..count {
            let (old, new) = (
                self.source.volatile_accesses()[index].clone(),
                self.target.volatile_accesses()[index].clone(),
            );
            if (old.size, old.stored.is_some()) != (new.size, new.stored.is_some())
                || old.address.is_some() && old.address != new.address
            {
                self.depart(Difference::Volatile);
            }
            if let (Some(_), Some(source), Some(target)) = (old.address, old.stored, new.stored)
                && source.len() == target.len()
            {
                let is_number = |cells: &Twin<Cell>| cells.source.origin == OriginId::NONE;
                let mut stored = source
                    .into_iter()
                    .zip(target)
                    .map(|(source, target)| Twin { source, target })
                    .filter(is_number);
                if let Some(cells) = stored.find(|&cells| !number_refines(cells)) {
                    self.depart(Difference::Value(Spot::VolatileStore, LaneType::int(64), cells));
                }
            }
        }
    }
}

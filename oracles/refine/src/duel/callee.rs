//! What the attributes of an external callee let it do, be the call an event or a query.
//!
//! That follows from the source alone: from the callee's declaration, the call site, and every call
//! in progress.

use std::ops::Range;

use irvet_interp::{Cell, ExternalCall, NewObject, ObjectKind, Stop};
use irvet_ir::attr::{CaptureParts, MemoryLocation, ModRef};
use irvet_ir::{AttrArg, AttrKind, AttrPosition};
use smallvec::SmallVec;

use super::Duel;
use super::operands::operand_ranges;
use crate::choices::{Key, Topic};
use crate::inputs::Wanted;
use crate::pair::Twin;

/// The locations of `memory(...)` in which the world has state of its own.
pub(super) const HIDDEN: [MemoryLocation; 3] =
    [MemoryLocation::Inaccessible, MemoryLocation::Errno, MemoryLocation::Other];

/// How likely the world is to do each thing that it may, in percent.
#[derive(Clone, Copy, Default)]
pub(super) struct Temperament {
    pub(super) writes: u64,
    pub(super) frees: u64,
    pub(super) calls_back: u64,
    pub(super) unwinds: u64,
    pub(super) exits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Return,
    Unwind,
    /// Exit, or hang.
    Never,
}

/// The cell of a pointer argument, and an offset from that pointer.
pub(super) type ArgumentOffset = (usize, i64);

pub(super) fn has(call: &ExternalCall, kind: AttrKind) -> bool {
    call.attrs(AttrPosition::Function).any(|attrs| attrs.has(kind))
}

/// Whether the callee itself cannot write, whatever the call's operand bundles do. LLVM concludes
/// that it neither frees nor synchronizes.
pub(super) fn is_read_only(call: &ExternalCall) -> bool {
    call.attrs(AttrPosition::Function)
        .any(|attrs| !attrs.memory().anywhere().contains(ModRef::WRITE))
}

impl<'p> Duel<'p> {
    pub(super) fn draw_ending(&mut self, key: Key, call: &ExternalCall, is_over: bool) -> Ending {
        let is_read_only = is_read_only(call)
            || MemoryLocation::ALL
                .iter()
                .all(|&location| self.source.forbids(location, ModRef::WRITE).is_some());
        let must_come_back = self.source.standing_promise(AttrKind::WillReturn).is_some()
            || is_read_only && has(call, AttrKind::MustProgress);
        let may_unwind = !has(call, AttrKind::NoUnwind)
            && !has(call, AttrKind::Speculatable)
            && (self.pair.survey.catches
                || self.source.standing_promise(AttrKind::NoUnwind).is_none());
        let Temperament { unwinds, exits, .. } = self.events.temperament;
        let drawn = self.choices.weighted(
            key.on(Topic::Outcome),
            [
                (Ending::Return, 100 - unwinds - exits),
                (Ending::Unwind, unwinds),
                (Ending::Never, exits),
            ],
        );
        let is_allowed = |ending: &Ending| match ending {
            Ending::Return => !has(call, AttrKind::NoReturn),
            Ending::Unwind => may_unwind,
            Ending::Never => !must_come_back,
        };
        let preferred = if is_over && !must_come_back { Ending::Never } else { drawn };
        [preferred, Ending::Return, Ending::Never, Ending::Unwind]
            .into_iter()
            .find(is_allowed)
            .unwrap_or(Ending::Return)
    }

    pub(super) fn exception(&mut self) -> Result<Twin<Cell>, Stop> {
        let object = match self.world.exception {
            Some(object) => object,
            None => self.add_object(&NewObject::new(ObjectKind::Outside, 16, 16), None, false)?,
        };
        Ok(*self.world.exception.insert(object))
    }

    /// A value for each byte that `initializes` promises.
    pub(super) fn draw_initialization(
        &mut self,
        key: Key,
        call: &ExternalCall,
    ) -> Result<Vec<(ArgumentOffset, Cell)>, Stop> {
        let mut bytes = Vec::new();
        for (index, cells) in (0..call.arg_count as u32).zip(operand_ranges(&self.source, call)?) {
            for range in
                call.attrs(AttrPosition::Param(index)).flat_map(|attrs| attrs.initializes())
            {
                let word = self
                    .choices
                    .draw(key.on(Topic::Contents).nth(index as usize), |rng| rng.below(4) * 0x55);
                bytes.extend(
                    range
                        .clone()
                        .take(256)
                        .map(|offset| ((cells.start, offset), Cell::int(word & 0xff))),
                );
            }
        }
        Ok(bytes)
    }

    /// The cells of the argument that the call is promised to return.
    pub(super) fn returned_argument(
        &self,
        call: &ExternalCall,
    ) -> Result<Option<Range<usize>>, Stop> {
        let is_returned = |&index: &usize| {
            call.attrs(AttrPosition::Param(index as u32)).any(|attrs| attrs.has(AttrKind::Returned))
        };
        let Some(index) = (0..call.arg_count).find(is_returned) else { return Ok(None) };
        let range = operand_ranges(&self.source, call)?.swap_remove(index);
        match range.len() == self.pair.source.cell_count(call.result)? {
            true => Ok(Some(range)),
            false => {
                Err(Stop::unsupported("`returned` on an argument of another shape than the result"))
            }
        }
    }

    pub(super) fn wanted_result(&self, call: &ExternalCall<'p>) -> Wanted<'p> {
        let mut wanted = Wanted::by(self.pair.source.module, call.attrs(AttrPosition::Return));
        wanted.is_new = wanted.is_unaliased;
        wanted.is_defined |= has(call, AttrKind::NoCreateUndefOrPoison);
        let factor = |index: u32| call.cells.get(index as usize).map_or(0, |cell| cell.bits);
        for attrs in call.attrs(AttrPosition::Function) {
            if let Some(&AttrArg::IntPair(size, count)) = attrs.arg(AttrKind::AllocSize) {
                wanted.extent = wanted
                    .extent
                    .max(factor(size).saturating_mul(count.map_or(1, factor)).min(1 << 30));
                wanted.is_defined = true;
            }
        }
        for index in (0..call.arg_count as u32).filter(|&index| {
            call.attrs(AttrPosition::Param(index)).any(|attrs| attrs.has(AttrKind::AllocAlign))
        }) {
            wanted.align = wanted.align.max(factor(index).min(1 << 20).next_power_of_two());
        }
        wanted
    }

    /// The cell of a pointer argument that the callee may return, if it chooses to.
    pub(super) fn draw_passed_pointer(
        &mut self,
        key: Key,
        call: &ExternalCall,
        wanted: Wanted,
    ) -> Result<Option<usize>, Stop> {
        let module = self.pair.source.module;
        if !module.cx[call.result].is_ptr()
            || wanted.is_new
            || wanted.extent > 0
            || wanted.align > 1
        {
            return Ok(None);
        }
        let may_return = |index: usize| {
            call.attrs(AttrPosition::Param(index as u32)).all(|attrs| {
                attrs.captures().ret == CaptureParts::all() && !attrs.has(AttrKind::ByVal)
            })
        };
        let ranges = operand_ranges(&self.source, call)?;
        let passed = (0..call.arg_count)
            .filter(|&index| call.types[index] == call.result && may_return(index));
        let passed: SmallVec<[usize; 4]> = passed.map(|index| ranges[index].start).collect();
        let key = key.on(Topic::Argument);
        Ok(if !passed.is_empty() && self.choices.flag(key, 35) {
            self.choices.one_of(key.on(Topic::Callee), &passed)
        } else {
            None
        })
    }
}

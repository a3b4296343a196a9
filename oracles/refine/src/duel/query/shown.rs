//! What a query shows its callee, which is all that its answer may depend on.

use irvet_interp::{Address, Cell, ExternalCall, Machine, ObjectId, OriginId, Stop, Taint};
use irvet_ir::attr::{CaptureParts, MemoryEffects, MemoryLocation, ModRef};
use smallvec::SmallVec;

use super::Side;
use crate::duel::Duel;

/// How many bytes the callee reads behind each pointer, and of how many globals.
const WINDOW: usize = 16;
const READ_GLOBALS: usize = 6;

/// Up to 64 bits that a call shows its callee.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shown {
    pub(super) bits: u64,
    pub(super) known: u64,
    /// For a target, why some bits are not known.
    pub(super) taint: Taint,
}

const HIDDEN_FROM_VIEW: Shown = Shown { bits: 0, known: 0, taint: Taint::NONE };

impl Duel<'_> {
    /// The world's own state, the arguments, and the first bytes behind them and of some globals.
    /// A source shows what its callee may read. A target shows everything, but only the entries
    /// marked in `read` are really read, and so checked.
    pub(super) fn show_callee(
        &mut self,
        side: Side,
        call: &ExternalCall,
        effects: MemoryEffects,
        read: Option<&[bool]>,
    ) -> Result<Vec<Shown>, Stop> {
        let reads_state = effects.get(MemoryLocation::Inaccessible).contains(ModRef::READ);
        // The top bit stands for all other state that the callee may read.
        let known = if reads_state {
            u64::MAX
        } else {
            u64::from(effects.anywhere().contains(ModRef::READ)) << 63
        };
        let mut shown = vec![Shown { bits: self.events.epoch, known, taint: Taint::NONE }];
        let mut pointers: SmallVec<[Cell; 8]> = SmallVec::new();
        let variables = self.world.variable_count.min(READ_GLOBALS);
        let globals: SmallVec<[Cell; READ_GLOBALS]> =
            self.world.known[..variables].iter().map(|pointer| pointer.on(side)).collect();
        let mut bytes = std::mem::take(&mut self.queries.bytes);
        let machine = self.machine(side);
        let mut cells = &call.cells[..];
        for &ty in &call.types[..call.arg_count] {
            for lane in machine.program.shape(ty)?.lanes() {
                for &cell in cells.split_off(..lane.cells()).unwrap_or_default() {
                    shown.push(show(machine, side, cell, u64::MAX));
                    pointers.extend(lane.is_ptr().then_some(cell));
                }
            }
        }
        for pointer in pointers.into_iter().chain(globals) {
            let object = machine.object(machine.object_of(pointer));
            let offset =
                pointer.bits.wrapping_sub(object.base).min(object.bytes().len() as u64) as usize;
            let len =
                if pointer.is_known() { (object.bytes().len() - offset).min(WINDOW) } else { 0 };
            let is_read = match side {
                Side::Source => machine.may_access(pointer, len as u64, ModRef::READ),
                Side::Target => {
                    read.is_some_and(|read| read[shown.len()..][..WINDOW / 8].contains(&true))
                }
            };
            if is_read && len > 0 {
                machine.read(pointer, len as u64, &mut bytes)?;
            }
            let (bytes, offset) = if is_read {
                (&bytes, 0)
            } else {
                (machine.object(machine.object_of(pointer)).bytes(), offset)
            };
            let len = if is_read || side == Side::Target { len } else { 0 };
            for start in (0..WINDOW).step_by(8) {
                let join = |word: Shown, index: usize| {
                    let (byte, shift) = (
                        show(machine, side, bytes.byte(offset + index), 0xff),
                        8 * (index - start),
                    );
                    Shown {
                        bits: word.bits | byte.bits << shift,
                        known: word.known | byte.known << shift,
                        taint: word.taint.join(byte.taint),
                    }
                };
                shown.push((start..len.min(start + 8)).fold(HIDDEN_FROM_VIEW, join));
            }
        }
        self.queries.bytes = bytes;
        Ok(shown)
    }
}

/// What a callee learns from the bits `mask` of `cell`.
fn show(machine: &Machine, side: Side, cell: Cell, mask: u64) -> Shown {
    let object = || machine.object_of(cell);
    let known = match side {
        _ if cell.is_poison() => 0,
        Side::Target if cell.taint.is_exact_undef() => !cell.unknown,
        Side::Target => u64::MAX,
        Side::Source if cell.origin == OriginId::NONE || object() == ObjectId::NONE => {
            !cell.unknown
        }
        Side::Source
            if machine.object(object()).address == Address::Fixed
                && machine.rights(cell).contains(CaptureParts::ADDRESS) =>
        {
            !cell.unknown
        }
        Side::Source => 0,
    };
    let taint = if side == Side::Target && known != u64::MAX { cell.taint } else { Taint::NONE };
    Shown { bits: cell.bits & known & mask, known: known & mask, taint }
}

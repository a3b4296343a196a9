//! The address half of `captures`.
//!
//! Looking at an address is no breach in itself: only a behaviour that depends on it is. A source
//! may not even look. A target's looks are noted, and its driver can then repeat the run with the
//! pointer in [`Disguise`]. If that changes the outcome, the address was captured.

use irvet_ir::Dialect;
use irvet_ir::attr::CaptureParts;

use crate::{Cell, ClaimSite, Fault, Machine, ObjectKind, OriginId, Role, Stop};

/// A look at the address of a pointer that promised not to capture it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inspection {
    pub claim: ClaimSite,
    pub is_null_test: bool,
}

/// A false address. The run is void, and stops as undefined, if its accesses give the lie away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disguise {
    Above,
    Below,
    /// Above, and misaligned.
    Odd,
    /// Null if it is not, and otherwise not null.
    Null,
}

impl Disguise {
    fn apply(self, address: u64) -> u64 {
        /// Changes every byte but the lowest, and so keeps any common alignment.
        const FAR: u64 = 0x0f01_0100;
        match self {
            Self::Null if address == 0 => FAR,
            Self::Null => 0,

            Self::Above => address.wrapping_add(4 * FAR),
            Self::Below => address.wrapping_sub(FAR),
            Self::Odd => address.wrapping_add(4 * FAR + 1),
        }
    }
}

impl Machine<'_> {
    /// The address of `pointer`, of which the program is about to learn `part`.
    #[inline]
    pub(crate) fn inspect(&mut self, pointer: Cell, part: CaptureParts) -> Result<u64, Stop> {
        let is_null_test = part == CaptureParts::ADDRESS_IS_NULL;
        // `nocapture` let some null tests pass, without saying which.
        let is_exempt =
            self.role == Role::Standalone || is_null_test && self.module.dialect < Dialect::LLVM_21;
        if pointer.origin == OriginId::NONE || is_exempt {
            return Ok(pointer.bits);
        }
        if let Some((claim, disguise)) = self.choices.disguise
            && self.memory.lineage(pointer.origin).any(|(_, step)| step.claim == Some(claim))
        {
            // Null stays where it is, and so does a function: its address only says which one to call.
            let kind = self.memory.objects[self.memory.object_of(pointer.origin)].kind;
            let is_movable =
                !matches!(kind, ObjectKind::Nothing | ObjectKind::Function(_)) && pointer.bits != 0;
            return Ok(if is_movable || disguise == Disguise::Null {
                disguise.apply(pointer.bits)
            } else {
                pointer.bits
            });
        }
        if !self.memory.rights(pointer.origin).contains(part)
            && let Some(claim) = self.memory.denier(pointer.origin, part)
        {
            if self.role.is_source() {
                return Err(Fault::broken(claim).into());
            }
            let inspection = Inspection { claim, is_null_test };
            if !self.inspections.contains(&inspection) {
                self.inspections.push(inspection);
            }
        }
        Ok(pointer.bits)
    }

    pub fn inspections(&self) -> &[Inspection] {
        &self.inspections
    }
}

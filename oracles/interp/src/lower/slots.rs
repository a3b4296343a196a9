//! Keeps a whole program's private stack slots in registers.
//!
//! Unoptimized code holds each variable in an `alloca`. If one is only loaded and stored, whole
//! and as one scalar type, no access to it can be at fault and nothing can learn its address, so a
//! register behaves exactly as the object would.

use cranelift_entity::EntityRef;
use irvet_ir::{AttrKind, AttrPosition, Inst, InstId, Op, Value};

use super::select::has_only_inert_metadata;
use super::{Lowering, Step};
use crate::Role;

impl Lowering<'_> {
    /// Finds the slots, and gives each load that can share its slot's register that register.
    pub(super) fn find_private_slots(&mut self) {
        let body = self.body;
        let is_candidate = |&id: &InstId| matches!(body[id].op, Op::Alloca { ty, .. } if body[id].operands.is_empty() && self.word(ty).is_some());
        let candidates: Vec<InstId> =
            body[body.entry()].insts().iter().copied().filter(is_candidate).collect();
        if candidates.is_empty() {
            return;
        }
        self.private_slots = vec![false; body.inst_id_bound()];
        candidates.into_iter().for_each(|id| self.private_slots[id.index()] = true);
        let mut use_counts = vec![0u32; body.inst_id_bound()];
        for (_, inst) in body.insts() {
            for (index, used) in inst.operands.iter().enumerate() {
                let Value::Inst(used) = *used else { continue };
                use_counts[used.index()] += 1;
                if self.private_slots[used.index()] && !self.is_whole_access(inst, index, used) {
                    self.private_slots[used.index()] = false;
                }
            }
        }
        self.share_registers(use_counts);
    }

    /// Whether `inst` does no more with its operand number `index` than access all of `slot`.
    fn is_whole_access(&self, inst: &Inst, index: usize, slot: InstId) -> bool {
        let (access, accessed) = match (&inst.op, index) {
            (Op::Load(access), 0) => (access, inst.ty),
            (Op::Store(access), 1) => (access, self.type_of(inst.operands[0])),
            _ => return false,
        };
        matches!(self.body[slot].op, Op::Alloca { ty, align } if ty == accessed && align >= access.align)
            && access.atomic.is_none()
            && !inst.is_volatile()
            && has_only_inert_metadata(inst, Role::Standalone, &[])
    }

    /// A load needs no step if all its uses come before its slot may change.
    fn share_registers(&mut self, mut uses_left: Vec<u32>) {
        let body = self.body;
        let mut pending: Vec<(InstId, InstId)> = Vec::new();
        for &block in body.blocks() {
            pending.clear();
            for &id in body[block].insts() {
                let inst = &body[id];
                for used in inst.operands.iter().filter_map(|used| used.as_inst()) {
                    let Some(index) = pending.iter().position(|&(load, _)| load == used) else {
                        continue;
                    };
                    uses_left[used.index()] -= 1;
                    if uses_left[used.index()] == 0 {
                        let (load, slot) = pending.swap_remove(index);
                        self.code.inst_registers[load.index()] = self.code.register(slot.into());
                    }
                }
                let returns_twice = |site: irvet_ir::CallSite| {
                    site.has_attr(AttrPosition::Function, AttrKind::ReturnsTwice)
                };
                match (&inst.op, self.private_slot_of(inst)) {
                    (Op::Load(_), Some(slot)) if pending.len() < MOST_PENDING => {
                        pending.push((id, slot))
                    }
                    (Op::Store(_), Some(slot)) => pending.retain(|&(_, loaded)| loaded != slot),
                    _ if self.module.call_site(inst).is_some_and(returns_twice) => pending.clear(),
                    _ => {}
                }
            }
        }
    }

    fn is_private_slot(&self, id: InstId) -> bool {
        self.private_slots.get(id.index()) == Some(&true)
    }

    fn private_slot_of(&self, inst: &Inst) -> Option<InstId> {
        inst.address()?.as_inst().filter(|&slot| self.is_private_slot(slot))
    }

    /// Lowers the instruction if it makes or accesses a private slot, and tells whether it does.
    pub(super) fn lower_slot_use(&mut self, id: InstId) -> bool {
        let (inst, own) = (&self.body[id], self.code.register(id.into()));
        let (dst, src) = match (&inst.op, self.private_slot_of(inst)) {
            (&Op::Alloca { ty, .. }, _) if self.is_private_slot(id) => {
                if self.is_first_stored(id) {
                    return true;
                }
                (own, self.register(self.module.cx.undef(ty).into()))
            }
            (Op::Load(_), Some(slot)) => (own, self.code.register(slot.into())),
            (Op::Store(_), Some(slot)) => {
                (self.code.register(slot.into()), self.register(inst.operands[0]))
            }
            _ => return false,
        };
        if dst != src {
            self.emit(id, Step::Move { dst, src });
        }
        true
    }

    /// Whether the entry block stores to `slot` before anything can load from it.
    fn is_first_stored(&self, slot: InstId) -> bool {
        let insts = self.body[self.body.entry()]
            .insts()
            .iter()
            .take(MOST_SEARCHED)
            .map(|&id| &self.body[id]);
        insts
            .into_iter()
            .find(|inst| inst.address() == Some(slot.into()))
            .is_some_and(|inst| matches!(inst.op, Op::Store(_)))
    }
}

/// These keep lowering linear. Past them, the code is only slower.
const MOST_PENDING: usize = 16;
const MOST_SEARCHED: usize = 128;

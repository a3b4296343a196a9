//! Brings values that nothing uses to where the outside world sees them.

use irvet_ir::attr::ModRef;
use irvet_ir::{Access, Inst, Linkage, Op, TypeId};

use crate::build::Generator;

impl Generator {
    /// Stores a computed number in a visible variable of its own.
    pub(super) fn observe(&mut self) -> Option<()> {
        let lost = self.frame.pool.take_unused(|known| {
            known.value.as_inst().is_some() && known.facts.ty != TypeId::PTR
        })?;
        let sink = self.private_variable(self.cx.zero(lost.facts.ty), Linkage::External);
        let access = Access::plain(sink.facts.pointer()?.align);
        self.frame.note_access(sink, ModRef::WRITE);
        self.emit(Inst::new(Op::Store(access), TypeId::VOID, [lost.value, sink.value]));
        Some(())
    }

    /// At the end of an entry function: looks at what the calls left in memory, and shows most of
    /// what was computed. Some results stay unused, for the passes that remove those.
    pub(crate) fn observe_all(&mut self) {
        for _ in 0..self.dice.below(3) {
            self.load();
        }
        for _ in 0..self.dice.below(4) {
            self.observe();
        }
    }
}

//! Visible variables that give a function something to work on, or show what it has computed.

use irvet_ir::attr::ModRef;
use irvet_ir::{Access, Inst, Linkage, Op, TypeId};

use crate::build::Generator;

impl Generator {
    /// Stores a computed number in a visible variable of its own.
    pub(crate) fn observe(&mut self) -> Option<()> {
        let lost = self.frame.pool.take_unused(|known| {
            known.value.as_inst().is_some() && known.facts.ty != TypeId::PTR
        })?;
        let sink = self.private_variable(self.cx.zero(lost.facts.ty), Linkage::External);
        let access = Access::plain(sink.facts.pointer()?.align);
        self.frame.note_access(sink, ModRef::WRITE);
        self.emit(Inst::new(Op::Store(access), TypeId::VOID, [lost.value, sink.value]));
        Some(())
    }

    /// Loads a number from a visible variable of its own.
    pub(crate) fn read_input(&mut self) {
        let ty = self.int_type();
        let source = self.private_variable(self.cx.zero(ty), Linkage::External);
        if let Some(loaded) = self.load_slot(source) {
            self.frame.pool.offer(loaded);
        }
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

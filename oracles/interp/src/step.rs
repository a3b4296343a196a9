//! Running one instruction at a time, for a driver that follows values through the program.

use irvet_ir::Value;

use crate::{Cell, Machine, Pause, Stop};

impl Machine<'_> {
    /// Runs the instruction at [`Machine::location`], or enters the function that it calls.
    pub fn step(&mut self) -> Result<Option<Pause>, Stop> {
        if self.pending.is_none() {
            let (code, base) = self.running();
            let pc = self.frame().pc as usize;
            match code.steps[pc] {
                crate::lower::Step::Call(site) => {
                    self.call_from(&code.sites[site as usize], base)?
                }
                _ => self.run_general(code, base, code.insts[pc])?,
            }
        }
        Ok(self.pending.take())
    }

    /// The number of calls in progress.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// The value of a scalar that the running function uses or defines.
    pub fn scalar(&self, value: Value) -> Cell {
        let (code, base) = self.running();
        self.registers[base + code.register(value) as usize]
    }
}

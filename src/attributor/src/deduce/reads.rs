//! Reads that `memory` and `writeonly` allow anyway.
//!
//! LangRef words both by what is observed outside the function: a read that they do not list gives
//! poison at worst. `readnone` on a parameter forbids every read, and so does not gain by this.

use irvet_analysis::pointer::GlobalAddress;
use irvet_ir::{BinOp, InstId, Op, Ordering};

use super::{Potential, Values};
use crate::program::Function;
use crate::solver::Solver;

/// How far, and how widely, a loaded value is followed to see that nothing comes of it.
const MAX_DEPTH: u32 = 3;
const MAX_USES: usize = 4;

impl Solver<'_> {
    /// Whether `load` could give poison, and nobody be the wiser.
    pub(super) fn is_idle_load(&mut self, function: &Function, load: InstId) -> bool {
        let inst = &function.flow.body[load];
        let Op::Load(access) = inst.op else { return false };
        !inst.is_volatile()
            && access.atomic.is_none_or(|atomic| atomic.ordering == Ordering::Unordered)
            && !self.program.has_promises(function.result(load))
            && self.is_ignored(function, load, MAX_DEPTH)
    }

    fn is_ignored(&mut self, function: &Function, value: InstId, depth: u32) -> bool {
        let uses = function.flow.uses.of(value);
        uses.len() <= MAX_USES
            && uses.iter().all(|at| {
                let passes_poison_on = match function.flow.body[at.user].op {
                    Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem) => false,
                    Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_) => true,
                    Op::Select | Op::ExtractValue(_) | Op::Freeze => true,
                    _ => false,
                };
                !self.is_live(function.site(at.user))
                    || passes_poison_on
                        && depth > 0
                        && self.is_ignored(function, at.user, depth - 1)
            })
    }

    /// Whether `load` can reach only variables that are `constant`.
    pub(super) fn reads_constant(&mut self, function: &Function, load: InstId) -> bool {
        let module = self.program.module;
        let is_constant = |address| {
            GlobalAddress::of(module, address)
                .and_then(|address| module[address.global].as_variable())
                .is_some_and(|variable| variable.is_constant)
        };
        match self.get::<Values>(function.address(load)).defined() {
            Potential::Nothing => true,
            Potential::Constants(addresses) => addresses.iter().all(is_constant),
            _ => function
                .flow
                .root(function.flow.body[load].operands[0])
                .as_const()
                .is_some_and(is_constant),
        }
    }
}

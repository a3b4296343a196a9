//! The arguments and bundle operands of an external call, and whether the target's refine them.

use std::ops::Range;

use irvet_interp::{Cell, ExternalCall, Machine, OriginId, Stop};
use irvet_ir::attr::ModRef;
use irvet_ir::{AttrKind, CallOperand, TypeId};
use smallvec::SmallVec;

use super::callee::{has, is_read_only};
use super::mismatch::Spot;
use super::{Difference, Duel};
use crate::inputs::Values;
use crate::pair::Twin;

/// The cells of each argument and bundle operand.
pub(super) fn operand_ranges(
    machine: &Machine,
    call: &ExternalCall,
) -> Result<SmallVec<[Range<usize>; 6]>, Stop> {
    let mut end = 0;
    let range = |&ty: &TypeId| {
        let start = end;
        end += machine.program.cell_count(ty)?;
        Ok(start..end)
    };
    call.types.iter().map(range).collect()
}

/// How many of the call's cells are arguments, given its [`operand_ranges`].
pub(super) fn argument_cells(call: &ExternalCall, ranges: &[Range<usize>]) -> usize {
    ranges[..call.arg_count].last().map_or(0, |last| last.end)
}

impl Duel<'_> {
    /// Compares the arguments and all that the callee may read. Gives the arguments' cells.
    pub(super) fn compare_call(
        &mut self,
        call: &ExternalCall,
        twin: Option<&ExternalCall>,
    ) -> Result<Values, Stop> {
        self.sight.found.clear();
        let ranges = operand_ranges(&self.source, call)?;
        let arg_cells = argument_cells(call, &ranges);
        let twin = twin.filter(|_| self.departure.is_none());
        if let Some(twin) = twin {
            // The result must fit too, in case the callee is called with another type.
            let result_cells = (
                self.pair.source.cell_count(call.result)?,
                self.pair.target.cell_count(twin.result)?,
            );
            if call.arg_count != twin.arg_count
                || twin.cells.len() < arg_cells
                || result_cells.0 != result_cells.1
            {
                self.depart(Difference::Calls);
            }
            // Inlining and lowering add and drop bundles.
            let compared = if call.types.len() == twin.types.len() {
                call.types.len()
            } else {
                call.arg_count
            };
            for (index, range) in ranges.into_iter().enumerate().take(compared) {
                let cells = Twin {
                    source: &call.cells[range.clone()],
                    target: twin.cells.get(range).unwrap_or_default(),
                };
                if !self.is_lent(call, index) || cells.source.len() != 1 {
                    self.compare_values(Spot::Argument(index), call.types[index], cells)?;
                } else if let ([source], [target]) = (cells.source, cells.target) {
                    self.compare_lent(
                        index,
                        call.types[index],
                        Twin { source: *source, target: *target },
                    )?;
                }
            }
            self.compare_memory(false)?;
            self.keep_found();
        }
        let target =
            |index| twin.and_then(|twin| twin.cells.get(index).copied()).unwrap_or(Cell::POISON);
        Ok(call
            .cells
            .iter()
            .enumerate()
            .map(|(index, &source)| Twin { source, target: target(index) })
            .collect())
    }

    /// Whether an operand is read, but not written or kept. LangRef says so of a `deopt` bundle's.
    /// And as no bundle changes what the callee itself does, one that only reads keeps no argument.
    fn is_lent(&self, call: &ExternalCall, index: usize) -> bool {
        let module = self.pair.source.module;
        let Some(own) = call.site.and_then(|at| at.inst(module).op.call()) else { return false };
        match own.operand_role(1 + index) {
            Some(CallOperand::Bundle { bundle, .. }) => {
                module.cx[own.bundles[bundle as usize].tag] == "deopt"
            }
            _ => !own.bundles.is_empty() && is_read_only(call) && has(call, AttrKind::NoUnwind),
        }
    }

    fn compare_lent(&mut self, index: usize, ty: TypeId, cells: Twin<Cell>) -> Result<(), Stop> {
        if cells.source.origin == OriginId::NONE {
            return self.compare_values(
                Spot::Argument(index),
                ty,
                Twin { source: &[cells.source], target: &[cells.target] },
            );
        }
        if self.source.may_access(cells.source, 1, ModRef::READ) {
            let source = self.source.load(cells.source, TypeId::I8)?;
            if let Some(target) = self.on_target(|target| target.load(cells.target, TypeId::I8)) {
                self.compare_values(
                    Spot::Argument(index),
                    TypeId::I8,
                    Twin { source: &source, target: &target },
                )?;
            }
        }
        Ok(())
    }
}

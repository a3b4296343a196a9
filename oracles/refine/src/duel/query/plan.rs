//! The answer to a query. It is drawn once, and carried out at each like call on either side.

use std::ops::Range;

use irvet_interp::{Cell, Cells, Cycle, ExternalCall, OriginId, Stop, Taint};
use irvet_ir::{AttrKind, TypeId};

use super::Side;
use crate::choices::{Key, Topic};
use crate::duel::Duel;
use crate::duel::callee::{ArgumentOffset, Ending, has};
use crate::duel::operands::{argument_cells, operand_ranges};
use crate::inputs::Values;
use crate::pair::Twin;

/// What the callee does. Arguments are named by their cell.
#[derive(Clone)]
pub(super) struct Plan {
    pub(super) stores: Vec<(ArgumentOffset, TypeId, Twin<Cell>)>,
    pub(super) frees: Option<usize>,
    pub(super) ending: Ending,
    /// The result or the exception, unless it is the arguments in `passed`.
    pub(super) result: Values,
    pub(super) passed: Option<Range<usize>>,
}

impl Plan {
    fn only(ending: Ending) -> Self {
        Self { stores: Vec::new(), frees: None, ending, result: Values::new(), passed: None }
    }

    /// Makes all that the callee gives the target poison.
    pub(super) fn poison_target(&mut self, taint: Taint) {
        let stored = self.stores.iter_mut().map(|(.., value)| value);
        for value in stored.chain(&mut self.result) {
            value.target = Cell { taint, ..Cell::POISON };
        }
    }
}

impl<'p> Duel<'p> {
    fn plan_key(&self) -> Key {
        Key::ROOT.on(Topic::Query).nth(self.queries.plans.len())
    }

    pub(super) fn draw_plan(&mut self, call: &ExternalCall<'p>) -> Result<Plan, Stop> {
        let (key, temperament) = (self.plan_key(), self.events.temperament);
        let mut plan = Plan::only(self.draw_ending(key, call, false));
        let arg_cells = argument_cells(call, &operand_ranges(&self.source, call)?);
        for (index, &cell) in call.cells[..arg_cells]
            .iter()
            .enumerate()
            .filter(|(_, cell)| cell.origin != OriginId::NONE)
        {
            let key = key.on(Topic::Write).nth(index);
            if self.may_write(cell, 1) && self.choices.flag(key, temperament.writes.max(40)) {
                let store = self.draw_store(key, cell, |duel, len| duel.may_write(cell, len))?;
                plan.stores.extend(store.map(|(ty, value)| ((index, 0), ty, value)));
            }
            if self.source.may_free(cell)
                && self.choices.flag(key.on(Topic::Free), temperament.frees)
            {
                plan.frees = Some(index);
            }
        }
        match plan.ending {
            Ending::Return => {
                let bytes = self.draw_initialization(key, call)?.into_iter();
                plan.stores.extend(bytes.map(|(at, byte)| (at, TypeId::I8, Twin::same(byte))));
                self.draw_answer(key, call, &mut plan)?;
            }
            Ending::Unwind => plan.result.extend([self.exception()?, Twin::same(Cell::int(1))]),
            Ending::Never => {}
        }
        Ok(plan)
    }

    /// The target asks first, or alone. The callee then only returns a value.
    pub(super) fn draw_target_plan(&mut self, call: &ExternalCall<'p>) -> Result<Plan, Stop> {
        let mut plan = Plan::only(Ending::Return);
        if has(call, AttrKind::NoReturn) {
            plan.ending = Ending::Never;
        } else {
            self.draw_answer(self.plan_key(), call, &mut plan)?;
        }
        Ok(plan)
    }

    fn draw_answer(
        &mut self,
        key: Key,
        call: &ExternalCall<'p>,
        plan: &mut Plan,
    ) -> Result<(), Stop> {
        let (key, wanted) = (key.on(Topic::Result), self.wanted_result(call));
        if wanted.is_new {
            // Such calls may be merged, so no two of them can be promised different objects.
            plan.result.push(Twin::same(Cell::int(0)));
            return Ok(());
        }
        plan.passed = match self.returned_argument(call)? {
            Some(range) => Some(range),
            None => self.draw_passed_pointer(key, call, wanted)?.map(|cell| cell..cell + 1),
        };
        if plan.passed.is_none() {
            self.draw_value(key, call.result, wanted, &mut plan.result)
        } else {
            Ok(())
        }
    }

    pub(super) fn carry_out(
        &mut self,
        side: Side,
        call: &ExternalCall,
        plan: &Plan,
    ) -> Result<(), Stop> {
        let machine = self.machine(side);
        let argument = |cell: usize| call.cells.get(cell).copied().unwrap_or(Cell::POISON);
        for &((cell, offset), ty, value) in &plan.stores {
            machine.store(argument(cell).offset(offset), ty, &[value.on(side)])?;
        }
        plan.frees.map_or(Ok(()), |cell| machine.free(argument(cell)))?;
        let result: Cells = match plan.passed.clone() {
            Some(range) => range.map(argument).collect(),
            None => plan.result.iter().map(|cell| cell.on(side)).collect(),
        };
        match plan.ending {
            Ending::Return if result.len() != machine.program.cell_count(call.result)? => {
                Err(Stop::unsupported("calls of one function with several types"))
            }
            Ending::Return => machine.answer(&result),
            Ending::Unwind => machine.throw(&result),
            Ending::Never => Err(machine.end_program(Stop::Hang(Cycle::Outside))),
        }
    }
}

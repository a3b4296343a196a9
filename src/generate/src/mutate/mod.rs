//! Small changes to a given module.
//!
//! Nothing is known of that module, so a mutation may make an attribute false or a run undefined.
//! The oracle discards such runs. It may also break a rule for a construct that it does not
//! understand, so each is verified, and undone if it fails.

mod claim;
mod graft;
mod instruction;
mod symbol;

use irvet_ir::{GlobalId, Inst, InstId, Module, verify_global};

use crate::Feature;
use crate::build::Generator;

/// Changes the given defined function or its surroundings; `None` if it finds nothing to change.
type Mutation = fn(&mut Generator, GlobalId) -> Option<()>;

/// Each with its weight, and the feature that allows it.
const MUTATIONS: &[(u8, Option<Feature>, Mutation)] = &[
    (4, None, Generator::drop_claim),
    (3, Some(Feature::ValueAttributes), Generator::add_value_attribute),
    (2, Some(Feature::UseAttributes), Generator::add_use_attribute),
    (2, Some(Feature::FunctionAttributes), Generator::add_function_attribute),
    (2, Some(Feature::PoisonFlags), Generator::add_flag),
    (5, None, Generator::replace_operand),
    (2, None, Generator::swap_operands),
    (3, None, Generator::change_operation),
    (2, None, Generator::remove_instruction),
    (2, None, Generator::repeat_instruction),
    (2, None, Generator::sink_instruction),
    (3, None, Generator::change_linkage),
    (2, Some(Feature::Twins), Generator::duplicate),
    (2, Some(Feature::Calls), Generator::outline),
    (5, Some(Feature::Calls), Generator::add_caller),
    (5, None, Generator::insert_statements),
];

impl Generator {
    pub(crate) fn mutate(mut self) -> Module {
        const ATTEMPTS: usize = 32;
        let allowed: Vec<(u8, Mutation)> = MUTATIONS
            .iter()
            .filter(|(_, feature, _)| feature.is_none_or(|feature| self.has(feature)))
            .map(|&(weight, _, mutation)| (weight, mutation))
            .collect();
        let defined: Vec<GlobalId> = self.module.bodies().map(|(id, _)| id).collect();
        let Some(mut function) = self.dice.try_pick(&defined) else { return self.module };
        let mut wanted = self.dice.between(1, 5);
        for _ in 0..ATTEMPTS {
            // Changes to one function can build on one another.
            if self.dice.chance(35) {
                function = self.dice.pick(&defined);
            }
            let before = self.module.clone();
            let mutation = self.dice.weighted(&allowed);
            if mutation(&mut self, function).is_some() && self.changes_are_valid(&before) {
                wanted -= 1;
            } else {
                self.module = before;
            }
            self.forget_globals();
            if wanted == 0 {
                break;
            }
        }
        self.module
    }

    fn changes_are_valid(&self, before: &Module) -> bool {
        let module = &self.module;
        module
            .globals()
            .all(|(id, _)| module.shares_global(before, id) || verify_global(module, id).is_ok())
    }

    /// An instruction of `function` that `accept` accepts.
    fn some_inst(&mut self, function: GlobalId, accept: impl Fn(&Inst) -> bool) -> Option<InstId> {
        let module = &self.module;
        // LLVM has rules for many intrinsics that irvet's verifier does not know.
        let is_intrinsic =
            |inst| module.call_site(inst).is_some_and(|site| site.intrinsic().is_some());
        let insts = module.body(function).insts();
        let fitting: Vec<InstId> = insts
            .filter(|(_, inst)| accept(inst) && !is_intrinsic(inst))
            .map(|(id, _)| id)
            .collect();
        self.dice.try_pick(&fitting)
    }
}

//! What happens before the first call from outside: linking, loading and the constructors.

use irvet_interp::{Cell, NewObject, ObjectKind, RunChoices, Stop, region};
use irvet_ir::{GlobalId, TypeId};

use super::{Difference, Duel, Variation, World};
use crate::choices::{Key, Topic};
use crate::inputs::Slant;
use crate::pair::Twin;
use crate::{Reason, Witness};

/// How many times the source's fuel the target gets.
const TARGET_FUEL_FACTOR: u64 = 4;

impl Duel<'_> {
    pub(super) fn start(&mut self, witness: &Witness, variation: &Variation) -> Result<(), Stop> {
        self.choices.start(witness);
        self.departure = None;
        self.doubt = self.pair.has_doubtful_broker.then(|| {
            Reason::Unsupported("!callback on a function that does more than forward".into())
        });
        let World { mut known, mut made, mut numbers, .. } = std::mem::take(&mut self.world);
        known.clear();
        made.clear();
        numbers.clear();
        let (slant, free_address) = (Slant::new(&self.choices), region::OUTSIDE);
        self.world = World { known, made, numbers, slant, free_address, ..World::default() };
        self.sight.reset();
        self.events.reset(&self.choices);
        self.queries.reset();

        let (survey, root) = (&self.pair.survey, Key::ROOT);
        let mut choices = RunChoices {
            pick: self.choices.draw(root.on(Topic::Pick), |rng| {
                [0, u64::MAX, rng.word(), rng.word()][rng.below(4) as usize]
            }),
            is_stack_shifted: self.choices.flag(root.on(Topic::StackShift), 25),
            replaces_weak: survey.has_weak
                && !self.is_weak(self.pair.entries[witness.entry].source)
                && self.choices.flag(root.on(Topic::ReplacesWeak), 40),
            weak_is_null: survey.has_extern_weak
                && self.choices.flag(root.on(Topic::WeakIsNull), 30),
            flips: variation.flips.clone(),
            ..RunChoices::default()
        };
        (self.source.limits.steps, self.target.limits.steps) =
            (witness.fuel, witness.fuel * TARGET_FUEL_FACTOR);
        self.source.reset(&choices)?;
        (choices.disguise, choices.speculation) = (variation.disguise, variation.speculation);
        self.target.reset(&choices)?;
        self.tell(|duel| duel.tell_link(&choices));
        self.world.replaces_weak = choices.replaces_weak;
        self.load()?;
        self.run_constructors()
    }

    fn is_weak(&self, global: GlobalId) -> bool {
        self.pair.source.module[global].linkage.is_interposable()
    }

    /// Whether another definition stands in for the source's `global` in this run.
    pub(super) fn is_replaced(&self, global: GlobalId) -> bool {
        self.world.replaces_weak && self.is_weak(global)
    }

    /// Fills what the linker or the loader may fill otherwise than the module says.
    fn load(&mut self) -> Result<(), Stop> {
        let (pair, key) = (self.pair, Key::ROOT.on(Topic::Global));
        let variables = pair.variables_near(self.choices.witness.entry);
        for &variable in variables {
            let address = self.address_of(variable)?;
            self.world.known.extend(Some(address).filter(|address| address.source.bits != 0));
        }
        self.world.variable_count = self.world.known.len();
        if pair.survey.uses_null {
            let page =
                self.add_object(&NewObject::new(ObjectKind::Outside, 64, 1), Some(0), false)?;
            self.fill_object(key.on(Topic::Form), page, 0, 64, 1)?;
            self.sight.zero_page = Some(page);
        }
        for (index, &variable) in variables.iter().enumerate() {
            let global = &pair.source.module[variable.source];
            let is_preset =
                global.as_variable().is_some_and(|variable| variable.externally_initialized);
            if global.is_declaration() || is_preset || self.is_replaced(variable.source) {
                let address = self.address_of(variable)?;
                self.fill_global(key.nth(index), address, variable.source)?;
            }
        }
        for (index, &(id, twin)) in pair.preset.iter().enumerate() {
            let target = twin.map_or(Ok(Cell::int(0)), |twin| self.target.global(twin))?;
            let address = Twin { source: self.source.global(id)?, target };
            self.fill_global(key.on(Topic::State).nth(index), address, id)?;
        }
        Ok(())
    }

    fn run_constructors(&mut self) -> Result<(), Stop> {
        let Some(list) = self.pair.constructors else { return Ok(()) };
        let mut lists = Twin {
            source: self.source.listed_functions(list)?,
            target: self.target.listed_functions(list)?,
        };
        // Constructors of equal priority may run in any order, and one may have been folded.
        let is_folded = lists.source.len() != lists.target.len();
        lists.source.reverse();
        lists.target.reverse();
        (self.world.constructors, self.world.is_starting) = (lists, true);
        self.tell(|duel| duel.story.lines.push("the constructors run".to_owned()));
        let end = self.converse(TypeId::VOID, 0);
        self.world.is_starting = false;
        if is_folded && self.events.count > 0 {
            self.doubt = Some(Reason::AmbiguousCalls);
        }
        end
    }

    /// Other modules may have stored to a visible variable before the first call.
    pub(super) fn vary_globals(&mut self) -> Result<(), Stop> {
        let (pair, key) = (self.pair, Key::ROOT.on(Topic::Global).on(Topic::Write));
        let variables = pair.variables_near(self.choices.witness.entry);
        for (index, &variable) in variables.iter().enumerate() {
            let is_mutable = pair.source.module[variable.source]
                .as_variable()
                .is_some_and(|v| !v.is_constant && v.init.is_some());
            if is_mutable && self.choices.flag(key.nth(index), 50) {
                let address = self.address_of(variable)?;
                // A constructor may have made it invariant.
                if self.source.object(self.source.object_of(address.source)).invariance().is_some()
                {
                    continue;
                }
                let object = self.target.object(self.target.object_of(address.target));
                if object.is_constant {
                    self.depart(Difference::Constant(variable.source));
                }
                self.fill_global(key.nth(index).on(Topic::Contents), address, variable.source)?;
            }
        }
        Ok(())
    }
}

//! Calls of the outside world that cannot change it: they write at most their arguments and `errno`.
//!
//! A pass may drop, merge or move such a call, so it is no event. Its callee is a function of the
//! arguments and the bytes that it may read, and the world makes that function up as it goes. Two
//! calls get the same answer unless what they show the callee certainly differs. So a target that
//! fills in what the source left undef, poison or chosen is answered like the source.

mod plan;
mod shown;

use irvet_interp::{
    Bytes, Claimed, ExternalCall, Location, Machine, ObjectKind, OriginId, Stop, Taint,
    is_library_name,
};
use irvet_ir::attr::{MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{AttrKind, GlobalId, MdKind};
use plan::Plan;
use shown::Shown;
use smallvec::SmallVec;

use super::callee::{Ending, HIDDEN, has, is_read_only};
use super::{Departure, Difference, Duel, Halt, has_function_attr};
use crate::Reason;
use crate::pair::Twin;

const MAX_QUERIES: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Source,
    Target,
}

impl<T> Twin<T> {
    fn on(self, side: Side) -> T {
        if side == Side::Source { self.source } else { self.target }
    }
}

struct Query {
    /// The callee's address.
    callee: u64,
    side: Side,
    shown: Vec<Shown>,
    /// An index into [`Queries::plans`].
    plan: usize,
    /// What the call may do with the world's own state.
    effects: MemoryEffects,
    synchronizes: bool,
    site: Option<Location>,
    /// Whether it is a call of the target's that the source must make too.
    needs_counterpart: bool,
}

impl Query {
    fn agrees_with(&self, callee: u64, shown: &[Shown]) -> bool {
        let agree = |(a, b): (&Shown, &Shown)| (a.bits ^ b.bits) & a.known & b.known == 0;
        self.callee == callee
            && self.shown.len() == shown.len()
            && self.shown.iter().zip(shown).all(agree)
    }

    /// The first thing that the source's query shows and the target's `shown` does not.
    fn lacking(&self, shown: &[Shown]) -> Option<Taint> {
        let lacks =
            |(old, new): &(&Shown, &Shown)| old.known & !new.known != 0 && new.taint != Taint::NONE;
        self.shown.iter().zip(shown).find(lacks).map(|(_, new)| new.taint)
    }
}

#[derive(Default)]
pub(super) struct Queries {
    asked: Vec<Query>,
    plans: Vec<Plan>,
    bytes: Bytes,
}

impl Queries {
    pub(super) fn reset(&mut self) {
        self.asked.clear();
        self.plans.clear();
    }

    pub(super) fn has_callee(&self, callee: u64) -> bool {
        self.asked.iter().any(|query| query.callee == callee && query.side == Side::Source)
    }

    /// The source's calls that the callee cannot tell from one that shows it `shown`.
    fn counterparts(&self, callee: u64, shown: &[Shown]) -> impl Iterator<Item = &Query> {
        let of_source = self.asked.iter().filter(|query| query.side == Side::Source);
        of_source.filter(move |query| query.agrees_with(callee, shown))
    }

    /// Why `shown` falls short of the source's calls, unless it is as good as one of them.
    /// [`Taint::NONE`] if there is no such call.
    fn shortfall(&self, callee: u64, shown: &[Shown]) -> Option<Taint> {
        self.counterparts(callee, shown).try_fold(Taint::NONE, |_, query| query.lacking(shown))
    }
}

/// What the calls in progress leave an external callee of the world's own state.
fn hidden_effects(machine: &Machine) -> MemoryEffects {
    let allowed = |location| {
        [ModRef::READ, ModRef::WRITE]
            .into_iter()
            .filter(move |&kind| machine.forbids(location, kind).is_none())
    };
    HIDDEN.into_iter().fold(MemoryEffects::NONE, |effects, location| {
        effects.with(location, allowed(location).collect())
    })
}

fn changes_world(effects: MemoryEffects) -> bool {
    (effects.get(MemoryLocation::Inaccessible) | effects.get(MemoryLocation::Other))
        .contains(ModRef::WRITE)
}

impl<'p> Duel<'p> {
    fn machine(&mut self, side: Side) -> &mut Machine<'p> {
        if side == Side::Source { &mut self.source } else { &mut self.target }
    }

    fn external_call(&mut self, side: Side) -> Result<ExternalCall<'p>, Stop> {
        let machine = self.machine(side);
        let call = machine.external_call()?;
        let module = machine.program.module;
        let is_special = |id: GlobalId| {
            is_library_name(module.name(id)) || has_function_attr(module, id, AttrKind::AllocKind)
        };
        let bundles = call.site.into_iter().flat_map(|at| at.inst(module).bundles());
        let has_attached_call =
            bundles.into_iter().any(|(tag, _)| module.cx[tag] == "clang.arc.attachedcall");
        if call.function.is_some_and(is_special) || has_attached_call {
            self.doubt = Some(Reason::LibraryFunction);
        }
        // The world does not keep the promise to only pass the arguments on.
        if call.function.is_some_and(|id| module[id].metadata.get(MdKind::Callback).is_some()) {
            self.doubt = Some(Reason::Unsupported("!callback on a declaration".into()));
        }
        Ok(call)
    }

    /// Answers the source's external call if it is a query, and else gives it as an event.
    pub(super) fn source_calls_out(&mut self) -> Result<Option<Halt<'p>>, Stop> {
        let (call, effects) = (self.external_call(Side::Source)?, hidden_effects(&self.source));
        if changes_world(effects) {
            return Ok(Some(Halt::Event(call)));
        }
        if self.events.callees.contains(&self.source.object(call.callee).base) {
            self.doubt = Some(Reason::AmbiguousCalls);
        }
        let shown = self.show_callee(Side::Source, &call, effects, None)?;
        self.answer_query(Side::Source, &call, shown, effects).map(|()| None)
    }

    /// Likewise for the target, whose own attributes must not decide which of the two it is.
    pub(super) fn target_calls_out(
        &mut self,
        expected: &Halt<'p>,
    ) -> Result<Option<Halt<'p>>, Stop> {
        let call = self.external_call(Side::Target)?;
        let callee = self.target.object(call.callee).base;
        let is_expected =
            matches!(expected, Halt::Event(event) if self.is_same_callee(event, &call));
        let (claimed, is_asked) = (hidden_effects(&self.target), self.queries.has_callee(callee));
        if is_expected && (!is_asked || changes_world(claimed))
            || !is_asked && changes_world(claimed)
        {
            return Ok(Some(Halt::Event(call)));
        }
        let glimpse = self.show_callee(Side::Target, &call, MemoryEffects::ANY, None)?;
        let counterparts: Vec<&Query> = self.queries.counterparts(callee, &glimpse).collect();
        if counterparts.is_empty() {
            return self.answer_query(Side::Target, &call, glimpse, claimed).map(|()| None);
        }
        // The callee does to the target what it could do at each of the source's like calls.
        let effects =
            counterparts.iter().fold(MemoryEffects::ANY, |all, query| all & query.effects);
        let synchronizes = counterparts.iter().all(|query| query.synchronizes);
        let read: Vec<bool> = (0..glimpse.len())
            .map(|index| counterparts.iter().all(|query| query.shown[index].known != 0))
            .collect();
        let mut shown = self.show_callee(Side::Target, &call, effects, Some(&read))?;
        for location in HIDDEN {
            if effects.get(location).contains(ModRef::WRITE) {
                self.target.touch(location, ModRef::WRITE)?;
            }
            let unread = effects
                .get(location)
                .contains(ModRef::READ)
                .then(|| self.target.forbids(location, ModRef::READ));
            if let Some(claim) = unread.flatten() {
                shown[0] =
                    Shown { known: 0, taint: self.target.poison_for(claim).taint, ..shown[0] };
            }
        }
        if synchronizes {
            self.target.synchronize(None)?;
        }
        self.answer_query(Side::Target, &call, shown, effects).map(|()| None)
    }

    fn answer_query(
        &mut self,
        side: Side,
        call: &ExternalCall<'p>,
        shown: Vec<Shown>,
        effects: MemoryEffects,
    ) -> Result<(), Stop> {
        let callee = self.machine(side).object(call.callee).base;
        let index = self.settle_plan(side, call, callee, &shown)?;
        let mut plan = self.queries.plans[index].clone();
        let is_speculatable = has(call, AttrKind::Speculatable)
            && call.function.is_some_and(|id| self.was_speculatable(side, id));
        // A speculatable callee may be handed poison, which it hands back.
        let lacking = self.queries.shortfall(callee, &shown).filter(|taint| taint.is_poison());
        // A read that an attribute forbids matters only if what it finds does.
        let is_hidden_read =
            lacking.and_then(|taint| self.target.cause(taint)?.claim).is_some_and(|claim| {
                matches!(claim.what, Claimed::Attr(_, AttrKind::Memory | AttrKind::WriteOnly))
            });
        if let Some(taint) = lacking
            .filter(|_| is_hidden_read || is_speculatable && !self.wanted_result(call).is_defined)
        {
            plan.poison_target(taint);
        }
        let synchronizes = side == Side::Source && self.may_synchronize(call);
        let is_repeated = |query: &Query| {
            (query.side, query.callee, query.effects, query.synchronizes)
                == (side, callee, effects, synchronizes)
                && query.shown == shown
        };
        if !self.queries.asked.iter().any(is_repeated) {
            self.queries.asked.push(Query {
                callee,
                side,
                shown,
                plan: index,
                effects,
                synchronizes,
                site: call.site,
                needs_counterpart: side == Side::Target && !is_speculatable && !is_hidden_read,
            });
            if side == Side::Source {
                self.tell(|duel| {
                    duel.tell_query(
                        call,
                        plan.ending,
                        plan.passed.is_none().then_some(&plan.result),
                        plan.stores.len(),
                        plan.frees.is_some(),
                    )
                });
            }
        }
        self.carry_out(side, call, &plan)
    }

    /// The index of the plan that like calls have, which is drawn now if there was none.
    fn settle_plan(
        &mut self,
        side: Side,
        call: &ExternalCall<'p>,
        callee: u64,
        shown: &[Shown],
    ) -> Result<usize, Stop> {
        let plans = self
            .queries
            .asked
            .iter()
            .filter(|query| query.agrees_with(callee, shown))
            .map(|query| query.plan);
        let plans: SmallVec<[usize; 4]> = plans.collect();
        let is_crowded = self.queries.asked.len() > MAX_QUERIES;
        if is_crowded || plans.windows(2).any(|pair| pair[0] != pair[1]) {
            self.departure = Some(Departure::Undecided(if is_crowded {
                Reason::CallLimit
            } else {
                Reason::AmbiguousCalls
            }));
            return Err(Stop::Undecided);
        }
        Ok(match plans.first() {
            Some(&index) => index,
            None => {
                self.world.is_answering_query = true;
                let plan = if side == Side::Source {
                    self.draw_plan(call)
                } else {
                    self.draw_target_plan(call)
                };
                self.world.is_answering_query = false;
                self.queries.plans.push(plan?);
                self.queries.plans.len() - 1
            }
        })
    }

    /// The source's callee has no other way to synchronize than to write through an argument.
    fn may_synchronize(&self, call: &ExternalCall) -> bool {
        self.source.standing_promise(AttrKind::NoSync).is_none()
            && !is_read_only(call)
            && call.cells.iter().any(|&cell| {
                cell.origin != OriginId::NONE
                    && self.may_write(cell, 1)
                    && self.source.object(self.source.object_of(cell)).kind != ObjectKind::Stack
            })
    }

    /// Whether the source declares `speculatable` the function that is `id` on `side`.
    fn was_speculatable(&self, side: Side, id: GlobalId) -> bool {
        let module = self.pair.source.module;
        let twin = self.pair.functions.iter().find(|function| function.on(side) == id);
        twin.is_none_or(|twin| has_function_attr(module, twin.source, AttrKind::Speculatable))
    }

    /// A callee that is not `speculatable` may be undefined for whatever the source does not show it.
    pub(super) fn check_added_calls(&mut self) {
        // A call that cut the source's run short may have changed places with another.
        if self.queries.plans.iter().any(|plan| plan.ending != Ending::Return) {
            return;
        }
        let mut bound = self.queries.asked.iter().filter(|query| query.needs_counterpart);
        let added = bound.find_map(|query| {
            let taint = self.queries.shortfall(query.callee, &query.shown)?;
            Some(Difference::AddedCall(query.site, taint))
        });
        if let Some(difference) = added {
            self.depart(difference);
        }
    }
}

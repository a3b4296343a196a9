//! The ways in which a target departs from its source, and how each is classed.

use irvet_interp::{
    Cell, ClaimSite, Claimed, FaultKind, LaneType, Liveness, Location, ObjectId, Rule, Span, Stop,
    Taint,
};
use irvet_ir::{AttrKind, AttrPosition, GlobalId, MdKind};

use super::{Departure, Duel, Halt};
use crate::pair::{Loss, Twin};
use crate::{Class, Counterexample, Reason, Witness};

/// Where a value that differs was seen.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spot {
    Result,
    Exception,
    /// Counted from zero.
    Argument(usize),
    /// An object of the source, and an offset.
    Memory(ObjectId, u64),
    VolatileStore,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Difference {
    Value(Spot, LaneType, Twin<Cell>),
    /// The same address, based on another object.
    Provenance(Spot, Twin<Cell>),
    /// The world can do something with a pointer of the source that the target promises it cannot.
    Promise(ClaimSite),
    /// An object of the source is live in only one of the two.
    Liveness(ObjectId),
    /// The target's counterpart of an object is too small.
    Size(ObjectId),
    /// A variable that other modules may write is constant in the target.
    Constant(GlobalId),
    Interface(GlobalId, Loss),
    Output,
    Volatile,
    /// The target calls a function where the source does not.
    AddedCall(Option<Location>, Taint),
    Calls,
    Outcome,
}

impl Difference {
    fn title(self) -> &'static str {
        match self {
            Self::Value(spot, ..) | Self::Provenance(spot, _) => match spot {
                Spot::Result => "result differs",
                Spot::Exception => "exception differs",
                Spot::Argument(_) => "argument differs",
                Spot::Memory(..) => "memory differs",
                Spot::VolatileStore => "volatile accesses differ",
            },
            Self::Promise(claim) => claim.kind(),
            Self::Liveness(_) => "lifetime differs",
            Self::Size(_) => "object shrinks",
            Self::Constant(_) | Self::Interface(..) => "interface differs",
            Self::Output => "output differs",
            Self::Volatile => "volatile accesses differ",
            Self::AddedCall(..) => "call is added",
            Self::Calls => "calls differ",
            Self::Outcome => "outcome differs",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch {
    pub(crate) class: Class,
    title: &'static str,
    label: Option<&'static str>,
    pub(crate) claim: Option<ClaimSite>,
    location: Option<Location>,
    /// The bytes of the access at which the target is undefined.
    pub(crate) span: Option<Span>,
    rule: Rule,
    /// Whether the target is undefined, or yields poison or undef.
    pub(crate) is_ill_defined: bool,
    is_undef: bool,
    source_hangs: bool,
}

const REFINEMENT: Rule = Rule {
    section: "Undefined Behavior",
    text: "Where the source is defined, the target may only do what the source could.",
};

impl Mismatch {
    pub(crate) fn blaming(self, claim: ClaimSite) -> Self {
        Self { claim: Some(claim), ..self }
    }

    /// It takes two pointers that are equal, but based on different objects.
    pub(crate) fn at_equal_address(self) -> Self {
        Self { label: Some("equal address"), ..self }
    }

    pub(crate) fn found_with(self, witness: Witness) -> Counterexample {
        Counterexample {
            class: self.class,
            kind: self.claim.map_or(self.title, |claim| claim.kind()),
            label: self.label,
            // An ABI attribute is no claim that could be withdrawn.
            claim: self
                .claim
                .filter(|claim| !matches!(claim.what, Claimed::Attr(_, kind) if kind.is_abi())),
            location: self.location,
            source_hangs: self.source_hangs,
            rule: self.claim.map_or(self.rule, |claim| claim.rule()),
            witness,
        }
    }
}

impl Duel<'_> {
    /// A mismatch at the target's present instruction, in which a value with `culprit` has a part.
    fn mismatch(&self, title: &'static str, rule: Rule, culprit: Taint) -> Mismatch {
        let cause = self.target.cause(culprit);
        // The target may make an undef of its own, from a source that has none.
        let needs_undef = culprit.has(Taint::UNDEF)
            && (self.world.has_given_undef || self.source.has_met_undef());
        Mismatch {
            class: if needs_undef
                && cause.is_none_or(|cause| cause.claim.is_none() || culprit.is_poison())
            {
                Class::Undef
            } else {
                Class::Definite
            },
            title,
            label: None,
            claim: cause.and_then(|cause| cause.claim),
            location: self.target.location().or(cause.and_then(|cause| cause.at)),
            span: None,
            rule,
            is_ill_defined: culprit.is_ill_defined(),
            is_undef: culprit.is_exact_undef(),
            source_hangs: false,
        }
    }

    pub(super) fn target_stopped(&mut self, stop: Stop) {
        let Stop::Undefined(fault) = &stop else {
            self.departure = Some(Departure::Undecided(Reason::of(stop)));
            return;
        };
        let mut mismatch = self.mismatch(fault.kind.title(), fault.rule(), fault.culprit);
        (mismatch.claim, mismatch.is_ill_defined) = (mismatch.claim.or(fault.claim), true);
        mismatch.span = fault.span;
        let is_dead =
            fault.object.is_some_and(|id| self.target.object(id).liveness == Liveness::Dead);
        if is_dead && fault.kind == FaultKind::BrokenClaim {
            mismatch.label = Some("freed object");
        }
        if fault.kind == FaultKind::CallRetypes {
            mismatch.class = Class::Unclear;
        }
        self.tell(|duel| duel.story.target = duel.target.report(&stop));
        self.departure = Some(Departure::Shown(mismatch));
    }

    pub(super) fn depart(&mut self, difference: Difference) {
        if self.departure.is_some() {
            return;
        }
        let culprit = match difference {
            Difference::Value(.., cells) => cells.target.taint,
            Difference::AddedCall(_, taint) => taint,
            _ => Taint::NONE,
        };
        let mut mismatch = self.mismatch(difference.title(), REFINEMENT, culprit);
        match difference {
            Difference::Value(.., cells) if cells.source.taint.has(Taint::UNDEF) => {
                mismatch.class = Class::Undef;
                let is_new = |claim| self.pair.is_new(claim);
                if cells.target.is_poison() && !mismatch.claim.is_some_and(is_new) {
                    (mismatch.claim, mismatch.label) = (None, Some("undef becomes poison"));
                }
            }
            Difference::Provenance(..) => mismatch = mismatch.at_equal_address(),
            Difference::Promise(claim) => mismatch.claim = Some(claim),
            Difference::AddedCall(at, _) => mismatch.location = at,
            // A pipeline may be meant to drop what nothing in the module uses.
            Difference::Interface(_, Loss::Removed) => mismatch.class = Class::Unclear,
            _ => {}
        }
        self.tell(|duel| duel.story.target = duel.show_difference(difference));
        self.departure = Some(Departure::Shown(mismatch));
    }

    pub(super) fn halts_differ(&mut self, source: &Halt, target: &Halt) {
        let is_call = |halt| matches!(halt, &Halt::Event(_));
        self.depart(if is_call(source) || is_call(target) {
            Difference::Calls
        } else {
            Difference::Outcome
        });
        if let (Some(Departure::Shown(mismatch)), Halt::Ended(Stop::Hang(_))) =
            (&mut self.departure, target)
        {
            mismatch.class = Class::Termination;
        }
        self.tell(|duel| {
            let (old, new) = (
                super::story::show_halt(&duel.source, source),
                super::story::show_halt(&duel.target, target),
            );
            duel.story.target = format!("{new}, where the source {old}");
        });
    }

    /// Blames the departure on `claim`.
    pub(super) fn reassign(&mut self, claim: ClaimSite) {
        if let Some(Departure::Shown(mismatch)) = &mut self.departure {
            *mismatch = mismatch.blaming(claim);
        }
    }

    /// Completes a mismatch with what only the end of the source's run can tell.
    pub(super) fn classify(&self, mut mismatch: Mismatch, source_hangs: bool) -> Mismatch {
        let function_attr = |kind| Some(Claimed::Attr(AttrPosition::Function, kind));
        let what = mismatch.claim.map(|claim| claim.what);
        let is_about_progress =
            [function_attr(AttrKind::MustProgress), Some(Claimed::Metadata(MdKind::Loop))]
                .contains(&what);
        let is_will_return = what == function_attr(AttrKind::WillReturn);
        // A source that hangs keeps its false promises too, but they need no hang to be shown.
        if is_about_progress || source_hangs && (what.is_none() || is_will_return) {
            mismatch.class = Class::Termination;
        }
        if source_hangs
            && is_will_return
            && self.source.standing_promise(AttrKind::MustProgress).is_some()
        {
            mismatch.label = Some("callee of a mustprogress function spins");
        }
        mismatch.source_hangs = source_hangs;
        if self.source.has_copied_padding() && mismatch.is_undef && what.is_none() {
            (mismatch.class, mismatch.label) = (Class::Unclear, Some("padding of a byval copy"));
        }
        if self.world.has_given_undef && mismatch.class == Class::Definite {
            mismatch.class = Class::Undef;
        }
        mismatch
    }
}

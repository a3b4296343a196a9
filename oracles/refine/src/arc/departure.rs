//! The ways in which a target can do what its source does not allow.

use irvet_interp::{Machine, Rule, Stop};

use super::log::Instance;
use super::scene::{Event, Seen};
use super::session::Session;
use crate::pair::Twin;
use crate::{Class, Counterexample, Witness};

const LIVENESS: Rule = Rule {
    section: "Object liveness",
    text: "An object lives while a precise variable or a pool holds it, or a later use needs it.",
};
const BALANCE: Rule = Rule {
    section: "Retain count semantics",
    text: "Retains and releases may be moved or removed only so that they stay balanced.",
};
const BEHAVIOUR: Rule = Rule {
    section: "Undefined Behavior",
    text: "A transformation may only remove behaviours of a defined program.",
};

/// Sets apart a fault on a source that leaks, or touches a dead object on other inputs. A reduction
/// keeps a fault's label, and so keeps a correct source correct.
const FAULTY_SOURCE: &str = "source is not ownership-correct";

pub(super) enum Departure {
    Stopped(Stop),
    /// It stopped after its return, when the world emptied its pool and let go.
    WhileLeaving(Stop),
    Event {
        expected: Option<Box<Event>>,
        found: Box<Event>,
    },
    Memory {
        expected: Box<Event>,
        found: Box<Event>,
    },
    EarlyDeath(Instance, Box<Event>),
    /// It is still alive at the return.
    LateDeath(Instance),
    Count(Instance, Twin<u64>),
}

impl From<Stop> for Departure {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl Departure {
    /// `session` must be as the departure left it.
    pub(super) fn counterexample(&self, session: &Session, witness: Witness) -> Counterexample {
        let (mut class, mut claim) = (Class::Definite, None);
        let (kind, rule) = match self {
            Self::Stopped(Stop::Undefined(fault)) | Self::WhileLeaving(Stop::Undefined(fault)) => {
                claim = fault.claim;
                (claim.map_or(fault.kind.title(), |claim| claim.kind()), fault.rule())
            }
            Self::Stopped(Stop::Hang(_)) => {
                class = Class::Termination;
                ("never ends", BEHAVIOUR)
            }
            Self::Stopped(_) | Self::WhileLeaving(_) => ("ends the program", BEHAVIOUR),
            Self::Event { .. } => ("calls or result differ", BEHAVIOUR),
            Self::Memory { .. } => ("memory differs", BEHAVIOUR),
            Self::EarlyDeath(..) => ("object dies early", LIVENESS),
            Self::LateDeath(_) => ("object outlives the call", BALANCE),
            Self::Count(_, counts) if counts.target > counts.source => ("leak", BALANCE),
            Self::Count(..) => ("reference lost", BALANCE),
        };
        let is_faulty = session.is_correct == Some(false);
        Counterexample {
            class: if is_faulty { Class::Unclear } else { class },
            kind,
            label: is_faulty.then_some(FAULTY_SOURCE),
            claim,
            location: session.target.location(),
            source_hangs: false,
            witness,
            rule,
        }
    }

    pub(super) fn tell(&self, target: &Machine) -> String {
        let module = target.program.module;
        match self {
            Self::Stopped(stop) => target.report(stop),
            Self::WhileLeaving(stop) => format!("after the return, {}", target.report(stop)),
            Self::Event { expected, found } => {
                let expected = expected.as_ref().map_or("has ended".into(), |it| it.show(module));
                format!("it {}, where the source {expected}", found.show(module))
            }
            Self::Memory { expected, found } => format!(
                "when it {}, the globals and fields in reach hold [{}], and in the source [{}]",
                found.show(module),
                Seen::show_all(&found.memory, module),
                Seen::show_all(&expected.memory, module),
            ),
            Self::EarlyDeath(instance, event) => {
                format!(
                    "{instance} is dead when it {}, but the source holds it",
                    event.show(module)
                )
            }
            Self::LateDeath(instance) => {
                format!("{instance} is alive after the return, but dead in the source")
            }
            Self::Count(instance, Twin { source, target }) => format!(
                "when the caller has let go, {instance} has a count of {target}, and in the source {source}"
            ),
        }
    }
}

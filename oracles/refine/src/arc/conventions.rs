//! Who owns what. The IR does not say, so it is worked out from what the source does.
//!
//! In a *survey* the world hands out a new, undying instance wherever it can. The source is taken
//! to be balanced, so each instance gives an equation: the program's retains less its releases,
//! plus the references that came in with the instance, less those that went out, is zero. The
//! unknowns are the [`Fact`]s, and the fewest of them that balance the books are assumed.

use irvet_ir::{GlobalId, InstId, Module};
use smallvec::SmallVec;

/// How many partial solutions the search may try.
const SEARCH_BUDGET: u32 = 4000;

/// Calls of a function have one convention, unless it is variadic or called with another type, as
/// `objc_msgSend` is. Then each call has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Party {
    Function(GlobalId),
    Call(GlobalId, InstId),
}

/// A place that holds a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Global(GlobalId, u32),
    /// At this offset of every instance that the world makes.
    Field(u32),
}

/// A slot that the source was seen to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct UsedSlot {
    pub(super) slot: Slot,
    pub(super) is_weak: bool,
}

/// A departure from the default, which is that results and arguments are borrowed, and that every
/// slot owns its content but the first word of an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    ReturnsOwned(Party),
    Consumes(Party, u32),
    Reversed(Slot),
}

impl Party {
    pub(super) fn of_call(module: &Module, caller: GlobalId, call: InstId) -> Self {
        match module.call_site(&module.body(caller)[call]).and_then(|site| site.target) {
            Some((id, function)) if !module.cx.signature(function.ty).variadic => {
                Self::Function(id)
            }
            _ => Self::Call(caller, call),
        }
    }
}

impl Slot {
    pub(super) fn owns_by_default(self) -> bool {
        self != Self::Field(0)
    }

    fn describe(self, module: &Module) -> String {
        match self {
            Self::Global(id, 0) => module.show_global(id),
            Self::Global(id, offset) => format!("offset {offset} of {}", module.show_global(id)),
            Self::Field(offset) => format!("the field at offset {offset}"),
        }
    }
}

impl Fact {
    fn describe(self, module: &Module) -> String {
        let show = |party| match party {
            Party::Function(id) => module.show_global(id),
            Party::Call(function, inst) => format!("`{}`", module.show_inst(function, inst).trim()),
        };
        match self {
            Self::ReturnsOwned(party) => format!("{} returns +1", show(party)),
            Self::Consumes(party, index) => format!("{} consumes argument {index}", show(party)),
            Self::Reversed(slot) if slot.owns_by_default() => {
                format!("{} is unretained", slot.describe(module))
            }
            Self::Reversed(slot) => format!("{} is strong", slot.describe(module)),
        }
    }
}

/// The books of one instance: `balance` and the terms whose fact holds add up to zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Equation {
    pub(super) balance: i64,
    /// In the order in which they arose.
    terms: SmallVec<[(Fact, i64); 4]>,
}

impl Equation {
    /// Adds that so many references come in if `fact` holds.
    pub(super) fn add(&mut self, fact: Fact, references: i64) {
        let earlier = self.terms.iter().position(|&(other, _)| other == fact);
        let sum = earlier.map_or(0, |index| self.terms.remove(index).1) + references;
        if sum != 0 {
            self.terms.push((fact, sum));
        }
    }

    /// Adds that so many references come in if `slot` owns its content.
    pub(super) fn add_slot(&mut self, slot: Slot, references: i64) {
        if slot.owns_by_default() {
            self.balance += references;
        }
        self.add(
            Fact::Reversed(slot),
            if slot.owns_by_default() { -references } else { references },
        );
    }

    fn residue(&self, facts: &[Fact]) -> i64 {
        let holding = self.terms.iter().filter(|(fact, _)| facts.contains(fact));
        self.balance + holding.map(|&(_, references)| references).sum::<i64>()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ParamUse {
    #[default]
    Unseen,
    /// Used, and never retained or released: its caller keeps it alive, as for `self`.
    Uncounted,
    Counted,
}

/// All that the world knows of the source, for one entry point.
#[derive(Clone, Default)]
pub(super) struct Conventions {
    pub(super) slots: SmallVec<[UsedSlot; 8]>,
    pub(super) params: SmallVec<[ParamUse; 8]>,
    /// What the user has said holds, or does not.
    pub(super) given: Vec<(Fact, bool)>,
    facts: Vec<Fact>,
    equations: Vec<Equation>,
}

impl Conventions {
    pub(super) fn new(given: &[(Fact, bool)]) -> Self {
        let mut this = Self { given: given.to_vec(), ..Self::default() };
        this.facts.extend(given.iter().filter(|(_, holds)| *holds).map(|&(fact, _)| fact));
        this
    }

    pub(super) fn holds(&self, fact: Fact) -> bool {
        self.facts.contains(&fact)
    }

    pub(super) fn owns(&self, slot: Slot) -> bool {
        slot.owns_by_default() != self.holds(Fact::Reversed(slot))
    }

    /// Says whether that is news.
    pub(super) fn note_slot(&mut self, used: UsedSlot) -> bool {
        match self.slots.iter_mut().find(|known| known.slot == used.slot) {
            Some(known) => used.is_weak && !std::mem::replace(&mut known.is_weak, true),
            None => {
                self.slots.push(used);
                true
            }
        }
    }

    /// Takes in the books of a survey, and says whether the facts have changed.
    pub(super) fn learn(&mut self, books: &[Equation]) -> bool {
        let mut is_balanced = true;
        for equation in books.iter().filter(|it| it.balance != 0 || !it.terms.is_empty()) {
            if !self.equations.contains(equation) {
                is_balanced &= equation.residue(&self.facts) == 0;
                self.equations.push(equation.clone());
            }
        }
        if is_balanced {
            return false;
        }
        let mut search = Search {
            conventions: self,
            facts: Self::new(&self.given).facts,
            best: (Cost::MAX, Vec::new()),
            budget: SEARCH_BUDGET,
        };
        search.extend(&mut Vec::new());
        let best = search.best.1;
        std::mem::replace(&mut self.facts, best) != self.facts
    }

    /// Whether the facts make the books of every survey so far add up.
    pub(super) fn balance(&self) -> bool {
        self.equations.iter().all(|equation| equation.residue(&self.facts) == 0)
    }

    /// What was assumed beyond the defaults.
    pub(super) fn describe(&self, module: &Module) -> Vec<String> {
        let weak = self.slots.iter().filter(|it| it.is_weak);
        let weak = weak.map(|it| format!("{} is weak", it.slot.describe(module)));
        self.facts.iter().map(|fact| fact.describe(module)).chain(weak).collect()
    }
}

type Cost = usize;
/// An equation that stays unbalanced costs more than any facts would.
const COST_OF_IMBALANCE: Cost = 1000;

struct Search<'a> {
    conventions: &'a Conventions,
    facts: Vec<Fact>,
    best: (Cost, Vec<Fact>),
    budget: u32,
}

impl Search<'_> {
    /// Mends the first unbalanced equation that has not been given up, in each way that there is.
    fn extend(&mut self, given_up: &mut Vec<usize>) {
        // A slot that does not own is rarer than a function that takes or gives a reference.
        let price = |fact: &Fact| if matches!(fact, Fact::Reversed(_)) { 3 } else { 2 };
        let cost = self.facts.iter().map(price).sum::<Cost>() + COST_OF_IMBALANCE * given_up.len();
        if cost >= self.best.0 || self.budget == 0 && self.best.0 < Cost::MAX {
            return;
        }
        self.budget = self.budget.saturating_sub(1);
        let conventions = self.conventions;
        let equations = conventions.equations.iter().enumerate();
        let open = equations
            .filter(|(index, it)| !given_up.contains(index) && it.residue(&self.facts) != 0);
        // The equation with the fewest ways out forces the most.
        let Some((index, equation)) = open.min_by_key(|(_, equation)| equation.terms.len()) else {
            self.best = (cost, self.facts.clone());
            return;
        };
        let residue = equation.residue(&self.facts);
        // The last call that is given an instance is the likeliest to consume it.
        for &(fact, references) in equation.terms.iter().rev() {
            let is_open =
                !self.facts.contains(&fact) && !conventions.given.contains(&(fact, false));
            if is_open && references * residue < 0 {
                self.facts.push(fact);
                self.extend(given_up);
                self.facts.pop();
            }
        }
        given_up.push(index);
        self.extend(given_up);
        given_up.pop();
    }
}

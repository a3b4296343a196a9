//! The facts that irvet's Attributor finds beside those that LLVM's passes find.
//!
//! A fact that only one side has is put to the oracle: the source with that fact added must refine
//! the source. One of LLVM's that is not refuted is a deduction that irvet may be missing.

mod facts;

use std::collections::{BTreeMap, BTreeSet};

use irvet_ir::{AttrArg, AttrKind, AttrList, GlobalId, Module};
use irvet_refine::{Checker, ClaimSite, ClaimStatus, Claimed, Explanation, Options};

pub use self::facts::Fact;
use self::facts::counterpart;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Side {
    #[strum(serialize = "irvet")]
    Ours,
    #[strum(serialize = "LLVM")]
    Llvm,
}

/// What the oracle made of a fact.
#[derive(Debug, strum::Display)]
pub enum Standing {
    #[strum(serialize = "refuted")]
    Refuted(Explanation),
    /// False of the source, but not refuted on the code that the pass made of it: a parameter may be
    /// `readnone` only because a dead load is gone.
    #[strum(serialize = "rewritten")]
    Rewritten(Explanation),
    /// A defined run reached it.
    #[strum(serialize = "survived")]
    Survived,
    #[strum(serialize = "not reached")]
    NotReached,
}

impl Standing {
    /// The run that shows that the fact does not hold of the source.
    pub fn witness(&self) -> Option<&Explanation> {
        match self {
            Self::Refuted(witness) | Self::Rewritten(witness) => Some(witness),
            Self::Survived | Self::NotReached => None,
        }
    }
}

#[derive(Debug)]
pub struct OneSided {
    pub side: Side,
    pub fact: Fact,
    pub standing: Standing,
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// LLVM's facts for which irvet has one that is at least as strong.
    pub both: Vec<Fact>,
    pub one_sided: Vec<OneSided>,
    /// How many facts irvet found, those that are weaker than LLVM's included.
    pub our_count: usize,
}

impl Comparison {
    /// Compares what became of `source` in irvet's pass with the union of what did in LLVM's.
    pub fn new(
        checker: &mut Checker,
        oracle: &Options,
        source: &Module,
        ours: &Module,
        theirs: &[Module],
    ) -> Self {
        // For each key, LLVM's strongest fact and the output that has it.
        let mut union = BTreeMap::<_, (Fact, &Module)>::new();
        for output in theirs {
            for fact in Fact::added(source, output) {
                let is_missed = fact.is_in(source, ours) == Some(false);
                match union.get(&fact.key()) {
                    Some((_, known)) if !is_missed || fact.is_in(source, known) == Some(true) => {}
                    _ => drop(union.insert(fact.key(), (fact, output))),
                }
            }
        }
        let our_facts = Fact::added(source, ours);
        let mut comparison = Self { our_count: our_facts.len(), ..Self::default() };
        let only_ours = our_facts.into_iter().filter(|fact| !union.contains_key(&fact.key()));
        let mut open: Vec<_> = only_ours.map(|fact| (Side::Ours, fact, ours)).collect();
        for (fact, output) in union.into_values() {
            match fact.is_in(source, ours) {
                Some(true) => comparison.both.push(fact),
                Some(false) => open.push((Side::Llvm, fact.beside(source, ours), output)),
                None => {}
            }
        }

        let facts: Vec<_> = open.iter().map(|(_, fact, _)| (fact.function, fact)).collect();
        let standings = judge(checker, oracle, source, &facts);
        for ((side, fact, output), standing) in open.into_iter().zip(standings) {
            let mut holds_of_output = || {
                let is_rewritten = output.inst_count() != source.inst_count();
                let function = counterpart(source, fact.function, output).filter(|_| is_rewritten);
                function.is_some_and(|function| {
                    let bare = without_new_attrs(source, output);
                    judge(checker, oracle, &bare, &[(function, &fact)])[0].witness().is_none()
                })
            };
            let standing = match standing {
                Standing::Refuted(witness) if holds_of_output() => Standing::Rewritten(witness),
                standing => standing,
            };
            comparison.one_sided.push(OneSided { side, fact, standing });
        }
        comparison
    }

    /// LLVM's facts that irvet lacks, and that the oracle reached and did not refute.
    pub fn missed(&self) -> impl Iterator<Item = &Fact> {
        let survivors = self
            .one_sided
            .iter()
            .filter(|one| one.side == Side::Llvm && matches!(one.standing, Standing::Survived));
        survivors.map(|one| &one.fact)
    }
}

/// Adds all `facts` to `base`, each on the given function, and takes back one refuted fact after
/// another.
fn judge(
    checker: &mut Checker,
    oracle: &Options,
    base: &Module,
    facts: &[(GlobalId, &Fact)],
) -> Vec<Standing> {
    let mut standings: Vec<_> = facts.iter().map(|_| Standing::NotReached).collect();
    let mut open: BTreeSet<usize> = (0..facts.len()).collect();
    let site = |index: usize| {
        let (function, fact) = facts[index];
        ClaimSite { function, inst: None, what: Claimed::Attr(fact.position, fact.written().kind) }
    };
    while !open.is_empty() {
        let mut target = base.clone();
        open.iter().for_each(|&index| facts[index].1.add_to(&mut target, facts[index].0));
        let report = checker.check(base, &target, oracle);
        let Some(counterexample) = report.counterexample else {
            let exercised =
                report.claims.iter().filter(|claim| claim.status == ClaimStatus::Exercised);
            let reached: BTreeSet<GlobalId> = exercised.map(|claim| claim.site.function).collect();
            open.retain(|&index| reached.contains(&facts[index].0));
            open.iter().for_each(|&index| standings[index] = Standing::Survived);
            break;
        };
        let named = open.iter().copied().find(|&index| counterexample.claim == Some(site(index)));
        // Where the oracle names no claim, halving finds one without which the witness passes.
        let culprit = named.unwrap_or_else(|| {
            let order: Vec<usize> = open.iter().copied().collect();
            let ends: Vec<usize> = (1..order.len()).collect();
            order[ends.partition_point(|&end| {
                let mut part = base.clone();
                order[..end]
                    .iter()
                    .for_each(|&index| facts[index].1.add_to(&mut part, facts[index].0));
                checker.recheck(base, &part, &counterexample.witness).is_none()
            })]
        });
        standings[culprit] = Standing::Refuted(checker.explain(base, &target, &counterexample));
        open.remove(&culprit);
    }
    standings
}

/// The code of `output`, with none of the promises that its passes may have added.
fn without_new_attrs(source: &Module, output: &Module) -> Module {
    let (cx, mut bare) = (output.cx.clone(), output.clone());
    let strip = |attrs: &mut AttrList| {
        for (position, set) in attrs.clone().iter() {
            let is_copy = cx[set].has(AttrKind::ByVal);
            let kept = cx.retain_attrs(set, |attr| {
                use AttrKind::*;
                attr.kind.is_abi()
                    || matches!(attr.kind, NullPointerIsValid | ElementType)
                    || is_copy && matches!(attr.arg, AttrArg::Align(_))
            });
            attrs.set(position, kept);
        }
    };
    for (id, new) in output.functions().filter(|(_, function)| function.body.is_some()) {
        let old = source.find(output.name(id)).and_then(|old| source[old].as_function());
        let function = bare.function_mut(id);
        match old.filter(|old| old.ty == new.ty) {
            Some(old) => function.attrs = old.attrs.clone(),
            None => strip(&mut function.attrs),
        }
        let insts = function.body.iter_mut().flat_map(|body| body.insts_mut());
        insts.filter_map(|(_, inst)| inst.op.call_mut()).for_each(|call| strip(&mut call.attrs));
    }
    bare
}

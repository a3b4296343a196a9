//! Naming the cause of a minimized failure.
//!
//! The oracle blames the first promise that breaks, which may be a bystander: an old `range` that
//! makes poison, where the fault is the new `noundef` beside it. So the target's new claims are
//! undone one kind at a time, and what the counterexample cannot do without is the culprit.

use irvet_ir::{AttrPosition, Module, Op, Value};
use irvet_refine::{Checker, ClaimSite, Claimed, Class, Options};

use super::Failure;
use super::ingredients::main_ingredient;
use super::rewrite::{Rewrite, is_undef};
use crate::fault::{Miscompilation, is_changed_behaviour};
use crate::{Fault, Property};

#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The same for every failure of one cause, as far as irvet can tell.
    pub signature: String,
    /// The fault, with the counterexample that shows its cause most plainly.
    pub fault: Fault,
}

pub fn diagnose(checker: &mut Checker, failure: &Failure) -> Diagnosis {
    let Failure { trial, source, .. } = failure;
    let passes: Vec<&str> = trial.pipeline.passes().iter().map(|pass| pass.name.as_str()).collect();
    let suspect = match trial.property {
        Property::Refinement => passes.join(","),
        property => property.to_string(),
    };
    let mut fault = failure.fault.clone();
    let cause = match &mut fault {
        Fault::Miscompilation(wrong) => {
            let culprit = find_culprit(checker, source, wrong);
            name(source, wrong, culprit)
        }
        other => other.symptom(),
    };
    Diagnosis { signature: format!("{suspect}: {cause}"), fault }
}

enum Culprit {
    /// An attribute or attachment that the passes added.
    NewClaim(ClaimSite),
    /// The passes made a value undef, and an attribute, old or new, demands a defined one there.
    Dropped(ClaimSite),
    Rewrite,
}

/// Leaves `wrong` with only those new claims that its counterexample needs.
fn find_culprit(checker: &mut Checker, source: &Module, wrong: &mut Miscompilation) -> Culprit {
    let added = added_claims(checker, source, &wrong.isolated);
    let blamed = wrong.counterexample.claim;
    if let Some(claim) =
        blamed.filter(|claim| added.contains(claim) && !is_on_undef(&wrong.target, claim))
    {
        return Culprit::NewClaim(claim);
    }
    let mut kinds: Vec<&str> = added.iter().map(ClaimSite::kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let mut needed = Vec::new();
    for kind in kinds {
        let sites: Vec<ClaimSite> =
            added.iter().copied().filter(|site| site.kind() == kind).collect();
        if !undo(checker, source, wrong, &sites) {
            needed.extend(sites.into_iter().filter(|&site| !undo(checker, source, wrong, &[site])));
        }
    }
    // An old claim too may merely be the first to notice.
    let mut tried = Vec::new();
    while let Some(old) =
        wrong.counterexample.claim.filter(|claim| !needed.contains(claim) && !tried.contains(claim))
    {
        tried.push(old);
        undo(checker, source, wrong, &[old]);
    }
    let at_fault = needed.iter().copied().chain(wrong.counterexample.claim);
    if let Some(claim) = at_fault.clone().find(|claim| is_on_undef(&wrong.target, claim)) {
        return Culprit::Dropped(claim);
    }
    let Some(&claim) = needed.first() else { return Culprit::Rewrite };
    wrong.counterexample.claim = Some(claim);
    Culprit::NewClaim(claim)
}

/// The attributes and attachments of `target` that `source` lacks.
pub(crate) fn added_claims(
    checker: &mut Checker,
    source: &Module,
    target: &Module,
) -> Vec<ClaimSite> {
    let claims = checker.check(source, target, &Options { runs: 1, ..Options::quick() }).claims;
    claims.into_iter().map(|claim| claim.site).filter(|site| site.what != Claimed::Body).collect()
}

/// Takes `sites` out of the target if the witness still refutes it then, and says whether it does.
fn undo(
    checker: &mut Checker,
    source: &Module,
    wrong: &mut Miscompilation,
    sites: &[ClaimSite],
) -> bool {
    let mut without = wrong.isolated.clone();
    sites.iter().for_each(|site| site.remove_from(&mut without));
    let Some(found) = checker.recheck(source, &without, &wrong.counterexample.witness) else {
        return false;
    };
    (wrong.isolated, wrong.counterexample) = (without, found);
    true
}

/// Whether the claim describes an argument or a result that is a literal `undef` or `poison`.
pub(crate) fn is_on_undef(target: &Module, claim: &ClaimSite) -> bool {
    let is_undef = |&value: &Value| is_undef(target, value);
    let inst = claim.inst.map(|inst| &target.body(claim.function)[inst]);
    let function = inst.map_or(Some(claim.function), |call| target.as_global(call.callee()?));
    let insts = |id| {
        target
            .get(id)
            .and_then(|global| global.body())
            .into_iter()
            .flat_map(|body| body.insts())
            .map(|(_, inst)| inst)
    };
    match claim.what {
        Claimed::Attr(AttrPosition::Return, _) => function
            .into_iter()
            .flat_map(insts)
            .any(|inst| inst.op == Op::Ret && inst.operands.iter().any(is_undef)),
        Claimed::Attr(AttrPosition::Param(index), _) => {
            let all = target.bodies().flat_map(|(id, _)| insts(id));
            let calls = all.filter(|call| {
                inst.is_none()
                    && call.callee().and_then(|callee| target.as_global(callee)) == function
            });
            calls.chain(inst).any(|call| call.args().get(index as usize).is_some_and(is_undef))
        }
        _ => false,
    }
}

/// A cause has many symptoms, so the name says no more than it takes to tell causes apart.
fn name(source: &Module, wrong: &Miscompilation, culprit: Culprit) -> String {
    let found = &wrong.counterexample;
    let rewrite = Rewrite::find(source, &wrong.target);
    let after = rewrite.map_or(String::new(), |rewrite| format!(" after {rewrite}"));
    let with = main_ingredient(source).map_or(String::new(), |one| format!(", with {one}"));
    let kind = match found.claim.map_or(found.kind, |claim| claim.kind()) {
        "dereferenceable_or_null" => "dereferenceable",
        kind => kind,
    };
    let flaw = match kind {
        "align" | "misaligned access" => Some("too little alignment"),
        "dereferenceable" | "out-of-bounds access" => Some("too few bytes"),
        _ => None,
    };
    match (culprit, found.label, flaw.filter(|_| rewrite.is_some_and(Rewrite::makes_object))) {
        (Culprit::Dropped(claim), ..) => {
            let is_result = matches!(claim.what, Claimed::Attr(AttrPosition::Return, _));
            let kind = claim.kind().trim_end_matches("_or_null");
            format!("dropped {} keeps {kind}", if is_result { "result" } else { "argument" })
        }
        (.., Some(flaw)) => format!("{flaw}{after}"),
        (Culprit::NewClaim(_), Some(label), _) => format!("false {kind}, {label}"),
        (Culprit::NewClaim(claim), ..) if matches!(claim.what, Claimed::Metadata(_)) => {
            format!("false {kind}")
        }
        (Culprit::NewClaim(_), ..) => format!("false {kind}{with}"),
        (Culprit::Rewrite, ..) if found.class == Class::Termination => "changed termination".into(),
        (Culprit::Rewrite, Some(label), _) => format!("wrong rewrite, {label}"),
        (Culprit::Rewrite, ..) if found.claim.is_some() => format!("stale {kind}{after}"),
        (Culprit::Rewrite, ..) if is_changed_behaviour(found) => {
            let class = if found.class == Class::Definite {
                String::new()
            } else {
                format!(" ({})", found.class)
            };
            format!("changed behaviour{after}{with}{class}")
        }
        (Culprit::Rewrite, ..) => format!("{kind}{after}{with}"),
    }
}

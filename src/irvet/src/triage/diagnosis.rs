//! Naming the cause of a minimized failure.
//!
//! The oracle blames the first promise that breaks, which may be a bystander: an old `range` that
//! makes poison, where the fault is the new `noundef` beside it. So the target's new claims are
//! undone one kind at a time, and what the counterexample cannot do without is the culprit.

use irvet_ir::{AttrKind, AttrPosition, Module, Op, Value};
use irvet_refine::{Checker, ClaimSite, Claimed, Class, Options};

use super::Failure;
use super::ingredients::{Ingredient, ingredients};
use super::rewrite::{Rewrite, is_undef};
use crate::fault::{Miscompilation, is_changed_behaviour};
use crate::pipeline::Pass;
use crate::{Fault, Property};

/// Stands in a signature for any of the ways in which one bad rewrite can show.
pub(crate) const WRONG_REWRITE: &str = "wrong rewrite";

#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The same for every failure of one cause, as far as irvet can tell.
    pub signature: String,
    /// The fault, with the counterexample that shows its cause most plainly.
    pub fault: Fault,
}

pub fn diagnose(checker: &mut Checker, failure: &Failure) -> Diagnosis {
    let Failure { trial, source, .. } = failure;
    let passes: Vec<&str> = trial.pipeline.passes().into_iter().map(Pass::short_name).collect();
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

#[derive(Clone, Copy)]
enum Culprit {
    /// An attribute or attachment that the passes added, which the counterexample names.
    NewClaim,
    /// The passes made a value undef, and an attribute, old or new, demands a defined one there.
    Dropped(ClaimSite),
    Rewrite,
}

/// Leaves `wrong` with only those new claims that its counterexample needs.
fn find_culprit(checker: &mut Checker, source: &Module, wrong: &mut Miscompilation) -> Culprit {
    let added = added_claims(checker, source, &wrong.isolated);
    let blamed = wrong.counterexample.claim;
    if blamed.is_some_and(|claim| added.contains(&claim) && !is_on_undef(&wrong.target, &claim)) {
        // A pass that computes a wrong value also draws wrong conclusions from it.
        let mut bare = wrong.clone();
        if !undo(checker, source, &mut bare, &added) || !is_changed_behaviour(&bare.counterexample)
        {
            return Culprit::NewClaim;
        }
        *wrong = bare;
        return Culprit::Rewrite;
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
    Culprit::NewClaim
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
    if let (Culprit::Rewrite, Some(name)) =
        (&culprit, super::arc::name(source, &wrong.target, found.kind))
    {
        return name;
    }
    let (rewrite, ingredients) = (Rewrite::find(source, &wrong.target), ingredients(source));
    let ingredient = ingredients.first().copied();
    let after = rewrite.map_or(String::new(), |rewrite| format!(" after {rewrite}"));
    let with = |it: Option<Ingredient>| it.map_or(String::new(), |it| format!(", with {it}"));
    let claimed = found.claim.map(|claim| claim.what);
    let with_claim = with(ingredients.iter().copied().find(|it| it.bears_on(claimed)));
    let with = with(ingredient);
    let kind = found.claim.map_or(found.kind, |claim| claim.kind()).trim_end_matches("_or_null");
    let is_metadata = found.claim.is_some_and(|claim| matches!(claim.what, Claimed::Metadata(_)));
    let is_about_progress = ["willreturn", "mustprogress", "!llvm.loop"].contains(&kind);
    if let Some(ingredient) = ingredient.filter(|ingredient| ingredient.is_a_cause()) {
        return format!("{ingredient} misunderstood");
    }
    if let Culprit::Dropped(claim) = culprit {
        let is_result = matches!(claim.what, Claimed::Attr(AttrPosition::Return, _));
        let value = if is_result { "result" } else { "argument" };
        return format!("dropped {value} keeps {}", claim.kind().trim_end_matches("_or_null"));
    }
    if found.claim.is_none()
        && !is_changed_behaviour(found)
        && passes_undef_in_memory(&wrong.target)
        && !passes_undef_in_memory(source)
    {
        return "dropped argument is passed in memory".into();
    }
    let makes_object = rewrite.is_some_and(Rewrite::makes_object);
    match (kind, culprit, found.label) {
        ("align" | "misaligned access", ..) if makes_object => {
            format!("too little alignment{after}")
        }
        ("false assumption", ..) if makes_object && !assumes_bytes(source) => {
            format!("too little alignment{after}")
        }
        (
            "dereferenceable" | "sret" | "byref" | "out-of-bounds access" | "false assumption",
            ..,
        ) if makes_object => {
            format!("too few bytes{after}")
        }
        // A hang that reduction could not remove is what the pass got wrong, whatever follows it.
        _ if found.source_hangs && !is_about_progress => "changed termination".into(),
        // An access's alignment is a claim like any other.
        ("misaligned access", ..) => format!("false align{with_claim}"),
        ("memory", ..) if rewrite.is_some_and(Rewrite::bypasses_parameter) => {
            "stale memory after replaced-parameter".into()
        }
        (_, Culprit::NewClaim, Some(label)) => format!("false {kind}, {label}"),
        (_, Culprit::NewClaim, None) if is_metadata || is_about_progress => format!("false {kind}"),
        (_, Culprit::NewClaim, None) => format!("false {kind}{with_claim}"),
        (.., Some(label)) => format!("{WRONG_REWRITE}, {label}"),
        _ if is_metadata => "stale metadata".into(),
        _ if found.claim.is_some() => format!("stale {kind}"),
        _ if found.class == Class::Termination => "changed termination".into(),
        // What follows a new `unreachable` goes with it, so other rewrites tell nothing.
        ("unreachable reached", ..) => format!("{kind}{with}"),
        ("tail callee uses its caller's stack", ..) => format!("{kind}{after}"),
        _ => match ingredient {
            // Whatever twins share stays in them, needed or not.
            _ if rewrite == Some(Rewrite::MergedFunctions) => format!("{WRONG_REWRITE}{after}"),
            Some(it) if it.is_needed() || !rewrite.is_some_and(Rewrite::is_telling) => {
                format!("{WRONG_REWRITE}{with}")
            }
            _ => format!("{WRONG_REWRITE}{after}"),
        },
    }
}

fn assumes_bytes(module: &Module) -> bool {
    let insts = module.bodies().flat_map(|(_, body)| body.insts());
    insts.flat_map(|(_, inst)| inst.bundles()).any(|(tag, _)| module.cx[tag] == "dereferenceable")
}

/// Whether a call passes `undef` or `poison` where the callee finds a value in memory.
fn passes_undef_in_memory(module: &Module) -> bool {
    let mut sites = module
        .bodies()
        .flat_map(|(_, body)| body.insts())
        .filter_map(|(_, inst)| Some((inst, module.call_site(inst)?)));
    sites.any(|(inst, site)| {
        let is_in_memory = |index| {
            [AttrKind::ByVal, AttrKind::ByRef, AttrKind::SRet]
                .into_iter()
                .any(|kind| site.has_attr(AttrPosition::Param(index), kind))
        };
        (0..).zip(inst.args()).any(|(index, &arg)| is_undef(module, arg) && is_in_memory(index))
    })
}

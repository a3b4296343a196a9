//! Naming the cause of a minimized failure.

use irvet_ir::{AttrList, Module};
use irvet_refine::{ClaimSite, Claimed};

use super::Failure;
use super::ingredients::ingredients;
use super::rewrite::rewrite;
use crate::{Fault, Property};

pub fn signature(failure: &Failure) -> String {
    let passes: Vec<&str> =
        failure.trial.pipeline.passes().iter().map(|pass| pass.name.as_str()).collect();
    let culprit = match failure.trial.property {
        Property::Refinement => passes.join(","),
        property => property.to_string(),
    };
    let mut signature = format!("{culprit}: {}", failure.fault.symptom());
    if let Fault::Miscompilation(wrong) = &failure.fault {
        let claim = wrong.counterexample.claim.as_ref();
        if !claim.is_some_and(|claim| is_added(&failure.source, &wrong.target, claim)) {
            signature +=
                &format!(" after {}", rewrite(&failure.source, &wrong.target).unwrap_or("other"));
        }
        let all: Vec<String> =
            ingredients(&failure.source).iter().map(|one| one.to_string()).collect();
        signature += &format!(" [{}]", all.join(" "));
    }
    signature
}

/// Whether the source has no such claim at the same place.
pub(crate) fn is_added(source: &Module, target: &Module, claim: &ClaimSite) -> bool {
    let old = source.find(target.name(claim.function)).and_then(|id| source[id].as_function());
    let Some(old) = old else { return true };
    let mut insts = old.body.iter().flat_map(|body| body.insts()).map(|(_, inst)| inst);
    match claim.what {
        Claimed::Attr(position, kind) => {
            let new = match claim.inst {
                Some(inst) => target.body(claim.function)[inst].op.call().map(|call| &call.attrs),
                None => Some(&target.function(claim.function).attrs),
            };
            let attr = new.and_then(|new| target.cx[new.get(position)].get(kind));
            let has_it = |attrs: &AttrList| source.cx[attrs.get(position)].get(kind) == attr;
            match claim.inst {
                Some(_) => !insts.filter_map(|inst| inst.op.call()).any(|call| has_it(&call.attrs)),
                None => !has_it(&old.attrs),
            }
        }
        Claimed::Metadata(kind) => !insts.any(|inst| inst.metadata.get(kind).is_some()),
        Claimed::Body => false,
    }
}

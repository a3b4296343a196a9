//! A regression test for LLVM's own suite, which fails for as long as the fault is there.
//!
//! Its checks rule out the wrong output and demand nothing else, as irvet cannot know the fix.

use irvet_ir::{AttrPosition, GlobalId, Inst, Module, Op};
use irvet_refine::{ClaimSite, Claimed};

use super::{shell_words, title};
use crate::fault::Miscompilation;
use crate::finding::Kind;
use crate::triage::is_on_undef;
use crate::{Finding, Property};

/// `None` unless the finding is one of LLVM's passes, and its fault can be told from the output.
pub(crate) fn test(finding: &Finding) -> Option<String> {
    let trial = finding.trial.as_ref().filter(|trial| trial.property == Property::Refinement)?;
    let subject = finding.subject.as_ref().filter(|subject| subject.version.contains("LLVM"))?;
    let passes = format!("-passes={}", trial.pipeline);
    let args = shell_words(subject.opt.iter().skip(1).chain([&passes]).map(String::as_str));
    let run = format!("; RUN: opt {}", one_line(&args).replace('%', "%%"));
    let (run, checks) = match finding.kind {
        Kind::Miscompilation if finding.checks.is_empty() => return None,
        Kind::Miscompilation => (
            run + " -S < %s | FileCheck %s",
            finding.checks.iter().map(|check| format!("; {}\n", one_line(check))).collect(),
        ),
        _ => (run + " -disable-output < %s", String::new()),
    };
    // lit reads no directive past `END.`, so no string in the module can become a command.
    Some(format!("{run}\n; END.\n\n; {}\n{checks}\n{}", one_line(&title(finding)), finding.source))
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// FileCheck directives that the target fails and the source passes.
pub(crate) fn checks(source: &Module, wrong: &Miscompilation, added: &[ClaimSite]) -> Vec<String> {
    let target = &wrong.target;
    let is_new = |claim: &&ClaimSite| added.contains(claim) && !is_on_undef(target, claim);
    let claim = wrong.counterexample.claim.as_ref().filter(is_new);
    match claim.and_then(|claim| Some((claim, claim_pattern(target, claim)?))) {
        Some((claim, pattern)) => {
            let check = format!("CHECK-NOT: {pattern}");
            // Another function may make the same claim rightly, as an inlined callee does.
            // A call's function attributes are printed in a group, after all bodies.
            let is_in_old_body = claim.inst.is_some()
                && !matches!(claim.what, Claimed::Attr(AttrPosition::Function, _))
                && source.find(target.name(claim.function)).is_some();
            if is_in_old_body { within(target, claim.function, check) } else { vec![check] }
        }
        None => rewrite_checks(
            source,
            target,
            wrong.counterexample.location.map(|place| place.function),
        ),
    }
}

/// `check`, confined to the body of `function`.
fn within(module: &Module, function: GlobalId, check: String) -> Vec<String> {
    let name = literal(&module.show_global(function));
    vec![format!("CHECK-LABEL: define {{{{.*}}}}{name}("), check, "CHECK: {{^[}]$}}".into()]
}

fn claim_pattern(target: &Module, claim: &ClaimSite) -> Option<String> {
    let function = target.get(claim.function)?.as_function()?;
    let inst = claim.inst.and_then(|inst| Some(&function.body.as_ref()?[inst]));
    let (position, kind) = match claim.what {
        Claimed::Attr(position, kind) => (position, kind),
        Claimed::Metadata(kind) => {
            return Some(format!("{} {{{{.*}}}}!{} ", inst?.op.mnemonic(), kind.name(&target.cx)));
        }
        _ => return None,
    };
    let (attrs, keyword, name) = match inst {
        Some(call) => (
            &call.op.call()?.attrs,
            call.op.mnemonic(),
            target.show_value(claim.function, call.callee()?),
        ),
        None => (
            &function.attrs,
            if function.body.is_some() { "define" } else { "declare" },
            target.show_global(claim.function),
        ),
    };
    let set = &target.cx[attrs.get(position)];
    let (attr, name) =
        (literal(&target.show_attr(set.get(kind)?)), literal(name.rsplit(' ').next()?));
    const ANY: &str = "{{.*}}";
    Some(match position {
        AttrPosition::Return => format!("{keyword} {ANY}{attr}{ANY} {name}("),
        AttrPosition::Param(index) => {
            // Each earlier argument ends in a comma, though attributes may hold more.
            format!("{keyword} {ANY}{name}({}{ANY}{attr}", "{{.*}}, ".repeat(index as usize))
        }
        AttrPosition::Function if inst.is_none() => {
            format!("Function Attrs:{ANY} {attr}{{{{.*[[:space:]]}}}}{keyword} {ANY}{name}(")
        }
        AttrPosition::Function => {
            let all: Vec<String> = set.iter().map(|attr| target.show_attr(attr)).collect();
            format!("= {{ {} }}", literal(&all.join(" ")))
        }
    })
}

/// Rules out a new instruction, or else demands a lost one, in the first function that has either.
fn rewrite_checks(source: &Module, target: &Module, suspect: Option<GlobalId>) -> Vec<String> {
    let functions = suspect.into_iter().chain(target.bodies().map(|(id, _)| id));
    let pairs: Vec<_> =
        functions.filter_map(|new| Some((source.find(target.name(new))?, new))).collect();
    let lacking = |these: &[String], those: &[String]| {
        these.iter().find(|line| !those.contains(line)).cloned()
    };
    for directive in ["CHECK-NOT", "CHECK"] {
        for &(old, new) in &pairs {
            let (before, after) = (inst_patterns(source, old), inst_patterns(target, new));
            let pattern = if directive == "CHECK" {
                lacking(&before, &after)
            } else {
                lacking(&after, &before)
            };
            if let Some(pattern) = pattern {
                return within(target, new, format!("{directive}: {pattern}"));
            }
        }
    }
    Vec::new()
}

/// Each instruction of `function`, without the attributes and metadata that may rightly change.
fn inst_patterns(module: &Module, function: GlobalId) -> Vec<String> {
    let pattern = |(id, inst): (_, &Inst)| {
        let value = |value| {
            literal(module.show_value(function, value).rsplit(' ').next().unwrap_or_default())
        };
        match (inst.callee(), &inst.op) {
            (Some(callee), op) => {
                let args: Vec<String> =
                    inst.args().iter().map(|&arg| format!("{{{{.*}}}} {}", value(arg))).collect();
                format!("{} {{{{.*}}}}{}({})", op.mnemonic(), value(callee), args.join(", "))
            }
            (None, op @ (Op::Switch | Op::LandingPad)) => op.mnemonic().to_owned(),
            (None, _) => literal(
                module.show_inst(function, id).split(", !").next().unwrap_or_default().trim(),
            ),
        }
    };
    module[function].body().into_iter().flat_map(|body| body.insts()).map(pattern).collect()
}

/// `text` with FileCheck's own brackets defused.
fn literal(text: &str) -> String {
    text.replace("{{", "{{[{][{]}}").replace("[[", "{{\\[\\[}}")
}

//! The worker and `opt` do the same, and neither can harm irvet.

use irvet::ir::Module;
use irvet::subject::{Outcome, Subject, SubjectConfig, SubjectKind};
use irvet::{Generator, Pipeline};

use crate::desk::{CRASHING, Desk, MISCOMPILED, worker};

fn start(kind: SubjectKind) -> Box<dyn Subject> {
    SubjectConfig::from(kind).start().unwrap()
}

fn gist(outcome: Outcome) -> String {
    match outcome {
        Outcome::Crashed(crash) => crash.cause,
        // A batch keeps no intrinsic that a pass declared and then ceased to use.
        Outcome::Optimized(module) => {
            let text = format!("{module:#}");
            // A batch keeps a library function's declaration while any of its modules calls it.
            let is_shared = |line: &str| {
                let declared = line.strip_prefix("declare").and_then(|rest| rest.split_once('@'));
                declared.and_then(|(_, rest)| rest.split_once('(')).is_some_and(|(name, _)| {
                    name.starts_with("llvm.") || text.matches(&format!("@{name}(")).count() == 1
                })
            };
            let lines = text.lines().filter(|line| !line.is_empty() && !is_shared(line));
            // Library functions come first in a batch.
            let (mut declarations, rest): (Vec<_>, Vec<_>) =
                lines.partition(|line| line.starts_with("declare"));
            declarations.sort_unstable();
            [declarations, rest].concat().join("\n")
        }
        other => other.into_module().unwrap_err().lines().next().unwrap().to_owned(),
    }
}

#[test]
fn a_batch_through_opt_gives_what_the_worker_gives_for_each_module() {
    let generator = Generator::default();
    let mut modules: Vec<Module> =
        (0..31).map(|index| generator.module(&generator.case_bytes(1, index))).collect();
    modules.insert(20, irvet::ir::read(CRASHING).unwrap());
    let (mut worker, mut opt) = (start(worker()), start(SubjectKind::Opt("opt-22".into())));
    for pipeline in
        ["attributor", "ipsccp,function-attrs,deadargelim,globalopt,inline", "mergefunc"]
    {
        let pipeline: Pipeline = pipeline.parse().unwrap();
        for (module, batched) in modules.iter().zip(opt.optimize_all(&modules, &pipeline).unwrap())
        {
            let (batched, alone) =
                (gist(batched), gist(worker.optimize(module, &pipeline).unwrap()));
            assert!(
                batched == alone,
                "{pipeline}\n{}",
                irvet::report::diff::unified(&alone, &batched)
            );
        }
    }
}

#[test]
fn a_crash_has_one_signature_for_both_subjects() {
    let desk = Desk::new();
    desk.write("crash.ll", CRASHING);
    let signatures = |subject| {
        desk.irvet(&format!("check -p attributor {subject} crash.ll --json"))
            .expect(1)
            .findings("signature")
    };
    assert!(signatures("--llvm")[0].starts_with("crash: GlobalValue::isDeclaration"));
    assert_eq!(signatures("--llvm"), signatures("--opt opt-22"));
}

#[test]
fn a_subject_that_misbehaves_is_contained_and_reported() {
    let desk = Desk::new();
    desk.write("input.ll", MISCOMPILED);
    for (misdeed, report) in [
        ("sleep 600", "hang"),
        ("yes", "endless output"),
        ("yes >&2", "endless output"),
        ("kill -s SEGV $$", "signal 11"),
        ("echo 'define void @f() { ret i1 0 }'", "invalid output"),
        ("exec tail /dev/zero", "exit status 1"),
    ] {
        let behave = r#"case "$*" in *--version* | *=verify*) exec opt-22 "$@" ;; esac"#;
        desk.script("opt", &format!("{behave}\ngrep -q define || exit 0\n{misdeed}"));
        let timeout = if report == "hang" { "1s" } else { "60s" };
        desk.irvet(&format!(
            "check -p attributor --opt ./opt --timeout {timeout} --memory-limit 300 input.ll"
        ))
        .expect(1)
        .saying(report);
    }
}

#[test]
fn the_worker_stops_a_pass_that_takes_too_long() {
    let desk = Desk::new();
    desk.irvet("gen --size 3000 > large.ll").expect(0);
    let passes = ["gvn"; 3000].join(",");
    desk.irvet(&format!("opt --llvm -p {passes} --timeout 100ms large.ll"))
        .expect(1)
        .saying("did not finish in time");
}

#[test]
fn options_and_the_triple_reach_llvm() {
    let desk = Desk::new();
    desk.write("input.ll", MISCOMPILED);
    for subject in ["--llvm", "--opt opt-22"] {
        let run = |options| {
            desk.irvet(&format!("opt -passes=forceattrs -S {subject} {options} input.ll"))
        };
        run("--opt-arg -force-attribute=cold").expect(0).saying("cold");
        run("--opt-arg -no-such-option").expect(2).saying("-no-such-option");
        run("--triple i686-linux-gnu").expect(0).saying("p:32:32");
    }
}

#[test]
fn an_older_llvm_gets_its_own_dialect() {
    let ran = Desk::new().irvet("fuzz -p function-attrs --opt opt-19 --cases 64 --json");
    assert_eq!(
        ran.json()["campaigns"][0]["subject"].as_str().unwrap().split('.').next(),
        Some("LLVM 19")
    );
    assert!(ran.json()["checked"].as_u64() > Some(48), "{}", ran.stdout);
}

#[test]
fn a_newer_llvm_may_print_what_irvet_does_not_know() {
    let desk = Desk::new();
    // It speaks as LLVM's main branch does, and adds an attribute that no release has.
    desk.script(
        "opt-main",
        r#"[ "$1" = --version ] && exec echo "LLVM version 23.0.0git"
        sed -E 's/f0x([0-9A-F]{16})/0x\1/' | opt-22 "$@" | sed -E 's/0x7FF0000000000000/+inf/
            s/0x7FF8000000000000/+qnan/; s/ 0xH([0-9A-F]{4})/ f0x\1/; s/^attributes #.* = \{/& nosurprise/'"#,
    );
    desk.write(
        "floats.ll",
        "define void @f(ptr %p, ptr %q, ptr %r) {
          %sum = fadd double 0x7FF0000000000000, 1.0
          store double %sum, ptr %p
          %nan = fsub double %sum, %sum
          store double %nan, ptr %q
          %half = fptrunc double 1.5 to half
          store half %half, ptr %r
          ret void
        }",
    );
    let check = "check -p function-attrs,instsimplify floats.ll --opt";
    desk.irvet(&format!("{check} ./opt-main")).expect(0).saying("nosurprise");
    // The new spellings are read for their values.
    desk.script("opt-wrong", r#"./opt-main "$@" | sed 's/+inf/-inf/'"#);
    desk.irvet(&format!("{check} ./opt-wrong")).expect(1);
}

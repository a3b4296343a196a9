//! `irvet reduce`

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use irvet::subject::SubjectConfig;
use irvet::{Pipeline, Property, Setup, Trial, files};
use irvet_testing::{in_workspace, ir_files, llvm_reads, outside};

use crate::desk::{CRASHING, Desk, MISCOMPILED, worker};

/// Functions that have nothing to do with any fault.
fn ballast() -> String {
    let function = |n| {
        format!(
            "define i32 @ballast{n}(i32 %x) {{\n  %y = mul i32 %x, {n}\n  %z = xor i32 %y, %x\n  ret i32 %z\n}}\n"
        )
    };
    (0..12).map(function).collect()
}

const NEEDLE: &str = "\
define i32 @ratio(i32 %a, i32 %b) {
  %sum = add nsw i32 %a, %b
  %ratio = udiv i32 %sum, %b
  ret i32 %ratio
}
";

/// A desk with `big.ll`, and `divides`, which accepts a module that divides.
fn furnished() -> Desk {
    let desk = Desk::new();
    desk.write("big.ll", ballast() + NEEDLE);
    desk.script("divides", r#"grep -q '= udiv' "$1""#);
    desk
}

fn instructions(desk: &Desk, name: &str) -> usize {
    irvet::ir::read(desk.read(name)).unwrap().inst_count()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "{what}");
        sleep(Duration::from_millis(10));
    }
}

/// Waits until the processes whose ids the file lists are gone, or are left only as zombies.
fn assert_ended(desk: &Desk, list: &str) {
    assert!(!desk.read(list).is_empty());
    for pid in desk.read(list).lines() {
        let is_alive = || {
            fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
        };
        eventually("a test's child outlives it", || !is_alive());
    }
}

#[test]
fn a_script_gives_the_same_result_with_any_number_of_jobs() {
    let desk = furnished();
    desk.irvet("reduce --test divides big.ll").expect(0).saying("reduced.ll: 2 of 39 instructions");
    let parallel = desk.irvet("reduce --test ./divides -j 3 - -o - < big.ll").expect(0);
    assert_eq!(parallel.stdout, desk.read("reduced.ll"));
    assert_eq!(desk.read("big.ll"), ballast() + NEEDLE);
}

#[test]
fn llvm_reduces_options_work() {
    let desk = furnished();
    desk.script("takes", r#"[ "$1" = -passes=x ] && [ "$2" = "a b" ] && grep -q '= udiv' "$3""#);
    desk.irvet(
        "reduce -test=takes --test-arg -passes=x -test-arg='a b' -j=2 --in-place big.ll \
         -delta-passes=functions,instructions --skip-delta-passes instructions \
         --max-pass-iterations=1 --abort-on-invalid-reduction",
    )
    .expect(0);
    assert_eq!(desk.read("big.ll"), NEEDLE);

    let theirs = desk.shell("llvm-reduce-22 --print-delta-passes").expect(0).stdout;
    let theirs = theirs.split(" IR:\n").nth(1).unwrap().split(" MIR:").next().unwrap();
    let names: Vec<&str> = theirs.split_whitespace().collect();
    assert!(names.len() > 40);
    desk.irvet(&format!("reduce --test divides big.ll --delta-passes {}", names.join(",")))
        .expect(0);
    desk.irvet("reduce --test divides big.ll --delta-passes nope").expect(2).saying("`nope`");
}

#[test]
fn a_script_may_call_an_older_llvm() {
    let desk = furnished();
    desk.write("old.ll", ballast() + "define ptr @f(ptr nocapture %p, ptr %q) {\n  store ptr %q, ptr %p\n  ret ptr %q\n}\n");
    desk.script("old", r#"opt-19 -S "$1" | grep -q 'define.*nocapture'"#);
    desk.irvet("reduce --test old old.ll").expect(0);
    assert_eq!(instructions(&desk, "reduced.ll"), 1);
}

#[test]
fn bitcode_goes_in_and_the_script_gets_bitcode() {
    let desk = furnished();
    desk.shell("opt-22 big.ll -o big.bc").expect(0);
    desk.script("disassembles", r#"llvm-dis-22 "$1" -o - | grep -q '= udiv'"#);
    desk.irvet("reduce --test disassembles big.bc --delta-passes functions").expect(0);
    assert_eq!(instructions(&desk, "reduced.ll"), 3);
    desk.irvet("reduce --test disassembles big.bc --delta-passes functions --in-place").expect(0);
    desk.shell("./disassembles big.bc").expect(0);
    desk.write("cut.bc", &fs::read(desk.path("big.bc")).unwrap()[..40]);
    desk.irvet("reduce --test disassembles cut.bc").expect(2).saying("cannot read cut.bc");
}

#[test]
fn a_bad_start_is_explained_and_writes_nothing() {
    let desk = furnished();
    desk.write("commented.ll", "; marker\n".to_owned() + NEEDLE);
    desk.script("reads-comments", r#"grep -q marker "$1""#);
    desk.script("hangs", "sleep 600");
    for (args, words) in [
        ("--test false big.ll", "big.ll is not interesting"),
        ("--test missing big.ll", "cannot run the test missing"),
        ("--test reads-comments commented.ll", "as irvet prints it"),
        ("--test hangs --timeout 0.1 big.ll", "did not finish"),
        ("--test divides big.ll -o ./big.ll", "--in-place"),
        ("--test divides big.ll -o missing/out.ll", "cannot write missing/out.ll"),
        ("-p attributor big.ll", "nothing to reduce"),
        ("big.ll", "--test"),
    ] {
        desk.irvet(&format!("reduce {args}")).expect(2).saying(words);
    }
    assert!(!desk.path("reduced.ll").exists());
    desk.irvet("reduce --test true big.ll").expect(0).saying("also accepts an empty module");
}

#[test]
fn a_flaky_script_is_noticed_and_outvoted() {
    let desk = furnished();
    desk.script(
        "wavers",
        r#"echo >> runs; [ $(($(wc -l < runs) % 4)) = 0 ] || grep -q '= udiv' "$1""#,
    );
    desk.irvet("reduce --test wavers big.ll").expect(0).saying("flaky");
    desk.shell("./divides reduced.ll").expect(0);
    assert_eq!(instructions(&desk, "reduced.ll"), 2);
}

#[test]
fn a_hung_test_is_killed_with_its_children() {
    let desk = furnished();
    desk.script(
        "hangs",
        r#"grep -q '= udiv' "$1" && exit; timeout 600 sleep 600 & echo $! >> children; wait"#,
    );
    desk.irvet("reduce --test hangs --timeout 0.5 --delta-passes functions big.ll")
        .expect(0)
        .saying("killed");
    assert_eq!(desk.read("reduced.ll"), NEEDLE);
    assert_ended(&desk, "children");
}

#[test]
fn a_signal_leaves_an_interesting_module_and_no_process() {
    for (signal, run) in [("KILL", 2), ("KILL", 9), ("INT", 5), ("TERM", 14)] {
        let desk = furnished();
        let stall = format!(
            "[ $(wc -l < runs) = {run} ] && {{ setsid sleep 600 & echo $! > next; mv next children; wait; }}"
        );
        desk.script("stalls", &format!("echo >> runs; {stall}; grep -q '= udiv' \"$1\""));
        let mut command = desk.command("exec irvet reduce --test stalls --timeout 10m big.ll");
        let mut irvet = command.env("TMPDIR", desk.path("")).stdout(Stdio::null()).spawn().unwrap();
        eventually("the test never stalls", || desk.path("children").exists());
        desk.shell(&format!("kill -s {signal} {}", irvet.id())).expect(0);
        assert_eq!(irvet.wait().unwrap().success(), signal != "KILL");
        assert!(llvm_reads(desk.read("reduced.ll")).unwrap().contains("= udiv"));
        assert_ended(&desk, "children");
    }
}

#[test]
fn a_crash_needs_no_script() {
    worker();
    let desk = Desk::new();
    desk.write("crash.ll", ballast() + CRASHING);
    desk.irvet("reduce -p attributor --llvm crash.ll")
        .expect(0)
        .saying("Keeping this fault: crash");
    assert_eq!(instructions(&desk, "reduced.ll"), 3);
    assert!(!desk.read("reduced.ll").contains("null"));
    desk.shell("! opt-22 -passes=attributor -disable-output reduced.ll").expect(0);
    desk.irvet("reduce -p attributor --llvm crash.ll -j 3 -o parallel.ll").expect(0);
    assert_eq!(desk.read("parallel.ll"), desk.read("reduced.ll"));
}

#[test]
fn a_miscompilation_keeps_its_guilty_pass() {
    worker();
    let desk = Desk::new();
    desk.write("wrong.ll", MISCOMPILED.to_owned() + &ballast());
    let ran = desk.irvet("reduce -p 'globaldce,attributor,default<O2>' --llvm wrong.ll").expect(0);
    assert!(instructions(&desk, "reduced.ll") <= 3);
    let command = ran.stdout.split_once("To see it: ").unwrap().1;
    assert_eq!(command, "irvet check -p attributor --llvm reduced.ll\n");
    desk.shell(command).expect(1);
}

#[test]
fn a_pipeline_is_not_narrowed_to_another_fault() {
    let desk = furnished();
    // Together the two passes crash. The second alone has a fault too: its output is invalid.
    desk.script(
        "opt",
        r#"case $1 in --version) exec opt-22 "$@";; esac; text=$(cat)
           case "$* $text" in *sroa*dce*udiv*) kill -s SEGV $$;; *dce*udiv*) echo "define void @b() { ret i8 0 }"; exit;; esac
           echo "$text" | opt-22 "$@""#,
    );
    let ran = desk.irvet("reduce -p sroa,dce --opt ./opt --delta-passes functions big.ll");
    ran.expect(0).saying("-passes=sroa,dce -S");
}

#[test]
fn a_hang_and_invalid_output_are_told_from_other_faults() {
    let desk = furnished();
    let wrapper = |on_division: &str| {
        format!(
            r#"case $1 in --version) exec opt-22 "$@";; esac; text=$(cat)
               case $text in *udiv*) {on_division};; *xor*) kill -s SEGV $$;; esac
               echo "$text" | opt-22 "$@""#
        )
    };
    desk.script("hangs", &wrapper("sleep 600"));
    desk.script("breaks", &wrapper(r#"text="$text define void @b() { ret i8 0 }"; case $1 in *dce*) echo "$text"; exit;; esac"#));
    for (opt, words) in [("hangs --timeout 1", "hang"), ("breaks", "invalid output")] {
        let args = format!("reduce -p dce --opt ./{opt} --delta-passes functions big.ll");
        desk.irvet(&args).expect(0).saying(&format!("Keeping this fault: {words}"));
        assert!(desk.read("reduced.ll").ends_with(NEEDLE));
    }
}

/// Modules that the generator does not write: funclets, tokens, `musttail`, debug info.
#[test]
fn the_reducers_property_holds_on_delicate_modules_for_llvms_verifier() {
    let setup = Setup::new(SubjectConfig::from(worker()), None).unwrap();
    let mut tester = setup.tester().unwrap();
    let trial = Trial { property: Property::Reducer, pipeline: Pipeline::verify() };
    let (mut checked, mut faults) = (0, Vec::new());
    for (folder, seeds) in
        [(in_workspace("src/reduce/tests/reduce/delicate"), 10), (outside("llvm"), 1)]
    {
        for path in ir_files(folder) {
            let Ok((module, _)) = setup.reader().read(files::read_bytes(&path).unwrap()) else {
                continue;
            };
            if tester.subject.optimize(&module, &trial.pipeline).unwrap().into_module().is_err() {
                continue;
            }
            for seed in 0..seeds {
                tester.oracle.seed = seed;
                let found = tester.examine(&trial, &module).unwrap().faults;
                faults.extend(found.iter().map(|fault| format!("{}: {fault:?}", path.display())));
                checked += 1;
            }
        }
    }
    assert!(checked > 200 && faults.is_empty(), "{checked} checked\n{}", faults.join("\n"));
}

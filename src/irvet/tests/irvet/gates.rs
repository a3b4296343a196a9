//! `--baseline` and `--known` let through exactly the faults that are new.

use crate::desk::Desk;

const CAMPAIGN: &str = "fuzz -p ipsccp --size 20 -j 1 --json";

/// `opt-22`, but for a false `readonly` on the first parameter of some functions.
fn plant_fault(desk: &Desk) {
    desk.script(
        "patched",
        r#"opt-22 "$@" | sed -E 's/^(define [^@]*@[^(]*\(ptr) %/\1 readonly %/'"#,
    );
}

#[test]
fn a_baseline_leaves_only_the_planted_fault() {
    let desk = Desk::new();
    plant_fault(&desk);
    let found = desk
        .irvet(&format!("{CAMPAIGN} --opt ./patched --baseline opt-22 --cases 128"))
        .expect(1)
        .findings("signature");
    assert!(found.iter().all(|signature| signature.contains("false readonly")), "{found:?}");
    desk.irvet("fuzz -p attributor --llvm --baseline opt-22 --cases 32").expect(0);
    desk.irvet("fuzz -p verify --opt opt-22 --baseline opt-22 --cases 4")
        .expect(0)
        .saying("On 4 cases the baseline gave the same output");
}

#[test]
fn a_baseline_may_be_another_release() {
    let desk = Desk::new();
    desk.write("crash.ll", crate::desk::CRASHING);
    desk.write("wrong.ll", crate::desk::MISCOMPILED);
    let check =
        |file| desk.irvet(&format!("check -p attributor --opt opt-22 --baseline opt-19 {file}"));
    check("crash.ll").expect(1);
    check("wrong.ll").expect(0);
    desk.irvet("check -p attributor --opt opt-22 --baseline opt-22 crash.ll")
        .expect(0)
        .saying("the subject failed");
}

#[test]
fn known_faults_pass_and_mask_no_new_one() {
    let desk = Desk::new();
    let campaign = "fuzz -p attributor --size 24 --cases 64 -j 1 --json";
    let first = desk.irvet(&format!("{campaign} --llvm -o known")).expect(1);
    // As if another release of irvet had worded them.
    desk.shell(r#"sed -i 's/"signature": "/&old /' known/*/finding.json"#).expect(0);
    let again = desk.irvet(&format!("{campaign} --llvm --known known")).expect(0);
    assert_eq!(again.findings("signature"), first.findings("signature"));

    desk.script("patched", r#"opt-22 "$@" | sed 's/^attributes #.* = {/& noreturn/'"#);
    let patched =
        desk.irvet(&format!("{campaign} --opt ./patched --known known --fail-fast")).expect(1);
    assert!(patched.findings("signature")[0].contains("false noreturn"), "{}", patched.stdout);
}

//! `irvet check`, `run`, `gen` and `opt`.

use crate::desk::{CRASHING, Desk, MISCOMPILED};

const IDENTITY: &str = "define ptr @id(ptr %p) {\n  ret ptr %p\n}\n";

#[test]
fn a_pair_gets_one_of_three_verdicts() {
    let desk = Desk::new();
    desk.write("before.ll", IDENTITY);
    desk.write("right.ll", IDENTITY.replace("(ptr", "(ptr returned"));
    desk.write("wrong.ll", IDENTITY.replace("(ptr", "(ptr nonnull"));
    desk.write("undefined.ll", IDENTITY.replace("ret ptr %p", "unreachable"));
    desk.irvet("check before.ll right.ll").expect(0).saying("no counterexample in");
    desk.irvet("check before.ll wrong.ll").expect(1).saying("nonnull").saying("LangRef");
    desk.irvet("check undefined.ll before.ll").expect(3).saying("inconclusive");
    desk.irvet("check before.ll wrong.ll --ignore definite,undef").expect(0);
    desk.irvet("check before.ll wrong.ll --function other")
        .expect(2)
        .saying("does not define @other");
}

#[test]
fn a_stored_pair_replays() {
    let desk = Desk::new();
    desk.write("before.ll", IDENTITY);
    desk.write("after.ll", IDENTITY.replace("(ptr", "(ptr nonnull"));
    desk.write(
        "both.ll",
        IDENTITY.replace("@id", "@src") + &IDENTITY.replace("@id(ptr", "@tgt(ptr align 2"),
    );
    desk.irvet("check before.ll after.ll -o found").expect(1);
    desk.irvet("check both.ll -o found").expect(1);
    desk.irvet("replay found").expect(1).saying("2 still failing");
}

#[test]
fn claims_that_no_run_reaches_are_named() {
    let desk = Desk::new();
    let unused = "define internal void @unused(ptr %p) {\n  ret void\n}\n";
    desk.write("before.ll", format!("{IDENTITY}{unused}"));
    desk.write("after.ll", format!("{IDENTITY}{}", unused.replace("(ptr", "(ptr nonnull")));
    desk.irvet("check before.ll after.ll").expect(0).saying("no run reached").saying("@unused");
}

#[test]
fn one_false_attribute_does_not_hide_another() {
    let desk = Desk::new();
    desk.write("before.ll", "define void @f(ptr %p) {\n  store i8 0, ptr %p\n  ret void\n}\n");
    desk.write(
        "after.ll",
        "define void @f(ptr readonly %p) noreturn {\n  store i8 0, ptr %p\n  ret void\n}\n",
    );
    assert_eq!(
        desk.irvet("check before.ll after.ll --json").findings("signature"),
        ["false readonly", "false noreturn"]
    );
}

#[test]
fn a_folder_is_checked_to_its_end() {
    let desk = Desk::new();
    desk.write("tests/a.ll", "not IR");
    desk.write("tests/b.ll", CRASHING);
    desk.write("tests/deeper/c.ll", MISCOMPILED);
    desk.write("tests/d.ll", IDENTITY);
    desk.irvet("check -p attributor --llvm tests")
        .expect(1)
        .saying("tests/a.ll:1:1")
        .saying("3 files, 3 of them checked, 2 findings");
    desk.irvet("check -p verify tests").expect(2);
}

#[test]
fn the_guilty_pass_is_named() {
    let desk = Desk::new();
    desk.write("input.ll", MISCOMPILED);
    let signatures = |pipeline| {
        desk.irvet(&format!("check -p '{pipeline}' --llvm input.ll -o found --json"))
            .expect(1)
            .findings("signature")
    };
    let alone = signatures("attributor");
    assert!(alone[0].starts_with("attributor: "), "{alone:?}");
    assert_eq!(
        signatures(
            "function(sroa),attributor,cgscc(function(instcombine<no-verify-fixpoint>)),default<O1>"
        )[0],
        alone[0]
    );
}

#[test]
fn run_ends_as_the_program_does() {
    let desk = Desk::new();
    desk.write("count.ll", "define i32 @main(i32 %argc, ptr %argv) {\n  %left = udiv i32 12, %argc\n  ret i32 %left\n}\n");
    desk.write(
        "wild.ll",
        "define i32 @main() {\n  %value = load i32, ptr null\n  ret i32 %value\n}\n",
    );
    desk.irvet("run count.ll -- a -passes=b").expect(4);
    desk.irvet("run wild.ll").expect(125).saying("load i32, ptr null");
}

#[test]
fn gen_depends_on_the_seed_alone() {
    let desk = Desk::new();
    desk.irvet("gen --seed 5 --count 3 -o made").expect(0);
    let first = desk.irvet("gen --seed 5").expect(0).stdout;
    assert_eq!(desk.read("made/5-000000.ll"), first);
    assert_ne!(desk.read("made/5-000001.ll"), first);
    assert_eq!(desk.irvet("gen --seed 5 | irvet opt -").expect(0).stdout, first);
}

#[test]
fn opt_leaves_its_output_alone_on_an_error_and_follows_links() {
    let desk = Desk::new();
    desk.write("good.ll", IDENTITY);
    desk.write("bad.ll", "define");
    desk.write("out.ll", "precious");
    desk.irvet("opt bad.ll -o out.ll").expect(2);
    assert_eq!(desk.read("out.ll"), "precious");
    desk.shell("ln -s out.ll link.ll && irvet opt good.ll -o link.ll && test -L link.ll").expect(0);
    assert_eq!(desk.read("out.ll"), IDENTITY);
    desk.shell("{ echo first; irvet opt good.ll -o /dev/stdout; } > log").expect(0);
    assert_eq!(desk.read("log"), format!("first\n{IDENTITY}"));
}

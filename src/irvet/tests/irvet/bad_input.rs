//! Bad input gets a clear message from every command, and untidy input the right result.

use crate::desk::{Desk, MISCOMPILED};

const COMMANDS: &[&str] = &[
    "opt FILE",
    "opt -p attributor FILE",
    "run FILE",
    "check FILE good.ll",
    "check good.ll FILE",
    "check -p attributor FILE",
    "check -p attributor --llvm FILE",
    "compare -p attributor FILE",
    "reduce --test /bin/true FILE",
    "reduce -p attributor FILE",
    "fuzz --cases 1 --mutate FILE",
    "gen --mutate FILE",
];

/// Runs irvet with 2 GB of address space and little time.
fn confined(desk: &Desk, args: &str) -> crate::desk::Ran {
    let ran = desk.shell(&format!("ulimit -v 2000000; timeout 60 irvet {args}"));
    assert!(
        !ran.stderr.contains("panicked") && !ran.stdout.contains("irvet's oracle failed"),
        "{args}: {ran:?}"
    );
    ran
}

#[test]
fn a_bad_module_is_named_with_its_cause() {
    let desk = Desk::new();
    desk.write("good.ll", MISCOMPILED);
    desk.write("truncated.ll", &MISCOMPILED[..90]);
    desk.write("binary.ll", [0x7f, b'E', b'L', b'F', 0, 0xff, 0xfe, 1]);
    desk.write("invalid.ll", "define i8 @f() {\n  %a = add i8 %a, 1\n  ret i8 %a\n}\n");
    desk.write(
        "deep.ll",
        format!("@g = external global {}i8{}\n", "{".repeat(100_000), "}".repeat(100_000)),
    );
    desk.write("wide.ll", b"\xff\xfe;\0\n\0");
    for (file, cause) in [
        ("wide.ll", "UTF-16"),
        ("truncated.ll", "truncated.ll:4:"),
        ("binary.ll", "binary.ll"),
        ("invalid.ll", "invalid.ll:2:"),
        ("deep.ll", "deep.ll:1:"),
        ("missing.ll", "cannot read missing.ll"),
    ] {
        for command in COMMANDS {
            let ran = confined(&desk, &command.replace("FILE", file)).expect(2).saying(cause);
            assert!(ran.stderr.len() < 2000, "{}", ran.stderr);
        }
    }
}

#[test]
fn bitcode_folders_and_empty_files_are_told_apart() {
    let desk = Desk::new();
    desk.write("good.ll", MISCOMPILED);
    desk.write("empty.ll", "");
    desk.shell("opt-22 good.ll -o good.bc && mkdir folder").expect(0);
    for command in COMMANDS {
        if !command.starts_with("reduce") {
            confined(&desk, &command.replace("FILE", "good.bc")).expect(2).saying("bitcode");
        }
        confined(&desk, &command.replace("FILE", "folder")).expect(2);
    }
    confined(&desk, "opt empty.ll").expect(0);
    confined(&desk, "run empty.ll").expect(125).saying("main");
    confined(&desk, "check -p attributor empty.ll").expect(3).saying("inconclusive");
    confined(&desk, "check empty.ll").expect(2).saying("@src and @tgt");
    confined(&desk, "replay folder").expect(2).saying("no finding");
    confined(&desk, "report folder -o merged").expect(2).saying("no campaign");
    confined(&desk, "fuzz --known nowhere").expect(2).saying("nowhere");
    confined(&desk, "fuzz --known good.ll").expect(2).saying("good.ll: Not a directory");
    confined(&desk, "compare -p attributor empty.ll").expect(3);
    confined(&desk, "triage --target parser folder").expect(2).saying("folder");
}

#[test]
fn huge_objects_get_a_verdict() {
    let desk = Desk::new();
    let main =
        |line| format!("define i32 @main() {{\n  {line}\n  store i8 1, ptr %p\n  ret i32 0\n}}\n");
    desk.write("stack.ll", main("%p = alloca [1000000000000 x i8]"));
    desk.write(
        "global.ll",
        format!(
            "@g = global [1000000000000 x i64] zeroinitializer\n{}",
            main("%p = getelementptr i8, ptr @g, i64 1")
        ),
    );
    for file in ["stack.ll", "global.ll"] {
        confined(&desk, &format!("opt -p attributor {file}")).expect(0);
        assert!(matches!(confined(&desk, &format!("run {file}")).status, 0 | 125));
        assert!(matches!(confined(&desk, &format!("check -p attributor {file}")).status, 0 | 3));
    }
}

#[test]
fn a_bad_subject_is_refused_before_anything_is_written() {
    let desk = Desk::new();
    desk.write("good.ll", MISCOMPILED);
    for command in ["fuzz", "check good.ll", "opt good.ll"] {
        let run = |options| confined(&desk, &format!("{command} {options}")).expect(2);
        run("-p nonesuch").saying("irvet has no pass `nonesuch`");
        run("-p nonesuch --llvm").saying("unknown pass name 'nonesuch'");
        run("-p nonesuch --opt opt-22").saying("unknown pass name 'nonesuch'");
        run("-p 'attributor<nonesuch>'").saying("nonesuch");
        run("-p 'function(sroa'").saying("expected `)`");
        run("-p verify --opt no/opt").saying("cannot run no/opt");
        run("-p verify --opt /bin/true").saying("/bin/true");
    }
    desk.shell("cp $(which irvet) . && PATH=/usr/bin ./irvet fuzz --llvm")
        .expect(2)
        .saying("cargo install");
    assert!(!desk.path("irvet-findings").exists());
}

#[test]
fn untidy_files_give_the_same_result() {
    let desk = Desk::new();
    let results = |contents: &[u8]| {
        desk.write("input.ll", contents);
        ["opt input.ll", "check -p attributor --llvm input.ll"]
            .map(|command| desk.irvet(command).stdout)
    };
    let clean = results(MISCOMPILED.as_bytes());
    assert!(clean[1].contains("miscompilation"));
    assert_eq!(results(MISCOMPILED.replace('\n', "\r\n").as_bytes()), clean);
    assert_eq!(results(format!("\u{feff}{MISCOMPILED}").as_bytes()), clean);
    assert_eq!(results(MISCOMPILED.trim_end().as_bytes()), clean);
    assert_eq!(results(&[b"; caf\xe9\n", MISCOMPILED.as_bytes()].concat()), clean);
}

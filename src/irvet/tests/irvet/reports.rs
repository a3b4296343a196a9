//! What is written about a finding.

use irvet::Finding;
use irvet_testing::in_workspace;

use crate::desk::{Desk, MISCOMPILED};

#[test]
fn a_report_is_ready_for_the_tracker() {
    let desk = Desk::new();
    desk.write("input.ll", MISCOMPILED);
    let folder = desk
        .irvet("check -p attributor --llvm input.ll -o found --json")
        .expect(1)
        .findings("dir")
        .remove(0);
    let report = desk.read(&format!("{folder}/report.md"));
    let version = report.split("LLVM ").nth(1).and_then(|rest| rest.split(',').next()).unwrap();
    insta::assert_snapshot!(report.replace(version, "22"));
    let native = report.split("```sh\n").nth(2).and_then(|rest| rest.split("```").next()).unwrap();
    let printed = desk.shell(&format!("cd {folder}\n{native}")).expect(0).stdout;
    assert!(
        matches!(printed.lines().collect::<Vec<_>>()[..], [before, after] if before != after && before.len() == after.len()),
        "{printed}"
    );
    let commands: Vec<&str> =
        report.split("```sh\n").skip(1).filter_map(|block| block.lines().next()).collect();
    desk.shell(&format!("cd {folder} && {}", commands[0])).expect(0).saying("nonnull");
    desk.shell(&format!("cd {folder} && {}", commands[commands.len() - 1])).expect(1);
}

/// No plain program can show these: one needs a loader to fill a global, and one a volatile access.
#[test]
fn a_difference_that_no_output_shows_gets_no_driver() {
    for source in [
        "@g = internal externally_initialized global float 0.0
         define i32 @get() {\n  %v = load i32, ptr @g\n  ret i32 %v\n}\n",
        "define void @poll() {\n  %v = load volatile i32, ptr null\n  ret void\n}
         define void @wait() {\n  call void @poll()\n  ret void\n}\n",
    ] {
        let desk = Desk::new();
        desk.write("input.ll", source);
        desk.irvet("check -p attributor --llvm input.ll -o found").expect(1);
        assert_eq!(desk.shell("find found -name driver.ll").expect(0).stdout, "", "{source}");
    }
}

/// An `opt` that changes nothing stands for one in which the fault is fixed.
#[test]
fn each_lit_test_fails_now_and_passes_once_the_fault_is_gone() {
    let desk = Desk::new();
    for (folder, finding) in Finding::load_all(&in_workspace("corpus/found")).unwrap() {
        let (pipeline, source) = (finding.trial.unwrap().pipeline, folder.join("src.ll"));
        desk.irvet(&format!(
            "check -p '{pipeline}' --llvm --seed {} {} -o found",
            finding.oracle_seed,
            source.display()
        ))
        .expect(1);
    }
    let findings = Finding::load_all(&desk.path("found")).unwrap();
    let tests: Vec<(String, String)> = findings
        .iter()
        .filter(|(_, finding)| finding.kind != irvet::finding::Kind::Hang)
        .filter_map(|(_, finding)| {
            Some((
                finding.folder_name(),
                finding.files().into_iter().find(|(name, _)| *name == "test.ll")?.1,
            ))
        })
        .collect();
    assert!(
        tests.len() * 10 >= findings.len() * 9,
        "{} tests for {} findings",
        tests.len(),
        findings.len()
    );
    for (name, test) in tests {
        desk.write("test.ll", &test);
        let run = test
            .lines()
            .next()
            .unwrap()
            .strip_prefix("; RUN: opt ")
            .unwrap()
            .replace("%s", "test.ll")
            .replace("FileCheck", "FileCheck-22");
        let now = desk.shell(&format!("LLVM_DISABLE_SYMBOLIZATION=1 opt-22 {run}"));
        assert!(now.status != 0 && now.status != 2, "{name}\n{test}\n{now:?}");
        let fixed = desk.shell(&format!("opt-22 {}", run.split_once(' ').unwrap().1));
        assert_eq!(fixed.status, 0, "{name}\n{test}\n{}", fixed.stderr);
    }
}

#[test]
fn a_modules_names_and_a_subjects_words_stay_text() {
    let desk = Desk::new();
    let words = r#"LLVM ERROR: <script>alert()</script> ]]> & $(touch owned) \033[2J"#;
    desk.script(
        "my opt",
        &format!("grep -q ret || exec opt-22 \"$@\"\nprintf '{words}\\n```\\n' >&2; exit 3"),
    );
    let ran = desk
        .irvet("fuzz -p verify --opt './my opt' --cases 1 --size 3 --junit junit.xml")
        .expect(1);
    assert!(!ran.stdout.contains('\x1b'));
    for page in ["irvet-findings/index.html", "junit.xml"] {
        assert!(
            desk.read(page).contains("alert()") && !desk.read(page).contains("<script"),
            "{page}"
        );
    }
    assert!(!desk.read("junit.xml").contains('\x1b'));
    let report = desk.shell("cat irvet-findings/*/report.md").stdout;
    assert!(report.contains("\n````text\n"), "{report}");
    let command = report.split("```sh\n").nth(1).and_then(|block| block.lines().next()).unwrap();
    desk.shell(&format!("cd irvet-findings/*/ && {command} < src.ll")).expect(3).saying("alert()");
}

#[test]
fn a_rule_is_quoted_once_and_its_keywords_are_code() {
    let desk = Desk::new();
    desk.write("before.ll", "define void @f(ptr %p) {\n  ret void\n}\n");
    desk.write("after.ll", "define void @f(ptr noundef %p) {\n  ret void\n}\n");
    desk.irvet("check before.ll after.ll -o found").expect(1);
    let report = desk.shell("cat found/*/report.md").stdout;
    assert_eq!(report.matches("LangRef, ").count(), 1, "{report}");
    assert!(report.contains("\n`noundef` on parameter `%p`"), "{report}");
}

/// These files were written by the first release. They stay as they are.
#[test]
fn every_stored_format_still_opens() {
    let (desk, fixture) = (Desk::new(), in_workspace("src/irvet/tests/stored/format-1"));
    let merged = desk.irvet(&format!("report {} -o merged --json", fixture.display())).expect(1);
    assert_eq!(
        (merged.json()["cases"].as_u64(), merged.findings("signature").len()),
        (Some(12), 2)
    );
    desk.irvet("replay --llvm merged").expect(1).saying("2 still failing");
    desk.shell("sed -i 's/\"format\": 1/\"format\": 99/' merged/*/finding.json").expect(0);
    desk.irvet("replay merged").expect(2).saying("later release");
}

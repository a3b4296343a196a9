//! Every `irvet` command in the manual, the workflows and `--help` runs, and every link leads
//! somewhere.

use std::fs;
use std::path::PathBuf;

use irvet_testing::in_workspace;

use crate::desk::{CRASHING, Desk, MISCOMPILED};

fn pages() -> Vec<PathBuf> {
    let manual = fs::read_dir(in_workspace("docs")).unwrap().map(|entry| entry.unwrap().path());
    manual.chain([in_workspace("README.md")]).collect()
}

/// A folder with what the examples take for granted.
fn furnished() -> Desk {
    let desk = Desk::new();
    let program = "define i32 @main() {\n  ret i32 0\n}\n";
    for name in [
        "input",
        "old",
        "before",
        "after",
        "llvm/test/Transforms/FunctionAttrs/a",
        "llvm/test/Transforms/Attributor/a",
        "corpus/false-facts/a",
    ] {
        desk.write(&format!("{name}.ll"), MISCOMPILED);
    }
    desk.script("interesting.sh", r#"grep -q icmp "$1""#);
    desk.write("crash.ll", CRASHING);
    desk.write("program.ll", program);
    desk.write("pair.ll", program.replace("main", "src") + &program.replace("main", "tgt"));
    desk.write("fuzz/artifacts/attributor/crash-0", "any bytes");
    desk.shell(&format!(
        "mkdir -p build/bin corpus ~/.local/share/bash-completion/completions \
         && ln -s $(which opt-22) build/bin/opt \
         && cp -r {fixture} corpus/found && cp -r {fixture} irvet-findings \
         && cp -r {fixture} shard-0 && cp -r {fixture} shard-1",
        fixture = in_workspace("src/irvet/tests/stored/format-1").display()
    ))
    .expect(0);
    desk
}

/// Runs `line`, with a campaign cut down to one small case.
fn run(desk: &Desk, line: &str, place: &str) {
    let mut words: Vec<&str> = line.split(" #").next().unwrap().split_whitespace().collect();
    if words.starts_with(&["irvet", "fuzz"]) {
        for option in ["--cases", "--size"] {
            words.iter().position(|&word| word == option).map(|at| words.drain(at..at + 2));
        }
        words.splice(2..2, ["--cases", "1", "--size", "4"]);
    }
    let ran = desk.shell(&words.join(" "));
    assert!(matches!(ran.status, 0 | 1 | 3), "{place}: {line}\n{}", ran.stderr);
}

#[test]
fn each_command_in_the_manual_runs() {
    let mut count = 0;
    for page in pages() {
        let (desk, text) = (furnished(), fs::read_to_string(&page).unwrap().replace("\\\n", ""));
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        for line in
            blocks.flat_map(str::lines).map(|line| line.replace("cargo run --release --", "irvet"))
        {
            // ci/test-install and ci/bench run the lines that build or measure.
            if !["cargo ", "ci/", "#"].iter().any(|start| line.starts_with(start))
                && !line.is_empty()
            {
                run(&desk, &line, &page.display().to_string());
                count += 1;
            }
        }
    }
    assert!(count > 20, "{count}");
}

#[test]
fn each_command_in_the_workflows_runs() {
    let (desk, mut count) = (furnished(), 0);
    desk.shell(
        "ln -s build/bin/opt opt-baseline && cp -r shard-0 known-faults && mv shard-1 shards",
    )
    .expect(0);
    for workflow in fs::read_dir(in_workspace("ci/workflows")).unwrap() {
        let path = workflow.unwrap().path();
        let text = fs::read_to_string(&path).unwrap().replace("\\\n", "");
        let text = text.replace("$GITHUB_RUN_NUMBER", "1").replace("$SHARD", "0");
        let lines = text.lines().map(|line| line.trim_start().trim_start_matches("run: "));
        for line in lines.filter(|line| line.starts_with("irvet ")) {
            run(&desk, line.split(" || ").next().unwrap(), &path.display().to_string());
            count += 1;
        }
    }
    assert!(count >= 3, "{count}");
}

#[test]
fn each_command_has_examples_that_run() {
    let desk = furnished();
    let help = desk.irvet("--help").expect(0).stdout;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    for command in listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
    {
        let help = desk.irvet(&format!("{command} --help")).expect(0).saying("Examples:").stdout;
        help.split("Examples:\n")
            .nth(1)
            .unwrap()
            .lines()
            .take_while(|line| !line.is_empty())
            .for_each(|line| run(&desk, line, command));
    }
}

#[test]
fn each_link_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.contains("://")) {
            assert!(page.parent().unwrap().join(link).exists(), "{}: {link}", page.display());
        }
    }
}

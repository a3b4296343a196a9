//! Whole C and C++ programs, which exercise the library.

use std::path::Path;
use std::process::Command;

use irvet_interp::{Limits, Process, run_main};
use irvet_testing::{in_workspace, run_tool};

/// The standard output of a module, and its exit status or the first line of irvet's report.
fn interpret(ir: &str, mut input: &[u8]) -> (String, String) {
    let module = irvet_ir::read(ir).expect("clang's output is valid");
    let (mut stdout, stderr) = (Vec::new(), &mut Vec::new());
    let (args, limits) = (&[b"program".to_vec()], Limits::default());
    let process = Process { args, stdin: &mut input, stdout: &mut stdout, stderr, limits };
    let end = match run_main(&module, process) {
        Ok(status) => format!("exit status: {status}"),
        Err(stopped) => stopped.stop.to_string(),
    };
    (stdout.escape_ascii().to_string().replace("\\n", "\n"), end)
}

/// Holds a program to its native behaviour, with its own source as its input.
fn matches_native(name: &str, levels: &[&str]) {
    let path = in_workspace("oracles/interp/tests/programs").join(name);
    let (compiler, language) = if name.ends_with(".c") {
        ("clang-22", "-std=gnu17")
    } else {
        ("clang++-22", "-std=gnu++20")
    };
    let text = |path: &Path| path.to_str().expect("the path is text").to_owned();
    let folder = tempfile::tempdir().unwrap();
    let (source, binary) = (text(&path), text(&folder.path().join("native")));
    run_tool(compiler, &["-w", language, &source, "-lm", "-o", &binary], "").unwrap();
    let native = Command::new(binary).stdin(std::fs::File::open(&path).unwrap()).output().unwrap();
    let expected = native.stdout.escape_ascii().to_string().replace("\\n", "\n");
    for level in levels {
        let ir = run_tool(
            compiler,
            &["-w", language, level, "-S", "-emit-llvm", &source, "-o", "-"],
            "",
        );
        let (output, end) = interpret(&ir.unwrap(), &std::fs::read(&path).unwrap());
        assert_eq!(end, native.status.to_string(), "{name} {level}");
        for (ours, theirs) in output.split('\n').zip(expected.split('\n')) {
            assert_eq!(ours, theirs, "{name} {level}");
        }
        assert_eq!(output.len(), expected.len(), "{name} {level}");
    }
}

macro_rules! programs {
    ($($name:ident $extension:literal,)*) => {$(
        #[test]
        fn $name() {
            matches_native(concat!(stringify!($name), $extension), &["-O0", "-O2"]);
        }
    )*};
}

programs! {
    classes ".cpp",
    containers ".cpp",
    control ".c",
    formats ".c",
    numbers ".c",
    streams ".c",
    strings ".c",
}

/// Each line of the file is the body of a `main`, and after `// ` how its run must end.
#[test]
fn misuses_are_stopped() {
    const HEADERS: [&str; 5] = ["assert.h", "setjmp.h", "stdio.h", "stdlib.h", "string.h"];
    let includes = HEADERS.map(|header| format!("#include <{header}>\n")).concat();
    for line in include_str!("misuses.txt").lines() {
        let (body, expected) = line.split_once(" // ").expect("each line has its expectation");
        let (outer, body) = body.split_once(" main: ").unwrap_or(("", body));
        let source = format!("{includes}{outer}\nint main(void) {{ {body} }}");
        let args = ["-w", "-fno-builtin", "-S", "-emit-llvm", "-xc", "-", "-o", "-"];
        let ir = run_tool("clang-22", &args, source).unwrap();
        assert_eq!(interpret(&ir, b"some input\n").1, expected, "{line}");
    }
}

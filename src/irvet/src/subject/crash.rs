//! Telling one crash from another.

use std::cell::{Cell, RefCell};
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitStatus;
use std::sync::Once;

/// How much of a log a report shows.
const LOG_LINES: usize = 40;
const LOG_COLUMNS: usize = 200;

/// LLVM prints at most this many frames, and only runaway recursion gets there.
const FULL_STACK: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    /// The same for each module that crashes for the same reason: the assertion or fatal error,
    /// or else the top frames.
    pub cause: String,
    /// The pass that was running, if the subject said.
    pub pass: Option<String>,
    pub log: String,
}

impl Crash {
    pub(crate) fn with_cause(cause: &str) -> Self {
        Self { cause: cause.to_owned(), pass: None, log: String::new() }
    }

    /// Reads what LLVM printed as it died, with symbolization off.
    pub(crate) fn from_log(status: ExitStatus, log: &str) -> Self {
        let ending = || match status.signal() {
            Some(signal) => format!("signal {signal}"),
            None => format!("exit status {}", status.code().unwrap_or_default()),
        };
        let cause =
            log.lines().find_map(message).or_else(|| top_frames(log)).unwrap_or_else(ending);
        let pass =
            log.rsplit_once("Running pass \"").and_then(|(_, rest)| rest.split(['"', '<']).next());
        let lines: Vec<&str> = log.lines().collect();
        let dump = lines.iter().position(|line| line.starts_with("Stack dump"));
        let start =
            dump.map_or(lines.len().saturating_sub(LOG_LINES), |line| line.saturating_sub(8));
        let shown = lines[start..].iter().take(LOG_LINES);
        let log = shown.flat_map(|line| line.chars().take(LOG_COLUMNS).chain(['\n'])).collect();
        Self { cause, pass: pass.map(str::to_owned), log }
    }

    /// Runs `job`, and turns a panic into a crash without printing it.
    pub fn catch<T>(job: impl FnOnce() -> T) -> Result<T, Self> {
        thread_local! {
            static CATCHING: Cell<bool> = const { Cell::new(false) };
            static CAUGHT: RefCell<Option<Crash>> = const { RefCell::new(None) };
        }
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let others = panic::take_hook();
            panic::set_hook(Box::new(move |info| match info.location() {
                Some(place) if CATCHING.get() => {
                    let folders: Vec<&str> = place.file().rsplit('/').take(3).collect();
                    let file = folders.into_iter().rev().collect::<Vec<_>>().join("/");
                    let cause = format!("panic at {file}:{}", place.line());
                    CAUGHT.set(Some(Self { cause, pass: None, log: format!("{info}\n") }));
                }
                _ => others(info),
            }));
        });
        let outer = CATCHING.replace(true);
        let result = panic::catch_unwind(AssertUnwindSafe(job));
        CATCHING.set(outer);
        result.map_err(|_| CAUGHT.take().unwrap_or_else(|| Self::with_cause("panic")))
    }
}

/// The part of a line that says why LLVM gave up, without the paths and line numbers that differ
/// between builds.
fn message(line: &str) -> Option<String> {
    if let Some(start) = line.find("Assertion `").or_else(|| line.find("Assertion failed")) {
        return Some(line[start..].to_owned());
    }
    if let Some((_, place)) = line.split_once("UNREACHABLE executed") {
        let file = place.rsplit('/').next()?.split(':').next()?;
        return Some(format!("unreachable code in {}", file.trim()));
    }
    if line.contains("std::bad_alloc") || line.contains("out of memory") {
        return Some("out of memory".into());
    }
    Some(without_names(line.split_once("LLVM ERROR: ")?.1))
}

/// `text` without the names and numbers that vary from module to module.
pub(crate) fn without_names(text: &str) -> String {
    // irvet's verifier ends with the instruction at fault, and quotes names and types in backticks.
    let first_line = text.lines().flat_map(|line| line.split(", in `")).next().unwrap_or_default();
    let is_keyword =
        |quoted: &str| quoted.chars().all(|c| c.is_ascii_lowercase() || "_!.".contains(c));
    let parts = first_line
        .split('`')
        .enumerate()
        .filter(|&(index, part)| index % 2 == 0 || is_keyword(part));
    let is_plain = |word: &&str| {
        !word.starts_with(['\'', '"'])
            && !word.contains(|c: char| "%@".contains(c) || c.is_ascii_digit())
    };
    let words: Vec<&str> =
        parts.flat_map(|(_, part)| part.split_whitespace()).filter(is_plain).collect();
    words.join(" ").trim_end_matches(['!', '.', ':']).to_owned()
}

struct Frame<'log> {
    library: &'log str,
    address: &'log str,
    function: Option<&'log str>,
}

impl<'log> Frame<'log> {
    /// `4  libLLVM.so 0x00007f74517e7660 llvm::GlobalValue::isDeclaration() const + 0`
    fn parse(line: &'log str) -> Option<Self> {
        let mut words = line.split_whitespace();
        words.next()?.parse::<u32>().ok()?;
        let (library, address) = (words.next()?, words.next()?);
        let is_address = address.len() > 5 && address.starts_with("0x") && address.is_ascii();
        let function = line.split_once(address)?.1.trim().split(['(', '<', '+']).next();
        let function = function.map(str::trim).filter(|name| !name.is_empty());
        is_address.then_some(Self { library, address, function })
    }

    fn is_system(&self) -> bool {
        ["libc.", "libc-", "libpthread", "libsystem_"].iter().any(|l| self.library.starts_with(l))
    }

    /// Libraries load at page boundaries, so the last three digits of an address never vary.
    fn name(&self) -> String {
        match self.function {
            Some(function) => function.replace("llvm::", ""),
            None => format!("0x{}", &self.address[self.address.len() - 3..]),
        }
    }
}

fn top_frames(log: &str) -> Option<String> {
    let frames: Vec<Frame> = log.lines().filter_map(Frame::parse).collect();
    // LLVM's signal handler comes first, called by the C library.
    let below_handler = frames.iter().skip_while(|frame| !frame.is_system());
    let culprits = below_handler.skip_while(|frame| frame.is_system());
    if frames.len() >= FULL_STACK {
        // Where the stack ran out is chance. The cycle that filled it is not.
        let cycle =
            frames[FULL_STACK / 2..].iter().min_by_key(|f| (f.function.is_none(), f.name()));
        return Some(format!("stack overflow in {}", cycle?.name()));
    }
    let names: Vec<String> = culprits.take(2).map(Frame::name).collect();
    (!names.is_empty()).then(|| names.join(" called from "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(log: &str) -> String {
        Crash::from_log(ExitStatus::from_raw(11), log).cause
    }

    #[test]
    fn frames_name_a_crash_wherever_the_library_was_loaded() {
        let log = "Stack dump:\n\
            1.\tRunning pass \"sroa<modify-cfg>\" on function \"f\"\n\
            0  libLLVM.so 0x00007f74516b8786 llvm::sys::PrintStackTrace(llvm::raw_ostream&) + 54\n\
            1  libc.so.6  0x00007f744c25a050\n\
            2  libLLVM.so 0x00007f74517e7660 llvm::GlobalValue::isDeclaration() const + 0\n\
            3  libLLVM.so 0x00007f7452a00cbf\n\
            4  libLLVM.so 0x00007f74529b9c38\n";
        let crash = Crash::from_log(ExitStatus::from_raw(11), log);
        assert_eq!(crash.cause, "GlobalValue::isDeclaration called from 0xcbf");
        assert_eq!(crash.pass.as_deref(), Some("sroa"));
        assert_eq!(cause(&log.replace("7f745", "7e123")), crash.cause);
    }

    #[test]
    fn messages_lose_paths_and_names() {
        let assertion = "opt: /src/Value.cpp:52: void f(): Assertion `New && \"null\"' failed.";
        assert_eq!(cause(assertion), "Assertion `New && \"null\"' failed.");
        assert_eq!(cause("UNREACHABLE executed at /a/SCCP.cpp:7!"), "unreachable code in SCCP.cpp");
        assert_eq!(
            cause("LLVM ERROR: no fixpoint on 'f' after 1 round!"),
            "no fixpoint on after round"
        );
        assert_eq!(cause(""), "signal 11");
    }

    #[test]
    fn a_panic_is_named_by_its_place() {
        let crash = Crash::catch(|| panic!("over {}", 9000)).unwrap_err();
        assert!(crash.cause.starts_with("panic at src/subject/crash.rs:"), "{}", crash.cause);
        assert!(crash.log.contains("over 9000"));
    }
}

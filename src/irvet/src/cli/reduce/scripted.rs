//! `irvet reduce --test`: the search, and the checks that keep a bad script from misleading it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use irvet::Setup;
use irvet::bitcode::Converter;
use irvet::ir::Module;
use irvet::script::{Script, ScriptConfig};
use irvet_reduce::Options;

use super::session::{Judge, Session, encode};
use super::{Args, Input};

/// Without `--timeout`, a run may take this long, and ten times as long as on the input on top.
const BASE_TIME: Duration = Duration::from_secs(5);

/// How often the result is tested again, and how many runs vote once the script is known to waver.
const REPEATS: usize = 5;

/// How many earlier best modules are kept to go back to.
const HISTORY: usize = 32;

pub(super) fn reduce(
    program: &Path,
    input: &Input,
    args: &Args,
    setup: &Setup,
    options: &Options,
    session: &mut Session,
) -> Result<()> {
    let takes_bitcode = input.converter.is_some() || args.write_tmp_files_as_bitcode;
    let script = Script::new(ScriptConfig {
        program: program.to_owned(),
        args: args.test_arg.clone(),
        timeout: setup.subject.timeout,
        extension: if takes_bitcode { "bc" } else { "ll" },
        keeps_crash_reports: args.preserve_debug_environment,
        shows_output: args.verbose,
        stop: session.interrupted.clone(),
    })?;
    let mut judge = ScriptJudge {
        script,
        converter: takes_bitcode.then(|| super::converter(input, args)).transpose()?,
        jobs: args.jobs.get().into(),
        is_flaky: false,
        history: vec![input.module.clone()],
    };

    let started = Instant::now();
    judge.check_input(input, session)?;
    judge.script.config.timeout.get_or_insert(BASE_TIME + 10 * started.elapsed());
    session.keep(&input.module)?;
    if judge.accepts(&Module::new(input.module.cx.clone(), input.module.dialect))? {
        session.note(
            "warning: the test also accepts an empty module, so it may not check what you meant",
        );
    }
    session.tests = judge.script.runs;

    session.search(&mut judge, options)?;
    if !judge.is_flaky && !judge.always_accepts(session.best())? && !session.is_interrupted() {
        judge.turn_to_voting(session);
        judge.go_back(session)?;
        session.search(&mut judge, options)?;
    }
    session.tests = judge.script.runs;
    if let (count @ 1.., Some(limit)) = (judge.script.timeouts, judge.script.config.timeout) {
        session.note(&format!(
            "note: {count} of the tests were killed after {limit:.1?} (see --timeout)"
        ));
    }
    Ok(())
}

struct ScriptJudge {
    script: Script,
    converter: Option<Converter>,
    jobs: usize,
    is_flaky: bool,
    /// Some of the modules that have been the best, oldest first. The input always stays.
    history: Vec<Module>,
}

impl ScriptJudge {
    fn accepts(&mut self, module: &Module) -> Result<bool> {
        Ok(self.script.accepts(&encode(module, self.converter.as_ref())?)?)
    }

    fn always_accepts(&mut self, module: &Module) -> Result<bool> {
        for _ in 0..REPEATS {
            if !self.accepts(module)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn mostly_accepts(&mut self, module: &Module) -> Result<bool> {
        let (mut yes, mut no) = (0, 0);
        while yes.max(no) <= REPEATS / 2 {
            *(if self.accepts(module)? { &mut yes } else { &mut no }) += 1;
        }
        Ok(yes > no)
    }

    /// The module is tested as irvet prints it. The user's own file only explains a rejection.
    fn check_input(&mut self, input: &Input, session: &Session) -> Result<()> {
        if self.accepts(&input.module)? {
            return Ok(());
        }
        let path = input.path.display();
        ensure!(self.script.timeouts == 0, "the test did not finish on {path} within --timeout");
        let accepts_original = self.script.accepts(&input.bytes)?;
        if self.accepts(&input.module)? {
            self.turn_to_voting(session);
            return Ok(());
        }
        ensure!(!session.is_interrupted(), "interrupted before the test had accepted {path}");
        ensure!(
            !accepts_original,
            "the test accepts {path}, but not the same module as irvet prints it; it may depend on \
             comments, spacing, the numbers of values or an older spelling (see \
             `irvet opt {path}` and --dialect)"
        );
        bail!(
            "{path} is not interesting: the test must exit with 0 on it (--verbose shows what it prints)"
        )
    }

    fn turn_to_voting(&mut self, session: &Session) {
        self.is_flaky = true;
        session.note(&format!(
            "warning: the test is flaky: it gave one module two verdicts; from here on, a module \
             must pass most of {REPEATS} runs"
        ));
    }

    /// Returns to the latest best module that the script still vouches for.
    fn go_back(&mut self, session: &mut Session) -> Result<()> {
        while let Some(module) = self.history.last().cloned() {
            if self.history.len() == 1 || self.mostly_accepts(&module)? {
                return session.keep(&module);
            }
            self.history.pop();
        }
        Ok(())
    }
}

impl Judge for ScriptJudge {
    fn first_interesting(&mut self, candidates: &[Module]) -> Result<Option<usize>> {
        if self.is_flaky {
            return Ok(self.mostly_accepts(&candidates[0])?.then_some(0));
        }
        let files = candidates.iter().map(|candidate| encode(candidate, self.converter.as_ref()));
        Ok(self.script.first_accepted(files.collect::<Result<Vec<_>>>()?)?)
    }

    fn jobs(&self) -> usize {
        if self.is_flaky { 1 } else { self.jobs }
    }

    fn improved(&mut self, best: &Module) {
        if self.history.len() == HISTORY {
            self.history = std::mem::take(&mut self.history).into_iter().step_by(2).collect();
        }
        self.history.push(best.clone());
    }
}

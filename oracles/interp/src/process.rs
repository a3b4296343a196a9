//! Runs a whole program.

use std::io::{Read, Write};

use irvet_ir::{Module, TypeId};

use crate::builtins::Streams;
use crate::{Cell, Limits, Machine, Pause, Placement, Program, Role, Stop};

/// All that a program can see of its host.
pub struct Process<'a> {
    /// The first is the program's name.
    pub args: &'a [Vec<u8>],
    pub stdin: &'a mut dyn Read,
    pub stdout: &'a mut dyn Write,
    pub stderr: &'a mut dyn Write,
    pub limits: Limits,
}

/// The interpreter stopped a program that had not ended. It prints as a full report.
#[derive(Debug, thiserror::Error)]
#[error("{report}")]
pub struct Stopped {
    pub stop: Stop,
    report: String,
}

/// The status of a process that `SIGABRT` has ended, as a shell reports it.
const ABORTED: i32 = 134;

/// Runs the constructors, `main` and the destructors, with every check on. Gives the exit status.
pub fn run_main(module: &Module, process: Process) -> Result<i32, Stopped> {
    let program = Program::new(module, Role::Standalone, &Placement::new(module, module));
    let mut machine = Machine::new(&program, process.limits)
        .map_err(|stop| Stopped { report: stop.to_string(), stop })?;
    machine.system.streams =
        Some(Streams { stdin: process.stdin, stdout: process.stdout, stderr: process.stderr });
    let ended = match machine.start(process.args) {
        Ok(status) | Err(Stop::Exit(status)) => machine.finish().map(|()| status),
        Err(stop) => Err(stop),
    };
    match ended {
        Ok(status) | Err(Stop::Exit(status)) => Ok(status),
        Err(Stop::Abort) => Ok(ABORTED),
        Err(stop) => Err(Stopped { report: machine.report(&stop), stop }),
    }
}

impl Machine<'_> {
    /// Calls a function of the program and runs it to its end, which must need no outside world.
    pub(crate) fn call_through(
        &mut self,
        callee: Cell,
        args: &[Cell],
    ) -> Result<Option<Cell>, Stop> {
        self.call(callee, args)?;
        match self.run()? {
            Pause::Returned => Ok(self.result.first().copied()),
            Pause::Unwound => Err(Stop::unsupported("unwinding out of the program")),
            Pause::External => {
                let name = self.external_call()?.function.map(|id| self.module.show_global(id));
                Err(Stop::unsupported(format!("external function {}", name.unwrap_or_default())))
            }
        }
    }

    fn start(&mut self, args: &[Vec<u8>]) -> Result<i32, Stop> {
        let main = self.module.find("main").filter(|&id| self.module[id].body().is_some());
        let main = main.ok_or_else(|| Stop::unsupported("module without a definition of @main"))?;
        let word = i64::from(self.program.pointer_bits / 8);
        // The arguments, a null pointer, and an empty environment.
        let argv =
            self.allocate(&[Cell::int((args.len() as u64 + 2) * word as u64)], None, true)?;
        for (index, arg) in (0..).zip(args) {
            let text = self.allocate(&[Cell::int(arg.len() as u64 + 1)], None, true)?;
            self.write_plain(text, arg)?;
            self.store(argv.offset(index * word), TypeId::PTR, &[text])?;
        }
        let all = [Cell::int(args.len() as u64), argv, argv.offset((args.len() as i64 + 1) * word)];
        let params = &self.module.cx.signature(self.module.function(main).ty).params;
        if ![TypeId::I32, TypeId::PTR, TypeId::PTR].starts_with(params) {
            return Err(Stop::unsupported("@main with other parameters than C gives it"));
        }
        for constructor in self.listed_functions("llvm.global_ctors")? {
            self.call_through(constructor, &[])?;
        }
        let main = self.global(main)?;
        let status = self.call_through(main, &all[..params.len()])?;
        Ok(status.map_or(Ok(0), |status| self.require_number(status))? as i32)
    }

    fn finish(&mut self) -> Result<(), Stop> {
        while let Some(handler) = self.system.exit_handlers.pop() {
            self.call_through(handler, &[])?;
        }
        for destructor in self.listed_functions("llvm.global_dtors")?.into_iter().rev() {
            self.call_through(destructor, &[])?;
        }
        Ok(())
    }
}

//! Runs a whole program.

use std::io::{Read, Write};

use irvet_ir::{Linkage, Module, TypeId};

use crate::builtins::{Abrupt, Streams};
use crate::{Cell, Limits, Machine, ObjectKind, Placement, Program, Role, RunChoices, Stop};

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
    let stopped = |stop: Stop| Stopped { report: stop.to_string(), stop };
    let mut machine = Machine::new(&program, process.limits).map_err(stopped)?;
    // Only the library is linked in.
    let weak_is_null = module.globals().any(|(_, global)| global.linkage == Linkage::ExternWeak);
    machine.reset(&RunChoices { weak_is_null, ..RunChoices::default() }).map_err(stopped)?;
    machine.system.streams = Some(Streams::new(process.stdin, process.stdout, process.stderr));
    let stop =
        match machine.start(process.args).map_or_else(|end| end, |status| machine.exit(status)) {
            Abrupt::Stop(Stop::Exit(status)) => return Ok(status),
            Abrupt::Stop(Stop::Abort) => return Ok(ABORTED),
            Abrupt::Stop(stop) => machine.missing_variable(&stop).unwrap_or(stop),
            Abrupt::Leave(_) => Stop::unsupported("unwinding out of the program"),
        };
    Err(Stopped { report: machine.report(&stop), stop })
}

impl Machine<'_> {
    /// Runs the constructors and `main`, and gives its result.
    fn start(&mut self, args: &[Vec<u8>]) -> Result<i32, Abrupt> {
        let main = self.module.find("main").filter(|&id| self.module[id].body().is_some());
        let main = main.ok_or_else(|| Stop::unsupported("module without a definition of @main"))?;
        let params = &self.module.cx.signature(self.module.function(main).ty).params;
        if ![TypeId::I32, TypeId::PTR, TypeId::PTR].starts_with(params) {
            return Err(Stop::unsupported("@main with other parameters than C gives it").into());
        }
        self.provide_variables()?;
        let destructors = self.listed_functions("llvm.global_dtors")?;
        self.system.exit_handlers = destructors.into_iter().map(|it| (it, None)).collect();

        // The arguments, a null pointer, and an empty environment.
        let (count, word) = (args.len() as i64, self.word());
        let argv = self.allocate(((count + 2) * word) as u64, None, true)?;
        for (index, arg) in (0..).zip(args) {
            let text = self.new_string(arg)?;
            self.store_pointer(argv.offset(index * word), text)?;
        }
        let all = [Cell::int(count as u64), argv, argv.offset((count + 1) * word)];
        for constructor in self.listed_functions("llvm.global_ctors")? {
            self.call_back(constructor, &[])?;
        }
        let main = self.global(main)?;
        let status = self.call_back(main, &all[..params.len()])?;
        Ok(self.require_number(status)? as i32)
    }

    /// A fault on a variable that the module only declares is no fault of the program's.
    fn missing_variable(&self, stop: &Stop) -> Option<Stop> {
        let Stop::Undefined(fault) = stop else { return None };
        let object = self.object(fault.object?);
        let ObjectKind::Variable(id) = object.kind else { return None };
        let name = self.module.show_global(id);
        (!object.is_live()).then(|| Stop::unsupported(format!("external variable {name}")))
    }
}

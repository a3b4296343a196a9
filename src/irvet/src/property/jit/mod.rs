//! irvet's interpreter and LLVM's JIT compute the same.
//!
//! The module is made into a program that calls its functions and shows memory after each call.
//! Run as a source, it tells which calls are defined, and which bits LangRef leaves no choice in.
//! Those bits must be the same in machine code, and in the interpreter's other roles, each of which
//! takes other shortcuts.

mod closed;

use closed::Closed;
use irvet_interp::{Cell, Limits, Machine, Pause, Placement, Program, Role, Stop};
use irvet_ir::{GlobalId, Module};
use irvet_protocol::SHOW;

use crate::subject::{Execution, SubjectError};
use crate::{Examination, Fault, Pipeline, Tester};

/// Compiling takes far longer than running, so each module is called many times.
const CALLS: usize = 16;
const LIMITS: Limits = Limits { steps: 200_000, depth: 200, memory: 1 << 20 };

/// The bytes of each variable that a run has shown.
type Shown = Vec<Vec<Cell>>;

pub(super) fn examine(
    tester: &mut Tester,
    _: &Pipeline,
    module: &Module,
) -> Result<Examination, SubjectError> {
    let mut closed = Closed::new(&for_this_machine(tester, module)?, tester.oracle.seed, CALLS);
    let mut examination = Examination { runs: closed.calls.len() as u64, ..Examination::default() };
    // Each round drops the first call that the machine code could not be held to.
    let (program, main, expected) = loop {
        if closed.calls.is_empty() {
            return Ok(examination);
        }
        let (program, main) = closed.program();
        match interpret(&program, main, Role::Source) {
            (shown, Ok(())) => break (program, main, shown),
            (shown, Err(stop)) => {
                let failed = closed.showings().nth(shown.len()).map_or(0, |(call, _)| call);
                closed.calls.remove(failed);
                let reason = if let Stop::Undefined(_) = stop {
                    "source is undefined".into()
                } else {
                    stop.to_string()
                };
                examination.inconclusive.push((reason, 1));
            }
        }
    };

    let disagreement = |other: &str, kind: &str, detail: String| {
        let detail = format!("{detail}\n\n{program:#}");
        Ok(Examination::failed(Fault::disagreement(format!("{other} {kind}"), detail)))
    };
    let mut runs = Vec::new();
    for (name, role) in
        [("a target's run", Role::Target), ("a whole program's run", Role::Standalone)]
    {
        match interpret(&program, main, role) {
            (shown, Ok(())) => runs.push((name, shown)),
            (_, Err(stop)) => return disagreement(name, "stops", stop.to_string()),
        }
    }
    match tester.subject.execute(&program, main)? {
        Execution::Shown(shown) => {
            let cells =
                |bytes: Vec<u8>| bytes.into_iter().map(|byte| Cell::int(byte.into())).collect();
            runs.push(("LLVM's JIT", shown.into_iter().map(cells).collect()));
        }
        Execution::Failed(how) => return disagreement("LLVM's JIT", "stops", how),
        Execution::NotCompiled(why) => {
            return Ok(Examination::undecided(format!("LLVM's JIT: {why}")));
        }
    }
    for (name, shown) in runs {
        if let Some(difference) = first_difference(&closed, &expected, &shown) {
            return disagreement(name, "differs", difference);
        }
    }
    Ok(Examination { is_conclusive: true, defined_runs: closed.calls.len() as u64, ..examination })
}

/// `module` with the triple and data layout that the JIT will use.
fn for_this_machine(tester: &mut Tester, module: &Module) -> Result<Module, SubjectError> {
    let mut empty = Module::new(module.cx.clone(), module.dialect);
    empty.triple = Some(module.cx.symbol(format!("{}-unknown-linux-gnu", std::env::consts::ARCH)));
    let host = tester
        .subject
        .optimize(&empty, &Pipeline::verify())?
        .into_module()
        .map_err(SubjectError::Refused)?;
    let mut module = module.clone();
    (module.triple, module.layout) = (host.triple, host.layout);
    Ok(module)
}

fn interpret(module: &Module, main: GlobalId, role: Role) -> (Shown, Result<(), Stop>) {
    let program = Program::new(module, role, &Placement::new(module, module));
    let mut shown = Shown::new();
    let mut run = || {
        let mut machine = Machine::new(&program, LIMITS)?;
        let main = machine.global(main)?;
        machine.call(main, &[])?;
        loop {
            let pause = machine.run()?;
            // Native code has no devices, and could make each choice another way.
            let uses_device =
                machine.volatile_accesses().iter().any(|access| access.address.is_some());
            if uses_device && role == Role::Source || machine.decisions() > 0 {
                return Err(Stop::Undecided);
            } else if pause != Pause::External {
                return Ok(());
            }
            let call = machine.external_call()?;
            if call.function.is_none_or(|id| module.name(id) != SHOW) {
                return Err(Stop::unsupported("call of the outside"));
            }
            let bytes = machine.object(machine.object_of(call.cells[0])).bytes();
            shown.push((0..call.cells[1].bits as usize).map(|offset| bytes.byte(offset)).collect());
            machine.answer(&[])?;
        }
    };
    let end = run();
    (shown, end)
}

fn first_difference(closed: &Closed, expected: &Shown, found: &Shown) -> Option<String> {
    let agrees = |(expected, found): (&Cell, &Cell)| {
        let is_free = expected.is_poison() || expected.origin != Default::default();
        is_free || !found.is_poison() && (expected.bits ^ found.bits) & !expected.unknown == 0
    };
    if expected.len() != found.len() {
        return Some(format!("{} variables are shown, not {}", found.len(), expected.len()));
    }
    closed.showings().zip(expected.iter().zip(found)).find_map(|((call, variable), (expected, found))| {
        let offset = expected.iter().zip(found).position(|pair| !agrees(pair))?;
        Some(format!(
            "after call {} of {}, which is of {}, byte {offset} of {} is {:#04x}, but {:#04x} in a source's run",
            call + 1,
            closed.calls.len(),
            closed.module.show_global(closed.calls[call].function),
            closed.module.show_global(variable),
            found[offset].bits,
            expected[offset].bits,
        ))
    })
}

//! Tests of single operations and of reports, through the machine's public interface.

mod operations;
mod reports;

use irvet_interp::{Cell, Limits, Machine, Placement, Program, Role, Stop};
use irvet_ir::Module;

/// Calls `@f` with each list of arguments in turn. Gives each result, or the stop and its report.
fn call_each(
    module: &Module,
    role: Role,
    calls: &[Vec<Cell>],
) -> Vec<Result<Vec<Cell>, (Stop, String)>> {
    let program = Program::new(module, role, &Placement::new(module, module));
    let limits = Limits { steps: 100_000, depth: 100, memory: 1 << 20 };
    let mut machine = Machine::new(&program, limits).unwrap();
    let call = |args: &Vec<Cell>| {
        machine.reset(&Default::default()).unwrap();
        let function = machine.global(module.find("f").unwrap()).unwrap();
        match machine.call(function, args).and_then(|()| machine.run()) {
            Ok(_) => Ok(machine.result().to_vec()),
            Err(stop) => Err((stop.clone(), machine.report(&stop))),
        }
    };
    calls.iter().map(call).collect()
}

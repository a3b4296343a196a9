//! Ending the program.

use super::stdio::Stream;
use super::table::{Ignored, Pointer};
use super::{Abrupt, Builtin};
use crate::{Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "exit" (status: i64) -> () => Err(machine.exit(status as i32))?;
    "abort" () -> () => Err(machine.end_program(Stop::Abort))?;
};

pub(super) const HANDLERS: &[Builtin] = functions! { machine;
    "_exit _Exit" (status: i64) -> () => Err(machine.end_program(Stop::Exit(status as i32)))?;
    "atexit" (function: Pointer) -> i64 => machine.at_exit(function, None);
    "__cxa_atexit __cxa_thread_atexit" (function: Pointer, object: Pointer, _library: Ignored) -> i64 =>
        machine.at_exit(function, Some(object));
    "__assert_fail" (condition: Pointer, file: Pointer, line: u64, function: Pointer) -> () => {
        let [condition, file, function] = [condition, file, function].map(|text| machine.read_string(text));
        let place = format!(":{line}: ").into_bytes();
        let message = [&file?[..], &place, &function?, b": Assertion `", &condition?, b"' failed.\n"];
        Err(machine.abort_with(&message.concat()))?
    };
    "__stack_chk_fail" () -> () => Err(machine.end_program(Stop::Abort))?;
};

impl Machine<'_> {
    fn at_exit(&mut self, function: Pointer, argument: Option<Pointer>) -> i64 {
        self.system.exit_handlers.push((function, argument));
        0
    }

    /// Runs the exit handlers, and gives what ends the run.
    pub(crate) fn exit(&mut self, status: i32) -> Abrupt {
        while let Some((function, argument)) = self.system.exit_handlers.pop() {
            if let Err(abrupt) = self.call_back(function, argument.as_slice()) {
                return abrupt;
            }
        }
        self.end_program(Stop::Exit(status)).into()
    }

    pub(super) fn abort_with(&mut self, message: &[u8]) -> Stop {
        self.write_to(Stream::Error, message).err().unwrap_or_else(|| self.end_program(Stop::Abort))
    }
}

//! Ending the program, and its output.

use irvet_ir::attr::{MemoryLocation, ModRef};

use super::Builtin;
use crate::{Cell, Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = &[
    Builtin { name: "exit", signature: "v:i", run: exit },
    Builtin {
        name: "abort",
        signature: "v:",
        run: |machine, _| Err(machine.end_program(Stop::Abort)),
    },
    Builtin { name: "putchar", signature: "i:i", run: putchar },
    Builtin { name: "puts", signature: "i:p", run: puts },
];

fn exit(machine: &mut Machine, args: &[Cell]) -> Result<Cell, Stop> {
    let status = machine.require_number(args[0])? as i32;
    Err(machine.end_program(Stop::Exit(status)))
}

fn putchar(machine: &mut Machine, args: &[Cell]) -> Result<Cell, Stop> {
    let byte = machine.require_number(args[0])? as u8;
    machine.print(&[byte]).map(|()| Cell::int(byte.into()))
}

fn puts(machine: &mut Machine, args: &[Cell]) -> Result<Cell, Stop> {
    let mut line = machine.read_string(args[0], u64::MAX)?;
    line.push(b'\n');
    machine.print(&line).map(|()| Cell::int(line.len() as u64))
}

impl Machine<'_> {
    /// Writes to standard output.
    pub(crate) fn print(&mut self, text: &[u8]) -> Result<(), Stop> {
        self.touch(MemoryLocation::Inaccessible, ModRef::WRITE)?;
        self.note_progress();
        match &mut self.system.streams {
            Some(streams) => streams.stdout.write_all(text).map_err(|_| Stop::Abort),
            None => {
                self.system.transcript.extend_from_slice(text);
                Ok(())
            }
        }
    }
}

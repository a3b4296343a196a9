//! The functions of `<string.h>`.

use irvet_ir::TypeId;

use super::Builtin;
use crate::{Bytes, Cell, Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = &[
    Builtin { name: "memcpy", signature: "p:ppi", run: |machine, args| copy(machine, args, false) },
    Builtin { name: "memmove", signature: "p:ppi", run: |machine, args| copy(machine, args, true) },
    Builtin { name: "memset", signature: "p:pii", run: memset },
    Builtin { name: "memcmp", signature: "i:ppi", run: memcmp },
    Builtin { name: "bcmp", signature: "i:ppi", run: memcmp },
    Builtin {
        name: "strlen",
        signature: "i:p",
        run: |machine, args| Ok(Cell::int(machine.read_string(args[0], u64::MAX)?.len() as u64)),
    },
    Builtin {
        name: "strcmp",
        signature: "i:pp",
        run: |machine, args| compare_strings(machine, args, u64::MAX),
    },
    Builtin {
        name: "strncmp",
        signature: "i:ppi",
        run: |machine, args| {
            let limit = machine.require_number(args[2])?;
            compare_strings(machine, args, limit)
        },
    },
    Builtin { name: "ffs", signature: "i:i", run: ffs },
    Builtin { name: "ffsl", signature: "i:i", run: ffs },
    Builtin { name: "ffsll", signature: "i:i", run: ffs },
];

fn copy(machine: &mut Machine, args: &[Cell], may_overlap: bool) -> Result<Cell, Stop> {
    let len = machine.require_number(args[2])?;
    machine.copy(args[0], args[1], len, may_overlap).map(|()| args[0])
}

fn memset(machine: &mut Machine, args: &[Cell]) -> Result<Cell, Stop> {
    let (byte, len) = (machine.require_number(args[1])? & 0xff, machine.require_number(args[2])?);
    machine.fill(args[0], Cell::int(byte), len).map(|()| args[0])
}

fn memcmp(machine: &mut Machine, args: &[Cell]) -> Result<Cell, Stop> {
    let len = machine.require_number(args[2])?;
    let (mut left, mut right) = (Bytes::default(), Bytes::default());
    if len > 0 {
        machine.read(args[0], len, &mut left)?;
        machine.read(args[1], len, &mut right)?;
    }
    // LLVM may compare whole words, so a source must know every byte, even past a difference.
    let mut difference = None;
    for offset in 0..left.len() {
        let (a, b) =
            (machine.reveal_byte(left.byte(offset))?, machine.reveal_byte(right.byte(offset))?);
        if machine.role.is_source() && !(a.is_known() && b.is_known()) {
            return Ok(Cell::POISON);
        }
        difference = difference.or((a.bits != b.bits).then_some((a.bits, b.bits)));
    }
    Ok(difference.map_or(Cell::int(0), |(a, b)| machine.ordering(a, b)))
}

fn compare_strings(machine: &mut Machine, args: &[Cell], limit: u64) -> Result<Cell, Stop> {
    // LLVM may read a source's strings to their ends.
    if machine.role.is_source() {
        machine.read_string(args[0], limit)?;
        machine.read_string(args[1], limit)?;
    }
    for offset in (0..limit).map(|offset| offset as i64) {
        match (
            machine.read_char(args[0].offset(offset))?,
            machine.read_char(args[1].offset(offset))?,
        ) {
            (0, 0) => break,
            (a, b) if a != b => return Ok(machine.ordering(a.into(), b.into())),
            _ => {}
        }
    }
    Ok(Cell::int(0))
}

fn ffs(machine: &mut Machine, args: &[Cell]) -> Result<Cell, Stop> {
    let value = machine.require_number(args[0])?;
    Ok(Cell::int(if value == 0 { 0 } else { u64::from(value.trailing_zeros()) + 1 }))
}

impl Machine<'_> {
    fn read_char(&mut self, pointer: Cell) -> Result<u8, Stop> {
        self.steps += 1;
        let byte = self.load(pointer, TypeId::I8)?[0];
        Ok(self.require_number(byte)? as u8)
    }

    /// The bytes before the terminator, but at most `limit` of them.
    pub(crate) fn read_string(&mut self, pointer: Cell, limit: u64) -> Result<Vec<u8>, Stop> {
        let mut text = Vec::new();
        while (text.len() as u64) < limit {
            match self.read_char(pointer.offset(text.len() as i64))? {
                0 => break,
                byte => text.push(byte),
            }
        }
        Ok(text)
    }

    /// C fixes only the sign of a comparison's result. LLVM gives the difference, or else one.
    fn ordering(&mut self, a: u64, b: u64) -> Cell {
        let difference = a as i64 - b as i64;
        let is_unit = self.role.is_source() && difference.abs() > 1 && self.decide(false);
        Cell::int(if is_unit { difference.signum() } else { difference } as u64)
    }
}

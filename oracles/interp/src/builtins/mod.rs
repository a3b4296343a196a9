//! Library functions that the interpreter carries out itself.
//!
//! LLVM knows these by name: it folds calls of them and adds attributes to their declarations. A
//! declaration is built in if its name and signature are in one of the tables. Each function works
//! through checked accesses, so the attributes on its declaration and its calls are enforced.

mod heap;
mod program;
mod strings;

use std::io::{Read, Write};
use std::sync::LazyLock;

use irvet_ir::{AttrKind, AttrPosition, FloatKind, FnType, GlobalId, Module, Type};
use rustc_hash::FxHashSet;

use crate::lower::Contract;
use crate::value::low_bits;
use crate::{Cell, Cells, Machine, Program, Role, Stop};

pub(crate) struct Builtin {
    pub(crate) name: &'static str,
    /// `result:parameters`. `v` is void, `p` a pointer, `i` an integer of up to 64 bits, `f` a
    /// `float` and `d` a `double`. A final `.` stands for variable arguments.
    pub(crate) signature: &'static str,
    /// Takes a cell for each argument. The result is cut to the width of its type.
    pub(crate) run: fn(&mut Machine, &[Cell]) -> Result<Cell, Stop>,
}

const TABLES: &[&[Builtin]] = &[heap::FUNCTIONS, program::FUNCTIONS, strings::FUNCTIONS];

/// Whether LLVM 22 knows a library function by this name, and so may fold or rewrite its calls.
pub fn is_library_name(name: &[u8]) -> bool {
    static NAMES: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| {
        include_str!("library_names.txt").split_whitespace().map(str::as_bytes).collect()
    });
    NAMES.contains(name)
}

pub(crate) fn find(program: &Program, id: GlobalId) -> Option<&'static Builtin> {
    let module = program.module;
    let function = module.function(id);
    let attrs = &module.cx[function.attrs.get(AttrPosition::Function)];
    let (name, signature) = (module.name(id), module.cx.signature(function.ty));
    let is_enabled = !attrs.has(AttrKind::NoBuiltin) || program.role == Role::Standalone;
    let mut all = TABLES.iter().flat_map(|table| table.iter());
    let named = all.find(|builtin| {
        is_enabled && name == builtin.name && fits(module, builtin.signature, signature)
    });
    named.or_else(|| heap::described(module, function))
}

fn fits(module: &Module, pattern: &str, signature: &FnType) -> bool {
    let letter = |&ty| match module.cx[ty] {
        Type::Void => 'v',
        Type::Ptr(_) => 'p',
        Type::Int(..=64) => 'i',
        Type::Float(FloatKind::Float) => 'f',
        Type::Float(FloatKind::Double) => 'd',
        _ => '?',
    };
    let params = signature.params.iter().map(letter).chain(signature.variadic.then_some('.'));
    pattern.chars().eq([letter(&signature.ret), ':'].into_iter().chain(params))
}

/// The standard streams of a whole program.
#[expect(dead_code, reason = "no library function reads input or reports errors yet")]
pub(crate) struct Streams<'p> {
    pub(crate) stdin: &'p mut dyn Read,
    pub(crate) stdout: &'p mut dyn Write,
    pub(crate) stderr: &'p mut dyn Write,
}

/// The state of the library.
#[derive(Default)]
pub(crate) struct System<'p> {
    /// `None` in a source or target, whose output goes to the transcript.
    pub(crate) streams: Option<Streams<'p>>,
    pub(crate) transcript: Vec<u8>,
    /// The functions that `atexit` has registered.
    pub(crate) exit_handlers: Vec<Cell>,
}

impl System<'_> {
    pub(crate) fn reset(&mut self) {
        self.transcript.clear();
        self.exit_handlers.clear();
    }

    /// Every value that the library holds, which keeps its origin from being collected.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.exit_handlers.iter()
    }
}

impl Machine<'_> {
    pub(crate) fn fit_result(&self, result: Cell, contract: &Contract) -> Result<Cells, Stop> {
        if contract.result.cells.is_empty() {
            return Ok(Cells::new());
        }
        let mask = low_bits(self.program.lane_type(contract.result.ty)?.bits);
        Ok(Cells::from_slice(&[Cell {
            bits: result.bits & mask,
            unknown: result.unknown & mask,
            ..result
        }]))
    }
}

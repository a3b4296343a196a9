//! The C and C++ libraries, as far as the interpreter carries them out itself.
//!
//! A declaration is built in if its name and signature are in one of the tables. Each function
//! works through checked accesses, so the attributes on its declaration and its calls are enforced.
//! None touches the host's files, network, clock or environment: a program sees its three standard
//! streams and nothing else. Where C leaves a layout or a spelling open, glibc's is used.

#[macro_use]
mod table;

mod characters;
mod cxx;
mod digits;
mod format;
mod heap;
mod host;
mod jump;
mod math;
mod numerals;
mod objc;
mod program;
mod scan;
mod sort;
mod statics;
mod stdio;
mod strings;
mod text;
mod time;

use std::sync::LazyLock;

use irvet_ir::{AttrKind, AttrPosition, GlobalId};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use statics::variable_size;
pub(crate) use stdio::Streams;
pub(crate) use table::{Abrupt, Builtin};

use crate::{Cell, Program, Role};

/// What LLVM folds, or rewrites into one another. A source and its target use these too.
const COMPARABLE: &[&[Builtin]] = &[
    characters::FUNCTIONS,
    format::FUNCTIONS,
    heap::FUNCTIONS,
    math::FUNCTIONS,
    program::FUNCTIONS,
    strings::FUNCTIONS,
];

/// What only a whole program gets. To a source and its target, these are the outside world.
const STANDALONE: &[&[Builtin]] = &[
    characters::TABLES,
    cxx::containers::FUNCTIONS,
    cxx::exceptions::FUNCTIONS,
    cxx::objects::FUNCTIONS,
    cxx::ostream::FUNCTIONS,
    cxx::standard_errors::FUNCTIONS,
    heap::EXTENSIONS,
    host::FUNCTIONS,
    jump::FUNCTIONS,
    math::WITHOUT_INTRINSIC,
    objc::FUNCTIONS,
    program::HANDLERS,
    scan::FUNCTIONS,
    sort::FUNCTIONS,
    stdio::FUNCTIONS,
    strings::STATEFUL,
    time::FUNCTIONS,
];

/// Whether LLVM 22 knows a library function by this name, and so may fold or rewrite its calls.
pub fn is_library_name(name: &[u8]) -> bool {
    static NAMES: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| {
        include_str!("library_names.txt").split_whitespace().map(str::as_bytes).collect()
    });
    NAMES.contains(name)
}

type Index = FxHashMap<&'static [u8], &'static Builtin>;

fn index(tables: &[&'static [Builtin]]) -> Index {
    let builtins = tables.iter().copied().flatten();
    builtins
        .flat_map(|it| it.names.split_whitespace().map(move |name| (name.as_bytes(), it)))
        .collect()
}

pub(crate) fn find(program: &Program, id: GlobalId) -> Option<&'static Builtin> {
    static FOR_ALL: LazyLock<Index> = LazyLock::new(|| index(COMPARABLE));
    static FOR_PROGRAMS: LazyLock<Index> =
        LazyLock::new(|| index(&[COMPARABLE, STANDALONE].concat()));
    let module = program.module;
    let (function, name) = (module.function(id), &**module.name(id));
    let named = match program.role {
        Role::Standalone => FOR_PROGRAMS.get(name).copied().or_else(|| cxx::find(name)),
        _ if function.attrs.has(&module.cx, AttrPosition::Function, AttrKind::NoBuiltin) => None,
        _ => FOR_ALL.get(name).copied(),
    };
    named
        .filter(|builtin| builtin.fits(module, function.ty))
        .or_else(|| heap::described(module, function))
}

/// The state of the library.
#[derive(Default)]
pub(crate) struct System<'p> {
    /// `None` in a source or target, whose output goes to the transcript.
    pub(crate) streams: Option<Streams<'p>>,
    pub(crate) transcript: Vec<u8>,
    /// What is left to run at exit, last first: a function, and its argument if it takes one.
    pub(crate) exit_handlers: Vec<(Cell, Option<Cell>)>,
    /// Where the `longjmp` in progress is bound.
    pub(crate) jump: Option<jump::Landing>,
    statics: statics::Statics,
    exceptions: cxx::exceptions::Exceptions,
    random: host::Random,
    /// Where `strtok` goes on.
    next_token: Cell,
    /// The callbacks in progress, each of which takes some of the host's stack.
    callbacks: usize,
}

impl System<'_> {
    /// Every value that the library holds, which keeps its origin from being collected.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &Cell> {
        let handlers =
            self.exit_handlers.iter().flat_map(|(function, arg)| arg.iter().chain([function]));
        handlers.chain(self.exceptions.cells()).chain([&self.next_token])
    }
}

//! The objects that the library owns: `errno`, its tables and buffers, and its variables.

use irvet_ir::attr::{MemoryLocation, ModRef};
use rustc_hash::FxHashMap;

use super::Builtin;
use super::table::Pointer;
use crate::{Cell, Machine, NewObject, ObjectId, ObjectKind, Role, Stop, region};

/// The values of `errno`, as Linux numbers them.
#[derive(Clone, Copy)]
pub(super) enum Errno {
    NoSuchFile = 2,
    BadDescriptor = 9,
    OutOfMemory = 12,
    InvalidArgument = 22,
    IllegalSeek = 29,
    Domain = 33,
    Range = 34,
}

pub(super) fn describe_error(number: i64) -> String {
    let known = [
        (0, "Success"),
        (Errno::NoSuchFile as i64, "No such file or directory"),
        (Errno::BadDescriptor as i64, "Bad file descriptor"),
        (Errno::OutOfMemory as i64, "Cannot allocate memory"),
        (Errno::InvalidArgument as i64, "Invalid argument"),
        (Errno::IllegalSeek as i64, "Illegal seek"),
        (Errno::Domain as i64, "Numerical argument out of domain"),
        (Errno::Range as i64, "Numerical result out of range"),
    ];
    let found = known.iter().find(|entry| entry.0 == number);
    found.map_or_else(|| format!("Unknown error {number}"), |entry| entry.1.to_owned())
}

/// The size of a variable of the library, where its declaration says less.
pub(crate) fn variable_size(name: &[u8]) -> Option<u64> {
    // A `std::type_info` is declared as one pointer, and holds two.
    name.starts_with(b"_ZTI").then_some(16)
}

#[derive(Default)]
pub(super) struct Statics {
    by_name: FxHashMap<Vec<u8>, Pointer>,
    /// Functions that the module does not declare, but finds in a table of the library's.
    functions: FxHashMap<ObjectId, &'static Builtin>,
    used: u64,
}

impl Statics {
    pub(super) fn function(&self, object: ObjectId) -> Option<&'static Builtin> {
        self.functions.get(&object).copied()
    }
}

impl Machine<'_> {
    fn add_static(&mut self, kind: ObjectKind, size: u64) -> Result<Pointer, Stop> {
        let base = region::barely_aligned(region::OUTSIDE + self.system.statics.used, 16);
        self.system.statics.used = base + size - region::OUTSIDE;
        self.add_object(&NewObject::new(kind, size, 16), base, false)
    }

    /// The object called `name`. On its first use it is zeroed, and then passed to `prepare`.
    pub(super) fn static_object(
        &mut self,
        name: &[u8],
        size: u64,
        prepare: impl FnOnce(&mut Self, Pointer) -> Result<(), Stop>,
    ) -> Result<Pointer, Stop> {
        if let Some(&object) = self.system.statics.by_name.get(name) {
            return Ok(object);
        }
        let object = self.add_static(ObjectKind::Outside, size)?;
        self.system.statics.by_name.insert(name.to_vec(), object);
        prepare(self, object).map(|()| object)
    }

    pub(super) fn static_buffer(&mut self, name: &str, size: u64) -> Result<Pointer, Stop> {
        self.static_object(name.as_bytes(), size, |_, _| Ok(()))
    }

    pub(super) fn static_string(&mut self, text: &[u8]) -> Result<Pointer, Stop> {
        self.static_object(&[b"\"", text].concat(), text.len() as u64 + 1, |machine, object| {
            let id = machine.memory.object_of(object.origin);
            machine.memory.objects[id].bytes.put_plain(0, text);
            machine.set_constant(id);
            Ok(())
        })
    }

    pub(super) fn static_function(&mut self, builtin: &'static Builtin) -> Result<Pointer, Stop> {
        let function = self.add_static(ObjectKind::Function(None), 0)?;
        self.system.statics.functions.insert(self.memory.object_of(function.origin), builtin);
        Ok(function)
    }

    /// Sets the words of a new static object, from the first on.
    pub(super) fn initialize_words(&mut self, object: Pointer, words: &[Cell]) {
        for (index, &word) in (0..).zip(words) {
            self.initialize(object.offset(index * self.word()), self.word() as usize, word);
        }
    }

    pub(super) fn errno(&mut self) -> Result<Pointer, Stop> {
        self.static_buffer("errno", 4)
    }

    /// Gives `result`. A call that may not write `errno`, as under `-fno-math-errno`, does not.
    pub(super) fn fail<T>(&mut self, error: Errno, result: T) -> Result<T, Stop> {
        if self.role == Role::Standalone
            && self.forbids(MemoryLocation::Errno, ModRef::WRITE).is_none()
        {
            let errno = self.errno()?;
            self.initialize(errno, 4, Cell::int(error as u64));
        }
        Ok(result)
    }

    /// Sets up the variables that a whole program declares. Those that the library lacks are
    /// discarded, so that a use of one stops the run rather than reading zeros.
    pub(crate) fn provide_variables(&mut self) -> Result<(), Stop> {
        let module = self.module;
        for (id, global) in module.globals() {
            if global.as_variable().is_none()
                || !global.is_declaration()
                || self.globals[id] == ObjectId::NONE
            {
                continue;
            }
            let (name, variable) = (&**module.name(id), self.memory.start_of(self.globals[id]));
            let is_provided = matches!(name, b"__dso_handle" | b"__libc_single_threaded")
                || self.provide_stream(name, variable)?
                || self.provide_cxx_variable(name, variable)?;
            if !is_provided {
                self.discard(self.globals[id]);
            }
        }
        Ok(())
    }
}

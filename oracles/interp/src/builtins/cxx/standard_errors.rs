//! `std::exception` and the classes that the library derives from it.
//!
//! An object is a pointer to its table, followed in some classes by a pointer to its message.
//! Copies share the message, which is never freed.

use crate::builtins::format::Rest;
use crate::builtins::table::{Ignored, NULL, Pointer};
use crate::builtins::{Abrupt, Builtin};
use crate::{Machine, Stop};

#[derive(Clone, Copy)]
pub(super) struct ErrorClass {
    /// Mangled, as are the bases.
    name: &'static str,
    pub(super) base: Option<&'static str>,
    /// What `what` says, unless the object holds a message.
    fixed_message: Option<&'static str>,
}

const fn fixed(name: &'static str, base: &'static str, message: &'static str) -> ErrorClass {
    ErrorClass { name, base: Some(base), fixed_message: Some(message) }
}

const fn with_message(name: &'static str, base: &'static str) -> ErrorClass {
    ErrorClass { name, base: Some(base), fixed_message: None }
}

const EXCEPTION: &str = "St9exception";
const LOGIC_ERROR: &str = "St11logic_error";
const RUNTIME_ERROR: &str = "St13runtime_error";

const CLASSES: &[ErrorClass] = &[
    ErrorClass { name: EXCEPTION, base: None, fixed_message: Some("std::exception") },
    fixed("St9bad_alloc", EXCEPTION, "std::bad_alloc"),
    fixed("St20bad_array_new_length", "St9bad_alloc", "std::bad_array_new_length"),
    fixed("St8bad_cast", EXCEPTION, "std::bad_cast"),
    fixed("St10bad_typeid", EXCEPTION, "std::bad_typeid"),
    fixed("St17bad_function_call", EXCEPTION, "bad_function_call"),
    with_message(LOGIC_ERROR, EXCEPTION),
    with_message("St12domain_error", LOGIC_ERROR),
    with_message("St16invalid_argument", LOGIC_ERROR),
    with_message("St12length_error", LOGIC_ERROR),
    with_message("St12out_of_range", LOGIC_ERROR),
    with_message(RUNTIME_ERROR, EXCEPTION),
    with_message("St11range_error", RUNTIME_ERROR),
    with_message("St14overflow_error", RUNTIME_ERROR),
    with_message("St15underflow_error", RUNTIME_ERROR),
];

pub(super) fn class_called(name: &[u8]) -> Option<ErrorClass> {
    CLASSES.iter().copied().find(|class| class.name.as_bytes() == name)
}

/// The class of the member function `name`, and the rest of that name.
fn member(name: &str) -> Option<(ErrorClass, &str)> {
    let name = name.strip_prefix("_ZNK").or(name.strip_prefix("_ZN"))?;
    CLASSES.iter().find_map(|&class| Some((class, name.strip_prefix(class.name)?)))
}

/// Each is named by what follows the class in a mangled name. The first four make up the tables.
const MEMBERS: &[Builtin] = functions! { machine;
    "D1Ev D2Ev" (_object: Pointer) -> () => ();
    "D0Ev" (object: Pointer) -> () => machine.deallocate(object)?;
    "what-is-held" (object: Pointer) -> Pointer => machine.load_pointer(object.offset(machine.word()))?;
    "what-is-fixed" (object: Pointer) -> Pointer => {
        let vtable = machine.load_pointer(object)?;
        let ty = machine.load_pointer(vtable.offset(-machine.word()))?;
        let class = class_called(&machine.type_name(ty)?);
        machine.static_string(class.and_then(|class| class.fixed_message).unwrap_or_default().as_bytes())?
    };
    "4whatEv" (object: Pointer) -> Pointer => match machine.own_class().fixed_message {
        Some(message) => machine.static_string(message.as_bytes())?,
        None => machine.load_pointer(object.offset(machine.word()))?,
    };
    "C1EPKc C2EPKc" (object: Pointer, message: Pointer) -> () => {
        let message = machine.read_string(message)?;
        machine.construct_error(object, machine.own_class(), &message)?
    };
    "C1ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE C2ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
        (object: Pointer, string: Pointer) -> () => {
        let characters = machine.load_pointer(string)?;
        let message = machine.read_string(characters)?;
        machine.construct_error(object, machine.own_class(), &message)?
    };
    "C1ERKS_ C2ERKS_ C1EOS_ C2EOS_" (object: Pointer, other: Pointer) -> () => {
        let message = machine.load_pointer(other.offset(machine.word()))?;
        let message = machine.read_string(message)?;
        machine.construct_error(object, machine.own_class(), &message)?
    };
};

pub(in crate::builtins) const FUNCTIONS: &[Builtin] = functions! { machine;
    "_ZSt17__throw_bad_allocv _ZSt28__throw_bad_array_new_lengthv _ZSt16__throw_bad_castv _ZSt25__throw_bad_function_callv
     __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length" (_none: Ignored) -> () => Err(machine.throw_error(b"")?)?;
    "_ZSt19__throw_logic_errorPKc _ZSt20__throw_length_errorPKc _ZSt20__throw_out_of_rangePKc _ZSt20__throw_domain_errorPKc
     _ZSt24__throw_invalid_argumentPKc _ZSt21__throw_runtime_errorPKc _ZSt22__throw_overflow_errorPKc" (message: Pointer) -> () => {
        let message = machine.read_string(message)?;
        Err(machine.throw_error(&message)?)?
    };
    "_ZSt24__throw_out_of_range_fmtPKcz" (format: Pointer, rest: Rest) -> () => {
        let message = machine.format(format, rest.0)?;
        Err(machine.throw_error(&message)?)?
    };
};

pub(super) fn find(name: &str) -> Option<&'static Builtin> {
    let (_, rest) = member(name)?;
    MEMBERS.iter().find(|builtin| builtin.names.split_whitespace().any(|own| own == rest))
}

impl Machine<'_> {
    /// The class of the member function in progress.
    fn own_class(&self) -> ErrorClass {
        str::from_utf8(self.callee_name())
            .ok()
            .and_then(member)
            .map_or(CLASSES[0], |(class, _)| class)
    }

    pub(super) fn fill_error_vtable(
        &mut self,
        vtable: Pointer,
        class: ErrorClass,
    ) -> Result<(), Stop> {
        let what = &MEMBERS[2 + usize::from(class.fixed_message.is_some())];
        let [destroy, delete, what] =
            [&MEMBERS[0], &MEMBERS[1], what].map(|it| self.static_function(it));
        let ty = self.library_type(class.name.as_bytes())?;
        self.initialize_words(vtable, &[NULL, ty, destroy?, delete?, what?]);
        self.set_constant(self.object_of(vtable));
        Ok(())
    }

    fn construct_error(
        &mut self,
        object: Pointer,
        class: ErrorClass,
        message: &[u8],
    ) -> Result<(), Stop> {
        let (name, word) = (format!("_ZTV{}", class.name), self.word());
        let vtable = self.static_object(name.as_bytes(), 5 * word as u64, |machine, table| {
            machine.fill_error_vtable(table, class)
        })?;
        if class.fixed_message.is_none() {
            let message = self.static_string(message)?;
            self.store_pointer(object.offset(word), message)?;
        }
        self.store_pointer(object, vtable.offset(2 * word))
    }

    /// Throws the class that the function in progress has in its name.
    fn throw_error(&mut self, message: &[u8]) -> Result<Abrupt, Stop> {
        let name = String::from_utf8_lossy(self.callee_name());
        let plain =
            |class: &ErrorClass| class.name[2..].trim_start_matches(|c: char| c.is_ascii_digit());
        let class =
            CLASSES.iter().copied().find(|class| name.contains(plain(class))).unwrap_or(CLASSES[0]);
        let object = self.allocate(2 * self.word() as u64, None, false)?;
        self.construct_error(object, class, message)?;
        let ty = self.library_type(class.name.as_bytes())?;
        Ok(self.throw_new(object, ty, NULL))
    }
}

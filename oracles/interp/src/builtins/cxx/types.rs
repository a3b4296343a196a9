//! Run-time type information: which handler catches an exception, and `dynamic_cast`.
//!
//! Types are told apart by their mangled names. The description of a type that the library
//! defines has a name and nothing else.

use super::standard_errors;
use crate::builtins::table::{NULL, Pointer};
use crate::{Limit, Machine, ObjectKind, Stop};

/// No real class has more, and a description that the program has made up may have no end.
const MOST_BASES: usize = 4096;

/// An object, or one of its base classes.
struct Part {
    name: Vec<u8>,
    address: Pointer,
    is_public: bool,
}

/// The address of the one part called `name`, if some path to it is public.
fn unique<'a>(parts: impl Iterator<Item = &'a Part>, name: &[u8]) -> Option<Pointer> {
    let named: Vec<&Part> = parts.filter(|part| part.name == name).collect();
    let public = named.iter().find(|part| part.is_public)?;
    named.iter().all(|part| part.address.bits == public.address.bits).then_some(public.address)
}

/// The name of what a pointer type points to, and whether that is `const`.
fn pointee(name: &[u8]) -> Option<(&[u8], bool)> {
    let pointee = name.strip_prefix(b"P")?;
    Some(pointee.strip_prefix(b"K").map_or((pointee, false), |plain| (plain, true)))
}

impl Machine<'_> {
    pub(super) fn describe_library_type(&mut self, info: Pointer, name: &[u8]) -> Result<(), Stop> {
        let name = self.static_string(name)?;
        self.initialize_words(info, &[NULL, name]);
        self.set_constant(self.object_of(info));
        Ok(())
    }

    pub(super) fn library_type(&mut self, name: &[u8]) -> Result<Pointer, Stop> {
        self.static_object(&[b"_ZTI", name].concat(), 16, |machine, info| {
            machine.describe_library_type(info, name)
        })
    }

    pub(super) fn type_name(&mut self, info: Pointer) -> Result<Vec<u8>, Stop> {
        let name = self.load_pointer(info.offset(self.word()))?;
        self.read_string(name)
    }

    /// Whether the description `info` is itself of the runtime's class with this in its name.
    fn is_kind(&mut self, info: Pointer, kind: &str) -> Result<bool, Stop> {
        let vtable = self.load_pointer(info)?;
        let ObjectKind::Variable(id) = self.object(self.object_of(vtable)).kind else {
            return Ok(false);
        };
        Ok(bstr::ByteSlice::contains_str(&**self.module.name(id), kind))
    }

    /// The object of type `info` at `address`, and all its bases. A null address stays null.
    fn parts(&mut self, info: Pointer, address: Pointer) -> Result<Vec<Part>, Stop> {
        let (word, mut parts, mut pending) = (self.word(), Vec::new(), vec![(info, address, true)]);
        while let Some((info, address, is_public)) = pending.pop() {
            let name = self.type_name(info)?;
            if self.is_kind(info, "__si_class")? {
                pending.push((self.load_pointer(info.offset(2 * word))?, address, is_public));
            } else if self.is_kind(info, "__vmi_class")? {
                for index in 0..self.load_integer(info.offset(2 * word + 4), 4)? {
                    let entry = info.offset(2 * word + 8 + 2 * word * index);
                    let (base, flags) =
                        (self.load_pointer(entry)?, self.load_integer(entry.offset(word), word)?);
                    let offset = match flags & 1 {
                        _ if address == NULL => 0,
                        0 => flags >> 8,
                        // Of a virtual base, the object's table has the offset.
                        _ => {
                            let vtable = self.load_pointer(address)?;
                            self.load_integer(vtable.offset(flags >> 8), word)?
                        }
                    };
                    pending.push((base, address.offset(offset), is_public && flags & 2 != 0));
                }
            } else if let Some(base) =
                standard_errors::class_called(&name).and_then(|class| class.base)
            {
                pending.push((self.library_type(base.as_bytes())?, address, is_public));
            }
            parts.push(Part { name, address, is_public });
            if parts.len() > MOST_BASES {
                return Err(Stop::Limit(Limit::Depth));
            }
        }
        Ok(parts)
    }

    /// What a handler for the type `wanted` is given of `object`, if it catches it at all.
    pub(super) fn caught_as(
        &mut self,
        object: Pointer,
        thrown: Pointer,
        wanted: Pointer,
    ) -> Result<Option<Pointer>, Stop> {
        if self.is_null(wanted)? {
            return Ok(Some(object));
        }
        let (from, to) = (self.type_name(thrown)?, self.type_name(wanted)?);
        Ok(match (pointee(&from), pointee(&to)) {
            (None, Some(_)) => (from == b"Dn").then_some(NULL),
            (None, None) => unique(self.parts(thrown, object)?.iter(), &to),
            (Some(_), None) | (Some((_, true)), Some((_, false))) => None,
            (Some((from, _)), Some((to, _))) if from == to || to == b"v" => {
                Some(self.load_pointer(object)?)
            }
            (Some(_), Some((to, _))) if self.is_kind(thrown, "__pointer_type")? => {
                let (class, value) = (
                    self.load_pointer(thrown.offset(3 * self.word()))?,
                    self.load_pointer(object)?,
                );
                unique(self.parts(class, value)?.iter(), to)
            }
            _ => None,
        })
    }

    /// Casts down to the one `to` that `object` is a public base of, and otherwise across.
    pub(super) fn dynamic_cast(
        &mut self,
        object: Pointer,
        from: Pointer,
        to: Pointer,
    ) -> Result<Pointer, Stop> {
        let (word, vtable) = (self.word(), self.load_pointer(object)?);
        let whole = object.offset(self.load_integer(vtable.offset(-2 * word), word)?);
        let dynamic_type = self.load_pointer(vtable.offset(-word))?;
        let (parts, from_name, to_name) =
            (self.parts(dynamic_type, whole)?, self.type_name(from)?, self.type_name(to)?);
        let is_source = |part: &Part| {
            part.is_public && part.address.bits == object.bits && part.name == from_name
        };
        let mut holders = Vec::new();
        for part in parts.iter().filter(|part| part.name == to_name) {
            if self.parts(to, part.address)?.iter().any(is_source) {
                holders.push(Part {
                    name: to_name.clone(),
                    address: part.address,
                    is_public: true,
                });
            }
        }
        let across = || unique(parts.iter(), &to_name).filter(|_| parts.iter().any(is_source));
        Ok(unique(holders.iter(), &to_name).or_else(across).unwrap_or(NULL))
    }
}

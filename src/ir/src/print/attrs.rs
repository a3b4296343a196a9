//! Attributes and attribute groups.

use super::{Printer, Style};
use crate::attr::{CaptureParts, Captures, MemoryEffects, MemoryLocation, ModRef};
use crate::{Attr, AttrArg, AttrKind, AttrSetId, Dialect};

impl Printer<'_> {
    /// Each attribute that the dialect can spell, with a space before it. Leaving out the others
    /// only gives up a claim.
    #[inline]
    pub(super) fn attrs(&mut self, set: AttrSetId) {
        if set == AttrSetId::EMPTY {
            return;
        }
        for attr in self.cx[set].iter() {
            if self.can_spell(attr) {
                self.text(" ");
                self.attr(attr);
            }
        }
    }

    fn can_spell(&self, attr: &Attr) -> bool {
        attr.first_dialect() <= self.module.dialect || attr.arg == AttrArg::Captures(Captures::NONE)
    }

    pub(super) fn function_attrs(&mut self, set: AttrSetId) {
        if self.style != Style::Llvm {
            self.attrs(set);
        } else if self.cx[set].iter().any(|attr| self.can_spell(attr)) {
            let group = self.groups.number(set);
            self.list((" #", ""), [group], Self::number);
        }
    }

    pub(super) fn group_definitions(&mut self) {
        for (group, set) in std::mem::take(&mut self.groups.items).into_iter().enumerate() {
            self.list(("attributes #", " = {"), [group], Self::number);
            for attr in self.cx[set].iter() {
                match attr.arg {
                    _ if !self.can_spell(attr) => {}
                    AttrArg::Align(align) => {
                        self.word(attr.kind.keyword());
                        self.list(("=", ""), [align.bytes()], Self::number);
                    }
                    _ => self.list((" ", ""), [attr], Self::attr),
                }
            }
            self.text(" }\n");
        }
    }

    pub(super) fn attr(&mut self, attr: &Attr) {
        match attr.arg {
            AttrArg::None => self.text(attr.kind.keyword()),
            AttrArg::Align(align) if attr.kind == AttrKind::Align => {
                self.list(("align ", ""), [align.bytes()], Self::number)
            }
            AttrArg::Captures(Captures::NONE) if self.module.dialect < Dialect::LLVM_21 => {
                self.text("nocapture")
            }
            AttrArg::Keyed(key, value) if attr.kind == AttrKind::Unknown => {
                self.joined("", [key, value], Self::symbol)
            }
            AttrArg::Keyed(key, value) if self.cx[value].is_empty() => self.string(key),
            AttrArg::Keyed(key, value) => self.joined("=", [key, value], Self::string),
            _ => {
                self.text(attr.kind.keyword());
                self.list(("(", ")"), [&attr.arg], Self::attr_arg);
            }
        }
    }

    fn attr_arg(&mut self, arg: &AttrArg) {
        match *arg {
            AttrArg::None | AttrArg::Keyed(..) => {}
            AttrArg::Int(number) => self.number(number),
            AttrArg::Align(align) => self.number(align.bytes()),
            AttrArg::IntPair(first, second) => {
                self.joined(",", [first].into_iter().chain(second), Self::number)
            }
            AttrArg::Word(word) => self.symbol(word),
            AttrArg::Type(ty) => self.ty(ty),
            AttrArg::AllocKind(kinds) => {
                self.list(("\"", "\""), [kinds], |printer, kinds| printer.flag_names(",", kinds))
            }
            AttrArg::Captures(captures) => self.captures(captures),
            AttrArg::Memory(effects) => self.memory(effects.in_dialect(self.module.dialect)),
            AttrArg::FpClasses(classes) => self.flag_names(" ", classes),
            AttrArg::Range(ref range) => {
                self.list(("i", " "), [range.start.bits()], Self::number);
                self.joined(", ", [&range.start, &range.end], Self::int);
            }
            AttrArg::ByteRanges(ref ranges) => self.joined(", ", ranges, |printer, range| {
                printer.list(("(", ")"), [range.start, range.end], Self::number);
            }),
        }
    }

    fn captures(&mut self, Captures { other, ret }: Captures) {
        let shows_other = !other.is_empty() || other == ret;
        if shows_other {
            self.capture_parts(other);
        }
        if other != ret {
            self.text(if shows_other { ", ret: " } else { "ret: " });
            self.capture_parts(ret);
        }
    }

    fn capture_parts(&mut self, parts: CaptureParts) {
        if parts.is_empty() {
            return self.text("none");
        }
        let present = [CaptureParts::ADDRESS, CaptureParts::PROVENANCE].map(|whole| parts & whole);
        self.joined(", ", present.into_iter().filter(|part| !part.is_empty()), |printer, part| {
            printer.text(match part {
                CaptureParts::ADDRESS_IS_NULL => "address_is_null",
                CaptureParts::READ_PROVENANCE => "read_provenance",
                _ if CaptureParts::ADDRESS.contains(part) => "address",
                _ => "provenance",
            });
        });
    }

    fn memory(&mut self, effects: MemoryEffects) {
        let default = effects.get(MemoryLocation::Other);
        let shows_default = default != ModRef::empty() || effects == MemoryEffects::NONE;
        let exceptions =
            MemoryLocation::ALL.into_iter().filter(|&location| effects.get(location) != default);
        let locations =
            shows_default.then_some(MemoryLocation::Other).into_iter().chain(exceptions);
        self.joined(", ", locations, |printer, location| {
            if location != MemoryLocation::Other {
                printer.text(location.into());
                printer.text(": ");
            }
            printer.text(effects.get(location).keyword());
        });
    }
}

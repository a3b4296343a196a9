//! Attributes and attribute groups.
//!
//! Where an attribute can stand, a keyword that means nothing else is kept as an unknown
//! attribute, with the text in parentheses after it.

use smallvec::SmallVec;

use super::lexer::{Token, ascii, flag_named, invalid, number};
use super::{Parser, Result};
use crate::attr::{
    AllocKind, ArgSyntax, CaptureParts, Captures, FpClasses, IntRange, MemoryEffects,
    MemoryLocation, ModRef,
};
use crate::{
    Attr, AttrArg, AttrKind, AttrPosition, AttrSetId, Dialect, GlobalId, GlobalKind, InstId,
};

/// A mention of `#N`, which is applied once every group is defined.
pub(super) struct GroupUse {
    pub(super) global: GlobalId,
    /// The call inside `global`, if the group is not the global's own.
    pub(super) call: Option<InstId>,
    pub(super) group: u32,
}

pub(super) type GroupNumbers = SmallVec<[u32; 1]>;

impl Parser<'_> {
    /// The attributes before a return type.
    pub(super) fn return_attrs(&mut self) -> Result<AttrSetId> {
        self.value_attrs(|parser| parser.at_type() || parser.at.text == b"addrspace")
    }

    /// The attributes after the type of a parameter or an argument.
    pub(super) fn param_attrs(&mut self) -> Result<AttrSetId> {
        self.value_attrs(|parser| parser.at_constant_keyword() || parser.at_type())
    }

    #[inline]
    fn value_attrs(&mut self, ends: impl Fn(&Self) -> bool) -> Result<AttrSetId> {
        let (start, mut attrs) = (self.at.pos(), SmallVec::<[Attr; 4]>::new());
        loop {
            attrs.push(match self.at.token {
                Token::String => self.string_attr()?,
                Token::Word if let Some(kind) = AttrKind::from_keyword(self.at.word()) => {
                    self.known_attr(kind)?
                }
                Token::Word if self.at.text == b"nocapture" => {
                    self.at.advance();
                    self.spellings.saw_retired();
                    Attr::captures(Captures::NONE)
                }
                Token::Word if !ends(self) => self.unknown_attr()?,
                _ if attrs.is_empty() => return Ok(AttrSetId::EMPTY),
                _ => {
                    let known = self.attr_sets.entry(self.at.text_since(start));
                    return Ok(*known.or_insert_with(|| self.cx.attr_set(attrs)));
                }
            });
        }
    }

    /// The attributes after a parameter list or a variable, or inside a group.
    pub(super) fn function_attrs(&mut self, in_group: bool) -> Result<(AttrSetId, GroupNumbers)> {
        let (mut attrs, mut groups, mut old_memory) = (Vec::new(), GroupNumbers::new(), None);
        loop {
            let (pos, word) = (self.at.pos(), self.at.word());
            match self.at.token {
                Token::AttrGroup if !in_group => groups.push(number(&self.at.advance()[1..], pos)?),
                Token::String => attrs.push(self.string_attr()?),
                Token::Word if let Some(allowed) = super::upgrade::memory_allowed_by(word) => {
                    self.at.advance();
                    self.spellings.saw_retired();
                    old_memory = Some(old_memory.unwrap_or(MemoryEffects::ANY) & allowed);
                }
                Token::Word if let Some(kind) = AttrKind::from_keyword(word) => {
                    attrs.push(self.known_attr(kind)?)
                }
                Token::Word if in_group || !self.ends_function_attrs() => {
                    attrs.push(self.unknown_attr()?)
                }
                _ => break,
            }
        }
        attrs.extend(old_memory.map(Attr::memory));
        Ok((if attrs.is_empty() { AttrSetId::EMPTY } else { self.cx.attr_set(attrs) }, groups))
    }

    fn ends_function_attrs(&self) -> bool {
        self.at.starts_line()
            || self.at_opcode()
            || matches!(
                self.at.word(),
                "to" | "addrspace"
                    | "section"
                    | "partition"
                    | "comdat"
                    | "gc"
                    | "prefix"
                    | "prologue"
                    | "personality"
                    | "define"
                    | "declare"
                    | "attributes"
                    | "module"
                    | "uselistorder"
                    | "nocapture"
            )
    }

    fn string_attr(&mut self) -> Result<Attr> {
        let key = self.string_symbol()?;
        let value =
            if self.at.eat(Token::Equals) { self.string_symbol()? } else { self.cx.symbol("") };
        Ok(Attr::new(AttrKind::String, AttrArg::Keyed(key, value)))
    }

    fn unknown_attr(&mut self) -> Result<Attr> {
        let keyword = self.unknown_keyword("attribute");
        let start = self.at.pos();
        if self.at.token == Token::OpenParen {
            self.at.skip_parenthesized()?;
        }
        let arg =
            AttrArg::Keyed(self.cx.symbol(keyword), self.cx.symbol(self.at.text_since(start)));
        Ok(Attr::new(AttrKind::Unknown, arg))
    }

    fn known_attr(&mut self, kind: AttrKind) -> Result<Attr> {
        self.at.advance();
        let in_parens = self.at.token == Token::OpenParen;
        let arg = match kind.syntax() {
            ArgSyntax::None => AttrArg::None,
            ArgSyntax::OptionalInt | ArgSyntax::Word if !in_parens => AttrArg::None,
            ArgSyntax::Align if !in_parens => {
                self.at.eat(Token::Equals);
                AttrArg::Align(self.alignment()?)
            }
            syntax => self.parenthesized(|parser| parser.attr_arg(syntax))?,
        };
        let attr = Attr::new(kind, arg);
        self.spellings.saw_since(attr.first_dialect());
        Ok(attr)
    }

    fn attr_arg(&mut self, syntax: ArgSyntax) -> Result<AttrArg> {
        let pos = self.at.pos();
        Ok(match syntax {
            ArgSyntax::None => AttrArg::None,
            ArgSyntax::Int | ArgSyntax::OptionalInt => AttrArg::Int(self.at.integer()?),
            ArgSyntax::Align => AttrArg::Align(self.alignment()?),
            ArgSyntax::IntPair => {
                let first = self.at.integer()?;
                let second = self.at.eat(Token::Comma).then(|| self.at.integer());
                AttrArg::IntPair(first, second.transpose()?)
            }
            ArgSyntax::Word => match self.at.word() {
                "sync" | "async" => AttrArg::Word(self.cx.symbol(self.at.advance())),
                _ => return Err(self.at.expected("`sync` or `async`")),
            },
            ArgSyntax::Type => AttrArg::Type(self.ty()?),
            ArgSyntax::AllocKind => {
                let words = self.at.string()?;
                let kinds: Option<AllocKind> =
                    ascii(&words).split(',').map(flag_named::<AllocKind>).collect();
                AttrArg::AllocKind(kinds.ok_or_else(|| invalid(pos, "unknown kind of allocation"))?)
            }
            ArgSyntax::Captures => AttrArg::Captures(self.captures()?),
            ArgSyntax::Memory => AttrArg::Memory(self.memory_effects()?),
            ArgSyntax::FpClasses => AttrArg::FpClasses(self.fp_classes()?),
            ArgSyntax::Range => {
                let ty = self.ty()?;
                let start = self.int_value(ty)?;
                self.at.expect(Token::Comma)?;
                AttrArg::Range(Box::new(IntRange { start, end: self.int_value(ty)? }))
            }
            ArgSyntax::ByteRanges => {
                let mut ranges = Vec::new();
                while ranges.is_empty() || self.at.eat(Token::Comma) {
                    let (start, end) = self.parenthesized(Self::integer_pair)?;
                    ranges.push(start..end);
                }
                AttrArg::ByteRanges(ranges.into())
            }
        })
    }

    fn captures(&mut self) -> Result<Captures> {
        let (mut other, mut ret) = (CaptureParts::empty(), None);
        let mut said_none = None;
        loop {
            let pos = self.at.pos();
            match self.at.eat_field_name() {
                Some(b"ret") if ret.is_none() => {
                    (ret, said_none) = (Some(CaptureParts::empty()), None)
                }
                Some(_) => return Err(invalid(pos, "only `ret:` can stand here, once")),
                None => {}
            }
            let is_none = self.at.eat_word("none");
            if said_none.replace(is_none).is_some_and(|before| before || is_none) {
                return Err(invalid(pos, "`none` cannot stand beside another component"));
            }
            if !is_none {
                let part =
                    self.at.eat_flag().ok_or_else(|| self.at.expected("what is captured"))?;
                ret.as_mut().unwrap_or(&mut other).insert(part);
            }
            if !self.at.eat(Token::Comma) {
                return Ok(Captures { other, ret: ret.unwrap_or(other) });
            }
        }
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let (mut effects, mut named_location) = (MemoryEffects::NONE, false);
        loop {
            let (pos, location) = (self.at.pos(), self.at.eat_field_name());
            let access = self.at.eat_word_with(ModRef::from_keyword);
            let access =
                access.ok_or_else(|| self.at.expected("`none`, `read`, `write` or `readwrite`"))?;
            effects = match location.map(|name| ascii(name).parse::<MemoryLocation>()) {
                None if named_location => {
                    return Err(invalid(pos, "the default access must come first"));
                }
                None => MemoryEffects::everywhere(access),
                Some(Ok(location)) => {
                    self.spellings.saw_since(location.first_dialect());
                    effects.with(location, access)
                }
                // A later LLVM's name for all the target's locations at once.
                Some(Err(_)) if location == Some(b"target_mem") => {
                    self.spellings.saw_since(Dialect::LLVM_23);
                    effects
                        .with(MemoryLocation::Target0, access)
                        .with(MemoryLocation::Target1, access)
                }
                Some(Err(_)) => return Err(super::unreadable(pos, "unknown memory location")),
            };
            named_location |= location.is_some();
            if !self.at.eat(Token::Comma) {
                return Ok(effects);
            }
        }
    }

    fn fp_classes(&mut self) -> Result<FpClasses> {
        let pos = self.at.pos();
        let classes = match self.at.token {
            Token::Int => FpClasses::from_bits(self.at.integer()?),
            _ => Some(std::iter::from_fn(|| self.at.eat_flag::<FpClasses>()).collect()),
        };
        classes
            .filter(|classes| !classes.is_empty())
            .ok_or_else(|| invalid(pos, "expected classes of floating-point values"))
    }

    /// `attributes #N = { ... }`
    pub(super) fn group_definition(&mut self) -> Result<()> {
        self.at.advance();
        let pos = self.at.pos();
        let group = number(&self.at.expect(Token::AttrGroup)?[1..], pos)?;
        self.at.expect(Token::Equals)?;
        self.at.expect(Token::OpenBrace)?;
        let (set, _) = self.function_attrs(true)?;
        self.at.expect(Token::CloseBrace)?;
        if set == AttrSetId::EMPTY {
            return Err(invalid(pos, "an attribute group cannot be empty"));
        }
        let known = self.groups.entry(group).or_default();
        *known = self.cx.merge_attrs(*known, set);
        Ok(())
    }

    /// As in LLVM, a group that is never defined is empty.
    pub(super) fn resolve_groups(&mut self) {
        let cx = self.cx;
        for GroupUse { global, call, group } in std::mem::take(&mut self.group_uses) {
            let group = self.groups.get(&group).copied().unwrap_or_default();
            let list = match (&mut self.module[global].kind, call) {
                (GlobalKind::Function(function), None) => &mut function.attrs,
                (GlobalKind::Function(function), Some(call)) => {
                    let call = function.body.as_mut().and_then(|body| body[call].op.call_mut());
                    &mut call.expect("the group was noted on a call").attrs
                }
                (GlobalKind::Variable(variable), _) => {
                    variable.attrs = cx.merge_attrs(variable.attrs, group);
                    continue;
                }
                (GlobalKind::Alias(_) | GlobalKind::IFunc(_), _) => continue,
            };
            list.set(
                AttrPosition::Function,
                cx.merge_attrs(list.get(AttrPosition::Function), group),
            );
        }
        // A function's alignment is written among its attributes, but is not one.
        for id in self.module.global_ids() {
            let global = &mut self.module[id];
            if let GlobalKind::Function(function) = &mut global.kind
                && let Some(align) = cx[function.attrs.get(AttrPosition::Function)].align()
            {
                function.attrs.remove(cx, AttrPosition::Function, AttrKind::Align);
                global.align = Some(align);
            }
        }
    }
}

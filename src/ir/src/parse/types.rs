//! Types, and the definitions of named ones.

use super::lexer::{Token, invalid, number, unreadable};
use super::names::Name;
use super::{Parser, Result};
use crate::type_facts::{NestingError, TypeFacts};
use crate::{AddrSpace, Align, FloatKind, SourcePos, StructName, Type, TypeId};

const MAX_INT_BITS: u32 = 1 << 23;

impl Parser<'_> {
    /// Whether the current token can start a type.
    pub(super) fn at_type(&self) -> bool {
        match self.at.text {
            _ if self.at.token != Token::Word => true,
            [b'i', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                true
            }
            b"ptr" | b"void" | b"label" | b"metadata" | b"token" | b"target" | b"x86_amx" => true,
            b"x86_mmx" => true,
            _ => self.at.word().parse::<FloatKind>().is_ok(),
        }
    }

    /// Any type but `void`.
    #[inline]
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        let pos = self.at.pos();
        match self.type_or_void()? {
            TypeId::VOID => Err(invalid(pos, "only a function's result can be `void`")),
            ty => Ok(ty),
        }
    }

    pub(super) fn type_or_void(&mut self) -> Result<TypeId> {
        let (pos, spelled_opaque) = (self.at.pos(), self.at.text == b"ptr");
        let ty = self.type_without_suffix()?;
        match self.at.token {
            Token::Star if spelled_opaque => Err(invalid(pos, "`ptr*` is not a type; write `ptr`")),
            Token::Star | Token::OpenParen => self.type_suffixes(ty, pos),
            Token::Word if !spelled_opaque && self.at.text == b"addrspace" => {
                self.type_suffixes(ty, pos)
            }
            _ => Ok(ty),
        }
    }

    /// Parameter lists, and the stars of typed pointers, which all become `ptr`.
    fn type_suffixes(&mut self, mut ty: TypeId, pos: SourcePos) -> Result<TypeId> {
        loop {
            if self.at.token == Token::OpenParen {
                ty = self.nested(|parser| parser.function_type(ty, pos))?;
                continue;
            }
            let space = self.addr_space()?;
            if space.is_none() && self.at.token != Token::Star {
                return Ok(ty);
            }
            if !self.at.eat(Token::Star) {
                return Err(self.at.expected("`*`"));
            }
            if matches!(
                self.cx[ty],
                Type::Void | Type::Label | Type::Metadata | Type::Token | Type::X86Amx
            ) {
                return Err(invalid(
                    pos,
                    format_args!("nothing can point to `{}`", self.cx.show_type(ty)),
                ));
            }
            self.spellings.saw_retired();
            ty = self.cx.ptr_type(space.unwrap_or_default());
        }
    }

    fn function_type(&mut self, ret: TypeId, pos: SourcePos) -> Result<TypeId> {
        let mut params = Vec::new();
        let variadic = self.parameter_list(|parser| parser.ty().map(|ty| params.push(ty)))?;
        self.checked_fn_type(ret, &params, variadic, pos)
    }

    /// Parses `(item, item, ...)`, and says whether it ends in the ellipsis.
    pub(super) fn parameter_list(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let mut variadic = false;
        self.at.expect(Token::OpenParen)?;
        self.each_until(Token::CloseParen, |parser| {
            if variadic {
                return Err(parser.at.expected("nothing after `...`"));
            }
            variadic = parser.at.eat(Token::Ellipsis);
            if variadic { Ok(()) } else { item(parser) }
        })?;
        Ok(variadic)
    }

    pub(super) fn checked_fn_type(
        &self,
        ret: TypeId,
        params: &[TypeId],
        variadic: bool,
        pos: SourcePos,
    ) -> Result<TypeId> {
        if ret != TypeId::VOID && !self.cx[ret].is_value() {
            return Err(invalid(
                pos,
                format_args!("a function cannot return `{}`", self.cx.show_type(ret)),
            ));
        }
        match params.iter().find(|&&ty| ty != TypeId::METADATA && !self.cx[ty].is_value()) {
            Some(&ty) => Err(invalid(
                pos,
                format_args!("a function cannot take `{}`", self.cx.show_type(ty)),
            )),
            None => Ok(self.cx.fn_type(ret, params, variadic)),
        }
    }

    #[inline]
    fn type_without_suffix(&mut self) -> Result<TypeId> {
        let ty = match self.at.text {
            b"ptr" => {
                self.at.advance();
                return Ok(self.addr_space()?.map_or(TypeId::PTR, |space| self.cx.ptr_type(space)));
            }
            b"i1" => TypeId::I1,
            b"i8" => TypeId::I8,
            b"i32" => TypeId::I32,
            b"i64" => TypeId::I64,
            b"void" => TypeId::VOID,
            b"label" => TypeId::LABEL,
            _ => return self.nested(Self::rarer_type),
        };
        self.at.advance();
        Ok(ty)
    }

    fn rarer_type(&mut self) -> Result<TypeId> {
        let (cx, pos) = (self.cx, self.at.pos());
        match self.at.token {
            Token::Local => {
                let name = self.name(Token::Local)?;
                Ok(self.types.refer(name, pos, || cx.declare_struct(struct_name(name))))
            }
            _ if self.at_struct() => {
                let (fields, packed) = self.struct_body()?;
                Ok(cx.struct_type(&fields, packed))
            }
            Token::OpenBracket => self.array_type(),
            Token::OpenAngle => self.vector_type(),
            Token::Word if self.at_type() => {
                if let Some(format) = self.at.eat_keyword() {
                    return Ok(cx.intern_type(Type::Float(format)));
                }
                match self.at.advance() {
                    b"metadata" => Ok(TypeId::METADATA),
                    b"token" => Ok(TypeId::TOKEN),
                    b"x86_amx" => Ok(cx.intern_type(Type::X86Amx)),
                    b"x86_mmx" => {
                        Err(unreadable(pos, "LLVM 20 removed `x86_mmx`; write `<1 x i64>`"))
                    }
                    b"target" => self.target_type(),
                    int => match number(&int[1..], pos)? {
                        bits @ 1..=MAX_INT_BITS => Ok(cx.int_type(bits)),
                        _ => Err(invalid(
                            pos,
                            format_args!("an integer has 1 to {MAX_INT_BITS} bits"),
                        )),
                    },
                }
            }
            _ => Err(self.at.expected("a type")),
        }
    }

    pub(super) fn at_struct(&self) -> bool {
        self.at.token == Token::OpenBrace
            || self.at.token == Token::OpenAngle && self.at.peek() == Token::OpenBrace
    }

    /// Parses `{ item, item }` or `<{ item, item }>`, and says whether it is the packed form.
    pub(super) fn braced<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        let packed = self.at.eat(Token::OpenAngle);
        self.at.expect(Token::OpenBrace)?;
        let items = self.list_until(Token::CloseBrace, item)?;
        if packed {
            self.at.expect(Token::CloseAngle)?;
        }
        Ok((items, packed))
    }

    fn struct_body(&mut self) -> Result<(Vec<TypeId>, bool)> {
        self.braced(|parser| parser.member_type("a struct", |ty| ty.is_value()))
    }

    fn member_type(&mut self, container: &str, admits: fn(&Type) -> bool) -> Result<TypeId> {
        let (pos, ty) = (self.at.pos(), self.ty()?);
        if ty == TypeId::TOKEN || !admits(&self.cx[ty]) {
            return Err(invalid(
                pos,
                format_args!("{container} cannot hold `{}`", self.cx.show_type(ty)),
            ));
        }
        Ok(ty)
    }

    fn array_type(&mut self) -> Result<TypeId> {
        self.at.advance();
        let len = self.at.integer()?;
        self.at.expect_word("x")?;
        let element = self.member_type("an array", |ty| ty.is_value() && *ty != Type::X86Amx)?;
        self.at.expect(Token::CloseBracket)?;
        Ok(self.cx.array_type(element, len))
    }

    fn vector_type(&mut self) -> Result<TypeId> {
        self.at.advance();
        let scalable = self.at.eat_word("vscale");
        if scalable {
            self.at.expect_word("x")?;
        }
        let (pos, len) = (self.at.pos(), self.at.integer()?);
        if len == 0 {
            return Err(invalid(pos, "a vector has at least one element"));
        }
        self.at.expect_word("x")?;
        let element = self.member_type("a vector", |ty| {
            matches!(ty, Type::Int(_) | Type::Float(_) | Type::Ptr(_) | Type::Target { .. })
        })?;
        self.at.expect(Token::CloseAngle)?;
        Ok(self.cx.intern_type(Type::Vector { element, len, scalable }))
    }

    fn target_type(&mut self) -> Result<TypeId> {
        self.parenthesized(|parser| {
            let (name, mut types, mut ints) = (parser.string_symbol()?, Vec::new(), Vec::new());
            while parser.at.eat(Token::Comma) {
                if parser.at.token == Token::Int || !ints.is_empty() {
                    ints.push(parser.at.integer()?);
                } else {
                    types.push(parser.type_or_void()?);
                }
            }
            Ok(parser.cx.intern_type(Type::Target { name, types: types.into(), ints: ints.into() }))
        })
    }

    /// `addrspace(N)`, if it is next.
    #[inline]
    pub(super) fn addr_space(&mut self) -> Result<Option<AddrSpace>> {
        if !self.at.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|parser| {
            let (pos, layout) = (parser.at.pos(), &parser.module.layout);
            if parser.at.token != Token::String {
                let space = Some(parser.at.integer()?).filter(|&space| space < 1 << 24);
                let space = space.ok_or_else(|| invalid(pos, "an address space has 24 bits"))?;
                return Ok(Some(AddrSpace(space)));
            }
            match &*parser.at.string()? {
                b"A" => Ok(Some(layout.alloca_space())),
                b"G" => Ok(Some(layout.global_space())),
                b"P" => Ok(Some(layout.program_space())),
                _ => Err(unreadable(pos, r#"a symbolic address space is "A", "G" or "P""#)),
            }
        })
    }

    pub(super) fn alignment(&mut self) -> Result<Align> {
        let pos = self.at.pos();
        Align::new(self.at.integer()?)
            .ok_or_else(|| invalid(pos, "an alignment is a power of two, at most 4294967296"))
    }

    /// `%name = type ...`
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let (cx, pos) = (self.cx, self.at.pos());
        let name = self.name(Token::Local)?;
        self.at.expect(Token::Equals)?;
        self.at.expect_word("type")?;
        let opaque = self.at.eat_word("opaque");
        if !opaque && !self.at_struct() {
            let aliased = self.ty()?;
            if self.types.define(cx, name, pos, || aliased)? != aliased {
                return Err(invalid(pos, "only a struct can be used before its definition"));
            }
            return self.type_facts(aliased, pos).map(|_| self.type_table = Default::default());
        }
        let ty = self.types.define(cx, name, pos, || cx.declare_struct(struct_name(name)))?;
        if !opaque {
            let (fields, packed) = self.struct_body()?;
            cx.define_struct(ty, &fields, packed);
            self.structs.push((ty, pos));
        }
        Ok(())
    }

    /// Fails unless `ty` has a size by now, so that the data layout can be asked about it.
    pub(super) fn require_sized(&mut self, ty: TypeId, pos: SourcePos) -> Result<()> {
        if self.type_facts(ty, pos)?.sized {
            return Ok(());
        }
        Err(invalid(pos, format_args!("`{}` has no size", self.cx.show_type(ty))))
    }

    pub(super) fn check_struct_nesting(&mut self) -> Result<()> {
        let structs = std::mem::take(&mut self.structs);
        structs.into_iter().try_for_each(|(ty, pos)| self.type_facts(ty, pos).map(drop))
    }

    fn type_facts(&mut self, ty: TypeId, pos: SourcePos) -> Result<TypeFacts> {
        self.type_table.facts(self.cx, ty).map_err(|error| match error {
            NestingError::Recursive => invalid(pos, format_args!("this type {error}")),
            NestingError::TooDeep => unreadable(pos, format_args!("this type {error}")),
        })
    }
}

fn struct_name(name: Name) -> StructName {
    name.symbol().map_or(StructName::Numbered, StructName::Named)
}

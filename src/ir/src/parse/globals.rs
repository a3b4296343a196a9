//! Variables, aliases, comdats, and the lines that describe the module as a whole.

use super::attrs::GroupUse;
use super::lexer::{Token, invalid, unquote};
use super::names::Name;
use super::{Parser, Result};
use crate::{
    AddrSpace, Alias, Comdat, ComdatKind, DataLayout, Global, GlobalId, GlobalKind, Linkage,
    SourcePos, ThreadLocal, TypeId, Variable,
};

impl Parser<'_> {
    /// Parses a `target` or `source_filename` line, and says whether there was one.
    pub(super) fn target_definition(&mut self) -> Result<bool> {
        let key = if self.at.eat_word("target") { self.at.word() } else { "source_filename" };
        match key {
            "source_filename" if !self.at.eat_word(key) => return Ok(false),
            "source_filename" => {}
            "triple" | "datalayout" => drop(self.at.advance()),
            _ => return Err(self.at.expected("`triple` or `datalayout`")),
        }
        self.at.expect(Token::Equals)?;
        let (pos, value) = (self.at.pos(), self.string_symbol()?);
        match key {
            "triple" => self.module.triple = Some(value),
            "datalayout" => {
                let layout = DataLayout::parse(self.cx, &self.cx[value].to_string());
                self.module.layout = layout.map_err(|error| invalid(pos, error))?;
            }
            _ => self.module.source_filename = Some(value),
        }
        Ok(true)
    }

    pub(super) fn module_assembly(&mut self) -> Result<()> {
        self.at.advance();
        self.at.expect_word("asm")?;
        let line = self.string_symbol()?;
        self.module.assembly.push(line);
        Ok(())
    }

    /// `^N = kind: (...)` or `^N = kind: number`
    pub(super) fn summary_entry(&mut self) -> Result<()> {
        let start = self.at.pos();
        self.at.advance();
        self.at.expect(Token::Equals)?;
        self.at.eat_field_name().ok_or_else(|| self.at.expected("the kind of a summary entry"))?;
        if !self.at.eat(Token::Int) {
            self.at.skip_parenthesized()?;
        }
        self.module.summary.push(self.cx.symbol(self.at.text_since(start)));
        Ok(())
    }

    /// `$name = comdat kind`
    pub(super) fn comdat_definition(&mut self) -> Result<()> {
        let (pos, name) = (self.at.pos(), self.cx.symbol(unquote(&self.at.advance()[1..])));
        self.at.expect(Token::Equals)?;
        self.at.expect_word("comdat")?;
        let kind = self.at.expect_keyword("a comdat's selection kind")?;
        match self.comdats.insert(name, kind) {
            Some(_) => Err(invalid(pos, "this comdat is defined twice")),
            None => Ok(()),
        }
    }

    pub(super) fn resolve_comdats(&mut self) -> Result<()> {
        for id in self.module.global_ids() {
            let global = &mut self.module[id];
            let Some(comdat) = &mut global.comdat else { continue };
            let pos = global.pos.expect("the global was parsed");
            comdat.kind = *self.comdats.get(&comdat.name).ok_or_else(|| {
                invalid(pos, format_args!("`${}` is not defined", &self.cx[comdat.name]))
            })?;
        }
        Ok(())
    }

    /// A global with the linkage, visibility and storage keywords that come next. The second
    /// result is the linkage if it was spelled out. The kind is for the caller to fill in.
    pub(super) fn global_prefix(&mut self, pos: SourcePos) -> (Global, Option<Linkage>) {
        let linkage = self.at.eat_keyword();
        let kind = GlobalKind::Variable(Variable::new(TypeId::VOID, None));
        let mut global = Global::new(linkage.unwrap_or_default(), kind);
        global.pos = Some(pos);
        global.dso_local = !self.at.eat_word("dso_preemptable") && self.at.eat_word("dso_local");
        global.visibility = if self.at.eat_word("default") { None } else { self.at.eat_keyword() };
        global.dll_storage = self.at.eat_keyword();
        (global, linkage)
    }

    /// The id for the global that is being defined, which earlier uses may have reserved.
    pub(super) fn define_global(
        &mut self,
        name: Name,
        space: AddrSpace,
        pos: SourcePos,
    ) -> Result<GlobalId> {
        let ty = self.cx.ptr_type(space);
        let (id, used_as) =
            self.globals.define(self.cx, name, pos, || (self.module.reserve(), ty))?;
        if used_as != ty {
            let (name, used_as) = (name.show(self.cx, '@'), self.cx.show_type(used_as));
            return Err(invalid(
                pos,
                format_args!("{name} was used as `{used_as}`, in another address space"),
            ));
        }
        Ok(id)
    }

    pub(super) fn global_name(&mut self) -> Result<Name> {
        let (pos, name) = (self.at.pos(), self.name(Token::Global)?);
        self.globals.claim(self.cx, Some(name), pos)
    }

    /// Parses a `section`, `partition`, `comdat` or `align` clause, and says whether there was one.
    pub(super) fn placement(&mut self, global: &mut Global, name: Name) -> Result<bool> {
        let pos = self.at.pos();
        if self.at.eat_word("section") {
            global.section = Some(self.string_symbol()?);
        } else if self.at.eat_word("partition") {
            global.partition = Some(self.string_symbol()?);
        } else if self.at.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.at.eat_word("comdat") {
            let name = if self.at.token == Token::OpenParen {
                let token = self.parenthesized(|parser| parser.at.expect(Token::Comdat))?;
                self.cx.symbol(unquote(&token[1..]))
            } else {
                name.symbol()
                    .ok_or_else(|| invalid(pos, "a numbered global must name its comdat"))?
            };
            global.comdat = Some(Comdat { name, kind: ComdatKind::Any });
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn variable_or_alias(&mut self) -> Result<()> {
        let (pos, name) = (self.at.pos(), self.global_name()?);
        self.at.expect(Token::Equals)?;
        let (mut global, linkage) = self.global_prefix(pos);
        if self.at.eat_word("thread_local") {
            global.thread_local = Some(match self.at.token {
                Token::OpenParen => {
                    self.parenthesized(|parser| parser.at.expect_keyword("a thread-local model"))?
                }
                _ => ThreadLocal::GeneralDynamic,
            });
        }
        global.unnamed_addr = self.at.eat_keyword();
        match self.at.word() {
            "alias" => global.kind = GlobalKind::Alias(self.alias(&mut global.addr_space)?),
            "ifunc" => global.kind = GlobalKind::IFunc(self.alias(&mut global.addr_space)?),
            _ => {
                global.addr_space = self.addr_space()?.unwrap_or_default();
                let is_declaration =
                    matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
                global.kind = GlobalKind::Variable(self.variable(is_declaration)?);
            }
        }
        let id = self.define_global(name, global.addr_space, pos)?;
        while self.at.eat(Token::Comma) {
            if self.at.token == Token::MetadataName {
                let (kind, node) = self.attachment()?;
                global.metadata.push(kind, node);
            } else if !self.placement(&mut global, name)? {
                let variable =
                    global.as_variable_mut().ok_or_else(|| self.at.expected("`partition`"))?;
                if self.at.eat_word("code_model") {
                    variable.code_model = Some(self.string_symbol()?);
                } else {
                    let sanitizer = self.at.eat_flag();
                    variable.sanitizers |=
                        sanitizer.ok_or_else(|| self.at.expected("a property of a variable"))?;
                }
            }
        }
        if let Some(variable) = global.as_variable_mut() {
            let groups;
            (variable.attrs, groups) = self.function_attrs(false)?;
            self.group_uses.extend(groups.into_iter().map(|group| GroupUse {
                global: id,
                call: None,
                group,
            }));
        }
        self.module.define(id, name.symbol(), global);
        Ok(())
    }

    fn variable(&mut self, is_declaration: bool) -> Result<Variable> {
        let externally_initialized = self.at.eat_word("externally_initialized");
        let is_constant = self.at.eat_word("constant");
        if !is_constant && !self.at.eat_word("global") {
            return Err(self.at.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        let ty = self.ty()?;
        let init = if is_declaration { None } else { Some(self.constant(ty)?) };
        Ok(Variable { is_constant, externally_initialized, ..Variable::new(ty, init) })
    }

    /// An alias lives in the address space of its target.
    fn alias(&mut self, space: &mut AddrSpace) -> Result<Alias> {
        self.at.advance();
        let ty = self.ty()?;
        self.at.expect(Token::Comma)?;
        let pos = self.at.pos();
        let target_type = if self.at_type() { self.ty()? } else { self.type_of_bare_expression()? };
        let target = self.constant(target_type)?;
        *space = self.cx[target_type]
            .addr_space()
            .ok_or_else(|| invalid(pos, "the target must be a pointer"))?;
        Ok(Alias { ty, target })
    }

    /// An alias may name an expression without giving its type. That is the first type of a
    /// `getelementptr`'s operands, or the last of a cast.
    fn type_of_bare_expression(&mut self) -> Result<TypeId> {
        let start = self.at.clone();
        let is_gep = self.at.advance() == b"getelementptr";
        self.flags(|_| true);
        if self.at.eat_word("inrange") {
            self.at.skip_parenthesized()?;
        }
        self.at.expect(Token::OpenParen)?;
        if is_gep {
            self.ty()?;
            self.at.expect(Token::Comma)?;
        } else {
            self.typed_constant()?;
            self.at.expect_word("to")?;
        }
        let ty = self.ty()?;
        self.at = start;
        Ok(ty)
    }

    /// The order of a use list does not change what a module means, so it is read and dropped.
    pub(super) fn use_list_order(&mut self) -> Result<()> {
        if self.at.advance() == b"uselistorder" {
            self.typed_value()?;
        } else {
            self.at.expect(Token::Global)?;
            self.at.expect(Token::Comma)?;
            self.at.expect(Token::Local)?;
        }
        self.at.expect(Token::Comma)?;
        let pos = self.at.pos();
        self.at.expect(Token::OpenBrace)?;
        let mut indices: Vec<usize> =
            self.list_until(Token::CloseBrace, |parser| parser.at.integer())?;
        let changes_order = !indices.is_sorted();
        indices.sort_unstable();
        if !changes_order || !indices.iter().copied().eq(0..indices.len()) {
            return Err(invalid(pos, "these indices must be a permutation that changes the order"));
        }
        Ok(())
    }
}

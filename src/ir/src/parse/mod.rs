//! The parser: one pass over the text, with placeholders for names that are not yet defined. For a
//! large text, [`deferred`] shares out the bodies among threads.
//!
//! It checks the syntax, and only as much of the types as it needs to give each value one. All
//! other rules are the verifier's. It reads what LLVM 15 and later write: see [`upgrade`] for the
//! older spellings, and [`attrs`] and [`insts`] for keywords that it does not know.

mod attrs;
mod calls;
mod constants;
mod deferred;
mod functions;
mod globals;
mod insts;
mod lexer;
mod memory;
mod metadata;
mod names;
mod types;
mod upgrade;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::lexer::{Cursor, Token, unreadable};
use self::names::{Name, Names};
use crate::type_facts::TypeTable;
use crate::{
    AttrSetId, ComdatKind, ConstId, Context, Diagnostic, DiagnosticKind, Dialect, GlobalId,
    MAX_NESTING, MdId, Metadata, Module, SourcePos, Symbol, TypeId, verify,
};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The most text that can be read, so that a [`SourcePos`] fits 32 bits.
pub const MAX_TEXT_BYTES: usize = 1 << 31;

/// Parses and verifies a module, in a context of its own.
///
/// ```
/// let module = irvet_ir::read("define i8* @id(i8* %p) { ret i8* %p }")?;
/// assert_eq!(module.to_string(), "define ptr @id(ptr %p) {\n  ret ptr %p\n}\n");
/// # Ok::<(), irvet_ir::Diagnostic>(())
/// ```
pub fn read(text: impl AsRef<[u8]>) -> Result<Module> {
    let module = Reader::default().parse(text)?;
    verify(&module).map(|()| module)
}

#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// Modules that are read into one context share their ids, except those of named structs.
    pub cx: Context,
    /// `None` takes the dialect from the text's spellings.
    pub dialect: Option<Dialect>,
}

impl Reader {
    /// Parses a module without verifying it. It can be printed, but no pass may rely on it.
    pub fn parse(&self, text: impl AsRef<[u8]>) -> Result<Module> {
        self.parse_with_warnings(text.as_ref()).map(|(module, _)| module)
    }

    /// Parses and verifies a module. Unknown keywords and invalid debug info give warnings.
    pub fn read(&self, text: impl AsRef<[u8]>) -> Result<(Module, Vec<Diagnostic>)> {
        let (module, warnings) = self.parse_with_warnings(text.as_ref())?;
        verified(&module, text.as_ref(), warnings).map(|warnings| (module, warnings))
    }

    /// What [`Reader::read`] gives, and the module's text, which is printed while it is verified.
    pub fn reprint(&self, text: impl AsRef<[u8]>) -> Result<((Module, String), Vec<Diagnostic>)> {
        let text = text.as_ref();
        let (module, warnings) = self.parse_with_warnings(text)?;
        let (printed, warnings) =
            rayon::join(|| module.to_text(), || verified(&module, text, warnings));
        Ok(((module, printed), warnings?))
    }

    fn parse_with_warnings(&self, text: &[u8]) -> Result<(Module, Vec<Diagnostic>)> {
        if let Some(reason) = reason_to_refuse(text) {
            return Err(Diagnostic::new(DiagnosticKind::Unreadable, None, reason.to_owned()));
        }
        if let Some(mut parser) = Parser::side_by_side(self, text)
            && parser.finish().is_ok()
        {
            return Ok((parser.module, parser.warnings));
        }
        let mut parser = Parser::new(self, text);
        parser.top_level()?;
        parser.finish()?;
        Ok((parser.module, parser.warnings))
    }
}

/// Adds to the parser's `warnings`, if the module is valid.
fn verified(
    module: &Module,
    text: &[u8],
    mut warnings: Vec<Diagnostic>,
) -> Result<Vec<Diagnostic>> {
    verify(module)?;
    // Every spelling of debug info has these letters, and the text is the quicker to search.
    if text.contains_str("dbg") {
        warnings.extend(verify::verify_debug_info(module).err());
    }
    Ok(warnings)
}

/// Whether `bytes` start as LLVM bitcode does, bare or in its wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    matches!(bytes, [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..])
}

fn reason_to_refuse(text: &[u8]) -> Option<&'static str> {
    match text {
        _ if is_bitcode(text) => Some("this is LLVM bitcode; `llvm-dis` turns it into text"),
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..=127, 0, 1..=127, 0, ..]
        | [0, 1..=127, 0, 1..=127, ..] => Some("this is UTF-16 text; save it as UTF-8"),
        _ if text.len() > MAX_TEXT_BYTES => Some("this is more than 2 GiB, which is irvet's limit"),
        _ => None,
    }
}

struct Parser<'t> {
    at: Cursor<'t>,
    cx: &'t Context,
    module: Module,
    warnings: Vec<Diagnostic>,
    /// The unknown keywords that have had their warning.
    unknown_keywords: FxHashSet<&'t str>,
    spellings: upgrade::Spellings,
    depth: u32,

    types: Names<TypeId>,
    /// The named structs in the order of their definitions.
    structs: Vec<(TypeId, SourcePos)>,
    type_table: TypeTable,
    /// Each global's id and pointer type.
    globals: Names<(GlobalId, TypeId)>,
    /// The names that are not numbers, by their text. The context would take a lock for each.
    spelled: FxHashMap<&'t [u8], Name>,
    /// The constants that one token spells, which most operands are.
    literals: FxHashMap<(TypeId, &'t [u8]), ConstId>,
    /// The attributes of parameters and results, by their text.
    attr_sets: FxHashMap<&'t [u8], AttrSetId>,
    /// The types of calls, by result and arguments.
    call_types: FxHashMap<(TypeId, SmallVec<[TypeId; 8]>), TypeId>,
    nodes: Names<MdId>,
    metadata: Metadata,
    comdats: FxHashMap<Symbol, ComdatKind>,
    groups: FxHashMap<u32, AttrSetId>,
    group_uses: Vec<attrs::GroupUse>,
    block_addresses: functions::BlockAddresses,
    scope: functions::Scope,
    /// `None` if each body is parsed where it stands.
    deferred: Option<Vec<deferred::Deferred>>,
}

impl<'t> Parser<'t> {
    fn new(reader: &'t Reader, text: &'t [u8]) -> Self {
        Self {
            at: Cursor::new(text),
            cx: &reader.cx,
            module: Module::new(reader.cx.clone(), Dialect::default()),
            warnings: Vec::new(),
            unknown_keywords: FxHashSet::default(),
            spellings: upgrade::Spellings::new(reader.dialect),
            depth: 0,
            types: Names::new('%'),
            structs: Vec::new(),
            type_table: TypeTable::default(),
            globals: Names::new('@'),
            spelled: FxHashMap::default(),
            literals: FxHashMap::default(),
            attr_sets: FxHashMap::default(),
            call_types: FxHashMap::default(),
            nodes: Names::new('!'),
            metadata: Metadata::default(),
            comdats: FxHashMap::default(),
            groups: FxHashMap::default(),
            group_uses: Vec::new(),
            block_addresses: functions::BlockAddresses::default(),
            scope: functions::Scope::new(),
            deferred: None,
        }
    }

    fn top_level(&mut self) -> Result<()> {
        while self.target_definition()? {}
        loop {
            match (self.at.token, self.at.word()) {
                (Token::End, _) => return Ok(()),
                (Token::MetadataNumber, _) => self.node_definition()?,
                (Token::MetadataName, _) => self.named_metadata()?,
                (Token::Local, _) => self.type_definition()?,
                (Token::Global, _) => self.variable_or_alias()?,
                (Token::Comdat, _) => self.comdat_definition()?,
                (Token::SummaryEntry, _) => self.summary_entry()?,
                (_, "define" | "declare") => self.function()?,
                (_, "attributes") => self.group_definition()?,
                (_, "module") => self.module_assembly()?,
                (_, "uselistorder" | "uselistorder_bb") => self.use_list_order()?,
                (_, "target" | "source_filename") => {
                    return Err(unreadable(
                        self.at.pos(),
                        "this line must come before any definition",
                    ));
                }
                _ => return Err(self.at.expected("a definition or a declaration")),
            }
        }
    }

    /// Resolves what could only be noted while parsing.
    fn finish(&mut self) -> Result<()> {
        self.check_struct_nesting()?;
        self.types.require_all_defined(self.cx)?;
        self.nodes.require_all_defined(self.cx)?;
        self.declare_missing_intrinsics()?;
        self.globals.require_all_defined(self.cx)?;
        self.block_addresses.require_all_defined()?;
        self.resolve_comdats()?;
        self.resolve_groups();
        self.upgrade_intrinsics();
        *self.module.metadata_mut() = std::mem::take(&mut self.metadata);
        self.module.dialect = self.spellings.dialect()?;
        Ok(())
    }

    /// Runs `parse` one level deeper.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            let too_deep = crate::type_facts::NestingError::TooDeep;
            return Err(unreadable(self.at.pos(), format_args!("this {too_deep}")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses items separated by commas, up to and including `close`.
    fn each_until(
        &mut self,
        close: Token,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.at.token != close {
            item(self)?;
            while self.at.eat(Token::Comma) {
                item(self)?;
            }
        }
        self.at.expect(close).map(drop)
    }

    fn list_until<T>(
        &mut self,
        close: Token,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each_until(close, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.at.expect(Token::OpenParen)?;
        let value = inner(self)?;
        self.at.expect(Token::CloseParen)?;
        Ok(value)
    }

    /// Consumes a token that is a sigil and a name.
    #[inline]
    fn name(&mut self, token: Token) -> Result<Name> {
        let pos = self.at.pos();
        let text = &self.at.expect(token)?[1..];
        match Name::short_number(text).or_else(|| self.spelled.get(text).copied()) {
            Some(name) => Ok(name),
            None => {
                Name::new(self.cx, text, pos).inspect(|&name| _ = self.spelled.insert(text, name))
            }
        }
    }

    fn string_symbol(&mut self) -> Result<Symbol> {
        Ok(self.cx.symbol(self.at.string()?))
    }

    /// Consumes a keyword that only a later LLVM can know, with a warning for its first use.
    fn unknown_keyword(&mut self, what: &str) -> &'t str {
        let (word, pos) = (self.at.word(), self.at.pos());
        if self.unknown_keywords.insert(word) {
            let message = format!("unknown {what} `{word}` is kept, but not checked");
            self.warnings.push(Diagnostic::new(DiagnosticKind::Warning, Some(pos), message));
        }
        self.at.advance();
        word
    }
}

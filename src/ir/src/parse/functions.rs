//! Function headers, blocks, and the names of local values.

use rustc_hash::FxHashMap;

use super::attrs::GroupUse;
use super::lexer::{Token, invalid};
use super::names::{Name, Names};
use super::{Parser, Result};
use crate::{
    AttrList, BlockId, Body, CallingConv, ConstKind, DebugRecord, Diagnostic, Function, GlobalId,
    GlobalKind, Inst, InstId, Op, SourcePos, TypeId, Value,
};

/// What a body needs to know of its function.
pub(super) struct Header {
    pub(super) function: GlobalId,
    types: Vec<TypeId>,
    names: Vec<(Option<Name>, SourcePos)>,
}

/// The function whose body is being parsed.
pub(super) struct Scope {
    function: Option<GlobalId>,
    pub(super) body: Body,
    locals: Names<Value>,
    /// The debug records that wait for the next instruction.
    pub(super) records: Vec<DebugRecord>,
    /// The attribute groups of the call that is being parsed.
    pub(super) call_groups: super::attrs::GroupNumbers,
}

impl Scope {
    pub(super) fn new() -> Self {
        Self {
            function: None,
            body: Body::default(),
            locals: Names::new('%'),
            records: Vec::new(),
            call_groups: Default::default(),
        }
    }
}

/// The blocks that `blockaddress` names from outside their function.
#[derive(Default)]
pub(super) struct BlockAddresses {
    /// For functions that are yet to come. Each body starts by making these blocks, in order.
    awaited: FxHashMap<GlobalId, FxHashMap<Name, (BlockId, SourcePos)>>,
    /// The labels of finished functions, gathered when one is first asked for.
    finished: FxHashMap<GlobalId, FxHashMap<Name, BlockId>>,
}

impl BlockAddresses {
    pub(super) fn require_all_defined(&self) -> Result<()> {
        let uses = self.awaited.values().flat_map(FxHashMap::values);
        uses.map(|&(_, pos)| pos)
            .min_by_key(|pos| pos.0)
            .map_or(Ok(()), |pos| Err(no_such_block(pos)))
    }
}

fn no_such_block(pos: SourcePos) -> Diagnostic {
    invalid(pos, "`blockaddress` needs a defined function and the name of one of its blocks")
}

impl Parser<'_> {
    pub(super) fn function(&mut self) -> Result<()> {
        let pos = self.at.pos();
        let is_definition = self.at.advance() == b"define";
        let mut metadata = crate::Attachments::default();
        if !is_definition {
            self.global_attachments(&mut metadata)?;
        }
        let (mut global, _) = self.global_prefix(pos);
        let conv = self.calling_conv()?;
        let ret_attrs = self.return_attrs()?;
        let ret = self.type_or_void()?;
        let name = self.global_name()?;

        let (mut types, mut param_attrs, mut names) = (Vec::new(), Vec::new(), Vec::new());
        let variadic = self.parameter_list(|parser| {
            types.push(parser.ty()?);
            param_attrs.push(parser.param_attrs()?);
            let pos = parser.at.pos();
            let name = (parser.at.token == Token::Local).then(|| parser.name(Token::Local));
            names.push((name.transpose()?, pos));
            Ok(())
        })?;
        let mut function = Function::declaration(self.checked_fn_type(ret, &types, variadic, pos)?);
        global.unnamed_addr = self.at.eat_keyword();
        global.addr_space = self.addr_space()?.unwrap_or(self.module.layout.program_space());
        let id = self.define_global(name, global.addr_space, pos)?;
        let (own_attrs, groups) = self.function_attrs(false)?;
        self.group_uses.extend(groups.into_iter().map(|group| GroupUse {
            global: id,
            call: None,
            group,
        }));
        function.conv = conv;
        function.attrs = AttrList::new(own_attrs, ret_attrs, param_attrs);
        while self.placement(&mut global, name)? {}
        if self.at.eat_word("gc") {
            function.gc = Some(self.string_symbol()?);
        }
        let Function { prefix, prologue, personality, .. } = &mut function;
        for (keyword, slot) in
            [("prefix", prefix), ("prologue", prologue), ("personality", personality)]
        {
            *slot = self.at.eat_word(keyword).then(|| self.typed_constant()).transpose()?;
        }

        let header = Header { function: id, types, names };
        self.open_scope(&header)?;
        if is_definition {
            self.global_attachments(&mut metadata)?;
            let is_deferred = self.defer(header);
            function.body = Some(if is_deferred { Body::default() } else { self.body(id)? });
        }
        (global.kind, global.metadata) = (GlobalKind::Function(function), metadata);
        self.module.define(id, name.symbol(), global);
        Ok(())
    }

    pub(super) fn open_scope(&mut self, header: &Header) -> Result<()> {
        let Scope { locals, body, .. } = &mut self.scope;
        locals.clear();
        // The arena of instructions is the last body's, and has the room that it needed.
        *body = Body { insts: std::mem::take(&mut body.insts), ..Body::new(&header.types) };
        for (param, &(written, pos)) in body.params().zip(&header.names) {
            let name = locals.claim(self.cx, written, pos)?;
            locals.define(self.cx, name, pos, || param.into())?;
            body[param].name = name.symbol();
        }
        Ok(())
    }

    pub(super) fn calling_conv(&mut self) -> Result<CallingConv> {
        const FAMILIES: [&str; 6] = ["aarch64_", "amdgpu_", "ptx_", "spir_", "cheriot_", "hhvm_"];
        let (start, word) = (self.at.pos(), self.at.word());
        let number = word.strip_prefix("cc").and_then(|digits| digits.parse::<u32>().ok());
        if number.is_none()
            && !word.ends_with("cc")
            && !FAMILIES.iter().any(|family| word.starts_with(family))
        {
            return Ok(CallingConv::C);
        }
        self.at.advance();
        let number = if word == "cc" { Some(self.at.integer()?) } else { number };
        if self.at.token == Token::OpenParen {
            self.at.skip_parenthesized()?;
        }
        Ok(match (word, number) {
            ("ccc", _) | (_, Some(0)) => CallingConv::C,
            ("fastcc", _) | (_, Some(8)) => CallingConv::Fast,
            ("coldcc", _) | (_, Some(9)) => CallingConv::Cold,
            (_, Some(number)) => CallingConv::Other(self.cx.symbol(format!("cc {number}"))),
            (_, None) => CallingConv::Other(self.cx.symbol(self.at.text_since(start))),
        })
    }

    pub(super) fn body(&mut self, function: GlobalId) -> Result<Body> {
        self.scope.function = Some(function);
        let mut awaited =
            Vec::from_iter(self.block_addresses.awaited.remove(&function).unwrap_or_default());
        awaited.sort_by_key(|&(_, (block, _))| block);
        for (name, (_, pos)) in awaited {
            self.local_named(name, TypeId::LABEL, pos)?;
        }
        self.at.expect(Token::OpenBrace)?;
        loop {
            self.block(function)?;
            while self.at.text == b"uselistorder" {
                self.use_list_order()?;
            }
            if self.at.eat(Token::CloseBrace) {
                break;
            }
        }
        self.scope.locals.require_all_defined(self.cx)?;
        self.scope.function = None;
        let mut body = std::mem::take(&mut self.scope.body);
        let mut arena = Vec::from(body.insts);
        let mut exact = Vec::with_capacity(arena.len());
        exact.append(&mut arena);
        (body.insts, self.scope.body.insts) = (exact.into(), arena.into());
        Ok(body)
    }

    fn block(&mut self, function: GlobalId) -> Result<()> {
        let (cx, pos) = (self.cx, self.at.pos());
        let label = (self.at.token == Token::Label).then(|| self.at.advance());
        let written =
            label.map(|label| Name::new(cx, &label[..label.len() - 1], pos)).transpose()?;
        let Scope { locals, body, .. } = &mut self.scope;
        let name = locals.claim(cx, written, pos)?;
        let value = locals.define(cx, name, pos, || body.create_block().into())?;
        let block =
            value.as_block().ok_or_else(|| self.used_otherwise(name, value, TypeId::LABEL, pos))?;
        self.scope.body[block].name = name.symbol();
        self.scope.body.place_block(block);
        loop {
            while self.at.token == Token::DebugRecord {
                self.debug_record()?;
            }
            let Some(id) = self.statement()? else { continue };
            let Scope { body, records, call_groups, .. } = &mut self.scope;
            body.place_inst(block, body[block].insts().len(), id);
            if !records.is_empty() {
                body.debug_records.insert(id, std::mem::take(records));
            }
            for group in call_groups.drain(..) {
                self.group_uses.push(GroupUse { global: function, call: Some(id), group });
            }
            if body[id].op.is_terminator() {
                return Ok(());
            }
        }
    }

    /// An instruction with its name and attachments; `None` if it was read as a debug record.
    fn statement(&mut self) -> Result<Option<InstId>> {
        let (cx, pos) = (self.cx, self.at.pos());
        let mut written = None;
        if self.at.token == Token::Local {
            written = Some(self.name(Token::Local)?);
            self.at.expect(Token::Equals)?;
        }
        let Some(mut inst) = self.instruction()? else { return Ok(None) };
        self.instruction_attachments(&mut inst.metadata)?;
        inst.pos = Some(pos);
        let Scope { locals, body, .. } = &mut self.scope;
        if inst.ty == TypeId::VOID {
            return match written {
                Some(_) => Err(invalid(pos, "an instruction without a result cannot have a name")),
                None => Ok(Some(body.create_inst(inst))),
            };
        }
        let name = locals.claim(cx, written, pos)?;
        inst.name = name.symbol();
        let next = body.insts.next_key();
        match locals.define(cx, name, pos, || next.into())? {
            Value::Inst(id) if id == next => Ok(Some(body.create_inst(inst))),
            Value::Inst(placeholder) if body[placeholder].ty == inst.ty => {
                body[placeholder] = inst;
                Ok(Some(placeholder))
            }
            other => Err(self.used_otherwise(name, other, inst.ty, pos)),
        }
    }

    #[cold]
    fn used_otherwise(&self, name: Name, known: Value, ty: TypeId, pos: SourcePos) -> Diagnostic {
        let (cx, name) = (self.cx, name.show(self.cx, '%'));
        let (here, before) = (cx.show_type(ty), cx.show_type(self.scope.body.type_of(cx, known)));
        invalid(pos, format_args!("{name} has type `{here}` here, but `{before}` before"))
    }

    #[inline]
    pub(super) fn local(&mut self, ty: TypeId) -> Result<Value> {
        let (pos, name) = (self.at.pos(), self.name(Token::Local)?);
        if self.scope.function.is_none() {
            return Err(invalid(pos, "a local value cannot be used outside its function"));
        }
        self.local_named(name, ty, pos)
    }

    #[inline]
    fn local_named(&mut self, name: Name, ty: TypeId, pos: SourcePos) -> Result<Value> {
        let Scope { locals, body, .. } = &mut self.scope;
        let value = locals.refer(name, pos, || match ty {
            TypeId::LABEL => body.create_block().into(),
            _ => body.create_inst(Inst::new(Op::Unreachable, ty, [])).into(),
        });
        if body.type_of(self.cx, value) != ty {
            return Err(self.used_otherwise(name, value, ty, pos));
        }
        Ok(value)
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Result<Value> {
        self.at.expect_word("label")?;
        self.local(TypeId::LABEL)
    }

    /// `@function, %block`
    pub(super) fn block_address(&mut self, ty: TypeId) -> Result<ConstKind> {
        let function = self.global(ty)?;
        self.at.expect(Token::Comma)?;
        let (pos, name) = (self.at.pos(), self.name(Token::Local)?);
        let block = if self.scope.function == Some(function) {
            self.local_named(name, TypeId::LABEL, pos)?.as_block()
        } else if let Some(global) = self.module.get(function) {
            let labels = self.block_addresses.finished.entry(function).or_insert_with(|| {
                let blocks = global.body().into_iter().flat_map(|body| {
                    body.blocks()
                        .iter()
                        .filter_map(|&block| Some((Name::Text(body[block].name?), block)))
                });
                blocks.collect()
            });
            labels.get(&name).copied()
        } else {
            let labels = self.block_addresses.awaited.entry(function).or_default();
            let next = BlockId::from_u32(labels.len() as u32);
            Some(labels.entry(name).or_insert((next, pos)).0)
        };
        Ok(ConstKind::BlockAddress(function, block.ok_or_else(|| no_such_block(pos))?))
    }
}

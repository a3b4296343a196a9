//! Metadata nodes, attachments and debug records.

use smallvec::SmallVec;

use super::lexer::{Token, ascii, invalid, unquote, unreadable};
use super::{Parser, Result};
use crate::{Attachments, DebugRecord, MdField, MdId, MdKind, MdNode, MdShape, MdValue, RecordArg};

impl Parser<'_> {
    /// `!N = ...`
    pub(super) fn node_definition(&mut self) -> Result<()> {
        let (pos, name) = (self.at.pos(), self.name(Token::MetadataNumber)?);
        self.at.expect(Token::Equals)?;
        let id = self
            .nodes
            .define(self.cx, name, pos, || self.metadata.nodes.push(MdNode::tuple([])))?;
        let distinct = self.at.eat_word("distinct");
        self.metadata.nodes[id] = MdNode { distinct, shape: self.node_shape()? };
        Ok(())
    }

    /// `!name = !{...}`. A repeated name adds to the list.
    pub(super) fn named_metadata(&mut self) -> Result<()> {
        let name = self.cx.symbol(unquote(&self.at.advance()[1..]));
        for token in [Token::Equals, Token::Bang, Token::OpenBrace] {
            self.at.expect(token)?;
        }
        let nodes = self.list_until(Token::CloseBrace, Self::node)?;
        match self.metadata.named.iter_mut().find(|(other, _)| *other == name) {
            Some((_, earlier)) => earlier.extend(nodes),
            None => self.metadata.named.push((name, nodes)),
        }
        Ok(())
    }

    pub(super) fn at_metadata(&self) -> bool {
        matches!(self.at.token, Token::MetadataNumber | Token::MetadataName | Token::Bang)
    }

    /// `!N`, or a node written in place.
    fn node(&mut self) -> Result<MdId> {
        if self.at.token == Token::MetadataNumber {
            let (pos, name) = (self.at.pos(), self.name(Token::MetadataNumber)?);
            return Ok(self.nodes.refer(name, pos, || self.metadata.nodes.push(MdNode::tuple([]))));
        }
        let shape = self.nested(Self::node_shape)?;
        Ok(self.metadata.nodes.push(MdNode { distinct: false, shape }))
    }

    fn node_shape(&mut self) -> Result<MdShape> {
        if self.at.eat(Token::Bang) {
            return self.tuple();
        }
        if self.at.token != Token::MetadataName {
            return Err(self.at.expected("a metadata node"));
        }
        let (pos, name) = (self.at.pos(), &self.at.advance()[1..]);
        if name == b"DIArgList" {
            return Err(invalid(pos, "`!DIArgList` can only be the value of a debug record"));
        }
        if !name.starts_with(b"DI") && name != b"GenericDINode" {
            return Err(unreadable(pos, "unknown kind of metadata node"));
        }
        self.at.expect(Token::OpenParen)?;
        let mut fields = SmallVec::<[MdField; 16]>::new();
        self.each_until(Token::CloseParen, |parser| {
            let (pos, name) =
                (parser.at.pos(), parser.at.eat_field_name().map(|name| parser.cx.symbol(name)));
            // No node has more names than this, so a longer list need not be searched.
            if name.is_some() && fields.iter().take(64).any(|field| field.name == name) {
                return Err(invalid(pos, "this field is given twice"));
            }
            parser.field_value().map(|value| fields.push(MdField { name, value }))
        })?;
        Ok(MdShape::Specialized { name: self.cx.symbol(name), fields: fields.as_slice().into() })
    }

    fn tuple(&mut self) -> Result<MdShape> {
        self.at.expect(Token::OpenBrace)?;
        Ok(MdShape::Tuple(self.list_until(Token::CloseBrace, Self::metadata_value)?.into()))
    }

    pub(super) fn metadata_value(&mut self) -> Result<MdValue> {
        if self.at.eat_word("null") {
            Ok(MdValue::Null)
        } else if self.at.token == Token::Bang && self.at.peek() == Token::String {
            self.at.advance();
            self.string_symbol().map(MdValue::String)
        } else if self.at_metadata() {
            self.node().map(MdValue::Node)
        } else {
            self.typed_constant().map(MdValue::Const)
        }
    }

    fn field_value(&mut self) -> Result<MdValue> {
        match self.at.token {
            Token::String => self.string_symbol().map(MdValue::Text),
            Token::OpenBrace => {
                let shape = self.nested(Self::tuple)?;
                Ok(MdValue::List(self.metadata.nodes.push(MdNode { distinct: false, shape })))
            }
            Token::Int => self.field_words(),
            Token::Word if self.at.text != b"null" && !self.at_type() => self.field_words(),
            _ => self.metadata_value(),
        }
    }

    /// A number or a keyword, or several joined by `|`.
    fn field_words(&mut self) -> Result<MdValue> {
        let mut words = std::borrow::Cow::from(self.at.advance());
        while self.at.eat(Token::Bar) {
            if !matches!(self.at.token, Token::Word | Token::Int) {
                return Err(self.at.expected("a flag"));
            }
            words.to_mut().extend([b" | ", self.at.advance()].concat());
        }
        Ok(MdValue::Word(self.cx.symbol(words)))
    }

    /// `!kind !node`
    pub(super) fn attachment(&mut self) -> Result<(MdKind, MdId)> {
        let kind = MdKind::new(self.cx, &unquote(&self.at.expect(Token::MetadataName)?[1..]));
        Ok((kind, self.node()?))
    }

    /// A function's attachments, which no commas separate.
    pub(super) fn global_attachments(&mut self, attachments: &mut Attachments) -> Result<()> {
        while self.at.token == Token::MetadataName {
            let (kind, node) = self.attachment()?;
            attachments.push(kind, node);
        }
        Ok(())
    }

    /// The instruction's rule may have consumed the first comma.
    #[inline]
    pub(super) fn instruction_attachments(&mut self, attachments: &mut Attachments) -> Result<()> {
        while self.at.previous == Token::Comma || self.at.eat(Token::Comma) {
            let (kind, node) = self.attachment()?;
            attachments.set(kind, node);
        }
        Ok(())
    }

    /// `#dbg_value(...)` and its like.
    pub(super) fn debug_record(&mut self) -> Result<()> {
        let kind = ascii(&self.at.text[b"#dbg_".len()..]).parse();
        let kind = kind.map_err(|_| self.at.expected("a kind of debug record"))?;
        let pos = self.at.pos();
        self.at.advance();
        self.at.expect(Token::OpenParen)?;
        let args = self.list_until(Token::CloseParen, Self::record_arg)?;
        self.push_record(DebugRecord { kind, args: args.into() }, pos)
    }

    pub(super) fn push_record(&mut self, record: DebugRecord, pos: crate::SourcePos) -> Result<()> {
        let expected = record.kind.arg_nodes().len();
        if record.args.len() != expected {
            return Err(invalid(pos, format_args!("this debug record takes {expected} operands")));
        }
        self.scope.records.push(record);
        Ok(())
    }

    pub(super) fn record_arg(&mut self) -> Result<RecordArg> {
        if self.at.text == b"!DIArgList" {
            self.at.advance();
            self.at.expect(Token::OpenParen)?;
            let values =
                self.list_until(Token::CloseParen, |parser| Ok(parser.typed_value()?.0))?;
            Ok(RecordArg::Values(values.into()))
        } else if self.at_metadata() {
            // A string is invalid debug info here, and stays so inside a tuple.
            let value = self.metadata_value()?;
            let wrap = || self.metadata.nodes.push(MdNode::tuple([value]));
            Ok(RecordArg::Node(value.as_node().unwrap_or_else(wrap)))
        } else {
            Ok(RecordArg::Value(self.typed_value()?.0))
        }
    }
}

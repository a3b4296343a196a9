//! Constants, and operands in general.

use num_bigint::BigInt;

use super::lexer::{Token, ascii, invalid, unreadable};
use super::{Parser, Result};
use crate::{
    BinOp, CastOp, ConstExpr, ConstId, ConstKind, Dialect, Flags, GlobalId, InlineAsm, Int, Op,
    SourcePos, Type, TypeId, Value, float,
};

/// Reading a decimal number takes quadratic time.
const MAX_LITERAL_DIGITS: usize = 100_000;

impl Parser<'_> {
    #[inline]
    pub(super) fn typed_value(&mut self) -> Result<(Value, TypeId)> {
        let ty = self.ty()?;
        Ok((self.value(ty)?, ty))
    }

    #[inline]
    pub(super) fn value(&mut self, ty: TypeId) -> Result<Value> {
        if self.at.token == Token::Local {
            self.local(ty)
        } else {
            self.constant(ty).map(Value::from)
        }
    }

    pub(super) fn typed_constant(&mut self) -> Result<ConstId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// Whether the current keyword starts a constant, so that it is no attribute.
    pub(super) fn at_constant_keyword(&self) -> bool {
        let word = self.at.word();
        matches!(
            word,
            "null"
                | "true"
                | "false"
                | "undef"
                | "poison"
                | "none"
                | "zeroinitializer"
                | "c"
                | "splat"
                | "blockaddress"
                | "dso_local_equivalent"
                | "no_cfi"
                | "ptrauth"
                | "asm"
        ) || ["u0x", "s0x", "f0x"].iter().any(|prefix| word.starts_with(prefix))
            || self.at_opcode()
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: TypeId) -> Result<ConstId> {
        match self.literals.get(&(ty, self.at.text)) {
            Some(&known) => {
                self.at.advance();
                Ok(known)
            }
            None => self.new_constant(ty),
        }
    }

    fn new_constant(&mut self, ty: TypeId) -> Result<ConstId> {
        let (pos, text) = (self.at.pos(), self.at.text);
        if !self.cx[ty].is_value() {
            return Err(invalid(
                pos,
                format_args!("no constant has type `{}`", self.cx.show_type(ty)),
            ));
        }
        let kind = match (self.at.token, self.at.text) {
            (Token::Int, _) | (Token::Word, [b'u' | b's', b'0', b'x', ..]) => {
                ConstKind::Int(self.int_value(ty)?)
            }
            (Token::Float, _) | (Token::Word, [b'f', b'0', b'x', ..]) => self.float_literal(ty)?,
            (Token::Global, _) => ConstKind::Global(self.global(ty)?),
            (Token::Word, _) if let Some(kind) = self.keyword_constant(ty)? => kind,
            (Token::Word | Token::OpenBrace | Token::OpenBracket | Token::OpenAngle, _) => {
                return self.nested(|parser| parser.compound_constant(ty));
            }
            (Token::Local, _) => return Err(invalid(pos, "a constant cannot use a local value")),
            _ => return Err(self.at.expected("a value")),
        };
        let literal = self.cx.constant(ty, kind);
        self.literals.insert((ty, text), literal);
        Ok(literal)
    }

    #[cold]
    fn wrong_type(&self, pos: SourcePos, what: &str, ty: TypeId) -> crate::Diagnostic {
        invalid(pos, format_args!("{what} cannot have type `{}`", self.cx.show_type(ty)))
    }

    /// An integer, cut to the width of `ty` as LLVM does.
    pub(super) fn int_value(&mut self, ty: TypeId) -> Result<Int> {
        let (pos, text) = (self.at.pos(), self.at.text);
        let bits = self.cx[ty].int_bits().ok_or_else(|| self.wrong_type(pos, "an integer", ty))?;
        if text.len() > MAX_LITERAL_DIGITS {
            let limit = format!(
                "this number has more than {MAX_LITERAL_DIGITS} digits, which is irvet's limit"
            );
            return Err(unreadable(pos, limit));
        }
        let value = match (self.at.token, text) {
            (Token::Int, _) if let Ok(small) = ascii(text).parse() => {
                Some(Int::from_i64(bits, small))
            }
            (Token::Int, _) => BigInt::parse_bytes(text, 10).map(|big| Int::from_big(bits, &big)),
            (_, [sign @ (b'u' | b's'), b'0', b'x', digits @ ..]) => {
                BigInt::parse_bytes(digits, 16).map(|big| {
                    // LangRef, "Simple Constants": the highest set bit is the sign.
                    let written = Int::from_big(big.bits().max(1) as u32, &big);
                    if *sign == b's' { written.sext(bits) } else { written.zext(bits) }
                })
            }
            _ => None,
        };
        let value = value.ok_or_else(|| self.at.expected("an integer"))?;
        self.at.advance();
        Ok(value)
    }

    fn float_literal(&mut self, ty: TypeId) -> Result<ConstKind> {
        let (pos, literal) = (self.at.pos(), ascii(self.at.advance()));
        let wrong = || self.wrong_type(pos, "this floating-point number", ty);
        let Type::Float(format) = self.cx[ty] else { return Err(wrong()) };
        let (bits, since) = float::parse(format, literal).ok_or_else(wrong)?;
        if since > Dialect::LLVM_22 && literal.contains('.') && !literal.contains('x') {
            self.spellings.saw_rounded_decimal(pos);
        } else {
            self.spellings.saw_since(since);
        }
        Ok(ConstKind::Float(Int::from_u128(format.bits(), bits)))
    }

    fn keyword_constant(&mut self, ty: TypeId) -> Result<Option<ConstKind>> {
        let word = self.at.text;
        let (kind, fits) = match word {
            b"null" => (ConstKind::Zero, self.cx[ty].is_ptr()),
            b"true" | b"false" => {
                (ConstKind::Int(Int::new(1, (word == b"true").into())), ty == TypeId::I1)
            }
            b"none" => (ConstKind::Zero, ty == TypeId::TOKEN),
            b"zeroinitializer" => (ConstKind::Zero, !self.is_opaque(ty)),
            b"undef" => (ConstKind::Undef, !self.is_opaque(ty)),
            b"poison" => (ConstKind::Poison, !self.is_opaque(ty)),
            _ => return Ok(None),
        };
        if !fits {
            return Err(self.wrong_type(self.at.pos(), &format!("`{}`", ascii(word)), ty));
        }
        self.at.advance();
        Ok(Some(kind))
    }

    fn is_opaque(&self, ty: TypeId) -> bool {
        self.cx[ty].as_struct().is_some_and(|record| record.is_opaque())
    }

    /// A reference to a global, whose address has type `ty`.
    pub(super) fn global(&mut self, ty: TypeId) -> Result<GlobalId> {
        let (pos, name) = (self.at.pos(), self.name(Token::Global)?);
        let (id, own) = self.globals.refer(name, pos, || (self.module.reserve(), ty));
        if own != ty || !self.cx[ty].is_ptr() {
            return Err(self.wrong_type(pos, &name.show(self.cx, '@'), ty));
        }
        Ok(id)
    }

    /// Whether the parts fit `ty` is for the verifier to say, once every struct is defined.
    fn compound_constant(&mut self, ty: TypeId) -> Result<ConstId> {
        let (cx, pos) = (self.cx, self.at.pos());
        let (kind, fits) = if self.at_struct() {
            let (fields, packed) = self.braced(Self::typed_constant)?;
            let fits = cx[ty].as_struct().is_some_and(|record| record.is_packed() == packed);
            (ConstKind::Aggregate(fields.into()), fits)
        } else if self.at.eat(Token::OpenBracket) {
            let elements = self.list_until(Token::CloseBracket, Self::typed_constant)?;
            (ConstKind::Aggregate(elements.into()), matches!(cx[ty], Type::Array { .. }))
        } else if self.at.eat(Token::OpenAngle) {
            let lanes = self.list_until(Token::CloseAngle, Self::typed_constant)?;
            (ConstKind::Aggregate(lanes.into()), cx[ty].is_vector())
        } else if self.at.eat_word("c") {
            (ConstKind::Bytes(self.at.string()?.into()), true)
        } else if self.at.eat_word("splat") {
            (ConstKind::Splat(self.parenthesized(Self::typed_constant)?), true)
        } else if self.at.eat_word("blockaddress") {
            (self.parenthesized(|parser| parser.block_address(ty))?, true)
        } else if self.at.eat_word("dso_local_equivalent") {
            (ConstKind::DsoLocalEquivalent(self.global(ty)?), true)
        } else if self.at.eat_word("no_cfi") {
            (ConstKind::NoCfi(self.global(ty)?), true)
        } else if self.at.eat_word("ptrauth") {
            (ConstKind::PtrAuth(self.constant_operands()?.into()), true)
        } else if self.at.eat_word("asm") {
            (self.inline_asm()?, cx[ty].is_ptr())
        } else {
            return self.constant_expression(ty);
        };
        if fits {
            Ok(cx.constant(ty, kind))
        } else {
            Err(self.wrong_type(pos, "this constant", ty))
        }
    }

    fn constant_operands(&mut self) -> Result<Vec<ConstId>> {
        self.at.expect(Token::OpenParen)?;
        self.list_until(Token::CloseParen, Self::typed_constant)
    }

    fn inline_asm(&mut self) -> Result<ConstKind> {
        let [side_effect, align_stack, intel_dialect, unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"]
                .map(|word| self.at.eat_word(word));
        let text = self.string_symbol()?;
        self.at.expect(Token::Comma)?;
        let constraints = self.string_symbol()?;
        let asm = InlineAsm { text, constraints, side_effect, align_stack, intel_dialect, unwind };
        Ok(ConstKind::InlineAsm(Box::new(asm)))
    }

    fn constant_expression(&mut self, ty: TypeId) -> Result<ConstId> {
        let (pos, word) = (self.at.pos(), self.at.word());
        if !self.at_opcode() {
            return Err(self.at.expected("a value"));
        }
        self.at.advance();
        let (flags, _) = self.flags(|_| true);
        let op = match word {
            "getelementptr" => return self.constant_gep(ty, flags),
            "extractelement" => Op::ExtractElement,
            "insertelement" => Op::InsertElement,
            "shufflevector" => Op::ShuffleVector,
            "add" => Op::Binary(BinOp::Add),
            "sub" => Op::Binary(BinOp::Sub),
            "xor" => Op::Binary(BinOp::Xor),
            "trunc" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast"
                if let Ok(cast) = word.parse() =>
            {
                return self.parenthesized(|parser| parser.constant_cast(cast, ty));
            }
            _ => {
                let removed =
                    format!("LLVM has removed `{word}` constant expressions; use an instruction");
                return Err(unreadable(pos, removed));
            }
        };
        let operands = self.constant_operands()?.into();
        Ok(self.expression(ty, ConstExpr { op, flags, operands, in_range: None }))
    }

    fn expression(&self, ty: TypeId, expr: ConstExpr) -> ConstId {
        self.cx.constant(ty, ConstKind::Expr(Box::new(expr)))
    }

    fn constant_cast(&mut self, cast: CastOp, ty: TypeId) -> Result<ConstId> {
        let operand = self.typed_constant()?;
        self.at.expect_word("to")?;
        let pos = self.at.pos();
        if self.ty()? != ty {
            return Err(self.wrong_type(pos, "this cast", ty));
        }
        // What is left of a cast between typed pointers.
        if cast == CastOp::BitCast && self.cx[operand].ty == ty {
            return Ok(operand);
        }
        let (op, flags) = (Op::Cast(cast), Flags::empty());
        self.spellings.saw_op(&op, flags);
        Ok(self.expression(ty, ConstExpr { op, flags, operands: [operand].into(), in_range: None }))
    }

    fn constant_gep(&mut self, ty: TypeId, flags: Flags) -> Result<ConstId> {
        let mut in_range = None;
        if self.at.eat_word("inrange") {
            in_range = Some(self.parenthesized(Self::integer_pair)?);
        }
        self.at.expect(Token::OpenParen)?;
        let op = Op::Gep(self.ty()?);
        self.at.expect(Token::Comma)?;
        let operands = self.list_until(Token::CloseParen, |parser| {
            // Up to LLVM 18 this marked one index. Dropping it only allows more accesses.
            if parser.at.eat_word("inrange") {
                parser.spellings.saw_retired();
            }
            parser.typed_constant()
        })?;
        Ok(self.expression(ty, ConstExpr { op, flags, operands: operands.into(), in_range }))
    }

    pub(super) fn integer_pair(&mut self) -> Result<(i64, i64)> {
        let first = self.at.integer()?;
        self.at.expect(Token::Comma)?;
        Ok((first, self.at.integer()?))
    }
}

//! Instructions other than calls and those on memory.
//!
//! Between an opcode and its first type, a keyword that means nothing else is kept as an unknown
//! flag.

use super::lexer::{Token, invalid, unreadable};
use super::{Parser, Result};
use crate::{
    BinOp, CastOp, Flags, FloatPred, Inst, IntPred, Op, Operands, RmwOp, Symbol, TypeId, Value,
};

/// Parses what follows the opcode and flags.
type Rule = fn(&mut Parser) -> Result<Inst>;

/// The rule for each opcode, except for calls, casts and binary operations.
#[inline]
fn rule(opcode: &[u8]) -> Option<Rule> {
    Some(match opcode {
        b"load" => |parser| parser.load(),
        b"store" => |parser| parser.store(),
        b"getelementptr" => |parser| parser.gep(),
        b"br" => |parser| parser.branch(),
        b"phi" => |parser| parser.phi(),
        b"ret" => |parser| parser.ret(),
        b"icmp" => |parser| parser.comparison(Op::ICmp),
        b"fcmp" => |parser| parser.comparison(Op::FCmp),
        b"select" => |parser| parser.listed(Op::Select, 3, 1),
        b"alloca" => |parser| parser.alloca(),
        b"switch" => |parser| parser.switch(),
        b"unreachable" => |_| Ok(Inst::unreachable()),
        b"freeze" => |parser| parser.listed(Op::Freeze, 1, 0),
        b"fneg" => |parser| parser.listed(Op::FNeg, 1, 0),
        b"extractvalue" => |parser| parser.extract_value(),
        b"insertvalue" => |parser| parser.insert_value(),
        b"extractelement" => |parser| parser.extract_element(),
        b"insertelement" => |parser| parser.listed(Op::InsertElement, 3, 0),
        b"shufflevector" => |parser| parser.shuffle_vector(),
        b"fence" => |parser| parser.fence(),
        b"cmpxchg" => |parser| parser.cmpxchg(),
        b"atomicrmw" => |parser| parser.atomic_rmw(),
        b"va_arg" => |parser| parser.va_arg(),
        b"indirectbr" => |parser| parser.indirect_branch(),
        b"resume" => |parser| Ok(Inst::new(Op::Resume, TypeId::VOID, parser.operands(1)?)),
        b"landingpad" => |parser| parser.landing_pad(),
        b"catchpad" => |parser| parser.funclet_pad(Op::CatchPad),
        b"cleanuppad" => |parser| parser.funclet_pad(Op::CleanupPad),
        b"catchswitch" => |parser| parser.catch_switch(),
        b"catchret" => |parser| parser.catch_ret(),
        b"cleanupret" => |parser| parser.cleanup_ret(),
        _ => return None,
    })
}

fn is_call_opcode(word: &[u8]) -> bool {
    matches!(word, b"call" | b"tail" | b"musttail" | b"notail" | b"invoke" | b"callbr")
}

impl Parser<'_> {
    pub(super) fn at_opcode(&self) -> bool {
        let word = self.at.word();
        rule(word.as_bytes()).is_some()
            || is_call_opcode(word.as_bytes())
            || word.parse::<BinOp>().is_ok()
            || word.parse::<CastOp>().is_ok()
    }

    /// `None` if the instruction was a call that stands for a debug record.
    pub(super) fn instruction(&mut self) -> Result<Option<Inst>> {
        let (pos, word) = (self.at.pos(), self.at.word());
        let opcode = word.as_bytes();
        if self.at.token != Token::Word {
            return Err(self.at.expected("an instruction"));
        }
        if is_call_opcode(opcode) {
            return self.call();
        }
        self.at.advance();
        let (flags, unknown_flags) = match opcode {
            b"br" | b"ret" | b"unreachable" | b"fence" => (Flags::empty(), None),
            b"catchpad" | b"cleanuppad" | b"catchswitch" | b"catchret" | b"cleanupret" => {
                (Flags::empty(), None)
            }
            b"load" | b"store" => self.flags(|word| word == "atomic"),
            b"icmp" => self.flags(|word| word.parse::<IntPred>().is_ok()),
            b"fcmp" => self.flags(|word| word.parse::<FloatPred>().is_ok()),
            b"atomicrmw" => self.flags(|word| word.parse::<RmwOp>().is_ok()),
            _ => self.flags(|_| false),
        };
        let mut inst = if let Some(rule) = rule(opcode) {
            rule(self)?
        } else if let Ok(op) = word.parse() {
            let (operands, ty) = self.operand_pair()?;
            Inst::new(Op::Binary(op), ty, operands)
        } else if let Ok(op) = word.parse() {
            let (value, _) = self.typed_value()?;
            self.at.expect_word("to")?;
            Inst::new(Op::Cast(op), self.ty()?, [value])
        } else {
            return Err(unreadable(pos, format_args!("unknown instruction `{}`", word)));
        };
        inst.flags |= flags;
        inst.unknown_flags = unknown_flags;
        self.spellings.saw_op(&inst.op, flags);
        Ok(Some(inst))
    }

    /// The flags that come next: the known ones, and the text of the others. They end at a type,
    /// and at an unknown word that `ends` accepts.
    #[inline]
    pub(super) fn flags(&mut self, ends: impl Fn(&str) -> bool) -> (Flags, Option<Symbol>) {
        let (mut flags, mut unknown) = (Flags::empty(), Vec::new());
        while !self.at_type() {
            if let Some(flag) = self.at.eat_word_with(Flags::from_keyword) {
                flags |= flag;
            } else if ends(self.at.word()) {
                break;
            } else {
                unknown.push(self.unknown_keyword("flag"));
            }
        }
        (flags, (!unknown.is_empty()).then(|| self.cx.symbol(unknown.join(" "))))
    }

    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.scope.body.type_of(self.cx, value)
    }

    pub(super) fn operands(&mut self, count: usize) -> Result<Operands> {
        let mut operands = Operands::new();
        for index in 0..count {
            if index > 0 {
                self.at.expect(Token::Comma)?;
            }
            operands.push(self.typed_value()?.0);
        }
        Ok(operands)
    }

    /// An instruction of `count` typed operands, which has the type of operand `typed_as`.
    fn listed(&mut self, op: Op, count: usize, typed_as: usize) -> Result<Inst> {
        let operands = self.operands(count)?;
        Ok(Inst::new(op, self.type_of(operands[typed_as]), operands))
    }

    /// `type left, right`
    fn operand_pair(&mut self) -> Result<([Value; 2], TypeId)> {
        let (left, ty) = self.typed_value()?;
        self.at.expect(Token::Comma)?;
        Ok(([left, self.value(ty)?], ty))
    }

    fn comparison<P: std::str::FromStr>(&mut self, op: fn(P) -> Op) -> Result<Inst> {
        let op = op(self.at.expect_keyword("a predicate")?);
        let (operands, ty) = self.operand_pair()?;
        Ok(Inst::new(op, self.cx.with_scalar_type(ty, TypeId::I1), operands))
    }

    fn ret(&mut self) -> Result<Inst> {
        Ok(Inst::ret(match self.type_or_void()? {
            TypeId::VOID => None,
            ty => Some(self.value(ty)?),
        }))
    }

    fn branch(&mut self) -> Result<Inst> {
        let count = if self.at.text == b"label" { 1 } else { 3 };
        Ok(Inst::new(Op::Br, TypeId::VOID, self.operands(count)?))
    }

    fn switch(&mut self) -> Result<Inst> {
        let mut operands = self.operands(2)?;
        self.at.expect(Token::OpenBracket)?;
        while !self.at.eat(Token::CloseBracket) {
            operands.extend(self.operands(2)?);
        }
        Ok(Inst::new(Op::Switch, TypeId::VOID, operands))
    }

    /// `[label %a, label %b]`
    pub(super) fn labels(&mut self) -> Result<Vec<Value>> {
        self.at.expect(Token::OpenBracket)?;
        self.list_until(Token::CloseBracket, Self::label)
    }

    fn indirect_branch(&mut self) -> Result<Inst> {
        let mut operands = self.operands(1)?;
        self.at.expect(Token::Comma)?;
        operands.extend(self.labels()?);
        Ok(Inst::new(Op::IndirectBr, TypeId::VOID, operands))
    }

    fn phi(&mut self) -> Result<Inst> {
        let mut phi = Inst::new(Op::Phi, self.ty()?, []);
        let mut more = self.at.token == Token::OpenBracket;
        while more {
            self.at.expect(Token::OpenBracket)?;
            phi.operands.push(self.value(phi.ty)?);
            self.at.expect(Token::Comma)?;
            phi.operands.push(self.local(TypeId::LABEL)?);
            self.at.expect(Token::CloseBracket)?;
            more = self.at.more();
        }
        Ok(phi)
    }

    fn gep(&mut self) -> Result<Inst> {
        let source = self.ty()?;
        self.at.expect(Token::Comma)?;
        let (base, base_type) = self.typed_value()?;
        let mut gep = Inst::new(Op::Gep(source), base_type, [base]);
        while self.at.more() {
            let (index, ty) = self.typed_value()?;
            if gep.ty == base_type && self.cx[ty].is_vector() && self.cx[base_type].is_ptr() {
                gep.ty = self.cx.with_scalar_type(ty, base_type);
            }
            gep.operands.push(index);
        }
        Ok(gep)
    }

    fn index_path(&mut self) -> Result<Box<[u32]>> {
        self.at.expect(Token::Comma)?;
        let mut path = vec![self.at.integer()?];
        while self.at.more() {
            path.push(self.at.integer()?);
        }
        Ok(path.into())
    }

    fn extract_value(&mut self) -> Result<Inst> {
        let (pos, (aggregate, ty)) = (self.at.pos(), self.typed_value()?);
        let path = self.index_path()?;
        let ty = self.cx.type_at_path(ty, &path);
        let ty = ty.ok_or_else(|| invalid(pos, "the indices name no member of this type"))?;
        Ok(Inst::new(Op::ExtractValue(path), ty, [aggregate]))
    }

    fn insert_value(&mut self) -> Result<Inst> {
        let operands = self.operands(2)?;
        Ok(Inst::new(Op::InsertValue(self.index_path()?), self.type_of(operands[0]), operands))
    }

    fn extract_element(&mut self) -> Result<Inst> {
        let mut inst = self.listed(Op::ExtractElement, 2, 0)?;
        inst.ty = self.cx.scalar_type(inst.ty);
        Ok(inst)
    }

    fn shuffle_vector(&mut self) -> Result<Inst> {
        let mut inst = self.listed(Op::ShuffleVector, 3, 0)?;
        inst.ty =
            self.cx.with_scalar_type(self.type_of(inst.operands[2]), self.cx.scalar_type(inst.ty));
        Ok(inst)
    }

    fn va_arg(&mut self) -> Result<Inst> {
        let operands = self.operands(1)?;
        self.at.expect(Token::Comma)?;
        Ok(Inst::new(Op::VaArg, self.ty()?, operands))
    }

    fn landing_pad(&mut self) -> Result<Inst> {
        let mut pad = Inst::new(Op::LandingPad, self.ty()?, []);
        pad.flags.set(Flags::CLEANUP, self.at.eat_word("cleanup"));
        while let clause @ ("catch" | "filter") = self.at.word() {
            self.at.advance();
            let (pos, value) = (self.at.pos(), self.typed_constant()?);
            if matches!(self.cx[self.cx[value].ty], crate::Type::Array { .. })
                != (clause == "filter")
            {
                return Err(invalid(pos, "a `filter` takes an array, and a `catch` anything else"));
            }
            pad.operands.push(value.into());
        }
        Ok(pad)
    }

    /// `keyword %pad` or `keyword none`
    fn pad(&mut self, keyword: &str) -> Result<Value> {
        self.at.expect_word(keyword)?;
        self.value(TypeId::TOKEN)
    }

    /// `None` for `unwind to caller`.
    fn unwind_destination(&mut self) -> Result<Option<Value>> {
        self.at.expect_word("unwind")?;
        if self.at.eat_word("to") {
            self.at.expect_word("caller").map(|()| None)
        } else {
            self.label().map(Some)
        }
    }

    fn funclet_pad(&mut self, op: Op) -> Result<Inst> {
        let mut pad = Inst::new(op, TypeId::TOKEN, [self.pad("within")?]);
        self.at.expect(Token::OpenBracket)?;
        pad.operands.extend(self.list_until(Token::CloseBracket, |parser| {
            let ty = parser.ty()?;
            parser.argument(ty)
        })?);
        Ok(pad)
    }

    fn catch_switch(&mut self) -> Result<Inst> {
        let (parent, handlers, unwind) =
            (self.pad("within")?, self.labels()?, self.unwind_destination()?);
        let op = Op::CatchSwitch { unwinds_to_caller: unwind.is_none() };
        Ok(Inst::new(op, TypeId::TOKEN, [parent].into_iter().chain(handlers).chain(unwind)))
    }

    fn catch_ret(&mut self) -> Result<Inst> {
        let pad = self.pad("from")?;
        self.at.expect_word("to")?;
        Ok(Inst::new(Op::CatchRet, TypeId::VOID, [pad, self.label()?]))
    }

    fn cleanup_ret(&mut self) -> Result<Inst> {
        let (pad, unwind) = (self.pad("from")?, self.unwind_destination()?);
        Ok(Inst::new(Op::CleanupRet, TypeId::VOID, [pad].into_iter().chain(unwind)))
    }
}

//! The instructions that allocate, access and order memory.

use super::lexer::{Token, invalid};
use super::{Parser, Result};
use crate::{Access, Align, Atomicity, Flags, Inst, Op, SourcePos, TypeId};

impl Parser<'_> {
    pub(super) fn alloca(&mut self) -> Result<Inst> {
        let (pos, ty) = (self.at.pos(), self.ty()?);
        let (mut count, mut align, mut space) = (None, None, None);
        while self.at.more() {
            if align.is_none() && space.is_none() && self.at.eat_word("align") {
                align = Some(self.alignment()?);
            } else if space.is_none() && self.at.text == b"addrspace" {
                space = self.addr_space()?;
            } else if (count, align, space) == (None, None, None) {
                count = Some(self.typed_value()?.0);
            } else {
                return Err(self.at.expected("an attachment"));
            }
        }
        let count = count.filter(|&count| count != self.cx.int(TypeId::I32, 1).into());
        let op = Op::Alloca { ty, align: align.unwrap_or(Align::ONE) };
        let alloca = Inst::new(op, self.cx.ptr_type(space.unwrap_or_default()), count);
        if align.is_some() { Ok(alloca) } else { self.with_implied_alignment(alloca, pos) }
    }

    pub(super) fn load(&mut self) -> Result<Inst> {
        let ((is_atomic, flags), pos, ty) = (self.atomic_prefix(), self.at.pos(), self.ty()?);
        self.at.expect(Token::Comma)?;
        let (pointer, _) = self.typed_value()?;
        let op = Op::Load(self.access(is_atomic)?);
        self.with_alignment(Inst::new(op, ty, [pointer]).with_flags(flags), pos)
    }

    pub(super) fn store(&mut self) -> Result<Inst> {
        let ((is_atomic, flags), pos, operands) =
            (self.atomic_prefix(), self.at.pos(), self.operands(2)?);
        let op = Op::Store(self.access(is_atomic)?);
        self.with_alignment(Inst::new(op, TypeId::VOID, operands).with_flags(flags), pos)
    }

    pub(super) fn cmpxchg(&mut self) -> Result<Inst> {
        let (pos, operands, access) = (self.at.pos(), self.operands(3)?, self.access(true)?);
        let op = Op::CmpXchg { access, failure: self.at.expect_keyword("an atomic ordering")? };
        let result = self.cx.struct_type(&[self.type_of(operands[1]), TypeId::I1], false);
        self.with_alignment(Inst::new(op, result, operands), pos)
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<Inst> {
        let operation = self.at.expect_keyword("an operation that `atomicrmw` has")?;
        let (pos, operands) = (self.at.pos(), self.operands(2)?);
        let op = Op::AtomicRmw(operation, self.access(true)?);
        self.with_alignment(Inst::new(op, self.type_of(operands[1]), operands), pos)
    }

    pub(super) fn fence(&mut self) -> Result<Inst> {
        Ok(Inst::new(Op::Fence(self.atomicity()?), TypeId::VOID, []))
    }

    /// `atomic`, and the flags that stand after it.
    fn atomic_prefix(&mut self) -> (bool, Flags) {
        let is_atomic = self.at.eat_word("atomic");
        (is_atomic, if is_atomic { self.flags(|_| true).0 } else { Flags::empty() })
    }

    fn atomicity(&mut self) -> Result<Atomicity> {
        let scope = self.at.eat_word("syncscope").then(|| self.parenthesized(Self::string_symbol));
        let scope = scope.transpose()?.filter(|&name| !self.cx[name].is_empty());
        Ok(Atomicity { ordering: self.at.expect_keyword("an atomic ordering")?, scope })
    }

    /// An access whose alignment is yet to come.
    fn access(&mut self, is_atomic: bool) -> Result<Access> {
        Ok(Access { align: Align::ONE, atomic: is_atomic.then(|| self.atomicity()).transpose()? })
    }

    /// `inst` with the `, align N` that comes next, or else with the implied alignment.
    #[inline]
    fn with_alignment(&mut self, mut inst: Inst, pos: SourcePos) -> Result<Inst> {
        if !self.at.more() {
            return self.with_implied_alignment(inst, pos);
        }
        self.at.expect_word("align")?;
        inst.op.access_mut().expect("the instruction accesses memory").align = self.alignment()?;
        Ok(inst)
    }

    fn with_implied_alignment(&mut self, mut inst: Inst, pos: SourcePos) -> Result<Inst> {
        if matches!(inst.op, Op::Load(access) | Op::Store(access) if access.atomic.is_some()) {
            return Err(invalid(pos, "an atomic access must state its alignment"));
        }
        let ty =
            self.scope.body.aligned_type(self.cx, &inst).expect("the instruction has an alignment");
        self.require_sized(ty, pos)?;
        inst.op.imply_alignment(&self.module.layout, ty);
        inst.flags.set(Flags::TARGET_ALIGN, self.module.leaves_layout_to_target());
        Ok(inst)
    }
}

//! `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::lexer::{Token, invalid};
use super::{Parser, Result};
use crate::{
    AttrList, AttrSetId, Bundle, Call, ConstKind, Flags, Inst, Op, Operands, SourcePos, TailKind,
    Type, TypeId, Value,
};

impl Parser<'_> {
    /// `None` if the callee is one of the intrinsics that became debug records.
    pub(super) fn call(&mut self) -> Result<Option<Inst>> {
        let (cx, pos) = (self.cx, self.at.pos());
        let tail = self.at.eat_keyword::<TailKind>();
        if tail.is_some() && self.at.text != b"call" {
            return Err(self.at.expected("`call`"));
        }
        let opcode = self.at.advance();
        let flags = if opcode == b"call" { self.flags(|_| true).0 } else { Flags::empty() };
        let conv = self.calling_conv()?;
        let ret_attrs = self.return_attrs()?;
        let space = self.addr_space()?.unwrap_or(self.module.layout.program_space());
        let written_type = self.type_or_void()?;
        if self.debug_intrinsic_call()? {
            return Ok(None);
        }

        let mut operands = Operands::from_slice(&[self.value(cx.ptr_type(space))?]);
        let (mut types, mut arg_attrs) =
            (SmallVec::<[TypeId; 8]>::new(), SmallVec::<[AttrSetId; 8]>::new());
        let forwards_varargs = self.parameter_list(|parser| {
            let ty = parser.ty()?;
            types.push(ty);
            arg_attrs.push(if ty == TypeId::METADATA {
                AttrSetId::EMPTY
            } else {
                parser.param_attrs()?
            });
            parser.argument(ty).map(|arg| operands.push(arg))
        })?;
        if forwards_varargs && tail != Some(TailKind::MustTail) {
            return Err(invalid(pos, "only a `musttail` call can pass `...` on"));
        }
        let fn_ty = match &cx[written_type] {
            Type::Function(signature) => {
                let wraps =
                    |(&param, &arg)| (param == TypeId::METADATA) == (arg == TypeId::METADATA);
                if !signature.params.iter().zip(&types).all(wraps) {
                    return Err(invalid(
                        pos,
                        "`metadata` is passed to exactly the parameters of that type",
                    ));
                }
                written_type
            }
            _ => self.call_type(written_type, &types, pos)?,
        };
        let own_attrs;
        (own_attrs, self.scope.call_groups) = self.function_attrs(false)?;
        let described = arg_attrs.iter().rposition(|&set| set != AttrSetId::EMPTY);
        let arg_attrs = arg_attrs[..described.map_or(0, |last| last + 1)].iter().copied();
        let call = Box::new(Call {
            conv,
            tail,
            attrs: AttrList::new(own_attrs, ret_attrs, arg_attrs),
            bundles: self.bundles(&mut operands)?,
            ..Call::new(fn_ty, types.len())
        });

        if opcode != b"call" {
            self.at.expect_word("to")?;
            operands.push(self.label()?);
        }
        let op = match opcode {
            b"call" => Op::Call(call),
            b"invoke" => {
                self.at.expect_word("unwind")?;
                operands.push(self.label()?);
                Op::Invoke(call)
            }
            _ => {
                operands.extend(self.labels()?);
                Op::CallBr(call)
            }
        };
        Ok(Some(Inst { operands, flags, ..Inst::new(op, cx.signature(fn_ty).ret, []) }))
    }

    /// The type of a call that spells out only its result's.
    fn call_type(&mut self, ret: TypeId, params: &[TypeId], pos: SourcePos) -> Result<TypeId> {
        let key = (ret, SmallVec::from_slice(params));
        if let Some(&known) = self.call_types.get(&key) {
            return Ok(known);
        }
        let ty = self.checked_fn_type(ret, params, false, pos)?;
        self.call_types.insert(key, ty);
        Ok(ty)
    }

    /// A value of type `ty`, which may be `metadata`.
    pub(super) fn argument(&mut self, ty: TypeId) -> Result<Value> {
        if ty != TypeId::METADATA {
            return self.value(ty);
        }
        let wrapped = if self.at_metadata() {
            self.metadata_value()?
        } else {
            match self.typed_value()?.0 {
                Value::Const(constant) => crate::MdValue::Const(constant),
                local => return Ok(local),
            }
        };
        Ok(self.cx.constant(ty, ConstKind::Metadata(wrapped)).into())
    }

    /// `[ "tag"(operand, ...), ... ]`, if it is next.
    fn bundles(&mut self, operands: &mut Operands) -> Result<Vec<Bundle>> {
        if !self.at.eat(Token::OpenBracket) {
            return Ok(Vec::new());
        }
        if self.at.token == Token::CloseBracket {
            return Err(self.at.expected("an operand bundle"));
        }
        self.list_until(Token::CloseBracket, |parser| {
            let (tag, before) = (parser.string_symbol()?, operands.len());
            parser.at.expect(Token::OpenParen)?;
            parser.each_until(Token::CloseParen, |parser| {
                let ty = parser.ty()?;
                parser.argument(ty).map(|operand| operands.push(operand))
            })?;
            Ok(Bundle { tag, len: (operands.len() - before) as u32 })
        })
    }
}

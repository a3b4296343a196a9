//! The spellings of older LLVM releases, and what a text's spellings say of its dialect.
//!
//! Typed pointers become `ptr`, `nocapture` becomes `captures(none)`, `readonly` and its like on a
//! function become `memory(...)`, and calls of `llvm.dbg.*` become debug records.

use rustc_hash::FxHashMap;

use super::lexer::{Token, ascii, invalid};
use super::{Parser, Result};
use crate::attr::{MemoryEffects, MemoryLocation, ModRef};
use crate::{
    Attachments, AttrPosition, AttrSetId, CastOp, DebugRecord, DebugRecordKind, Dialect, Flags,
    Function, Global, GlobalId, GlobalKind, Intrinsic, Linkage, MdKind, MdNode, Op, RecordArg,
    RmwOp, SourcePos, TypeId,
};

/// The evidence on which LLVM a text was written for.
pub(super) struct Spellings {
    given: Option<Dialect>,
    /// The first dialect that reads everything seen so far.
    least: Dialect,
    /// Whether something was spelled as LLVM 22 no longer writes it.
    retired: bool,
    /// The first decimal that does not fit its type exactly. It is no evidence, because it is also
    /// a common slip in a file for LLVM 22.
    rounded_decimal: Option<SourcePos>,
}

impl Spellings {
    pub(super) fn new(given: Option<Dialect>) -> Self {
        Self { given, least: Dialect::LLVM_19, retired: false, rounded_decimal: None }
    }

    /// Adds the evidence of another part of the text.
    pub(super) fn add(&mut self, other: &Self) {
        self.saw_since(other.least);
        self.retired |= other.retired;
        let decimals = self.rounded_decimal.into_iter().chain(other.rounded_decimal);
        self.rounded_decimal = decimals.min_by_key(|pos| pos.0);
    }

    #[inline]
    pub(super) fn saw_since(&mut self, first: Dialect) {
        self.least = self.least.max(first);
    }

    pub(super) fn saw_retired(&mut self) {
        self.retired = true;
    }

    pub(super) fn saw_rounded_decimal(&mut self, pos: SourcePos) {
        self.rounded_decimal.get_or_insert(pos);
    }

    #[inline]
    pub(super) fn saw_op(&mut self, op: &Op, flags: Flags) {
        self.saw_since(match op {
            Op::Cast(CastOp::PtrToAddr) => Dialect::LLVM_22,
            Op::AtomicRmw(RmwOp::Fmaximum | RmwOp::Fminimum, _) => Dialect::LLVM_21,
            Op::AtomicRmw(RmwOp::UsubCond | RmwOp::UsubSat, _) => Dialect::LLVM_20,
            Op::Cast(CastOp::UiToFp | CastOp::SiToFp) if flags.intersects(Flags::FAST) => {
                Dialect::LLVM_23
            }
            Op::Cast(_) if flags.intersects(Flags::FAST) => Dialect::LLVM_20,
            _ if flags.contains(Flags::SAMESIGN) => Dialect::LLVM_20,
            _ => return,
        });
    }

    pub(super) fn dialect(&self) -> Result<Dialect> {
        let inferred = if self.retired { self.least } else { self.least.max(Dialect::default()) };
        let dialect = self.given.unwrap_or(inferred);
        match self.rounded_decimal {
            Some(pos) if dialect.max(inferred) <= Dialect::LLVM_22 => Err(invalid(
                pos,
                "before dialect 23, a decimal must fit its type exactly; write it in hexadecimal",
            )),
            _ => Ok(dialect),
        }
    }
}

/// What one of the function attributes that LLVM 16 replaced by `memory` allows.
pub(super) fn memory_allowed_by(keyword: &str) -> Option<MemoryEffects> {
    let only = |location| MemoryEffects::only(location, ModRef::all());
    Some(match keyword {
        "readnone" => MemoryEffects::NONE,
        "readonly" => MemoryEffects::everywhere(ModRef::READ),
        "writeonly" => MemoryEffects::everywhere(ModRef::WRITE),
        "argmemonly" => only(MemoryLocation::Argument),
        "inaccessiblememonly" => only(MemoryLocation::Inaccessible),
        "inaccessiblemem_or_argmemonly" => {
            only(MemoryLocation::Argument) | only(MemoryLocation::Inaccessible)
        }
        _ => return None,
    })
}

fn debug_record_kind(function_name: &[u8]) -> Option<DebugRecordKind> {
    ascii(function_name.strip_prefix(b"llvm.dbg.")?).parse().ok()
}

impl Parser<'_> {
    /// If the callee that comes next is `llvm.dbg.*`, reads the rest of the call as a record.
    pub(super) fn debug_intrinsic_call(&mut self) -> Result<bool> {
        let Some(kind) = self.at.text.strip_prefix(b"@").and_then(debug_record_kind) else {
            return Ok(false);
        };
        let pos = self.at.pos();
        self.spellings.saw_retired();
        self.at.advance();
        self.at.expect(Token::OpenParen)?;
        let (mut args, mut has_offset) = (Vec::new(), false);
        self.each_until(Token::CloseParen, |parser| {
            if parser.at.eat_word("metadata") {
                return parser.record_arg().map(|arg| args.push(arg));
            }
            // LLVM still reads an offset after the value, and keeps the record if that is zero.
            parser.typed_constant().map(|offset| has_offset |= !parser.cx[offset].is_zero())
        })?;
        self.function_attrs(false)?;
        let mut attachments = Attachments::default();
        self.instruction_attachments(&mut attachments)?;
        if has_offset {
            return Ok(true);
        }
        // A missing location stays what it is: invalid debug info.
        let location = attachments.get(MdKind::Dbg);
        args.push(RecordArg::Node(
            location.unwrap_or_else(|| self.metadata.nodes.push(MdNode::tuple([]))),
        ));
        self.push_record(DebugRecord { kind, args: args.into() }, pos).map(|()| true)
    }

    /// An intrinsic needs no declaration, and calls of one name may differ in type.
    pub(super) fn declare_missing_intrinsics(&mut self) -> Result<()> {
        let cx = self.cx;
        let mut missing = FxHashMap::default();
        for (name, (id, _), pos) in self.globals.undefined() {
            missing.extend(
                name.symbol()
                    .filter(|&name| cx[name].starts_with(b"llvm."))
                    .map(|name| (id, (name, pos))),
            );
        }
        if missing.is_empty() {
            return Ok(());
        }
        let mut declared: FxHashMap<(GlobalId, TypeId), GlobalId> = FxHashMap::default();
        for caller in self.module.global_ids() {
            let insts = self.module[caller].body().into_iter().flat_map(crate::Body::insts);
            let calls = insts.filter_map(|(id, inst)| {
                Some((id, self.module.as_global(inst.callee()?)?, inst.op.call()?.fn_ty))
            });
            for (call, callee, ty) in calls.collect::<Vec<_>>() {
                let Some(&(name, pos)) = missing.get(&callee) else { continue };
                if !declared.contains_key(&(callee, ty)) {
                    let mut global = Global::new(
                        Linkage::External,
                        GlobalKind::Function(Function::declaration(ty)),
                    );
                    (global.pos, global.addr_space) =
                        (Some(pos), self.module.layout.program_space());
                    let id = if self.module.get(callee).is_none() {
                        self.define_global(super::Name::Text(name), global.addr_space, pos)?;
                        self.module.define(callee, Some(name), global);
                        callee
                    } else {
                        // LLVM derives the suffix from the type again, so any distinct one will do.
                        self.module.add(&format!("{}.i{}", &cx[name], declared.len()), global)
                    };
                    declared.insert((callee, ty), id);
                }
                let address = self.module.address_of(declared[&(callee, ty)]);
                self.module.body_mut(caller)[call].operands[0] = address.into();
            }
        }
        Ok(())
    }

    pub(super) fn upgrade_intrinsics(&mut self) {
        let (cx, mut debug_intrinsics) = (self.cx, Vec::new());
        for id in self.module.global_ids() {
            let Some(intrinsic) = self.module[id].intrinsic() else { continue };
            if debug_record_kind(self.module.name(id)).is_some() {
                debug_intrinsics.push(id);
            }
            let function = self.module.function_mut(id);
            let signature = cx.signature(function.ty);
            if intrinsic.is_lifetime_marker() {
                match signature.params.len() {
                    1 => self.spellings.saw_since(Dialect::LLVM_22),
                    _ => self.spellings.saw_retired(),
                }
            }
            if intrinsic != Intrinsic::Other
                && intrinsic.admits(cx, signature)
                && function.attrs.get(AttrPosition::Function) == AttrSetId::EMPTY
            {
                function.attrs = intrinsic.attrs(cx, signature);
            }
        }
        // Any use that is left is not a call, and the verifier reports it.
        for id in debug_intrinsics {
            self.module.remove(id);
        }
    }
}

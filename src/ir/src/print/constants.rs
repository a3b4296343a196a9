//! Constants.

use super::Printer;
use super::names::LocalNames;
use crate::{ConstExpr, ConstId, ConstKind, Constant, InlineAsm, Int, Op, Type, TypeId, float};

impl Printer<'_> {
    pub(super) fn typed_constant(&mut self, id: ConstId) {
        self.ty(self.cx[id].ty);
        self.text(" ");
        self.constant(id);
    }

    pub(super) fn int(&mut self, value: &Int) {
        match value.to_i64() {
            Some(small) => self.number(small),
            None => self.text(&value.to_string()),
        }
    }

    pub(super) fn constant(&mut self, id: ConstId) {
        let Constant { ty, kind } = &self.cx[id];
        match kind {
            ConstKind::Int(value) if *ty == TypeId::I1 => {
                self.text(if value.is_zero() { "false" } else { "true" })
            }
            ConstKind::Int(value) => self.int(value),
            ConstKind::Float(bits) => match (&self.cx[*ty], bits.to_u128()) {
                (&Type::Float(format), Some(bits)) => {
                    self.text(&float::print(format, bits, self.module.dialect))
                }
                _ => self.int(bits),
            },
            ConstKind::Zero => self.text(match self.cx[*ty] {
                Type::Ptr(_) => "null",
                Type::Token => "none",
                _ => "zeroinitializer",
            }),
            ConstKind::Undef => self.text("undef"),
            ConstKind::Poison => self.text("poison"),
            ConstKind::Aggregate(parts) => {
                let brackets = match &self.cx[*ty] {
                    Type::Struct(record) => Self::struct_brackets(record),
                    Type::Vector { .. } => ("<", ">"),
                    _ => ("[", "]"),
                };
                self.constants(brackets, parts);
            }
            ConstKind::Bytes(bytes) => {
                self.text("c");
                self.quoted(bytes);
            }
            ConstKind::Splat(lane) => self.constants(("splat (", ")"), &[*lane]),
            ConstKind::Global(global) => self.global_name(*global),
            ConstKind::BlockAddress(function, block) => {
                let names = self.foreign_locals.entry(*function).or_insert_with(|| {
                    let mut names = LocalNames::default();
                    if let Some(body) = self.module.get(*function).and_then(|global| global.body())
                    {
                        names.assign(self.cx, body);
                    }
                    names
                });
                let block = names.get((*block).into());
                self.list(("blockaddress(", ", "), [*function], Self::global_name);
                self.name("%", block);
                self.text(")");
            }
            ConstKind::DsoLocalEquivalent(global) => {
                self.list(("dso_local_equivalent ", ""), [*global], Self::global_name)
            }
            ConstKind::NoCfi(global) => self.list(("no_cfi ", ""), [*global], Self::global_name),
            ConstKind::PtrAuth(parts) => self.constants(("ptrauth (", ")"), parts),
            ConstKind::Expr(expr) => self.expression(*ty, expr),
            ConstKind::InlineAsm(asm) => self.inline_asm(asm),
            ConstKind::Metadata(value) => self.metadata_value(*value),
        }
    }

    fn constants(&mut self, brackets: (&str, &str), parts: &[ConstId]) {
        self.list(brackets, parts.iter().copied(), Self::typed_constant);
    }

    fn expression(&mut self, ty: TypeId, expr: &ConstExpr) {
        self.text(expr.op.mnemonic());
        self.flags(expr.flags);
        if let Some((start, end)) = expr.in_range {
            self.list((" inrange(", ")"), [start, end], Self::number);
        }
        self.text(" (");
        if let Op::Gep(source) = expr.op {
            self.list(("", ", "), [source], Self::ty);
        }
        self.constants(("", ""), &expr.operands);
        if let Op::Cast(_) = expr.op {
            self.list((" to ", ""), [ty], Self::ty);
        }
        self.text(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.text("asm");
        let keywords = [
            (asm.side_effect, "sideeffect"),
            (asm.align_stack, "alignstack"),
            (asm.intel_dialect, "inteldialect"),
            (asm.unwind, "unwind"),
        ];
        keywords.into_iter().filter(|&(set, _)| set).for_each(|(_, keyword)| self.word(keyword));
        self.list((" ", ""), [asm.text, asm.constraints], Self::string);
    }

    /// Whether `id` names a global or a block that is gone, as metadata may.
    pub(super) fn is_dangling(&self, id: ConstId) -> bool {
        let mut dangling = false;
        self.cx.walk_constant(id, &mut |_, part| {
            let global = part.named_global().map(|global| self.module.get(global));
            dangling |= match (global, &part.kind) {
                (Some(Some(global)), &ConstKind::BlockAddress(_, block)) => {
                    !global.body().is_some_and(|body| body.contains(block.into()))
                }
                (global, _) => matches!(global, Some(None)),
            };
        });
        dangling
    }
}

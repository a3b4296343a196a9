//! Constructs that few programs have, and that passes must handle all the same.

use std::rc::Rc;

use irvet_ir::attr::ModRef;
use irvet_ir::{
    Access, Align, AttrKind, AttrList, AttrPosition, BinOp, Call, ConstKind, InlineAsm, Inst,
    IntPred, Intrinsic, Op, TypeId, Value,
};

use crate::Feature;
use crate::build::Generator;
use crate::model::{Effects, Facts, Hazards, Pointer, Signature};

impl Generator {
    /// Undefined behaviour behind a condition that few runs meet. A pass may cut that path, and
    /// must leave the others alone.
    pub(super) fn undefined_path(&mut self) -> Option<()> {
        let subject =
            self.find(|facts, _| !facts.suspect && facts.bounds().is_some_and(|own| own.max > 7))?;
        let rare = self.constant(Facts::any(&self.cx, subject.facts.ty));
        let condition = self.compare(IntPred::Eq, subject, rare);
        self.only_if(condition.value, |g| {
            g.few_statements();
            g.misbehave(subject.value, subject.facts.ty);
        });
        Some(())
    }

    fn misbehave(&mut self, number: Value, ty: TypeId) {
        // Under `null_pointer_is_valid`, an access to null is defined after all.
        self.frame.effects.other = ModRef::all();
        let null = self.cx.zero(TypeId::PTR);
        let nowhere = self.ill_defined(TypeId::PTR, 30).unwrap_or(null).into();
        let access = Access::plain(Align::ONE);
        match self.dice.below(5) {
            0 => drop(self.emit(Inst::new(Op::Store(access), TypeId::VOID, [number, nowhere]))),
            1 => drop(
                self.define(Inst::new(Op::Load(access), ty, [nowhere]), Facts::any(&self.cx, ty)),
            ),
            2 => {
                let division =
                    Inst::new(Op::Binary(BinOp::UDiv), ty, [number, self.int(ty, 0).value]);
                self.define(division, Facts::any(&self.cx, ty));
            }
            3 if self.has(Feature::Assumes) => {
                self.frame.effects.inaccessible = ModRef::all();
                self.call_intrinsic(
                    Intrinsic::Assume,
                    &[],
                    TypeId::VOID,
                    &[self.cx.bool(false).into()],
                );
            }
            _ => {
                let demand = self.fresh_pointer_demand();
                let params = [Facts::from(demand).into()].into_iter().collect();
                let callee =
                    self.declare_function(Rc::new(Signature { params, ..Signature::default() }));
                self.plain_call(callee, &[self.null(demand)]);
            }
        }
    }

    /// Reads the first of the extra arguments, which every generated call makes an `i32`.
    pub(super) fn read_vararg(&mut self) -> Option<()> {
        /// Enough for the `va_list` of any common target.
        const LIST_WORDS: usize = 4;
        if !self.frame.signature.variadic || self.frame.is_visible {
            return None;
        }
        let word = self.shape_of(TypeId::I64);
        let shape = self.shapes.array(&self.module, word, LIST_WORDS);
        let list = self.alloca(Pointer::to(shape, self.shapes[shape].align));
        self.frame.note_escape(list);
        self.frame.effects.include_ambient(&Effects { hazards: Hazards::empty(), ..Effects::ANY });
        self.call_intrinsic(Intrinsic::VaStart, &[TypeId::PTR], TypeId::VOID, &[list.value]);
        self.define(
            Inst::new(Op::VaArg, TypeId::I32, [list.value]),
            Facts::any(&self.cx, TypeId::I32),
        );
        self.call_intrinsic(Intrinsic::VaEnd, &[TypeId::PTR], TypeId::VOID, &[list.value]);
        Some(())
    }

    /// Empty assembly, as a barrier or as a `callbr` that falls through.
    pub(super) fn inline_assembly(&mut self) -> Option<()> {
        let (branches, side_effect) = (self.dice.chance(40), self.dice.chance(60));
        let assembly = InlineAsm {
            text: self.cx.symbol(""),
            constraints: self.cx.symbol(if branches { "!i" } else { "~{memory}" }),
            side_effect,
            align_stack: false,
            intel_dialect: false,
            unwind: false,
        };
        let callee = self.cx.constant(TypeId::PTR, ConstKind::InlineAsm(Box::new(assembly))).into();
        let mut attrs = AttrList::default();
        let claims = [
            AttrKind::NoUnwind.into(),
            AttrKind::WillReturn.into(),
            irvet_ir::Attr::memory(Effects::NONE.memory()),
        ];
        attrs.set(
            AttrPosition::Function,
            self.cx.attr_set(claims.into_iter().filter(|_| self.dice.chance(60))),
        );
        let call = Call { attrs, ..Call::new(self.cx.fn_type(TypeId::VOID, &[], false), 0) };
        self.frame.effects.include_ambient(&Effects::ANY);
        if !branches {
            self.emit(Inst::call(call, TypeId::VOID, callee, &[]));
            return Some(());
        }
        let (after, elsewhere) = (self.new_block(), self.new_block());
        self.emit(Inst::new(
            Op::CallBr(Box::new(call)),
            TypeId::VOID,
            [callee, after.into(), elsewhere.into()],
        ));
        self.within(elsewhere, |g| {
            g.few_statements();
            g.emit(Inst::branch(after));
        });
        self.frame.enter(after);
        Some(())
    }
}

//! Tells the optimizer something true.

use irvet_ir::attr::{CaptureParts, ModRef};
use irvet_ir::{AttrArg, AttrKind, Bundle, IntPred, Intrinsic, TypeId};

use crate::build::Generator;
use crate::model::Known;

impl Generator {
    pub(super) fn assume(&mut self) -> Option<()> {
        let subject = self.find(|facts, _| {
            !facts.suspect && (facts.bounds().is_some() || facts.pointer().is_some())
        })?;
        self.frame.effects.inaccessible = ModRef::all();
        if subject.facts.pointer().is_some() && self.dice.chance(70) {
            return self.assume_bundle(subject);
        }
        let condition = self.true_condition(subject)?;
        self.call_intrinsic(Intrinsic::Assume, &[], TypeId::VOID, &[condition.value]);
        Some(())
    }

    /// A comparison that what is known of `subject` makes true.
    pub(super) fn true_condition(&mut self, subject: Known) -> Option<Known> {
        let Some(bounds) = subject.facts.bounds() else {
            subject.facts.usable_pointer().filter(|p| self.shapes.in_bounds(p, p.offset))?;
            return Some(self.compare_with_null(IntPred::Ne, subject));
        };
        let ty = subject.facts.ty;
        let (predicate, bound) = match bounds.min {
            min if min == bounds.max => (IntPred::Eq, min),
            0 => (IntPred::Ule, bounds.max),
            min => self.dice.pick(&[(IntPred::Uge, min), (IntPred::Ne, 0)]),
        };
        Some(self.compare(predicate, subject, self.int(ty, bound)))
    }

    fn assume_bundle(&mut self, pointer: Known) -> Option<()> {
        let mut claims = self.true_attrs(pointer.facts);
        claims.retain(|attr| {
            matches!(attr.kind, AttrKind::NonNull | AttrKind::Align | AttrKind::Dereferenceable)
        });
        let claim = claims.get(self.dice.below(claims.len()))?;
        let amount = match claim.arg {
            AttrArg::Int(bytes) => Some(bytes),
            AttrArg::Align(align) => Some(align.bytes()),
            _ => None,
        };
        let amount = amount.map(|amount| self.int(TypeId::I64, amount).value);
        self.frame.note_capture(pointer, CaptureParts::ADDRESS);
        let call =
            self.call_intrinsic(Intrinsic::Assume, &[], TypeId::VOID, &[self.cx.bool(true).into()]);
        let inst = &mut self.frame.body[call];
        inst.operands.extend([pointer.value].into_iter().chain(amount));
        let bundle = Bundle {
            tag: self.cx.symbol(claim.kind.keyword()),
            len: 1 + u32::from(amount.is_some()),
        };
        inst.op.call_mut()?.bundles.push(bundle);
        Some(())
    }
}

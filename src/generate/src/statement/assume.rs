//! Tells the optimizer something true.

use irvet_ir::attr::{CaptureParts, ModRef};
use irvet_ir::{
    AttrArg, AttrKind, Bundle, ConstKind, IntPred, Intrinsic, MdKind, MdNode, MdValue, TypeId,
};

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

    /// A store and a load of separate objects, with alias scopes that say so.
    pub(super) fn scoped_accesses(&mut self) -> Option<()> {
        let private = self.frame.private_roots();
        let (first, own) =
            self.find_pointer(|p, _| p.is_writable() && p.roots.is_within(private))?;
        let (second, other) = self.find_pointer(|p, _| !p.roots.overlaps(own.roots))?;
        let domain = self.self_referential_node(&[]);
        let scope = self.self_referential_node(&[domain]);
        let scopes = self.module.add_node(MdNode::tuple([MdValue::Node(scope)]));
        let operand =
            self.cx.constant(TypeId::METADATA, ConstKind::Metadata(MdValue::Node(scopes)));
        self.frame.effects.inaccessible = ModRef::all();
        self.call_intrinsic(Intrinsic::NoAliasScopeDecl, &[], TypeId::VOID, &[operand.into()]);
        let [written, read] = [(first, own), (second, other)].map(|(base, pointer)| {
            let part = self.part_of(pointer.shape, 100);
            self.move_into(base, part, 0)
        });
        let store = self.store_slot(written, true)?;
        self.frame.body[store].metadata.set(MdKind::AliasScope, scopes);
        let loaded = self.load_slot(read)?;
        self.frame.body[loaded.value.as_inst()?].metadata.set(MdKind::NoAlias, scopes);
        self.frame.pool.offer(loaded);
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

//! Spells facts as metadata.

use irvet_ir::{AttrArg, AttrKind, InstId, MdId, MdKind, MdNode, MdValue, TypeId};
use smallvec::SmallVec;

use super::Generator;
use crate::Feature;
use crate::model::Facts;

impl Generator {
    /// Claims some of `facts`, or a gamble, in metadata on a load. Returns what holds after that.
    pub(crate) fn annotate_load(&mut self, load: InstId, facts: Facts) -> Facts {
        if !self.has(Feature::Metadata) {
            return facts;
        }
        let gamble =
            self.sometimes(Feature::PoisonAttributes, 30).then(|| self.gamble(facts.ty)).flatten();
        let facts = facts.suspect_if(gamble.is_some());
        let mut claims = self.true_attrs(facts);
        claims.retain(|_| self.dice.chance(self.attribute_percent));
        for attr in claims.into_iter().chain(gamble) {
            let number =
                |value: u64| [self.cx.int(TypeId::I64, value as i64)].into_iter().collect();
            let (kind, values): (_, SmallVec<[_; 2]>) = match (attr.kind, attr.arg) {
                (AttrKind::NoUndef, _) => (MdKind::NoUndef, SmallVec::new()),
                (AttrKind::NonNull, _) => (MdKind::NonNull, SmallVec::new()),
                (AttrKind::Dereferenceable, AttrArg::Int(bytes)) => {
                    (MdKind::Dereferenceable, number(bytes))
                }
                (_, AttrArg::Int(bytes)) => (MdKind::DereferenceableOrNull, number(bytes)),
                (_, AttrArg::Align(align)) => (MdKind::Align, number(align.bytes())),
                (_, AttrArg::Range(range)) => (
                    MdKind::Range,
                    [range.start, range.end].map(|bound| self.cx.const_int(bound)).into(),
                ),
                _ => continue,
            };
            self.attach(load, kind, values.into_iter().map(MdValue::Const));
        }
        facts
    }

    /// Says that the first of `param_count` parameters is called with the others, in order.
    pub(super) fn callback_node(&mut self, param_count: usize) -> MdId {
        let indices = (0..param_count).map(|index| self.cx.int(TypeId::I64, index as i64));
        let encoding = MdNode::tuple(indices.chain([self.cx.bool(false)]).map(MdValue::Const));
        let encoding = self.module.add_node(encoding);
        self.module.add_node(MdNode::tuple([MdValue::Node(encoding)]))
    }

    /// A distinct node that begins with itself, as loops and alias scopes have.
    pub(crate) fn self_referential_node(&mut self, rest: &[MdId]) -> MdId {
        let itself = self.module.metadata().nodes.next_key();
        let values = [&itself].into_iter().chain(rest).map(|&node| MdValue::Node(node));
        self.module.add_node(MdNode { distinct: true, ..MdNode::tuple(values) })
    }

    pub(crate) fn attach(
        &mut self,
        inst: InstId,
        kind: MdKind,
        values: impl IntoIterator<Item = MdValue>,
    ) {
        let node = self.module.add_node(MdNode::tuple(values));
        self.frame.body[inst].metadata.set(kind, node);
    }
}

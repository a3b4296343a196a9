//! Attachments that passes rely on, and module flags.

use super::{Check, Verifier};
use crate::{
    Align, Body, ConstKind, Global, GlobalId, Inst, Int, MdId, MdKind, MdShape, MdValue, Op, TypeId,
};

impl<'m> Verifier<'m> {
    fn elements(&self, node: MdId) -> &'m [MdValue] {
        self.module[node].elements()
    }

    fn number(&self, value: &MdValue) -> Option<&'m Int> {
        self.cx[value.as_const()?].as_int()
    }

    #[inline]
    pub(super) fn attachment(
        &mut self,
        body: &Body,
        inst: &Inst,
        kind: MdKind,
        node: MdId,
    ) -> Check {
        let (cx, elements) = (self.cx, self.elements(node));
        let (is_load, is_call) = (matches!(inst.op, Op::Load(_)), inst.op.call().is_some());
        let loads_pointer = || is_load && cx[inst.ty].is_ptr();
        let only_i64 = || match elements {
            [number] => self.number(number).filter(|number| number.bits() == 64)?.to_u64(),
            _ => None,
        };
        let (applies, is_well_formed) = match kind {
            MdKind::Tbaa => (
                inst.op.access().is_some() || is_call || inst.op == Op::VaArg,
                !elements.is_empty(),
            ),
            MdKind::Range => {
                (is_load || is_call, self.is_range_list(elements, cx.scalar_type(inst.ty)))
            }
            MdKind::NonNull => (loads_pointer(), elements.is_empty()),
            MdKind::Align => (loads_pointer(), only_i64().and_then(Align::new).is_some()),
            MdKind::Dereferenceable | MdKind::DereferenceableOrNull => (
                loads_pointer()
                    || inst.op == Op::Cast(crate::CastOp::IntToPtr) && cx[inst.ty].is_ptr(),
                only_i64().is_some(),
            ),
            MdKind::InvariantGroup => (is_load || matches!(inst.op, Op::Store(_)), true),
            MdKind::FpMath => {
                let is_float = |value: &MdValue| {
                    value
                        .as_const()
                        .is_some_and(|id| cx[id].ty == TypeId::FLOAT && !cx[id].is_zero())
                };
                (
                    cx.holds_only_floats(inst.ty),
                    matches!(elements, [accuracy] if is_float(accuracy)),
                )
            }
            MdKind::Captures => {
                let stores_pointer = matches!(inst.op, Op::Store(_))
                    && cx[body.type_of(cx, inst.operands[0])].is_ptr();
                (
                    stores_pointer,
                    !elements.is_empty()
                        && elements.iter().all(|part| matches!(part, MdValue::String(_))),
                )
            }
            MdKind::Prof => (true, self.is_profile(inst, elements)),
            MdKind::AliasScope | MdKind::NoAlias => return self.scope_list(node),
            MdKind::Other(name) if cx[name] == "llvm.access.group" => {
                let is_group =
                    |node: MdId| self.module[node].distinct && self.elements(node).is_empty();
                (
                    true,
                    is_group(node)
                        || elements.iter().all(|group| group.as_node().is_some_and(is_group)),
                )
            }
            MdKind::Other(name) if cx[name] == "annotation" => (
                true,
                !elements.is_empty()
                    && elements
                        .iter()
                        .all(|note| matches!(note, MdValue::String(_) | MdValue::Node(_))),
            ),
            _ => return Ok(()),
        };
        require!(applies, "`!{}` does not apply to this instruction", kind.name(cx));
        require!(
            is_well_formed,
            "this `!{}` node is malformed, or does not fit the instruction",
            kind.name(cx)
        );
        Ok(())
    }

    /// LangRef, "`range` Metadata": non-empty ranges in signed order, which neither overlap nor touch.
    fn is_range_list(&self, elements: &[MdValue], ty: TypeId) -> bool {
        let bounds: Option<Vec<&Int>> = elements
            .iter()
            .map(|bound| {
                self.number(bound).filter(|bound| self.cx[ty].int_bits() == Some(bound.bits()))
            })
            .collect();
        let Some(bounds) = bounds.filter(|bounds| !bounds.is_empty() && bounds.len() % 2 == 0)
        else {
            return false;
        };
        // Counted from the first bound, each must lie further on than the one before.
        let distances: Vec<Int> = bounds.iter().map(|bound| bound.sub(bounds[0])).collect();
        distances.is_sorted_by(|a, b| a.cmp_unsigned(b).is_lt())
            && bounds.iter().step_by(2).is_sorted_by(|a, b| a.cmp_signed(b).is_lt())
    }

    fn is_profile(&self, inst: &Inst, elements: &[MdValue]) -> bool {
        let [MdValue::String(kind), rest @ ..] = elements else { return false };
        if self.cx[*kind] != "branch_weights" {
            return !rest.is_empty();
        }
        let weights = if let [MdValue::String(_), weights @ ..] = rest { weights } else { rest };
        weights.iter().all(|weight| self.number(weight).is_some())
            && match inst.op {
                Op::Invoke(_) => matches!(weights.len(), 1 | 2),
                Op::Call(_) => weights.len() == 1,
                Op::Select => weights.len() == 2,
                Op::Br | Op::Switch | Op::IndirectBr | Op::CallBr(_) => {
                    weights.len() == inst.successors().count()
                }
                _ => false,
            }
    }

    /// LangRef, "`noalias` and `alias.scope` Metadata".
    pub(super) fn scope_list(&mut self, list: MdId) -> Check {
        if !self.scope_lists.insert(list) {
            return Ok(());
        }
        let is_identity = |node, value: &MdValue| {
            matches!(value, MdValue::String(_)) || *value == MdValue::Node(node)
        };
        let is_description = |rest: &[MdValue]| matches!(rest, [] | [MdValue::String(_)]);
        let is_domain = |node| matches!(self.elements(node), [identity, rest @ ..] if is_identity(node, identity) && is_description(rest));
        let is_scope = |node| {
            matches!(self.elements(node), [identity, MdValue::Node(domain), rest @ ..]
                if is_identity(node, identity) && is_domain(*domain) && is_description(rest))
        };
        require!(
            self.elements(list).iter().all(|scope| scope.as_node().is_some_and(is_scope)),
            "each alias scope needs an identity and a domain, and each domain an identity"
        );
        Ok(())
    }

    pub(super) fn global_attachments(&self, id: GlobalId, global: &Global) -> Check {
        for (kind, node) in global.metadata.iter() {
            let fits = match (kind, self.elements(node)) {
                (MdKind::Prof, elements) if global.as_function().is_some() => {
                    !global.is_declaration()
                        && global.metadata.get(kind) == Some(node)
                        && matches!(elements, [MdValue::String(kind), _, ..] if self.cx[*kind].ends_with(b"function_entry_count") || self.cx[*kind] == "unknown")
                }
                (MdKind::Other(name), elements) if self.cx[name] == "associated" => {
                    matches!(elements, [MdValue::Const(other)] if self.cx[self.cx[*other].ty].is_ptr() && self.cx[*other].kind != ConstKind::Global(id))
                }
                _ => true,
            };
            require!(
                fits,
                "this `!{}` node is malformed, or does not fit the global",
                kind.name(self.cx)
            );
        }
        Ok(())
    }

    /// LangRef, "Module Flags Metadata".
    pub(super) fn module_flags(&self) -> Check {
        const REQUIRE: u64 = 3;
        let metadata = self.module.metadata();
        let mut keys = rustc_hash::FxHashSet::default();
        for &flag in metadata.named(self.cx, "llvm.module.flags") {
            let [behaviour, MdValue::String(key), value] = self.elements(flag) else {
                return Err("a module flag is a behaviour, a key and a value".into());
            };
            let behaviour = self.number(behaviour).and_then(Int::to_u64);
            let fits = match behaviour {
                Some(1 | 2 | 4) => true,
                Some(REQUIRE) => value
                    .as_node()
                    .is_some_and(|pair| matches!(self.elements(pair), [MdValue::String(_), _])),
                Some(5 | 6) => value.as_node().is_some(),
                Some(7 | 8) => self.number(value).is_some(),
                _ => false,
            };
            require!(
                fits,
                "the module flag \"{}\" has no valid behaviour for its value",
                &self.cx[*key]
            );
            require!(
                behaviour == Some(REQUIRE) || keys.insert(key),
                "the module flag \"{}\" is given twice",
                &self.cx[*key]
            );
        }
        for name in ["llvm.ident", "llvm.commandline"] {
            let is_text = |&node: &MdId| matches!(&self.module[node].shape, MdShape::Tuple(values) if matches!(**values, [MdValue::String(_)]));
            require!(
                metadata.named(self.cx, name).iter().all(is_text),
                "each entry of `!{name}` is one string"
            );
        }
        Ok(())
    }
}

//! Which values are certainly the same object. Every rule asks [`Identity::root`], and no other
//! code compares pointers, so no two rules can disagree on it.
//!
//! A value has the root of its operand if it is a cast, a `getelementptr` by zero, or a runtime
//! call that returns its operand. A phi or select of one root has that root. Two phis of a block
//! have one root if their operands do on every edge, in whatever order the edges are listed.

use cranelift_entity::SecondaryMap;
use irvet_ir::{BlockId, CastOp, InstId, Op, TypeId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Editor;

/// Each sweep sees through one more back edge. Stopping early only leaves names apart.
const MAX_SWEEPS: usize = 8;

#[derive(Default)]
pub(crate) struct Identity {
    /// `None` for an instruction that is its own root. A root dominates its copies.
    roots: SecondaryMap<InstId, Option<Value>>,
}

/// A phi's root on each edge, sorted by edge. `None` is the phi itself.
type Arms = SmallVec<[(BlockId, Option<Value>); 2]>;

impl Identity {
    pub(crate) fn new(function: &Editor) -> Self {
        let mut identity = Self::default();
        identity.roots.resize(function.body.inst_id_bound());
        for _ in 0..MAX_SWEEPS {
            if !identity.sweep(function) {
                break;
            }
        }
        identity
    }

    #[inline]
    pub(crate) fn root(&self, mut value: Value) -> Value {
        while let Some(root) = value.as_inst().and_then(|inst| self.roots[inst]) {
            value = root;
        }
        value
    }

    pub(crate) fn is_copy(&self, inst: InstId) -> bool {
        self.roots[inst].is_some()
    }

    /// Says whether another sweep may find more.
    fn sweep(&mut self, function: &Editor) -> bool {
        let mut phis = FxHashMap::<(BlockId, Arms), InstId>::default();
        let mut changed = false;
        for &id in &function.order {
            let inst = &function.body[id];
            if inst.ty != TypeId::PTR {
                continue;
            }
            let same = match inst.op {
                _ if self.is_copy(id) => continue,
                Op::Phi => self.root_of_phi(function, id, &mut phis),
                Op::Select => Some(self.root(inst.operands[1]))
                    .filter(|&it| it == self.root(inst.operands[2])),
                Op::Cast(CastOp::BitCast) => Some(inst.operands[0]),
                Op::Gep(_) => {
                    let is_zero = |index: &Value| {
                        index.as_const().is_some_and(|it| function.cx[it].is_zero())
                    };
                    inst.operands[1..].iter().all(is_zero).then(|| inst.operands[0])
                }
                _ => function.kinds[id].copied_argument().map(|index| inst.args()[index]),
            };
            let is_pointer = |&value: &Value| function.body.type_of(&function.cx, value) == inst.ty;
            if let Some(same) = same.filter(is_pointer) {
                self.roots[id] = Some(self.root(same));
                changed = true;
            }
        }
        changed && !phis.is_empty()
    }

    fn root_of_phi(
        &self,
        function: &Editor,
        phi: InstId,
        seen: &mut FxHashMap<(BlockId, Arms), InstId>,
    ) -> Option<Value> {
        let live =
            function.body[phi].incoming().filter(|&(_, from)| function.cfg.is_reachable(from));
        let mut arms: Arms = live
            .map(|(value, from)| (from, Some(self.root(value)).filter(|&it| it != phi.into())))
            .collect();
        let mut others = arms.iter().filter_map(|&(_, root)| root);
        let first = others.next()?;
        // An invoke's result is not available in all the blocks that its own block dominates,
        // but then it could not reach this phi on every edge either.
        if others.all(|other| other == first) {
            return Some(first);
        }
        arms.sort_unstable_by_key(|&(from, _)| from);
        let twin = *seen.entry((function.block_of(phi), arms)).or_insert(phi);
        (twin != phi).then_some(twin.into())
    }
}

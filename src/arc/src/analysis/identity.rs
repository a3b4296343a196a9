//! Which values are certainly the same object. Every rule asks [`Identity::root`], and no other
//! code compares pointers, so no two rules can disagree on it.
//!
//! A value has the root of its operand if it is a cast, a `getelementptr` by zero, or a runtime
//! call that returns its operand. A phi or select of one root has that root. Two phis of a block
//! have one root if their operands do on every edge, in whatever order the edges are listed.
//!
//! Loops are handled as in Simpson's value numbering: a back edge is at first assumed to agree with
//! the other edges, and the sweep is repeated until nothing changes.

use cranelift_entity::SecondaryMap;
use irvet_ir::{BlockId, CastOp, InstId, Op, TypeId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Editor, Kind};

/// Each sweep settles one more level of loops. Past this many, back edges are not looked through.
const MAX_SWEEPS: usize = 12;

#[derive(Default)]
pub(crate) struct Identity {
    /// `None` for an instruction that is its own root. A root dominates its copies.
    roots: SecondaryMap<InstId, Option<Value>>,
}

/// A phi's root on each edge, sorted by edge.
type Arms = SmallVec<[(BlockId, Value); 2]>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum BackEdges {
    Ignored,
    /// They carry the roots of the sweep before, if there was one.
    Followed,
}

#[derive(Default)]
struct Sweep {
    has_changed: bool,
    has_back_edge: bool,
    phis: FxHashMap<(BlockId, Arms), InstId>,
}

impl Identity {
    pub(crate) fn new(function: &Editor) -> Self {
        let mut identity = Self::default();
        identity.roots.resize(function.body.inst_id_bound());
        let mut pointers = Vec::with_capacity(function.order.len());
        pointers.extend(function.order.iter().filter(|&&id| match function.kinds[id] {
            Kind::NoCall => function.body[id].ty == TypeId::PTR,
            kind => kind.copied_argument().is_some(),
        }));
        let sweep = |this: &mut Self, back_edges| this.sweep(function, &pointers, back_edges);
        if sweep(&mut identity, BackEdges::Ignored).has_back_edge
            && (0..MAX_SWEEPS).all(|_| sweep(&mut identity, BackEdges::Followed).has_changed)
        {
            identity = Self::default();
            sweep(&mut identity, BackEdges::Followed);
        }
        identity
    }

    #[inline]
    pub(crate) fn root(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.roots[inst]).unwrap_or(value)
    }

    pub(crate) fn is_copy(&self, inst: InstId) -> bool {
        self.roots[inst].is_some()
    }

    fn sweep(&mut self, function: &Editor, pointers: &[InstId], back_edges: BackEdges) -> Sweep {
        let mut sweep = Sweep::default();
        for &id in pointers {
            let inst = &function.body[id];
            if inst.ty != TypeId::PTR {
                continue;
            }
            let same = match inst.op {
                Op::Phi => self.root_of_phi(function, id, back_edges, &mut sweep),
                Op::Select => Some(self.root(inst.operands[1]))
                    .filter(|&it| it == self.root(inst.operands[2])),
                Op::Cast(CastOp::BitCast) => Some(self.root(inst.operands[0])),
                Op::Gep(_) => {
                    let is_zero = |index: &Value| {
                        index.as_const().is_some_and(|it| function.cx[it].is_zero())
                    };
                    inst.operands[1..].iter().all(is_zero).then(|| self.root(inst.operands[0]))
                }
                _ => {
                    function.kinds[id].copied_argument().map(|index| self.root(inst.args()[index]))
                }
            };
            let is_pointer = |&value: &Value| function.body.type_of(function.cx, value) == inst.ty;
            let root = same.filter(is_pointer);
            sweep.has_changed |= std::mem::replace(&mut self.roots[id], root) != root;
        }
        sweep
    }

    fn root_of_phi(
        &self,
        function: &Editor,
        phi: InstId,
        back_edges: BackEdges,
        sweep: &mut Sweep,
    ) -> Option<Value> {
        let (block, mut arms) = (function.block_of(phi), Arms::new());
        for (value, from) in function.body[phi].incoming() {
            let is_back_edge = function.cfg.rank(from) >= function.cfg.rank(block);
            sweep.has_back_edge |= is_back_edge;
            if function.cfg.is_reachable(from)
                && !(is_back_edge && back_edges == BackEdges::Ignored)
            {
                arms.push((from, self.root(value)));
            }
        }
        let mut others = arms.iter().map(|&(_, root)| root).filter(|&root| root != phi.into());
        let first = others.next()?;
        if others.all(|other| other == first) {
            return Some(first);
        }
        arms.sort_unstable_by_key(|&(from, _)| from);
        let twin = *sweep.phis.entry((block, arms)).or_insert(phi);
        (twin != phi).then_some(twin.into())
    }
}

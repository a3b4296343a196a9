//! Reachability within a function: what may still happen to a pointer once a copy of it has been
//! left in memory.
//!
//! For each hazard, a block's state counts its instructions up to the last from which control may
//! go on to the hazard, or that is one. The counts only grow. Starting from zero is sound, since a
//! path to a hazard has a last edge, and each edge is looked at.

use irvet_ir::{CastOp, InstId, Intrinsic, Op};

use super::{NoFree, Property};
use crate::program::{BlockKey, Function, Site};
use crate::solver::{Deduction, Lattice, Solver};

#[derive(Clone, Copy)]
pub(super) enum Hazard {
    /// An object of the caller's is freed.
    Free,
    /// A pointer comes out of memory, or out of a number.
    Pickup,
}

impl Hazard {
    const ALL: [Self; 2] = [Self::Free, Self::Pickup];

    fn lies_in(self, solver: &mut Solver, function: &Function, id: InstId) -> bool {
        let (inst, site) = (&function.flow.body[id], function.site(id));
        let is_number = || {
            let ty = &function.flow.module.cx[inst.ty];
            ty.is_int() || ty.is_float()
        };
        match (self, &inst.op, function.call(id)) {
            (Self::Free, _, Some(_)) => {
                solver.is_live(site) && !NoFree::is_kept_by_call(solver, site)
            }
            (Self::Free, _, None) => false,
            (Self::Pickup, _, Some(call)) => {
                !call.intrinsic.is_some_and(Intrinsic::is_lifetime_marker)
            }
            (Self::Pickup, Op::Load(_) | Op::AtomicRmw(..) | Op::VaArg, _) => !is_number(),
            (Self::Pickup, op, _) => {
                matches!(op, Op::CmpXchg { .. } | Op::LandingPad | Op::Cast(CastOp::IntToPtr))
            }
        }
    }
}

/// By [`Hazard`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Exposed([u32; 2]);

impl Lattice for Exposed {
    fn best() -> Self {
        Self([0; 2])
    }

    fn join(self, other: Self) -> Self {
        Self([0, 1].map(|hazard| self.0[hazard].max(other.0[hazard])))
    }

    fn is_worst(&self) -> bool {
        self.0 == [u32::MAX; 2]
    }
}

pub(crate) struct Ahead;

impl Deduction for Ahead {
    type Key = BlockKey;
    type State = Exposed;

    fn update(solver: &mut Solver, key: BlockKey, _: Exposed) -> Exposed {
        let (function, block) = solver.program.block(key);
        let body = function.flow.body;
        Exposed(Hazard::ALL.map(|hazard| {
            let lies_beyond = body.successors(block).any(|next| {
                solver.is_edge_live(function, block, next)
                    && solver.get::<Self>(function.block_key(next)).0[hazard as usize] > 0
            });
            if lies_beyond {
                return u32::MAX;
            }
            let mut insts = body[block].insts().iter();
            let last = insts.rposition(|&inst| hazard.lies_in(solver, function, inst));
            last.map_or(0, |last| last as u32 + 1)
        }))
    }
}

impl Solver<'_> {
    /// Whether `hazard` may come to pass after `site` is done, and before its function is.
    pub(super) fn lies_ahead(&mut self, hazard: Hazard, site: Site) -> bool {
        let function = &self.program[site.function];
        let (flow, traits) = (&function.flow, function.traits);
        let block = function.block_key(flow.block(site.inst));
        traits.has_funclets
            || traits.calls_returns_twice
            || self.get::<Ahead>(block).0[hazard as usize] > flow.index(site.inst) + 1
    }
}

//! Where control may stop in each block, and how it leaves.
//!
//! Liveness hops between functions, and runs on one thread. So all that can be told without the
//! solver is told here, side by side and while each body is in the cache.

use std::ops::Range;

use cranelift_entity::EntityRef;
use irvet_ir::{AttrKind, AttrPosition, BinOp, BlockId, ConstKind, InstId, Intrinsic, Op, Value};

use super::{Call, FuncId, Function, Place, Position, Positions};

/// An operand, with its [leader](super::Program::leader). Both count from the function's base.
#[derive(Clone, Copy)]
pub(crate) struct Tested {
    position: Position,
    leader: Position,
}

impl Tested {
    fn new(positions: &Positions, position: Position) -> Option<Self> {
        Some(Self { position, leader: positions[position].leader.expand()? })
    }

    /// The operand's position, and its leader's.
    #[inline]
    pub(crate) fn positions(self, function: &Function) -> [Position; 2] {
        [self.position, self.leader].map(|position| position.counted_from(function.base))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Reason {
    /// The instruction is undefined if the operand is poison or `undef`, or if so forbidden, zero.
    Operand { operand: Tested, forbids_zero: bool },
    /// The instruction, which is not the block's last, calls this body and may not come back.
    Body(FuncId),
    /// The same, for a call that takes more to see through.
    Call(InstId),
}

#[derive(Clone, Copy)]
pub(crate) struct Stop {
    /// The instruction's index in its block.
    pub(crate) index: u32,
    pub(crate) reason: Reason,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Leaving {
    /// By any edge.
    #[default]
    Freely,
    Branch {
        condition: Tested,
        then: BlockId,
        otherwise: BlockId,
    },
    /// By a `switch` or an `invoke`.
    Through(InstId),
}

#[derive(Clone, Default)]
struct Outline {
    stops: Range<u32>,
    leaving: Leaving,
}

#[derive(Default)]
pub(crate) struct Stops {
    /// By block id.
    outlines: Vec<Outline>,
    stops: Vec<Stop>,
}

impl Stops {
    /// The positions of `function` still count from zero.
    pub(super) fn new(function: &Function, positions: &Positions) -> Self {
        let body = function.flow.body;
        let outlines = vec![Outline::default(); body.block_id_bound()];
        let mut found = Self { outlines, stops: Vec::new() };
        for &block in function.flow.cfg.reverse_postorder() {
            let (start, insts) = (found.stops.len() as u32, body[block].insts());
            for (index, &id) in (0..).zip(insts) {
                each_reason(function, positions, id, |reason| {
                    found.stops.push(Stop { index, reason })
                });
            }
            found.outlines[block.index()] = Outline {
                stops: start..found.stops.len() as u32,

                leaving: leaving(function, positions, insts[insts.len() - 1]),
            };
        }
        found
    }

    /// For a reachable block. The stops are in the order of their instructions.
    #[inline]
    pub(crate) fn of(&self, block: BlockId) -> (Leaving, &[Stop]) {
        let outline = &self.outlines[block.index()];
        (outline.leaving, &self.stops[outline.stops.start as usize..outline.stops.end as usize])
    }
}

fn each_reason(
    function: &Function,
    positions: &Positions,
    id: InstId,
    mut add: impl FnMut(Reason),
) {
    let (flow, module) = (&function.flow, function.flow.module);
    let (cx, inst) = (&module.cx, &flow.body[id]);
    let mut needs = |position: Position, forbids_zero: bool| {
        let Some(operand) = Tested::new(positions, position) else { return };
        let is_fine = matches!(positions[position].place, Place::Const(constant)
            if matches!(cx[constant].kind, ConstKind::Int(_)) && !forbids_zero);
        if !is_fine {
            add(Reason::Operand { operand, forbids_zero });
        }
    };
    let forbids_null = |position: Position| !flow.null_is_valid(positions[position].ty);
    match &inst.op {
        // An access through a step, or through a pointer from unknown memory, is not worth a look.
        Op::Load(_) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
            let (address, ty) = (function.address(id), flow.body.accessed_type(cx, inst));
            if positions[address].leader == address.into()
                && !inst.is_volatile()
                && ty.is_some_and(|ty| module.layout.store_size(ty) > 0)
            {
                needs(address, forbids_null(address));
            }
        }
        Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem) => {
            needs(function.operand(id, 1), true);
        }
        Op::Br | Op::Switch if inst.operands.len() > 1 => needs(function.operand(id, 0), false),
        Op::Ret if !inst.operands.is_empty() => {
            let attrs = &cx[function.definition.attrs.get(AttrPosition::Return)];
            if attrs.has(AttrKind::NoUndef) {
                needs(function.operand(id, 0), attrs.has(AttrKind::NonNull));
            }
        }
        Op::Call(_) | Op::Invoke(_) => {
            let call = function.call(id).expect("the call is reachable");
            if call.described.target.is_none() {
                needs(function.operand(id, 0), forbids_null(function.operand(id, 0)));
            }
            if call.intrinsic == Some(Intrinsic::Assume) {
                needs(function.operand(id, 1), true);
            }
            let count = if call.intrinsic.is_some() { 0 } else { inst.args().len() };
            for (argument, entry) in
                (1..=count).map(|index| function.operand(id, index)).map(|at| (at, &positions[at]))
            {
                let is_nonnull = || {
                    function
                        .attr_sets(entry.place)
                        .iter()
                        .any(|&set| cx[set].has(AttrKind::NonNull))
                };
                if entry.is_noundef {
                    needs(argument, entry.has_promises && is_nonnull());
                }
            }
            if !inst.op.is_terminator() {
                reason_not_to_return(call).into_iter().for_each(add);
            }
        }
        _ => {}
    }
}

fn reason_not_to_return(call: &Call) -> Option<Reason> {
    match call.body {
        _ if call.has(AttrKind::NoReturn) || call.described.target.is_none() => {
            Some(Reason::Call(call.site.inst))
        }
        body => body.map(Reason::Body),
    }
}

fn leaving(function: &Function, positions: &Positions, terminator: InstId) -> Leaving {
    let inst = &function.flow.body[terminator];
    match (&inst.op, &inst.operands[..]) {
        (Op::Br, &[_, Value::Block(then), Value::Block(otherwise)]) => {
            Tested::new(positions, function.operand(terminator, 0))
                .map_or(Leaving::Freely, |condition| Leaving::Branch { condition, then, otherwise })
        }
        (Op::Switch | Op::Invoke(_), _) => Leaving::Through(terminator),
        _ => Leaving::Freely,
    }
}

//! What can be said of a position without the solver: whether anything is promised of it, and its
//! [leader](super::Program::leader).
//!
//! Most values of a real program can be anything, because a pointer or a number that they come from
//! can. The leaders let the solver see that with one look, where it would otherwise make a state
//! for each step between. They only ever give up on a value, so they cannot make a fact wrong.

use irvet_ir::{AttrKind, AttrSetId, BinOp, CastOp, InstId, IntPred, MdKind, Op};

use super::{Entry, Function, Place, Position, Positions};

/// Completes the entry of a new position.
pub(super) fn describe(function: &Function, positions: &Positions, mut entry: Entry) -> Entry {
    let cx = &function.flow.module.cx;
    for set in function.attr_sets(entry.place).into_iter().filter(|&set| set != AttrSetId::EMPTY) {
        let is_noundef = cx[set].has(AttrKind::NoUndef);
        entry.is_noundef |= is_noundef;
        entry.has_promises |= cx[set].iter().len() > usize::from(is_noundef);
    }
    match entry.place {
        Place::Inst(site) => {
            let mut kinds = function.flow.body[site.inst].metadata.iter().map(|(kind, _)| kind);
            entry.has_promises |= kinds.any(MdKind::is_value_promise);
        }
        Place::Operand { value, .. } if !entry.has_promises => {
            entry.leader = positions[value].leader
        }
        Place::Guarded { value, .. } if cx[entry.ty].is_ptr() => {
            entry.leader = positions[value].leader
        }
        _ => {}
    }
    entry
}

/// Finds the leader of an instruction whose `operands` have theirs.
pub(super) fn follow(
    function: &Function,
    positions: &mut Positions,
    id: InstId,
    operands: &[Position],
) {
    let (inst, own) = (&function.flow.body[id], function.result(id));
    let first = || positions[operands[0]].leader;
    positions[own].leader = match inst.op {
        _ if positions[own].has_promises => return,
        Op::Gep(_) | Op::Cast(CastOp::Trunc) | Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Xor) => {
            first()
        }
        Op::Cast(CastOp::BitCast) if function.flow.step(id.into()).is_some() => first(),
        Op::ICmp(IntPred::Eq | IntPred::Ne)
            if function.flow.module.cx[positions[operands[0]].ty].is_int() =>
        {
            first()
        }
        // What an object holds may be known though its address is not.
        Op::Load(_) => match first().map(|address| positions[address].place) {
            Some(Place::Const(_)) => return,
            Some(Place::Inst(birth))
                if matches!(function.flow.body[birth.inst].op, Op::Alloca { .. })
                    || function.allocator_call(birth.inst).is_some() =>
            {
                return;
            }
            _ => first(),
        },
        Op::Binary(op) if op.is_float() => None.into(),
        Op::Cast(op) if !matches!(op, CastOp::ZExt | CastOp::SExt) => None.into(),
        Op::FCmp(_) | Op::FNeg => None.into(),
        _ => return,
    };
}

//! Moving a small heap block to the stack, if no copy of its address outlives the function and only
//! the function's own calls of `free` may free it.
//!
//! The slot keeps the alignment that `malloc` promises. A call marked `tail` may not touch its
//! caller's stack, so those marks go.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use irvet_analysis::allocation::AllocatorCall;
use irvet_analysis::pointer::PointerUses;
use irvet_ir::{
    AddrSpace, Align, Body, Builder, Context, InstId, Intrinsic, Op, TailKind, TypeId, Value,
};
use rustc_hash::FxHashMap;

use crate::deduce::Values;
use crate::program::Function;
use crate::solver::Solver;

/// The size of the largest block that is moved, as in LLVM.
const MAX_BYTES: u64 = 128;

pub(super) struct StackBlock {
    allocation: InstId,
    bytes: u64,
    align: Align,
    zeroed: bool,
    pub(super) frees: Vec<InstId>,
}

pub(super) fn plan(solver: &mut Solver, function: &Function) -> Vec<StackBlock> {
    let traits = function.traits;
    if traits.makes_must_tail_call
        || traits.calls_returns_twice
        || function.flow.module.layout.alloca_space() != AddrSpace::DEFAULT
    {
        return Vec::new();
    }
    let calls = function.calls.iter();
    let blocks: Vec<_> =
        calls.filter_map(|call| stack_block(solver, function, call.site.inst)).collect();
    if !blocks.is_empty() && marks_other_lifetimes(function) { Vec::new() } else { blocks }
}

/// Before LLVM 22 a lifetime marker may name any pointer. A stack slot that one names starts dead,
/// as a heap block does not.
fn marks_other_lifetimes(function: &Function) -> bool {
    let flow = &function.flow;
    let is_slot = |&pointer: &Value| {
        flow.root(pointer)
            .as_inst()
            .is_some_and(|root| matches!(flow.body[root].op, Op::Alloca { .. }))
    };
    function.calls.iter().any(|call| {
        call.intrinsic.is_some_and(Intrinsic::is_lifetime_marker)
            && !call.described.inst.args().last().is_some_and(is_slot)
    })
}

fn stack_block(solver: &mut Solver, function: &Function, allocation: InstId) -> Option<StackBlock> {
    let AllocatorCall::Allocate { zeroed } = function.allocator_call(allocation)? else {
        return None;
    };
    let (program, site) = (solver.program, function.site(allocation));
    // One slot cannot stand for the blocks of several iterations.
    if function.flow.is_on_cycle(allocation) || !solver.is_live(site) {
        return None;
    }
    let cx = &program.module.cx;
    let mut factors = (0..program.call(site).call.arg_count).map(|index| {
        let factor = solver.get::<Values>(program.argument(site, index)).each_use().single(cx)?;
        cx[factor].as_int()?.to_u64()
    });
    let bytes = factors
        .try_fold(1u64, |bytes, factor| bytes.checked_mul(factor?))
        .filter(|bytes| (1..=MAX_BYTES).contains(bytes))?;

    let mut frees = Vec::new();
    for (at, offset) in PointerUses::of(&function.flow, allocation.into()) {
        if offset == Some(0) && function.allocator_call(at.user) == Some(AllocatorCall::Free) {
            frees.push(at.user);
            continue;
        }
        let usage = solver.usage_at(function, at);
        if usage.may_free || usage.captures.has_provenance() {
            return None;
        }
    }
    let stated = program.attr_sets(program.result(site)).filter_map(|attrs| attrs.align());
    let align = stated.fold(AllocatorCall::block_align(), Align::max);
    Some(StackBlock { allocation, bytes, align, zeroed, frees })
}

/// Adds the calls that are replaced to `removed`. A block whose allocation is there already is dead.
pub(super) fn apply(
    cx: &Context,
    body: &mut Body,
    blocks: &[StackBlock],
    removed: &mut FixedBitSet,
) {
    let mut slots = FxHashMap::<Value, Value>::default();
    for block in blocks {
        removed.extend(block.frees.iter().map(|free| free.index()));
        if removed.put(block.allocation.index()) {
            continue;
        }
        let ty = cx.array_type(TypeId::I8, block.bytes);
        let slot = Builder::at_entry(cx, body).alloca(ty, block.align);
        if block.zeroed {
            Builder::before(cx, body, block.allocation).store(
                cx.zero(ty).into(),
                slot,
                block.align,
            );
        }
        slots.insert(block.allocation.into(), slot);
    }
    if slots.is_empty() {
        return;
    }
    body.replace_values(&slots);
    for call in body.insts_mut().filter_map(|(_, inst)| inst.op.call_mut()) {
        call.tail = call.tail.filter(|&tail| tail != TailKind::Tail);
    }
}

//! Inlines a call where that makes the module no larger: the only use of its callee, which then
//! goes, or a call of a function that does at most one thing.

use irvet_ir::{
    AttrKind, AttrPosition, BlockId, Body, ConstId, Context, GlobalId, Inst, InstId, MdKind,
    Module, Op, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_info::is_debug_kind;
use super::names;
use super::simplify_cfg::merge_into_predecessors;
use crate::edit::{At, defined_functions, substitute};
use crate::references::use_counts;
use crate::rules::{TIED, calls_named, fixed_values, is_tail_bound};
use crate::sites::Sites;
use crate::stand_ins::stand_in;

/// A function has one personality, and one type for all its landing pads.
type Handling = Option<(ConstId, Option<TypeId>)>;

pub(super) fn calls(module: &mut Module, sites: &mut Sites) {
    let before = module.clone();
    let uses = use_counts(&before);
    let pays =
        |id, body: &Body| uses.get(&id).is_some_and(|&count| count == 1 || body.inst_count() <= 2);
    let callees = before.bodies().filter(|&(id, body)| pays(id, body) && can_move(&before, id));
    let callees: FxHashMap<GlobalId, Handling> =
        callees.map(|(id, _)| (id, handling(&before, id))).collect();

    let mut inlined = FxHashSet::default();
    for caller in defined_functions(&before) {
        let (fixed, mut handling) = (fixed_values(&before, caller), handling(&before, caller));
        let mut chosen = Vec::new();
        for at in At::each_in(&before, caller).rev() {
            if let Some(callee) = plain_callee(at)
                && let Some(&brought) = callees.get(&callee)
                && (brought.is_none() || handling.is_none() || brought == handling)
                && !fixed.contains(&at.id.into())
                && sites.take(at.place())
            {
                handling = handling.or(brought);
                chosen.push((at.id, before.body(callee)));
                inlined.insert(callee);
            }
        }
        if !chosen.is_empty() {
            module.function_mut(caller).personality = handling.map(|(personality, _)| personality);
            inline_all(&before.cx, module.body_mut(caller), &chosen);
        }
    }
    if !inlined.is_empty() {
        let uses = use_counts(module);
        inlined
            .into_iter()
            .filter(|callee| !uses.contains_key(callee))
            .for_each(|callee| module.remove(callee));
    }
}

/// The other function that `at` calls directly, if nothing sets the call apart.
fn plain_callee(at: At) -> Option<GlobalId> {
    let (callee, function) = at.module.call_site(at.inst)?.target?;
    let is_plain = matches!(at.inst.op, Op::Call(_))
        && callee != at.function
        && (function.gc.is_none() || function.gc == at.module.function(at.function).gc)
        && at.inst.bundles().next().is_none()
        && !is_tail_bound(at.module, at.inst);
    is_plain.then_some(callee)
}

/// Whether the body of `function` is valid inside another.
fn can_move(module: &Module, function: GlobalId) -> bool {
    let (cx, attrs) = (&module.cx, &module.function(function).attrs);
    let frame_intrinsics =
        ["llvm.va_start", "llvm.localescape", "llvm.gcroot", "llvm.experimental.noalias"];
    let belongs_to_frame = |at: At| {
        is_tail_bound(module, at.inst)
            || at.inst.ty == TypeId::TOKEN
            || matches!(at.inst.op, Op::IndirectBr | Op::CallBr(_))
            || frame_intrinsics.iter().any(|name| calls_named(module, at.inst, name))
    };
    !attrs.iter().any(|(_, set)| TIED.into_iter().any(|kind| cx[set].has(kind)))
        && !attrs.has(cx, AttrPosition::Function, AttrKind::Naked)
        && !At::each_in(module, function).any(belongs_to_frame)
        && fixed_values(module, function).iter().all(|value| value.as_param().is_none())
}

fn handling(module: &Module, function: GlobalId) -> Handling {
    let personality = module.function(function).personality?;
    let exception = At::each_in(module, function).find_map(|at| match at.inst.op {
        Op::LandingPad => Some(at.inst.ty),
        Op::Resume => Some(at.type_of(at.inst.operands[0])),
        _ => None,
    });
    Some((personality, exception))
}

/// `calls` lists each call with its callee's body, last to first.
fn inline_all(cx: &Context, body: &mut Body, calls: &[(InstId, &Body)]) {
    // A new block goes after the block of its call, and before those made for later calls there.
    let mut ranks: FxHashMap<BlockId, (usize, usize)> =
        body.blocks().iter().zip(0..).map(|(&block, rank)| (block, (rank, 0))).collect();
    let (mut results, mut seams) = (Vec::new(), FxHashSet::default());
    for (number, &(call, callee)) in calls.iter().enumerate() {
        let head = body.block_of(call).expect("the call is placed");
        let tail = body.split_block(call);
        body[tail].name = Some(cx.symbol(names::BLOCK));
        let (blocks, returned) = copy_into(body, call, callee, tail);
        let jump = body.terminator(head).expect("a split block branches");
        body[jump].operands[0] = blocks[0].into();
        seams.extend([blocks[0], tail]);
        let (rank, place) = (ranks[&head].0, 2 * (calls.len() - number));
        ranks.extend(
            blocks
                .into_iter()
                .map(|block| (block, (rank, place)))
                .chain([(tail, (rank, place + 1))]),
        );

        match stand_in(cx, body[call].ty) {
            None => body.remove_inst(call),
            Some(nothing) if returned.is_empty() => results.push((call, nothing)),
            Some(_) => {
                let mut phi = Inst::new(Op::Phi, body[call].ty, returned);
                names::name_inst(cx, &mut phi);
                results.push((call, body.insert_before(call, phi).into()));
            }
        }
    }
    substitute(body, results);
    body.sort_blocks_by_key(|block| ranks[&block]);
    body.remove_unreachable_blocks(cx);
    merge_into_predecessors(body, |block| seams.contains(&block));
}

/// Copies `callee`, with a branch to `tail` for each `ret`. Gives the new blocks, and the operands
/// of a phi for what they return.
fn copy_into(
    body: &mut Body,
    call: InstId,
    callee: &Body,
    tail: BlockId,
) -> (Vec<BlockId>, Vec<Value>) {
    let location = body[call].metadata.get(MdKind::Dbg);
    let args = body[call].args().iter().copied();
    let mut map: FxHashMap<Value, Value> = callee.params().map(Value::from).zip(args).collect();
    let mut blocks = Vec::new();
    for &original in callee.blocks() {
        let block = body.add_block();
        body[block].name = callee[original].name;
        map.insert(original.into(), block.into());
        blocks.push(block);
        for &id in callee[original].insts() {
            let mut inst = callee[id].clone();
            inst.metadata.retain(|kind, _| !is_debug_kind(kind));
            location.into_iter().for_each(|location| inst.metadata.set(MdKind::Dbg, location));
            map.insert(id.into(), body.append(block, inst).into());
        }
    }
    let mut returned = Vec::new();
    for &block in &blocks {
        for id in body[block].insts().to_vec() {
            let inst = &mut body[id];
            inst.operands.iter_mut().for_each(|value| *value = *map.get(value).unwrap_or(value));
            if inst.op == Op::Ret {
                returned.extend(inst.operands.drain(..).flat_map(|value| [value, block.into()]));
                inst.op = Op::Br;
                inst.operands.push(tail.into());
            }
        }
    }
    (blocks, returned)
}

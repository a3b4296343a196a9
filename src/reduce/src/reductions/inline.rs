//! Inlines a call where that makes the module no larger: the only use of its callee, which then
//! goes, or a call of a function that does at most one thing.

use irvet_ir::{
    AttrKind, AttrPosition, BlockId, GlobalId, Inst, InstId, MdKind, Module, Op, Value,
};
use rustc_hash::FxHashMap;

use super::debug_info::is_debug_kind;
use super::names;
use super::simplify_cfg::merge_into_predecessors;
use crate::edit::{At, mentions};
use crate::rules::{TIED, calls_named, fixed_values, is_tail_bound, stand_in};
use crate::sites::Sites;

pub(super) fn calls(module: &mut Module, sites: &mut Sites) {
    let mut use_counts: FxHashMap<GlobalId, usize> = FxHashMap::default();
    for named in module.globals().flat_map(|(_, global)| mentions(&module.cx, global)) {
        *use_counts.entry(named).or_default() += 1;
    }
    let is_only_use = |callee| use_counts[&callee] == 1;
    let chosen: Vec<_> = At::each(module)
        .filter(|&at| {
            let pays = |callee| is_only_use(callee) || module.body(callee).inst_count() <= 2;
            direct_callee(at).is_some_and(|callee| pays(callee) && is_inlinable(at, callee))
                && sites.take(at.place())
        })
        .map(At::place)
        .collect();
    let mut inlined = Vec::new();
    for (caller, call) in chosen {
        // An earlier step may have copied the caller, cut the call off, or changed either function.
        let at = At::new(module, caller, call);
        let is_left = !inlined.contains(&caller) && at.body.contains(call.into());
        let callee = direct_callee(at).filter(|&callee| is_left && is_inlinable(at, callee));
        if let Some(callee) = callee {
            inline(module, caller, call, callee);
            inlined.push(callee);
        }
    }
    for callee in inlined {
        if !module.globals().any(|(_, global)| mentions(&module.cx, global).contains(&callee)) {
            module.remove(callee);
        }
    }
}

fn direct_callee(at: At) -> Option<GlobalId> {
    let (callee, function) = at.module.call_site(at.inst)?.target?;
    (matches!(at.inst.op, Op::Call(_)) && function.body.is_some() && callee != at.function)
        .then_some(callee)
}

fn is_inlinable(at: At, callee: GlobalId) -> bool {
    let (module, cx) = (at.module, at.cx());
    let (outer, inner) = (module.function(at.function), module.function(callee));
    let belongs_to_frame = |inside: At| {
        is_tail_bound(module, inside.inst)
            || inside.inst.ty == irvet_ir::TypeId::TOKEN
            || matches!(inside.inst.op, Op::IndirectBr | Op::CallBr(_))
            || ["llvm.va_start", "llvm.localescape", "llvm.gcroot", "llvm.experimental.noalias"]
                .iter()
                .any(|name| calls_named(module, inside.inst, name))
    };
    inner.personality.is_none_or(|own| outer.personality.is_none_or(|other| own == other))
        && (inner.gc.is_none() || inner.gc == outer.gc)
        && at.inst.bundles().next().is_none()
        && !is_tail_bound(module, at.inst)
        && !inner.attrs.iter().any(|(_, set)| TIED.into_iter().any(|kind| cx[set].has(kind)))
        && !inner.attrs.has(cx, AttrPosition::Function, AttrKind::Naked)
        && !At::each_in(module, callee).any(belongs_to_frame)
        && landing_types_agree(module, [at.function, callee])
        && fixed_values(module, callee).iter().all(|value| value.as_param().is_none())
        && !fixed_values(module, at.function).contains(&at.id.into())
}

/// All landing pads and `resume`s of a function must have one type.
fn landing_types_agree(module: &Module, functions: [GlobalId; 2]) -> bool {
    let mut types = functions.into_iter().flat_map(|id| At::each_in(module, id)).filter_map(|at| {
        match at.inst.op {
            Op::LandingPad => Some(at.inst.ty),
            Op::Resume => Some(at.type_of(at.inst.operands[0])),
            _ => None,
        }
    });
    types.next().is_none_or(|first| types.all(|ty| ty == first))
}

fn inline(module: &mut Module, caller: GlobalId, call: InstId, callee: GlobalId) {
    let cx = module.cx.clone();
    let source = module.function(callee).clone();
    let mut inner = source.body.expect("only a definition is inlined");
    inner.remove_unreachable_blocks(&cx);
    let function = module.function_mut(caller);
    function.personality = function.personality.or(source.personality);
    let body = module.body_mut(caller);

    let (head, _) = body.locate(call);
    let old_order = body.blocks().to_vec();
    let tail = body.split_block(call);
    body[tail].name = Some(cx.symbol(names::BLOCK));
    let mut map: FxHashMap<Value, Value> =
        inner.params().map(Value::from).zip(body[call].args().iter().copied()).collect();
    let mut copies: FxHashMap<BlockId, BlockId> = FxHashMap::default();
    for &block in inner.blocks() {
        let copy = body.add_block();
        body[copy].name = inner[block].name;
        copies.insert(block, copy);
        map.insert(block.into(), copy.into());
    }
    let location = body[call].metadata.get(MdKind::Dbg);
    let mut copied = Vec::new();
    for &block in inner.blocks() {
        for &id in inner[block].insts() {
            let mut inst = inner[id].clone();
            inst.metadata.retain(|kind, _| !is_debug_kind(kind));
            location.into_iter().for_each(|location| inst.metadata.set(MdKind::Dbg, location));
            let copy = body.append(copies[&block], inst);
            map.insert(id.into(), copy.into());
            copied.push((copies[&block], copy));
        }
    }
    let mut results = Vec::new();
    for (block, copy) in copied {
        let inst = &mut body[copy];
        inst.operands.iter_mut().for_each(|value| *value = *map.get(value).unwrap_or(value));
        if inst.op == Op::Ret {
            results.extend(inst.operands.drain(..).flat_map(|value| [value, block.into()]));
            inst.op = Op::Br;
            inst.operands.push(tail.into());
        }
    }

    let ty = body[call].ty;
    let result = match results[..] {
        [] => stand_in(&cx, ty),
        [only, _] => Some(only),
        _ => {
            let mut phi = Inst::new(Op::Phi, ty, results);
            names::name_inst(&cx, &mut phi);
            Some(body.insert_before(call, phi).into())
        }
    };
    body.remove_inst(call);
    result.into_iter().for_each(|result| body.replace_all_uses(call.into(), result));
    let entry = copies[&inner.entry()];
    let jump = body.terminator(head).expect("a split block branches");
    body[jump].operands[0] = entry.into();

    let ranks: FxHashMap<BlockId, usize> = old_order.into_iter().zip(0..).collect();
    body.sort_blocks_by_key(|block| (ranks.get(&block).unwrap_or(&ranks[&head]), block == tail));
    body.remove_unreachable_blocks(&cx);
    merge_into_predecessors(body, |block| block == entry || block == tail);
}

//! Changing a function's signature: the one way to add, drop or replace parameters, or to change
//! the return type.
//!
//! The function keeps its id, name and body. Its direct calls are repaired, also those made with
//! another type, and so are the attributes and metadata that depend on the signature. Other uses
//! of its address stay as they are: whether that is sound is for the caller to decide.

use rustc_hash::FxHashMap;

use crate::attr::{MemoryEffects, MemoryLocation};
use crate::{
    Attr, AttrArg, AttrKind, AttrList, AttrPosition, AttrSetId, Body, Builder, Context, Flags,
    GlobalId, InstId, MdKind, Module, Op, Param, ParamId, TailKind, TypeId, Value,
};

/// A function's new signature, in terms of its old one.
#[derive(Clone, Debug)]
pub struct SignatureChange {
    pub function: GlobalId,
    /// Old parameters that are not listed are dropped. None may be listed twice.
    pub params: Vec<NewParam>,
    pub ret: TypeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewParam {
    Kept(ParamId),
    Added(TypeId),
}

/// Supplies the values that a change leaves open. The defaults are zeros.
///
/// Each builder stands where the value is needed, for code that computes it.
pub trait Repair {
    /// The argument for the added parameter `param` of `callee`, before a call that passed `old`.
    fn argument(
        &mut self,
        at: &mut Builder,
        callee: GlobalId,
        param: ParamId,
        ty: TypeId,
        old: &[Value],
    ) -> Value {
        let _ = (callee, param, old);
        at.cx.zero(ty).into()
    }

    /// What stands for the dropped parameter `old`, at the entry of `function`. It may use the
    /// new parameters.
    fn dropped_param(
        &mut self,
        at: &mut Builder,
        function: GlobalId,
        old: ParamId,
        ty: TypeId,
    ) -> Value {
        let _ = (function, old);
        at.cx.zero(ty).into()
    }

    /// What `ret` returns, now that `function` returns `ty`. Parameters have their new ids, and
    /// `ret` still has its old operand.
    fn returned(&mut self, at: &mut Builder, function: GlobalId, ret: InstId, ty: TypeId) -> Value {
        let _ = (function, ret);
        at.cx.zero(ty).into()
    }

    /// The constant that stands for a call's old result, of type `ty`.
    fn lost_result(&mut self, cx: &Context, callee: GlobalId, ty: TypeId) -> Value {
        let _ = callee;
        cx.zero(ty).into()
    }
}

/// The [`Repair`] that takes every default.
pub struct Zeros;

impl Repair for Zeros {}

impl SignatureChange {
    /// The change that changes nothing, to be edited.
    pub fn identity(module: &Module, function: GlobalId) -> Self {
        let old = module.cx.signature(module.function(function).ty);
        let params =
            (0..old.params.len() as u32).map(|index| NewParam::Kept(ParamId::from_u32(index)));
        Self { function, params: params.collect(), ret: old.ret }
    }

    fn new_index(&self, old: u32) -> Option<u32> {
        let kept = NewParam::Kept(ParamId::from_u32(old));
        self.params.iter().position(|&param| param == kept).map(|index| index as u32)
    }
}

/// Applies `changes`, one for each function at most, in one walk over the module.
pub fn change_signatures(
    module: &mut Module,
    changes: &[SignatureChange],
    repair: &mut impl Repair,
) {
    let cx = module.cx.clone();
    let mut plans = FxHashMap::default();
    for change in changes {
        let old_ty = module.function(change.function).ty;
        let old = cx.signature(old_ty);
        let param_type = |param: &NewParam| match *param {
            NewParam::Kept(kept) => old.params[kept.as_u32() as usize],
            NewParam::Added(ty) => ty,
        };
        let params: Vec<TypeId> = change.params.iter().map(param_type).collect();
        let plan =
            Plan { cx: &cx, change, old_ty, new_ty: cx.fn_type(change.ret, &params, old.variadic) };
        plan.repair_function(module, repair);
        plans.insert(change.function, plan);
    }
    let planned_call = |(id, inst): (InstId, &crate::Inst)| {
        Some((id, plans.get(&module.as_global(inst.callee()?)?)?))
    };
    let callers = module.survey(|global| {
        global.body().into_iter().flat_map(Body::insts).filter_map(planned_call).collect::<Vec<_>>()
    });
    for (caller, calls) in callers.into_iter().filter(|(_, calls)| !calls.is_empty()) {
        let body = module.body_mut(caller);
        let lost: FxHashMap<Value, Value> = calls
            .into_iter()
            .filter_map(|(call, plan)| Some((call.into(), plan.repair_call(body, call, repair)?)))
            .collect();
        if !lost.is_empty() {
            body.replace_values(&lost);
        }
    }
}

struct Plan<'a> {
    cx: &'a Context,
    change: &'a SignatureChange,
    old_ty: TypeId,
    new_ty: TypeId,
}

impl Plan<'_> {
    fn repair_function(&self, module: &mut Module, repair: &mut impl Repair) {
        let (cx, change) = (self.cx, self.change);
        let old = cx.signature(self.old_ty);
        let global = &mut module[change.function];
        // `!callback` names parameters by their index.
        global.metadata.remove(MdKind::Callback);
        let function = global.as_function_mut().expect("only a function has a signature");
        let sets = change.params.iter().map(|param| match *param {
            NewParam::Kept(kept) => function.attrs.get(kept.into()),
            NewParam::Added(_) => AttrSetId::EMPTY,
        });
        function.attrs = self.repair_attrs(&function.attrs, sets.collect(), old.ret);
        function.ty = self.new_ty;
        let Some(body) = &mut function.body else { return };

        self.repair_params(body, repair);
        for id in body.inst_ids().collect::<Vec<_>>() {
            // `musttail` needs the caller's signature to match the callee's.
            body[id].op.call_mut().into_iter().for_each(weaken_must_tail);
            if body[id].op == Op::Ret && old.ret != change.ret {
                let returned = (change.ret != TypeId::VOID).then(|| {
                    repair.returned(
                        &mut Builder::before(cx, body, id),
                        change.function,
                        id,
                        change.ret,
                    )
                });
                body[id].operands = returned.into_iter().collect();
            }
        }
    }

    fn repair_params(&self, body: &mut Body, repair: &mut impl Repair) {
        let (cx, change) = (self.cx, self.change);
        let old_params = std::mem::take(&mut body.params);
        let mut replacements = vec![None; old_params.len()];
        for param in &change.params {
            match *param {
                NewParam::Kept(old) => {
                    replacements[old.as_u32() as usize] =
                        Some(body.params.push(old_params[old]).into())
                }
                NewParam::Added(ty) => drop(body.params.push(Param { ty, name: None })),
            }
        }
        // The repair's code names the new parameters, so it must not be renumbered with the rest.
        let first_new = body.inst_id_bound();
        let mut entry = Builder::at_entry(cx, body);
        let replacements: Vec<Value> = std::iter::zip(replacements, &old_params)
            .map(|(kept, (old, param))| {
                kept.unwrap_or_else(|| {
                    repair.dropped_param(&mut entry, change.function, old, param.ty)
                })
            })
            .collect();
        let new_operands: Vec<_> =
            body.insts.values().skip(first_new).map(|inst| inst.operands.clone()).collect();
        body.map_values(|value| {
            value
                .as_param()
                .and_then(|old| replacements.get(old.as_u32() as usize).copied())
                .unwrap_or(value)
        });
        for (inst, operands) in body.insts.values_mut().skip(first_new).zip(new_operands) {
            inst.operands = operands;
        }
    }

    /// Gives the call the new signature, and returns what replaces its result if that is lost.
    fn repair_call(&self, body: &mut Body, id: InstId, repair: &mut impl Repair) -> Option<Value> {
        let (cx, change) = (self.cx, self.change);
        let (old, new) = (cx.signature(self.old_ty), cx.signature(self.new_ty));
        let old_args = body[id].args().to_vec();
        let old_attrs = body[id].op.call().expect("only calls are planned").attrs.clone();
        let passed =
            |index: usize| (old_args[index], old_attrs.get(AttrPosition::Param(index as u32)));

        let mut at = Builder::before(cx, body, id);
        let mut args = Vec::new();
        for (index, (param, &ty)) in (0..).zip(change.params.iter().zip(&new.params)) {
            args.push(match *param {
                NewParam::Kept(kept) => {
                    // A call made with another type may lack the argument, or have the wrong one.
                    let kept = kept.as_u32() as usize;
                    let fits =
                        old_args.get(kept).is_some_and(|&arg| at.body.type_of(cx, arg) == ty);
                    if fits { passed(kept) } else { (cx.zero(ty).into(), AttrSetId::EMPTY) }
                }
                NewParam::Added(_) => {
                    let param = ParamId::from_u32(index);
                    (
                        repair.argument(&mut at, change.function, param, ty, &old_args),
                        AttrSetId::EMPTY,
                    )
                }
            });
        }
        if old.variadic {
            args.extend((old.params.len()..old_args.len()).map(passed));
        }

        let inst = &mut body[id];
        let old_ret = std::mem::replace(&mut inst.ty, change.ret);
        inst.operands.drain(1..=old_args.len());
        inst.operands.insert_many(1, args.iter().map(|&(arg, _)| arg));
        let call = inst.op.call_mut().expect("only calls are planned");
        call.attrs =
            self.repair_attrs(&old_attrs, args.iter().map(|&(_, set)| set).collect(), old_ret);
        call.arg_count = args.len() as u32;
        call.fn_ty = self.new_ty;
        weaken_must_tail(call);
        if old_ret == change.ret {
            return None;
        }
        // This bundle hands the result to the Objective-C runtime.
        inst.retain_bundles(|tag| cx[tag] != "clang.arc.attachedcall");
        inst.flags -= Flags::FAST;
        inst.metadata.retain(|kind, _| kind != MdKind::FpMath && !kind.is_value_promise());
        if change.ret == TypeId::VOID {
            inst.name = None;
        }
        (old_ret != TypeId::VOID).then(|| repair.lost_result(cx, change.function, old_ret))
    }

    /// The attributes of the function or of a call, given the parameters' sets in their new order.
    fn repair_attrs(
        &self,
        old: &AttrList,
        mut params: Vec<AttrSetId>,
        old_ret: TypeId,
    ) -> AttrList {
        let (cx, change) = (self.cx, self.change);
        let same_result = old_ret == change.ret;
        for (index, set) in params.iter_mut().enumerate() {
            *set = cx.retain_attrs(*set, |attr| match attr.kind {
                AttrKind::Returned => same_result,
                AttrKind::SRet => change.ret == TypeId::VOID && index < 2,
                _ => true,
            });
        }
        let drops_pointer = (0..).zip(&cx.signature(self.old_ty).params).any(|(index, &ty)| {
            cx[cx.scalar_type(ty)].is_ptr() && change.new_index(index).is_none()
        });
        let function =
            cx[old.get(AttrPosition::Function)].iter().filter_map(|attr| match attr.arg {
                AttrArg::IntPair(size, count) if attr.kind == AttrKind::AllocSize => {
                    let count = match count {
                        Some(count) => Some(change.new_index(count)?),
                        None => None,
                    };
                    same_result.then_some(Attr::new(
                        attr.kind,
                        AttrArg::IntPair(change.new_index(size)?, count),
                    ))
                }
                AttrArg::AllocKind(_) => None,
                // What was reached through the dropped pointer is no longer argument memory.
                AttrArg::Memory(effects) if drops_pointer => {
                    let access = effects.get(MemoryLocation::Argument);
                    let elsewhere = [MemoryLocation::Other, MemoryLocation::Errno]
                        .map(|location| MemoryEffects::only(location, access));
                    Some(Attr::memory(effects | elsewhere[0] | elsewhere[1]))
                }
                _ => Some(attr.clone()),
            });
        let ret = if same_result { old.get(AttrPosition::Return) } else { AttrSetId::EMPTY };
        AttrList::new(cx.attr_set(function), ret, params)
    }
}

fn weaken_must_tail(call: &mut crate::Call) {
    if call.is_must_tail() {
        call.tail = Some(TailKind::Tail);
    }
}

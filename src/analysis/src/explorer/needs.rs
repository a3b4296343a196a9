//! What each instruction needs of its operands, and whether control surely passes it.

use bstr::ByteSlice;
use cranelift_entity::EntityRef;
use irvet_ir::{
    Align, AttrKind, AttrPosition, CallSite, Inst, InstId, Intrinsic, Op, Ordering, Value,
};

use super::{Surroundings, spread};
use crate::pointer::{BlockAccess, constant_word};
use crate::{Demand, Flow, Local};

#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// The instruction's entries in `Needs::needs`.
    start: u32,
    end: u32,
    /// What comes after the instruction might not run.
    pub(super) may_stop: bool,
    pub(super) may_free: bool,
}

pub(super) struct Needs {
    summaries: Vec<Summary>,
    needs: Vec<(Local, Demand)>,
    /// Whether any instruction may.
    pub(super) may_free: bool,
}

impl Needs {
    pub(super) fn new(flow: &Flow, surroundings: &mut impl Surroundings) -> Self {
        let mut summaries = vec![Summary::default(); flow.body.inst_id_bound()];
        let mut needs = Vec::with_capacity(summaries.len());
        for id in flow.insts() {
            let (inst, start) = (&flow.body[id], needs.len() as u32);
            let mut need = |value: Value, demand: Demand| {
                spread(flow, value, demand, |local, demand| needs.push((local, demand)));
            };
            let (may_stop, may_free) = match flow.module.call_site(inst) {
                Some(site) => {
                    call_needs(flow, id, site, surroundings, &mut need);
                    (!surroundings.returns(id), surroundings.may_free(id))
                }
                None => {
                    plain_needs(flow, inst, &mut need);
                    (may_stop(inst), may_synchronize(inst))
                }
            };
            summaries[id.index()] = Summary { start, end: needs.len() as u32, may_stop, may_free };
        }
        Self { may_free: summaries.iter().any(|summary| summary.may_free), summaries, needs }
    }

    #[inline]
    pub(super) fn summary(&self, inst: InstId) -> Summary {
        self.summaries[inst.index()]
    }

    #[inline]
    pub(super) fn of(&self, summary: Summary) -> &[(Local, Demand)] {
        &self.needs[summary.start as usize..summary.end as usize]
    }
}

/// LangRef, "Volatile Memory Accesses": execution need not go on after a volatile store.
fn may_stop(inst: &Inst) -> bool {
    match inst.op {
        Op::Load(_) => false,
        Op::CatchSwitch { .. } | Op::CatchPad | Op::CatchRet | Op::CleanupRet => true,
        _ => inst.is_volatile(),
    }
}

/// Once it has synchronized with this one, another thread may free any object that it knows.
pub fn may_synchronize(inst: &Inst) -> bool {
    let is_ordered = |ordering| !matches!(ordering, Ordering::Unordered | Ordering::Monotonic);
    match inst.op {
        Op::Fence(_) | Op::CatchPad | Op::CatchRet => true,
        Op::CmpXchg { failure, .. } if is_ordered(failure) => true,
        _ => inst
            .op
            .access()
            .and_then(|access| access.atomic)
            .is_some_and(|a| is_ordered(a.ordering)),
    }
}

fn plain_needs(flow: &Flow, inst: &Inst, need: &mut impl FnMut(Value, Demand)) {
    let (module, operands) = (flow.module, &inst.operands);
    match inst.op {
        Op::Br | Op::Switch | Op::IndirectBr => need(operands[0], Demand::DEFINED),
        Op::Ret => {
            let Some(&value) = operands.first() else { return };
            let set = &module.cx[module.function(flow.function).attrs.get(AttrPosition::Return)];
            let null_is_valid = flow.null_is_valid(flow.type_of(value));
            need(value, Demand::NONE.with_attrs([set].into_iter(), null_is_valid));
        }
        _ => {
            let (Some(access), Some(pointer)) = (inst.op.access(), inst.address()) else { return };
            let ty = flow.body.accessed_type(&module.cx, inst);
            let Some(bytes @ 1..) = ty.map(|ty| module.layout.store_size(ty)) else { return };
            // A volatile access may reach what is not memory, at any address that is aligned.
            let bytes = if inst.is_volatile() { 0 } else { bytes };
            let null_is_valid = flow.null_is_valid(flow.type_of(pointer));
            need(pointer, Demand::access(bytes, access.align, null_is_valid));
        }
    }
}

/// Bundle operands give nothing, except those of `llvm.assume`, which are made for it.
fn call_needs(
    flow: &Flow,
    id: InstId,
    site: CallSite,
    surroundings: &mut impl Surroundings,
    need: &mut impl FnMut(Value, Demand),
) {
    let (module, args) = (flow.module, site.inst.args());
    let null_is_valid = |value| flow.null_is_valid(flow.type_of(value));
    let callee = site.inst.operands[0];
    if callee.as_const().is_none() {
        let mut called = Demand::DEFINED;
        called.nonnull = !null_is_valid(callee);
        need(callee, called);
    }
    let callee_allows_null = site.target.is_some_and(|(_, target)| {
        target.attrs.has(&module.cx, AttrPosition::Function, AttrKind::NullPointerIsValid)
    });
    for (index, &arg) in (0..).zip(args).filter(|(_, arg)| arg.as_const().is_none()) {
        let sets = || site.attr_sets(AttrPosition::Param(index));
        // All else that is said of a `byval` argument is said of the callee's copy.
        let demand = match sets().find_map(|set| set.type_arg(AttrKind::ByVal)) {
            Some(ty) => match module.layout.store_size(ty) {
                0 => Demand::NONE,
                bytes => Demand::access(bytes, Align::ONE, null_is_valid(arg)),
            },
            None => {
                let null_is_valid = null_is_valid(arg) || callee_allows_null;
                surroundings.demand(id, index).with_attrs(sets(), null_is_valid)
            }
        };
        need(arg, demand);
    }
    if let Some(BlockAccess { copies, bytes: Some(bytes @ 1..), is_volatile: false }) =
        BlockAccess::of(module, site.inst)
    {
        for (index, &pointer) in (0..=u32::from(copies)).zip(args) {
            let access = Demand::access(bytes, Align::ONE, null_is_valid(pointer));
            need(pointer, access.with_attrs(site.attr_sets(AttrPosition::Param(index)), true));
        }
    } else if site.intrinsic() == Some(Intrinsic::Assume) {
        need(args[0], Demand::DEFINED);
        for (tag, operands) in site.inst.bundles() {
            if let Some(demand) = assumption(flow, module.cx[tag].as_bytes(), operands) {
                need(operands[0], demand);
            }
        }
    }
}

/// LangRef, "Assume Operand Bundles".
fn assumption(flow: &Flow, tag: &[u8], operands: &[Value]) -> Option<Demand> {
    let mut demand = Demand::DEFINED;
    match (tag, operands) {
        (b"nonnull", [_]) => demand.nonnull = true,
        (b"align", &[_, align]) => demand.align = Align::new(constant_word(flow.module, align)?)?,
        (b"dereferenceable", &[pointer, bytes]) => {
            let bytes = constant_word(flow.module, bytes).filter(|&bytes| bytes > 0)?;
            demand = Demand::access(bytes, Align::ONE, flow.null_is_valid(flow.type_of(pointer)));
        }
        _ => return None,
    }
    Some(demand)
}

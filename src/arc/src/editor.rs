//! One function under change. Edits are collected and applied together, so that a sweep costs
//! the length of the function however much it changes.

use std::mem::take;

use cranelift_entity::{EntitySet, SecondaryMap};
use irvet_ir::{
    AttrPosition, BlockId, Body, Call, Cfg, Context, Inst, InstId, Intrinsic, MdKind, Module, Op,
    TailKind, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::identity::Identity;
use crate::driver::Kinds;
use crate::kind::KindSet;
use crate::runtime::Runtime;
use crate::{Kind, Rewrite, Statistics};

pub(crate) struct Editor<'a> {
    /// Without the bodies that are being optimized.
    pub(crate) module: &'a Module,
    pub(crate) cx: &'a Context,
    pub(crate) runtime: &'a Runtime,
    pub(crate) body: Body,
    pub(crate) cfg: Cfg,
    /// The reachable instructions in reverse postorder, as of the last commit. Others are left alone.
    pub(crate) order: Vec<InstId>,
    /// As of the last commit.
    pub(crate) identity: Identity,
    pub(crate) kinds: Kinds,
    /// The kinds in `order`.
    present: KindSet,
    /// The names that have lost a precise release. Their promise outlasts it.
    pub(crate) were_precise: FxHashSet<Value>,
    /// Whether a use has lost its pair, or its retain, because no release point came before it. The
    /// object may be held only by another one, so from then on no release may rise.
    pub(crate) has_unguarded_use: bool,
    /// Whether a call may have got another object since no-ops were last looked for.
    pub(crate) has_new_names: bool,
    /// Whether a computed pointer may have lost its last use since those were last looked for.
    pub(crate) has_lost_uses: bool,
    statistics: &'a mut Statistics,
    pending: Edits,
}

type Replacements = SecondaryMap<InstId, Option<Value>>;

#[derive(Default)]
struct Edits {
    any: bool,
    /// Whether a value may have got another root. Most edits only take a copy away.
    renames: bool,
    removed: EntitySet<InstId>,
    replaced: Replacements,
    inserted: FxHashMap<InstId, SmallVec<[InstId; 2]>>,
}

impl<'a> Editor<'a> {
    pub(crate) fn open(
        module: &'a Module,
        runtime: &'a Runtime,
        body: Body,
        kinds: Kinds,
        statistics: &'a mut Statistics,
    ) -> Self {
        let mut editor = Self {
            cx: &module.cx,
            cfg: Cfg::new(&body),
            order: Vec::with_capacity(body.inst_id_bound()),
            identity: Identity::default(),
            present: KindSet::of([]),
            pending: Edits::default(),
            were_precise: FxHashSet::default(),
            has_unguarded_use: false,
            has_new_names: true,
            has_lost_uses: true,
            module,
            runtime,
            body,
            kinds,
            statistics,
        };
        editor.refresh(true);
        editor
    }

    pub(crate) fn close(mut self) -> Body {
        self.apply();
        self.body
    }

    /// Applies the pending edits, and says whether there were any.
    pub(crate) fn commit(&mut self) -> bool {
        let Edits { any, renames, .. } = self.pending;
        if any {
            self.apply();
            self.refresh(renames);
        }
        any
    }

    /// To be called when blocks or edges were added.
    pub(crate) fn refresh_cfg(&mut self) {
        self.cfg = Cfg::new(&self.body);
        self.refresh(true);
    }

    fn refresh(&mut self, renames: bool) {
        self.order.clear();
        for &block in self.cfg.reverse_postorder() {
            self.order.extend(self.body[block].insts());
        }
        self.present = KindSet::of(self.order.iter().map(|&inst| self.kinds[inst]));
        if renames {
            self.identity = Identity::new(self);
            self.has_new_names = true;
        }
    }

    fn apply(&mut self) {
        let Edits { removed, mut replaced, mut inserted, .. } = take(&mut self.pending);
        if !inserted.is_empty() {
            self.body.place_before_each(|anchor| inserted.remove(&anchor).unwrap_or_default());
        }
        if !replaced.is_empty() {
            self.body.map_values(|value| resolve(&mut replaced, value));
        }
        if !removed.is_empty() {
            self.body.retain_insts(|id, _| !removed.contains(id));
        }
    }

    pub(crate) fn record(&mut self, rewrite: Rewrite) {
        self.statistics.record(rewrite);
    }

    pub(crate) fn has(&self, wanted: impl Fn(Kind) -> bool) -> bool {
        self.present.any(wanted)
    }

    /// The instructions of a wanted kind, for a loop that edits.
    pub(crate) fn find(&self, wanted: impl Fn(Kind) -> bool) -> Vec<InstId> {
        let searched = if self.has(&wanted) { &self.order[..] } else { &[] };
        let mut found = Vec::with_capacity(searched.len());
        found.extend(searched.iter().filter(|&&inst| wanted(self.kinds[inst])));
        found
    }

    /// The name that a call's first argument belongs to.
    pub(crate) fn object(&self, call: InstId) -> Value {
        self.identity.root(self.body[call].args()[0])
    }

    pub(crate) fn attached(&self, inst: InstId) -> Option<Kind> {
        Kind::attached_to(self.module, &self.body[inst])
    }

    pub(crate) fn block_of(&self, inst: InstId) -> BlockId {
        self.body.block_of(inst).expect("the instruction is placed")
    }

    /// Whether a call in another block might need another `funclet` bundle.
    pub(crate) fn has_funclets(&self) -> bool {
        let is_funclet =
            |&inst: &InstId| matches!(self.body[inst].op, Op::CatchPad | Op::CleanupPad);
        self.order.iter().any(is_funclet)
    }

    pub(crate) fn is_precise(&self, release: InstId) -> bool {
        self.body[release].metadata.get(self.runtime.imprecise).is_none()
    }

    pub(crate) fn make_precise(&mut self, release: InstId) {
        self.body[release].metadata.remove(self.runtime.imprecise);
    }

    pub(crate) fn make_imprecise(&mut self, release: InstId) {
        self.body[release].metadata.set(self.runtime.imprecise, self.runtime.empty_node);
    }

    pub(crate) fn is_removed(&self, inst: InstId) -> bool {
        self.pending.removed.contains(inst)
    }

    /// Removes `inst`. If its result is a copy of an argument, that takes its place.
    pub(crate) fn remove(&mut self, inst: InstId) {
        if let Some(index) = self.kinds[inst].copied_argument() {
            self.replace_uses(inst, self.body[inst].args()[index]);
        }
        // An equivalent phi may have this one for its root.
        self.pending.renames |= self.body[inst].op == Op::Phi;
        self.note_lost_operands(inst);
        self.pending.removed.insert(inst);
        self.pending.any = true;
    }

    fn note_lost_operands(&mut self, inst: InstId) {
        let mut operands = self.body[inst].operands.iter().filter_map(|it| it.as_inst());
        self.has_lost_uses |= operands.any(|operand| self.kinds[operand] == Kind::NoCall);
    }

    /// The first replacement of an instruction stands.
    pub(crate) fn replace_uses(&mut self, inst: InstId, value: Value) {
        self.pending.replaced.resize(self.body.inst_id_bound());
        self.pending.replaced[inst].get_or_insert(value);
        self.note_copy(inst, value);
    }

    fn note_copy(&mut self, inst: InstId, of: Value) {
        self.pending.renames |= self.identity.root(inst.into()) != self.identity.root(of);
        self.pending.any = true;
    }

    /// Puts `inst` before `anchor`, after all that was put there earlier.
    pub(crate) fn insert(&mut self, anchor: InstId, inst: Inst) -> InstId {
        let kind = Kind::of(self.module, &inst);
        self.pending.renames |= inst.ty != TypeId::VOID;
        self.has_new_names = true;
        let id = self.body.create_inst(inst);
        self.kinds[id] = kind;
        self.pending.inserted.entry(anchor).or_default().push(id);
        self.pending.any = true;
        id
    }

    /// A copy of the counting call `call`, on `object`.
    pub(crate) fn copy_call(&self, call: InstId, object: Value) -> Inst {
        let mut copy = Inst { name: None, ..self.body[call].clone() };
        copy.args_mut()[0] = object;
        if let Some(call) = copy.op.call_mut() {
            // What held of the operand at the old place need not hold at the new one.
            call.attrs = irvet_ir::AttrList::new(
                call.attrs.get(AttrPosition::Function),
                Default::default(),
                [],
            );
        }
        copy
    }

    /// A call that stands in for `model`: in its funclet, and at its place in the source.
    pub(crate) fn call_like(
        &self,
        model: InstId,
        fn_ty: TypeId,
        callee: Value,
        args: &[Value],
    ) -> Inst {
        let model = &self.body[model];
        let mut call = Call::new(fn_ty, args.len());
        call.attrs.set(AttrPosition::Function, self.runtime.only_nounwind);
        let funclet = model.bundles().find(|&(tag, _)| self.cx[tag] == "funclet");
        call.bundles.extend(funclet.map(|(tag, _)| irvet_ir::Bundle { tag, len: 1 }));
        let mut inst = Inst::call(call, self.cx.signature(fn_ty).ret, callee, args);
        inst.operands.extend(funclet.map(|(_, pad)| pad[0]));
        if let Some(location) = model.metadata.get(MdKind::Dbg) {
            inst.metadata.set(MdKind::Dbg, location);
        }
        inst
    }

    /// A call of the runtime that stands in for `model`.
    pub(crate) fn runtime_call(&self, model: InstId, callee: Intrinsic, args: &[Value]) -> Inst {
        let (fn_ty, address) = self.runtime.callee(callee);
        let mut inst = self.call_like(model, fn_ty, address, args);
        if let Some(call) = inst.op.call_mut() {
            call.tail = wants_tail(Kind::of_intrinsic(callee)).then_some(TailKind::Tail);
        }
        inst
    }

    /// Turns `call` into another call of the runtime, on `object`.
    pub(crate) fn convert(&mut self, call: InstId, callee: Intrinsic, object: Value) {
        let mut new = self.runtime_call(call, callee, &[object]);
        self.note_lost_operands(call);
        if new.ty == TypeId::VOID {
            self.replace_uses(call, object);
        } else {
            new.name = self.body[call].name;
        }
        if let (Some(old), Some(new)) = (self.body[call].op.call(), new.op.call_mut())
            && old.tail == Some(TailKind::NoTail)
        {
            new.tail = old.tail;
        }
        self.body[call] = new;
        self.kinds[call] = Kind::of_intrinsic(callee);
        self.note_copy(call, object);
    }

    /// Whether `order[index]` runs directly after the call that gave its operand, which is what
    /// the runtime looks for to hand a result over.
    pub(crate) fn follows_its_call(&self, index: usize) -> bool {
        let inst = self.order[index];
        let Some(call) = self.object(inst).as_inst() else { return false };
        if !matches!(self.kinds[call], Kind::Call | Kind::QuietCall) {
            return false;
        }
        let block = self.block_of(inst);
        let earlier =
            self.order[..index].iter().rev().take_while(|&&it| self.block_of(it) == block);
        let emits_code = |&&it: &&InstId| {
            self.kinds[it] != Kind::NoCall
                || self.body[it].op != Op::Phi && self.identity.root(it.into()) == it.into()
        };
        match earlier.take(MAX_CASTS).find(emits_code) {
            Some(&previous) => previous == call,
            None => self.body[call].successors().next() == Some(block),
        }
    }
}

/// How many casts are looked through between a call and the retain of its result.
const MAX_CASTS: usize = 16;

/// `autorelease` is left out: as a tail call, the runtime would take it for a hand-over.
pub(crate) fn wants_tail(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Retain | RetainRv | UnsafeClaimRv | AutoreleaseRv | RetainAutoreleaseRv)
}

/// Follows replacements to their end, and shortens the chain for the next use.
fn resolve(replaced: &mut Replacements, start: Value) -> Value {
    let mut end = start;
    while let Some(next) = end.as_inst().and_then(|inst| replaced[inst]) {
        end = next;
    }
    let mut value = start;
    while value != end
        && let Some(next) = value.as_inst().and_then(|inst| replaced[inst].replace(end))
    {
        value = next;
    }
    end
}

//! Autorelease pools that receive nothing.

use irvet_ir::{GlobalId, Inst, InstId, Module, Uses};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::driver::{Classified, Functions};
use crate::{Editor, Kind, Rewrite};

/// Which functions may leave a reference in their caller's pool.
#[derive(Default)]
pub(crate) struct Autoreleasers {
    /// The definitions that do not.
    quiet: FxHashSet<GlobalId>,
}

impl Autoreleasers {
    pub(crate) fn new(module: &Module, functions: &Functions) -> Self {
        if module.find("llvm.objc.autoreleasePoolPush").is_none() {
            return Self::default();
        }
        let exact = || functions.all.iter().filter(|it| module[it.id].linkage.is_exact());
        let mut this = Self { quiet: exact().map(|function| function.id).collect() };
        let mut callers = FxHashMap::<GlobalId, Vec<GlobalId>>::default();
        let mut refuted = Vec::new();
        'functions: for &Classified { id, ref kinds, .. } in exact() {
            let body = module.body(id);
            for &block in body.blocks() {
                // The pools that this block has pushed take what is autoreleased under them.
                let mut own_pools = 0_u32;
                for (kind, inst) in body[block].insts().iter().map(|&it| (kinds[it], &body[it])) {
                    match kind {
                        Kind::PoolPush => own_pools += 1,
                        Kind::PoolPop => own_pools = 0,
                        _ if own_pools > 0 => {}
                        _ if this.may_autorelease(module, kind, inst) => {
                            refuted.push(id);
                            continue 'functions;
                        }
                        Kind::Call => {
                            let callee =
                                callee(module, inst).expect("only named callees are quiet");
                            callers.entry(callee).or_default().push(id);
                        }
                        _ => {}
                    }
                }
                if own_pools > 0 {
                    refuted.push(id);
                }
            }
        }
        while let Some(id) = refuted.pop() {
            this.quiet.remove(&id);
            refuted.extend(callers.remove(&id).unwrap_or_default());
        }
        this
    }

    fn may_autorelease(&self, module: &Module, kind: Kind, inst: &Inst) -> bool {
        kind.autoreleases()
            || kind == Kind::Call
                && !callee(module, inst).is_some_and(|id| self.quiet.contains(&id))
    }
}

fn callee(module: &Module, inst: &Inst) -> Option<GlobalId> {
    Some(module.call_site(inst)?.target?.0)
}

/// Deletes a push and a pop in one block if nothing between them autoreleases into that pool.
pub(super) fn delete_empty(function: &mut Editor, autoreleasers: &Autoreleasers) {
    if !function.has(|kind| kind == Kind::PoolPop) {
        return;
    }
    let mut uses = None;
    // The pools that this block has pushed, and whether each is still empty.
    let mut open: Vec<(InstId, bool)> = Vec::new();
    for index in 0..function.order.len() {
        let id = function.order[index];
        let (kind, inst) = (function.kinds[id], &function.body[id]);
        match kind {
            Kind::PoolPush => open.push((id, true)),
            Kind::PoolPop => match open.pop() {
                Some((push, is_empty)) if inst.args()[0] == push.into() => {
                    if is_empty
                        && uses.get_or_insert_with(|| Uses::new(&function.body)).of(push).len() == 1
                    {
                        function.remove(push);
                        function.remove(id);
                        function.record(Rewrite::EmptyPool);
                    }
                }
                _ => open.clear(),
            },
            _ if inst.op.is_terminator() => open.clear(),
            _ => {
                if let Some((_, is_empty)) = open.last_mut() {
                    *is_empty &= !autoreleasers.may_autorelease(function.module, kind, inst);
                }
            }
        }
    }
}

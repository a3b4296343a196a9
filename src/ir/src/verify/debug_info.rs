//! How debug info hangs on the code. LLVM warns of a fault here and goes on without any debug info.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Check;
use crate::{
    DebugRecord, Diagnostic, DiagnosticKind, Global, Inst, MdId, MdKind, MdValue, Module, RecordArg,
};

/// The first fault in the debug info of a module that has passed [`verify`](super::verify).
pub fn verify_debug_info(module: &Module) -> Result<(), Diagnostic> {
    let mut checker =
        Checker { module, owners: FxHashMap::default(), attached: FxHashSet::default() };
    let mut has_debug_info = !module.metadata().named(&module.cx, "llvm.dbg.cu").is_empty();
    for (id, global) in module.globals() {
        has_debug_info |= global.metadata.get(MdKind::Dbg).is_some();
        checker.global(global).map_err(|mut fault| {
            fault.message.insert_str(0, "invalid debug info: ");
            fault.into_diagnostic(DiagnosticKind::Warning, module, id)
        })?;
    }
    let is_version = |&flag: &MdId| matches!(module[flag].elements(), [_, MdValue::String(key), _] if module.cx[*key] == "Debug Info Version");
    if has_debug_info
        && !module.metadata().named(&module.cx, "llvm.module.flags").iter().any(is_version)
    {
        let message = "invalid debug info: the module flag \"Debug Info Version\" is missing";
        return Err(Diagnostic::new(DiagnosticKind::Warning, None, message.to_owned()));
    }
    Ok(())
}

struct Checker<'m> {
    module: &'m Module,
    /// The subprogram that each location or scope lies in, after inlining.
    owners: FxHashMap<MdId, Option<MdId>>,
    /// The subprograms that a definition has claimed.
    attached: FxHashSet<MdId>,
}

impl Checker<'_> {
    fn require_kind(&self, node: MdId, kind: &str) -> Check {
        require!(self.module[node].is(&self.module.cx, kind), "a `!{kind}` must stand here");
        Ok(())
    }

    fn global(&mut self, global: &Global) -> Check {
        let subprogram = global.metadata.get(MdKind::Dbg);
        if let Some(node) = subprogram {
            let Some(function) = global.as_function() else {
                return self.require_kind(node, "DIGlobalVariableExpression");
            };
            self.require_kind(node, "DISubprogram")?;
            require!(
                self.module[node].distinct == function.body.is_some(),
                "a definition's subprogram, and only that, is distinct"
            );
            require!(
                function.body.is_none() || self.attached.insert(node),
                "two functions have one subprogram"
            );
        }
        let Some(body) = global.body() else { return Ok(()) };
        for (id, inst) in body.insts() {
            let mut records = body.debug_records.get(&id).into_iter().flatten();
            let checked = self
                .inst(inst, subprogram)
                .and_then(|()| records.try_for_each(|record| self.record(record, subprogram)));
            checked.map_err(|fault| fault.at(id))?;
        }
        Ok(())
    }

    fn inst(&mut self, inst: &Inst, subprogram: Option<MdId>) -> Check {
        if let Some(location) = inst.metadata.get(MdKind::Dbg) {
            return self.location(location, subprogram);
        }
        let can_be_inlined = |callee: &Global| {
            callee.body().is_some()
                && !callee.linkage.is_interposable()
                && callee.metadata.get(MdKind::Dbg).is_some()
        };
        let callee = subprogram.and_then(|_| self.module.call_site(inst)?.target);
        require!(
            !callee.is_some_and(|(id, _)| can_be_inlined(&self.module[id])),
            "a call that can be inlined needs a location"
        );
        Ok(())
    }

    fn record(&mut self, record: &DebugRecord, subprogram: Option<MdId>) -> Check {
        for (arg, &kind) in record.args.iter().zip(record.kind.arg_nodes()) {
            match (arg, kind) {
                (_, None) => {}
                (&RecordArg::Node(node), Some("DILocation")) => self.location(node, subprogram)?,
                (&RecordArg::Node(node), Some(kind)) => self.require_kind(node, kind)?,
                (_, Some(kind)) => return Err(format!("a `!{kind}` must stand here").into()),
            }
        }
        Ok(())
    }

    fn location(&mut self, location: MdId, subprogram: Option<MdId>) -> Check {
        self.require_kind(location, "DILocation")?;
        let owner = self.owner(location).ok_or("a location lies in no subprogram")?;
        require!(subprogram.is_none_or(|own| own == owner), "a location lies in another function");
        Ok(())
    }

    fn owner(&mut self, start: MdId) -> Option<MdId> {
        let (cx, mut path, mut next) =
            (&self.module.cx, smallvec::SmallVec::<[MdId; 8]>::new(), Some(start));
        let owner = loop {
            let Some(id) = next else { break None };
            // A node on the path is still `None`, which is also the answer for a cycle.
            if let Some(&known) = self.owners.get(&id) {
                break known;
            }
            let node = &self.module[id];
            if node.is(cx, "DISubprogram") {
                break Some(id);
            }
            self.owners.insert(id, None);
            path.push(id);
            let field = |name| node.field(cx, name)?.as_node();
            next = field("inlinedAt").or_else(|| field("scope"));
        };
        self.owners.extend(path.into_iter().map(|id| (id, owner)));
        owner
    }
}

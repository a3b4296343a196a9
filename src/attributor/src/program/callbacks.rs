//! Calls that a broker such as `pthread_create` makes, as its `!callback` describes them.
//!
//! LangRef, "'callback' Metadata": the broker hands the listed arguments on unchanged. It may do so
//! any number of times, later, and on another thread.

use irvet_ir::{CallSite, MdKind, MdValue, Module};

use super::{FuncId, Program, Site};

/// One entry of a broker's `!callback`, as it applies to a call of the broker.
#[derive(Clone)]
pub(crate) struct Callback {
    pub(crate) site: Site,
    /// The argument that is called.
    pub(super) callee: u32,
    /// For each argument of that call, the broker's own; `None` where the broker chooses.
    pub(crate) arguments: Box<[Option<u32>]>,
}

impl Callback {
    /// The callbacks of a call. A broker with a body is looked into like any other function.
    pub(super) fn all_of(module: &Module, site: Site, call: CallSite) -> Vec<Self> {
        let Some((broker, declared)) = call.target.filter(|(_, to)| to.body.is_none()) else {
            return Vec::new();
        };
        let fixed_count = module.cx.signature(declared.ty).params.len() as u32;
        let number = |value: &MdValue| module.cx[value.as_const()?].as_int()?.to_u64();
        let argument = |value: &MdValue| {
            u32::try_from(number(value)?).ok().filter(|&index| index < call.call.arg_count)
        };
        let read = |entry: &MdValue| {
            let [callee, listed @ .., passes_rest] = module[entry.as_node()?].elements() else {
                return None;
            };
            let rest =
                (fixed_count..call.call.arg_count).filter(|_| number(passes_rest) == Some(1));
            let arguments = listed.iter().map(argument).chain(rest.map(Some)).collect();
            Some(Self { site, callee: argument(callee)?, arguments })
        };
        let list = module[broker].metadata.get(MdKind::Callback);
        list.iter().flat_map(|&list| module[list].elements()).filter_map(read).collect()
    }

    /// Whether argument `index` of the broker is called, and is not also handed on.
    pub(super) fn only_calls(all: &[Self], index: u32) -> bool {
        all.iter().any(|callback| callback.callee == index)
            && all.iter().all(|callback| !callback.arguments.contains(&Some(index)))
    }

    /// The defined function that is called back.
    pub(super) fn function(&self, program: &Program) -> Option<FuncId> {
        let called = program.inst(self.site).args()[self.callee as usize];
        program.function_of(program.module.as_global(called)?)
    }
}

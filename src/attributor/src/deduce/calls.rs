//! Call edges. An indirect call reaches the functions that its callee operand may be, or else those
//! that its `!callees` lists.

use irvet_ir::{AttrKind, AttrList, AttrPosition, AttrSet, CallSite, GlobalId, MdKind};
use smallvec::SmallVec;

use super::{Potential, Values};
use crate::program::{FuncId, Program, Site};
use crate::solver::Solver;

/// A function that a call may reach.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'p> {
    /// `None` for a function that is not known at all.
    pub(crate) global: Option<(GlobalId, &'p AttrList)>,
    /// The body, if it is the one that runs and the call has its type.
    pub(crate) body: Option<FuncId>,
    /// The same, whatever type the call has. It tells the call's effects, but not whose operands
    /// are which parameters.
    pub(crate) code: Option<FuncId>,
}

impl<'p> Callee<'p> {
    pub(crate) fn attrs(&self, program: &'p Program, position: AttrPosition) -> &'p AttrSet {
        &program.module.cx[self.global.map(|(_, attrs)| attrs.get(position)).unwrap_or_default()]
    }

    pub(crate) fn has(&self, program: &Program, kind: AttrKind) -> bool {
        self.global
            .is_some_and(|(_, attrs)| attrs.has(&program.module.cx, AttrPosition::Function, kind))
    }
}

pub(crate) type Callees<'p> = SmallVec<[Callee<'p>; 2]>;

impl<'p> Solver<'p> {
    /// Empty if the call is undefined.
    #[inline]
    pub(crate) fn callees(&mut self, site: Site, call: CallSite<'p>) -> Callees<'p> {
        let mut callees = Callees::new();
        match call.target {
            Some((global, target)) => {
                let body = self.program.call_info(site).body;
                callees.push(Callee { global: Some((global, &target.attrs)), body, code: body });
            }
            None => match self.indirect_callees(site, call) {
                Some(known) => return known,
                None => {
                    let named = self.program.call_info(site).named;
                    let code = named.filter(|&named| self.program[named].is_exact);
                    callees.push(Callee { global: None, body: None, code });
                }
            },
        }
        callees
    }

    fn indirect_callees(&mut self, site: Site, call: CallSite<'p>) -> Option<Callees<'p>> {
        let (program, module) = (self.program, self.program.module);
        let pointer = program.operand(site, 0);
        let constants: SmallVec<[_; 8]> = match self.get::<Values>(pointer).defined() {
            Potential::Nothing => SmallVec::new(),
            Potential::Constants(constants) => constants.iter().collect(),
            _ => {
                let listed = module[call.inst.metadata.get(MdKind::Callees)?].elements();
                listed.iter().map(|value| value.as_const()).collect::<Option<_>>()?
            }
        };
        let null_is_valid = program[site.function].flow.null_is_valid(program.type_of(pointer));
        let callable =
            constants.into_iter().filter(|&id| null_is_valid || !module.cx[id].is_zero());
        let callee = |id| {
            let global = module.as_global(irvet_ir::Value::Const(id))?;
            let target = module.get(global)?.as_function().filter(|to| to.ty == call.call.fn_ty)?;
            // `!callees` is no use of a function, which may then be taken to have no such caller.
            let body = program.exact_body(global).filter(|&body| program[body].is_open);
            Some(Callee { global: Some((global, &target.attrs)), body, code: body })
        };
        callable.map(callee).collect()
    }
}

//! Turning an indirect call that has a few known callees into tests and direct calls. A call with
//! one callee needs none of this: value simplification makes it direct.

use irvet_ir::{
    AttrKind, Body, ConstId, Context, Inst, InstId, IntPred, MdKind, Op, TypeId, Value,
};

use super::BodyEdits;
use crate::deduce::{Potential, Values};
use crate::program::Function;
use crate::solver::Solver;

const MAX_CALLEES: usize = 4;

pub(super) struct Dispatch {
    call: InstId,
    callees: Vec<ConstId>,
}

/// Adds the dispatches to `bodies`, and says how many they are.
pub(super) fn plan(solver: &mut Solver, bodies: &mut [BodyEdits]) -> usize {
    let (program, mut is_hidden, mut count) = (solver.program, None, 0);
    for edits in bodies {
        let function = &program[edits.id];
        for &call in &function.indirect_calls {
            if let Some(found) = dispatch(solver, function, call)
                && !*is_hidden.get_or_insert_with(|| address_is_hidden(solver))
            {
                edits.dispatches.push(found);
                count += 1;
            }
        }
    }
    count
}

/// Whether the input promises that some constant pointer's address is not looked at. A test of the
/// callee might then break that promise.
fn address_is_hidden(solver: &mut Solver) -> bool {
    let program = solver.program;
    let hides = |position| {
        program.has_promises(position)
            && program.attr_sets(position).any(|set| set.has(AttrKind::Captures))
    };
    program.functions.values().filter(|function| !function.is_open).any(|function| {
        function.params().any(|(param, position)| {
            let mut arguments =
                function.callers.iter().map(|&call| program.argument(call, param.as_u32()));
            program.is_pointer(position)
                && matches!(solver.get::<Values>(position).defined(), Potential::Constants(_))
                && (hides(position) || arguments.any(hides))
        })
    })
}

fn dispatch(solver: &mut Solver, function: &Function, call: InstId) -> Option<Dispatch> {
    let (module, inst) = (function.flow.module, &function.flow.body[call]);
    let Op::Call(described) = &inst.op else { return None };
    if inst.operands[0].as_const().is_some() || !solver.is_live(function.site(call)) {
        return None;
    }
    let Potential::Constants(callees) = solver.get::<Values>(function.operand(call, 0)).each_use()
    else {
        return None;
    };
    // A test around a convergent call would change which threads make it together.
    let is_plain = |attrs: &irvet_ir::AttrList| {
        !attrs.has(&module.cx, irvet_ir::AttrPosition::Function, AttrKind::Convergent)
    };
    let is_callable = |callee: ConstId| {
        let target =
            module.as_global(callee.into()).and_then(|global| module[global].as_function());
        target.is_some_and(|target| target.ty == described.fn_ty && is_plain(&target.attrs))
    };
    ((2..=MAX_CALLEES).contains(&callees.iter().len())
        && callees.iter().all(is_callable)
        && is_plain(&described.attrs)
        && described.bundles.is_empty()
        && !described.is_must_tail())
    .then(|| Dispatch { call, callees: callees.iter().collect() })
}

impl Dispatch {
    pub(super) fn apply(&self, cx: &Context, body: &mut Body) {
        let Some(mut test) = body.block_of(self.call) else { return };
        let join = body.split_block(self.call);
        body.remove_inst(body.terminator(test).expect("a split block branches"));
        let mut template = body[self.call].clone();
        template.metadata.retain(|kind, _| !matches!(kind, MdKind::Callees | MdKind::Prof));
        let (pointer, mut results) = (template.operands[0], Vec::<Value>::new());
        for (index, &callee) in self.callees.iter().enumerate() {
            let mut arm = test;
            // The last callee is the only one left.
            if index + 1 < self.callees.len() {
                let otherwise;
                (arm, otherwise) = (body.add_block(), body.add_block());
                let is_callee = body.append(
                    test,
                    Inst::new(Op::ICmp(IntPred::Eq), TypeId::I1, [pointer, callee.into()]),
                );
                body.append(
                    test,
                    Inst::new(
                        Op::Br,
                        TypeId::VOID,
                        [is_callee.into(), arm.into(), otherwise.into()],
                    ),
                );
                test = otherwise;
            }
            template.operands[0] = callee.into();
            results.extend([body.append(arm, template.clone()).into(), Value::Block(arm)]);
            body.append(arm, Inst::branch(join));
        }
        if cx[template.ty].is_value() {
            body[self.call] =
                Inst { name: template.name, ..Inst::new(Op::Phi, template.ty, results) };
        } else {
            body.remove_inst(self.call);
        }
    }
}

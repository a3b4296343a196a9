//! irvet's verifier and LLVM's agree.
//!
//! Generated modules are valid, so the verdict "invalid" is tested on damaged copies of them.

use arbitrary::Unstructured;
use irvet_ir::{AttrKind, AttrPosition, InstId, Module, Op, Value, attr::ArgSyntax};

use super::bytes_from_seed;
use crate::subject::{Outcome, SubjectConfig, SubjectError, without_names};
use crate::{Examination, Fault, Pipeline, Tester};

const DAMAGED_COPIES: usize = 3;

pub(super) fn examine(
    tester: &mut Tester,
    pipeline: &Pipeline,
    module: &Module,
) -> Result<Examination, SubjectError> {
    let mut modules = vec![module.clone()];
    modules.extend(SubjectConfig::default().start()?.optimize(module, pipeline)?.into_module());
    let bytes = bytes_from_seed(tester.oracle.seed, 64);
    let mut choices = Unstructured::new(&bytes);
    modules.extend((0..DAMAGED_COPIES).filter_map(|_| damage(module, &mut choices).ok()));

    for module in &modules {
        // Both sides judge the text: printing may hide damage, such as an operand's wrong type.
        let text = module.to_string();
        let ours = irvet_ir::read(&text);
        let (kind, why) = match (ours, tester.subject.optimize(module, &Pipeline::verify())?) {
            (Ok(_), Outcome::InvalidInput(why)) => ("only LLVM rejects", why),
            (Err(why), Outcome::Optimized(_) | Outcome::Unreadable(_)) => {
                ("only irvet rejects", why.to_string())
            }
            (Ok(_), Outcome::Unreadable(why)) => ("irvet cannot read LLVM's spelling", why),
            _ => continue,
        };
        let message = why.split_once(": error: ").map_or(why.as_str(), |(_, message)| message);
        let kind = format!("{kind}: {}", without_names(message));
        return Ok(Examination::failed(Fault::disagreement(kind, format!("{why}\n\n{text}"))));
    }
    Ok(Examination::passed())
}

/// A copy with one edit that pays no heed to types, dominance or where an attribute may stand.
fn damage(module: &Module, choices: &mut Unstructured) -> arbitrary::Result<Module> {
    let functions: Vec<_> = module.bodies().map(|(id, _)| id).collect();
    let function = *choices.choose(&functions)?;
    let mut copy = module.clone();
    let body = copy.body_mut(function);
    let insts: Vec<InstId> = body.inst_ids().collect();
    let (inst, other) = (*choices.choose(&insts)?, *choices.choose(&insts)?);
    let is_movable = |inst: InstId| !body[inst].op.is_terminator();
    match choices.int_in_range(0..=2)? {
        0 if is_movable(inst) && inst != other => {
            body.remove_inst(inst);
            let (block, index) = body.locate(other);
            body.place_inst(block, index, inst);
        }
        1 if !body[inst].operands.is_empty() && body[inst].op != Op::Switch => {
            let index = choices.choose_index(body[inst].operands.len())?;
            body[inst].operands[index] = match body[inst].operands[index] {
                Value::Block(_) => (*choices.choose(body.blocks())?).into(),
                _ if body[other].ty == irvet_ir::TypeId::VOID => {
                    return Err(arbitrary::Error::IncorrectFormat);
                }
                _ => other.into(),
            };
        }
        _ => {
            let plain: Vec<_> =
                AttrKind::ALL.iter().filter(|kind| kind.syntax() == ArgSyntax::None).collect();
            let kind = **choices.choose(&plain)?;
            // LLVM's verifier takes a call with this attribute for a global, and reads garbage.
            let kind = if kind == AttrKind::JumpTable { AttrKind::Cold } else { kind };
            let position = *choices.choose(&[
                AttrPosition::Function,
                AttrPosition::Return,
                AttrPosition::Param(0),
            ])?;
            match body[inst].op.call_mut() {
                Some(call) => call.attrs.add(&module.cx, position, kind),
                None => copy.function_mut(function).attrs.add(&module.cx, position, kind),
            }
        }
    }
    Ok(copy)
}

//! An attribute list answers as a map from position and kind does, whatever edits it has seen.

use std::collections::BTreeMap;

use arbitrary::Unstructured;
use irvet_ir::{Attr, AttrKind, AttrList, AttrPosition, AttrSetId, Context, Module};

use super::bytes_from_seed;
use crate::subject::SubjectError;
use crate::{Examination, Fault, Pipeline, Tester};

type Model = BTreeMap<(AttrPosition, AttrKind), Attr>;

const EDITS: usize = 24;

const POSITIONS: [AttrPosition; 6] = {
    use AttrPosition::{Function, Param, Return};
    [Function, Return, Param(0), Param(1), Param(2), Param(9)]
};

pub(super) fn examine(
    tester: &mut Tester,
    _: &Pipeline,
    module: &Module,
) -> Result<Examination, SubjectError> {
    let cx = &module.cx;
    let calls =
        module.bodies().flat_map(|(_, body)| body.insts()).filter_map(|(_, inst)| inst.op.call());
    let lists = module
        .functions()
        .map(|(_, function)| &function.attrs)
        .chain(calls.map(|call| &call.attrs));
    // The module supplies the attributes, with arguments of every form.
    let mut attrs = vec![Attr::from(AttrKind::NoUndef)];
    attrs.extend(lists.flat_map(AttrList::iter).flat_map(|(_, set)| cx[set].iter().cloned()));
    attrs.retain(|attr| AttrKind::ALL.contains(&attr.kind));

    let bytes = bytes_from_seed(tester.oracle.seed, 4 * EDITS);
    let mut choices = Unstructured::new(&bytes);
    let (mut list, mut model) = (AttrList::default(), Model::new());
    for _ in 0..EDITS {
        let Ok(edit) = edit(cx, &mut list, &mut model, &attrs, &mut choices) else { break };
        if let Some(kind) = difference(cx, &list, &model) {
            let detail = format!("After {edit}, the list should hold {model:#?}");
            return Ok(Examination::failed(Fault::disagreement(kind, detail)));
        }
    }
    Ok(Examination::passed())
}

fn edit(
    cx: &Context,
    list: &mut AttrList,
    model: &mut Model,
    attrs: &[Attr],
    choices: &mut Unstructured,
) -> arbitrary::Result<String> {
    let (position, attr) = (*choices.choose(&POSITIONS)?, choices.choose(attrs)?);
    let verb = match choices.int_in_range(0..=7)? {
        0 => {
            list.set(position, AttrSetId::EMPTY);
            model.retain(|&(own, _), _| own != position);
            "clearing the position of"
        }
        1 | 2 => {
            list.remove(cx, position, attr.kind);
            model.remove(&(position, attr.kind));
            "removing"
        }
        _ => {
            list.add(cx, position, attr.clone());
            model.insert((position, attr.kind), attr.clone());
            "adding"
        }
    };
    Ok(format!("{verb} {attr:?} at {position:?}"))
}

fn difference(cx: &Context, list: &AttrList, model: &Model) -> Option<&'static str> {
    for position in POSITIONS {
        for &kind in AttrKind::ALL {
            let expected = model.get(&(position, kind));
            if cx[list.get(position)].get(kind) != expected
                || list.has(cx, position, kind) != expected.is_some()
            {
                return Some("a query is answered wrongly");
            }
        }
    }
    let listed =
        list.iter().flat_map(|(position, set)| cx[set].iter().map(move |attr| (position, attr)));
    if !listed.eq(model.iter().map(|(&(position, _), attr)| (position, attr))) {
        return Some("iteration lists the wrong attributes");
    }
    let mut rebuilt = AttrList::default();
    model.iter().rev().for_each(|(&(position, _), attr)| rebuilt.add(cx, position, attr.clone()));
    (rebuilt != *list).then_some("equal lists compare unequal")
}

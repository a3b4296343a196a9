//! What a load finds in a variable that never changes.
//!
//! At one of a few known addresses, it finds what the initializer has there. At an address that
//! varies, it finds some part of the initializer, since an access must stay within its object.

use irvet_analysis::fold;
use irvet_analysis::pointer::GlobalAddress;
use irvet_ir::{ConstId, Inst, Type, TypeId};

use super::value_fact::{Meet, ValueFact};
use super::{Potential, Values};
use crate::program::{Program, Site};
use crate::solver::{Lattice, Solver};

/// The longest table of pointers whose entries are looked at one by one.
const MAX_ENTRIES: usize = 64;

pub(super) fn of_load<F: ValueFact>(solver: &mut Solver, load: Site, inst: &Inst) -> F::State {
    let program = solver.program;
    if inst.is_volatile() || inst.op.access().is_some_and(|access| access.atomic.is_some()) {
        return F::State::UNKNOWN;
    }
    match solver.get::<Values>(program.operand(load, 0)).defined() {
        Potential::Nothing => F::State::best(),
        Potential::Constants(addresses) => {
            join::<F>(program, addresses.iter().map(|address| entry(program, address, inst.ty)))
        }
        _ => any_entry::<F>(program, load, inst).unwrap_or(F::State::UNKNOWN),
    }
}

fn join<F: ValueFact>(
    program: &Program,
    entries: impl Iterator<Item = Option<ConstId>>,
) -> F::State {
    let states =
        entries.map(|entry| entry.map_or(F::State::UNKNOWN, |id| F::of_constant(program, id)));
    states.fold(F::State::best(), |all, state| state.join(all))
}

fn entry(program: &Program, address: ConstId, ty: TypeId) -> Option<ConstId> {
    let GlobalAddress { global, offset, .. } = GlobalAddress::of(program.module, address)?;
    fold::load(program.module, program.fixed_contents(global)?, offset.try_into().ok()?, ty)
}

fn any_entry<F: ValueFact>(program: &Program, load: Site, inst: &Inst) -> Option<F::State> {
    let (module, cx) = (program.module, &program.module.cx);
    let root = program[load.function].flow.root(inst.operands[0]).as_const()?;
    let global = GlobalAddress::of(module, root)?.global;
    let contents = program.fixed_contents(global)?;
    let mut element = cx[contents].ty;
    while let Type::Array { element: inner, .. } = cx[element] {
        element = inner;
    }
    if let Some(bits) = cx[element].int_bits() {
        let is_dense = u64::from(bits) == 8 * module.layout.alloc_size(element);
        return (is_dense && inst.ty == element).then(|| F::of_any_part(program, contents));
    }
    // Only alignment keeps the load from straddling two entries.
    let (entries, align) =
        (cx[contents].children(), module[global].align?.min(inst.op.access()?.align));
    (cx[inst.ty].is_ptr()
        && align.bytes() >= module.layout.alloc_size(inst.ty)
        && (1..=MAX_ENTRIES).contains(&entries.len())
        && matches!(cx[cx[contents].ty], Type::Array { element, .. } if element == inst.ty))
    .then(|| join::<F>(program, entries.iter().copied().map(Some)))
}

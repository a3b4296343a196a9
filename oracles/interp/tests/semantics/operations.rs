//! Holds the interpreter's ways of computing an operation to one another.

use irvet_interp::{Cell, Role};

use crate::call_each;

const ON_INTEGERS: &[&str] = &[
    "add",
    "add nsw",
    "add nuw",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "mul nuw",
    "and",
    "or",
    "or disjoint",
    "xor",
    "shl",
    "shl nsw",
    "shl nuw",
    "lshr",
    "lshr exact",
    "ashr",
    "ashr exact",
    "udiv",
    "udiv exact",
    "sdiv",
    "sdiv exact",
    "urem",
    "srem",
    "icmp eq",
    "icmp ult",
    "icmp sge",
    "icmp samesign ugt",
];
const ON_FLOATS: &[&str] =
    &["fadd", "fsub", "fmul", "fdiv", "fadd ninf", "fcmp olt", "fcmp une", "fcmp nnan oge"];

fn module(operation: &str, ty: &str) -> irvet_ir::Module {
    let result = match (operation.contains("cmp"), ty.starts_with('<')) {
        (true, true) => "<1 x i1>",
        (true, false) => "i1",
        (false, _) => ty,
    };
    let text = format!(
        "define {result} @f({ty} %a, {ty} %b) {{\n%r = {operation} {ty} %a, %b\nret {result} %r }}"
    );
    irvet_ir::read(text).unwrap()
}

/// A result without the number of its cause. `None` for undefined behaviour.
fn outcomes(operation: &str, ty: &str, role: Role, calls: &[Vec<Cell>]) -> Vec<Option<Cell>> {
    let results = call_each(&module(operation, ty), role, calls).into_iter();
    results
        .map(|result| {
            result.ok().map(|cells| if cells[0].is_poison() { Cell::POISON } else { cells[0] })
        })
        .collect()
}

fn pairs(cells: &[Cell]) -> Vec<Vec<Cell>> {
    cells.iter().flat_map(|&a| cells.iter().map(move |&b| vec![a, b])).collect()
}

/// A scalar takes a specialized step, and a vector of one lane the general interpreter.
fn assert_paths_agree(operations: &[&str], ty: &str, values: impl IntoIterator<Item = u64>) {
    let calls = pairs(&values.into_iter().map(Cell::int).collect::<Vec<_>>());
    for operation in operations {
        let scalar = outcomes(operation, ty, Role::Target, &calls);
        let vector = outcomes(operation, &format!("<1 x {ty}>"), Role::Target, &calls);
        for ((args, scalar), vector) in calls.iter().zip(scalar).zip(vector) {
            assert_eq!(scalar, vector, "{operation} {ty} {args:?}");
        }
    }
}

#[test]
fn specialized_steps_agree_with_the_general_interpreter() {
    assert_paths_agree(ON_INTEGERS, "i1", 0..2);
    assert_paths_agree(ON_INTEGERS, "i5", 0..32);
    for width in [32, 63, 64] {
        let (sign, mask) = (1u64 << (width - 1), u64::MAX >> (64 - width));
        let edges = [0, 3, width, 1 << (width / 2), sign, 0x9e37_79b9_7f4a_7c15];
        let values = edges.into_iter().flat_map(|edge: u64| [edge.wrapping_sub(1), edge, edge + 1]);
        assert_paths_agree(ON_INTEGERS, &format!("i{width}"), values.map(|value| value & mask));
    }
    let floats = [0.0, -0.0, 1.0, -3.0, 0.1, 1e-45, 3e38, 1e308, 5e-324, f64::INFINITY, f64::NAN];
    assert_paths_agree(ON_FLOATS, "double", floats.map(f64::to_bits));
    assert_paths_agree(ON_FLOATS, "float", floats.map(|value| (value as f32).to_bits().into()));
}

/// The values that the unknown bits of a three-bit cell admit.
fn fillings(cell: Cell) -> impl Iterator<Item = u64> {
    (0..8).filter(move |value| (value ^ cell.bits) & !cell.unknown == 0)
}

/// A false alarm would follow from any filling that a source's result does not cover.
#[test]
fn a_source_covers_every_filling_of_its_unknown_bits() {
    let masks = (0..8).flat_map(|unknown| (0..8).map(move |bits| Cell::chosen(bits, unknown)));
    let calls = pairs(&masks.collect::<Vec<_>>());
    let known = pairs(&(0..8).map(Cell::int).collect::<Vec<_>>());
    for operation in ON_INTEGERS {
        let table = outcomes(operation, "i3", Role::Target, &known);
        for (args, result) in calls.iter().zip(outcomes(operation, "i3", Role::Source, &calls)) {
            let Some(result) = result else { continue };
            for index in fillings(args[0]).flat_map(|a| fillings(args[1]).map(move |b| 8 * a + b)) {
                let is_covered = table[index as usize].is_some_and(|filled| {
                    result.is_poison()
                        || !filled.is_poison() && (filled.bits ^ result.bits) & !result.unknown == 0
                });
                assert!(
                    is_covered,
                    "{operation} {args:?} gives {result:?}, but not for the filling {index:#o}"
                );
            }
        }
    }
}

//! The things that a function can do, and how often it does each.
//!
//! A statement is a method of [`Generator`] that begins and ends in an open block. It answers
//! `None` if the values at hand do not allow it, and another is tried. To add one, write the
//! method and give it a row in the table below.

mod access;
mod arithmetic;
mod assume;
mod branch;
mod call;
mod composite;
mod copy;
mod exotic;
mod float;
mod loops;
mod masked;
mod observe;
mod pointer;
mod scope;
mod unwind;

use crate::build::Generator;
use crate::dice::Dice;
use crate::{Feature, Features};

struct Statement {
    weight: u8,
    needs: &'static [Feature],
    /// It holds other statements, so it is begun only while there is room.
    nests: bool,
    write: fn(&mut Generator) -> Option<()>,
}

macro_rules! statements {
    ($($weight:literal $method:ident [$($feature:ident)*] $nests:literal,)*) => {
        &[$(Statement {
            weight: $weight,
            needs: &[$(Feature::$feature,)*],
            nests: $nests,
            write: Generator::$method,
        },)*]
    };
}

const STATEMENTS: &[Statement] = statements! {
    8 binary [Arithmetic] false,
    3 comparison [Arithmetic] false,
    2 int_cast [Arithmetic] false,
    4 division [Division] false,
    5 int_intrinsic [Intrinsics] false,
    6 select [Selects] false,
    2 freeze [Poison] false,
    6 float_arithmetic [Floats] false,
    3 float_comparison [Floats] false,
    3 float_cast [Floats] false,
    5 float_intrinsic [Floats Intrinsics] false,
    7 member_operation [Aggregates] false,
    5 member_operation [Vectors] false,
    4 vector_operation [Vectors] false,
    5 copy_something [Copies] false,

    12 load [] false,
    12 store [] false,
    3 stack_object [Stack] false,
    3 heap_object [Heap] false,
    2 global_object [Globals] false,
    4 heap_scope [Heap] true,
    4 lifetime_scope [Lifetimes] true,
    2 stack_scope [Lifetimes DynamicAllocas] true,
    5 offset [Offsets] false,
    4 index [Offsets Records] false,
    4 pointer_comparison [PointerComparisons] false,
    4 address_arithmetic [PointerCasts] false,
    5 bulk_access [MemoryIntrinsics] false,
    6 masked_access [Vectors Records] false,
    4 atomic_update [Atomics] false,
    1 fence [Atomics] false,
    2 observe [] false,
    5 assume [Assumes] false,
    8 scoped_accesses [NoAlias Metadata] false,

    9 conditional [Branches] true,
    4 bounds_test [Branches] true,
    7 null_test [Null] true,
    4 equality_test [PointerComparisons Branches] true,
    5 switch [Switches] true,
    4 indirect_branch [IndirectBranches] true,
    7 counted_loop [Loops] true,
    4 irreducible_loop [IrreducibleLoops] true,
    4 endless_loop [EndlessLoops] true,
    5 undefined_path [UndefinedPaths] true,
    3 inline_assembly [Assembly] true,

    16 call_new_function [Calls] true,
    12 call_existing_function [Calls] false,
    9 call_declaration [Declarations] false,
    8 call_pointer [IndirectCalls] false,
    3 recurse [Recursion] true,
    8 call_broker [Brokers] true,
    12 read_vararg [Varargs] false,
};

/// The statements of one module, each as many times as it is likely.
pub(crate) struct Menu(Vec<&'static Statement>);

impl Menu {
    pub(crate) fn new(dice: &mut Dice, features: Features) -> Self {
        let mut menu = Vec::with_capacity(256);
        for statement in STATEMENTS.iter().filter(|statement| statement.is_allowed_by(features)) {
            // Some modules dwell on a few statements, which then meet one another.
            let emphasis = if dice.chance(12) { 4 } else { 1 };
            menu.extend(std::iter::repeat_n(statement, usize::from(statement.weight) * emphasis));
        }
        Self(menu)
    }
}

impl Statement {
    fn is_allowed_by(&self, features: Features) -> bool {
        self.needs.iter().all(|&feature| features.contains(feature))
    }
}

impl Generator {
    pub(crate) fn statements(&mut self, count: usize) {
        const ATTEMPTS: usize = 4;
        for _ in 0..count {
            (0..ATTEMPTS).find_map(|_| {
                let statement = self.dice.pick(&self.menu.0);
                let fits = statement.is_allowed_by(self.frame.features)
                    && (!statement.nests || self.has_room());
                fits.then(|| (statement.write)(self))?
            });
        }
    }

    /// The statements of a nested block.
    fn few_statements(&mut self) {
        let count = self.dice.weighted(&[(5, 1), (3, 2), (2, 0), (1, 3)]);
        self.statements(count);
    }
}

//! The abstract attributes, one in each file. `property` and `value_fact` hold the patterns that
//! several share, `inputs` says which values a position may yield, `calls` what a call may reach,
//! `reads` which loads go unseen, and `tables` what they find in memory that never changes.

mod ahead;
mod align;
mod calls;
mod dereferenceable;
mod fp_class;
mod initializes;
mod inputs;
mod liveness;
mod memory;
mod noalias;
mod nofree;
mod nonnull;
mod norecurse;
mod nosync;
mod noundef;
mod nounwind;
mod off_heap;
mod origins;
mod potential;
mod property;
mod reads;
mod tables;
mod usage;
mod value_fact;
mod values;
mod willreturn;

pub(crate) use self::ahead::Ahead;
pub(crate) use self::align::Alignment;
pub(crate) use self::dereferenceable::{Dereferenceable, Life};
pub(crate) use self::fp_class::FpClass;
pub(crate) use self::initializes::Initializes;
pub(crate) use self::liveness::{BlockReach, NoReturn, Uncalled, find_live_code};
pub(crate) use self::memory::{Memory, holds_pointers, may_write};
pub(crate) use self::noalias::NoAlias;
pub(crate) use self::nofree::NoFree;
pub(crate) use self::nonnull::NonNull;
pub(crate) use self::norecurse::Recursion;
pub(crate) use self::nosync::{NoSync, NonConvergent};
pub(crate) use self::noundef::NoUndef;
pub(crate) use self::nounwind::NoUnwind;
pub(crate) use self::off_heap::OffHeap;
pub(crate) use self::origins::Origins;
pub(crate) use self::potential::Potential;
pub(crate) use self::property::Property;
pub(crate) use self::usage::{PointerUsage, Usage};
pub(crate) use self::values::Values;
pub(crate) use self::willreturn::{Silent, WillReturn, finite_loops};
use crate::solver::{Deduction, Solver, Table, Tabled};

macro_rules! deductions {
    ($($field:ident: $name:ident,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Kind {
            $($name,)*
        }

        impl Kind {
            pub(crate) fn update(self, solver: &mut Solver, node: u32) {
                match self {
                    $(Self::$name => solver.update::<$name>(node),)*
                }
            }
        }

        #[derive(Clone, Default)]
        pub(crate) struct Tables {
            $($field: Table<<$name as Deduction>::State>,)*
        }

        $(impl Tabled for $name {
            const KIND: Kind = Kind::$name;

            #[inline]
            fn table(tables: &mut Tables) -> &mut Table<Self::State> {
                &mut tables.$field
            }
        })*
    };
}

deductions! {
    ahead: Ahead,
    alignment: Alignment,
    block_reach: BlockReach,
    dereferenceable: Dereferenceable,
    fp_class: FpClass,
    initializes: Initializes,
    memory: Memory,
    no_alias: NoAlias,
    no_free: NoFree,
    no_return: NoReturn,
    no_sync: NoSync,
    no_undef: NoUndef,
    no_unwind: NoUnwind,
    non_convergent: NonConvergent,
    non_null: NonNull,
    off_heap: OffHeap,
    origins: Origins,
    pointer_usage: PointerUsage,
    silent: Silent,
    uncalled: Uncalled,
    values: Values,
    will_return: WillReturn,
}

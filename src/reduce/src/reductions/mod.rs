//! The reductions, and the stages in which the search tries them.

mod aliases;
mod arguments;
pub(crate) mod atomics;
mod attributes;
mod basic_blocks;
mod branches;
mod constants;
mod debug_info;
mod flags;
mod forward_stores;
mod function_bodies;
mod functions;
mod global_properties;
mod inline;
mod instructions;
mod invokes;
mod metadata;
mod module_data;
pub(crate) mod names;
mod narrow_types;
mod narrow_values;
mod objc_pairs;
pub(crate) mod opcodes;
mod operand_bundles;
mod operands;
mod simplify_cfg;
mod simplify_instructions;
mod sink;
mod to_return;
mod twins;
mod variables;

use irvet_ir::Module;

use crate::sites::Sites;

#[derive(Clone, Copy)]
pub(crate) struct Reduction {
    /// Variants of one idea share a name.
    pub(crate) name: &'static str,
    pub(crate) run: fn(&mut Module, &mut Sites),
}

/// Reductions whose sites are tried together, so that one test can accept many kinds of edit.
pub(crate) struct Stage {
    pub(crate) opening: Opening,
    pub(crate) reductions: &'static [Reduction],
}

/// How many of a stage's sites its first candidate takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    All,
    /// Taking all would leave next to nothing.
    Half,
    /// Most sites are needed, so groups have to earn their size.
    One,
    /// The sites are alternatives. They are tried one by one, until one is accepted.
    Any,
}

macro_rules! stages {
    ($($opening:ident { $($name:literal $run:path,)+ })*) => {
        &[$(Stage {
            opening: Opening::$opening,
            reductions: &[$(Reduction { name: $name, run: $run }),+],
        }),*]
    };
}

pub(crate) fn stages() -> impl Iterator<Item = &'static Stage> {
    EARLY.iter().chain(LATE)
}

/// The place in [`EARLY`] of the stage that removes unused globals.
pub(crate) const SWEEP: usize = 4;

/// The stages that yield the most for a test, big cuts first.
pub(crate) const EARLY: &[Stage] = stages! {
    All { "strip-debug-info" debug_info::strip_module, }
    All { "functions" functions::beyond_main, }
    Any { "functions" functions::beyond_slice, }
    Half { "function-bodies" function_bodies::remove, }
    All {
        "special-globals" variables::special,
        "aliases" aliases::aliases,
        "ifuncs" aliases::ifuncs,
        "functions" functions::unused_declarations,
        "global-variables" variables::unused,
    }
    All {
        "unreachable-basic-blocks" basic_blocks::unreachable,
        "simplify-cfg" simplify_cfg::merge_blocks,
        "arguments" arguments::unused,
    }
    All { "simplify-cfg" branches::skip_loops, }
    All { "simplify-cfg" branches::leave_loops, }
    Half { "functions" functions::definitions, }
    Half { "instructions" instructions::to_arguments, }
    All {
        "invokes" invokes::to_calls,
        "simplify-cfg" branches::heaviest_path,
    }
    One { "objc-pairs" objc_pairs::remove, }
    All { "inline-call-sites" inline::calls, }
    All { "forward-stores" forward_stores::loads, }
    One { "simplify-instructions" simplify_instructions::to_operand, }
    All {
        "strip-debug-info" debug_info::strip_functions,
        "dbg-records" debug_info::records,
        "metadata" metadata::attachments,
        "named-metadata" metadata::named,
        "module-data" module_data::remove,
        "function-data" global_properties::function_data,
        "global-objects" global_properties::placement,
        "global-values" global_properties::linkage,
        "operand-bundles" operand_bundles::remove,
        "volatile" atomics::volatile,
        "atomic-ordering" atomics::non_atomic,
        "syncscopes" atomics::scopes,
        "instruction-flags" flags::remove,
        "attributes" attributes::remove,
        "tidy-names" names::tidy,
    }
    All { "di-metadata" debug_info::fields, }
    One { "instructions-to-return" to_return::instructions, }
};

/// The stages that seldom yield. By their turn the module has few sites and is likely to be final,
/// so their verdicts serve the last round as well.
const LATE: &[Stage] = stages! {
    One { "twins" twins::instructions, }
    One { "basic-blocks" basic_blocks::remove, }
    One { "simplify-conditionals-true" branches::always_true, }
    One { "simplify-conditionals-false" branches::always_false, }
    All {
        "simplify-cfg" simplify_cfg::switch_cases,
        "simplify-cfg" simplify_cfg::skip_empty_blocks,
    }
    All {
        "arguments" arguments::undeclared,
        "arguments" arguments::used,
        "arguments" arguments::ellipses,
    }
    All { "void-returns" to_return::nothing, }
    One { "arguments-to-return" to_return::arguments, }
    All { "operands-to-args" variables::to_arguments, }
    All { "global-variables" variables::used, }
    All { "global-initializers" variables::initializers, }

    One { "instructions" instructions::to_zero, }
    One { "operands-skip" operands::skip, }
    One { "operands-zero" operands::zero, }
    One { "operands-to-args" operands::to_arguments, }
    One { "operands-one" operands::one, }
    One { "operands-nan" operands::nan, }
    One { "operands-poison" operands::poison, }
    All { "opcodes" opcodes::to_plain_access, }
    All {
        "opcodes" opcodes::simplify,
        "atomic-ordering" atomics::weaken,
        "sink-defs-to-uses" sink::to_use,
        "target-features-attr" attributes::target_features,
        "distinct-metadata" metadata::operands,
        "narrow-types" narrow_types::byte_offsets,
        "narrow-types" narrow_types::objects,
        "shrink-constants" constants::shrink,
    }
    All { "narrow-types" narrow_values::retype, }
};

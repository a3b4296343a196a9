//! The verifier: the rules that LangRef sets for a well-formed module.
//!
//! | File | Rules |
//! |---|---|
//! | `globals` | linkage, initializers, aliases, function headers |
//! | `constants` | the parts of a constant fit its type, and the globals it names exist |
//! | `attrs` | where an attribute may stand, on which types, and beside which others |
//! | `typing` | the operands, result and flags of each opcode |
//! | `body` | blocks, phis, and that a definition dominates its uses |
//! | `calls` | arguments, `musttail`, operand bundles, `swifterror` |
//! | `intrinsics` | signatures and operands of the target-independent intrinsics |
//! | `asm` | the constraints of inline assembly |
//! | `exceptions` | landing pads and funclets |
//! | `metadata` | attachments that carry a promise, and module flags |
//! | `debug_info` | how debug info hangs on the code; a fault here is only a warning |
//!
//! It does not know the signatures of a target's intrinsics, a target's own restrictions, or the
//! fields of debug-info nodes. It stops at the first broken rule.

/// Returns the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+).into());
        }
    };
}

mod asm;
mod attrs;
mod body;
mod calls;
mod constants;
mod debug_info;
mod exceptions;
mod globals;
mod intrinsics;
mod metadata;
mod typing;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::debug_info::verify_debug_info;
use crate::type_facts::{TypeFacts, TypeTable};
use crate::{
    ConstId, Context, Diagnostic, DiagnosticKind, GlobalId, InstId, MdId, Module, Threads, TypeId,
};

pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    let mut verifier = Verifier::new(module);
    if !Threads::for_module(module).are_worthwhile() {
        module.globals().try_for_each(|(id, _)| verifier.locate(id))?;
    } else {
        let ids = module.global_ids().into_par_iter();
        let verdicts = ids.map_init(|| Verifier::new(module), Verifier::locate);
        verdicts.find_first(Result::is_err).transpose()?;
    }
    verifier
        .module_flags()
        .map_err(|fault| Diagnostic::new(DiagnosticKind::Invalid, None, fault.message))
}

/// Verifies one global, for a caller that knows the others to be as valid as before.
pub fn verify_global(module: &Module, id: GlobalId) -> Result<(), Diagnostic> {
    Verifier::new(module).locate(id)
}

/// A broken rule, inside the global that is being verified.
struct Fault {
    message: String,
    inst: Option<InstId>,
}

type Check<T = ()> = Result<T, Fault>;

impl From<String> for Fault {
    #[cold]
    fn from(message: String) -> Self {
        Self { message, inst: None }
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl Fault {
    fn at(self, inst: InstId) -> Self {
        Self { inst: self.inst.or(Some(inst)), ..self }
    }

    fn into_diagnostic(self, kind: DiagnosticKind, module: &Module, id: GlobalId) -> Diagnostic {
        let (pos, culprit) = match self.inst {
            Some(inst) => (module.body(id)[inst].pos, module.show_inst(id, inst)),
            None => (module[id].pos, module.show_global(id)),
        };
        Diagnostic { kind, message: self.message, pos, culprit: Some(culprit.into()) }
    }
}

struct Verifier<'m> {
    module: &'m Module,
    cx: &'m Context,
    types: TypeTable,
    /// The compound constants that have passed.
    constants: FxHashSet<ConstId>,
    /// The lists of alias scopes that have passed.
    scope_lists: FxHashSet<MdId>,
    /// The aliases that are known to end in a definition.
    aliases: FxHashSet<GlobalId>,
}

impl<'m> Verifier<'m> {
    fn new(module: &'m Module) -> Self {
        Self {
            module,
            cx: &module.cx,
            types: TypeTable::default(),
            constants: FxHashSet::default(),
            scope_lists: FxHashSet::default(),
            aliases: FxHashSet::default(),
        }
    }

    fn locate(&mut self, id: GlobalId) -> Result<(), Diagnostic> {
        self.global(id)
            .map_err(|fault| fault.into_diagnostic(DiagnosticKind::Invalid, self.module, id))
    }

    #[inline]
    fn facts(&mut self, ty: TypeId) -> Check<TypeFacts> {
        self.types.facts(self.cx, ty).map_err(|error| format!("a type {error}").into())
    }

    #[inline]
    fn require_sized(&mut self, ty: TypeId) -> Check<TypeFacts> {
        let facts = self.facts(ty)?;
        require!(facts.sized, "`{}` has no size", self.cx.show_type(ty));
        Ok(facts)
    }

    /// Requires that `what` has type `expected`.
    #[inline]
    fn require_type(&self, what: &str, found: TypeId, expected: TypeId) -> Check {
        let show = |ty| self.cx.show_type(ty);
        require!(
            found == expected,
            "{what} has type `{}`, but must have `{}`",
            show(found),
            show(expected)
        );
        Ok(())
    }
}

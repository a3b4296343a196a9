//! Single steps, for those who search in their own way, as proptest does.

use std::rc::Rc;

use irvet_ir::Module;

use crate::Size;
use crate::reductions::{Reduction, stages};
use crate::sites::{self, Site};

/// One reduction at one site of a module.
pub struct Step {
    module: Rc<Module>,
    reductions: &'static [Reduction],
    site: Site,
}

impl Step {
    pub fn reduction(&self) -> &'static str {
        self.reductions[self.site.reduction].name
    }

    /// The module as the reduction leaves it: not verified, and not compared in size.
    pub fn take(&self) -> Module {
        sites::apply(self.reductions, &self.module, &[self.site])
    }
}

/// Every step from `module`, big cuts first.
pub fn steps(module: &Module) -> impl Iterator<Item = Step> + use<> {
    let module = Rc::new(module.clone());
    stages().map(|stage| stage.reductions).flat_map(move |reductions| {
        let module = module.clone();
        sites::list(reductions, &module).into_iter().map(move |site| Step {
            module: module.clone(),
            reductions,
            site,
        })
    })
}

/// The valid, smaller modules that are one step from `module`, big cuts first.
pub fn candidates(module: &Module) -> impl Iterator<Item = Module> + use<> {
    let size = Size::of(module);
    steps(module)
        .map(|step| step.take())
        .filter(move |candidate| Size::of(candidate) < size && irvet_ir::verify(candidate).is_ok())
}

//! What the transformations ask about a function.

pub(crate) mod flow;
pub(crate) mod hazards;
pub(crate) mod identity;
pub(crate) mod lifetime;
pub(crate) mod provenance;

//! Enforces attributes and metadata.

pub(crate) mod access;
pub(crate) mod alias;
pub(crate) mod capture;
mod effects;
mod metadata;
pub(crate) mod progress;
pub(crate) mod route;
pub(crate) mod scope;
mod scope_exit;
mod values;

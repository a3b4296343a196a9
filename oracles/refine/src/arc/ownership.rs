//! The ownership conventions that a user states, in place of inferred ones.

use std::str::FromStr;

use irvet_ir::Module;

use super::conventions::{Fact, Party, Slot};

/// One statement on each line, and comments after `#`:
///
/// ```text
/// @make returns +1
/// @get returns +0
/// @take consumes argument 0
/// @use borrows argument 0
/// @cache is unretained
/// the field at offset 0 is strong
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ownership(Vec<(Subject, Statement)>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Subject {
    Global(String),
    Field(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Statement {
    ReturnsOwned(bool),
    Consumes(u32, bool),
    Owns(bool),
}

#[derive(Debug, thiserror::Error)]
#[error(
    "line {line}: expected `@NAME returns +0` or `+1`, `@NAME consumes argument N` or `borrows`, \
     or that `@NAME` or `the field at offset N` `is strong` or `is unretained`"
)]
pub struct OwnershipError {
    pub line: usize,
}

impl FromStr for Ownership {
    type Err = OwnershipError;

    fn from_str(text: &str) -> Result<Self, OwnershipError> {
        let lines = text.trim_start_matches('\u{feff}').lines();
        let statements = lines.map(|line| line.split('#').next().unwrap_or_default().trim());
        let stated = (1..).zip(statements).filter(|(_, statement)| !statement.is_empty());
        let parsed =
            stated.map(|(line, statement)| parse(statement).ok_or(OwnershipError { line }));
        parsed.collect::<Result<_, _>>().map(Self)
    }
}

fn parse(line: &str) -> Option<(Subject, Statement)> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let (subject, statement) = match words[..] {
        [ref subject @ .., "returns", sign @ ("+0" | "+1")] => {
            (subject, Statement::ReturnsOwned(sign == "+1"))
        }
        [ref subject @ .., verb @ ("consumes" | "borrows"), "argument", index] => {
            (subject, Statement::Consumes(index.parse().ok()?, verb == "consumes"))
        }
        [ref subject @ .., "is", kind @ ("strong" | "unretained")] => {
            (subject, Statement::Owns(kind == "strong"))
        }
        _ => return None,
    };
    let subject = match (subject, statement) {
        (["the", "field", "at", "offset", offset], Statement::Owns(_)) => {
            Subject::Field(offset.parse().ok()?)
        }
        _ => Subject::Global(Some(subject.join(" ")).filter(|name| name.starts_with('@'))?),
    };
    Some((subject, statement))
}

impl Ownership {
    /// The names that it speaks of and `module` lacks.
    pub fn unknown_names<'a>(&'a self, module: &Module) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|(subject, _)| match subject {
            Subject::Global(name) if find(module, name).is_none() => Some(name.as_str()),
            _ => None,
        })
    }

    /// Each fact that it settles for `module`, and which way.
    pub(super) fn facts(&self, module: &Module) -> Vec<(Fact, bool)> {
        let mut facts = Vec::new();
        for (subject, statement) in &self.0 {
            let (slot, parties) = match subject {
                Subject::Field(offset) => (Slot::Field(*offset), Vec::new()),
                Subject::Global(name) => {
                    let Some(id) = find(module, name) else { continue };
                    let calls = module.bodies().flat_map(|(caller, body)| {
                        let is_call = move |callee| module.as_global(callee) == Some(id);
                        let calls =
                            body.insts().filter(move |(_, it)| it.callee().is_some_and(is_call));
                        calls.map(move |(inst, _)| Party::of_call(module, caller, inst))
                    });
                    let own = calls.filter(|party| matches!(party, Party::Call(..)));
                    (Slot::Global(id, 0), own.chain([Party::Function(id)]).collect())
                }
            };
            let parties = parties.into_iter();
            match *statement {
                Statement::ReturnsOwned(holds) => {
                    facts.extend(parties.map(|it| (Fact::ReturnsOwned(it), holds)))
                }
                Statement::Consumes(index, holds) => {
                    facts.extend(parties.map(|it| (Fact::Consumes(it, index), holds)));
                }
                Statement::Owns(owns) => {
                    facts.push((Fact::Reversed(slot), owns != slot.owns_by_default()))
                }
            }
        }
        facts
    }
}

/// `name` is spelled as in the IR.
fn find(module: &Module, name: &str) -> Option<irvet_ir::GlobalId> {
    module.globals().map(|(id, _)| id).find(|&id| module.show_global(id) == name)
}

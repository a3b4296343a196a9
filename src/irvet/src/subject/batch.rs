//! Many modules in one, so that they share the start-up of an `opt` process.
//!
//! Each member's globals get a mark in their names, which keeps the members apart and afterwards
//! says whose each global is. Only intrinsics and library functions keep their names, as LLVM
//! knows them by these. Whatever could relate two members is left out of the batch.

use irvet_ir::{GlobalId, Module, Reader};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Pipeline;

const MARK: &str = "_member";

fn mark(member: usize) -> String {
    format!("{MARK}{member}.")
}

/// The member whose mark is in `name`. Passes derive new names from old ones, at either end.
fn owner(name: &[u8]) -> Option<usize> {
    str::from_utf8(name).ok()?.split_once(MARK)?.1.split_once('.')?.0.parse().ok()
}

#[derive(Default)]
pub(super) struct Batch {
    /// Whether no pass reads the list of constructors, which may then be marked as any array is.
    ignores_constructors: bool,
    /// The lines that members must agree on, by what they define.
    shared: FxHashMap<String, String>,
    header: Vec<String>,
    bodies: String,
    /// The indices under which the members were added.
    pub(super) members: Vec<usize>,
}

impl Batch {
    pub(super) fn new(pipeline: &Pipeline) -> Self {
        let reads_list = |name: &str| name.starts_with("global") || name == "internalize";
        let is_read = pipeline.passes().iter().any(|pass| reads_list(&pass.name));
        Self { ignores_constructors: !is_read && !pipeline.has_presets(), ..Self::default() }
    }
    /// Adds `module`, or says that it does not fit in with the members so far.
    pub(super) fn add(&mut self, member: usize, module: &Module) -> bool {
        let Some(text) = marked_text(member, module, self.ignores_constructors) else {
            return false;
        };
        let target = format!(
            "{:?} {}",
            module.triple.map(|triple| &module.cx[triple]),
            module.layout.as_str()
        );
        let mut shared = vec![("target", target.as_str())];
        shared.extend(text.lines().filter_map(|line| Some((shared_name(line)?, line))));
        if shared
            .iter()
            .any(|(name, line)| self.shared.get(*name).is_some_and(|other| other != line))
        {
            return false;
        }
        for (name, line) in shared {
            if self.shared.insert(name.to_owned(), line.to_owned()).is_none() && name != "target" {
                self.header.push(format!("{line}\n"));
            }
        }
        for line in text.lines().filter(|line| shared_name(line).is_none()) {
            renumber_metadata(line, member, &mut self.bodies);
        }
        self.members.push(member);
        true
    }

    pub(super) fn text(&self) -> String {
        self.header.concat() + &self.bodies
    }
}

/// `None` if the module has something that concerns a whole module, or cannot be renamed.
fn marked_text(member: usize, module: &Module, marks_constructors: bool) -> Option<String> {
    let with_mark = |name: &[u8]| module.cx.symbol([mark(member).as_bytes(), name].concat());
    let mut marked = module.clone();
    marked.source_filename = None;
    for (id, global) in module.globals() {
        let name = module.name(id);
        let is_known_to_llvm = irvet_interp::is_library_name(name)
            || name.starts_with(b"llvm.") && !(marks_constructors && name == "llvm.global_ctors");
        match (is_known_to_llvm, global.as_function()) {
            _ if name.is_empty() || name == "main" || owner(name).is_some() => return None,
            (true, Some(function)) if function.body.is_none() && global.metadata.is_empty() => {}
            (true, _) => return None,
            (false, _) => {
                marked.rename(id, Some(with_mark(name)));
                if let Some(comdat) = &mut marked[id].comdat {
                    comdat.name = with_mark(&module.cx[comdat.name]);
                }
            }
        }
    }
    let is_plain = module.assembly.is_empty()
        && module.summary.is_empty()
        && module.metadata().named.is_empty();
    // With attributes inline, there are no groups to renumber.
    is_plain.then(|| format!("{marked:#}"))
}

/// What `line` defines, if other members may define it too.
fn shared_name(line: &str) -> Option<&str> {
    if line.starts_with("declare ") {
        let name = line.split_once('@')?.1.split('(').next()?;
        return owner(name.as_bytes()).is_none().then_some(name);
    }
    line.split_once(" = ")
        .map(|(name, _)| name)
        .filter(|name| name.starts_with('%') || name.starts_with("target "))
}

/// Appends `line` with each `!7` of member 3 turned into `!1037`.
fn renumber_metadata(line: &str, member: usize, to: &mut String) {
    let mut is_quoted = false;
    let mut rest = line;
    while let Some(at) = rest.find(['"', '!']) {
        let (through, after) = rest.split_at(at + 1);
        to.push_str(through);
        is_quoted ^= through.ends_with('"');
        if !is_quoted && through.ends_with('!') && after.starts_with(|c: char| c.is_ascii_digit()) {
            to.push_str(&(100 + member).to_string());
        }
        rest = after;
    }
    to.extend([rest, "\n"]);
}

/// An optimized batch.
pub(super) struct Output {
    module: Module,
    /// Each global, with the member whose mark it has.
    owners: Vec<(GlobalId, Option<usize>)>,
}

impl Output {
    pub(super) fn new(module: Module) -> Self {
        let owners = module.globals().map(|(id, _)| (id, owner(module.name(id)))).collect();
        Self { module, owners }
    }

    /// The part that `input` became. `None` if a pass has related it to another member, as
    /// `mergefunc` may.
    pub(super) fn extract(&self, member: usize, input: &Module, reader: &Reader) -> Option<Module> {
        let all = &self.module;
        let own = self.owners.iter().filter(|&&(id, owner)| match owner {
            Some(owner) => owner == member,
            None => input.find(all.name(id)).is_some(),
        });
        let mut pending: Vec<GlobalId> = own.map(|&(id, _)| id).collect();
        let mut kept = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if !kept.insert(id) {
                continue;
            } else if owner(all.name(id)).is_some_and(|owner| owner != member) {
                return None;
            }
            for constant in all[id].constants() {
                all.cx.walk_constant(constant, &mut |_, part| pending.extend(part.named_global()));
            }
        }
        let mut part = all.clone();
        self.owners
            .iter()
            .filter(|(id, _)| !kept.contains(id))
            .for_each(|&(id, _)| part.remove(id));
        reader.parse(format!("{part:#}").replace(&mark(member), "")).ok()
    }
}

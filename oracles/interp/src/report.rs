//! Says in words why a run stopped.

use std::fmt::{self, Write};

use irvet_ir::{MdKind, MdValue, Module};

use crate::{
    Cause, Cycle, Fault, FaultKind, Liveness, Location, Machine, ObjectId, ObjectKind, Span, Stop,
    Taint,
};

/// A call stack is cut to this many frames at each end.
const FRAMES_SHOWN: usize = 8;

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(fault) => match fault.claim {
                Some(claim) => write!(f, "undefined behaviour: `{}` does not hold", claim.kind()),
                None => write!(f, "undefined behaviour: {}", fault.kind.title()),
            },
            Self::Exit(status) => write!(f, "exits with status {status}"),
            Self::Abort => f.write_str("aborts"),
            Self::Hang(Cycle::Loop) => f.write_str("loops forever"),
            Self::Hang(Cycle::Recursion) => f.write_str("recurses forever"),
            Self::Hang(Cycle::Outside) => f.write_str("never comes back from a call"),
            Self::Undecided => f.write_str("depends on a choice of the implementation"),
            Self::Unsupported(what) => write!(f, "unsupported {what}"),
            Self::Limit(limit) => write!(f, "reached the {limit}"),
        }
    }
}

/// `file:line:column`, if the instruction has debug info.
fn source_position(module: &Module, at: Location) -> Option<String> {
    let cx = &module.cx;
    let text = |value| match value {
        MdValue::Word(text) | MdValue::Text(text) => Some(&cx[text]),
        _ => None,
    };
    let position = &module[at.inst(module).metadata.get(MdKind::Dbg)?];
    let scope = &module[position.field(cx, "scope")?.as_node()?];
    let file = text(module[scope.field(cx, "file")?.as_node()?].field(cx, "filename")?)?;
    let column = position.field(cx, "column").and_then(text).map(|column| format!(":{column}"));
    Some(format!("{file}:{}{}", text(position.field(cx, "line")?)?, column.unwrap_or_default()))
}

impl Machine<'_> {
    pub(crate) fn show_location(&self, at: Location) -> String {
        let position = source_position(self.module, at).map(|position| format!(" ({position})"));
        at.describe(self.module) + &position.unwrap_or_default()
    }

    /// `@g`, or `a heap block of 8 bytes`.
    pub fn show_object(&self, id: ObjectId) -> String {
        let object = &self.memory.objects[id];
        let size = format!("{} byte{}", object.size, if object.size == 1 { "" } else { "s" });
        match object.kind {
            ObjectKind::Nothing => "no object".to_owned(),
            ObjectKind::Variable(global) => format!("{} ({size})", self.module.show_global(global)),
            ObjectKind::Function(Some(global)) => self.module.show_global(global),
            ObjectKind::Function(None) => "an outside function".to_owned(),
            ObjectKind::Stack => format!("a stack slot of {size}"),
            ObjectKind::Heap => format!("a heap block of {size}"),
            ObjectKind::Outside => format!("an outside object of {size}"),
        }
    }

    /// Says where a poison or undef value came from.
    pub fn show_cause(&self, taint: Taint) -> String {
        let what = if taint.is_poison() { "poison" } else { "undef" };
        match self.cause(taint) {
            Some(Cause { claim: Some(claim), .. }) => {
                format!("{what}, because {} does not hold", claim.describe(self.module))
            }
            Some(Cause { at: Some(at), .. }) => format!("{what}, from {}", self.show_location(at)),
            _ => what.to_owned(),
        }
    }

    /// The full story of `stop`, which must be the last thing that happened to this machine.
    pub fn report(&self, stop: &Stop) -> String {
        let mut text = stop.to_string();
        self.write_details(stop, &mut text).expect("a string takes any text");
        text
    }

    fn write_details(&self, stop: &Stop, out: &mut String) -> fmt::Result {
        let stack: Vec<Location> =
            self.frames.iter().rev().filter_map(|frame| frame.location()).collect();
        if let Some(&at) = stack.first() {
            write!(out, "\n  at {}", self.show_location(at))?;
        }
        // A call that recurs is listed once.
        let callers: Vec<&[Location]> =
            stack.get(1..).unwrap_or_default().chunk_by(|a, b| a == b).collect();
        let hidden = FRAMES_SHOWN..callers.len().saturating_sub(FRAMES_SHOWN);
        for (depth, calls) in callers.iter().enumerate() {
            if !hidden.contains(&depth) {
                write!(out, "\n  called from {}", self.show_location(calls[0]))?;
                if calls.len() > 1 {
                    write!(out, ", {} times", calls.len())?;
                }
            } else if depth == hidden.start {
                write!(out, "\n  ({} more calls)", callers[hidden.clone()].concat().len())?;
            }
        }
        if let Stop::Undefined(fault) = stop { self.write_fault(fault, out) } else { Ok(()) }
    }

    fn write_fault(&self, fault: &Fault, out: &mut String) -> fmt::Result {
        if let Some(claim) = fault.claim {
            write!(out, "\n  the promise is {}", claim.describe(self.module))?;
        }
        if fault.culprit != Taint::NONE {
            write!(out, "\n  the value is {}", self.show_cause(fault.culprit))?;
        }
        let object = fault.object.map(|id| (self.show_object(id), &self.memory.objects[id]));
        let bytes = |size| format!("{size} byte{}", if size == 1 { "" } else { "s" });
        match (&object, fault.span) {
            (Some((name, object)), Some(Span { address, size })) => {
                let offset = address.wrapping_sub(object.base) as i64;
                write!(out, "\n  it concerns {} at offset {offset} of {name}", bytes(size))?;
            }
            (Some((name, _)), None) => write!(out, "\n  it concerns {name}")?,
            (None, Some(Span { address, size })) => {
                write!(out, "\n  it concerns {} at address {address:#x}", bytes(size))?
            }
            (None, None) => {}
        }
        if let (FaultKind::Misaligned, Some(Span { address, .. })) = (fault.kind, fault.span) {
            write!(
                out,
                "\n  the address is aligned to {} only",
                1u64 << address.trailing_zeros().min(63)
            )?;
        }
        if let Some((_, object)) = object {
            if let Some(at) = object.allocated_at {
                write!(out, "\n  allocated by {}", self.show_location(at))?;
            }
            match (object.liveness, object.freed_at) {
                (Liveness::Live, _) => {}
                (_, Some(at)) => write!(out, "\n  its life ended at {}", self.show_location(at))?,
                (Liveness::Dormant, None) => write!(out, "\n  its life has not started")?,
                (Liveness::Dead, None) => write!(out, "\n  it was freed earlier")?,
            }
        }
        if let Some(id) = fault.object {
            self.write_history(id, out)?;
        }
        let rule = fault.rule();
        write!(out, "\n  {}, \"{}\": {}", rule.document(), rule.section, rule.text)
    }
}

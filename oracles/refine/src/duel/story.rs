//! Tells a run in words. A run is told only when it is repeated for a report.

use irvet_interp::{
    Cell, Class, ExternalCall, LaneType, Machine, ObjectId, ObjectKind, OriginId, RunChoices, Taint,
};
use irvet_ir::{ConstKind, GlobalId, Int, Type, TypeId};

use super::callee::Ending;
use super::mismatch::Spot;
use super::operands::operand_ranges;
use super::{Difference, Duel, Halt};
use crate::pair::{Loss, Twin};

/// The most bytes of an object that are listed.
const BYTES_SHOWN: usize = 64;

#[derive(Default)]
pub(crate) struct Story {
    pub(crate) is_told: bool,
    pub(crate) lines: Vec<String>,
    pub(crate) source: String,
    pub(crate) target: String,
    /// The globals that the world has filled since the last line.
    pub(crate) changed_globals: Vec<GlobalId>,
    /// How many of the world's objects have been described.
    introduced: usize,
}

pub(super) fn show_halt(machine: &Machine, halt: &Halt) -> String {
    match halt {
        Halt::Returned => "returns".to_owned(),
        Halt::Unwound => "unwinds".to_owned(),
        Halt::Event(call) => format!("calls {}", machine.show_object(call.callee)),
        Halt::Ended(stop) => stop.to_string(),
    }
}

impl Duel<'_> {
    #[inline]
    pub(crate) fn tell(&mut self, tell: impl FnOnce(&mut Self)) {
        if self.story.is_told {
            tell(self);
        }
    }

    fn add_line(&mut self, depth: u32, text: &str) {
        self.introduce(depth);
        self.story.lines.push(format!("{:1$}{text}", "", 2 * depth as usize));
    }

    /// Tells what an external callee does.
    pub(super) fn tell_act(&mut self, depth: u32, act: impl FnOnce(&Self) -> String) {
        self.tell(|duel| duel.add_line(2 * depth + 2, &format!("which {}", act(duel))));
    }

    pub(super) fn tell_link(&mut self, choices: &RunChoices) {
        let facts = [
            (choices.replaces_weak, "weak definitions are replaced by other ones"),
            (choices.weak_is_null, "extern_weak globals are missing"),
            (
                choices.disguise.is_some(),
                "the target's result is taken as if the pointer lay at another address",
            ),
        ];
        self.story.lines.extend(facts.iter().filter(|fact| fact.0).map(|fact| fact.1.to_owned()));
    }

    /// Describes the objects and globals that the world has set up since the last line.
    fn introduce(&mut self, depth: u32) {
        let indent = " ".repeat(2 * depth as usize);
        for index in std::mem::replace(&mut self.story.introduced, self.world.made.len())
            ..self.world.made.len()
        {
            let id = self.world.made[index].object;
            let object = self.source.object(id);
            let state = if !object.is_live() {
                "freed "
            } else if object.is_constant {
                "constant "
            } else {
                ""
            };
            let (name, size, base) = (self.show_object(&self.source, id), object.size, object.base);
            let plural = if size == 1 { "" } else { "s" };
            let line = format!(
                "{indent}{name} is a {state}block of {size} byte{plural} at {base:#x}{}",
                self.show_contents(id, ", holding ")
            );
            self.story.lines.push(line);
        }
        for global in std::mem::take(&mut self.story.changed_globals) {
            let Ok(address) = self.source.global(global) else { continue };
            let contents = self.show_contents(self.source.object_of(address), " holds ");
            self.story
                .lines
                .push(format!("{indent}{}{contents}", self.pair.source.module.show_global(global)));
        }
    }

    fn show_contents(&self, id: ObjectId, lead_in: &str) -> String {
        let layout = &self.pair.source.module.layout;
        let (bytes, word) =
            (self.source.object(id).bytes(), layout.pointer_bits(Default::default()) as usize / 8);
        let end = (0..bytes.len())
            .rposition(|offset| bytes.byte(offset) != Cell::int(0))
            .map_or(0, |last| last + 1);
        let (mut parts, mut offset) = (Vec::new(), 0);
        while offset < end.min(BYTES_SHOWN) {
            let pointer = bytes
                .whole(offset..offset + word, layout.is_big_endian())
                .filter(|cell| cell.origin != OriginId::NONE);
            parts.push(pointer.map_or_else(
                || format!("{:02x}", bytes.byte(offset).bits),
                |cell| format!("<{}>", self.show_pointer(cell)),
            ));
            offset += pointer.map_or(1, |_| word);
        }
        match (offset < end, offset < bytes.len(), parts.join(" ")) {
            _ if bytes.is_empty() => String::new(),
            _ if end == 0 => format!("{lead_in}zeros"),
            (true, _, text) => format!("{lead_in}{text} ..."),
            (_, true, text) => format!("{lead_in}{text} and zeros"),
            (.., text) => format!("{lead_in}{text}"),
        }
    }

    fn show_object(&self, machine: &Machine, id: ObjectId) -> String {
        let object = machine.object(id);
        let made = self
            .world
            .made
            .iter()
            .position(|made| self.source.object(made.object).base == object.base);
        match (made, object.kind) {
            (Some(index), _) => {
                format!("{}{}", (b'A' + (index % 26) as u8) as char, "'".repeat(index / 26))
            }
            (_, ObjectKind::Variable(global)) => machine.program.module.show_global(global),
            _ => machine.show_object(id),
        }
    }

    fn show_address(&self, machine: &Machine, pointer: Cell) -> String {
        let id = machine.object_of(pointer);
        match pointer.bits.wrapping_sub(machine.object(id).base) as i64 {
            _ if pointer.bits == 0 => "null".to_owned(),
            _ if id == ObjectId::NONE => format!("{:#x}", pointer.bits),
            0 => self.show_object(machine, id),
            offset => format!("{}{offset:+}", self.show_object(machine, id)),
        }
    }

    /// A pointer of the source.
    pub(super) fn show_pointer(&self, pointer: Cell) -> String {
        self.show_address(&self.source, pointer)
    }

    fn show_lane(&self, machine: &Machine, lane: LaneType, cells: &[Cell]) -> String {
        let (module, first) = (machine.program.module, cells[0]);
        let bytes: Vec<u8> = cells.iter().flat_map(|cell| cell.bits.to_le_bytes()).collect();
        let bits = Int::from_le_bytes(lane.bits.min(64 * cells.len() as u32), &bytes);
        let text = match lane.class {
            _ if first.is_poison() => return "poison".to_owned(),
            _ if first.unknown.count_ones() >= lane.bits.min(64) => {
                return if first.taint.has(Taint::UNDEF) { "undef" } else { "any value" }
                    .to_owned();
            }
            Class::Ptr(_) => self.show_address(machine, first),
            _ if first.is_known() && first.origin != OriginId::NONE => {
                self.show_address(machine, first)
            }
            Class::Int if lane.bits == 1 => (first.bits == 1).to_string(),
            Class::Float(kind) if bits.bits() == kind.bits() => {
                let constant = module
                    .cx
                    .constant(module.cx.intern_type(Type::Float(kind)), ConstKind::Float(bits));
                module.show_const(constant).rsplit(' ').next().unwrap_or_default().to_owned()
            }
            _ => bits.to_string(),
        };
        if first.is_known() {
            text
        } else {
            format!("{text} (bits {:#x} not fixed)", first.unknown)
        }
    }

    fn show_value(&self, ty: TypeId, cells: &[Cell]) -> String {
        let Ok(shape) = self.pair.source.shape(ty) else { return "?".to_owned() };
        let lanes: Vec<String> = shape
            .lane_cells()
            .map(|(lane, range)| self.show_lane(&self.source, lane, &cells[range]))
            .collect();
        let (ty, lanes) = (&self.pair.source.module.cx[ty], lanes.join(", "));
        if ty.is_vector() {
            format!("<{lanes}>")
        } else if ty.is_aggregate() {
            format!("{{{lanes}}}")
        } else {
            lanes
        }
    }

    pub(super) fn show_store(&self, at: Cell, ty: TypeId, value: Cell) -> String {
        let cx = &self.pair.source.module.cx;
        format!(
            "stores {} {} at {}",
            cx.show_type(ty),
            self.show_value(ty, &[value]),
            self.show_pointer(at)
        )
    }

    pub(super) fn tell_call(&mut self, function: GlobalId, args: &[Twin<Cell>], depth: u32) {
        let module = self.pair.source.module;
        let cells: Vec<Cell> = args.iter().map(|arg| arg.source).collect();
        let (mut rest, mut shown) = (&cells[..], Vec::new());
        for &ty in &module.cx.signature(module.function(function).ty).params {
            let own =
                rest.split_off(..self.pair.source.cell_count(ty).unwrap_or(0)).unwrap_or_default();
            shown.push(format!("{} {}", module.cx.show_type(ty), self.show_value(ty, own)));
        }
        shown.extend(rest.iter().map(|cell| cell.bits.to_string()));
        let verb = if depth == 0 { "call" } else { "which calls" };
        self.add_line(
            2 * depth,
            &format!("{verb} {}({})", module.show_global(function), shown.join(", ")),
        );
    }

    fn show_call(&self, call: &ExternalCall) -> String {
        let ranges = operand_ranges(&self.source, call).unwrap_or_default();
        let args = call
            .types
            .iter()
            .zip(ranges)
            .take(call.arg_count)
            .map(|(&ty, range)| self.show_value(ty, &call.cells[range]));
        format!(
            "it calls {}({})",
            self.source.show_object(call.callee),
            args.collect::<Vec<_>>().join(", ")
        )
    }

    pub(super) fn tell_external(&mut self, call: &ExternalCall, depth: u32) {
        self.add_line(2 * depth + 1, &self.show_call(call));
    }

    pub(super) fn tell_answer(&mut self, call: &ExternalCall, result: &[Twin<Cell>], depth: u32) {
        let cells: Vec<Cell> = result.iter().map(|cell| cell.source).collect();
        if !cells.is_empty() {
            self.tell_act(depth, |duel| {
                format!("returns {}", duel.show_value(call.result, &cells))
            });
        }
    }

    /// `result` is `None` if the callee returns an argument.
    pub(super) fn tell_query(
        &mut self,
        call: &ExternalCall,
        ending: Ending,
        result: Option<&crate::inputs::Values>,
        stores: usize,
        frees: bool,
    ) {
        self.tell_external(call, 0);
        for (_, act) in [(stores > 0, "writes to its arguments"), (frees, "frees an argument")]
            .iter()
            .filter(|act| act.0)
        {
            self.tell_act(0, |_| (*act).to_owned());
        }
        match (ending, result) {
            (Ending::Return, Some(result)) => self.tell_answer(call, result, 0),
            (Ending::Return, None) => self.tell_act(0, |_| "returns an argument".to_owned()),
            (Ending::Unwind, _) => self.tell_act(0, |_| "unwinds".to_owned()),
            (Ending::Never, _) => self.tell_act(0, |_| "never returns".to_owned()),
        }
    }

    /// `result` is `None` if the call unwound.
    pub(super) fn tell_end(&mut self, result: Option<TypeId>, depth: u32) {
        if depth == 0 {
            self.story.source = match result {
                None => "unwinds".to_owned(),
                Some(TypeId::VOID) => "returns".to_owned(),
                Some(ty) => format!("returns {}", self.show_value(ty, self.source.result())),
            };
        }
    }

    fn show_spot(&self, spot: Spot) -> String {
        match spot {
            Spot::Result => "the result".to_owned(),
            Spot::Exception => "the exception".to_owned(),
            Spot::Argument(index) => format!("argument {} of the last call", index + 1),
            Spot::Memory(object, offset) => {
                format!("offset {offset} of {}", self.show_object(&self.source, object))
            }
            Spot::VolatileStore => "the value of a volatile store".to_owned(),
        }
    }

    pub(super) fn show_difference(&self, difference: Difference) -> String {
        let (source, target) = (self.pair.source.module, self.pair.target.module);
        let object = |id| self.show_object(&self.source, id);
        let why = |taint: Taint| match self.target.cause(taint) {
            Some(_) => format!("\n  the value is {}", self.target.show_cause(taint)),
            None => String::new(),
        };
        match difference {
            Difference::Value(spot, lane, cells) => {
                let (old, new) = (
                    self.show_lane(&self.source, lane, &[cells.source]),
                    self.show_lane(&self.target, lane, &[cells.target]),
                );
                let new = if old == new { format!("another object, also {new}") } else { new };
                format!(
                    "{} is {new}, where the source has {old}{}",
                    self.show_spot(spot),
                    why(cells.target.taint)
                )
            }
            Difference::Provenance(spot, cells) => {
                let (old, new) = (
                    self.show_pointer(cells.source),
                    self.show_address(&self.target, cells.target),
                );
                format!(
                    "{} is {new}, where the source has {old}: the same address, in another object",
                    self.show_spot(spot)
                )
            }
            Difference::Promise(claim) => format!(
                "leaves the outside a pointer or object whose use would break {}",
                claim.describe(target)
            ),
            Difference::Liveness(id) if self.source.object(id).is_live() => {
                format!("ends the life of {}, which the source keeps", object(id))
            }
            Difference::Liveness(id) => format!("keeps {}, which the source frees", object(id)),
            Difference::Size(id) => format!("lacks bytes of {}", object(id)),
            Difference::Constant(global) => {
                format!("makes {} constant", source.show_global(global))
            }
            Difference::Interface(global, Loss::Removed) => {
                format!("no longer defines {}", source.show_global(global))
            }
            Difference::Interface(global, Loss::Retyped) => {
                format!("changes the type or convention of {}", source.show_global(global))
            }
            Difference::Output => {
                let text =
                    |machine: &Machine| String::from_utf8_lossy(machine.transcript()).into_owned();
                format!(
                    "prints {:?}, where the source prints {:?}",
                    text(&self.target),
                    text(&self.source)
                )
            }
            Difference::Volatile => {
                let count = |machine: &Machine| machine.volatile_accesses().len();
                format!(
                    "makes other volatile accesses ({}) than the source ({})",
                    count(&self.target),
                    count(&self.source)
                )
            }
            Difference::AddedCall(site, taint) => {
                let site = site.map_or("a call".to_owned(), |site| site.describe(target));
                format!(
                    "runs {site} on inputs that the source never gives this callee{}",
                    why(taint)
                )
            }
            Difference::Calls => "calls the function with another type".to_owned(),
            Difference::Outcome => "ends otherwise".to_owned(),
        }
    }
}

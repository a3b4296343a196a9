//! The state of a run, and the loop that advances it.

use std::cell::Cell as Flag;

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use irvet_ir::attr::ModRef;
use irvet_ir::{GlobalId, Module};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::builtins::System;
use crate::checks::alias::AliasRecord;
use crate::checks::progress::Progress;
use crate::checks::route::Routes;
use crate::checks::scope::{Scope, Tag};
use crate::exec::call::Exit;
use crate::lower::{Code, Contract, Site, Step};
use crate::memory::Memory;
use crate::{
    Bytes, Cause, Cell, Cells, ClaimSite, Disguise, Inspection, Location, ObjectId, Program, Role,
    Span, Stop, Taint, region,
};

/// Reaching a limit stops a run with [`Stop::Limit`].
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Instructions. An operation on much memory counts as many.
    pub steps: u64,
    /// Calls in progress.
    pub depth: usize,
    /// Bytes in live objects. The interpreter needs five times as much.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 20_000_000_000, depth: 100_000, memory: 256 << 20 }
    }
}

/// How a run settles what LangRef leaves to the implementation or the linker.
#[derive(Clone, Debug, Default)]
pub struct RunChoices {
    /// The bits that `freeze` gives for poison and undef. The top one also makes a weak exchange fail.
    pub pick: u64,
    /// Whether stack objects lie at an even multiple of their alignment, not an odd one.
    pub is_stack_shifted: bool,
    /// Whether each `weak` or `linkonce` function is replaced, and so acts as a declaration.
    pub replaces_weak: bool,
    /// Whether each `extern_weak` global is missing.
    pub weak_is_null: bool,
    /// For a source: which of its [decisions](Machine::decisions) to take the other way.
    pub flips: Vec<bool>,
    pub disguise: Option<(ClaimSite, Disguise)>,
    pub speculation: Option<Speculation>,
}

/// Loads that are taken to be speculative: they give poison, and so break no `noalias`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speculation {
    /// The `noalias` parameter.
    pub claim: ClaimSite,
    /// Whether the loads are those through that parameter, or the others.
    pub is_inside: bool,
    /// The bytes that they overlap.
    pub span: Span,
}

/// Why [`Machine::run`] handed control back to its driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The driver's latest call returned [`Machine::result`].
    Returned,
    /// The driver's latest call unwound, with the exception [`Machine::result`].
    Unwound,
    /// The program awaits the answer to [`Machine::external_call`].
    External,
}

#[derive(Clone, Debug)]
pub struct VolatileAccess {
    pub at: Option<Location>,
    /// `None` in a source, if the address is the implementation's choice.
    pub address: Option<u64>,
    pub size: u64,
    /// `None` for a load.
    pub stored: Option<Cells>,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame<'p> {
    /// `None` for a function without a body, and until the arguments have been checked.
    pub(crate) code: Option<&'p Code>,
    /// `None` if the driver made the call.
    pub(crate) site: Option<&'p Site>,
    /// `None` for a function that the module does not declare.
    pub(crate) contract: Option<&'p Contract>,
    /// The machine's clock on entry.
    pub(crate) serial: u64,
    pub(crate) callee: ObjectId,
    pub(crate) varargs: ObjectId,
    /// Whether it has no scope, and may return any known value without a check.
    pub(crate) is_light: bool,
    /// The step in progress.
    pub(crate) pc: u32,
    /// Where the frame's part begins among the registers, arguments, stack objects and scopes.
    pub(crate) base: u32,
    pub(crate) args_at: u32,
    pub(crate) stack_at: u32,
    pub(crate) scopes_at: u32,
}

impl<'p> Frame<'p> {
    /// The site's contract, and then the callee's.
    #[inline]
    pub(crate) fn contracts(
        &self,
    ) -> impl DoubleEndedIterator<Item = &'p Contract> + Clone + use<'p> {
        self.site.map(|site| &site.contract).into_iter().chain(self.contract)
    }

    /// Goes on after the last step of the instruction in progress.
    #[inline]
    pub(crate) fn finish_instruction(&mut self, code: &Code) {
        let rest = &code.insts[self.pc as usize..];
        self.pc += rest.iter().take_while(|&&id| id == rest[0]).count() as u32;
    }

    pub(crate) fn location(&self) -> Option<Location> {
        self.code
            .map(|code| Location { function: code.function, inst: code.insts[self.pc as usize] })
    }
}

/// A function's register windows, one for each depth of recursion so far. A window keeps its
/// constants from call to call and from run to run, so entering a function initializes nothing.
#[derive(Clone, Default)]
pub(crate) struct Windows<'p> {
    pub(crate) bases: SmallVec<[u32; 4]>,
    /// The number of calls in progress.
    pub(crate) active: usize,
    /// The function's contract and code, once a whole program has called it, if it copies no argument.
    pub(crate) entry: Option<(&'p Contract, &'p Code)>,
}

pub struct Machine<'p> {
    pub program: &'p Program<'p>,
    pub(crate) module: &'p Module,
    pub(crate) role: Role,
    pub limits: Limits,
    pub(crate) choices: RunChoices,

    pub(crate) memory: Memory,
    /// [`ObjectId::NONE`] for an alias, and for a missing `extern_weak` global.
    pub(crate) globals: SecondaryMap<GlobalId, ObjectId>,
    /// For each global object, its initial contents once a run has changed it.
    pub(crate) images: Vec<Bytes>,
    pub(crate) heap_top: u64,
    /// Holds bytes on their way to or from memory.
    pub(crate) scratch: Bytes,

    pub(crate) registers: Vec<Cell>,
    pub(crate) windows: SecondaryMap<GlobalId, Windows<'p>>,
    pub(crate) frames: Vec<Frame<'p>>,
    /// The arguments of all calls in progress.
    pub(crate) args: Vec<Cell>,
    /// The value that is being returned or thrown.
    pub(crate) result: Cells,
    pub(crate) pending: Option<Pause>,
    /// Whether accesses are the driver's, not the program's.
    pub(crate) is_paused: bool,

    /// Ticks for each frame and scope, and so orders them and the births of objects.
    pub(crate) clock: u64,
    pub(crate) scopes: Vec<Scope<'p>>,
    /// The serial of the innermost scope, or 1.
    pub(crate) context: u64,
    /// For reads and for writes: the serial of the innermost scope that minds them whatever
    /// pointer they go through, or 1.
    pub(crate) bars: [u64; 2],
    pub(crate) tags: Vec<Tag<'p>>,
    pub(crate) routes: Routes,
    pub(crate) alias_records: Vec<AliasRecord>,
    /// In a source: each object that is `dereferenceable` while the stack is at least so deep.
    pub(crate) pinned: Vec<(usize, ObjectId)>,
    pub(crate) causes: IndexSet<Cause, FxBuildHasher>,

    pub(crate) steps: u64,
    pub(crate) progress: Progress,
    pub(crate) system: System<'p>,
    pub(crate) objc: crate::objc::Runtime,
    pub(crate) decisions: usize,
    pub(crate) has_failed_spuriously: bool,
    pub(crate) has_undef_constant: bool,
    pub(crate) has_loaded_undef: bool,
    pub(crate) volatile_log: Vec<VolatileAccess>,
    pub(crate) has_volatile_block: bool,
    pub(crate) device_loads: u64,
    pub(crate) has_copied_padding: bool,
    pub(crate) inspections: Vec<Inspection>,
    pub(crate) comparisons: Vec<(u64, u64)>,
    /// The coverage marks that this run was the first to set.
    pub(crate) discoveries: Vec<&'p Flag<bool>>,
}

impl<'p> Machine<'p> {
    /// A machine whose globals are initialized, and on which no constructor has run.
    pub fn new(program: &'p Program<'p>, limits: Limits) -> Result<Self, Stop> {
        let mut machine = Self {
            program,
            module: program.module,
            role: program.role,
            limits,
            choices: RunChoices::default(),
            memory: Memory::new(limits.memory),
            globals: SecondaryMap::with_default(ObjectId::NONE),
            images: Vec::new(),
            heap_top: region::HEAP,
            scratch: Bytes::default(),
            registers: Vec::with_capacity(128),
            windows: SecondaryMap::with_capacity(program.module.global_id_bound()),
            frames: Vec::with_capacity(8),
            args: Vec::with_capacity(16),
            result: Cells::new(),
            pending: None,
            is_paused: true,
            clock: 1,
            scopes: Vec::new(),
            context: 1,
            bars: [1; 2],
            tags: Vec::new(),
            routes: Routes::default(),
            alias_records: Vec::new(),
            pinned: Vec::new(),
            causes: IndexSet::default(),
            steps: 0,
            progress: Progress::default(),
            system: System::default(),
            objc: Default::default(),
            decisions: 0,
            has_failed_spuriously: false,
            has_undef_constant: false,
            has_loaded_undef: false,
            volatile_log: Vec::new(),
            has_volatile_block: false,
            device_loads: 0,
            has_copied_padding: false,
            inspections: Vec::new(),
            comparisons: Vec::new(),
            discoveries: Vec::with_capacity(16),
        };
        machine.link()?;
        machine.note_progress();
        Ok(machine)
    }

    /// Starts over, as if the program had just been loaded.
    pub fn reset(&mut self, choices: &RunChoices) -> Result<(), Stop> {
        let needs_link = choices.weak_is_null != self.choices.weak_is_null;
        self.choices.clone_from(choices);
        for frame in self.frames.drain(..) {
            if let Some(code) = frame.code {
                self.windows[code.function].active = 0;
            }
        }
        self.args.clear();
        self.scopes.clear();
        self.tags.clear();
        self.routes.forget();
        self.alias_records.clear();
        self.pinned.clear();
        self.volatile_log.clear();
        self.inspections.clear();
        self.comparisons.clear();
        self.discoveries.drain(..).for_each(|mark| mark.set(false));
        self.system.transcript.clear();
        self.objc.reset();
        (self.clock, self.context, self.steps, self.decisions) = (1, 1, 0, 0);
        self.bars = [1; 2];
        (self.has_loaded_undef, self.has_volatile_block, self.has_failed_spuriously) =
            (false, false, false);
        (self.pending, self.heap_top) = (None, region::HEAP);
        (self.device_loads, self.has_copied_padding) = (0, false);
        self.note_progress();
        if needs_link {
            return self.link();
        }
        self.restore_globals();
        Ok(())
    }

    /// Runs until the driver's latest call ends, or the program calls the outside.
    pub fn run(&mut self) -> Result<Pause, Stop> {
        self.is_paused = false;
        loop {
            if let Some(pause) = self.pending.take() {
                self.is_paused = true;
                return Ok(pause);
            }
            let pc = self.run_specialized();
            let (code, base) = self.running();
            let mut transfer =
                |transfer, len, kind| self.checked_transfer(base, transfer, len, kind).is_some();
            let is_done = match code.steps[pc] {
                Step::Call(site) => {
                    self.call_from(&code.sites[site as usize], base)?;
                    continue;
                }
                Step::Return { value, cells } => {
                    self.result.clear();
                    for index in 0..cells as usize {
                        self.result.push(self.registers[base + value as usize + index].reread());
                    }
                    self.leave(Exit::Return)?;
                    continue;
                }
                Step::Load1(it) => transfer(it, 1, ModRef::READ),
                Step::Load2(it) => transfer(it, 2, ModRef::READ),
                Step::Load4(it) => transfer(it, 4, ModRef::READ),
                Step::Load8(it) => transfer(it, 8, ModRef::READ),
                Step::Store1(it) => transfer(it, 1, ModRef::WRITE),
                Step::Store2(it) => transfer(it, 2, ModRef::WRITE),
                Step::Store4(it) => transfer(it, 4, ModRef::WRITE),
                Step::Store8(it) => transfer(it, 8, ModRef::WRITE),
                Step::Alloca { dst, size, align, is_scoped } => {
                    self.allocate_slot(base + dst as usize, size, align, is_scoped)?;
                    true
                }
                Step::MemoryCall(intrinsic, site) => match &code.sites[site as usize] {
                    Ok(site) => self.call_on_memory(site, intrinsic, base)?,
                    Err(_) => false,
                },
                _ => false,
            };
            if is_done {
                self.frame_mut().pc += 1;
            } else {
                self.run_general(code, base, code.insts[pc])?;
            }
        }
    }

    #[inline]
    pub(crate) fn frame(&self) -> &Frame<'p> {
        self.frames.last().expect("a call is in progress")
    }

    #[inline]
    pub(crate) fn frame_mut(&mut self) -> &mut Frame<'p> {
        self.frames.last_mut().expect("a call is in progress")
    }

    /// The code and register window of the top frame.
    #[inline]
    pub(crate) fn running(&self) -> (&'p Code, usize) {
        let frame = self.frame();
        (frame.code.expect("the top frame has a body"), frame.base as usize)
    }

    /// The innermost frame that has a body, with its depth.
    pub(crate) fn innermost(&self) -> Option<(usize, &Frame<'p>)> {
        self.frames.iter().enumerate().rfind(|(_, frame)| frame.code.is_some())
    }

    /// The instruction in progress.
    pub fn location(&self) -> Option<Location> {
        self.innermost()?.1.location()
    }

    /// Whether [`Machine::run`] has reported the end of every call.
    pub fn is_idle(&self) -> bool {
        self.frames.is_empty() && self.pending.is_none()
    }

    pub fn result(&self) -> &[Cell] {
        &self.result
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// `taint`, filed as arising here, from a breach of `claim` if there is one.
    pub(crate) fn blame(&mut self, taint: Taint, claim: Option<ClaimSite>) -> Taint {
        let number = self.causes.insert_full(Cause { at: self.location(), claim }).0 + 1;
        taint.with_cause(if number <= Taint::MAX_CAUSE { number } else { 0 })
    }

    /// Where a poison or undef value came from, unless it is a constant or unwritten memory.
    pub fn cause(&self, taint: Taint) -> Option<Cause> {
        self.causes.get_index(taint.cause().checked_sub(1)?).copied()
    }

    /// Settles a question of a source that may go either way.
    pub(crate) fn decide(&mut self, preferred: bool) -> bool {
        self.decisions += 1;
        preferred ^ (self.choices.flips.get(self.decisions - 1) == Some(&true))
    }

    /// How often this run of a source went one of two ways that it was free to go. The source's
    /// behaviours on this input are those of the runs with every combination of
    /// [`RunChoices::flips`].
    pub fn decisions(&self) -> usize {
        self.decisions
    }

    /// Whether an undef value may have played a part in this run.
    pub fn has_met_undef(&self) -> bool {
        self.has_undef_constant || self.has_loaded_undef
    }

    /// Whether a `byval` copy took in the bytes past its type's last. LangRef does not say if it does.
    pub fn has_copied_padding(&self) -> bool {
        self.has_copied_padding
    }

    pub fn volatile_accesses(&self) -> &[VolatileAccess] {
        &self.volatile_log
    }

    /// Whether a volatile `memcpy` or `memset` ran, which may be split into any volatile accesses.
    pub fn has_volatile_block(&self) -> bool {
        self.has_volatile_block
    }

    /// The operands of the first integer comparisons, if the program
    /// [logs](Program::logging_comparisons) them.
    pub fn comparisons(&self) -> &[(u64, u64)] {
        &self.comparisons
    }

    #[inline]
    pub(crate) fn discover(&mut self, mark: &'p Flag<bool>) {
        if !mark.replace(true) {
            self.discoveries.push(mark);
        }
    }

    /// Counts this run towards [`Program::has_reached`]. Tells whether it reached anything new.
    pub fn keep_coverage(&mut self) -> bool {
        self.discoveries.drain(..).count() > 0
    }
}

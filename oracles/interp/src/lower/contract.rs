//! What the attributes of a function or of a call site ask the machine to do.

use std::cell::Cell as Flag;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use irvet_ir::attr::{Captures, MemoryEffects, MemoryLocation, ModRef};
use irvet_ir::{
    AttrKind, AttrList, AttrPosition, AttrSet, AttrSetId, CallSite, CallingConv, Context, GlobalId,
    InstId, TypeId,
};
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::Glance;
use crate::memory::Memory;
use crate::{Cell, ClaimSite, Claimed, Program, Role, Stop};

bitflags::bitflags! {
    /// Lets a call skip, with one test, each kind of work that no attribute asks for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Duties: u8 {
        /// A value may turn into poison.
        const POISON = 1;
        const NOUNDEF = 2;
        /// A pointer must point to enough memory.
        const EXTENT = 4;
        const COPY = 8;
        /// Pointers based on a value must be told from others.
        const TAG = 16;
        const RETURNED = 32;
        /// Accesses must be checked while the call lasts.
        const SCOPE = 64;
        const WRITABLE = 128;
    }
}

/// A parameter or the result.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub(crate) position: AttrPosition,
    pub(crate) attrs: AttrSetId,
    pub(crate) ty: TypeId,
    /// Its place among the cells of all arguments, or of the result.
    pub(crate) cells: Range<u32>,
    pub(crate) duties: Duties,
    pub(crate) usage: Usage,
}

/// What the attributes of a parameter say of the pointers that are based on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub(crate) captures: Captures,
    pub(crate) access: ModRef,
    pub(crate) is_exclusive: bool,
    /// Whether it matters which bytes are written through it.
    pub(crate) follows_bytes: bool,
}

impl Usage {
    pub(crate) const ANY: Self = Self {
        captures: Captures::ALL,
        access: ModRef::all(),
        is_exclusive: false,
        follows_bytes: false,
    };

    fn of(attrs: &AttrSet) -> Self {
        let followed = [AttrKind::Initializes, AttrKind::DeadOnUnwind, AttrKind::DeadOnReturn];
        Self {
            captures: attrs.captures(),
            access: attrs.pointer_access(),
            is_exclusive: attrs.has(AttrKind::NoAlias),
            follows_bytes: followed.iter().any(|&kind| attrs.has(kind)),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Contract {
    pub(crate) function: GlobalId,
    /// `None` for a function's own contract.
    pub(crate) inst: Option<InstId>,
    /// The function attributes.
    pub(crate) attrs: AttrSetId,
    pub(crate) memory: MemoryEffects,
    /// The parameters that have duties.
    pub(crate) params: Vec<Slot>,
    /// The duties of all parameters.
    pub(crate) duties: Duties,
    pub(crate) result: Slot,
    /// For each cell of a parameter that must be more than known, unless some parameter needs more.
    pub(crate) glances: Option<Vec<(u32, Glance)>>,
    /// For each cell of the result, unless it needs more.
    pub(crate) result_glance: Option<Glance>,
    /// The same, unless anything more must be checked as the call returns.
    pub(crate) plain_result: Option<Glance>,
    /// Whether that is [`Glance::KNOWN`].
    pub(crate) takes_any_known_result: bool,
    /// The number of cells of all parameters.
    pub(crate) arity: u32,
    /// Which of those cells are pointers that count as argument memory.
    pub(crate) pointers: SmallVec<[u32; 4]>,
    /// Equal for a site and its callee if they agree on the type and the calling convention.
    pub(crate) signature: (TypeId, CallingConv),
    /// Equal if they also agree on the ABI attributes.
    pub(crate) abi: u64,
    /// Whether a function attribute must be checked as the call returns.
    pub(crate) checks_return: bool,
    pub(crate) is_norecurse: bool,
    pub(crate) reached: Flag<bool>,
}

impl Contract {
    pub(crate) fn of_function(program: &Program, id: GlobalId) -> Result<Self, Stop> {
        let function = program.module.function(id);
        let params = &program.module.cx.signature(function.ty).params;
        // The machine knows what an intrinsic does better than its declaration says.
        let no_attrs = AttrList::default();
        let attrs =
            if program.module[id].intrinsic().is_some() { &no_attrs } else { &function.attrs };
        Self::new(program, id, None, (function.ty, function.conv), attrs, params)
    }

    pub(crate) fn of_site(
        program: &Program,
        caller: GlobalId,
        inst: InstId,
        site: &CallSite,
        args: &[TypeId],
    ) -> Result<Self, Stop> {
        let call = site.call;
        let mut contract =
            Self::new(program, caller, Some(inst), (call.fn_ty, call.conv), &call.attrs, args)?;
        for slot in &mut contract.params {
            // LLVM marks a `byval` operand with what the call does to the caller's pointer, while
            // LangRef has the marks describe the copy. And it repeats `noalias` on a `memcpy`,
            // whose operands may yet be equal. A target is held to neither.
            let is_doubtful = site.has_attr(slot.position, AttrKind::ByVal)
                || site.intrinsic().is_some()
                    && program.module.cx[slot.attrs].has(AttrKind::NoAlias);
            if is_doubtful && !program.role.is_source() {
                slot.duties.remove(Duties::TAG);
            }
        }
        Ok(contract)
    }

    fn new(
        program: &Program,
        function: GlobalId,
        inst: Option<InstId>,
        signature: (TypeId, CallingConv),
        attrs: &AttrList,
        params: &[TypeId],
    ) -> Result<Self, Stop> {
        let cx = &program.module.cx;
        let mut abi = FxHasher::default();
        signature.hash(&mut abi);
        let mut slot = |position, ty, start: u32| {
            let (id, end) = (attrs.get(position), start + program.cell_count(ty)? as u32);
            let mut duties = Duties::empty();
            for attr in cx[id].iter() {
                duties |= duty(attr.kind);
                if attr.kind.is_abi() && attr.kind != AttrKind::AlignStack {
                    (position, attr.kind).hash(&mut abi);
                }
            }
            refuse_unsupported(program, &cx[id])?;
            let usage = if duties.contains(Duties::TAG) { Usage::of(&cx[id]) } else { Usage::ANY };
            Ok::<_, Stop>(Slot { position, attrs: id, ty, cells: start..end, duties, usage })
        };
        let result = slot(AttrPosition::Return, cx.signature(signature.0).ret, 0)?;
        let (mut slots, mut pointers, mut arity) = (Vec::new(), SmallVec::new(), 0);
        let mut duties = Duties::empty();
        for (index, &ty) in (0..).zip(params) {
            let slot = slot(AttrPosition::Param(index), ty, arity)?;
            arity = slot.cells.end;
            if cx[cx.scalar_type(ty)].is_ptr() {
                pointers.extend(slot.cells.clone());
            }
            if !slot.duties.is_empty() {
                duties |= slot.duties;
                slots.push(slot);
            }
        }

        let own = &cx[attrs.get(AttrPosition::Function)];
        refuse_unsupported(program, own)?;
        let mut memory = own.memory();
        if own.has(AttrKind::Speculatable) {
            memory = memory & MemoryEffects::everywhere(ModRef::READ);
        }
        let is_standalone = program.role == Role::Standalone;
        // A whole program has no way to reach a target's own kinds of memory.
        let reachable = [
            MemoryLocation::Argument,
            MemoryLocation::Inaccessible,
            MemoryLocation::Errno,
            MemoryLocation::Other,
        ];
        if is_standalone && reachable.iter().all(|&location| memory.get(location).is_all()) {
            memory = MemoryEffects::ANY;
        }
        duties.set(Duties::SCOPE, duties.contains(Duties::TAG) || memory != MemoryEffects::ANY);
        // In a source or target, the full checks also note what a run has relied on.
        let glance = |slot: &Slot| match slot.duties.intersects(Duties::POISON | Duties::EXTENT) {
            _ if !is_standalone => None,
            true => {
                let width = program.lane_type(slot.ty).ok().filter(|lane| lane.cells() == 1)?.bits;
                Glance::of_attrs(program.module, &cx[slot.attrs], width)
            }
            false => Some(Glance::KNOWN),
        };
        let checked =
            slots.iter().filter(|slot| slot.duties.intersects(Duties::POISON | Duties::EXTENT));
        let glances =
            checked.flat_map(|slot| slot.cells.clone().map(|cell| Some((cell, glance(slot)?))));
        let checks_return = own.has(AttrKind::NoReturn) || own.has(AttrKind::NoCreateUndefOrPoison);
        let returns_plainly = !(checks_return
            || duties.contains(Duties::RETURNED)
            || result.duties.contains(Duties::TAG));
        let plain_result = glance(&result).filter(|_| returns_plainly);
        Ok(Self {
            plain_result,
            takes_any_known_result: plain_result == Some(Glance::KNOWN),
            glances: is_standalone.then(|| glances.collect()).flatten(),
            result_glance: glance(&result),
            function,
            inst,
            attrs: attrs.get(AttrPosition::Function),
            memory,
            params: slots,
            duties,
            result,
            arity,
            pointers,
            signature,
            abi: abi.finish(),
            checks_return,
            is_norecurse: own.has(AttrKind::NoRecurse),
            reached: false.into(),
        })
    }

    /// Whether a glance shows that `args`, which must all be known, keep what the attributes say of
    /// their values.
    #[inline(always)]
    pub(crate) fn admits(&self, args: &[Cell], memory: &Memory) -> bool {
        let passes = |(cell, glance): &(u32, Glance)| glance.passes(&args[*cell as usize], memory);
        self.glances.as_ref().is_some_and(|glances| glances.iter().all(passes))
    }

    pub(crate) fn claim(&self, position: AttrPosition, kind: AttrKind) -> ClaimSite {
        ClaimSite { function: self.function, inst: self.inst, what: Claimed::Attr(position, kind) }
    }

    /// The function attribute `kind`, if it stands here or follows from `speculatable`.
    pub(crate) fn promise(&self, cx: &Context, kind: AttrKind) -> Option<ClaimSite> {
        use AttrKind::*;
        let attrs = &cx[self.attrs];
        let follows = matches!(kind, NoUnwind | WillReturn) && attrs.has(Speculatable);
        let stated = [kind, Speculatable][usize::from(!attrs.has(kind))];
        (attrs.has(kind) || follows).then(|| self.claim(AttrPosition::Function, stated))
    }

    /// The attribute that forbids an access of this `kind` to `location`.
    pub(crate) fn memory_claim(
        &self,
        cx: &Context,
        location: MemoryLocation,
        kind: ModRef,
    ) -> ClaimSite {
        let is_stated = !cx[self.attrs].memory().get(location).contains(kind);
        let attr = if is_stated { AttrKind::Memory } else { AttrKind::Speculatable };
        self.claim(AttrPosition::Function, attr)
    }

    /// Whether it matters if an access is based on an argument.
    pub(crate) fn tells_arguments_apart(&self) -> bool {
        self.memory.get(MemoryLocation::Argument) != self.memory.get(MemoryLocation::Other)
    }
}

fn duty(kind: AttrKind) -> Duties {
    use AttrKind::*;
    match kind {
        NonNull | Align | Range | NoFpClass => Duties::POISON,
        NoUndef => Duties::NOUNDEF,
        Dereferenceable | DereferenceableOrNull | SRet | ByRef => Duties::EXTENT,
        Writable => Duties::WRITABLE,
        ByVal => Duties::COPY,
        Captures | NoAlias | NoFree | ReadNone | ReadOnly | WriteOnly | Initializes
        | DeadOnUnwind | DeadOnReturn => Duties::TAG,
        Returned => Duties::RETURNED,
        _ => Duties::empty(),
    }
}

/// A source must not rest on a promise that goes unchecked. In a target that only loses findings.
fn refuse_unsupported(program: &Program, attrs: &AttrSet) -> Result<(), Stop> {
    use AttrKind::*;
    let refused: &[AttrKind] = match program.role.is_source() {
        true => &[InAlloca, Preallocated, Naked, PresplitCoroutine, Unknown, ReturnsTwice],
        false => &[InAlloca, Preallocated, Naked, PresplitCoroutine],
    };
    match refused.iter().find_map(|&kind| attrs.get(kind)) {
        Some(attr) => {
            Err(Stop::unsupported(format!("attribute {}", program.module.show_attr(attr))))
        }
        None => Ok(()),
    }
}

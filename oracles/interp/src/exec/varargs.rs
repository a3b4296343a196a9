//! Variable arguments.
//!
//! They are all laid out in memory, in pointer-sized slots. `va_start` makes a list that says
//! that no register is left, so that the code which clang emits for `va_arg` reads them there.

use irvet_ir::attr::ModRef;
use irvet_ir::{AttrKind, AttrPosition, TypeId};

use super::Typed;
use crate::checks::access::{Place, Request};
use crate::lower::Contract;
use crate::{Cell, Cells, Fault, FaultKind, Machine, ObjectId, Stop};

/// The target's `va_list`.
struct ListLayout {
    size: u64,
    /// The offset of the pointer to the next argument in memory.
    cursor: i64,
    /// What comes before that pointer.
    prefix: &'static [u8],
}

impl Machine<'_> {
    fn slot_size(&self) -> u64 {
        (self.program.pointer_bits / 8).into()
    }

    fn list_layout(&self) -> ListLayout {
        let triple =
            self.module.triple.map(|triple| self.module.cx[triple].to_string()).unwrap_or_default();
        let is_plain = triple.contains("windows") || self.program.pointer_bits != 64;
        match triple.split('-').next() {
            // The offsets of the next integer and vector register: both past the end.
            Some("x86_64") if !is_plain => {
                ListLayout { size: 24, cursor: 8, prefix: &[48, 0, 0, 0, 176, 0, 0, 0] }
            }
            Some("aarch64") if !is_plain && !triple.contains("apple") => {
                ListLayout { size: 32, cursor: 0, prefix: &[] }
            }
            _ => ListLayout { size: self.slot_size(), cursor: 0, prefix: &[] },
        }
    }

    /// The offset of an argument of type `ty` if `free` is the first unused one, and its end.
    fn argument_slot(&self, free: u64, ty: TypeId) -> (u64, u64) {
        let layout = &self.module.layout;
        let start = free.next_multiple_of(
            layout.abi_align(ty).bytes().clamp(self.slot_size(), 2 * self.slot_size()),
        );
        (start, start + layout.alloc_size(ty).next_multiple_of(self.slot_size()))
    }

    /// Lays out the top frame's arguments beyond the parameters of `callee`.
    pub(crate) fn spill_varargs(&mut self, callee: &Contract) -> Result<ObjectId, Stop> {
        let (cx, frame) = (&self.module.cx, *self.frame());
        let fixed = cx.signature(callee.signature.0).params.len();
        let (args, site): (Vec<Typed>, _) = match frame.site {
            Some(site) => (self.typed_args(site)?.into_vec(), Some(self.site_inst(site))),
            // The driver's extra arguments are words.
            None => {
                let ty = cx.int_type(self.program.pointer_bits);
                let extra = self.args[(frame.args_at + callee.arity) as usize..].iter();
                let params = std::iter::repeat_n(&Cell::POISON, fixed);
                (
                    params
                        .chain(extra)
                        .map(|&cell| Typed { ty, cells: Cells::from_slice(&[cell]) })
                        .collect(),
                    None,
                )
            }
        };
        let (mut free, mut slots) = (0, Vec::new());
        for (index, arg) in (0..).zip(&args).skip(fixed) {
            let attrs = site
                .and_then(|inst| inst.op.call())
                .map(|call| call.attrs.get(AttrPosition::Param(index)));
            let byval = attrs.and_then(|attrs| cx[attrs].type_arg(AttrKind::ByVal));
            let (start, end) = self.argument_slot(free, byval.unwrap_or(arg.ty));
            slots.push((arg, byval, start));
            free = end;
        }
        let area = self.push_stack_object(free, 16)?;
        for (arg, byval, start) in slots {
            let size = self.module.layout.store_size(byval.unwrap_or(arg.ty));
            let slot = Place::new(area, start..start + size);
            match byval {
                Some(_) => self.copy_place(
                    &slot,
                    &Place::new(self.memory.object_of(arg.cells[0].origin), 0..size),
                )?,
                None => self.store_to(&slot, &*self.program.shape(arg.ty)?, &arg.cells)?,
            }
        }
        Ok(area)
    }

    pub(crate) fn va_start(&mut self, list: Cell) -> Result<(), Stop> {
        let layout = self.list_layout();
        let area = self.innermost().map_or(ObjectId::NONE, |(_, frame)| frame.varargs);
        self.fill(list, Cell::int(0), layout.size)?;
        self.write_plain(list, layout.prefix)?;
        self.store(list.offset(layout.cursor), TypeId::PTR, &[self.memory.start_of(area)])
    }

    pub(crate) fn va_copy(&mut self, to: Cell, from: Cell) -> Result<(), Stop> {
        self.copy(to, from, self.list_layout().size, false)
    }

    /// Ending a list may be dropped, so only a source is held to it.
    pub(crate) fn va_end(&mut self, list: Cell) -> Result<(), Stop> {
        if self.role.is_source() {
            self.fill(list, Cell::POISON, self.list_layout().size)
        } else {
            Ok(())
        }
    }

    /// Takes the next argument from the `va_list` that `list` points to.
    pub(crate) fn va_arg(&mut self, list: Cell, ty: TypeId) -> Result<Cells, Stop> {
        let cursor_at = list.offset(self.list_layout().cursor);
        let mut cursor = self.load(cursor_at, TypeId::PTR)?[0];
        let value = self.next_argument(&mut cursor, ty)?;
        self.store(cursor_at, TypeId::PTR, &[cursor]).map(|()| value)
    }

    /// Where the next argument lies, of a `va_list` that was itself passed as an argument.
    pub(crate) fn cursor_of_passed_list(&mut self, list: Cell) -> Result<Cell, Stop> {
        match self.list_layout() {
            layout if layout.size == self.slot_size() => Ok(list),
            layout => Ok(self.load(list.offset(layout.cursor), TypeId::PTR)?[0]),
        }
    }

    /// Reads the argument at `cursor`, and moves that on.
    pub(crate) fn next_argument(&mut self, cursor: &mut Cell, ty: TypeId) -> Result<Cells, Stop> {
        *cursor = self.require_known(*cursor, FaultKind::IllDefinedPointer)?;
        let (start, end) = self.argument_slot(cursor.bits.min(u64::MAX / 2), ty);
        let (shape, area) = (self.program.shape(ty)?, self.memory.object_of(cursor.origin));
        if self.memory.objects[area].span(start, shape.size).is_none() {
            return Err(Fault::new(FaultKind::BadVarArg).into());
        }
        let argument = Cell { bits: start, ..*cursor };
        let place = self.authorize(argument, Request::new(ModRef::READ, shape.size))?;
        cursor.bits = end;
        self.load_from(&place, &shape)
    }
}

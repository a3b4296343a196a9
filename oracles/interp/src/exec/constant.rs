//! Constants, and the globals that they initialize.

use cranelift_entity::EntityRef;
use irvet_ir::{
    ConstId, ConstKind, Context, Global, GlobalId, GlobalKind, Linkage, Type, UnnamedAddr,
};
use smallvec::SmallVec;

use super::Typed;
use crate::lower::label_address;
use crate::memory::{Memory, Shadow};
use crate::program::{extent, is_visible};
use crate::value::{Lane, low_bits};
use crate::{Address, Bytes, Cell, Cells, Machine, NewObject, ObjectId, ObjectKind, Stop};

fn address_kind(global: &Global, is_constant: bool) -> Address {
    match global.unnamed_addr {
        Some(_) if is_constant => Address::Insignificant,
        Some(UnnamedAddr::Global) => Address::Chosen,
        _ if !is_visible(global) => Address::Chosen,
        _ => Address::Fixed,
    }
}

/// LLVM reads an aggregate of nothing but poison as `poison`, padding included.
fn is_all_poison(cx: &Context, id: ConstId) -> bool {
    match &cx[id].kind {
        ConstKind::Aggregate(parts) => {
            !parts.is_empty() && parts.iter().all(|&part| is_all_poison(cx, part))
        }
        kind => *kind == ConstKind::Poison,
    }
}

impl Machine<'_> {
    /// Makes and initializes the object of each global.
    pub(crate) fn link(&mut self) -> Result<(), Stop> {
        let module = self.module;
        self.memory = Memory::new(self.limits.memory);
        self.registers.clear();
        self.windows.clear();
        self.globals.clear();
        for (id, global) in module.globals() {
            let (kind, is_constant) = match &global.kind {
                _ if global.linkage == Linkage::ExternWeak && self.choices.weak_is_null => continue,
                GlobalKind::Function(_) => (ObjectKind::Function(Some(id)), true),
                GlobalKind::Variable(variable) => (ObjectKind::Variable(id), variable.is_constant),
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => continue,
            };
            let (size, align) = extent(module, id);
            self.globals[id] = self
                .memory
                .allocate(&NewObject::new(kind, size, align), self.program.addresses[id])?;
            let object = &mut self.memory.objects[self.globals[id]];
            object.is_constant = is_constant;
            match address_kind(global, is_constant) {
                Address::Fixed => {}
                address => object.choose_address(self.role, address),
            }
        }
        for (id, global) in
            module.globals().filter(|(id, _)| !module.name(*id).starts_with(b"llvm."))
        {
            let (Some(variable), object) = (global.as_variable(), self.globals[id]) else {
                continue;
            };
            let mut bytes = std::mem::take(&mut self.memory.objects[object].bytes);
            // Padding is undef by LangRef, but LLVM and every linker make it zero.
            if !self.role.is_source() || variable.init.is_none() {
                bytes.reset(bytes.len(), Shadow::PLAIN);
            }
            variable.init.map_or(Ok(()), |init| self.write_constant(&mut bytes, 0, init))?;
            self.memory.objects[object].bytes = bytes;
        }
        self.images.clear();
        self.images.resize(self.memory.objects.len(), Bytes::default());
        Ok(())
    }

    /// Notes that `id` is about to change. A global keeps its initial contents for the next run.
    #[inline]
    pub(crate) fn prepare_write(&mut self, id: ObjectId) {
        let object = &mut self.memory.objects[id];
        if !std::mem::replace(&mut object.is_written, true)
            && self.role != crate::Role::Standalone
            && let Some(image) = self.images.get_mut(id.index()).filter(|image| image.is_empty())
        {
            image.clone_from(&object.bytes);
        }
    }

    pub(crate) fn restore_globals(&mut self) {
        self.memory.truncate(self.images.len());
        for (object, image) in self.memory.objects.values_mut().zip(&self.images) {
            if std::mem::take(&mut object.is_written) {
                object.bytes.assign(image, 0..image.len());
            }
            (object.is_tagged, object.is_exposed, object.watch) = (false, false, None);
        }
    }

    fn write_constant(
        &mut self,
        bytes: &mut Bytes,
        offset: usize,
        id: ConstId,
    ) -> Result<(), Stop> {
        let (cx, layout) = (&self.module.cx, &self.module.layout);
        let ty = cx[id].ty;
        let range = offset..offset + layout.store_size(ty) as usize;
        match (&cx[id].kind, &cx[ty]) {
            (ConstKind::Zero, _) => bytes.fill(range, Cell::int(0)),
            (ConstKind::Undef, _) => bytes.fill(range, Cell::undef(8)),
            _ if is_all_poison(cx, id) => bytes.fill(range, Cell::POISON),
            (ConstKind::Bytes(data), _) => bytes.put_plain(offset, data),
            (ConstKind::Aggregate(parts), &Type::Array { element, .. }) => {
                let stride = layout.alloc_size(element) as usize;
                for (index, &part) in parts.iter().enumerate() {
                    self.write_constant(bytes, offset + index * stride, part)?;
                }
            }
            (ConstKind::Aggregate(parts), Type::Struct(_)) => {
                for (&part, &at) in parts.iter().zip(&layout.struct_layout(ty).offsets) {
                    self.write_constant(bytes, offset + at as usize, part)?;
                }
            }
            _ => {
                let cells = self.constant(id)?;
                self.encode(&*self.program.shape(ty)?, &cells, bytes, offset)?;
            }
        }
        Ok(())
    }

    /// The address of a global.
    pub fn global(&mut self, id: GlobalId) -> Result<Cell, Stop> {
        match &self.module[id].kind {
            GlobalKind::Alias(alias) => Ok(self.constant(alias.target)?[0]),
            GlobalKind::IFunc(_) => Err(Stop::unsupported("ifunc")),
            _ => Ok(self.memory.start_of(self.globals[id])),
        }
    }

    pub fn constant(&mut self, id: ConstId) -> Result<Cells, Stop> {
        let constant = &self.module.cx[id];
        let count = self.program.cell_count(constant.ty)?;
        let mut cells = Cells::new();
        match &constant.kind {
            ConstKind::Int(bits) | ConstKind::Float(bits) => match bits.to_u64() {
                Some(word) if count == 1 => cells.push(Cell::int(word)),
                _ => Lane::known(bits.clone()).push_cells(&mut cells),
            },
            ConstKind::Zero => cells.resize(count, Cell::int(0)),
            ConstKind::Poison => cells.resize(count, Cell::POISON),
            ConstKind::Undef => {
                self.has_undef_constant = true;
                cells.extend(self.program.shape(constant.ty)?.cell_widths().map(Cell::undef));
            }
            ConstKind::Aggregate(parts) => {
                for &part in parts {
                    cells.extend(self.constant(part)?);
                }
            }
            ConstKind::Bytes(data) => cells.extend(data.iter().map(|&byte| Cell::int(byte.into()))),
            &ConstKind::Splat(part) => {
                cells.extend(self.constant(part)?.iter().copied().cycle().take(count))
            }
            &ConstKind::Global(id) | &ConstKind::DsoLocalEquivalent(id) | &ConstKind::NoCfi(id) => {
                cells.push(self.global(id)?);
            }
            &ConstKind::BlockAddress(function, block) => {
                let unknown =
                    if self.role.is_source() { low_bits(self.program.pointer_bits) } else { 0 };
                cells.push(Cell::chosen(label_address(function, block), unknown));
            }
            ConstKind::Expr(expr) => {
                let mut operands: SmallVec<[Typed; 3]> = SmallVec::new();
                for &operand in &expr.operands {
                    operands.push(Typed {
                        ty: self.module.cx[operand].ty,
                        cells: self.constant(operand)?,
                    });
                }
                cells = self.compute(&expr.op, expr.flags, constant.ty, &operands)?;
            }
            ConstKind::Metadata(_) => {}
            ConstKind::PtrAuth(_) => return Err(Stop::unsupported("ptrauth constants")),
            ConstKind::InlineAsm(_) => return Err(Stop::unsupported("inline assembly")),
        }
        Ok(cells)
    }

    /// The functions in `llvm.global_ctors` or `llvm.global_dtors`, by rising priority.
    pub fn listed_functions(&mut self, list: &str) -> Result<Vec<Cell>, Stop> {
        let (module, cx) = (self.module, &self.module.cx);
        let init = module.find(list).and_then(|id| module[id].as_variable()?.init);
        let mut entries = Vec::new();
        for &entry in init.map_or(&[][..], |init| cx[init].children()) {
            if let [priority, function, ..] = self.constant(entry)?[..] {
                entries.extend((function.bits != 0).then_some((priority.bits, function)));
            }
        }
        entries.sort_by_key(|&(priority, _)| priority);
        Ok(entries.into_iter().map(|(_, function)| function).collect())
    }
}

//! Inserts a run of instructions at one place.

use crate::{
    Access, Align, BlockId, Body, Context, Flags, Inst, InstId, MdId, MdKind, Op, TypeId, Value,
};

pub struct Builder<'a> {
    pub cx: &'a Context,
    pub body: &'a mut Body,
    block: BlockId,
    index: usize,
    /// The debug location that new instructions get.
    location: Option<MdId>,
}

impl<'a> Builder<'a> {
    pub fn at_end(cx: &'a Context, body: &'a mut Body, block: BlockId) -> Self {
        let index = body[block].insts().len();
        Self { cx, body, block, index, location: None }
    }

    pub fn at_entry(cx: &'a Context, body: &'a mut Body) -> Self {
        let block = body.entry();
        Self { cx, body, block, index: 0, location: None }
    }

    /// New instructions take the debug location of `anchor`.
    pub fn before(cx: &'a Context, body: &'a mut Body, anchor: InstId) -> Self {
        let (block, index) = body.locate(anchor);
        let location = body[anchor].metadata.get(MdKind::Dbg);
        Self { cx, body, block, index, location }
    }

    pub fn insert(&mut self, mut inst: Inst) -> InstId {
        if let Some(location) = self.location {
            inst.metadata.set(MdKind::Dbg, location);
        }
        let id = self.body.create_inst(inst);
        self.body.place_inst(self.block, self.index, id);
        self.index += 1;
        id
    }

    /// An `alloca` in address space 0.
    pub fn alloca(&mut self, ty: TypeId, align: Align) -> Value {
        self.insert(Inst::new(Op::Alloca { ty, align }, TypeId::PTR, [])).into()
    }

    pub fn load(&mut self, ty: TypeId, pointer: Value, align: Align) -> Value {
        self.insert(Inst::new(Op::Load(Access::plain(align)), ty, [pointer])).into()
    }

    pub fn store(&mut self, value: Value, pointer: Value, align: Align) -> InstId {
        self.insert(Inst::new(Op::Store(Access::plain(align)), TypeId::VOID, [value, pointer]))
    }

    /// `pointer` moved by `bytes`; itself if that is zero.
    pub fn offset(&mut self, pointer: Value, bytes: i64, flags: Flags) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let (ty, offset) = (self.body.type_of(self.cx, pointer), self.cx.int(TypeId::I64, bytes));
        self.insert(Inst::new(Op::Gep(TypeId::I8), ty, [pointer, offset.into()]).with_flags(flags))
            .into()
    }
}

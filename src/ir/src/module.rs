//! A module: globals, metadata and the target description.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use bstr::BStr;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::{
    Body, ConstId, ConstKind, Context, DataLayout, Dialect, Function, Global, GlobalId, Intrinsic,
    MdId, MdNode, Metadata, Symbol, Threads, Value,
};

/// Cloning shares every global with the original; `module[id]`, used mutably, unshares that one.
/// Ids stay valid in a clone, and are not reused after a removal.
#[derive(Clone, Debug)]
pub struct Module {
    pub cx: Context,
    pub dialect: Dialect,
    pub layout: DataLayout,
    pub triple: Option<Symbol>,
    pub source_filename: Option<Symbol>,
    /// The lines of `module asm`.
    pub assembly: Vec<Symbol>,
    /// The entries of a ThinLTO summary (`^0 = ...`), as written.
    pub summary: Vec<Symbol>,
    globals: PrimaryMap<GlobalId, Option<Arc<Global>>>,
    /// The order of definition. Removed globals stay listed, and are skipped.
    order: Vec<GlobalId>,
    by_name: Arc<FxHashMap<Symbol, GlobalId>>,
    metadata: Arc<Metadata>,
}

impl Module {
    /// An empty module with the default data layout.
    pub fn new(cx: Context, dialect: Dialect) -> Self {
        Self {
            layout: DataLayout::new(&cx),
            cx,
            dialect,
            triple: None,
            source_filename: None,
            assembly: Vec::new(),
            summary: Vec::new(),
            globals: PrimaryMap::new(),
            order: Vec::new(),
            by_name: Arc::default(),
            metadata: Arc::default(),
        }
    }

    /// Adds `global` under `name`, or under `name.N` if that is taken.
    pub fn add(&mut self, name: &str, global: Global) -> GlobalId {
        let id = self.reserve();
        self.define(id, Some(self.cx.symbol(name)), global);
        id
    }

    /// An id that constants can name before [`Module::define`] fills it.
    pub fn reserve(&mut self) -> GlobalId {
        self.globals.push(None)
    }

    pub fn define(&mut self, id: GlobalId, name: Option<Symbol>, mut global: Global) {
        debug_assert!(self.globals[id].is_none());
        global.name = None;
        self.globals[id] = Some(Arc::new(global));
        self.order.push(id);
        self.rename(id, name);
    }

    /// Puts `global` in the place of `id`, under the same name. The old one is not copied first.
    pub fn replace(&mut self, id: GlobalId, mut global: Global) {
        (global.name, global.intrinsic) = (self[id].name, self[id].intrinsic);
        self.globals[id] = Some(Arc::new(global));
    }

    /// Names the global `name`, or `name.N` if that is taken. `None` makes it numbered.
    pub fn rename(&mut self, id: GlobalId, name: Option<Symbol>) {
        let (cx, old) = (self.cx.clone(), self[id].name);
        let by_name = Arc::make_mut(&mut self.by_name);
        old.and_then(|old| by_name.remove(&old));
        let name = name.map(|wanted| {
            let suffixed = (id.as_u32()..).map(|n| cx.symbol(format!("{}.{n}", &cx[wanted])));
            let mut candidates = [wanted].into_iter().chain(suffixed);
            candidates.find(|name| !by_name.contains_key(name)).expect("names are endless")
        });
        by_name.extend(name.map(|name| (name, id)));
        let global = &mut self[id];
        global.name = name;
        global.intrinsic =
            global.as_function().and(name).and_then(|name| Intrinsic::from_name(&cx[name]));
    }

    /// Removes a global. Only metadata and debug records may still name it; it is printed there
    /// as `null` or `poison`.
    pub fn remove(&mut self, id: GlobalId) {
        if let Some(name) = self.globals[id].take().and_then(|global| global.name) {
            Arc::make_mut(&mut self.by_name).remove(&name);
        }
    }

    /// `None` if the global was removed.
    #[inline]
    pub fn get(&self, id: GlobalId) -> Option<&Global> {
        self.globals.get(id)?.as_deref()
    }

    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.by_name.get(&self.cx.symbol(name)).copied()
    }

    /// The global's name, without the `@`; empty if it is numbered.
    pub fn name(&self, id: GlobalId) -> &BStr {
        self[id].name.map_or(BStr::new(""), |name| &self.cx[name])
    }

    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Global)> + Clone {
        self.order.iter().filter_map(|&id| Some((id, self.get(id)?)))
    }

    /// The ids of all globals, for a loop that edits the module.
    pub fn global_ids(&self) -> Vec<GlobalId> {
        self.globals().map(|(id, _)| id).collect()
    }

    /// One more than the largest global id, to size side tables.
    pub fn global_id_bound(&self) -> usize {
        self.globals.len()
    }

    /// Definitions and declarations.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Function)> + Clone {
        self.globals().filter_map(|(id, global)| Some((id, global.as_function()?)))
    }

    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Body)> + Clone {
        self.globals().filter_map(|(id, global)| Some((id, global.body()?)))
    }

    /// # Panics
    /// If `id` is not a function.
    #[inline]
    pub fn function(&self, id: GlobalId) -> &Function {
        self[id].as_function().expect("the global is a function")
    }

    /// # Panics
    /// If `id` is not a function.
    pub fn function_mut(&mut self, id: GlobalId) -> &mut Function {
        self[id].as_function_mut().expect("the global is a function")
    }

    /// # Panics
    /// If `id` is not a defined function.
    #[inline]
    pub fn body(&self, id: GlobalId) -> &Body {
        self[id].body().expect("the function is defined")
    }

    /// # Panics
    /// If `id` is not a defined function.
    pub fn body_mut(&mut self, id: GlobalId) -> &mut Body {
        self.function_mut(id).body.as_mut().expect("the function is defined")
    }

    /// Whether `id` has not been edited in either module since one was cloned from the other.
    pub fn shares_global(&self, other: &Self, id: GlobalId) -> bool {
        matches!((self.get(id), other.get(id)), (Some(a), Some(b)) if std::ptr::eq(a, b))
    }

    pub fn inst_count(&self) -> usize {
        self.bodies().map(|(_, body)| body.inst_count()).sum()
    }

    /// What `look` finds in each global, in their order. Threads share the work of a large module.
    pub fn survey<T: Send>(&self, look: impl Fn(&Global) -> T + Sync) -> Vec<(GlobalId, T)> {
        Threads::for_module(self).map(&self.global_ids(), |&id| (id, look(&self[id])))
    }

    /// Applies to the body of each function its edit. Threads share the work of a large module.
    ///
    /// # Panics
    /// If a function has no body.
    pub fn edit_bodies<E: Send>(
        &mut self,
        mut edits: FxHashMap<GlobalId, E>,
        apply: impl Fn(&mut Body, E) + Sync,
    ) {
        let threads = Threads::for_module(self);
        let jobs =
            self.globals.iter_mut().filter_map(|(id, global)| Some((global, edits.remove(&id)?)));
        threads.map(Vec::from_iter(jobs), |(global, edit)| {
            let function = global.as_mut().and_then(|it| Arc::make_mut(it).as_function_mut());
            apply(function.and_then(|it| it.body.as_mut()).expect("the function is defined"), edit);
        });
    }

    pub fn address_of(&self, id: GlobalId) -> ConstId {
        self.cx.constant(self.cx.ptr_type(self[id].addr_space), ConstKind::Global(id))
    }

    /// The global whose plain address `value` is.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        self.cx[value.as_const()?].as_global()
    }

    /// Exchanges, in all globals, each constant or part of one for which `replace` answers.
    /// Globals that use none stay shared with the module's copies.
    pub fn replace_constants(&mut self, mut replace: impl FnMut(ConstId) -> Option<ConstId>) {
        let cx = self.cx.clone();
        let mut map = |id| cx.map_constant(id, &mut replace);
        for id in self.global_ids() {
            if self[id].constants().any(|constant| map(constant) != constant) {
                self[id].map_constants(&mut map);
            }
        }
    }

    #[inline]
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Unshares the table of all nodes.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        Arc::make_mut(&mut self.metadata)
    }

    pub fn add_node(&mut self, node: MdNode) -> MdId {
        self.metadata_mut().nodes.push(node)
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;
    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        self.get(id).expect("the global exists")
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        Arc::make_mut(self.globals[id].as_mut().expect("the global exists"))
    }
}

impl Index<MdId> for Module {
    type Output = MdNode;
    #[inline]
    fn index(&self, id: MdId) -> &MdNode {
        &self.metadata.nodes[id]
    }
}

const _: () = {
    const fn assert_shareable<T: Send + Sync>() {}
    assert_shareable::<Module>();
};

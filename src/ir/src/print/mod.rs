//! The printer. It lays a module out as LLVM does, in the spelling of the module's dialect.
//!
//! Named structs, attribute groups and metadata nodes are numbered as they are first mentioned,
//! and only those that are mentioned are printed. So the text depends on the module alone, not on
//! its history, and printing what was read from it gives the same text.

mod attrs;
mod constants;
mod globals;
mod insts;
mod metadata;
mod names;
mod types;

use std::fmt;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use self::names::LocalNames;
use crate::{
    Attr, AttrSetId, Body, ConstId, Context, Dialect, GlobalId, InstId, MdId, Module, TypeId, Value,
};

const USUAL_BYTES_PER_INST: usize = 96;

/// `{}` prints the module as LLVM would. `{:#}` is for people: it writes function attributes where
/// they apply, instead of in groups at the end.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(if f.alternate() { Style::Readable } else { Style::Llvm }))
    }
}

impl Module {
    /// What `to_string` gives, without its copy of the text.
    pub fn to_text(&self) -> String {
        self.text(Style::Llvm)
    }

    fn text(&self, style: Style) -> String {
        let mut printer = Printer::new(self, style);
        printer.out.reserve(USUAL_BYTES_PER_INST * self.inst_count());
        // The header lists the structs that the rest turns out to use.
        printer.all_but_header();
        let mut text = printer.take();
        printer.header();
        let header = printer.take();
        // Each part starts its sections with a blank line.
        let needless = usize::from(header.is_empty() && !text.is_empty());
        text.replace_range(..needless, header.trim_start_matches('\n'));
        text
    }
}

impl Context {
    pub fn show_type(&self, ty: TypeId) -> String {
        Module::new(self.clone(), Dialect::default()).show(|printer| printer.ty(ty))
    }
}

/// Parts of a module as text, for messages and reports.
impl Module {
    /// The constant with its type.
    pub fn show_const(&self, constant: ConstId) -> String {
        self.show(|printer| printer.typed_constant(constant))
    }

    pub fn show_attr(&self, attr: &Attr) -> String {
        self.show(|printer| printer.attr(attr))
    }

    /// `@name`
    pub fn show_global(&self, id: GlobalId) -> String {
        self.show(|printer| printer.global_name(id))
    }

    /// The whole definition or declaration.
    pub fn show_definition(&self, id: GlobalId) -> String {
        self.show(|printer| printer.global(id))
    }

    /// The instruction on one line, without its debug location. It takes time for all of
    /// `function`, whose values it has to number.
    pub fn show_inst(&self, function: GlobalId, inst: InstId) -> String {
        let text = self.show_in(function, |printer, body| printer.inst(body, inst));
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// The value without its type: `%x`, `@g` or `7`.
    pub fn show_value(&self, function: GlobalId, value: Value) -> String {
        self.show_in(function, |printer, _| printer.value(value))
    }

    fn show(&self, print: impl FnOnce(&mut Printer)) -> String {
        let mut printer = Printer::new(self, Style::Excerpt);
        print(&mut printer);
        printer.take()
    }

    fn show_in(&self, function: GlobalId, print: impl FnOnce(&mut Printer, &Body)) -> String {
        self.show(|printer| {
            printer.locals.assign(&self.cx, self.body(function));
            print(printer, self.body(function));
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Llvm,
    /// Without attribute groups.
    Readable,
    /// Nothing follows that could define a group or a node, so these are written in place as far
    /// as that is short.
    Excerpt,
}

/// Gives things numbers in the order in which they are first mentioned.
struct Numbering<T> {
    numbers: FxHashMap<T, u32>,
    items: Vec<T>,
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { numbers: FxHashMap::default(), items: Vec::new() }
    }

    #[inline]
    fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }
}

struct Printer<'m> {
    module: &'m Module,
    cx: &'m Context,
    style: Style,
    out: Vec<u8>,
    structs: types::StructNames,
    groups: Numbering<AttrSetId>,
    nodes: Numbering<MdId>,
    /// The numbers of unnamed globals, gathered when the first is mentioned.
    global_numbers: FxHashMap<GlobalId, u32>,
    locals: LocalNames,
    /// The names inside the functions that a `blockaddress` mentions.
    foreign_locals: FxHashMap<GlobalId, LocalNames>,
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module, style: Style) -> Self {
        Self {
            module,
            cx: &module.cx,
            style,
            out: Vec::new(),
            structs: types::StructNames::default(),
            groups: Numbering::new(),
            nodes: Numbering::new(),
            global_numbers: FxHashMap::default(),
            locals: LocalNames::default(),
            foreign_locals: FxHashMap::default(),
        }
    }

    fn take(&mut self) -> String {
        // Only the text that is kept as written can be anything but ASCII.
        String::from_utf8(std::mem::take(&mut self.out))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// A keyword, with a space before it.
    #[inline]
    fn word(&mut self, word: impl Into<&'static str>) {
        self.out.push(b' ');
        self.text(word.into());
    }

    #[inline]
    fn number(&mut self, number: impl itoa::Integer) {
        self.text(itoa::Buffer::new().format(number));
    }

    fn symbol(&mut self, symbol: crate::Symbol) {
        self.out.extend_from_slice(&self.cx[symbol]);
    }

    #[inline]
    fn joined<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(separator);
            }
            print(self, item);
        }
    }

    /// The items between `open` and `close`, separated by commas.
    #[inline]
    fn list<T>(
        &mut self,
        (open, close): (&str, &str),
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) {
        self.text(open);
        self.joined(", ", items, print);
        self.text(close);
    }

    /// The names of the flags that are set, in lower case.
    fn flag_names<F: bitflags::Flags>(&mut self, separator: &str, flags: F) {
        self.joined(separator, flags.iter_names(), |printer, (name, _)| {
            printer.out.extend(name.bytes().map(|byte| byte.to_ascii_lowercase()));
        });
    }

    /// Runs `print` after a blank line, which is taken back if nothing follows it.
    fn section(&mut self, print: impl FnOnce(&mut Self)) {
        self.out.push(b'\n');
        let start = self.out.len();
        print(self);
        if self.out.len() == start {
            self.out.pop();
        }
    }
}

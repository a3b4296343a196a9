//! A `main` that shows a miscompilation in native code, without irvet.
//!
//! A false attribute shows nowhere until something relies on it, so only changed behaviour gets a
//! driver. Drivers with plain arguments are drawn at random, and the oracle picks one whose source
//! run is defined and whose target run prints something else. The oracle also sees what no output
//! shows, and varies the globals' contents, so each pick is then run as a whole program.

use std::fmt::Write;
use std::io;

use fastrand::Rng;
use irvet_interp::{Limits, Process, run_main};
use irvet_ir::attr::MemoryEffects;
use irvet_ir::{AttrPosition, GlobalId, GlobalKind, Module, Reader, Type, TypeId};
use irvet_refine::{Checker, Class, Options};

use crate::fault::{Miscompilation, is_changed_behaviour};

const ATTEMPTS: u64 = 48;
/// A module that was not minimized is too large to be worth the attempts.
const MOST_INSTRUCTIONS: usize = 100;
const LIMITS: Limits = Limits { steps: 1_000_000, depth: 1000, memory: 16 << 20 };

const POINTERS: [&str; 3] = ["@driver.a", "@driver.b", "null"];
const CELLS: &str = "\
@driver.a = global [8 x i64] [i64 11, i64 12, i64 13, i64 14, i64 15, i64 16, i64 17, i64 18], align 64
@driver.b = global [8 x i64] [i64 21, i64 22, i64 23, i64 24, i64 25, i64 26, i64 27, i64 28], align 64
";

/// The oracle compares the calls of a function that it knows nothing about.
const SHOW_TO_ORACLE: &str =
    "declare void @driver.show(i64) nounwind willreturn memory(inaccessiblemem: readwrite)\n";
/// A stub may be given poison, which would make the call of `printf` undefined.
const SHOW_NATIVELY: &str = r#"@driver.format = private constant [6 x i8] c"%lld \00"

declare i32 @printf(ptr, ...)

define void @driver.show(i64 %value) {
  %frozen = freeze i64 %value
  call i32 (ptr, ...) @printf(ptr @driver.format, i64 %frozen)
  ret void
}
"#;

pub(crate) fn find(
    checker: &mut Checker,
    source: &Module,
    wrong: &Miscompilation,
) -> Option<String> {
    let is_visible = is_changed_behaviour(&wrong.counterexample)
        && wrong.counterexample.class == Class::Definite;
    let is_fit = source.find("main").is_none() && source.inst_count() <= MOST_INSTRUCTIONS;
    if !is_visible || !is_fit || has_bundle_on_call(source) {
        return None;
    }
    let options = Options { function: Some("main".into()), runs: 1, ..Options::quick() };
    (0..ATTEMPTS).find_map(|attempt| {
        let driver = Driver::draw(source, attempt)?;
        let reader = Reader { dialect: Some(source.dialect), ..Reader::default() };
        let both = |show| {
            let linked = |module| Some(reader.read(driver.linked_with(module, show)).ok()?.0);
            linked(source).zip(linked(&wrong.target))
        };
        let (before, after) = both(SHOW_TO_ORACLE)?;
        checker.check(&before, &after, &options).counterexample.filter(is_changed_behaviour)?;
        let (before, after) = both(SHOW_NATIVELY)?;
        (printed_by(&before)? != printed_by(&after)?)
            .then(|| format!("{CELLS}{SHOW_NATIVELY}\n{}{}", driver.imports, driver.definitions))
    })
}

/// LLVM's code generator stops at an operand bundle that it does not know, unless it is an assumption.
fn has_bundle_on_call(module: &Module) -> bool {
    module.bodies().any(|(function, body)| {
        body.insts().any(|(_, inst)| {
            let is_assume = |callee| module.show_value(function, callee).ends_with("@llvm.assume");
            inst.bundles().next().is_some() && !inst.callee().is_some_and(is_assume)
        })
    })
}

/// `None` unless the program runs to its end.
fn printed_by(program: &Module) -> Option<Vec<u8>> {
    let (args, mut printed) = ([b"driver".to_vec()], Vec::new());
    let (stdin, stderr) = (&mut io::empty(), &mut io::sink());
    let process = Process { args: &args, stdin, stdout: &mut printed, stderr, limits: LIMITS };
    run_main(program, process).ok().filter(|&status| status == 0)?;
    Some(printed)
}

struct Driver<'m> {
    module: &'m Module,
    rng: Rng,
    /// Declares what the module defines.
    imports: String,
    /// Defines what the module declares, and `main`.
    definitions: String,
    /// The names of the module's globals that `definitions` has.
    supplied: Vec<String>,
    values: u32,
}

impl<'m> Driver<'m> {
    fn draw(module: &'m Module, seed: u64) -> Option<Self> {
        let (imports, definitions, supplied) = Default::default();
        let mut driver =
            Self { module, rng: Rng::with_seed(seed), imports, definitions, supplied, values: 0 };
        let (mut entries, mut variables) = (Vec::new(), Vec::new());
        for (id, global) in module.globals().filter(|(_, global)| !global.linkage.is_local()) {
            let (name, ty) = (module.show_global(id), module.cx.show_type(global.value_type()));
            match &global.kind {
                _ if name.starts_with("@llvm.")
                    || irvet_interp::is_library_name(module.name(id)) => {}
                GlobalKind::Function(_) if global.is_declaration() => driver.stub(id)?,
                GlobalKind::Function(_) => {
                    _ = writeln!(
                        driver.imports,
                        "declare {}\n",
                        driver.call_text(id, |_| String::new())?
                    );
                    entries.push(id);
                }
                GlobalKind::Variable(_) if global.is_declaration() => {
                    let contents = driver.constant(global.value_type());
                    _ = writeln!(driver.definitions, "{name} = global {ty}{contents}, align 64\n");
                    driver.supplied.push(name);
                    variables.push(id);
                }
                GlobalKind::Variable(_) => {
                    _ = writeln!(driver.imports, "{name} = external global {ty}\n");
                    variables.push(id);
                }
                _ => {}
            }
        }
        driver.main(&entries, &variables)?;
        Some(driver)
    }

    /// One module that stands for `module` and the driver linked together.
    fn linked_with(&self, module: &Module, show: &str) -> String {
        let text = format!("{module:#}");
        let defines = |line: &str, name: &String| {
            line.starts_with(&format!("{name} = "))
                || (line.starts_with("declare ") && line.contains(&format!(" {name}(")))
        };
        let lines: Vec<&str> = text
            .lines()
            .filter(|line| !self.supplied.iter().any(|name| defines(line, name)))
            .collect();
        format!("{}\n{CELLS}{show}{}", lines.join("\n"), self.definitions)
    }

    /// Defines a declared function: it shows its arguments if it may, and returns a constant.
    fn stub(&mut self, id: GlobalId) -> Option<()> {
        let (module, name) = (self.module, self.module.show_global(id));
        let signature = module.cx.signature(module.function(id).ty);
        let header = self.call_text(id, |index| format!(" %arg{index}"))?;
        _ = writeln!(self.definitions, "define {header} {{");
        if module.cx[module.function(id).attrs.get(AttrPosition::Function)].memory()
            == MemoryEffects::ANY
        {
            self.show(&(1000 + self.supplied.len()).to_string(), TypeId::I64);
            signature
                .params
                .iter()
                .enumerate()
                .for_each(|(index, &ty)| self.show(&format!("%arg{index}"), ty));
        }
        let result = if signature.ret == TypeId::VOID {
            String::new()
        } else {
            self.constant(signature.ret)
        };
        _ = writeln!(
            self.definitions,
            "  ret {}{result}\n}}\n",
            module.cx.show_type(signature.ret)
        );
        self.supplied.push(name);
        Some(())
    }

    /// Calls up to three functions, and shows their results and the memory in reach.
    fn main(&mut self, entries: &[GlobalId], variables: &[GlobalId]) -> Option<()> {
        let module = self.module;
        self.definitions += "define i32 @main() {\n";
        for _ in 0..self.rng.u32(1..=3) {
            let entry = *self.rng.choice(entries)?;
            let signature = module.cx.signature(module.function(entry).ty);
            let args: Vec<String> = signature.params.iter().map(|&ty| self.constant(ty)).collect();
            let call = format!("call {}", self.call_text(entry, |index| args[index].clone())?);
            if signature.ret == TypeId::VOID {
                _ = writeln!(self.definitions, "  {call}");
            } else {
                let result = self.value(&call);
                self.show(&result, signature.ret);
            }
        }
        let named = variables.iter().map(|&id| (module.show_global(id), module[id].value_type()));
        for (name, ty) in
            named.chain(POINTERS[..2].iter().map(|&cell| (cell.to_owned(), TypeId::I64)))
        {
            let contents =
                self.value(&format!("load {}, ptr {name}, align 1", module.cx.show_type(ty)));
            self.show(&contents, ty);
        }
        self.definitions += "  ret i32 0\n}\n";
        Some(())
    }

    /// `i8 @f(i1 OPERAND)`, with the attributes that decide how values are passed. `None` for a
    /// function that cannot be called so plainly.
    fn call_text(&self, id: GlobalId, operand: impl Fn(usize) -> String) -> Option<String> {
        let (module, function) = (self.module, self.module.function(id));
        let signature = module.cx.signature(function.ty);
        let abi = |position| {
            let attrs =
                module.cx[function.attrs.get(position)].iter().filter(|attr| attr.kind.is_abi());
            attrs.map(|attr| format!(" {}", module.show_attr(attr))).collect::<String>()
        };
        let param = |(index, &ty): (usize, &TypeId)| {
            format!(
                "{}{}{}",
                module.cx.show_type(ty),
                abi(AttrPosition::Param(index as u32)),
                operand(index)
            )
        };
        let params: Vec<String> = signature.params.iter().enumerate().map(param).collect();
        let text = format!(
            "{} {} {}({})",
            abi(AttrPosition::Return),
            module.cx.show_type(signature.ret),
            module.show_global(id),
            params.join(", ")
        );
        (!signature.variadic && function.conv == Default::default())
            .then(|| text.trim_start().to_owned())
    }

    /// A space, and a constant of type `ty`.
    fn constant(&mut self, ty: TypeId) -> String {
        let choices: &[&str] = match self.module.cx[ty] {
            Type::Int(1) => &["false", "true"],
            Type::Int(_) => &["0", "1", "2", "-1", "7", "100"],
            Type::Float(_) => &["0.0", "1.0", "-2.5"],
            Type::Ptr(_) => &POINTERS,
            _ => &["zeroinitializer"],
        };
        format!(" {}", choices[self.rng.usize(..choices.len())])
    }

    /// Prints a number, or which of the driver's pointers a pointer is.
    fn show(&mut self, value: &str, ty: TypeId) {
        let name = self.module.cx.show_type(ty);
        let number = match self.module.cx[ty] {
            Type::Int(64) => value.to_owned(),
            Type::Int(bits) => self.value(&format!(
                "{} {name} {value} to i64",
                if bits < 64 { "zext" } else { "trunc" }
            )),
            Type::Float(_) => self.value(&format!("fptosi {name} {value} to i64")),
            Type::Ptr(_) => {
                for pointer in POINTERS {
                    let is_same = self.value(&format!("icmp eq ptr {value}, {pointer}"));
                    self.show(&is_same, TypeId::I1);
                }
                return;
            }
            _ => return,
        };
        _ = writeln!(self.definitions, "  call void @driver.show(i64 {number})");
    }

    fn value(&mut self, instruction: &str) -> String {
        self.values += 1;
        _ = writeln!(self.definitions, "  %v{} = {instruction}", self.values);
        format!("%v{}", self.values)
    }
}

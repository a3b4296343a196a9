//! Plants attributes that are false by construction, and counts how many the oracle catches.
//!
//! Each case is a function with one act that an attribute forbids. The act sits behind a random
//! guard, at a random depth of calls, and reaches its pointer by a random route. The attribute
//! goes on the function or on a call of it. As a control, the same attribute must pass when the
//! act is left out.

use irvet_refine::{Checker, Options, Verdict};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::read_pair;

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Function,
    /// The parameter `%p`, or `%v` for a number.
    Param,
    Return,
}

/// An attribute, and code that breaks it.
struct Plant {
    attr: &'static str,
    position: Position,
    /// The type of `%v` and of the result, with a value of it that the attribute admits.
    value: (&'static str, &'static str),
    /// Code for the guarded block. It may use `%q`, a copy of `%p`.
    act: &'static str,
    /// What that block passes or returns in place of the admitted value.
    breach: &'static str,
}

const fn by_act(attr: &'static str, position: Position, act: &'static str) -> Plant {
    Plant { attr, position, value: ("i32", "0"), act, breach: "0" }
}

const fn by_value(
    attr: &'static str,
    position: Position,
    value: (&'static str, &'static str),
    breach: &'static str,
) -> Plant {
    Plant { attr, position, value, act: "", breach }
}

const WRITE: &str = "store i8 7, ptr %q";
const LEAK_READ: &str =
    "%t = load volatile i8, ptr @flag\n%u = load i8, ptr %q\nstore i8 %u, ptr @seen";
const SPIN: &str = "br label %spin\nspin:\n%n = phi i8 [0, %act], [%m, %spin]\n%m = add i8 %n, 2\n%odd = trunc i8 %m to i1\nbr i1 %odd, label %out, label %spin\nout:";
const TABLE: (&str, &str) = ("ptr", "@table");
const INSIDE_TABLE: &str = "getelementptr (i8, ptr @table, i64 12)";

fn plants() -> Vec<Plant> {
    use Position::*;
    let mut plants = vec![
        by_act("nounwind", Function, "call void @throws()"),
        by_act("willreturn", Function, "call void @exits()"),
        by_act("willreturn", Function, SPIN),
        by_act("nosync", Function, "%t = load atomic i8, ptr @flag acquire, align 1"),
        by_act("nosync", Function, "store volatile i8 1, ptr @flag"),
        by_act("nofree", Function, "call void @free(ptr %q)"),
        by_act("nofree", Function, "call void @returns(ptr %q)"),
        by_act("norecurse", Function, "call void @calls_back()"),
        by_act("memory(read)", Function, WRITE),
        by_act("memory(readwrite, argmem: read)", Function, WRITE),
        by_act("memory(read, argmem: readwrite)", Function, "store i8 1, ptr @seen"),
        by_act("memory(readwrite, argmem: write)", Function, LEAK_READ),
        by_act(
            "memory(readwrite, inaccessiblemem: read)",
            Function,
            "call void @returns(ptr null)",
        ),
        by_act("readonly", Param, WRITE),
        by_act("readonly", Param, "call void @returns(ptr %q)"),
        by_act("readnone", Param, LEAK_READ),
        by_act("writeonly", Param, LEAK_READ),
        by_act("nofree", Param, "call void @free(ptr %q)"),
        by_act("noalias", Param, "store i8 1, ptr %q\n%t = load i8, ptr %other"),
        by_act("captures(none)", Param, "store ptr %q, ptr @kept"),
        by_act("captures(none)", Param, "call void @returns(ptr %q)"),
        by_act(
            "captures(address_is_null)",
            Param,
            "%t = ptrtoint ptr %q to i64\nstore i64 %t, ptr @kept",
        ),
        by_act(
            "captures(provenance)",
            Param,
            "%t = icmp eq ptr %q, %other\n%u = zext i1 %t to i8\nstore i8 %u, ptr @seen",
        ),
        by_act("captures(address, read_provenance)", Param, "store ptr %q, ptr @kept"),
        by_act("dead_on_return", Param, WRITE),
        by_act("dead_on_unwind", Param, "store i8 7, ptr %q\ncall void @throws()"),
        by_value("noalias", Return, ("ptr", "null"), "@table"),
    ];
    for position in [Param, Return] {
        plants.extend([
            by_value("nonnull", position, TABLE, "null"),
            by_value("align 8", position, TABLE, INSIDE_TABLE),
            by_value("dereferenceable(8)", position, TABLE, INSIDE_TABLE),
            by_value("dereferenceable_or_null(8)", position, TABLE, INSIDE_TABLE),
            by_value("noundef", position, ("i32", "3"), "poison"),
            by_value("range(i32 -2, 9)", position, ("i32", "8"), "9"),
            by_value("nofpclass(nzero)", position, ("float", "0.0"), "-0.0"),
        ]);
    }
    plants.extend([
        by_value("returned", Param, ("i32", "5"), "6"),
        by_value("writable dereferenceable(4)", Param, TABLE, "@fixed"),
        by_value("initializes((0, 1))", Param, ("ptr", "@table"), "@table"),
        by_value("noreturn", Function, ("i32", "0"), "0"),
    ]);
    plants
}

/// Code that computes `%go`, which is true for some inputs only.
fn guard(rng: &mut TestRng) -> String {
    let (k, small) = (rng.next_u32() as i32 >> (rng.next_u32() % 28), rng.next_u32() % 200);
    match rng.next_u32() % 8 {
        0 => format!("%go = icmp eq i32 %x, {k}"),
        1 => format!("%g = add i32 %x, {k}\n%go = icmp ult i32 %g, {}", small + 1),
        2 => format!("%g = and i32 %x, 255\n%go = icmp eq i32 %g, {small}"),
        3 => format!("%g = load i32, ptr %other\n%go = icmp eq i32 %g, {k}"),
        4 => format!("%g = load i32, ptr @level\n%go = icmp eq i32 %g, {k}"),
        5 => format!("%g = call i32 @pure(i32 %x)\n%go = icmp eq i32 %g, {k}"),
        6 => {
            format!("%g = icmp sgt i32 %x, {k}\n%h = icmp eq i32 %y, {small}\n%go = and i1 %g, %h")
        }
        _ => format!("%g = xor i32 %x, {k}\n%h = mul i32 %y, 3\n%go = icmp eq i32 %g, %h"),
    }
}

/// Code that makes `%q` a copy of `%p`.
fn route(rng: &mut TestRng) -> &'static str {
    match rng.next_u32() % 4 {
        0 => "%q = getelementptr i8, ptr %p, i64 0",
        1 => "%slot = alloca ptr\nstore ptr %p, ptr %slot\n%q = load ptr, ptr %slot",
        2 => "%q = select i1 %go, ptr %p, ptr %other",
        _ => "%q = call ptr @same(ptr %p)",
    }
}

struct Case {
    guard: String,
    route: &'static str,
    is_nested: bool,
    is_on_call: bool,
}

impl Case {
    /// `attr` is empty for the source.
    fn module(&self, plant: &Plant, attr: &str, is_broken: bool) -> String {
        let Plant { value: (ty, admitted), position, .. } = *plant;
        let (act, breach) = if is_broken { (plant.act, plant.breach) } else { ("", admitted) };
        let is_on_value = plant.act.is_empty() && position == Position::Param;
        let at = |wanted: bool, is_call: bool| {
            if wanted && is_call == self.is_on_call { attr } else { "" }
        };
        let header = |is_call| {
            let (on_p, on_v) = (
                at(position == Position::Param && !is_on_value, is_call),
                at(is_on_value, is_call),
            );
            let (on_result, on_function) = (
                at(position == Position::Return, is_call),
                at(position == Position::Function, is_call),
            );
            format!(
                "{on_result} {ty} @claimed(ptr {on_p} %p, ptr %other, i1 %go, {ty} {on_v} %v) {on_function}"
            )
        };
        let code = format!(
            "{}\nbr i1 %go, label %act, label %done\nact:\n{act}\nbr label %done\ndone:",
            self.route
        );
        let (inner, body) = match self.is_nested {
            true => (code.as_str(), "call void @inner(ptr %p, ptr %other, i1 %go)"),
            false => ("", code.as_str()),
        };
        let select = |on_go: &str| format!("select i1 %go, {ty} {on_go}, {ty} {admitted}");
        let (passed, ending) = match plant.attr.split(['(', ' ']).next() {
            Some("returned") => (select(admitted), format!("%r = {}\nret {ty} %r", select(breach))),
            Some("noreturn") => (
                select(admitted),
                format!(
                    "%leaves = and i1 %go, {is_broken}\nbr i1 %leaves, label %back, label %stay\nback:\nret i32 0\nstay:\ncall void @exits()\nunreachable"
                ),
            ),
            Some("initializes") => (
                select(admitted),
                format!(
                    "%skips = and i1 %go, {is_broken}\n%to = select i1 %skips, ptr @seen, ptr %v\nstore i8 1, ptr %to\nret ptr null"
                ),
            ),
            _ if position == Position::Return => {
                (select(admitted), format!("%r = {}\nret {ty} %r", select(breach)))
            }
            _ => (select(breach), format!("ret {ty} %v")),
        };
        format!(
            "@table = global [16 x i8] zeroinitializer, align 8
             @fixed = constant i32 1
             @flag = global i8 0
             @seen = global i8 0
             @level = global i32 0
             @kept = global ptr null
             declare void @free(ptr)
             declare void @throws() willreturn memory(inaccessiblemem: readwrite)
             declare void @exits() nounwind memory(inaccessiblemem: readwrite)
             declare void @returns(ptr) nounwind willreturn nocallback
             declare void @calls_back() nounwind willreturn
             declare i32 @pure(i32) nounwind willreturn memory(none)
             define internal ptr @same(ptr %p) {{ ret ptr %p }}
             define internal void @inner(ptr %p, ptr %other, i1 %go) {{\n{inner}\nret void }}
             define internal {} {{\n{body}\n{ending} }}
             define {ty} @entry(ptr %p, ptr %other, i32 %x, i32 %y) {{
               {}
               %v = {passed}
               %r = call {}
               ret {ty} %r
             }}",
            header(false),
            self.guard,
            header(true),
        )
    }

    fn verdict(&self, plant: &Plant, is_broken: bool) -> Verdict {
        let (source, target) = read_pair(
            &self.module(plant, "", is_broken),
            &self.module(plant, plant.attr, is_broken),
        );
        let runs = if is_broken { Options::default().runs } else { 100 };
        Checker::new()
            .check(&source, &target, &Options { runs, shrink: false, ..Options::default() })
            .verdict()
    }
}

#[test]
fn nine_in_ten_false_attributes_are_caught_and_no_true_one_is() {
    const CASES: usize = 500;
    let (plants, mut rng) = (plants(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let mut caught = vec![0; plants.len()];
    for (index, plant) in plants.iter().enumerate().cycle().take(CASES) {
        let (is_nested, is_on_call) = (rng.next_u32() % 2 == 0, rng.next_u32() % 2 == 0);
        let case = Case { guard: guard(&mut rng), route: route(&mut rng), is_nested, is_on_call };
        assert_eq!(
            case.verdict(plant, false),
            Verdict::NoneFound,
            "{}",
            case.module(plant, plant.attr, false)
        );
        match case.verdict(plant, true) {
            Verdict::Counterexample => caught[index] += 1,
            _ => println!(
                "missed: {} by `{}` behind `{}`",
                plant.attr,
                plant.act,
                case.guard.replace('\n', "; ")
            ),
        }
    }
    let total: usize = caught.iter().sum();
    println!("caught {total} of {CASES}");
    assert!(10 * total >= 9 * CASES);
    let never: Vec<&str> = plants
        .iter()
        .zip(caught)
        .filter(|(_, count)| *count == 0)
        .map(|(plant, _)| plant.attr)
        .collect();
    assert_eq!(never, [""; 0]);
}

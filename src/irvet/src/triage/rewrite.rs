//! The most telling thing that a pass did to a minimized source.

use irvet_ir::{Body, ConstKind, Inst, Module, Op, Value};

/// Says how many of some construct an instruction has.
type Counter = fn(&Module, &Body, &Inst) -> usize;

enum Trend {
    More,
    Fewer,
}

/// The first row that applies names the rewrite. Later ones are often mere consequences.
const REWRITES: &[(&str, Trend, Counter)] = &[
    ("new stack object", Trend::More, |_, _, inst| matches!(inst.op, Op::Alloca { .. }).into()),
    ("new load", Trend::More, |_, _, inst| matches!(inst.op, Op::Load(_)).into()),
    ("new unreachable", Trend::More, |_, _, inst| (inst.op == Op::Unreachable).into()),
    ("dropped result", Trend::More, |module, _, inst| {
        if inst.op == Op::Ret { undefined(module, &inst.operands) } else { 0 }
    }),
    ("dropped argument", Trend::More, |module, _, inst| undefined(module, inst.args())),
    ("folded load", Trend::Fewer, |_, _, inst| matches!(inst.op, Op::Load(_)).into()),
    ("deleted store", Trend::Fewer, |_, _, inst| matches!(inst.op, Op::Store(_)).into()),
    ("deleted call", Trend::Fewer, |_, _, inst| inst.op.call().is_some().into()),
    ("replaced parameter", Trend::Fewer, |_, _, inst| {
        inst.operands.iter().filter_map(|value| value.as_param()).count()
    }),
];

pub(super) fn rewrite(source: &Module, target: &Module) -> Option<&'static str> {
    let total = |module: &Module, count: Counter| -> usize {
        module
            .bodies()
            .flat_map(|(_, body)| body.insts().map(move |(_, inst)| count(module, body, inst)))
            .sum()
    };
    let applies = |(_, trend, count): &&(_, Trend, Counter)| match trend {
        Trend::More => total(target, *count) > total(source, *count),
        Trend::Fewer => total(target, *count) < total(source, *count),
    };
    REWRITES.iter().find(applies).map(|(name, ..)| *name)
}

fn undefined(module: &Module, values: &[Value]) -> usize {
    let constants = values.iter().filter_map(|value| value.as_const());
    constants
        .filter(|&id| matches!(module.cx[id].kind, ConstKind::Undef | ConstKind::Poison))
        .count()
}

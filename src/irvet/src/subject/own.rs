//! irvet's own passes.

use irvet_ir::Module;

use super::{Closure, Outcome, Subject, SubjectError};
use crate::Pipeline;
use crate::pipeline::Pass;

/// A pass with its options read.
type Runner = Box<dyn Fn(&mut Module, &mut Statistics)>;

/// Reads the text between a pass's angle brackets. `timed` asks the pass to measure itself.
type Builder = fn(options: &str, timed: bool) -> Result<Runner, String>;

const PASSES: &[(&str, Builder)] = &[
    ("attributor", attributor),
    ("objc-arc", |options, timed| arc(options, timed, irvet_arc::optimize)),
    ("objc-arc-contract", |options, timed| arc(options, timed, irvet_arc::contract)),
    ("objc-arc-expand", |options, timed| arc(options, timed, irvet_arc::expand)),
    ("verify", |options, _| without_options(options, |_, _| ())),
];

fn attributor(options: &str, timed: bool) -> Result<Runner, String> {
    let mut options =
        options.parse::<irvet_attributor::Options>().map_err(|why| why.to_string())?;
    options.timed = timed;
    Ok(Box::new(move |module, statistics| {
        let run = irvet_attributor::run(module, &options);
        statistics.counters.extend(run.counts());
        statistics.tables.extend(timed.then(|| run.to_string()));
    }))
}

fn arc(
    options: &str,
    timed: bool,
    pass: fn(&mut Module) -> irvet_arc::Statistics,
) -> Result<Runner, String> {
    without_options(options, move |module, statistics| {
        let run = pass(module);
        statistics.counters.extend(run.iter().map(|(rewrite, count)| (rewrite.name(), count)));
        statistics.tables.extend(timed.then(|| run.to_string()));
    })
}

fn without_options(
    options: &str,
    run: impl Fn(&mut Module, &mut Statistics) + 'static,
) -> Result<Runner, String> {
    if options.is_empty() { Ok(Box::new(run)) } else { Err("it takes no options".into()) }
}

/// What a campaign tests when it is given no pipeline: each pass by itself.
pub fn default_pipelines() -> Vec<Pipeline> {
    let names = PASSES.iter().map(|(name, _)| *name).filter(|&name| name != "verify");
    names.map(|name| name.parse().expect("a name is a pipeline")).collect()
}

/// What the passes did.
#[derive(Default)]
pub struct Statistics {
    /// How often each transformation fired. A name may be listed more than once.
    pub counters: Vec<(&'static str, u64)>,
    /// Each pass's own account, kept only by a timed [`Plan`].
    pub tables: Vec<String>,
}

/// A pipeline of irvet's own passes, ready to run.
pub struct Plan(Vec<Runner>);

impl Plan {
    pub fn new(pipeline: &Pipeline, timed: bool) -> Result<Self, SubjectError> {
        let build = |Pass { name, options, .. }: &Pass| {
            let Some((_, build)) = PASSES.iter().find(|(own, _)| own == name) else {
                let names: Vec<&str> = PASSES.iter().map(|(name, _)| *name).collect();
                return Err(format!(
                    "irvet has no pass `{name}`; it has {}. For LLVM's, add --llvm or --opt PATH",
                    names.join(", ")
                ));
            };
            build(options, timed).map_err(|why| format!("bad options for `{name}`: {why}"))
        };
        let runners = pipeline.passes().into_iter().map(build).collect::<Result<_, _>>();
        runners.map(Self).map_err(SubjectError::Refused)
    }

    pub fn run(&self, module: &mut Module, statistics: &mut Statistics) {
        self.0.iter().for_each(|run| run(module, statistics));
    }
}

#[derive(Default)]
pub(super) struct Own {
    /// Of the last call only, so that a caller who never asks does not pile them up.
    statistics: Statistics,
}

impl Subject for Own {
    fn optimize(&mut self, module: &Module, pipeline: &Pipeline) -> Result<Outcome, SubjectError> {
        Ok(self.optimize_all(std::slice::from_ref(module), pipeline)?.remove(0))
    }

    fn optimize_all(
        &mut self,
        modules: &[Module],
        pipeline: &Pipeline,
    ) -> Result<Vec<Outcome>, SubjectError> {
        let plan = Plan::new(pipeline, false)?;
        self.statistics.counters.clear();
        let mut passes = Closure(|module: &mut Module| plan.run(module, &mut self.statistics));
        Ok(modules.iter().map(|module| passes.run(module)).collect())
    }

    fn take_counters(&mut self) -> Vec<(&'static str, u64)> {
        std::mem::take(&mut self.statistics.counters)
    }
}

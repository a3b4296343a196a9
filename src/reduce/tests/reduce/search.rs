//! What the search promises, whatever the reductions are.

use std::fmt::Write;

use irvet_ir::Module;
use irvet_reduce::{Budget, Options, Passes, Size, Test, candidates, reduce};

use crate::read;

/// A chain of `functions` functions, each with `adds` additions of numbers that occur only once.
fn haystack(functions: usize, adds: usize) -> Module {
    let mut text = format!("declare i32 @f{functions}(i32)\n");
    for function in 0..functions {
        let next = function + 1;
        writeln!(text, "define i32 @f{function}(i32 %x) {{\n  %v0 = call i32 @f{next}(i32 %x)")
            .unwrap();
        for add in 0..adds {
            writeln!(
                text,
                "  %v{} = add nsw i32 %v{add}, {}",
                add + 1,
                100_000 + function * adds + add
            )
            .unwrap();
        }
        writeln!(text, "  ret i32 %v{adds}\n}}").unwrap();
    }
    read(&text)
}

/// Wants the additions of some numbers, and records what it is shown.
#[derive(Default)]
struct Needles {
    numbers: Vec<usize>,
    jobs: usize,
    tested: Vec<String>,
    bests: Vec<Module>,
    optimized: Option<Module>,
}

impl Needles {
    fn new(offsets: &[usize]) -> Self {
        Self {
            numbers: offsets.iter().map(|offset| 100_000 + offset).collect(),
            jobs: 1,
            ..Self::default()
        }
    }
}

impl Test for Needles {
    fn is_interesting(&mut self, candidate: &Module) -> bool {
        let text = candidate.to_string();
        let found = self.numbers.iter().all(|number| text.contains(&format!(", {number}\n")));
        self.tested.push(text);
        found
    }

    fn improved(&mut self, best: &Module) {
        self.bests.push(best.clone());
    }

    fn jobs(&self) -> usize {
        self.jobs
    }

    fn optimized(&mut self, _: &Module) -> Option<Module> {
        self.optimized.take()
    }
}

#[test]
fn one_needle_costs_tests_in_the_logarithm_of_the_size() {
    for needle in [0, 1234, 5000, 9999] {
        let reduced = reduce(haystack(100, 100), &mut Needles::new(&[needle]), &Options::default());
        assert_eq!(reduced.module.inst_count(), 2);
        assert!(reduced.tests <= 50, "{} tests for needle {needle}", reduced.tests);
    }
}

#[test]
fn a_common_fault_is_never_tested_on_much_of_a_large_module() {
    let mut largest = 0;
    let mut test = |candidate: &Module| {
        largest = largest.max(candidate.inst_count());
        candidate.to_string().contains("add nsw")
    };
    assert_eq!(reduce(haystack(100, 100), &mut test, &Options::default()).module.inst_count(), 2);
    assert!(largest < 500, "{largest} instructions");
}

#[test]
fn no_module_is_tested_twice_and_each_best_is_smaller() {
    let mut test = Needles::new(&[3, 47, 48, 90]);
    let reduced = reduce(haystack(10, 10), &mut test, &Options::default());
    assert!(test.bests.is_sorted_by(|a, b| Size::of(a) > Size::of(b)));
    assert_eq!(test.bests.last().unwrap().to_string(), reduced.module.to_string());
    test.tested.sort();
    test.tested.dedup();
    assert_eq!(test.tested.len() as u64, reduced.tests);
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    for tests in [None, Some(17)] {
        let options = Options { budget: Budget { tests, time: None }, ..Options::default() };
        let results = [1, 2, 7].map(|jobs| {
            let mut test = Needles { jobs, ..Needles::new(&[3, 47, 48, 90]) };
            let reduced = reduce(haystack(10, 10), &mut test, &options);
            (reduced.tests, test.bests.iter().map(Module::to_string).collect::<Vec<_>>())
        });
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

#[test]
fn a_budget_ends_the_search() {
    let budgets = [(Some(5), None, 5), (None, Some(std::time::Duration::ZERO), 0)];
    for (tests, time, expected) in budgets {
        let options = Options { budget: Budget { tests, time }, ..Options::default() };
        let reduced = reduce(haystack(10, 10), &mut Needles::new(&[42]), &options);
        assert_eq!((reduced.tests, reduced.is_minimal), (expected, false));
    }
}

#[test]
fn an_optimizers_result_is_taken_if_it_is_smaller() {
    for (adds, expected) in [(2, 4), (9, 7)] {
        let mut test = Needles { optimized: Some(haystack(1, adds)), ..Needles::new(&[0]) };
        let options =
            Options { passes: Passes::only(&["ir-passes"]).unwrap(), ..Options::default() };
        assert_eq!(reduce(haystack(1, 5), &mut test, &options).module.inst_count(), expected);
    }
}

#[test]
fn candidates_are_smaller() {
    let module = haystack(2, 3);
    let sizes: Vec<Size> = candidates(&module).map(|candidate| Size::of(&candidate)).collect();
    assert!(sizes.len() > 20 && sizes.iter().all(|&size| size < Size::of(&module)));
}

#[test]
fn an_unknown_pass_is_named() {
    assert_eq!(
        Passes::only(&["fuctions"]).unwrap_err().to_string(),
        "there is no reduction named `fuctions`"
    );
}

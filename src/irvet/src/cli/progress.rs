//! Progress on standard error: a bar on a terminal, and an occasional line elsewhere.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

const LINE_INTERVAL: Duration = Duration::from_secs(15);
const BAR_INTERVAL: Duration = Duration::from_millis(100);
const STEPS: u64 = 1000;

pub(super) struct Progress {
    bar: ProgressBar,
    last_shown: Mutex<Instant>,
}

impl Progress {
    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}");
        let bar = ProgressBar::new(STEPS).with_style(style.expect("the template is valid"));
        Self { bar, last_shown: Mutex::new(Instant::now()) }
    }

    /// Cheap enough for every step. `describe` gives the share that is done, and a few words.
    pub(super) fn update(&self, describe: impl FnOnce() -> (f64, String)) {
        let Some(mut last_shown) = self.last_shown.try_lock() else { return };
        if last_shown.elapsed() < if self.bar.is_hidden() { LINE_INTERVAL } else { BAR_INTERVAL } {
            return;
        }
        *last_shown = Instant::now();
        let (share, words) = describe();
        let share = share.min(1.0);
        if self.bar.is_hidden() {
            eprintln!("{:3.0}% {words}", share * 100.0);
        } else {
            self.bar.set_message(words);
            self.bar.set_position((share * STEPS as f64) as u64);
        }
    }

    /// Takes the bar away while `print` runs.
    pub(super) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

//! Findings and campaigns, in the forms that people and CI systems read.
//!
//! Names and strings come from users' modules, so each form escapes them in its own way.

pub mod diff;
pub(crate) mod driver;
mod html;
mod json;
mod junit;
pub(crate) mod lit;
mod markdown;
pub mod text;

pub use html::html;
pub use json::{finding_json, json, tally_json};
pub use junit::junit;
pub use markdown::markdown;

use crate::finding::{Kind, SOURCE, TARGET};
use crate::triage::WRONG_REWRITE;
use crate::{Finding, Property};
use irvet_refine::Options;

/// A command line for a POSIX shell.
pub fn shell_words<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let quote = |word: &'w str| {
        // shlex would quote these too, which no shell needs in an option.
        if word.starts_with('-')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-=,._".contains(c))
        {
            return word.into();
        }
        shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default()
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A title in the style of LLVM's tracker.
fn title(finding: &Finding) -> String {
    let (pass, cause) = match finding.signature.split_once(": ").filter(|_| finding.trial.is_some())
    {
        Some((pass, cause)) => (format!("[{pass}] "), cause),
        None => (String::new(), finding.signature.as_str()),
    };
    let kind = if finding.kind == Kind::Miscompilation { "Miscompilation: " } else { "" };
    let effect = finding.symptom.split([',', '(']).next().unwrap_or_default().trim_end();
    format!("{pass}{kind}{}", cause.replacen(WRONG_REWRITE, effect, 1))
}

/// The command that makes the target, run in the finding's folder.
fn opt_command(finding: &Finding) -> Option<String> {
    let trial = finding.trial.as_ref().filter(|trial| trial.property == Property::Refinement)?;
    let passes = format!("-passes={}", trial.pipeline);
    let program = finding.subject.as_ref()?.opt.iter().map(String::as_str);
    Some(shell_words(program.chain([passes.as_str(), "-S", SOURCE])))
}

/// The command that shows the fault again, run in the finding's folder.
fn check_command(finding: &Finding) -> String {
    let subject = finding.subject.iter().flat_map(|subject| &subject.options).map(String::as_str);
    let pipeline = match &finding.trial {
        Some(trial) if trial.property != Property::Refinement => {
            return shell_words(["irvet", "replay"].into_iter().chain(subject).chain(["."]));
        }
        trial => trial.as_ref().map(|trial| trial.pipeline.to_string()),
    };
    let mut words = vec!["irvet", "check"];
    words.extend(pipeline.iter().flat_map(|pipeline| ["-p", pipeline]).chain(subject));
    let seed = finding.oracle_seed.to_string();
    if finding.kind == Kind::Miscompilation && finding.oracle_seed != Options::default().seed {
        words.extend(["--seed", &seed]);
    }
    words.push(SOURCE);
    if pipeline.is_none() && !finding.is_one_module() {
        words.push(TARGET);
    }
    shell_words(words)
}

/// `1 case`, `12,000 cases`
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `12,000`
pub fn grouped(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}

/// Rounds down, so that `100%` means all.
fn percent(part: u64, whole: u64) -> String {
    format!("{}%", (part * 100).checked_div(whole).unwrap_or(0))
}

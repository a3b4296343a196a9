//! `report.md`, ready for LLVM's tracker.

use irvet_refine::Class;

use super::{check_command, diff, opt_command, title};
use crate::Finding;
use crate::finding::{DRIVER, SOURCE, TARGET};

pub fn markdown(finding: &Finding) -> String {
    let mut parts = vec![format!("# {}", escaped(&title(finding)))];
    if finding.summary != finding.symptom {
        parts.push(escaped(&finding.summary));
    }
    parts.extend(caveat(finding.class).map(str::to_owned));
    parts.push("## To reproduce".into());
    match &finding.subject {
        Some(subject) => {
            parts.push(format!("With {}, and this as `{SOURCE}`:", escaped(&subject.version)))
        }
        None => parts.push(format!("`{SOURCE}`:")),
    }
    parts.push(fenced("llvm", &finding.source));
    parts.extend(opt_command(finding).map(|command| fenced("sh", &command)));
    if let Some(target) = &finding.target {
        parts.extend([
            "## What changes".into(),
            fenced("diff", &diff::unified(&finding.source, target)),
        ]);
    }
    if !finding.evidence.is_empty() {
        parts.push("## What goes wrong".into());
    }
    for evidence in &finding.evidence {
        parts.extend([format!("{}:", escaped(&evidence.heading)), fenced("text", &evidence.text)]);
    }
    if let Some(driver) = &finding.driver {
        let lli = format!("lli-{}", finding.dialect);
        let runs =
            [SOURCE, TARGET].map(|module| format!("{lli} -extra-module={module} {DRIVER}; echo"));
        parts.extend([
            "## In native code".into(),
            format!("With the output saved as `{TARGET}`, these print different lines:"),
            fenced("sh", &runs.join("\n")),
            format!(
                "<details><summary>{DRIVER}</summary>\n\n{}\n\n</details>",
                fenced("llvm", driver)
            ),
        ]);
    }
    if let Some(rule) = &finding.rule {
        parts.extend(["## The rule".into(), escaped(&rule.to_string())]);
    }
    parts.extend([
        "---".into(),
        "Found by irvet, which shows it again with:".into(),
        fenced("sh", &check_command(finding)),
    ]);
    parts.join("\n\n") + "\n"
}

pub(super) fn caveat(class: Class) -> Option<&'static str> {
    match class {
        Class::Definite => None,
        Class::Undef => Some("This takes an undef value to show."),
        Class::Termination => Some("This concerns a run that does not end."),
        Class::Unclear => Some("LangRef can be read either way on this."),
    }
}

/// The fence is longer than any run of backticks inside it.
fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

/// One line of plain text. Words that a tracker would take for markup, a mention or a link become
/// code, and so do those in backticks.
fn escaped(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || ",.:;'\"()[]-+=?".contains(c);
    let escape = |word: &str| {
        let (is_code, word) = (word.contains('`'), word.replace('`', ""));
        let core = word.trim_end_matches([',', '.', ':', ';']);
        let is_markup = !core.chars().all(is_plain) || core.contains("](") || core.contains("www.");
        if core.is_empty() || !(is_code || is_markup) {
            word
        } else {
            format!("`{core}`{}", &word[core.len()..])
        }
    };
    text.split_whitespace().map(escape).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_strings_stay_text() {
        assert_eq!(
            escaped("@f frees %p, <b>x</b> [a](b)\n# `c`"),
            "`@f` frees `%p`, `<b>x</b>` `[a](b)` `#` `c`"
        );
        assert_eq!(fenced("llvm", "c\"\n````\n\""), "`````llvm\nc\"\n````\n\"\n`````");
    }
}

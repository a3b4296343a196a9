//! Pass pipelines, in the syntax of `opt -passes`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `attributor,cgscc(devirt<4>(inline))`: a list of passes, some of which hold others.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pipeline(Vec<Pass>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    pub name: String,
    /// The text between the angle brackets.
    pub options: String,
    /// What an adaptor such as `function(...)` runs.
    pub nested: Vec<Pass>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} at character {position} of the pipeline")]
pub struct PipelineError {
    expected: &'static str,
    position: usize,
}

/// Far more than LLVM's five kinds of pass manager need.
const MAX_NESTING: usize = 32;

impl Pass {
    /// `sroa` for `sroa<modify-cfg>`, and `globals-aa` for `require<globals-aa>`.
    pub fn short_name(&self) -> &str {
        if self.name == "require" { &self.options } else { &self.name }
    }
}

impl Pipeline {
    /// The pipeline that changes nothing.
    pub fn verify() -> Self {
        Self(vec![Pass { name: "verify".into(), options: String::new(), nested: Vec::new() }])
    }

    /// The passes that do the work, in order and without the adaptors around them.
    pub fn passes(&self) -> Vec<&Pass> {
        fn collect<'p>(passes: &'p [Pass], leaves: &mut Vec<&'p Pass>) {
            for pass in passes {
                if pass.nested.is_empty() {
                    leaves.push(pass)
                } else {
                    collect(&pass.nested, leaves)
                }
            }
        }
        let mut leaves = Vec::new();
        collect(&self.0, &mut leaves);
        leaves
    }

    /// The pipeline of those [`passes`](Self::passes) whose index `keep` accepts, each inside its
    /// adaptors. `None` if it accepts none.
    pub fn select(&self, mut keep: impl FnMut(usize) -> bool) -> Option<Self> {
        fn filter(passes: &[Pass], keep_next: &mut dyn FnMut() -> bool) -> Vec<Pass> {
            let kept = passes.iter().filter_map(|pass| {
                let nested = filter(&pass.nested, keep_next);
                let stays = if pass.nested.is_empty() { keep_next() } else { !nested.is_empty() };
                stays.then(|| Pass {
                    name: pass.name.clone(),
                    options: pass.options.clone(),
                    nested,
                })
            });
            kept.collect()
        }
        let mut indices = 0..;
        let passes = filter(&self.0, &mut || indices.next().is_some_and(&mut keep));
        (!passes.is_empty()).then_some(Self(passes))
    }

    /// The same passes in a row, for LLVM to wrap as it sees fit.
    pub fn without_adaptors(&self) -> Self {
        Self(self.passes().into_iter().cloned().collect())
    }

    /// Whether a pass stands for many, as `default<O2>` does.
    pub fn has_presets(&self) -> bool {
        self.passes().iter().any(|pass| matches!(pass.options.as_bytes(), [b'O', _]))
    }
}

impl FromStr for Pipeline {
    type Err = PipelineError;

    fn from_str(text: &str) -> Result<Self, PipelineError> {
        let mut parser = Parser { text, rest: text };
        let passes = parser.list(0)?;
        if parser.rest.is_empty() { Ok(Self(passes)) } else { Err(parser.expected("a comma")) }
    }
}

struct Parser<'t> {
    text: &'t str,
    rest: &'t str,
}

impl Parser<'_> {
    fn list(&mut self, depth: usize) -> Result<Vec<Pass>, PipelineError> {
        if depth > MAX_NESTING {
            return Err(self.expected("fewer nested parentheses"));
        }
        let mut passes = vec![self.pass(depth)?];
        while self.eat(',') {
            passes.push(self.pass(depth)?);
        }
        Ok(passes)
    }

    fn pass(&mut self, depth: usize) -> Result<Pass, PipelineError> {
        let name = self.take_until(|c| "<>(),".contains(c));
        if name.is_empty() {
            return Err(self.expected("the name of a pass"));
        }
        let mut pass = Pass { name, options: String::new(), nested: Vec::new() };
        if self.eat('<') {
            let mut open = 1;
            pass.options = self.take_until(|c| {
                open += i32::from(c == '<') - i32::from(c == '>');
                open == 0
            });
            self.eat('>').then_some(()).ok_or_else(|| self.expected("`>`"))?;
        }
        if self.eat('(') {
            pass.nested = self.list(depth + 1)?;
            self.eat(')').then_some(()).ok_or_else(|| self.expected("`)`"))?;
        }
        Ok(pass)
    }

    fn take_until(&mut self, ends: impl FnMut(char) -> bool) -> String {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken.trim().to_owned()
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expected(&self, expected: &'static str) -> PipelineError {
        let position = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        PipelineError { expected, position }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, passes: &[Pass]) -> fmt::Result {
    for (index, Pass { name, options, nested }) in passes.iter().enumerate() {
        write!(f, "{}{name}", if index == 0 { "" } else { "," })?;
        if !options.is_empty() {
            write!(f, "<{options}>")?;
        }
        if !nested.is_empty() {
            f.write_str("(")?;
            write_list(f, nested)?;
            f.write_str(")")?;
        }
    }
    Ok(())
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(f, &self.0)
    }
}

impl TryFrom<String> for Pipeline {
    type Error = PipelineError;
    fn try_from(text: String) -> Result<Self, PipelineError> {
        text.parse()
    }
}

impl From<Pipeline> for String {
    fn from(pipeline: Pipeline) -> Self {
        pipeline.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NESTED: &str = "ipsccp,cgscc(devirt<4>(inline,function(sroa<a;b=(1)>))),globalopt";

    #[test]
    fn prints_what_it_read() {
        let pipeline: Pipeline = NESTED.parse().unwrap();
        assert_eq!(pipeline.to_string(), NESTED);
        assert_eq!(
            pipeline.without_adaptors().to_string(),
            "ipsccp,inline,sroa<a;b=(1)>,globalopt"
        );
    }

    #[test]
    fn selecting_drops_the_adaptors_that_become_empty() {
        let pipeline: Pipeline = NESTED.parse().unwrap();
        let select = |kept: &[usize]| pipeline.select(|i| kept.contains(&i)).map(String::from);
        assert_eq!(select(&[1, 3]).unwrap(), "cgscc(devirt<4>(inline)),globalopt");
        assert_eq!(select(&[0]).unwrap(), "ipsccp");
        assert_eq!(select(&[]), None);
    }

    #[test]
    fn errors_say_where() {
        let error = |text: &str| text.parse::<Pipeline>().unwrap_err().to_string();
        assert_eq!(error("a,,b"), "expected the name of a pass at character 3 of the pipeline");
        assert_eq!(error("a(b"), "expected `)` at character 4 of the pipeline");
        assert_eq!(error("a<b"), "expected `>` at character 4 of the pipeline");
        assert_eq!(error("a)"), "expected a comma at character 2 of the pipeline");
        assert!(error(&"a(".repeat(100_000)).contains("fewer nested"));
    }
}

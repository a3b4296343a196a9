//! What the parser and the verifier have to say about a module.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use bstr::ByteSlice;

use crate::SourcePos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// The module breaks a rule of the language.
    Invalid,
    /// The text is not in a syntax that irvet knows, or is past one of its limits. A later LLVM
    /// may have written it.
    Unreadable,
    /// The module was read, but something in it is broken debug info or is not understood.
    Warning,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}{}", culprit.as_ref().map_or(String::new(), |text| format!(", in `{text}`")))]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub message: String,
    /// `None` where the module was built or edited rather than parsed.
    pub pos: Option<SourcePos>,
    /// The instruction or global at fault, printed from the IR, if the verifier names one.
    pub culprit: Option<Box<str>>,
}

impl Diagnostic {
    pub(crate) fn new(kind: DiagnosticKind, pos: Option<SourcePos>, message: String) -> Self {
        Self { kind, message, pos, culprit: None }
    }

    /// The message with its file, line, column and source line. `text` is what was parsed.
    pub fn render(&self, path: impl std::fmt::Display, text: impl AsRef<[u8]>) -> String {
        let (path, text) = (path.to_string(), text.as_ref());
        let level =
            if self.kind == DiagnosticKind::Warning { Level::WARNING } else { Level::ERROR };
        let Some((before, after)) = self.pos.and_then(|pos| text.split_at_checked(pos.0 as usize))
        else {
            let group = Group::with_title(level.primary_title(self.to_string()));
            return Renderer::plain().render(&[group.element(Origin::path(path))]);
        };
        let head = before.rsplit_str("\n").next().unwrap_or_default().to_str_lossy();
        let head = head.trim_start_matches('\u{feff}');
        let tail = after.lines().next().unwrap_or_default().to_str_lossy();
        let word = tail.find([' ', ',', '(', ')']).unwrap_or(tail.len());
        let snippet = Snippet::source(format!("{head}{tail}"))
            .path(path)
            .line_start(before.find_iter("\n").count() + 1)
            .annotation(AnnotationKind::Primary.span(head.len()..head.len() + word));
        Renderer::plain().render(&[level.primary_title(&self.message).element(snippet)])
    }
}

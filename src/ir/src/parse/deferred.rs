//! Parsing the bodies of a large text side by side.
//!
//! A first pass reads all else, and skips each body up to the next `}` that starts a line. Every
//! name is known by then, so threads can parse the bodies without adding to any table but the
//! context. If that fails in any way, the text is parsed again in one pass, which then gives the
//! module or the right message.

use std::sync::atomic::{AtomicUsize, Ordering};

use bstr::ByteSlice;
use rayon::prelude::*;

use super::functions::Header;
use super::{Parser, Reader};
use crate::{Body, SourcePos};

/// From this size on, parsing takes ten times as long as starting threads does.
const PARALLEL_BYTES: usize = 256 << 10;

/// A body that was skipped.
pub(super) struct Deferred {
    header: Header,
    start: SourcePos,
    end: usize,
}

impl<'t> Parser<'t> {
    /// A parser that has read all of `text`, and is yet to finish. `None` if one pass is needed.
    pub(super) fn side_by_side(reader: &'t Reader, text: &'t [u8]) -> Option<Self> {
        // Debug info makes nodes within bodies, and a block's address ties one body to another.
        if text.len() < PARALLEL_BYTES
            || rayon::current_num_threads() == 1
            || ["!DI", "blockaddress"].iter().any(|part| text.contains_str(part))
        {
            return None;
        }
        let mut parser = Self { deferred: Some(Vec::new()), ..Self::new(reader, text) };
        parser.top_level().ok()?;
        let (deferred, next) = (parser.deferred.take()?, AtomicUsize::new(0));
        let work = |_| {
            let mut helper = parser.helper(reader, text);
            let claimed = std::iter::from_fn(|| deferred.get(next.fetch_add(1, Ordering::Relaxed)));
            let bodies = claimed.map(|at| Some((at.header.function, helper.deferred_body(at)?)));
            Some((bodies.collect::<Option<Vec<_>>>()?, helper.group_uses, helper.spellings))
        };
        let shares: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
        for share in shares {
            let (bodies, group_uses, spellings) = share?;
            bodies
                .into_iter()
                .for_each(|(function, body)| *parser.module.body_mut(function) = body);
            parser.group_uses.extend(group_uses);
            parser.spellings.add(&spellings);
        }
        Some(parser)
    }

    /// Skips the body that comes next if bodies are deferred, and says whether it has.
    pub(super) fn defer(&mut self, header: Header) -> bool {
        let Some(deferred) = &mut self.deferred else { return false };
        let (start, text) = (self.at.pos(), self.at.source());
        let length = text[start.0 as usize..].find("\n}");
        let end = length.map_or(text.len(), |length| start.0 as usize + length + 2);
        deferred.push(Deferred { header, start, end });
        self.at.seek(end);
        true
    }

    fn helper(&self, reader: &'t Reader, text: &'t [u8]) -> Self {
        Self {
            module: self.module.clone(),
            types: self.types.clone(),
            globals: self.globals.clone(),
            nodes: self.nodes.clone(),
            unknown_keywords: self.unknown_keywords.clone(),
            ..Self::new(reader, text)
        }
    }

    /// `None` unless the body ends where it was taken to, and has added nothing to the tables.
    fn deferred_body(&mut self, deferred: &Deferred) -> Option<Body> {
        self.at.seek(deferred.start.0 as usize);
        self.open_scope(&deferred.header).ok()?;
        let body = self.body(deferred.header.function).ok()?;
        (self.at.text_since(deferred.start).len() == deferred.end - deferred.start.0 as usize
            && self.warnings.is_empty()
            && self.metadata.nodes.is_empty()
            && self.types.are_all_defined()
            && self.globals.are_all_defined())
        .then_some(body)
    }
}

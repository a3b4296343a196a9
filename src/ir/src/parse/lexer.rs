//! Tokens, and the cursor that the parser reads them through.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use bstr::ByteSlice;
use logos::Logos;

use super::Result;
use crate::{Diagnostic, DiagnosticKind, SourcePos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n]+")]
#[logos(subpattern name = br#"[-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+|"[^"]*""#)]
pub(super) enum Token {
    /// A byte-order mark counts as one too.
    #[regex(br";[^\r\n]*", allow_greedy = true)]
    #[regex(br"/\*([^*]|\*+[^*/])*\*+/")]
    #[token(b"\xef\xbb\xbf")]
    Comment,
    #[regex(br"[a-zA-Z_][a-zA-Z0-9_]*")]
    #[strum(serialize = "a keyword")]
    Word,
    /// A block's label or a field's name, with its colon.
    #[regex(br#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    #[strum(serialize = "a name and a colon")]
    Label,
    #[regex(br"%(?&name)")]
    #[strum(serialize = "a local name")]
    Local,
    #[regex(br"@(?&name)")]
    #[strum(serialize = "a global name")]
    Global,
    #[regex(br"\$(?&name)")]
    #[strum(serialize = "a comdat")]
    Comdat,
    #[regex(br"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    #[strum(serialize = "a metadata name")]
    MetadataName,
    #[regex(br"![0-9]+")]
    #[strum(serialize = "a metadata node")]
    MetadataNumber,
    #[regex(br"#[0-9]+")]
    #[strum(serialize = "an attribute group")]
    AttrGroup,
    #[regex(br"#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(br"\^[0-9]+")]
    SummaryEntry,
    #[regex(br"-?[0-9]+")]
    #[strum(serialize = "an integer")]
    Int,
    #[regex(br"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    #[regex(br"0x[HKLMR]?[0-9a-fA-F]+")]
    #[regex(br"[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*p[-+]?[0-9]+")]
    #[regex(br"[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))")]
    Float,
    #[regex(br#""[^"]*""#)]
    #[strum(serialize = "a string")]
    String,
    #[token(b"!")]
    #[strum(serialize = "`!`")]
    Bang,
    #[token(b"=")]
    #[strum(serialize = "`=`")]
    Equals,
    #[token(b",")]
    #[strum(serialize = "`,`")]
    Comma,
    #[token(b":")]
    #[strum(serialize = "`:`")]
    Colon,
    #[token(b"*")]
    Star,
    #[token(b"|")]
    Bar,
    #[token(b"...")]
    Ellipsis,
    #[token(b"(")]
    #[strum(serialize = "`(`")]
    OpenParen,
    #[token(b")")]
    #[strum(serialize = "`)`")]
    CloseParen,
    #[token(b"[")]
    #[strum(serialize = "`[`")]
    OpenBracket,
    #[token(b"]")]
    #[strum(serialize = "`]`")]
    CloseBracket,
    #[token(b"{")]
    #[strum(serialize = "`{`")]
    OpenBrace,
    #[token(b"}")]
    #[strum(serialize = "`}`")]
    CloseBrace,
    #[token(b"<")]
    #[strum(serialize = "`<`")]
    OpenAngle,
    #[token(b">")]
    #[strum(serialize = "`>`")]
    CloseAngle,
    /// Bytes that start no token. No rule accepts it.
    Stray,
    End,
}

#[derive(Clone)]
pub(super) struct Cursor<'t> {
    lexer: logos::Lexer<'t, Token>,
    pub(super) token: Token,
    /// The text of `token`.
    pub(super) text: &'t [u8],
    pub(super) previous: Token,
    previous_end: usize,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(source: &'t [u8]) -> Self {
        let (token, previous) = (Token::End, Token::End);
        let mut cursor =
            Self { lexer: Token::lexer(source), token, text: &[], previous, previous_end: 0 };
        cursor.advance();
        cursor
    }

    pub(super) fn source(&self) -> &'t [u8] {
        self.lexer.source()
    }

    /// Moves to the first token at or after `offset`.
    pub(super) fn seek(&mut self, offset: usize) {
        self.lexer = Token::lexer(self.source());
        self.lexer.bump(offset);
        self.advance();
    }

    /// Moves on, and returns the text of the token that it leaves.
    pub(super) fn advance(&mut self) -> &'t [u8] {
        self.previous = self.token;
        self.previous_end = self.lexer.span().end;
        self.token = loop {
            match self.lexer.next() {
                Some(Ok(Token::Comment)) => {}
                Some(token) => break token.unwrap_or(Token::Stray),
                None => break Token::End,
            }
        };
        std::mem::replace(&mut self.text, self.lexer.slice())
    }

    pub(super) fn peek(&self) -> Token {
        let mut ahead = self.clone();
        ahead.advance();
        ahead.token
    }

    #[inline]
    pub(super) fn pos(&self) -> SourcePos {
        let offset =
            if self.token == Token::End { self.previous_end } else { self.lexer.span().start };
        SourcePos(offset as u32)
    }

    /// The text from `start` to the end of the last token that was consumed.
    pub(super) fn text_since(&self, start: SourcePos) -> &'t [u8] {
        self.lexer.source().get(start.0 as usize..self.previous_end).unwrap_or_default()
    }

    pub(super) fn starts_line(&self) -> bool {
        self.lexer.source()[self.previous_end..self.pos().0 as usize].contains(&b'\n')
    }

    /// The current keyword; empty if the token is anything else.
    #[inline]
    pub(super) fn word(&self) -> &'t str {
        if self.token != Token::Word {
            return "";
        }
        // SAFETY: `advance` sets the token and its text together, and a word's pattern is ASCII.
        unsafe { str::from_utf8_unchecked(self.text) }
    }

    #[inline]
    pub(super) fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.text == word.as_bytes() && self.eat(Token::Word)
    }

    pub(super) fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        self.eat_word_with(|word| word.parse().ok())
    }

    /// Consumes a keyword that is the name of one of `F`'s flags, in lower case.
    pub(super) fn eat_flag<F: bitflags::Flags>(&mut self) -> Option<F> {
        self.eat_word_with(flag_named)
    }

    pub(super) fn eat_word_with<T>(
        &mut self,
        meaning: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let value = (self.token == Token::Word).then(|| meaning(self.word()))??;
        self.advance();
        Some(value)
    }

    #[inline]
    pub(super) fn expect(&mut self, token: Token) -> Result<&'t [u8]> {
        if self.token == token {
            Ok(self.advance())
        } else {
            Err(self.expected(<&str>::from(token)))
        }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    pub(super) fn expect_keyword<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.eat_keyword().ok_or_else(|| self.expected(what))
    }

    #[inline]
    pub(super) fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let pos = self.pos();
        number(self.expect(Token::Int)?, pos)
    }

    pub(super) fn string(&mut self) -> Result<Cow<'t, [u8]>> {
        Ok(unquote(self.expect(Token::String)?))
    }

    /// Consumes `name:` if it is next.
    pub(super) fn eat_field_name(&mut self) -> Option<&'t [u8]> {
        if self.token == Token::Label {
            return self.advance().strip_suffix(b":");
        }
        (self.token == Token::Word && self.peek() == Token::Colon).then(|| {
            let name = self.advance();
            self.advance();
            name
        })
    }

    /// Consumes a comma, and says whether something other than an attachment follows it.
    #[inline]
    pub(super) fn more(&mut self) -> bool {
        self.eat(Token::Comma) && self.token != Token::MetadataName
    }

    /// Consumes a parenthesis and everything up to its match.
    pub(super) fn skip_parenthesized(&mut self) -> Result<()> {
        self.expect(Token::OpenParen)?;
        let mut open = 1u32;
        while open > 0 {
            match self.token {
                Token::OpenParen => open += 1,
                Token::CloseParen => open -= 1,
                Token::End | Token::Stray => return Err(self.expected("`)`")),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Diagnostic {
        let found = match (self.token, self.text) {
            (Token::End, _) => "the end of the file".to_owned(),
            (Token::Stray, [b'"', ..] | [_, b'"', ..]) => "a string that never ends".to_owned(),
            (_, text) => format!("`{}`", text[..text.len().min(40)].escape_bytes()),
        };
        unreadable(self.pos(), format_args!("expected {what}, found {found}"))
    }
}

#[cold]
pub(super) fn unreadable(pos: SourcePos, message: impl Display) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Unreadable, Some(pos), message.to_string())
}

#[cold]
pub(super) fn invalid(pos: SourcePos, message: impl Display) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Invalid, Some(pos), message.to_string())
}

/// The text of a token that is neither quoted nor stray.
#[inline]
pub(super) fn ascii(text: &[u8]) -> &str {
    str::from_utf8(text).unwrap_or_default()
}

#[inline]
pub(super) fn number<T: TryFrom<i128>>(digits: &[u8], pos: SourcePos) -> Result<T> {
    let value = small_number(digits).and_then(|value| value.try_into().ok());
    value.ok_or_else(|| invalid(pos, "this number is out of range"))
}

/// Decimal digits after an optional minus, if their value fits 64 bits.
#[inline]
pub(super) fn small_number(text: &[u8]) -> Option<i128> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    let push = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
    Some(sign * i128::from(digits.iter().try_fold(0, push)?))
}

pub(super) fn flag_named<F: bitflags::Flags>(word: &str) -> Option<F> {
    let is_word = |name: &str| name.bytes().map(|byte| byte.to_ascii_lowercase()).eq(word.bytes());
    let flag = F::FLAGS.iter().find(|flag| is_word(flag.name()))?;
    Some(F::from_bits_retain(flag.value().bits()))
}

/// Strips the quotes, if there are any, and resolves `\\` and `\XX`.
pub(super) fn unquote(text: &[u8]) -> Cow<'_, [u8]> {
    let mut rest = if let [b'"', inner @ .., b'"'] = text { inner } else { text };
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, tail) = match rest {
            [] => return bytes.into(),
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..]
                if let (Some(high), Some(low)) = (digit(high), digit(low)) =>
            {
                ((high << 4 | low) as u8, tail)
            }
            [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}

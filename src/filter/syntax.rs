//! Reads one condition, such as `sky`, `title:"old town"`, `price:<50` or `size:IN [8 9]`.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::FilterError;

/// A condition as it was typed, before its name is looked up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub name: Option<String>,
    pub test: Test,
    pub boost: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Test {
    /// `*`
    Exists,
    Equal(Literal),
    /// `IN [a b]`
    OneOf(Vec<Literal>),
    Range(Bound<String>, Bound<String>),
}

/// A word, phrase, number or date.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Literal {
    /// The text between its stars, without escapes.
    pub pieces: Vec<String>,
    /// What could be an operator: the text in plain characters, with `x` for each escaped one. It is
    /// empty if there were quotes.
    pub outline: String,
    /// Whether a star follows the closing quote.
    pub is_prefix: bool,
    /// The 2 of `"grey heron"~2`.
    pub slop: u32,
}

impl Literal {
    pub fn text(&self) -> String {
        self.pieces.join("*")
    }

    pub fn is_quoted(&self) -> bool {
        self.outline.is_empty()
    }

    pub fn has_wildcard(&self) -> bool {
        self.is_prefix || !self.is_quoted() && self.pieces.len() > 1
    }
}

/// The ASCII character that this one looks like. Word processors lengthen dashes, and East Asian
/// keyboards widen punctuation.
pub(super) fn plain(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{fe58}' | '\u{fe63}' => '-',
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
        '\u{2217}' => '*',
        '¬' => '!',
        c => c,
    }
}

/// The marks that close a quotation which this one opens.
fn closing_quotes(open: char) -> Option<&'static str> {
    Some(match open {
        '"' => "\"",
        '\'' => "'",
        '“' | '”' | '„' | '＂' => "“”\"＂",
        '‘' | '‚' => "’‘'",
        '«' | '»' => "«»",
        _ => return None,
    })
}

/// The part of a filter that has not been read yet.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
}

impl Cursor<'_> {
    pub fn peek(self) -> Option<char> {
        self.rest.chars().next().map(plain)
    }

    pub fn advance(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Reads `expected` if it comes next.
    pub fn take(&mut self, expected: &str) -> bool {
        let mut after = *self;
        let is_next = (expected.chars()).all(|c| after.advance().map(plain) == Some(c));
        if is_next {
            *self = after;
        }
        is_next
    }

    pub fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    pub fn is_at_break(self) -> bool {
        (self.peek()).is_none_or(|c| c.is_whitespace() || matches!(c, '(' | ')'))
    }

    /// Reads `name:` if it comes next.
    pub fn name(&mut self) -> Option<String> {
        let mut after = *self;
        let name = after.word(":<>=!\"'[{“”„‘«");
        (!name.is_quoted() && after.take(":")).then(|| {
            *self = after;
            self.skip_spaces();
            name.text()
        })
    }

    /// Reads the rest of a condition, which began at `start`.
    pub fn condition(
        &mut self,
        name: Option<String>,
        start: Self,
    ) -> Result<Condition, FilterError> {
        let test = self.test()?;
        match (test, self.boost()) {
            (Some(test), Ok(boost)) if self.is_at_break() => Ok(Condition { name, test, boost }),
            _ => {
                while !self.is_at_break() {
                    self.advance();
                }
                let typed = &start.rest[..start.rest.len() - self.rest.len()];
                Err(FilterError::Syntax(typed.trim_end().to_owned()))
            }
        }
    }

    /// Reads `^2` if it comes next.
    pub fn boost(&mut self) -> Result<Option<f32>, FilterError> {
        if !self.take("^") {
            return Ok(None);
        }
        let number = self.word("").text();
        let boost = number.parse().ok();
        let boost = boost.filter(|boost: &f32| boost.is_finite() && *boost >= 0.0);
        (boost.map(Some)).ok_or_else(|| FilterError::Syntax(format!("^{number}")))
    }

    /// Gives `None` for what is malformed.
    fn test(&mut self) -> Result<Option<Test>, FilterError> {
        for sign in [">=", "≥", "<=", "≤", ">", "<"] {
            if self.take(sign) {
                return Ok(self.bound()?.map(|bound| match sign {
                    ">=" | "≥" => Test::Range(included(bound), Unbounded),
                    "<=" | "≤" => Test::Range(Unbounded, included(bound)),
                    ">" => Test::Range(excluded(bound), Unbounded),
                    _ => Test::Range(Unbounded, excluded(bound)),
                }));
            }
        }
        if let Some(open @ ('[' | '{')) = self.peek() {
            self.advance();
            return self.range(open);
        }
        let mut list = *self;
        if list.take("IN") {
            list.skip_spaces();
            if list.take("[") {
                *self = list;
                return self.list();
            }
        }
        let value = self.value("^\"[]{}")?;
        Ok(value.map(|value| match &*value.outline {
            "*" => Test::Exists,
            _ => Test::Equal(value),
        }))
    }

    /// `1 TO 5]`
    fn range(&mut self, open: char) -> Result<Option<Test>, FilterError> {
        let lower = self.bound()?;
        self.skip_spaces();
        let has_to = self.take("TO") || self.take("to");
        let upper = self.bound()?;
        self.skip_spaces();
        let close = self.advance().ok_or(FilterError::Unbalanced(open))?;
        let (Some(lower), true, Some(upper), ']' | '}') = (lower, has_to, upper, plain(close))
        else {
            return Ok(None);
        };
        let end = |text, bracket| match bracket {
            '[' | ']' => included(text),
            _ => excluded(text),
        };
        Ok(Some(Test::Range(
            end(lower, open),
            end(upper, plain(close)),
        )))
    }

    fn bound(&mut self) -> Result<Option<String>, FilterError> {
        self.skip_spaces();
        Ok(self.value("^<>=\"[]{}")?.map(|value| value.text()))
    }

    /// `8 9]`, or `8, 9]`
    fn list(&mut self) -> Result<Option<Test>, FilterError> {
        let mut values = Vec::new();
        loop {
            self.skip_spaces();
            match self.peek() {
                None => return Err(FilterError::Unbalanced('[')),
                _ if self.take("]") => return Ok(Some(Test::OneOf(values))),
                _ if self.take(",") => {}
                _ => match self.value(",\"[]{}")? {
                    Some(value) => values.push(value),
                    None => return Ok(None),
                },
            }
        }
    }

    /// Reads a value in quotes, or else up to a break or one of `ends`.
    fn value(&mut self, ends: &str) -> Result<Option<Literal>, FilterError> {
        let open = self.rest.chars().next().unwrap_or(' ');
        let Some(closing) = closing_quotes(open) else {
            return Ok(Some(self.word(ends)).filter(|word| !word.is_quoted()));
        };
        self.advance();
        let mut value = self.until(|c| closing.contains(c));
        self.advance().ok_or(FilterError::Unbalanced(open))?;
        value.outline.clear();
        value.is_prefix = self.take("*");
        if !value.is_prefix && self.take("~") {
            match self.word("^]").text().parse::<u16>() {
                Ok(slop) => value.slop = slop.into(),
                Err(_) => return Ok(None),
            }
        }
        Ok(Some(value))
    }

    fn word(&mut self, ends: &str) -> Literal {
        self.until(|c| c.is_whitespace() || "()".contains(plain(c)) || ends.contains(plain(c)))
    }

    fn until(&mut self, is_end: impl Fn(char) -> bool) -> Literal {
        let (mut value, mut piece) = (Literal::default(), String::new());
        while let Some(c) = self.rest.chars().next().filter(|&c| !is_end(c)) {
            self.advance();
            // The backslashes of `2019\trip` and of a JSON key's `\.` escape nothing here.
            let can_escape = self
                .rest
                .starts_with(|c: char| !c.is_alphanumeric() && c != '.');
            if c == '\\' && can_escape {
                piece.extend(self.advance());
                value.outline.push('x');
                continue;
            }
            match plain(c) {
                '*' => value.pieces.push(std::mem::take(&mut piece)),
                _ => piece.push(c),
            }
            value.outline.push(plain(c));
        }
        value.pieces.push(piece);
        value
    }
}

fn included(text: String) -> Bound<String> {
    if text == "*" {
        Unbounded
    } else {
        Included(text)
    }
}

fn excluded(text: String) -> Bound<String> {
    if text == "*" {
        Unbounded
    } else {
        Excluded(text)
    }
}

//! `AND`, `OR`, `NOT` and parentheses.
//!
//! tantivy's grammar reads the conditions, but not the logic between them, because its tree has
//! lost what would mend it: `a AND b c AND d` and `a AND b OR c AND d` come out the same.

use std::iter::Peekable;

use tantivy::query::{AllQuery, BooleanQuery, BoostQuery, EmptyQuery, Occur, Query};

use super::token::Token;
use super::{FilterError, FilterParser, MAX_NESTING};

/// A query, or `None` for bare text with no word in it, such as `&`, which asks for nothing.
pub(super) type Part = Option<Box<dyn Query>>;

pub(super) fn query(
    parser: &FilterParser,
    tokens: &[Token],
) -> Result<Box<dyn Query>, FilterError> {
    if tokens.is_empty() {
        return Ok(Box::new(AllQuery));
    }
    let mut reader = Reader {
        parser,
        tokens: tokens.iter().peekable(),
    };
    let query = reader.any(None, 0)?;
    match reader.tokens.next() {
        Some(_) => Err(FilterError::Unbalanced(')')),
        None => Ok(query.unwrap_or_else(|| Box::new(EmptyQuery))),
    }
}

/// Matches what any of the queries matches.
pub(super) fn union(mut queries: Vec<Box<dyn Query>>) -> Part {
    match queries.len() {
        0 | 1 => queries.pop(),
        _ => Some(Box::new(BooleanQuery::union(queries))),
    }
}

struct Reader<'a> {
    parser: &'a FilterParser,
    tokens: Peekable<std::slice::Iter<'a, Token>>,
}

impl Reader<'_> {
    /// `all (OR all)*`, where `name` is that of the enclosing `name:( )`.
    fn any(&mut self, name: Option<&str>, depth: usize) -> Result<Part, FilterError> {
        if depth > MAX_NESTING {
            return Err(FilterError::TooDeep);
        }
        let mut choices = Vec::from_iter(self.all(name, depth)?);
        while self.take(&Token::Or) {
            choices.extend(self.all(name, depth)?);
        }
        Ok(union(choices))
    }

    /// `NOT* operand (AND? NOT* operand)*`
    fn all(&mut self, name: Option<&str>, depth: usize) -> Result<Part, FilterError> {
        let mut clauses = Vec::new();
        loop {
            let mut wanted = true;
            while self.take(&Token::Not) {
                wanted = !wanted;
            }
            let occur = if wanted { Occur::Must } else { Occur::MustNot };
            clauses.extend(self.operand(name, depth)?.map(|query| (occur, query)));
            let is_last = matches!(self.tokens.peek(), None | Some(Token::Or | Token::Close(_)));
            if is_last {
                break;
            }
            self.take(&Token::And);
        }
        if let [] | [(Occur::Must, _)] = clauses[..] {
            return Ok(clauses.pop().map(|(_, query)| query));
        }
        // Exclusions alone match nothing in tantivy: they need something to exclude from.
        if clauses.iter().all(|(occur, _)| *occur == Occur::MustNot) {
            clauses.push((Occur::Must, Box::new(AllQuery)));
        }
        Ok(Some(Box::new(BooleanQuery::new(clauses))))
    }

    /// `condition | ( any )`
    fn operand(&mut self, name: Option<&str>, depth: usize) -> Result<Part, FilterError> {
        let place = match self.tokens.next() {
            Some(Token::Condition(text)) => return self.parser.condition(text, name),
            Some(Token::Open(own_name)) => {
                let group = self.any(own_name.as_deref().or(name), depth + 1)?;
                return match self.tokens.next() {
                    Some(Token::Close(None)) => Ok(group),
                    Some(Token::Close(Some(boost))) => Ok(boosted(group, *boost)),
                    _ => Err(FilterError::Unbalanced('(')),
                };
            }
            Some(Token::And) => "before `AND`",
            Some(Token::Or) => "before `OR`",
            Some(Token::Close(_)) => "before `)`",
            Some(Token::Not) | None => "at its end",
        };
        Err(FilterError::MissingCondition(place))
    }

    fn take(&mut self, token: &Token) -> bool {
        self.tokens.next_if_eq(&token).is_some()
    }
}

pub(super) fn boosted(part: Part, boost: f32) -> Part {
    Some(Box::new(BoostQuery::new(part?, boost)))
}

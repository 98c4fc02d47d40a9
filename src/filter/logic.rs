//! `AND`, `OR`, `NOT` and parentheses.

use std::iter::Peekable;

use tantivy::query::{AllQuery, BooleanQuery, BoostQuery, EmptyQuery, Occur, Query};

use super::syntax::Test;
use super::token::Token;
use super::{FilterError, FilterParser, MAX_NESTING};

/// A query, or `None` for a stop word, which asks for nothing.
pub(super) type Clause = Option<Box<dyn Query>>;

pub(super) fn query(
    parser: &FilterParser,
    tokens: &[Token],
) -> Result<Box<dyn Query>, FilterError> {
    if tokens.is_empty() {
        return Ok(Box::new(AllQuery));
    }
    let mut reader = Logic {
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
pub(super) fn union(mut queries: Vec<Box<dyn Query>>) -> Clause {
    match queries.len() {
        0 | 1 => queries.pop(),
        _ => Some(Box::new(BooleanQuery::union(queries))),
    }
}

struct Logic<'a> {
    parser: &'a FilterParser,
    tokens: Peekable<std::slice::Iter<'a, Token>>,
}

impl Logic<'_> {
    /// `all (OR all)*`, where `name` is that of the enclosing `name:( )`.
    fn any(&mut self, name: Option<&str>, depth: usize) -> Result<Clause, FilterError> {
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
    fn all(&mut self, name: Option<&str>, depth: usize) -> Result<Clause, FilterError> {
        let mut clauses = Vec::new();
        loop {
            let mut wanted = true;
            while self.take(&Token::Not) || !self.holds_numbers(name) && self.take(&Token::Minus) {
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
    fn operand(&mut self, name: Option<&str>, depth: usize) -> Result<Clause, FilterError> {
        let place = match self.tokens.next() {
            Some(Token::Condition(condition)) => return self.parser.condition(condition, name),
            Some(Token::Minus) => return self.negative_number(name),
            Some(Token::Open(own_name)) => {
                let group = self.any(own_name.as_deref().or(name), depth + 1)?;
                return match self.tokens.next() {
                    Some(Token::Close(boost)) => Ok(boosted(group, *boost)),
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

    /// In `rating:(-1 OR 5)` the dash is a minus sign; in `keywords:(sky -2019)` it excludes.
    fn holds_numbers(&self, name: Option<&str>) -> bool {
        let target = name.and_then(|name| self.parser.resolve(name).ok());
        target.is_some_and(|target| {
            target.holds_numbers() || target.kind.is_none() && target.field_type.is_json()
        })
    }

    fn negative_number(&mut self, name: Option<&str>) -> Result<Clause, FilterError> {
        if let Some(Token::Condition(condition)) = self.tokens.next() {
            let mut condition = condition.clone();
            if let (None, Test::Equal(value)) = (&condition.name, &mut condition.test) {
                value.pieces[0].insert(0, '-');
                return self.parser.condition(&condition, name);
            }
        }
        Err(FilterError::Syntax("-".to_owned()))
    }

    fn take(&mut self, token: &Token) -> bool {
        self.tokens.next_if_eq(&token).is_some()
    }
}

pub(super) fn boosted(clause: Clause, boost: Option<f32>) -> Clause {
    match boost {
        Some(boost) => Some(Box::new(BoostQuery::new(clause?, boost))),
        None => clause,
    }
}

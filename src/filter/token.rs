//! Cuts a filter into operators, parentheses and conditions.

use super::FilterError;
use super::syntax::{Condition, Cursor, Test};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    And,
    Or,
    Not,
    /// A dash before a digit, which is a minus sign where numbers are compared and else `NOT`.
    Minus,
    /// `(`, or `name:(`.
    Open(Option<String>),
    /// `)`, or `)^2`.
    Close(Option<f32>),
    Condition(Condition),
}

const OPERATORS: [(&str, Token); 9] = [
    ("AND", Token::And),
    ("&&", Token::And),
    ("&", Token::And),
    ("+", Token::And),
    ("OR", Token::Or),
    ("||", Token::Or),
    ("|", Token::Or),
    ("NOT", Token::Not),
    ("!", Token::Not),
];

impl Token {
    /// The word, if this is one with neither a name nor quotes.
    pub fn bare_word(&self) -> Option<&str> {
        match self {
            Self::Condition(Condition {
                name: None,
                test: Test::Equal(value),
                ..
            }) if !value.is_quoted() => Some(&value.outline),
            _ => None,
        }
    }
}

pub(super) fn tokens(filter: &str) -> Result<Vec<Token>, FilterError> {
    let mut tokens = Vec::new();
    let mut cursor = Cursor { rest: filter };
    loop {
        cursor.skip_spaces();
        if cursor.rest.is_empty() {
            return Ok(tokens);
        }
        tokens.extend(next(&mut cursor)?);
    }
}

fn next(cursor: &mut Cursor) -> Result<Option<Token>, FilterError> {
    let start = *cursor;
    if cursor.take(")") {
        return Ok(Some(Token::Close(cursor.boost()?)));
    }
    for (spelling, operator) in OPERATORS {
        let mut after = start;
        // `+(a b)` only says that the group is required.
        if after.take(spelling)
            && after.is_at_break()
            && (spelling, after.peek()) != ("+", Some('('))
        {
            *cursor = after;
            return Ok(Some(operator));
        }
    }
    let mut after = start;
    after.advance();
    let sign = (start.peek(), after.peek().filter(|c| !c.is_whitespace()));
    let token = match sign {
        (Some('-'), None | Some('-')) | (Some('!'), Some('=')) => None,
        // Every condition is required already.
        (Some('+'), _) => Some(None),
        (Some('-'), Some('0'..='9' | '.')) => Some(Some(Token::Minus)),
        (Some('-' | '!'), _) => Some(Some(Token::Not)),
        _ => None,
    };
    if let Some(token) = token {
        *cursor = after;
        return Ok(token);
    }
    let name = cursor.name();
    Ok(Some(match cursor.take("(") {
        true => Token::Open(name),
        false => Token::Condition(cursor.condition(name, start)?),
    }))
}

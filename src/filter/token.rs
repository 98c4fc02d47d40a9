//! Cuts a filter into operators, parentheses and conditions.

use super::FilterError;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    And,
    Or,
    Not,
    /// `(`, or `name:(`.
    Open(Option<String>),
    /// `)`, or `)^2`.
    Close(Option<f32>),
    /// One condition, spelt for tantivy's grammar.
    Condition(String),
}

pub(super) fn tokens(filter: &str) -> Result<Vec<Token>, FilterError> {
    let mut tokens = Vec::new();
    let mut rest = filter.trim_start();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let is_sign = after.starts_with(|c: char| !c.is_whitespace());
        rest = match first {
            '(' => {
                tokens.push(Token::Open(None));
                after
            }
            ')' => {
                let (boost, after) = boost(after)?;
                tokens.push(Token::Close(boost));
                after
            }
            // Every condition is required already.
            '+' if is_sign => after,
            '-' if is_sign && !is_negative_value(after, &tokens) => {
                tokens.push(Token::Not);
                after
            }
            _ => {
                let (token, after) = word(rest)?;
                tokens.push(token);
                after
            }
        }
        .trim_start();
    }
    settle_lower_case_operators(&mut tokens)?;
    Ok(tokens)
}

/// In `rating:(-1 OR 5)` the dash is a minus sign; in `sky -2019` it excludes.
fn is_negative_value(after_dash: &str, before: &[Token]) -> bool {
    let mut closed = 0;
    let names_the_group = |token: &Token| match token {
        Token::Close(_) => {
            closed += 1;
            false
        }
        Token::Open(_) if closed > 0 => {
            closed -= 1;
            false
        }
        token => matches!(token, Token::Open(Some(_))),
    };
    after_dash.starts_with(|c: char| c.is_ascii_digit()) && before.iter().rev().any(names_the_group)
}

fn boost(text: &str) -> Result<(Option<f32>, &str), FilterError> {
    let Some(text) = text.strip_prefix('^') else {
        return Ok((None, text));
    };
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &text[..text.len() - rest.len()];
    let boost = number
        .parse()
        .map_err(|_| FilterError::Syntax(format!("^{number}")))?;
    Ok((Some(boost), rest))
}

/// Reads an operator, a condition or `name:(` from the start of `text`.
fn word(text: &str) -> Result<(Token, &str), FilterError> {
    let mut word = String::new();
    // Where the value starts in `word`: after the first colon.
    let mut value_at = 0;
    let mut chars = text.chars();
    loop {
        let rest = chars.as_str();
        let value = &word[value_at..];
        let is_comparison = value.starts_with(['<', '>']);
        let awaits_more = matches!(value, "" | "<" | "<=" | ">" | ">=" | "IN ");
        match chars.next() {
            Some('(') if value.is_empty() => {
                word.pop();
                return Ok((Token::Open(Some(word)), chars.as_str()));
            }
            Some(c) if c.is_whitespace() && awaits_more => {}
            Some(c) if c.is_whitespace() && value == "IN" && rest.trim_start().starts_with('[') => {
                word.push(' ');
            }
            None | Some('(' | ')') => return Ok((classify(word), rest)),
            Some(c) if c.is_whitespace() => return Ok((classify(word), rest)),
            Some('\\') => word.extend(std::iter::once('\\').chain(chars.next())),
            Some(open @ ('"' | '\'' | '[' | '{')) if awaits_more => {
                let inside = enclosed(open, &mut chars)?;
                // tantivy's grammar takes the bound of a comparison only bare.
                if is_comparison {
                    word.push_str(&inside[..inside.len() - 1].replace(' ', "T"));
                } else {
                    word.push(open);
                    word.push_str(&inside);
                }
            }
            Some(':') if value_at == 0 => {
                word.push(':');
                value_at = word.len();
            }
            // The apostrophe of `O'Brien` and the colon of `10:30` belong to the value.
            Some(c @ ('\'' | ':')) if !is_comparison => word.extend(['\\', c]),
            Some(c) => word.push(c),
        }
    }
}

/// Takes everything up to and with the partner of `open`.
fn enclosed(open: char, chars: &mut std::str::Chars<'_>) -> Result<String, FilterError> {
    let is_bracket = matches!(open, '[' | '{');
    let mut inside = String::new();
    while let Some(c) = chars.next() {
        inside.push(c);
        match c {
            '\\' => inside.extend(chars.next()),
            ']' | '}' if is_bracket => return Ok(inside),
            '"' if is_bracket => inside.push_str(&enclosed(c, chars)?),
            c if c == open && !is_bracket => return Ok(inside),
            _ => {}
        }
    }
    Err(FilterError::Unbalanced(open))
}

fn classify(word: String) -> Token {
    match word.as_str() {
        "AND" | "&&" => Token::And,
        "OR" | "||" => Token::Or,
        "NOT" => Token::Not,
        // Words to a person, but not to tantivy's grammar.
        "IN" | "-" => Token::Condition(format!("\"{word}\"")),
        _ if word.starts_with('-') && word.parse::<f64>().is_ok() => {
            Token::Condition(format!("\"{word}\""))
        }
        _ => Token::Condition(word),
    }
}

/// `sky or sea` may be a slip or three words. Between bare words, `and` needs no such question:
/// as an operator, it still finds `black and white`.
fn settle_lower_case_operators(tokens: &mut [Token]) -> Result<(), FilterError> {
    let has_syntax = tokens.iter().any(|token| match token {
        Token::Condition(text) => text.contains(':'),
        other => matches!(other, Token::Open(_)),
    });
    for at in 0..tokens.len() {
        let Token::Condition(word) = &tokens[at] else {
            continue;
        };
        let is_word = |token: Option<&Token>| matches!(token, Some(Token::Condition(_)));
        let is_between = is_word(tokens[..at].last()) && is_word(tokens.get(at + 1));
        let is_last = at + 1 == tokens.len();
        match &*word.to_lowercase() {
            "and" if !has_syntax && is_between => tokens[at] = Token::And,
            "and" | "or" | "not" if has_syntax || !is_last => {
                return Err(FilterError::LowerCaseOperator(word.clone()));
            }
            _ => {}
        }
    }
    Ok(())
}

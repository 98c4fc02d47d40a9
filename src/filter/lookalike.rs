//! What looks like an operator, and is none. Read as text, it would find other documents in silence.

use super::FilterError;
use super::syntax::{Condition, Literal, Test, plain};
use super::token::Token;

/// Operators of other query languages.
const FOREIGN: [&str; 12] = [
    "ANDNOT", "BETWEEN", "BUT", "EXCEPT", "IS", "LIKE", "NAND", "NEAR", "NOR", "TO", "WITHOUT",
    "XOR",
];

/// `sky or sea` may be a slip or three words. Between bare words, `and` needs no such question:
/// as an operator, it still finds `black and white`.
pub(super) fn settle_words(tokens: &mut [Token]) -> Result<(), FilterError> {
    let is_named =
        |token: &Token| matches!(token, Token::Condition(Condition { name: Some(_), .. }));
    let has_syntax =
        (tokens.iter()).any(|token| is_named(token) || matches!(token, Token::Open(_)));
    for at in 0..tokens.len() {
        let Some(word) = tokens[at].bare_word() else {
            continue;
        };
        let (before, after) = (tokens[..at].last(), tokens.get(at + 1));
        let is_condition = |token: Option<&Token>| matches!(token, Some(Token::Condition(_)));
        let refuse = |advice: &str| Err(lookalike(word, advice));
        match &*word.to_lowercase() {
            "and" if !has_syntax && is_condition(before) && is_condition(after) => {
                tokens[at] = Token::And;
            }
            "and" | "or" | "not" if has_syntax || after.is_some() => {
                return Err(FilterError::LowerCaseOperator(word.to_owned()));
            }
            "in" if matches!(after, Some(Token::Open(None))) => {
                return refuse("write `name:IN [a b]` for any of several values");
            }
            "to" if before.is_some_and(is_named) && after.is_some_and(is_number) => {
                return refuse("write `name:[1 TO 5]` for a range");
            }
            _ if FOREIGN.contains(&word) && before.is_some() && after.is_some() => {
                return refuse(
                    "write the logic with `AND`, `OR` and `NOT`, and a range as `name:[1 TO 5]`",
                );
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_number(token: &Token) -> bool {
    match token {
        Token::Condition(Condition {
            test: Test::Equal(value),
            ..
        }) => value.outline.starts_with(|c: char| c.is_ascii_digit()),
        token => *token == Token::Minus,
    }
}

/// Refuses text without quotes that has a sign of some query language in it.
pub(super) fn check_text(name: Option<&str>, value: &Literal) -> Result<(), FilterError> {
    let (outline, text) = (value.outline.as_str(), value.text());
    let named = name.map_or(String::new(), |name| format!("{name}:"));
    let typed = format!("{named}{text}");
    if outline.contains(COMPARISONS) {
        return Err(comparison(&typed).unwrap_or(FilterError::Syntax(typed)));
    }
    let joins_words = |signs: &[char]| {
        let mut parts = outline.split(signs);
        parts.next().is_some() && parts.any(|part| part.starts_with(char::is_alphanumeric))
    };
    let is_number = outline.parse::<f64>().is_ok();
    let advice = if outline.starts_with(['-', '!']) && !is_number || outline == "NOT" {
        format!("write `NOT {named}word` to leave a word out")
    } else if outline.contains('|')
        || outline.contains("&&")
        || joins_words(&[',', ';', '+', '!']) && !is_number
    {
        format!("write `{named}(a OR b)`, `{named}(a AND b)` or `{named}(a NOT b)`")
    } else if outline.contains('?')
        || outline.contains('%') && outline.contains(char::is_alphabetic)
    {
        "write `*` for any letters".to_owned()
    } else if outline.contains('~')
        || outline.len() > 2 && outline.starts_with('/') && outline.ends_with('/')
    {
        "there are no fuzzy matches or regular expressions, so write `*` for any letters".to_owned()
    } else if matches!(outline, "AND" | "OR" | "IN") && name.is_some() {
        format!("write `{named}(a OR b)` or `{named}IN [a b]`")
    } else {
        return Ok(());
    };
    Err(lookalike(&typed, &advice))
}

const COMPARISONS: [char; 6] = ['<', '>', '=', '≠', '≤', '≥'];

/// The error for `price<50` or `sku:!=A`, which says how to write the same.
fn comparison(typed: &str) -> Option<FilterError> {
    let spelt = String::from_iter(typed.chars().map(plain));
    let is_sign = |c| c == '!' || COMPARISONS.contains(&c);
    let (name, rest) = spelt.split_at(spelt.find(is_sign)?);
    let (name, value) = (name.trim_end_matches(':'), rest.trim_start_matches(is_sign));
    if name.is_empty() || name.contains(':') || value.is_empty() {
        return None;
    }
    let meant = match &rest[..rest.len() - value.len()] {
        "!=" | "<>" | "≠" => format!("NOT {name}:{value}"),
        "=" | "==" => format!("{name}:{value}"),
        "=>" => format!("{name}:>={value}"),
        "=<" => format!("{name}:<={value}"),
        sign => format!("{name}:{sign}{value}"),
    };
    let typed = typed.to_owned();
    Some(FilterError::NoColon { typed, meant })
}

fn lookalike(typed: &str, advice: &str) -> FilterError {
    FilterError::NoOperator {
        typed: typed.to_owned(),
        advice: advice.to_owned(),
    }
}

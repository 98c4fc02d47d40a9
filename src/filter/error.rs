//! Why a filter is refused.

use tantivy::query::QueryParserError;

use super::{MAX_LENGTH, MAX_NESTING};

/// Why a filter is refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilterError {
    /// It is longer than [`MAX_LENGTH`].
    #[error("the filter is {0} bytes long; shorten it to {MAX_LENGTH} at most")]
    TooLong(usize),
    /// It is nested deeper than [`MAX_NESTING`].
    #[error("the filter's parentheses are nested more than {MAX_NESTING} deep; flatten them")]
    TooDeep,
    /// A quote, bracket or parenthesis lacks its partner.
    #[error("the filter has a `{0}` without its partner; add that, or put the value in quotes")]
    Unbalanced(char),
    /// An operator has nothing to work on.
    #[error("the filter lacks a condition {0}; write one, such as `sky` or `name:value`")]
    MissingCondition(&'static str),
    /// `and`, `or` or `not` stands in lower case where it may be a word or an operator.
    #[error("write `{capitals}` in capitals for the operator, or \"{0}\" in quotes for the word", capitals = .0.to_uppercase())]
    LowerCaseOperator(String),
    /// A condition is malformed.
    #[error(
        "cannot read `{0}` in the filter; write `word`, `name:value`, `name:\"several words\"`, \
         `name:<5`, `name:[1 TO 5]` or `name:IN [a b]`"
    )]
    Syntax(String),
    /// A comparison is written as in SQL, such as `price<50`.
    #[error("cannot read `{typed}` in the filter; write `{meant}`, or put text in quotes")]
    NoColon {
        /// The condition as typed.
        typed: String,
        /// The condition that was probably meant.
        meant: String,
    },
    /// Something looks like an operator, and is none.
    #[error(
        "`{typed}` has no meaning in a filter; {advice}, or put it in quotes to look for that text"
    )]
    NoOperator {
        /// The word or condition as typed.
        typed: String,
        /// What to write for what was probably meant.
        advice: String,
    },
    /// A comparison, range or list has no name before it.
    #[error(
        "the filter compares without a name; write `name:<5`, `name:[1 TO 5]` or `name:IN [a b]`"
    )]
    NoName,
    /// A value has only signs that are not indexed.
    #[error(
        "`{0}` has no letters or digits to look for; leave it out, or write `AND`, `OR` or `NOT` for logic"
    )]
    NoWord(String),
    /// A range ends before it starts.
    #[error("the range of `{0}` ends before it starts; write the lesser value first")]
    Backwards(String),
    /// A name is neither a field nor a column.
    #[error("the filter names `{name}`, which is unknown; use one of: {}", .known.join(", "))]
    UnknownName {
        /// The name as typed.
        name: String,
        /// The names that can be used.
        known: Vec<String>,
    },
    /// An image field is compared with a value.
    #[error("`{0}` holds images; write `{0}:*` for the documents that have one")]
    Images(String),
    /// A value is not of the kind that its field holds.
    #[error("`{name}` cannot be compared with `{value}`; it takes {expected}")]
    WrongKind {
        /// The field or column.
        name: String,
        /// The value as typed.
        value: String,
        /// What would do.
        expected: &'static str,
    },
    /// The schema does not index the field in the way that the condition needs.
    #[error("comparing `{0}` in this way needs a fast field; make it one in the schema")]
    NotFast(String),
    /// The index is not set up for a condition.
    #[error("cannot filter on `{name}`; {}", remedy(.cause))]
    Refused {
        /// The field or column.
        name: String,
        /// tantivy's reason.
        cause: QueryParserError,
    },
}

fn remedy(cause: &QueryParserError) -> String {
    use QueryParserError::*;
    match cause {
        NoDefaultFieldDeclared => "no field is searched for bare words, so write `name:value`",
        FieldNotIndexed(_) => "it is not indexed, so index it in the schema",
        FieldDoesNotHavePositionsIndexed(_) => {
            "it is indexed without positions, so write one word at a time, as in `name:(a b)`"
        }
        UnknownTokenizer { tokenizer, .. } => {
            return format!("register its tokenizer `{tokenizer}` with the index");
        }
        _ => "its type cannot be compared in this way, so write `name:*` for any value",
    }
    .to_owned()
}

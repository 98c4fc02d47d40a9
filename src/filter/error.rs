//! Why a filter is refused.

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
    #[error("cannot read `{typed}` in the filter; write `{meant}`")]
    NoColon {
        /// The condition as typed.
        typed: String,
        /// The condition that was probably meant.
        meant: String,
    },
    /// A name is neither a field nor a column.
    #[error("the filter names `{name}`, which is unknown; use one of: {}", .known.join(", "))]
    UnknownName {
        /// The name as typed.
        name: String,
        /// The names that can be used.
        known: Vec<String>,
    },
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
    /// tantivy refused a condition.
    #[error("cannot filter on `{name}`: {cause}")]
    Refused {
        /// The field or column.
        name: String,
        /// tantivy's reason.
        cause: tantivy::query::QueryParserError,
    },
}

//! Comparisons: `<50`, `[1 TO 5]`, `>2019-06`.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use tantivy::DateTime;
use tantivy::fastfield::FastValue;
use tantivy::query::{Query, RangeQuery};
use tantivy::query_grammar::{UserInputBound, UserInputLeaf};
use tantivy::schema::{FieldType, Term};

use super::parser::Target;
use super::period::Period;
use super::{ColumnKind, FilterError, FilterParser};

impl FilterParser {
    pub(super) fn range(
        &self,
        target: &Target,
        lower: Bound<&str>,
        upper: Bound<&str>,
    ) -> Result<Box<dyn Query>, FilterError> {
        let values: Vec<&str> = [lower, upper].into_iter().filter_map(value).collect();
        if values.is_empty() {
            return self.exists(target);
        }
        let json = target.json_term();
        if json.is_some() && !target.field_type.is_fast() {
            return Err(FilterError::NotFast(target.name.to_owned()));
        }
        let all = |test: fn(&str) -> bool| values.iter().all(|value| test(value));
        let are_numbers = all(|value| number(value).is_some());
        let kind = target.kind.unwrap_or(if are_numbers {
            ColumnKind::Number
        } else if json.is_some() && all(|value| Period::parse(value).is_some()) {
            ColumnKind::Date
        } else {
            ColumnKind::Text
        });
        // tantivy panics on a JSON range whose two bounds differ in type, so they are typed here.
        let (lower, upper) = match (kind, &json) {
            (ColumnKind::Date, _) => dates(target, lower, upper)?,
            (_, None) if matches!(target.field_type, FieldType::Bool(_)) => {
                return Err(target.wrong_kind(values[0], "`true` or `false`, and must be indexed"));
            }
            (_, None) => {
                let field = Some(target.full_path.clone());
                let (lower, upper) = (user_bound(lower), user_bound(upper));
                return self.delegate(
                    target,
                    UserInputLeaf::Range {
                        field,
                        lower,
                        upper,
                    },
                );
            }
            (ColumnKind::Number, Some(path)) => {
                let are_whole = all(|value| value.parse::<i64>().is_ok());
                let term = |text: &str| {
                    let term = match are_whole {
                        true => text.parse::<i64>().ok().map(|whole| at(path, whole)),
                        false => number(text).map(|number| at(path, number)),
                    };
                    term.ok_or_else(|| target.wrong_kind(text, "a number such as 19.5"))
                };
                (try_map(lower, term)?, try_map(upper, term)?)
            }
            (ColumnKind::Text, Some(_)) if are_numbers => {
                return Err(target.wrong_kind(values[0], "text, as its values are not numbers"));
            }
            (ColumnKind::Text, Some(_)) => {
                let term = |text| target.text_term(text);
                (lower.map(term), upper.map(term))
            }
        };
        Ok(Box::new(RangeQuery::new(lower, upper)))
    }
}

/// A period counts as a whole: `>2019` starts with 2020, and `<=2019` ends with its last second.
fn dates(
    target: &Target,
    lower: Bound<&str>,
    upper: Bound<&str>,
) -> Result<(Bound<Term>, Bound<Term>), FilterError> {
    let period = |text: &str| {
        let expected = "a date such as 2019, 2019-06, 2019-06-30 or 2019-06-30T18:45";
        Period::parse(text).ok_or_else(|| target.wrong_kind(text, expected))
    };
    let term = |date: DateTime| match target.json_term() {
        Some(path) => at(&path, date),
        None => Term::from_field_date(target.field, date),
    };
    let lower = match try_map(lower, period)? {
        Included(period) => Included(period.start()),
        Excluded(period) => Included(period.end()),
        Unbounded => Unbounded,
    };
    let upper = match try_map(upper, period)? {
        Included(period) => Excluded(period.end()),
        Excluded(period) => Excluded(period.start()),
        Unbounded => Unbounded,
    };
    Ok((lower.map(term), upper.map(term)))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn at(json_path: &Term, value: impl FastValue) -> Term {
    let mut term = json_path.clone();
    term.append_type_and_fast_value(value);
    term
}

pub(super) fn bound(bound: &UserInputBound) -> Bound<&str> {
    match bound {
        UserInputBound::Inclusive(text) if text != "*" => Included(text),
        UserInputBound::Exclusive(text) if text != "*" => Excluded(text),
        _ => Unbounded,
    }
}

fn user_bound(bound: Bound<&str>) -> UserInputBound {
    match bound {
        Included(text) => UserInputBound::Inclusive(text.to_owned()),
        Excluded(text) => UserInputBound::Exclusive(text.to_owned()),
        Unbounded => UserInputBound::Unbounded,
    }
}

fn value<T>(bound: Bound<T>) -> Option<T> {
    match bound {
        Included(value) | Excluded(value) => Some(value),
        Unbounded => None,
    }
}

fn try_map<T, U, E>(bound: Bound<T>, f: impl Fn(T) -> Result<U, E>) -> Result<Bound<U>, E> {
    Ok(match bound {
        Included(value) => Included(f(value)?),
        Excluded(value) => Excluded(f(value)?),
        Unbounded => Unbounded,
    })
}

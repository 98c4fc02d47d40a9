//! Comparisons: `<50`, `[1 TO 5]`, `>2019-06`.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use tantivy::DateTime;
use tantivy::fastfield::FastValue;
use tantivy::query::{EmptyQuery, Query, RangeQuery};
use tantivy::query_grammar::{UserInputBound, UserInputLeaf};
use tantivy::schema::{FieldType, Term};

use super::parser::FieldPath;
use super::syntax::plain;
use super::{ColumnKind, FilterError, FilterParser, Period};

pub(super) const A_NUMBER: &str =
    "a number such as 1000 or 19.5, a comparison such as >=4, or a range such as [1 TO 5]";

type TermRange = (Bound<Term>, Bound<Term>);

impl FilterParser {
    pub(super) fn range(
        &self,
        target: &FieldPath,
        lower: Bound<&str>,
        upper: Bound<&str>,
    ) -> Result<Box<dyn Query>, FilterError> {
        let values: Vec<&str> = [lower, upper].into_iter().filter_map(value).collect();
        if values.is_empty() {
            return Ok(target.exists());
        }
        let is_json = target.field_type.is_json();
        if is_json && !target.field_type.is_fast() {
            return Err(FilterError::NotFast(target.name.to_owned()));
        }
        let all = |test: fn(&str) -> bool| values.iter().all(|value| test(value));
        let are_numbers = all(|value| number(value).is_some());
        let kind = match target.kind {
            Some(kind) => kind,
            None if target.holds_numbers() || is_json && are_numbers => ColumnKind::Number,
            None if is_json && all(|value| period(value).is_some()) => ColumnKind::Date,
            None => ColumnKind::Text,
        };
        let is_backwards = match (kind, &values[..]) {
            (ColumnKind::Number, [from, to]) => number(from)
                .zip(number(to))
                .is_some_and(|(from, to)| from > to),
            (ColumnKind::Date, [from, to]) => period(from)
                .zip(period(to))
                .is_some_and(|(from, to)| from.start() > to.end()),
            _ => false,
        };
        if is_backwards {
            return Err(FilterError::Backwards(target.name.to_owned()));
        }
        // tantivy panics on a JSON range whose two bounds differ in type, so they are typed here.
        let (lower, upper) = match kind {
            ColumnKind::Date => dates(target, lower, upper)?,
            ColumnKind::Number => match numbers(target, lower, upper)? {
                Some(bounds) => bounds,
                None => return Ok(Box::new(EmptyQuery)),
            },
            ColumnKind::Text if is_json && are_numbers => {
                return Err(target.wrong_kind(values[0], "text, as its values are not numbers"));
            }
            ColumnKind::Text if is_json => {
                let term = |text| target.text_term(text);
                (lower.map(term), upper.map(term))
            }
            ColumnKind::Text if matches!(target.field_type, FieldType::Bool(_)) => {
                return Err(target.wrong_kind(values[0], "`true` or `false`, and must be indexed"));
            }
            ColumnKind::Text => {
                let field = Some(target.full_path.clone());
                let (lower, upper) = (user_bound(lower), user_bound(upper));
                let range = UserInputLeaf::Range {
                    field,
                    lower,
                    upper,
                };
                return self.delegate(target, range, &values.join(" TO "));
            }
        };
        Ok(Box::new(RangeQuery::new(lower, upper)))
    }
}

/// The bounds in the type that the target holds, or `None` if it can hold nothing between them.
fn numbers(
    target: &FieldPath,
    lower: Bound<&str>,
    upper: Bound<&str>,
) -> Result<Option<TermRange>, FilterError> {
    let read = |text| Number::parse(text).ok_or_else(|| target.wrong_kind(text, A_NUMBER));
    let (lower, upper) = (try_map(lower, read)?, try_map(upper, read)?);
    let both = |term: &dyn Fn(Number) -> Term| Some((lower.map(term), upper.map(term)));
    let whole = |least: i128, most: i128, term: &dyn Fn(i128) -> Term| {
        let first = match lower {
            Included(number) => number.ceiling,
            Excluded(number) => number.floor.saturating_add(1),
            Unbounded => least,
        };
        let last = match upper {
            Included(number) => number.floor,
            Excluded(number) => number.ceiling.saturating_sub(1),
            Unbounded => most,
        };
        let (first, last) = (first.max(least), last.min(most));
        (first <= last).then(|| (Included(term(first)), Included(term(last))))
    };
    let field = target.field;
    let is_whole =
        |number: Number| number.floor == number.ceiling && i64::try_from(number.floor).is_ok();
    let are_whole = [lower, upper].into_iter().filter_map(value).all(is_whole);
    Ok(match (target.json_term(), target.field_type) {
        (Some(path), _) if are_whole => both(&|number| at(&path, number.floor as i64)),
        // tantivy takes an upper bound below every whole number for no bound at all.
        (Some(path), _) => both(&|number| at(&path, number.value.max(i64::MIN as f64))),
        (_, FieldType::U64(_)) => whole(0, u64::MAX.into(), &|n| {
            Term::from_field_u64(field, n as u64)
        }),
        (_, FieldType::I64(_)) => whole(i64::MIN.into(), i64::MAX.into(), &|n| {
            Term::from_field_i64(field, n as i64)
        }),
        _ => both(&|number| Term::from_field_f64(field, number.value)),
    })
}

/// A number, and the whole numbers on either side, which a float may be too coarse to tell.
#[derive(Clone, Copy)]
struct Number {
    value: f64,
    floor: i128,
    ceiling: i128,
}

impl Number {
    fn parse(text: &str) -> Option<Self> {
        let (value, whole) = (number(text)?, text.parse().ok());
        Some(Self {
            value,
            floor: whole.unwrap_or(value.floor() as i128),
            ceiling: whole.unwrap_or(value.ceil() as i128),
        })
    }
}

/// A period counts as a whole: `>2019` starts with 2020, and `<=2019` ends with its last second.
fn dates(
    target: &FieldPath,
    lower: Bound<&str>,
    upper: Bound<&str>,
) -> Result<TermRange, FilterError> {
    let period = |text: &str| {
        let expected = "a date such as 2019, 2019-06, 2019-06-30 or 2019-06-30T18:45";
        period(text).ok_or_else(|| target.wrong_kind(text, expected))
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

fn period(text: &str) -> Option<Period> {
    Period::parse(&String::from_iter(text.chars().map(plain)).replace(' ', "T"))
}

fn number(text: &str) -> Option<f64> {
    let number: f64 = String::from_iter(text.chars().map(plain)).parse().ok()?;
    // The sum turns -0 into 0, which sorts after it in an index.
    number.is_finite().then_some(number + 0.0)
}

/// The text in ASCII, if it is a number that is written without an exponent.
pub(super) fn decimal(text: &str) -> Option<String> {
    let text = String::from_iter(text.chars().map(plain));
    (number(&text).is_some() && !text.contains(['e', 'E'])).then_some(text)
}

fn at(json_path: &Term, value: impl FastValue) -> Term {
    let mut term = json_path.clone();
    term.append_type_and_fast_value(value);
    term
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

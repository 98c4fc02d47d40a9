//! Numbers as spreadsheets show them: `1,250.75`, `1 250,75`, `$19.50`, `(3)`.

use serde_json::{Number, Value};
use unicode_normalization::UnicodeNormalization;

/// What a text may mean under each of two conventions, such as day first and month first.
pub(super) type Readings = [Option<Value>; 2];

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];

/// The number with a decimal point, and with a decimal comma.
pub(super) fn readings(text: &str) -> Readings {
    if let Some(whole) = text.parse::<i64>().ok().filter(|_| !text.starts_with('+')) {
        return [Some(whole.into()), Some(whole.into())];
    }
    // A program writes 1.2E4 or 12E+3, but 12E3 is a code.
    if text.contains(['e', 'E']) && text.chars().all(|c| c.is_ascii_alphanumeric()) {
        return [None, None];
    }
    let text = String::from_iter(text.nfkc().map(|c| if c == '−' { '-' } else { c }));
    let text = without_currency(&text);
    let negative = (text.strip_prefix('-').or_else(|| text.strip_suffix('-')))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let (sign, text) = negative.map_or(("", text), |rest| ("-", without_currency(rest)));
    [read(sign, text, '.', ','), read(sign, text, ',', '.')]
}

/// The value of digits with one point among them.
pub(super) fn fraction(text: &str) -> Option<f64> {
    let (whole, fraction) = text.split_once('.')?;
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && is_digits(whole) && is_digits(fraction))
}

/// Whether it is a code such as `0012` or `004.6`, whose zeros a number would lose.
pub(super) fn is_padded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
        && (text.bytes().all(|byte| byte.is_ascii_digit()) || fraction(text).is_some())
}

fn without_currency(text: &str) -> &str {
    text.trim_matches(CURRENCIES).trim()
}

/// Whether a program could have written it.
pub(super) fn is_plain(text: &str) -> bool {
    !text.contains(',')
}

fn read(sign: &str, text: &str, decimal: char, thousands: char) -> Option<Value> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups = Vec::from_iter(whole.split([thousands, ' ', '\'', '’']));
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
        && (first.len() > 3 || first.starts_with('0') || rest.iter().any(|group| group.len() != 3))
    {
        return None;
    }
    let whole = format!("{sign}{}", groups.concat());
    if !text.contains([decimal, 'e', 'E']) {
        // A fraction could not hold all the digits of a longer code.
        return (whole
            .parse::<i64>()
            .map(Value::from)
            .or_else(|_| whole.parse::<u64>().map(Value::from)))
        .ok();
    }
    let point = if fraction.is_empty() { "" } else { "." };
    simplest(format!("{whole}{point}{fraction}").parse().ok()?)
}

/// `12.0` is the same as `12`.
pub(super) fn simplest(number: f64) -> Option<Value> {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        return Some((number as i64).into());
    }
    Number::from_f64(number).map(Value::Number)
}

//! What the cells of a column mean. A column is judged as a whole, as a person would judge it.
//!
//! A [`Tally`] sees every cell once and keeps none. It gives the [`Column`] that reads any of them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::numbers::Readings;
use super::{dates, names, numbers};
use crate::filter::ColumnKind;
use crate::library::caption::{items, joined, tidy};

/// What stands in for a number or a date that is not known.
const BLANKS: [&str; 10] = [
    "-", "?", "n/a", "na", "nan", "none", "null", "unknown", "#n/a", "–",
];

/// How many of a column's fractions are remembered, to see whether `1.1` and `1.10` both occur.
const FRACTIONS: usize = 4096;

/// How the texts of a column fit numbers, or dates.
#[derive(Clone, Copy, Default)]
struct Fit {
    count: u64,
    /// For each of the two conventions, whether some text follows it alone.
    is_used: [bool; 2],
}

impl Fit {
    fn add(&mut self, [first, second]: &Readings) {
        self.count += u64::from(first.is_some() || second.is_some());
        self.is_used[0] |= first.is_some() && second.is_none();
        self.is_used[1] |= second.is_some() && first.is_none();
    }
}

#[derive(Default)]
pub(super) struct Tally {
    name: String,
    is_for_dates: bool,
    has_cells: bool,
    /// How many values are not blank.
    known: u64,
    numbers: Fit,
    dates: Fit,
    has_non_digits: bool,
    has_padding: bool,
    has_non_truths: bool,
    /// The length of each fraction's text, by its value.
    fractions: HashMap<u64, usize>,
    has_twin_fractions: bool,
    /// The first number with its line, and whether any is too small to be a date.
    first_number: Option<(usize, String)>,
    has_small_numbers: bool,
}

impl Tally {
    pub fn new(name: String) -> Self {
        Self {
            is_for_dates: names::is_for_dates(&name),
            name,
            ..Self::default()
        }
    }

    pub fn add(&mut self, line: usize, cell: &Value) {
        self.has_cells |= !cell.is_null();
        match &*self.name {
            "keywords" | "title" | "description" | "creator" => {}
            "taken" => self.dates.add(&dates::readings_or_year(&text(cell))),
            _ => (leaves(cell).iter().filter(|leaf| !is_blank(leaf)))
                .for_each(|leaf| self.add_value(line, leaf)),
        }
    }

    fn add_value(&mut self, line: usize, value: &Value) {
        let text = text(value);
        let number = match value {
            Value::Number(_) => [Some(value.clone()), Some(value.clone())],
            _ => numbers::readings(&text),
        };
        self.known += 1;
        self.numbers.add(&number);
        if self.is_for_dates {
            self.dates.add(&dates::readings_or_serial(&text));
        } else if number == [None, None] {
            self.dates.add(&dates::readings(&text));
        }
        if let Some(number) = number.iter().flatten().find_map(Value::as_f64) {
            self.first_number
                .get_or_insert_with(|| (line, text.clone()));
            self.has_small_numbers |= number < 10_000.0;
        }
        if value.is_string() {
            self.has_non_digits |= !text.bytes().all(|byte| byte.is_ascii_digit());
            self.has_padding |= numbers::is_padded(&text);
            self.has_non_truths |= truth(&text).is_none();
            if let Some(fraction) = numbers::fraction(&text).map(f64::to_bits) {
                let length = self.fractions.get(&fraction);
                self.has_twin_fractions |= length.is_some_and(|&length| length != text.len());
                if self.fractions.len() < FRACTIONS {
                    self.fractions.insert(fraction, text.len());
                }
            }
        }
    }

    /// `None` for a column with no cell. With `has_semicolons`, 1.250 may be a whole number.
    pub fn column(self, has_semicolons: bool, remarks: &mut Vec<String>) -> Option<Column> {
        let is_mostly = |fit: Fit| 2 * fit.count > self.known;
        let holds = match &*self.name {
            "keywords" => Holds::Keywords,
            "title" | "description" | "creator" => Holds::Words,
            "rating" => Holds::Rating,
            "taken" => Holds::Taken,
            _ if is_mostly(self.dates) && self.is_for_dates => Holds::SerialDates,
            _ if is_mostly(self.numbers) => {
                match self.has_twin_fractions || self.has_padding && !self.has_non_digits {
                    true => Holds::Codes,
                    false => Holds::Numbers,
                }
            }
            _ if is_mostly(self.dates) => Holds::Dates,
            _ if !self.has_non_truths => Holds::Truths,
            _ => Holds::Text,
        };
        // Serial numbers, Unix times and 20190630 are all large, and only a person knows them as dates.
        if let (Holds::Numbers, Some((line, number))) = (holds, &self.first_number)
            && names::may_be_for_dates(&self.name)
            && !self.has_small_numbers
        {
            remarks.push(format!(
                "line {line}: `{number}` in the column `{}` is read as a number; if it is a date, \
                 format the column as dates, or write it like 2019-06-30",
                self.name
            ));
        }
        let fit = match holds {
            Holds::Rating | Holds::Numbers => self.numbers,
            _ => self.dates,
        };
        self.has_cells.then_some(Column {
            name: self.name.into(),
            holds,
            is_used: fit.is_used,
            has_semicolons,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Holds {
    Keywords,
    Words,
    Rating,
    Taken,
    /// Dates, among which a spreadsheet's serial numbers count.
    SerialDates,
    Dates,
    Numbers,
    /// Such as 0012 and 9000, or 1.1 and 1.10. They stay as typed, and the index compares them as numbers.
    Codes,
    Truths,
    Text,
}

/// How to read the cells of one column.
#[derive(Serialize, Deserialize)]
pub(super) struct Column {
    pub name: std::sync::Arc<str>,
    holds: Holds,
    is_used: [bool; 2],
    has_semicolons: bool,
}

impl Column {
    /// How filters compare it, unless it fills a built-in field.
    pub fn kind(&self) -> Option<ColumnKind> {
        match self.holds {
            Holds::Keywords | Holds::Words | Holds::Rating | Holds::Taken => None,
            Holds::SerialDates | Holds::Dates => Some(ColumnKind::Date),
            Holds::Numbers | Holds::Codes => Some(ColumnKind::Number),
            Holds::Truths | Holds::Text => Some(ColumnKind::Text),
        }
    }

    /// The value of a cell, which may be null. `on_miss` is told of text that does not fit the column.
    pub fn read(&self, cell: &Value, on_miss: &mut dyn FnMut(String)) -> Value {
        match (self.holds, cell) {
            (_, Value::Null) => Value::Null,
            (Holds::Keywords, _) => keywords(cell),
            (Holds::Words, _) => {
                joined(leaves(cell).iter().filter_map(|leaf| tidy(&text(leaf)))).into()
            }
            (Holds::Taken, _) => self.convert(text(cell), dates::readings_or_year, on_miss),
            (_, Value::Array(items)) => items
                .iter()
                .map(|item| self.read_value(item, on_miss))
                .collect(),
            _ => self.read_value(cell, on_miss),
        }
    }

    fn read_value(&self, value: &Value, on_miss: &mut dyn FnMut(String)) -> Value {
        let text = match value {
            Value::Number(_) if self.holds == Holds::SerialDates => text(value),
            Value::Number(number) if number.is_f64() => {
                return number.as_f64().and_then(numbers::simplest).into();
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => return value.clone(),
            _ => tidy(&text(value)).unwrap_or_default(),
        };
        match self.holds {
            _ if text.is_empty() => Value::Null,
            Holds::Numbers | Holds::Dates | Holds::SerialDates if numbers::is_padded(&text) => {
                text.into()
            }
            Holds::Rating | Holds::Numbers => self.convert(text, numbers::readings, on_miss),
            Holds::SerialDates => self.convert(text, dates::readings_or_serial, on_miss),
            Holds::Dates => self.convert(text, dates::readings, on_miss),
            Holds::Truths => truth(&text).map_or(text.into(), Value::Bool),
            _ => text.into(),
        }
    }

    /// Reads a text by the convention that the column's unambiguous texts all follow.
    fn convert(
        &self,
        text: String,
        read: fn(&str) -> Readings,
        on_miss: &mut dyn FnMut(String),
    ) -> Value {
        let is_number = matches!(self.holds, Holds::Rating | Holds::Numbers);
        let is_usual = is_number && !self.has_semicolons && numbers::is_plain(&text);
        let fault = match (read(&text), self.is_used) {
            ([None, None], _) => "is not",
            ([Some(one), None] | [None, Some(one)], _) => return one,
            ([Some(first), Some(second)], _) if first == second => return first,
            ([Some(first), _], [true, false]) => return first,
            ([_, Some(second)], [false, true]) => return second,
            ([Some(first), _], [false, false]) if is_usual => return first,
            _ => "can be read in two ways as",
        };
        let (noun, example) = match is_number {
            true => ("a number", "1250.75"),
            false => ("a date", "2019-06-30"),
        };
        let (start, value) = (String::from_iter(text.chars().take(40)), text.into());
        if !is_blank(&value) {
            on_miss(format!(
                "`{start}` in the column `{}` {fault} {noun}, so comparisons leave it out; write it \
                 like {example}",
                self.name
            ));
        }
        // A built-in field has no place for other text.
        self.kind().map_or(Value::Null, |_| value)
    }
}

fn truth(text: &str) -> Option<bool> {
    [false, true]
        .into_iter()
        .find(|&truth| text.eq_ignore_ascii_case(if truth { "true" } else { "false" }))
}

/// A cell as text.
pub(super) fn text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

/// The items of a JSON array, or the one value.
fn leaves(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn keywords(cell: &Value) -> Value {
    let mut keywords = Vec::new();
    for list in leaves(cell).iter().filter(|leaf| !leaf.is_null()).map(text) {
        // In an array or among semicolons, `Paris, France` is one keyword.
        let has_commas = !cell.is_array() && !list.contains([';', '；']);
        let separators = [';', '；', '|', '\n', ',', '，', '、'];
        keywords.extend(items(&list, &separators[..if has_commas { 7 } else { 4 }]));
    }
    keywords.into()
}

fn is_blank(value: &Value) -> bool {
    let is_blank = |text: &str| BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text));
    value.is_null() || value.as_str().is_some_and(is_blank)
}

//! What the cells of a column mean. A column is judged as a whole, as a person would judge it.

use serde_json::Value;

use super::{dates, names, numbers};
use crate::filter::ColumnKind;
use crate::library::caption::{items, joined, tidy};

/// What stands in for a number or a date that is not known.
const BLANKS: [&str; 10] = [
    "-", "?", "n/a", "na", "nan", "none", "null", "unknown", "#n/a", "–",
];

#[derive(Clone)]
pub(super) struct Cell {
    pub row: usize,
    line: usize,
    pub value: Value,
}

impl Cell {
    pub fn new(row: usize, line: usize, value: Value) -> Self {
        Self { row, line, value }
    }
}

/// What a text may mean under each of two conventions, such as day first and month first.
pub(super) type Readings = [Option<Value>; 2];

/// Gives the cells their types, or makes them null, and says what kind of column they make if it
/// is not a built-in one.
pub(super) fn interpret(
    name: &str,
    cells: &mut [Cell],
    has_semicolons: bool,
    remarks: &mut Vec<String>,
) -> Option<ColumnKind> {
    let numbers = Type {
        read: numbers::readings,
        usual: (!has_semicolons).then_some(numbers::is_plain),
        noun: "a number",
        example: "1250.75",
    };
    let dates = |read| Type {
        read,
        usual: None,
        noun: "a date",
        example: "2019-06-30",
    };
    let mut column = Column {
        name,
        cells,
        remarks,
    };
    match name {
        "keywords" => column.map(keywords),
        "title" | "description" | "creator" => {
            column.map(|cell| {
                joined(leaves(cell).iter().filter_map(|leaf| tidy(&text(leaf)))).into()
            });
        }
        "rating" => column.convert(&numbers, Others::Dropped),
        "taken" => {
            column.map(|cell| text(cell).into());
            column.convert(&dates(dates::readings_or_year), Others::Dropped);
        }
        _ => {
            let named = dates(dates::readings_or_serial);
            if names::is_for_dates(name) && column.is_mostly(&named) {
                column.for_each(|_, value| {
                    if !value.is_null() {
                        *value = text(value).into();
                    }
                });
                column.convert(&named, Others::Kept);
                return Some(ColumnKind::Date);
            }
            let kind = column.infer(&numbers, &dates(dates::readings));
            if names::may_be_for_dates(name) {
                column.remark_on_dates_as_numbers();
            }
            return Some(kind);
        }
    }
    None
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

struct Type {
    read: fn(&str) -> Readings,
    /// Whether a text is in the first convention when nothing in the column says otherwise.
    usual: Option<fn(&str) -> bool>,
    noun: &'static str,
    example: &'static str,
}

/// What becomes of the cells that are not of a column's type.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Dropped,
    Kept,
}

struct Column<'a> {
    name: &'a str,
    cells: &'a mut [Cell],
    remarks: &'a mut Vec<String>,
}

impl Column<'_> {
    fn map(&mut self, change: impl Fn(&Value) -> Value) {
        for cell in self.cells.iter_mut() {
            cell.value = change(&cell.value);
        }
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.cells.iter().flat_map(|cell| leaves(&cell.value))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.values().filter_map(Value::as_str)
    }

    /// Visits every value, and every item of an array, with its line.
    fn for_each(&mut self, mut visit: impl FnMut(usize, &mut Value)) {
        for cell in self.cells.iter_mut() {
            match &mut cell.value {
                Value::Array(items) => items.iter_mut().for_each(|item| visit(cell.line, item)),
                value => visit(cell.line, value),
            }
        }
    }

    /// Whether more than half of the values that are known can be read as this type.
    fn is_mostly(&self, of: &Type) -> bool {
        let known = || self.values().filter(|value| !is_blank(value));
        let fitting = known().filter(|value| (of.read)(&text(value)) != [None, None]);
        2 * fitting.count() > known().count()
    }

    /// Serial numbers, Unix times and 20190630 are all large, and only a person knows them as dates.
    fn remark_on_dates_as_numbers(&mut self) {
        let numbers = self
            .cells
            .iter()
            .filter_map(|cell| Some((cell.line, cell.value.as_f64()?)));
        if numbers.clone().all(|(_, number)| number >= 10_000.0)
            && let Some((line, number)) = numbers.clone().next()
        {
            self.remarks.push(format!(
                "line {line}: `{number}` in the column `{}` is read as a number; if it is a date, \
                 format the column as dates, or write it like 2019-06-30",
                self.name
            ));
        }
    }

    fn infer(&mut self, numbers: &Type, dates: &Type) -> ColumnKind {
        self.for_each(|_, value| {
            if value.is_string() || value.is_object() || value.is_array() {
                *value = tidy(&text(value)).into();
            } else if value.is_f64() {
                *value = value.as_f64().and_then(numbers::simplest).into();
            }
        });
        if self.is_mostly(numbers) {
            // Codes such as 0012 and 9000 stay as typed. The index compares them as numbers.
            let is_code = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
            let are_codes =
                self.texts().all(is_code) && self.texts().any(crate::filter::is_zero_padded);
            if !are_codes {
                self.convert(numbers, Others::Kept);
            }
            return ColumnKind::Number;
        }
        if self.is_mostly(dates) {
            self.convert(dates, Others::Kept);
            return ColumnKind::Date;
        }
        let truth = |text: &str| text.to_lowercase().parse::<bool>().ok();
        if self.texts().all(|text| truth(text).is_some()) {
            self.for_each(|_, value| {
                *value = value
                    .as_str()
                    .and_then(truth)
                    .map_or(value.take(), Value::Bool);
            });
        }
        ColumnKind::Text
    }

    /// Reads each text by the convention that the column's unambiguous texts all follow.
    fn convert(&mut self, to: &Type, others: Others) {
        let mut is_used = [false; 2];
        for [first, second] in self.texts().map(to.read) {
            is_used[0] |= first.is_some() && second.is_none();
            is_used[1] |= second.is_some() && first.is_none();
        }
        let (mut first_miss, mut misses) = (None, 0);
        self.for_each(|line, value| {
            let Some(text) = value.as_str() else { return };
            if others == Others::Kept && crate::filter::is_zero_padded(text) {
                return;
            }
            let is_usual = to.usual.is_some_and(|is_usual| is_usual(text));
            let reading = match ((to.read)(text), is_used) {
                ([None, None], _) => Err("is not"),
                ([Some(one), None] | [None, Some(one)], _) => Ok(one),
                ([Some(first), Some(second)], _) if first == second => Ok(first),
                ([Some(first), _], [true, false]) => Ok(first),
                ([_, Some(second)], [false, true]) => Ok(second),
                ([Some(first), _], [false, false]) if is_usual => Ok(first),
                _ => Err("can be read in two ways as"),
            };
            match reading {
                Ok(reading) => *value = reading,
                Err(fault) => {
                    if !is_blank(value) {
                        let text = String::from_iter(text.chars().take(40));
                        first_miss.get_or_insert((line, text, fault));
                        misses += 1;
                    }
                    if others == Others::Dropped {
                        *value = Value::Null;
                    }
                }
            }
        });
        if let Some((line, text, fault)) = first_miss {
            let Type { noun, example, .. } = to;
            self.remarks.push(format!(
                "line {line}: `{text}` in the column `{}` {fault} {noun}, so comparisons leave it \
                 out ({misses} in all); write it like {example}",
                self.name
            ));
        }
    }
}

fn is_blank(value: &Value) -> bool {
    let is_blank = |text: &str| BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text));
    value.is_null() || value.as_str().is_some_and(is_blank)
}

//! Dates as spreadsheets show them: `2019-06-30`, `30/06/2019`, `30 Jun 2019 18:45`.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};

use super::numbers::Readings;
use crate::library::caption::local_time;

const EITHER: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%Y年%m月%d日",
];
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];
const TIMES: [&str; 4] = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// The date with the day first, and with the month first.
pub(super) fn readings(text: &str) -> Readings {
    if text.len() <= 4 {
        [None, None]
    } else {
        spelt(text)
    }
}

/// For a column whose name says that it holds dates, where a serial number is one too.
pub(super) fn readings_or_serial(text: &str) -> Readings {
    serial(text).map_or_else(
        || readings(text),
        |date| [(); 2].map(|()| Some(date.clone().into())),
    )
}

/// For a column that can hold nothing but dates, where `2019` is one as well.
pub(super) fn readings_or_year(text: &str) -> Readings {
    match text.len() {
        4 => spelt(text),
        _ => readings_or_serial(text),
    }
}

/// A date that a spreadsheet has saved as it keeps it: 43646.5 is noon on 2019-06-30. Five digits,
/// from 1927 on, are never a year.
fn serial(text: &str) -> Option<String> {
    const EPOCH: DateTime = date(1899, 12, 30).at(0, 0, 0, 0);
    let days: f64 = text.replace(',', ".").parse().ok()?;
    if !(10_000.0..100_000.0).contains(&days) {
        return None;
    }
    let moment = EPOCH + SignedDuration::from_secs((days * 86_400.0).round() as i64);
    Some(match days.fract() {
        0.0 => moment.date().to_string(),
        _ => moment.to_string(),
    })
}

fn spelt(text: &str) -> Readings {
    if text.len() > 40 || !text.contains(|c: char| c.is_ascii_digit()) {
        return [None, None];
    }
    let certain = local_time(text).or_else(|| read(text, &EITHER));
    [DAY_FIRST, MONTH_FIRST].map(|formats| {
        certain
            .clone()
            .or_else(|| read(text, &formats))
            .map(Into::into)
    })
}

fn read(text: &str, formats: &[&str]) -> Option<String> {
    // The time starts with the word that has the first colon.
    let time_start = text
        .find(':')
        .and_then(|colon| text[..colon].rfind([' ', 'T']));
    let (date, time) = text.split_at(time_start.unwrap_or(text.len()));
    let mut dates = formats
        .iter()
        .filter_map(|format| Date::strptime(format, date).ok());
    let date = dates.find(|date| date.year() >= 1000)?;
    let Some(time) = time.get(1..) else {
        return Some(date.to_string());
    };
    let time = TIMES
        .iter()
        .find_map(|format| Time::strptime(format, time).ok())?;
    Some(format!("{date}T{time}"))
}

//! A date as people type it: a year, a month, a day or a time.

use tantivy::DateTime;
use tantivy::time::format_description::well_known::Rfc3339;
use tantivy::time::{Duration, OffsetDateTime};

/// The span of time that a partial date names. Without an offset it is read as UTC.
///
/// Filters read dates in this way, so a date that is indexed as its [`start`](Self::start) is found
/// by the text that it came from.
///
/// ```
/// use tantivy_likeness::filter::Period;
///
/// let february = Period::parse("2020-02").unwrap();
/// let seconds = february.end().into_timestamp_secs() - february.start().into_timestamp_secs();
/// assert_eq!(seconds, 29 * 24 * 60 * 60);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    start: OffsetDateTime,
    length: Duration,
}

impl Period {
    /// Reads RFC 3339, or any start of it that ends with a whole year, month, day, hour, minute or
    /// second.
    pub fn parse(text: &str) -> Option<Self> {
        const EARLIEST: &str = "0000-01-01T00:00:00Z";
        let rest = EARLIEST.get(text.len()..).unwrap_or_default();
        let start = OffsetDateTime::parse(&format!("{text}{rest}"), &Rfc3339).ok()?;
        let length = match text.len() {
            4 => Duration::days(tantivy::time::util::days_in_year(start.year()).into()),
            7 => Duration::days(start.month().length(start.year()).into()),
            10 => Duration::DAY,
            13 => Duration::HOUR,
            16 => Duration::MINUTE,
            19.. => Duration::SECOND,
            _ => return None,
        };
        Some(Self { start, length })
    }

    /// Its first instant.
    pub fn start(self) -> DateTime {
        clamped(self.start)
    }

    /// The first instant after it.
    pub fn end(self) -> DateTime {
        clamped(self.start.saturating_add(self.length))
    }
}

/// tantivy's dates run from 1677 to 2262, and `taken:<9999` is a fair filter.
fn clamped(instant: OffsetDateTime) -> DateTime {
    const LIMIT: i64 = i64::MAX / 1_000_000_000;
    DateTime::try_from_utc(instant)
        .unwrap_or_else(|| DateTime::from_timestamp_secs(LIMIT * instant.unix_timestamp().signum()))
}

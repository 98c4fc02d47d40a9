//! Tidying the words and dates that people and programs write.

use unicode_normalization::UnicodeNormalization;

use crate::filter::Period;

/// Text without its padding and with accents composed, or `None` if nothing is left.
pub(in crate::library) fn tidy(text: &str) -> Option<String> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    let spaced = text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c });
    (!text.is_empty()).then(|| spaced.collect())
}

/// The items of a list such as `Nature|Birds|Heron`.
pub(in crate::library) fn items<'a>(
    list: &'a str,
    separators: &'a [char],
) -> impl Iterator<Item = String> {
    list.split(separators).filter_map(tidy)
}

/// Several names as one text.
pub(in crate::library) fn joined(names: impl Iterator<Item = String>) -> Option<String> {
    tidy(&Vec::from_iter(names).join("; "))
}

/// The local time in an ISO 8601 or EXIF date, as the start of `2019-06-30T18:45:00`. Its zone is dropped:
/// a photo of New Year's Eve belongs to the old year wherever it was taken.
pub(in crate::library) fn local_time(text: &str) -> Option<String> {
    let text = text.trim();
    let iso = text
        .chars()
        .take(19)
        .enumerate()
        .map(|(at, c)| match (at, c) {
            (4 | 7, ':' | '/' | '.') => '-',
            (10, ' ') => 'T',
            _ => c,
        });
    let iso = String::from_iter(iso);
    let is_whole = |&length: &usize| {
        let rest = text.get(length..).unwrap_or("?").trim_start();
        rest.is_empty() || length >= 16 && rest.starts_with(['Z', 'z', '+', '-', '.', 'U'])
    };
    let iso = iso.get(..[19, 16, 10, 7, 4].into_iter().find(is_whole)?)?;
    (Period::parse(iso).is_some() && !iso.starts_with('0')).then(|| iso.to_owned())
}

//! What the columns are called.

use super::error::TableError;
use crate::library::{caption, fields, words};

/// The usual headings of the column of pictures, without their separators and with the surest first.
const PATHS: [&str; 7] = [
    "path",
    "filepath",
    "imagepath",
    "photopath",
    "relativepath",
    "fullpath",
    "sourcefile",
];
const NAMES: [&str; 9] = [
    "filename",
    "file",
    "imagefile",
    "imagefilename",
    "imagename",
    "image",
    "photo",
    "picture",
    "stem",
];

/// The column of pictures, and how sure that is: the lower the surer.
pub(super) fn key_column(headings: &[String], key: Option<&str>) -> Option<(usize, usize)> {
    let squeezed = |heading: &str| snake_case(heading).replace('_', "");
    let wanted = key.map(squeezed);
    let rank = |heading: &String| match (&wanted, squeezed(heading)) {
        (Some(wanted), heading) => (*wanted == heading).then_some(0),
        (None, heading) => PATHS.iter().chain(&NAMES).position(|name| *name == heading),
    };
    let ranked = headings.iter().enumerate();
    let ranked = ranked.filter_map(|(column, heading)| Some((column, rank(heading)?)));
    ranked.min_by_key(|&(_, rank)| rank)
}

pub(super) fn is_for_paths(rank: usize) -> bool {
    rank < PATHS.len()
}

pub(super) fn no_key(headings: &[String], key: Option<&str>) -> TableError {
    let shortened = |heading: &String| heading.chars().take(40).collect();
    TableError::NoKey {
        wanted: key.unwrap_or("path").to_owned(),
        found: headings.iter().take(20).map(shortened).collect(),
    }
}

/// A distinct name for each column that can be typed in a filter: `Price (€)` is `price`.
pub(super) fn usable(headings: &[String]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (number, heading) in (1..).zip(headings) {
        let name = snake_case(heading);
        let name = match name.as_str() {
            "" => format!("column_{number}"),
            "keyword" => "keywords".to_owned(),
            own if caption::COLUMNS.contains(&own) => name,
            own if fields::names().any(|taken| taken == own) => format!("meta_{name}"),
            _ => name,
        };
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let mut choices = std::iter::once(name.clone()).chain(numbered);
        let free = choices.find(|choice| !names.contains(choice));
        names.extend(free);
    }
    names
}

/// Whether a usable name, such as `release_date` or `date_added`, says that its column has dates.
pub(super) fn is_for_dates(name: &str) -> bool {
    let last = name.rsplit('_').next().unwrap_or(name);
    last == "date" || name.starts_with("date_") && !["code", "id", "key"].contains(&last)
}

/// Whether it may, as `added`, `created_at` or `expiry` may.
pub(super) fn may_be_for_dates(name: &str) -> bool {
    const ENDINGS: [&str; 10] = [
        "date",
        "day",
        "time",
        "timestamp",
        "ed",
        "_at",
        "_on",
        "since",
        "until",
        "expiry",
    ];
    is_for_dates(name) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn snake_case(heading: &str) -> String {
    let folded = words::fold(&String::from_iter(heading.chars().take(64)));
    let words = folded.split(|c| !words::is_letter(c));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}

//! What a sync says of a metadata file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::library::location;

/// How the rows of a metadata file met the pictures.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TableReport {
    /// The metadata file.
    #[serde(serialize_with = "location::lossy")]
    pub path: PathBuf,
    /// The rows that belong to a picture.
    pub matched: u64,
    /// The rows that name no picture, or one that keeps another row.
    pub unmatched: u64,
    /// The rows that could mean several pictures, and so are given to none.
    pub ambiguous: u64,
    /// The first few rows of those two kinds, those that name another picture than their own, and the
    /// cells that were not understood.
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Unmatched,
    Ambiguous,
    /// The row's key names a photo that does not get it.
    Contested,
    /// A cell does not fit this column.
    Cell(usize),
}

/// For each kind of fault, how often it occurs and its first few lines.
#[derive(Default)]
pub(super) struct Remarks(BTreeMap<Fault, (usize, Vec<(usize, String)>)>);

impl Remarks {
    pub fn add(&mut self, fault: Fault, line: usize, text: impl FnOnce() -> String) {
        let most = if matches!(fault, Fault::Cell(_)) {
            1
        } else {
            5
        };
        let (count, first) = self.0.entry(fault).or_default();
        *count += 1;
        let place = first.partition_point(|&(earlier, _)| earlier < line);
        if place < most {
            first.insert(place, (line, text()));
            first.truncate(most);
        }
    }

    /// In the order of their lines.
    pub fn list(self) -> Vec<String> {
        let mut all = Vec::new();
        for (fault, (count, mut first)) in self.0 {
            // The report counts the other kinds.
            if matches!(fault, Fault::Cell(_) | Fault::Contested)
                && count > first.len()
                && let Some((_, last)) = first.last_mut()
            {
                *last += &format!(" ({count} like this in all)");
            }
            all.append(&mut first);
        }
        all.sort();
        Vec::from_iter(
            all.iter()
                .map(|(line, text)| format!("line {line}: {text}")),
        )
    }
}

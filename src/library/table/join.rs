//! Which picture does each row mean?

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::Table;
use crate::library::location::{self, Location, loose, stem};
use crate::library::record::{Cells, Row};
use crate::library::state;

/// How many rows of each fault a report names.
const EXAMPLES: usize = 5;

/// How the rows of a metadata file met the pictures.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TableReport {
    /// The metadata file.
    #[serde(serialize_with = "location::lossy")]
    pub path: PathBuf,
    /// The rows that name one picture.
    pub matched: u64,
    /// The rows that name no picture.
    pub unmatched: u64,
    /// The rows that could mean several pictures, and so are given to none.
    pub ambiguous: u64,
    /// The first few rows of those two kinds, and the cells that were not understood.
    pub remarks: Vec<String>,
}

/// The rows of one metadata file, as they apply to some pictures.
#[derive(Default)]
pub(in crate::library) struct Joined {
    /// By the index of the picture.
    pub rows: HashMap<usize, Row>,
    /// The [marks](Row::mark) of the rows that found no picture, such as one that has moved.
    pub strays: HashSet<u64>,
}

#[derive(Clone, Copy)]
enum Match {
    One(usize),
    Several,
}

/// Pictures by some spelling of their path or name.
struct Lookup(HashMap<Vec<u8>, Match>);

impl Lookup {
    fn new<'a>(
        pictures: impl Iterator<Item = (usize, &'a Location)>,
        spell: impl Fn(&Location) -> Vec<u8>,
    ) -> Self {
        let mut lookup = HashMap::new();
        for (index, picture) in pictures {
            let slot = lookup.entry(spell(picture));
            slot.and_modify(|one| *one = Match::Several)
                .or_insert(Match::One(index));
        }
        Self(lookup)
    }

    fn get(&self, spelling: &[u8]) -> Option<Match> {
        self.0.get(spelling).copied()
    }
}

impl Table {
    /// Finds each row's picture among the sorted `pictures`.
    pub fn join(&self, known: &state::Table, pictures: &[&Location]) -> (Joined, TableReport) {
        let own = known.location.to_path();
        let folder = own.parent().unwrap_or(&own);
        let all = || pictures.iter().copied().enumerate();
        let is_near = |picture: &Location| {
            picture
                .lineage()
                .any(|folder| known.folders.contains(folder))
        };
        let near = || all().filter(|(_, picture)| is_near(picture));
        let loose_paths = LazyCell::new(|| Lookup::new(all(), |path| loose(path.bytes())));
        let names = LazyCell::new(|| Lookup::new(near(), |path| path.name().to_vec()));
        let loose_names = LazyCell::new(|| Lookup::new(near(), |path| loose(path.name())));
        let stems = LazyCell::new(|| Lookup::new(near(), |path| loose(stem(path.name()))));
        let at = |path: &Location| pictures.binary_search(&path).ok().map(Match::One);
        let by_path = |key: &str| {
            let path = folder.join(key);
            let tidy = Location::tidy(&path);
            at(&tidy)
                .or_else(|| Location::spellings(&path).ok()?.iter().find_map(at))
                .or_else(|| loose_paths.get(&loose(tidy.bytes())))
        };
        let find = |key: &str| {
            if self.has_paths || key.contains(['/', '\\']) {
                return by_path(key).or_else(|| by_path(&key.replace('\\', "/")));
            }
            let loose = loose(key.as_bytes());
            (names.get(key.as_bytes()))
                .or_else(|| loose_names.get(&loose))
                .or_else(|| stems.get(&loose))
        };

        let mut report = TableReport::default();
        let (mut joined, mut strays) = (HashMap::new(), HashMap::new());
        for row in &self.rows {
            let (count, fault) = match find(&row.key).filter(|_| !row.key.is_empty()) {
                Some(Match::One(picture)) => {
                    gather(&mut joined, picture, &row.key, &row.cells);
                    report.matched += 1;
                    continue;
                }
                Some(Match::Several) => (&mut report.ambiguous, "several pictures; give its path"),
                None => (&mut report.unmatched, "no picture"),
            };
            *count += 1;
            gather(&mut strays, &row.key, &row.key, &row.cells);
            if *count <= EXAMPLES as u64 {
                let key = String::from_iter(row.key.chars().take(200));
                report
                    .remarks
                    .push(format!("line {}: `{key}` matches {fault}", row.line));
            }
        }
        if report.matched == 0 && report.unmatched > 0 && self.has_paths {
            report.remarks.push(advice(folder));
        }
        report.remarks.extend_from_slice(&self.remarks);
        report.path = own.clone();
        let row = |(key, cells)| Row::new(known.number, key, cells);
        let joined = Joined {
            rows: (joined.into_iter().map(|(picture, all)| (picture, row(all)))).collect(),
            strays: strays.into_values().map(|all| row(all).mark()).collect(),
        };
        (joined, report)
    }
}

fn advice(folder: &Path) -> String {
    format!(
        "paths are taken from {}; to match file names wherever they are, name the column as the key",
        folder.display()
    )
}

/// Adds a row to those of its `owner`, which go by the first one's key.
fn gather<'a, K: Eq + Hash>(
    all: &mut HashMap<K, (&'a str, Cells)>,
    owner: K,
    key: &'a str,
    cells: &Cells,
) {
    (all.entry(owner))
        .and_modify(|(_, known)| merge(known, cells))
        .or_insert_with(|| (key, Arc::clone(cells)));
}

/// Several rows for one picture add up their keywords. In other columns the last one has the say.
fn merge(cells: &mut Cells, later: &Cells) {
    let cells = Arc::make_mut(cells);
    for (name, value) in later.iter().cloned() {
        match (cells.iter_mut().find(|(known, _)| *known == name), value) {
            (Some((_, Value::Array(all))), Value::Array(more)) if &*name == "keywords" => {
                all.extend(more);
            }
            (Some((_, known)), value) => *known = value,
            (None, value) => cells.push((name, value)),
        }
    }
}

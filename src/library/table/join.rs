//! Which picture does a key name today?

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;

use crate::library::location::{Location, loose, stem};
use crate::library::state;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Match {
    One(usize),
    Several,
}

/// Pictures by some spelling of their path or name. It is made when it is first needed.
type Lookup = OnceCell<HashMap<Vec<u8>, Match>>;

pub(super) struct Join<'a> {
    table: &'a state::Table,
    /// The folder of the metadata file.
    folder: PathBuf,
    has_paths: bool,
    pictures: &'a [&'a Location],
    loose_paths: Lookup,
    names: Lookup,
    loose_names: Lookup,
    stems: Lookup,
}

impl<'a> Join<'a> {
    /// `pictures` are sorted and distinct.
    pub fn new(table: &'a state::Table, has_paths: bool, pictures: &'a [&'a Location]) -> Self {
        let folder = table.location.parent();
        Self {
            table,
            folder: folder.as_ref().unwrap_or(&table.location).to_path(),
            has_paths,
            pictures,
            loose_paths: Lookup::new(),
            names: Lookup::new(),
            loose_names: Lookup::new(),
            stems: Lookup::new(),
        }
    }

    pub fn find(&self, key: &str) -> Option<Match> {
        if key.is_empty() {
            return None;
        } else if self.has_paths || key.contains(['/', '\\']) {
            let forward = key.contains('\\').then(|| key.replace('\\', "/"));
            return self.by_path(key).or_else(|| self.by_path(&forward?));
        }
        let near = |lookup, key: &[u8], spell: fn(&[u8]) -> Vec<u8>| {
            self.get(lookup, key, |picture| {
                let is_near = (picture.lineage()).any(|folder| self.table.folders.contains(folder));
                is_near.then(|| spell(picture.name()))
            })
        };
        let spelt = loose(key.as_bytes());
        near(&self.names, key.as_bytes(), <[u8]>::to_vec)
            .or_else(|| near(&self.loose_names, &spelt, loose))
            .or_else(|| near(&self.stems, &spelt, |name| loose(stem(name))))
    }

    fn by_path(&self, key: &str) -> Option<Match> {
        let at = |path: &Location| self.pictures.binary_search(&path).ok().map(Match::One);
        let path = self.folder.join(key);
        let tidy = Location::tidy(&path);
        // Following links takes many calls to the system, so it is kept for paths that lead somewhere.
        let linked = || {
            Location::spellings(path.exists().then_some(&path)?)
                .ok()?
                .iter()
                .find_map(at)
        };
        at(&tidy).or_else(linked).or_else(|| {
            let spell = |picture: &Location| Some(loose(picture.bytes()));
            self.get(&self.loose_paths, &loose(tidy.bytes()), spell)
        })
    }

    fn get(
        &self,
        lookup: &Lookup,
        key: &[u8],
        spell: impl Fn(&Location) -> Option<Vec<u8>>,
    ) -> Option<Match> {
        let make = || {
            let mut all = HashMap::new();
            for (index, picture) in self.pictures.iter().enumerate() {
                if let Some(spelling) = spell(picture) {
                    let slot = all.entry(spelling).and_modify(|one| *one = Match::Several);
                    slot.or_insert(Match::One(index));
                }
            }
            all
        };
        lookup.get_or_init(make).get(key).copied()
    }
}

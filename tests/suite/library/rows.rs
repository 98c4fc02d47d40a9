//! Whose a metadata row is, while files move and the table is edited.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use tantivy_likeness::library::Event;

use super::album::{Album, Run};
use super::commands::assert_says;

/// `p/1.bmp` to `p/3.bmp`, with the keywords `k1` to `k3`.
fn three() -> Album {
    let album = Album::new();
    album.paint_all("p", 1..=3);
    album.write("list.csv", table(&[(1, "k1"), (2, "k2"), (3, "k3")]));
    album.sync_with(album.options("p").metadata(album.at("list.csv")));
    album
}

fn table(rows: &[(u32, &str)]) -> String {
    let rows = rows
        .iter()
        .map(|(name, word)| format!("p/{name}.bmp,Acme,{word}\n"));
    format!("path,brand,keywords\n{}", String::from_iter(rows))
}

/// Each photo's stem and keywords.
fn labels(album: &Album) -> String {
    let photos = album.photos("").into_iter();
    let labels = photos.map(|photo| {
        format!(
            "{}={}",
            photo.path.file_stem().unwrap().display(),
            photo.keywords.join("+")
        )
    });
    Vec::from_iter(labels).join(" ")
}

fn renumber(album: &Album, steps: &[(u32, u32)]) -> Run {
    for (from, to) in steps {
        album.rename(&format!("p/{from}.bmp"), &format!("p/{to}.bmp"));
    }
    album.sync("")
}

#[test]
fn swapped_photos_keep_their_rows_and_the_run_names_both() {
    let album = three();
    let run = renumber(&album, &[(1, 9), (2, 1), (9, 2)]);
    assert_eq!(
        (labels(&album), run.summary.described),
        ("1=k2 2=k1 3=k3".into(), 0)
    );
    let paths = ["p/1.bmp", "p/2.bmp"].map(|path| album.at(path).display().to_string());
    assert_says(
        &run.summary.metadata[0].remarks[0],
        &["line 2", &paths[0], &paths[1]],
    );

    album.write("list.csv", table(&[(1, "k1;new"), (3, "k3")]));
    album.sync("");
    assert_eq!(labels(&album), "1= 2=k1+new 3=k3");
}

#[test]
fn a_table_that_is_corrected_after_a_renumbering_goes_by_its_keys() {
    let album = three();
    album.write("list.csv", table(&[(1, "sky"), (2, "sea"), (3, "sea")]));
    album.sync("");
    renumber(&album, &[(3, 4), (2, 3), (1, 2)]);
    album.write("list.csv", table(&[(2, "sky"), (3, "sea"), (4, "sea")]));
    assert_eq!(album.sync("").summary.metadata[0].remarks, [""; 0]);
    album.write("list.csv", table(&[(2, "a"), (3, "b"), (4, "c")]));
    album.sync("");
    assert_eq!(labels(&album), "2=a 3=b 4=c");
}

#[test]
fn the_row_of_a_deleted_photo_does_not_pass_down_the_line() {
    let album = three();
    renumber(&album, &[(2, 1), (3, 2)]);
    album.paint("p/7.bmp", 7);
    album.sync("");
    assert_eq!(labels(&album), "1=k2 2=k3 7=");
}

#[test]
fn an_edited_photo_keeps_its_row_from_an_older_copy_and_a_deleted_one_leaves_it_to_that() {
    let album = three();
    album.paint("p/8.bmp", 1);
    album.paint("p/9.bmp", 2);
    album.sync("");
    album.write("p/1.bmp", "BM, caught while it is saved");
    album.sync("");
    album.paint("p/1.bmp", 11);
    album.delete("p/2.bmp");
    album.sync("");
    assert_eq!(labels(&album), "1=k1 3=k3 8= 9=k2");
}

#[test]
fn a_moved_photo_keeps_its_row_through_a_table_that_is_caught_half_saved() {
    let album = three();
    renumber(&album, &[(3, 9)]);
    album.write(
        "list.csv",
        "path,brand,keywords,year\np/1.bmp,Acme,k1,2019\np/2.b",
    );
    album.sync("");
    let rows = (1..=3).map(|name| format!("p/{name}.bmp,Acme,k{name},2019\n"));
    album.write(
        "list.csv",
        format!("path,brand,keywords,year\n{}", String::from_iter(rows)),
    );
    album.sync("");
    assert_eq!(labels(&album), "1=k1 2=k2 9=k3");
}

#[test]
fn identical_files_keep_their_own_rows() {
    let album = three();
    (1..=3).for_each(|name| album.paint(format!("p/{name}.bmp"), 0));
    album.sync("");
    renumber(&album, &[(1, 6), (2, 5), (3, 4)]);
    assert_eq!(labels(&album), "4=k3 5=k2 6=k1");
}

#[test]
fn a_new_photo_gets_its_row_with_no_reading_of_the_table() {
    let album = three();
    album.write("list.csv", table(&[(1, "k1"), (4, "k4")]));
    album.sync("");
    album.rename("list.csv", "elsewhere/rows.csv");
    album.paint("p/4.bmp", 4);
    album.sync("");
    assert_eq!(labels(&album), "1=k1 2= 3= 4=k4");

    // Named at its new place, it is the same table.
    album.sync_with(album.options("").metadata(album.at("elsewhere/rows.csv")));
    assert_eq!(
        album.library.metadata_files(),
        [album.at("elsewhere/rows.csv")]
    );
}

#[test]
fn owners_and_rows_are_recovered_when_the_library_s_files_about_them_are_damaged() {
    for name in ["index/table-0.owners", "index/table-0.rows"] {
        let album = three();
        renumber(&album, &[(3, 4), (2, 3)]);
        let mut bytes = fs::read(album.at(name)).unwrap();
        let at = bytes.len() - 20;
        bytes[at] ^= 1;
        album.write(name, bytes);
        if name.ends_with("owners") {
            album.write("list.csv", table(&[(1, "k1"), (2, "edited"), (3, "k3")]));
        }
        renumber(&album, &[(1, 2)]);
        let labels = labels(&album).replace("edited", "k2");
        assert_eq!(labels, "2=k1 3=k2 4=k3", "{name}");
    }
}

#[test]
fn a_table_beside_its_folder_moves_with_the_drive() {
    let album = Album::new();
    album.paint_all("drive/p", 1..=2);
    album.write("drive/list.csv", table(&[(1, "old")]));
    album.sync_with(
        album
            .options("drive/p")
            .metadata(album.at("drive/list.csv")),
    );
    album.rename("drive", "media/other");
    album.sync("media/other/p");
    album.write("media/other/list.csv", table(&[(1, "new")]));
    album.sync("");
    assert_eq!(labels(&album), "1=new 2=");
}

#[test]
fn drives_that_share_or_swap_paths_keep_their_own_tables() {
    let album = Album::new();
    for (number, drive) in [(1, "d"), (2, "e"), (3, "spare")] {
        album.paint(format!("{drive}/p/1.bmp"), number);
        album.write(
            format!("{drive}/list.csv"),
            table(&[(1, &format!("k{number}"))]),
        );
    }
    for drive in ["d", "e"] {
        album.sync_with(
            album
                .options(drive)
                .metadata(album.at(drive).join("list.csv")),
        );
    }
    let swap = |one, other| {
        for (from, to) in [(one, "shelf"), (other, one), ("shelf", other)] {
            album.rename(from, to);
        }
        album.sync("");
        let content = |number| {
            album
                .photos(&format!("k{number}"))
                .pop()
                .map(|photo| photo.content)
        };
        [1, 2, 3].map(content)
    };
    let [one, two, _] = swap("d", "e");
    assert_eq!(labels(&album), "1=k2 1=k1");
    let all = swap("d", "spare");
    assert!(all[..2] == [one, two] && all[2].is_some(), "{all:?}");
    assert_eq!(swap("d", "spare"), all);
}

/// A photo of the model, which knows what the library has to work out.
struct Shot {
    picture: u32,
    /// The key of its row.
    key: Option<String>,
}

struct Model {
    album: Album,
    rng: Rng,
    shots: BTreeMap<String, Shot>,
    /// Each row's lasting word, and the word that edits change.
    rows: BTreeMap<String, (u32, u32)>,
    numbers: std::ops::RangeFrom<u32>,
}

impl Model {
    fn number(&mut self) -> u32 {
        self.numbers.next().unwrap()
    }

    fn path(&mut self) -> String {
        format!(
            "p/{}{}.bmp",
            ["", "a/"][self.rng.usize(..2)],
            self.rng.u8(..6)
        )
    }

    fn text(&self) -> String {
        let rows = self
            .rows
            .iter()
            .map(|(key, (a, b))| format!("{key},Acme,s{a},w{b}\n"));
        format!("path,brand,sku,keywords\n{}", String::from_iter(rows))
    }

    fn move_files(&mut self) {
        for _ in 0..self.rng.usize(1..6) {
            let (from, to) = (self.path(), self.path());
            if from != to
                && let Some(shot) = self.shots.remove(&from)
            {
                self.album.rename(&from, "aside");
                if let Some(other) = self.shots.insert(to.clone(), shot) {
                    self.album.rename(&to, &from);
                    self.shots.insert(from, other);
                }
                self.album.rename("aside", &to);
            }
        }
    }

    /// Adds, edits or deletes pictures. Each path changes once, or no program could follow.
    fn change_files(&mut self) {
        for path in std::collections::BTreeSet::from([(); 3].map(|()| self.path())) {
            if self.shots.len() > 4 && self.rng.u8(..3) == 0 && self.shots.remove(&path).is_some() {
                self.album.delete(&path);
                continue;
            }
            let picture = self.number();
            self.album.paint(&path, picture);
            self.shots
                .entry(path)
                .or_insert(Shot { picture, key: None })
                .picture = picture;
        }
    }

    fn edit_table(&mut self) {
        for key in std::collections::BTreeSet::from([(); 3].map(|()| self.path())) {
            let number = self.number();
            match self.rows.get_mut(&key) {
                Some(row) if self.rng.bool() => row.1 = number,
                Some(_) => drop(self.rows.remove(&key)),
                None => drop(self.rows.insert(key, (number, number))),
            }
        }
        self.album.write("list.csv", self.text());
    }

    /// Writes the table anew, with each photo's row under its path of today.
    fn correct_table(&mut self) {
        let old = std::mem::take(&mut self.rows);
        for (path, shot) in &mut self.shots {
            if let Some(key) = &mut shot.key {
                self.rows.insert(path.clone(), old[key]);
                key.clone_from(path);
            }
        }
        self.album.write("list.csv", self.text());
    }

    /// A sync that meets half of a photo, or a table that has only its header yet.
    fn sync_half_written(&mut self) {
        let path = Some(self.path()).filter(|path| self.shots.contains_key(path));
        let (path, length) = path.map_or(("list.csv".to_owned(), 24), |path| (path, 60));
        let bytes = fs::read(self.album.at(&path)).unwrap();
        self.album.write(&path, &bytes[..length]);
        self.album.sync("");
        self.album.write(&path, bytes);
    }

    fn sync_cut_off(&mut self) {
        let (flag, at) = (Arc::new(AtomicBool::new(false)), self.rng.u64(..3));
        let options = self.album.options("").cancel_on(Arc::clone(&flag));
        let on_event = |event| {
            let is_due = matches!(event, Event::Progress { done, .. } if done == at);
            flag.fetch_or(is_due, Ordering::Relaxed);
        };
        self.album.library.sync(&options, on_event).unwrap();
    }

    /// The rule: a photo keeps its row while the table has it, and a row with no owner goes to the
    /// photo that it names, if that has none.
    fn give_rows(&mut self) {
        for shot in self.shots.values_mut() {
            shot.key.take_if(|key| !self.rows.contains_key(key));
        }
        for key in self.rows.keys() {
            if !self
                .shots
                .values()
                .any(|shot| shot.key.as_ref() == Some(key))
                && let Some(shot) = self.shots.get_mut(key)
            {
                shot.key.get_or_insert_with(|| key.clone());
            }
        }
    }
}

/// `LIKENESS_SEEDS` asks for more histories.
#[test]
fn after_random_histories_each_photo_has_the_row_that_a_naive_model_gives_it() {
    let seeds = std::env::var("LIKENESS_SEEDS").map_or(5, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut model = Model {
            album: Album::new(),
            rng: Rng::with_seed(seed),
            shots: BTreeMap::new(),
            rows: BTreeMap::new(),
            numbers: 1..,
        };
        for _ in 0..3 {
            model.change_files();
            model.edit_table();
        }
        let album = &model.album;
        album.sync_with(album.options("p").metadata(album.at("list.csv")));
        model.give_rows();
        for step in 0..40 {
            let kind = model.rng.u8(..8);
            match kind {
                0 | 1 => model.move_files(),
                2 => model.change_files(),
                3 => model.edit_table(),
                4 => (model.move_files(), model.edit_table()).1,
                5 => (model.move_files(), model.correct_table()).1,
                6 => (model.change_files(), model.edit_table()).1,
                _ => model.sync_half_written(),
            }
            if model.rng.u8(..4) == 0 {
                model.sync_cut_off();
            }
            model.album.sync("");
            model.give_rows();
            let found = model.album.photos("").into_iter();
            let found =
                BTreeMap::from_iter(found.map(|mut photo| (photo.path, photo.keywords.pop())));
            let expected = model.shots.iter().map(|(path, shot)| {
                let word = shot
                    .key
                    .as_ref()
                    .map(|key| format!("w{}", model.rows[key].1));
                (model.album.at(path), word)
            });
            assert_eq!(
                found,
                BTreeMap::from_iter(expected),
                "seed {seed}, step {step} of kind {kind}"
            );
        }
        model.album.assert_signatures();
    }
}

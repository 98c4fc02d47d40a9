//! Libraries with several descriptors, and the rebuild that adds and drops them.

use std::fs;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use assert_cmd::prelude::*;
use serde_json::json;
use tantivy_likeness::describe::{BoxError, Describe, Segmentation};
use tantivy_likeness::library::{Event, Example, Library, LibraryError, Search, SyncOptions};
use tantivy_likeness::{Descriptor, Metric, Picture, Region};

use super::album::{Album, Scratch};
use super::commands::{assert_says, json_lines, stderr, stdout};

/// The name of each descriptor, and how many photos lack it.
fn lacking(library: &Library) -> Vec<(String, u64)> {
    let all = library.coverage(&library.searcher()).unwrap().into_iter();
    all.map(|one| (one.name, one.lacking)).collect()
}

fn by(name: &str, example: Example) -> Search {
    let mut search = Search::default();
    (search.by, search.example) = (Some(name.to_owned()), Some(example));
    search
}

#[test]
fn a_new_descriptor_keeps_everything_and_fills_in_as_drives_return() {
    let album = Album::new();
    album.paint_all("p", 1..=3);
    album.paint_all("drive", 4..=5);
    album.paint("p/drafts/9.bmp", 9);
    album.write("list.csv", "path,price\np/1.bmp,5\ndrive/4.bmp,7\n");
    let options = album.options("p drive").exclude("drafts");
    album.sync_with(options.metadata(album.at("list.csv")));
    album.rename("drive", "shelf");
    album.sync("");
    let (library, reader) = (&album.library, Library::open(album.at("index")).unwrap());
    let before = (album.photos(""), library.folders(), library.columns());
    let old_searcher = library.searcher();

    assert_eq!(
        library.add_descriptor(Descriptor::classic()).unwrap(),
        "classic"
    );
    assert_eq!(
        library.add_descriptor(Descriptor::classic()).unwrap(),
        "classic"
    );
    assert_eq!(
        (album.photos(""), library.folders(), library.columns()),
        before
    );
    assert_eq!(lacking(library), [("own".into(), 0), ("classic".into(), 5)]);

    let summary = library.sync(&SyncOptions::new(), drop).unwrap();
    assert_eq!(
        (summary.described, summary.updated, album.described()),
        (3, 3, 0)
    );
    assert!(reader.reload().unwrap());
    let search = by("classic", Example::File(album.at("p/2.bmp")));
    assert_eq!(
        (
            reader.search(&search).unwrap().len(),
            reader.lacking(&search).unwrap()
        ),
        (3, 2)
    );

    album.rename("shelf", "drive");
    assert_eq!(
        library.sync(&SyncOptions::new(), drop).unwrap().described,
        2
    );
    let alone = Library::open_or_create(album.at("alone"), Some(Descriptor::classic())).unwrap();
    let options = album.options("p drive").exclude("drafts");
    alone
        .sync(&options.metadata(album.at("list.csv")), drop)
        .unwrap();
    assert_eq!(
        library.search(&search).unwrap(),
        alone.search(&search).unwrap()
    );
    album.assert_signatures();

    library.remove_descriptor("own").unwrap();
    assert!(reader.reload().unwrap());
    assert_eq!(reader.field().descriptor().name(), "classic");
    assert_eq!(
        reader.search(&search).unwrap(),
        alone.search(&search).unwrap()
    );
    assert_eq!(Library::check(album.at("index")).unwrap().problems, [""; 0]);
    // A searcher from before both rebuilds still has its own photos and signatures.
    let address = library
        .find_path(&old_searcher, album.at("p/1.bmp"))
        .unwrap()
        .unwrap();
    assert_eq!(
        library.signature(&old_searcher, address).unwrap().regions()[0]
            .vector
            .len(),
        3
    );
    let error = library.remove_descriptor("classic").unwrap_err();
    assert!(matches!(error, LibraryError::OnlyDescriptor(_)), "{error}");
}

#[test]
fn filling_in_goes_on_after_a_cancel_and_an_undescribed_photo_can_be_the_example() {
    let album = Album::new();
    album.paint_all("p", 0..400);
    album.sync("p");
    let library = &album.library;
    library.add_descriptor(Descriptor::classic()).unwrap();
    let flag = Arc::new(AtomicBool::new(false));
    let options = album.options("").threads(1.try_into().unwrap());
    let summary = library.sync(&options.cancel_on(Arc::clone(&flag)), |event| {
        flag.fetch_or(
            matches!(event, Event::Progress { done: 5, .. }),
            Ordering::Relaxed,
        );
    });
    let done = summary.unwrap().described;
    let last = album.photos("").pop().unwrap();
    let search = by("classic", Example::Photo(last.id));
    assert!((5..400).contains(&done) && !library.search(&search).unwrap().is_empty());
    assert_eq!(library.lacking(&search).unwrap(), 400 - done);
    assert_eq!(
        library.sync(&album.options(""), drop).unwrap().described,
        400 - done
    );
}

struct RefusesWide;

impl Describe for RefusesWide {
    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        let width = picture.dimensions().0;
        Ok(vec![Region::whole(vec![if width > 12 { f32::NAN } else { 1.0 }])].into())
    }
}

#[test]
fn a_picture_that_one_descriptor_refuses_keeps_the_others_and_is_tried_once() {
    let album = Album::new();
    album.paint("p/1.bmp", 1);
    image::RgbImage::new(20, 8)
        .save(album.at("p/wide.png"))
        .unwrap();
    album.sync("p");
    let second = Descriptor::custom("narrow", Metric::euclidean(1, 1.0).unwrap(), RefusesWide);
    assert_eq!(album.library.add_descriptor(second).unwrap(), "own-2");
    for skipped_before in [0, 1] {
        let summary = album.library.sync(&album.options(""), drop).unwrap();
        assert_eq!(
            (summary.photos, summary.skipped, summary.skipped_before),
            (2, 1, skipped_before)
        );
    }
    assert_eq!(
        lacking(&album.library),
        [("own".into(), 0), ("own-2".into(), 1)]
    );
}

#[test]
fn opening_never_adds_a_descriptor() {
    let album = Album::new();
    let error =
        Library::open_or_create(album.at("index"), Some(Descriptor::classic())).unwrap_err();
    assert_says(&error.to_string(), &["`first pixel`", "add_descriptor"]);
}

#[test]
fn the_program_adds_chooses_and_drops_descriptors() {
    let scratch = Scratch::new();
    scratch.paint_all("p", 1..=2);
    scratch.paint_all("drive", 3..=3);
    scratch.write("lean.json", r#"{"name": "classic", "least_share": 0.1}"#);
    let run = |arguments| scratch.likeness(arguments).assert();
    run("index p drive --descriptor classic --descriptor lean.json").success();
    scratch.rename("drive", "shelf");
    assert_says(
        &stderr(run("index --descriptor standard").success()),
        &["1 photo still lacks"],
    );
    run("index --descriptor classic-2 --descriptor lean.json").success();
    let listed = |key: &str| {
        let all = json_lines(&scratch, "info")[0]["descriptors"].take();
        json!(Vec::from_iter(
            all.as_array().unwrap().iter().map(|one| &one[key])
        ))
    };
    assert_eq!(listed("name"), json!(["classic", "classic-2", "standard"]));
    assert_eq!(listed("lacking"), json!([0, 0, 1]));

    let search = |by| json_lines(&scratch, &format!("search p/1.bmp --by {by}"));
    assert_eq!(search("classic"), json_lines(&scratch, "search p/1.bmp"));
    assert_eq!(search("classic-2"), search("lean.json"));
    assert_eq!((search("classic").len(), search("standard").len()), (3, 2));
    assert_says(
        &stderr(run("search p/1.bmp --by standard").success()),
        &["1 photo still lacks"],
    );
    assert_says(
        &stderr(run("search p/1.bmp --by siglip").code(1)),
        &["classic-2, standard"],
    );

    assert_says(
        &stdout(run("remove --descriptor classic").success()),
        &["3 photos"],
    );
    run("remove --descriptor standard --descriptor lean.json").code(1);
    assert_eq!(listed("name"), json!(["classic-2", "standard"]));
}

#[test]
fn a_rebuild_that_is_killed_leaves_the_old_library_or_the_new_and_no_litter() {
    let scratch = Scratch::new();
    (0..600).for_each(|number| scratch.paint(format!("p/{number}.bmp"), number % 3));
    scratch
        .likeness("index p --descriptor classic")
        .assert()
        .success();
    scratch.rename("p", "shelf");
    let photos = || Library::check(scratch.at("index")).unwrap();
    let (before, start) = (photos(), Instant::now());
    scratch
        .likeness("index --descriptor standard")
        .assert()
        .success();
    let whole = start.elapsed();
    for step in 0..8 {
        let command = match Library::open(scratch.at("index"))
            .unwrap()
            .descriptors()
            .len()
        {
            1 => "index --descriptor standard",
            _ => "remove --descriptor standard",
        };
        let mut command = scratch.likeness(command);
        let mut run = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole * step / 8);
        run.kill().and(run.wait()).unwrap();
        assert_eq!(photos(), before);
    }
    scratch.likeness("index").assert().success();
    let meta = fs::read_to_string(scratch.at("index/meta.json"))
        .unwrap()
        .replace('-', "");
    for file in scratch.at("index").read_dir().unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(name.len() < 32 || meta.contains(&name[..32]), "{name}");
    }
}

//! `likeness duplicates`.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};
use tantivy_likeness::library::{Library, SyncOptions};

use super::*;

#[test]
fn groups_come_largest_first_with_identical_files_marked() {
    let home = tempfile::tempdir().unwrap();
    let photos = dunce::canonicalize(home.path()).unwrap().join("photos");
    let jpeg = |picture: Picture, side| picture.to_jpeg(side, 90).unwrap();
    let files = [
        ("new/a-small.jpg", jpeg(scene(4), 200)),
        ("new/city.jpg", jpeg(scene(4), 384)),
        ("old/city.jpg", jpeg(scene(4), 384)),
        ("old/other.jpg", jpeg(scene(12), 384)),
        ("scans/blank.jpg", jpeg(page(Style::Blank, 1), 300)),
        ("scans/copy.jpg", jpeg(page(Style::Blank, 1), 300)),
        ("scans/next.jpg", jpeg(page(Style::Blank, 2), 300)),
    ];
    for (name, bytes) in &files {
        fs::create_dir_all(photos.join(name).parent().unwrap()).unwrap();
        fs::write(photos.join(name), bytes).unwrap();
    }
    let run = |args: &[&str]| {
        let mut command = cargo_bin_cmd!("likeness");
        command
            .current_dir(&photos)
            .args(args)
            .arg("--index")
            .arg(home.path().join("index"))
            .assert()
    };
    let text =
        |args: &[&str]| String::from_utf8(run(args).success().get_output().stdout.clone()).unwrap();
    let groups = |args: &[&str]| -> Vec<Value> {
        let lines = text(&[&["duplicates", "--json"], args].concat());
        lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let paths = |places: &[usize]| {
        json!(Vec::from_iter(
            places.iter().map(|&at| photos.join(files[at].0))
        ))
    };
    run(&["index", "."]).success();

    let [cities, blanks] = groups(&[]).try_into().unwrap();
    assert_eq!(
        [&cities["paths"], &blanks["paths"]],
        [&paths(&[1, 2, 0]), &paths(&[4, 5])]
    );
    let marks = [0, 1, 2].map(|at| cities["photos"][at]["identical_to"].as_u64());
    assert_eq!(marks, [None, Some(0), None]);
    assert_eq!(text(&["duplicates"]).matches("identical to").count(), 2);

    let [inside] = groups(&["--in", "new"]).try_into().unwrap();
    assert_eq!(inside["paths"], paths(&[1, 0]));
    let [named] = groups(&["--where", "name:city"]).try_into().unwrap();
    assert_eq!(named["paths"], paths(&[1, 2]));
    assert_eq!(groups(&["--min-score", "1"])[0]["paths"], paths(&[1, 2]));

    // A file that is gone must never stand first, as the one to keep.
    fs::remove_file(photos.join("new/city.jpg")).unwrap();
    let cities = groups(&["--where", "name:city"]).remove(0);
    assert_eq!(cities["paths"], paths(&[2, 1]));
    assert_eq!(cities["photos"][1]["absent"], true);
    assert_eq!(cities["photos"][1]["identical_to"], Value::Null);

    // Without its file, nothing shows that the small one says the same.
    fs::remove_file(photos.join("new/a-small.jpg")).unwrap();
    assert_eq!(groups(&[])[0]["paths"], paths(&[2, 1]));
    let remarks = run(&["duplicates"]).get_output().stderr.clone();
    assert!(String::from_utf8_lossy(&remarks).contains("left out 1 photo"));

    // A file that has been changed is no copy, although its length and time are kept.
    let changed = photos.join("scans/copy.jpg");
    let (mut bytes, time) = (
        files[5].1.clone(),
        changed.metadata().unwrap().modified().unwrap(),
    );
    bytes[files[5].1.len() - 10] ^= 1;
    fs::write(&changed, bytes).unwrap();
    fs::File::options()
        .write(true)
        .open(&changed)
        .unwrap()
        .set_modified(time)
        .unwrap();
    assert!(groups(&["--in", "scans"]).is_empty());

    let refusal = run(&["duplicates", "--min-score", "90"]).failure();
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("between 0 and 1"));
}

#[test]
fn other_captions_are_confirmed_to_be_no_copies() {
    let home = tempfile::tempdir().unwrap();
    let photos = home.path().join("photos");
    fs::create_dir(&photos).unwrap();
    for (name, number, side) in [
        ("a", 1203, 384),
        ("b", 1208, 384),
        ("c", 7203, 384),
        ("b2", 1208, 250),
    ] {
        let bytes = confirm::captioned(&scene(4), number, 3)
            .to_jpeg(side, 90)
            .unwrap();
        fs::write(photos.join(format!("{name}.jpg")), bytes).unwrap();
    }
    let library = Library::open_or_create(home.path().join("index"), None).unwrap();
    library
        .sync(&SyncOptions::new().path(&photos), drop)
        .unwrap();
    let names = |min_score| {
        let groups = library
            .duplicates(&library.searcher(), &AllQuery, min_score)
            .unwrap();
        let name =
            |path: &std::path::PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
        Vec::from_iter(
            groups
                .iter()
                .map(|group| Vec::from_iter(group.paths.iter().map(name))),
        )
    };
    assert_eq!(names(None), [["b", "b2"]]);
    assert_eq!(names(Some(0.8)).concat().len(), 4);
}

//! `--html`. What the sheets show is tested in the browser.

use std::fs;

use super::site::{Album, text};

#[test]
fn a_sheet_replaces_nothing_but_a_sheet() {
    let album = Album::painted(2);
    let hits = album.run(&["search", "--html", "sheet.html"]);
    assert_eq!(hits, album.run(&["search"]));
    album.run(&["search", "--top=1", "--html", "sheet.html"]);
    let sheet = fs::read_to_string(album.path("sheet.html")).unwrap();
    assert_eq!(sheet.matches("<img").count(), 1);

    fs::write(album.path("mine.html"), "<!DOCTYPE html><p>Mine").unwrap();
    let refusals = [
        (text(&hits[0]["path"]), "not an earlier sheet"),
        ("mine.html", "not an earlier sheet"),
        ("photos", "it is a folder"),
        ("nowhere/sheet.html", "folder does not exist"),
    ];
    for command in [&["search"][..], &["duplicates"], &["eval", "photos"]] {
        for (path, words) in refusals {
            let before = fs::read(album.path(path)).ok();
            let output = album
                .likeness(command)
                .args(["--html", path])
                .output()
                .unwrap();
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(
                !output.status.success() && message.contains(words),
                "{message}"
            );
            assert_eq!(fs::read(album.path(path)).ok(), before);
        }
    }
}

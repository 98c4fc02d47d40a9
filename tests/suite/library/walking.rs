//! Which files a sync finds, and under which path.

use std::fs;

use tantivy_likeness::library::{Library, LibraryError};

use super::album::{Album, Scratch, subjects};

#[test]
fn hidden_things_bins_caches_and_the_index_itself_are_passed_over() {
    let album = Album::new();
    let folders = [
        ".git",
        ".Trash-1000",
        "$RECYCLE.BIN",
        "#recycle",
        "a/@eaDir/1.bmp",
        "x Previews.lrdata",
        "Photos Library.photoslibrary/resources",
        "Photos Library.photoslibrary/scopes/cloudsharing/resources",
        "index/x",
    ];
    for folder in folders {
        album.paint_all(folder, 2..=2);
    }
    album.paint("a/._1.bmp", 3);
    album.paint("a/1.bmp_original", 4);
    album.paint("a/1.bmp", 1);
    album.paint("Photos Library.photoslibrary/originals/5.bmp", 5);
    assert_eq!(album.sync(".").skipped, []);
    assert_eq!(
        album.find(""),
        "Photos Library.photoslibrary/originals/5.bmp a/1.bmp"
    );
}

#[test]
fn a_sidecar_s_letter_case_counts_only_where_it_tells_two_photos_apart() {
    let album = Album::new();
    album.paint("p/CASE.BMP", 1);
    album.paint("p/Été.bmp", 2);
    album.write("p/case.bmp.xmp", subjects(&["heron"]));
    album.write("p/e\u{301}te\u{301}.XMP", subjects(&["heron"]));
    album.sync("p");
    assert_eq!(album.photos("heron").len(), 2);
    album.delete("p/case.bmp.xmp");
    assert_eq!(album.sync("p/case.bmp.xmp").counts(), ([0, 1, 0, 0], 0));
    if cfg!(target_os = "linux") {
        album.paint("p/case.bmp", 3);
        album.write("p/case.xmp", subjects(&["egret"]));
        album.sync("p");
        assert_eq!(album.find("egret"), "p/case.bmp");
    }
}

#[test]
fn a_hidden_folder_that_is_named_is_indexed_and_stays() {
    let album = Album::new();
    album.paint_all("p", 1..=1);
    album.paint_all("p/.private", 2..=2);
    album.sync("p");
    album.sync("p/.private");
    assert_eq!(album.sync("p").summary.photos, 2);
}

#[test]
fn the_extension_only_rules_out_what_is_plainly_no_picture() {
    let album = Album::new();
    for (number, name) in (1..).zip(["a.JPG", "b", "c.what", "d.mp4", "e.TXT", "folder.pdf/f.png"])
    {
        album.paint(format!("p/{name}"), number);
    }
    assert_eq!(album.sync("p").skipped, []);
    assert_eq!(album.find(""), "p/a.JPG p/b p/c.what p/folder.pdf/f.png");
}

#[test]
fn overlapping_folders_give_no_doubles_in_any_order() {
    for runs in [
        &["p p/a p/a/../a"][..],
        &["p", "p/a"],
        &["p/a", "p"],
        &["p/a/2.bmp", "p"],
    ] {
        let album = Album::new();
        album.paint_all("p", 1..=1);
        album.paint_all("p/a", 2..=2);
        let described: u64 = runs
            .iter()
            .map(|paths| album.sync(paths).summary.described)
            .sum();
        assert_eq!(
            (album.find("folder:p"), described),
            ("p/1.bmp p/a/2.bmp".into(), 2)
        );
        assert_eq!(
            (album.sync("").counts(), album.photos("").len()),
            (([0; 4], 0), 2)
        );
    }
}

#[test]
fn globs_are_remembered_for_their_folder_until_they_are_reset() {
    let album = Album::new();
    let paths = [
        "p/1.bmp",
        "p/a/2.gif",
        "p/a/drafts/3.bmp",
        "p/b/old/4.bmp",
        "p/old/5.bmp",
        "q/6.gif",
    ];
    (1..)
        .zip(paths)
        .for_each(|(number, path)| album.paint(path, number));
    album.sync("p q");
    let old = album.at("p/old").display().to_string();
    let options = album
        .options("p")
        .exclude("*.gif")
        .exclude("a/drafts/")
        .exclude(old);
    assert_eq!(album.sync_with(options).summary.removed, 3);
    for paths in ["", "p/a/drafts", "p/a/2.gif"] {
        album.sync(paths);
        assert_eq!(album.find(""), "p/1.bmp p/b/old/4.bmp q/6.gif");
    }
    assert_eq!(
        album
            .sync_with(album.options("p").reset_excludes())
            .summary
            .added,
        3
    );

    let error = album
        .library
        .sync(&album.options("p").exclude("[a"), drop)
        .unwrap_err();
    assert!(matches!(error, LibraryError::Pattern { .. }), "{error}");
    assert_eq!(album.sync("").summary.photos, 6);
}

#[test]
fn a_hard_link_is_one_entry() {
    let album = Album::new();
    album.paint("p/a.bmp", 1);
    fs::hard_link(album.at("p/a.bmp"), album.at("p/b.bmp")).unwrap();
    album.sync("p");
    assert_eq!(
        album.find(""),
        if cfg!(unix) {
            "p/a.bmp"
        } else {
            "p/a.bmp p/b.bmp"
        }
    );
}

#[cfg(unix)]
#[test]
fn link_loops_end_and_each_file_has_its_most_direct_path() {
    let album = Album::new();
    album.paint_all("p/real", 1..=1);
    album.paint_all("outside", 2..=2);
    album.paint_all("beside", 3..=3);
    for (link, target) in [
        ("p/a.bmp", "real/1.bmp"),
        ("p/alias", "real"),
        ("p/out", "../outside"),
        ("p/out2", "../outside"),
        ("outside/back", "../p"),
        ("p/real/up", "../.."),
        ("p/real/here", "."),
        ("p/dangling.bmp", "nothing.bmp"),
    ] {
        std::os::unix::fs::symlink(target, album.at(link)).unwrap();
    }
    let run = album.sync("p");
    assert_eq!((run.skipped, run.summary.absent), (vec![], vec![]));
    assert_eq!(album.find(""), "p/out/2.bmp p/real/1.bmp");
    for paths in ["p/alias", "outside", "p", ""] {
        let summary = album.sync(paths).summary;
        assert_eq!((summary.photos, summary.described), (2, 0), "{paths}");
        assert_eq!(summary.moved, u64::from(paths == "outside"), "{paths}");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_opened() {
    let album = Album::new();
    album.paint("p/1.bmp", 1);
    let mut mkfifo = std::process::Command::new("mkfifo");
    assert!(
        mkfifo
            .args([album.at("p/2.jpg"), album.at("p/1.xmp")])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(album.sync("p p/2.jpg").summary.photos, 1);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_exact() {
    use std::os::unix::ffi::OsStrExt;
    let album = Album::new();
    let at = |bytes: &[u8]| album.at(std::ffi::OsStr::from_bytes(bytes));
    let paths = [at(b"caf\xe9/\xfe.bmp"), at(b"caf\xe9/\xff.bmp")];
    (1..)
        .zip(&paths)
        .for_each(|(number, path)| album.paint(path, number));
    album.write(at(b"caf\xe9/\xff.xmp"), subjects(&["heron"]));
    album.sync_with(album.options("").path(at(b"caf\xe9")));
    assert_eq!(album.sync("").counts(), ([0; 4], 0));
    let photos = album.photos("");
    assert_eq!(
        Vec::from_iter(photos.iter().map(|photo| photo.path.clone())),
        paths
    );
    assert!(photos[0].path_base64.is_some() && photos[1].keywords == ["heron"]);
}

#[test]
fn a_folder_that_holds_something_else_is_refused_untouched() {
    let scratch = Scratch::new();
    scratch.write("photos/1.jpg", "mine");
    scratch.write("another index/meta.json", "{}");
    scratch.write("dotfiles/.profile", "mine");
    for path in ["photos", "another index", "dotfiles", "photos/1.jpg"] {
        let error = Library::open_or_create(scratch.at(path), None).unwrap_err();
        assert!(matches!(error, LibraryError::Occupied(_)), "{error}");
        assert_eq!(scratch.at(path).read_dir().map_or(1, Iterator::count), 1);
    }
    assert!(matches!(
        Library::open(scratch.at("none")),
        Err(LibraryError::NotFound(_))
    ));
    assert!(!scratch.at("none").exists());
}

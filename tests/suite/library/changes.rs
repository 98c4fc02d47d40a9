//! Files that come, change, move and go.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use tantivy_likeness::Region;
use tantivy_likeness::library::{Library, LibraryError};

use super::album::{Album, picture, subjects};

#[test]
fn a_second_run_describes_only_what_is_new_or_changed() {
    let album = Album::new();
    album.paint_all("p", 1..=3);
    assert_eq!(album.sync("p").counts(), ([3, 0, 0, 0], 3));
    let commit = fs::read(album.at("index/meta.json")).unwrap();
    assert_eq!(album.sync("p").counts(), ([0; 4], 0));
    assert_eq!(fs::read(album.at("index/meta.json")).unwrap(), commit);

    album.paint("p/1.bmp", 11);
    album.paint("p/2.bmp", 2);
    album.paint("p/4.bmp", 4);
    assert_eq!(album.sync("p").counts(), ([1, 2, 0, 0], 2));
    album.assert_signatures();
}

#[cfg(unix)]
#[test]
fn a_change_is_seen_although_size_and_time_are_kept() {
    let album = Album::new();
    album.paint_all("p", 1..=2);
    album.write("p/2.xmp", subjects(&["heron"]));
    album.write("p/list.csv", "path,price\n1.bmp,5\n");
    album.sync_with(album.options("p").metadata(album.at("p/list.csv")));
    album.keeping_time("p/1.bmp", || album.paint("p/1.bmp", 11));
    album.keeping_time("p/2.xmp", || album.write("p/2.xmp", subjects(&["egret"])));
    assert_eq!(album.sync("").counts(), ([0, 2, 0, 0], 1));
    album.keeping_time("p/list.csv", || {
        album.write("p/list.csv", "path,price\n1.bmp,7\n")
    });
    album.sync("");
    assert_eq!(album.find("egret OR price:7"), "p/1.bmp p/2.bmp");
    album.assert_signatures();

    // A file that has only been touched is hashed, and is no news.
    album.keeping_time("p/1.bmp", || ());
    assert_eq!(album.sync("").counts(), ([0; 4], 0));
}

#[test]
fn copies_in_one_run_are_described_once_on_any_number_of_threads() {
    for threads in [1, 8] {
        let album = Album::new();
        (0..60).for_each(|number| album.paint(format!("p/{number}.bmp"), number % 3));
        let options = album.options("p").threads(threads.try_into().unwrap());
        assert_eq!(album.sync_with(options).counts(), ([60, 0, 0, 0], 3));
        album.assert_signatures();
    }
}

#[test]
fn a_move_is_not_described_and_a_copy_is_a_second_entry() {
    let album = Album::new();
    album.paint_all("p", 1..=3);
    album.sync("p");
    album.rename("p/1.bmp", "p/harbour/boat.bmp");
    album.paint("p/copy.bmp", 2);
    assert_eq!(album.sync("p").counts(), ([1, 0, 1, 0], 0));
    assert_eq!(
        album.find(""),
        "p/2.bmp p/3.bmp p/copy.bmp p/harbour/boat.bmp"
    );
    assert_eq!(album.find("harbour boat"), "p/harbour/boat.bmp");
    album.assert_signatures();
}

#[test]
fn a_move_between_folders_is_seen_from_the_new_one_alone() {
    let album = Album::new();
    album.paint_all("a", 1..=2);
    album.paint_all("b", 3..=3);
    album.sync("a b");
    album.rename("a/1.bmp", "b/one.bmp");
    assert_eq!(album.sync("b").counts(), ([0, 0, 1, 0], 0));
    assert_eq!(album.find(""), "a/2.bmp b/3.bmp b/one.bmp");
}

#[test]
fn photos_that_are_moved_out_of_an_inbox_leave_no_doubles() {
    let album = Album::new();
    album.paint_all("inbox", 1..=3);
    album.paint_all("archive", 4..=4);
    album.sync("inbox archive");
    (1..=3).for_each(|n| {
        album.rename(
            &format!("inbox/{n}.bmp"),
            &format!("archive/202{n}/new.bmp"),
        )
    });
    let run = album.sync("");
    assert_eq!(
        (run.counts(), run.summary.absent),
        (([0, 0, 3, 0], 0), vec![])
    );
    album.paint_all("inbox", 5..=5);
    assert_eq!(album.sync("").counts(), ([1, 0, 0, 0], 1));
}

#[test]
fn deleted_files_and_subfolders_leave() {
    let album = Album::new();
    album.paint_all("p", 1..=2);
    album.paint_all("p/gone", 3..=4);
    album.paint_all("p/emptied", 5..=5);
    album.sync("p");
    for path in ["p/1.bmp", "p/gone", "p/emptied/5.bmp"] {
        album.delete(path);
    }
    let run = album.sync("p");
    assert_eq!(
        (run.counts(), run.summary.absent.len()),
        (([0, 0, 0, 4], 0), 0)
    );
    assert_eq!(album.find(""), "p/2.bmp");
}

#[test]
fn a_run_with_no_folder_refreshes_all_and_one_with_a_folder_leaves_the_others() {
    let album = Album::new();
    album.paint_all("a", 1..=2);
    album.paint_all("ab", 3..=4);
    album.sync("a");
    album.sync("ab");
    album.delete("ab/3.bmp");
    album.paint("ab/5.bmp", 5);
    assert_eq!(album.sync("a").counts(), ([0; 4], 0));
    assert_eq!(album.sync("").counts(), ([1, 0, 0, 1], 1));
    assert_eq!(album.find(""), "a/1.bmp a/2.bmp ab/4.bmp ab/5.bmp");
}

#[test]
fn single_files_can_be_added_updated_and_deleted() {
    let album = Album::new();
    album.paint_all("p", 1..=2);
    album.paint_all("loose", 8..=9);
    album.sync("p loose/8.bmp");
    album.paint_all("p", 3..=4);
    album.write("p/3.xmp", subjects(&["heron"]));
    album.delete("p/1.bmp");
    album.delete("p/2.bmp");
    assert_eq!(album.sync("p/1.bmp p/3.bmp").counts(), ([1, 0, 0, 1], 1));
    assert_eq!(album.find(""), "loose/8.bmp p/2.bmp p/3.bmp");
    assert_eq!(album.find("heron"), "p/3.bmp");

    album.delete("p/3.xmp");
    assert_eq!(album.sync("p/3.xmp").counts(), ([0, 1, 0, 0], 0));

    album.delete("loose/8.bmp");
    album.sync("");
    assert_eq!(album.find(""), "p/3.bmp p/4.bmp");
}

#[test]
fn a_file_that_failed_is_not_opened_again_until_it_changes() {
    let album = Album::new();
    album.paint("p/good.bmp", 1);
    album.write(
        "p/bad.bmp",
        vec![0; picture(2, image::ImageFormat::Bmp).len()],
    );
    album.write("p/empty.jpg", "");
    album.write("p/shot.CR2", "II*\0 and a sensor's data");
    album.write("p/LICENSE", "not a picture, and it does not claim to be");
    let run = album.sync("p");
    let skipped = Vec::from_iter(run.skipped.iter().map(|file| file.path.clone()));
    assert_eq!(
        skipped,
        ["p/bad.bmp", "p/empty.jpg", "p/shot.CR2"].map(|path| album.at(path))
    );
    assert_eq!(
        run.summary.unsupported,
        BTreeMap::from([("camera RAW".to_owned(), 1)])
    );
    assert_eq!(album.library.skipped(), run.skipped);

    let run = album.sync("p");
    assert_eq!(
        (
            run.summary.skipped,
            run.summary.skipped_before,
            run.skipped.len()
        ),
        (3, 3, 0)
    );

    album.keeping_time("p/bad.bmp", || album.paint("p/bad.bmp", 2));
    album.write("p/good.bmp", "BM and then nothing");
    album.delete("p/empty.jpg");
    assert_eq!(album.sync("p").counts(), ([1, 0, 0, 1], 1));
    assert_eq!(album.find(""), "p/bad.bmp");
    assert_eq!(album.library.skipped().len(), 2);
}

#[test]
fn remove_drops_photos_and_folders_but_no_file() {
    let album = Album::new();
    album.paint_all("a", 1..=2);
    album.paint_all("ab", 3..=4);
    album.sync("a ab");
    let error = album
        .library
        .remove(&[album.at("a"), album.at("typo")])
        .unwrap_err();
    assert!(matches!(error, LibraryError::NotIndexed(_)), "{error}");
    assert_eq!(
        album
            .library
            .remove(&[album.at("a"), album.at("ab/3.bmp")])
            .unwrap(),
        3
    );
    assert_eq!(album.find(""), "ab/4.bmp");
    album.sync("");
    assert_eq!(album.find(""), "ab/3.bmp ab/4.bmp");
    assert!(album.at("a/1.bmp").exists());
}

#[cfg(feature = "unstable")]
#[test]
fn ready_signatures_fill_a_library_that_has_no_files() {
    let album = Album::new();
    let region = Region::whole(vec![1.0, 2.0, 3.0]);
    let signature = album
        .library
        .field()
        .descriptor()
        .signature(&[region])
        .unwrap();
    let photo = |number| {
        (
            album.at(format!("p/{number}.jpg")),
            vec![format!("k{}", number % 2)],
            signature.clone(),
        )
    };
    album.library.fill((1..=3).map(photo)).unwrap();
    assert_eq!(album.find("k1"), "p/1.jpg p/3.jpg");
    assert_eq!(Library::check(album.library.path()).unwrap().photos, 3);
}

#[cfg(feature = "unstable")]
#[test]
fn a_photo_that_is_in_the_index_twice_is_there_once_after_a_sync() {
    let album = Album::new();
    album.paint_all("p", 1..=2);
    album.sync("p");
    let (library, searcher) = (&album.library, album.library.searcher());
    let address = library
        .find_path(&searcher, album.at("p/1.bmp"))
        .unwrap()
        .unwrap();
    let signature = library.signature(&searcher, address).unwrap();
    library
        .fill([(album.at("p/1.bmp"), Vec::new(), signature)])
        .unwrap();
    assert_eq!(album.sync("").summary.removed, 0);
    assert_eq!(album.find(""), "p/1.bmp p/2.bmp");
}

#[test]
fn after_random_changes_the_library_is_what_the_folder_holds() {
    let mut rng = Rng::with_seed(3);
    let album = Album::new();
    let mut model = BTreeMap::from([("p/stays.bmp".to_owned(), (0, None))]);
    album.paint("p/stays.bmp", 0);
    let name = |rng: &mut Rng| {
        format!(
            "p/{}{}.bmp",
            ["", "a/", "a/b/", "c/"][rng.usize(..4)],
            rng.u8(..4)
        )
    };
    for _ in 0..25 {
        for _ in 0..rng.usize(1..8) {
            let (path, other) = (name(&mut rng), name(&mut rng));
            match (rng.u8(..4), model.get(&path).cloned()) {
                (0, Some((_, None))) => {
                    album.delete(&path);
                    model.remove(&path);
                }
                (1, Some(photo @ (_, None)))
                    if model.get(&other).is_none_or(|other| other.1.is_none()) =>
                {
                    album.rename(&path, &other);
                    model.remove(&path);
                    model.insert(other, photo);
                }
                (2, Some((number, keyword))) => {
                    let keyword = keyword.is_none().then(|| format!("word{}", rng.u8(..)));
                    match &keyword {
                        Some(keyword) => album.write(format!("{path}.xmp"), subjects(&[keyword])),
                        None => album.delete(&format!("{path}.xmp")),
                    }
                    model.insert(path, (number, keyword));
                }
                (_, before) => {
                    let number = rng.u32(..8);
                    album.paint(&path, number);
                    model.insert(path, (number, before.and_then(|before| before.1)));
                }
            }
        }
        if rng.bool() && album.at("p/a").exists() {
            album.sync("p/a");
        }
        album.sync("p");
        let found = album
            .photos("")
            .into_iter()
            .map(|mut photo| (photo.path, photo.keywords.pop()));
        let expected = model
            .iter()
            .map(|(path, (_, keyword))| (album.at(path), keyword.clone()));
        assert_eq!(
            Vec::from_iter(found),
            Vec::from_iter(BTreeMap::from_iter(expected))
        );
        album.assert_signatures();
    }
}

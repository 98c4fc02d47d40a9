//! Drives that are unplugged, come back elsewhere, or give way to another.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use tantivy_likeness::library::Absence;

use super::album::{Album, Run};

const ALL: &str = "mnt/1.bmp mnt/2.bmp mnt/trip/3.bmp mnt/trip/4.bmp";

/// A drive at `mnt`, indexed and then unplugged to `shelf`.
fn unplugged() -> Album {
    let album = Album::new();
    album.paint_all("mnt", 1..=2);
    album.paint_all("mnt/trip", 3..=4);
    album.paint("mnt/drafts/9.bmp", 9);
    album.write("mnt/list.csv", "path,keywords\n1.bmp,heron\n");
    album.sync_with(
        album
            .options("mnt")
            .exclude("drafts")
            .metadata(album.at("mnt/list.csv")),
    );
    album.rename("mnt", "shelf");
    album
}

#[track_caller]
fn assert_kept(album: &Album, run: &Run, path: &str, cause: Absence, kept: u64) {
    let absent = run
        .summary
        .absent
        .iter()
        .map(|folder| (folder.path.clone(), folder.cause, folder.kept));
    assert_eq!(Vec::from_iter(absent), [(album.at(path), cause, kept)]);
    assert_eq!(run.summary.removed, 0);
}

#[test]
fn a_missing_folder_keeps_its_photos_until_it_is_removed() {
    let album = unplugged();
    for paths in ["", "mnt", "mnt/trip"] {
        assert_kept(&album, &album.sync(paths), "mnt", Absence::Missing, 4);
    }
    assert_eq!(
        (album.find(""), album.find("heron")),
        (ALL.into(), "mnt/1.bmp".into())
    );
    assert!(album.library.folders()[0].absent);
    assert_eq!(album.library.remove(&[album.at("mnt")]).unwrap(), 4);
    assert_eq!(
        (album.library.folders(), album.library.metadata_files()),
        (vec![], vec![])
    );
}

#[test]
fn an_empty_mount_point_keeps_its_photos_and_they_are_unchanged_on_return() {
    let album = unplugged();
    album.write("mnt/.DS_Store", "");
    assert_kept(&album, &album.sync("mnt"), "mnt", Absence::Empty, 4);
    album.delete("mnt");
    album.rename("shelf", "mnt");
    let run = album.sync("");
    assert_eq!((run.counts(), run.summary.absent), (([0; 4], 0), vec![]));
    assert!(!album.library.folders()[0].absent);
}

#[test]
fn an_empty_mount_point_inside_a_folder_keeps_its_photos() {
    let album = Album::new();
    album.paint_all("p", 1..=1);
    album.paint_all("p/nas/2019", 2..=3);
    album.sync("p");
    album.rename("p/nas", "shelf");
    fs::create_dir(album.at("p/nas")).unwrap();
    // Without the time of its creation, only a real mount would tell it from an emptied folder.
    if album.at("p/nas").metadata().unwrap().created().is_ok() {
        assert_kept(&album, &album.sync("p"), "p/nas", Absence::Empty, 2);
    }
}

#[test]
fn a_drive_at_another_path_is_recognised_with_its_globs_and_metadata() {
    let album = unplugged();
    album.sync("");
    album.rename("shelf", "media/disk");
    album.delete("media/disk/2.bmp");
    album.paint("media/disk/5.bmp", 5);
    let run = album.sync("media/disk");
    assert_eq!(
        (run.counts(), run.summary.absent),
        (([1, 0, 3, 1], 1), vec![])
    );
    assert_eq!(album.find("heron"), "media/disk/1.bmp");
    assert_eq!(
        album.library.metadata_files(),
        [album.at("media/disk/list.csv")]
    );
    let folders = album.library.folders();
    assert_eq!(
        (folders.len(), &folders[0].exclude[..]),
        (1, &["drafts".to_owned()][..])
    );
    assert_eq!(album.sync("").counts(), ([0; 4], 0));
    album.assert_signatures();
}

#[test]
fn a_drive_is_recognised_from_above_and_from_inside() {
    for (path, moved) in [("media", 4), ("media/disk/trip", 2)] {
        let album = unplugged();
        album.rename("shelf", "media/disk");
        assert_eq!(album.sync(path).counts(), ([0, 0, moved, 0], 0), "{path}");
        album.sync("");
        assert_eq!(album.find(""), ALL.replace("mnt", "media/disk"), "{path}");
    }
}

#[test]
fn a_drive_that_was_copied_to_a_new_one_is_recognised_by_its_content() {
    let album = unplugged();
    album.paint_all("new", 1..=2);
    album.paint_all("new/trip", 3..=4);
    assert_eq!(album.sync("new").counts(), ([0, 0, 4, 0], 0));
    assert_eq!(album.find(""), ALL.replace("mnt", "new"));
    assert_eq!(album.find("heron"), "new/1.bmp");
}

#[test]
fn a_partial_copy_of_an_absent_drive_deletes_nothing() {
    let album = unplugged();
    album.paint_all("new", 1..=2);
    album.paint_all("new/trip", 3..=3);
    assert_kept(&album, &album.sync("new mnt"), "mnt", Absence::Missing, 1);
    assert_eq!(album.find("folder:trip"), "mnt/trip/4.bmp new/trip/3.bmp");
}

#[test]
fn other_pictures_with_the_same_names_sizes_and_times_are_not_taken_for_a_drive_s() {
    for place in ["mnt", "new"] {
        let album = unplugged();
        for (number, name) in (21..).zip(["1.bmp", "2.bmp", "trip/3.bmp"]) {
            album.paint(format!("{place}/{name}"), number);
            album.copy_time(&format!("shelf/{name}"), &format!("{place}/{name}"));
        }
        assert_eq!(album.sync(place).counts(), ([3, 0, 0, 0], 3));
    }
}

#[test]
fn a_few_copies_of_an_absent_drive_s_photos_take_nothing_from_it() {
    let album = unplugged();
    album.paint_all("laptop", [1, 7]);
    assert_eq!(album.sync("laptop").counts(), ([2, 0, 0, 0], 1));
    assert_eq!(album.find(""), format!("laptop/1.bmp laptop/7.bmp {ALL}"));
}

#[test]
fn another_drive_at_the_old_path_deletes_nothing() {
    let album = unplugged();
    album.paint("mnt/1.bmp", 21);
    album.paint("mnt/other.bmp", 22);
    let run = album.sync("mnt");
    assert_kept(&album, &run, "mnt", Absence::Replaced, 4);
    assert_eq!((run.counts(), run.summary.photos), (([2, 0, 0, 0], 2), 6));
    assert_eq!(album.sync("mnt").counts(), ([0; 4], 0));

    album.rename("mnt", "drawer");
    album.rename("shelf", "mnt");
    let run = album.sync("");
    assert_kept(&album, &run, "mnt", Absence::Replaced, 2);
    assert_eq!(run.counts(), ([0; 4], 0));
    assert_eq!(album.library.remove_absent(&[album.at("mnt")]).unwrap(), 2);
    assert_eq!(album.find(""), ALL);
    album.assert_signatures();
}

#[test]
fn two_drives_that_swap_paths_are_told_apart() {
    let album = Album::new();
    for number in 1..=3 {
        album.paint(format!("d/{number}.bmp"), number);
        album.paint(format!("e/{number}.bmp"), number + 10);
    }
    album.sync("d e");
    for (from, to) in [("d", "shelf"), ("e", "d"), ("shelf", "e")] {
        album.rename(from, to);
    }
    let run = album.sync("");
    assert_eq!((run.counts(), run.summary.photos), (([0, 0, 6, 0], 0), 6));
    album.assert_signatures();
}

#[test]
fn a_folder_that_is_restored_from_a_backup_has_no_doubles() {
    let album = unplugged();
    album.paint_all("mnt", 1..=2);
    album.paint_all("mnt/trip", 3..=4);
    let run = album.sync("mnt");
    assert_eq!((run.summary.described, run.summary.absent), (0, vec![]));
    assert_eq!(
        (album.find(""), album.library.folders().len()),
        (ALL.into(), 1)
    );
}

#[cfg(unix)]
#[test]
fn a_link_to_an_unplugged_drive_keeps_its_photos_and_a_deleted_link_does_not() {
    let album = Album::new();
    album.paint_all("p", 1..=1);
    album.paint_all("mnt", 2..=3);
    std::os::unix::fs::symlink(album.at("mnt"), album.at("p/link")).unwrap();
    album.sync("p");
    album.rename("mnt", "shelf");
    assert_kept(&album, &album.sync("p"), "p/link", Absence::Missing, 2);
    album.paint_all("mnt", 4..=4);
    assert_kept(&album, &album.sync("p"), "p/link", Absence::Replaced, 2);
    album.delete("p/link");
    album.sync("p");
    assert_eq!(album.find(""), "p/1.bmp");
}

#[cfg(unix)]
#[test]
fn an_unreadable_folder_keeps_its_photos() {
    use std::os::unix::fs::PermissionsExt;
    let album = Album::new();
    album.paint_all("p", 1..=1);
    album.paint_all("p/locked", 2..=3);
    album.sync("p");
    let locked = album.at("p/locked");
    fs::set_permissions(&locked, PermissionsExt::from_mode(0o000)).unwrap();
    // The superuser can read anything but a link to itself.
    if locked.read_dir().is_ok() {
        album.rename("p/locked", "shelf");
        std::os::unix::fs::symlink("locked", &locked).unwrap();
    }
    let run = album.sync("p");
    let _ = fs::set_permissions(&locked, PermissionsExt::from_mode(0o755));
    assert_kept(&album, &run, "p/locked", Absence::Unreadable, 2);
}

/// A drive of the naive model.
#[derive(Default)]
struct Drive {
    /// Where it is plugged in.
    port: Option<&'static str>,
    /// The picture at each path below it.
    files: BTreeMap<String, u32>,
    /// The same with whole paths, as a run last saw them.
    seen: BTreeMap<String, u32>,
}

/// The model: the index has each drive's photos as and where a run last saw them.
#[test]
fn after_random_histories_each_drive_is_as_it_was_last_seen() {
    const PORTS: [&str; 2] = ["media/a", "media/b"];
    for seed in 0..std::env::var("LIKENESS_SEEDS").map_or(5, |seeds| seeds.parse().unwrap()) {
        let (album, mut rng, mut numbers) = (Album::new(), Rng::with_seed(seed), 1..);
        let mut drives: [Drive; 3] = Default::default();
        let mut described = BTreeSet::new();
        for step in 0..60 {
            let which = rng.usize(..drives.len());
            let free = PORTS.map(|port| (!album.at(port).exists()).then_some(port));
            let (drive, shelf) = (&mut drives[which], format!("shelf/{which}"));
            let place = drive.port.map_or(shelf.clone(), String::from);
            // Cameras name their files alike, so paths recur on every drive.
            let name = format!("{}{}.bmp", ["", "trip/"][rng.usize(..2)], rng.u8(..4));
            let path = format!("{place}/{name}");
            match rng.u8(..6) {
                _ if drive.files.len() < 2 || rng.u8(..4) == 0 => {
                    let number = numbers.next().unwrap();
                    album.paint(path, number);
                    drive.files.insert(name, number);
                }
                0 if drive.files.remove(&name).is_some() => album.delete(&path),
                1 if !drive.files.contains_key(&name) => {
                    let (old, number) = drive.files.pop_first().unwrap();
                    album.rename(&format!("{place}/{old}"), &path);
                    drive.files.insert(name, number);
                }
                2..=4 => {
                    drive.port = free[rng.usize(..PORTS.len())];
                    album.rename(&place, drive.port.unwrap_or(&shelf));
                }
                _ => {}
            }
            let ports = Vec::from_iter(drives.iter().filter_map(|drive| drive.port));
            if rng.bool() {
                continue;
            }
            let run = album.sync(&ports.join(" "));
            let known = described.len();
            for drive in &mut drives {
                if let Some(port) = drive.port {
                    let whole = |(name, &number)| (format!("{port}/{name}"), number);
                    drive.seen = drive.files.iter().map(whole).collect();
                    described.extend(drive.files.values().copied());
                }
            }
            let mut paths = Vec::from_iter(drives.iter().flat_map(|d| d.seen.keys().cloned()));
            paths.sort_by_key(|path| album.at(path));
            assert_eq!(album.find(""), paths.join(" "), "seed {seed}, step {step}");
            let new = (described.len() - known) as u64;
            assert_eq!(run.summary.described, new, "seed {seed}, step {step}");
        }
    }
}

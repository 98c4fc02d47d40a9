//! Runs that are cancelled, killed, short of disk, or in each other's way.

use std::num::NonZeroUsize;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use assert_cmd::prelude::*;
use fastrand::Rng;
use tantivy_likeness::library::{Event, Library, LibraryError};

use super::album::{Album, Scratch};
use super::commands::{stderr, stdout};

#[test]
fn a_cancelled_sync_keeps_its_work_and_deletes_nothing() {
    let album = Album::new();
    album.paint_all("p", 0..2);
    album.sync("p");
    album.paint_all("p", 2..600);
    album.delete("p/0.bmp");
    let flag = Arc::new(AtomicBool::new(false));
    let options = album
        .options("p")
        .threads(NonZeroUsize::MIN)
        .cancel_on(Arc::clone(&flag));
    let summary = album.library.sync(&options, |event| {
        if let Event::Progress { done, total } = event {
            assert_eq!(total, 598);
            flag.store(done >= 10, Ordering::Relaxed);
        }
    });
    let summary = summary.unwrap();
    assert!(
        summary.cancelled && (10..598).contains(&summary.added),
        "{summary:?}"
    );
    assert_eq!(summary.photos, 2 + summary.added);
    let rest = 598 - summary.added;
    assert_eq!(album.sync("").counts(), ([rest, 0, 0, 1], rest));
}

#[test]
fn during_a_sync_commits_can_be_searched_and_a_second_writer_is_told() {
    let album = Album::new();
    album.paint_all("p", 0..20);
    let (other, mut seen) = (Library::open(album.at("index")).unwrap(), Vec::new());
    let summary = album
        .library
        .sync(&album.options("p"), |event| match event {
            Event::Progress { done: 5, .. } => std::thread::sleep(Duration::from_millis(300)),
            Event::Committed => {
                assert!(matches!(
                    other.sync(&album.options("p"), drop),
                    Err(LibraryError::Busy(_))
                ));
                let second = stderr(album.likeness("remove p").assert().code(1));
                assert!(second.contains("another run is writing"), "{second}");
                other.reload().unwrap();
                seen.push(other.searcher().num_docs());
            }
            _ => {}
        });
    assert_eq!(summary.unwrap().photos, 20);
    assert!(seen[0] < 20 && seen.last() == Some(&20), "{seen:?}");
}

#[test]
fn a_sync_outwaits_a_lock_that_lingers() {
    let album = Album::new();
    album.paint("p/1.bmp", 1);
    let directory = tantivy::directory::MmapDirectory::open(album.at("index")).unwrap();
    let lock = tantivy::Directory::acquire_lock(&directory, &tantivy::directory::INDEX_WRITER_LOCK);
    let lock = lock.unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(20));
            drop(lock);
        });
        assert_eq!(album.sync("p").summary.added, 1);
    });
}

/// A run that is cut off can leave a merge undone, and the next one starts it before its first commit.
#[test]
fn a_merge_that_was_left_undone_loses_no_delete() {
    let album = Album::new();
    for numbers in [0..12, 12..16] {
        album.paint_all("p", numbers);
        album.sync("p");
    }
    let directory = tantivy::directory::MmapDirectory::open(album.at("index")).unwrap();
    let index = tantivy_likeness::store::open(directory).unwrap();
    let mut writer: tantivy::IndexWriter = index.writer(15_000_000).unwrap();
    writer.set_merge_policy(Box::new(tantivy::merge_policy::NoMergePolicy));
    let id = index.schema().get_field("id").unwrap();
    for photo in album.photos("name:14 OR name:15") {
        writer.delete_term(tantivy::Term::from_field_u64(id, photo.id));
        std::fs::remove_file(photo.path).unwrap();
    }
    let mut commit = writer.prepare_commit().unwrap();
    commit.set_payload(&index.load_metas().unwrap().payload.unwrap());
    commit.commit().unwrap();
    writer.wait_merging_threads().unwrap();

    album.paint("p/12.bmp", 99);
    assert_eq!(album.sync("p").summary.photos, 14);
}

#[test]
fn writing_metadata_rows_can_be_cancelled_and_goes_on() {
    let album = Album::new();
    album.paint_all("p", 0..3);
    album.sync("p");
    album.write("p/list.csv", "path,keywords\n0.bmp,a\n1.bmp,a\n2.bmp,a\n");
    let flag = Arc::new(AtomicBool::new(false));
    let options = album
        .options("p")
        .metadata(album.at("p/list.csv"))
        .cancel_on(Arc::clone(&flag));
    let on_event = |event| {
        flag.store(
            event == Event::Progress { done: 1, total: 3 },
            Ordering::Relaxed,
        )
    };
    assert!(album.library.sync(&options, on_event).unwrap().cancelled);
    assert_eq!(album.photos("keywords:a").len(), 1);
    assert_eq!(album.sync("").counts(), ([0, 2, 0, 0], 0));
}

const INDEX: &str = "index p --metadata p/list.csv --descriptor classic --threads 1";

/// The pictures with even numbers have a metadata row.
fn gallery(count: u32) -> Scratch {
    let scratch = Scratch::new();
    scratch.paint_all("p", 0..count);
    let rows = String::from_iter(
        (0..count)
            .step_by(2)
            .map(|number| format!("{number}.bmp,k{number}\n")),
    );
    scratch.write("p/list.csv", format!("path,keywords\n{rows}"));
    scratch
}

fn exported(scratch: &Scratch, index: &str) -> Vec<String> {
    let lines = stdout(
        scratch
            .likeness(&format!("export --index {index}"))
            .assert()
            .success(),
    );
    let mut lines = Vec::from_iter(lines.lines().map(str::to_owned));
    lines.sort();
    lines
}

/// Kills runs at random moments, with files added, changed, moved and deleted between them.
///
/// A row follows its photo only if a commit has seen the two together, which a fresh index cannot know.
/// So only photos without a row are moved.
fn survives_kills(photos: u32, kills: u32) {
    let (scratch, mut rng) = (gallery(photos), Rng::with_seed(7));
    let start = Instant::now();
    scratch
        .likeness(&format!("{INDEX} --index timed"))
        .assert()
        .success();
    let (whole, mut killed, mut next) = (start.elapsed(), 0, photos);
    while killed < kills {
        let mut run = scratch
            .likeness(INDEX)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole.mul_f64(rng.f64().powi(2) / 2.0));
        run.kill().unwrap();
        let has_ended = run.wait().unwrap().success();
        killed += u32::from(!has_ended);
        match Library::check(scratch.at("index")) {
            Ok(health) => assert_eq!(health.problems, [""; 0]),
            Err(error) => assert!(matches!(error, LibraryError::NotFound(_)), "{error}"),
        }
        for _ in 0..if has_ended { photos } else { 3 } {
            let number = rng.u32(..photos);
            let path = format!("p/{number}.bmp");
            next += 1;
            match rng.u8(..4) {
                0 if scratch.at(&path).exists() => scratch.delete(&path),
                1 if number % 2 == 1 && scratch.at(&path).exists() => {
                    scratch.rename(&path, &format!("p/{}.bmp", rng.u32(..photos) | 1))
                }
                _ => scratch.paint(path, next),
            }
        }
    }
    scratch.likeness(INDEX).assert().success();
    scratch
        .likeness(&format!("{INDEX} --index unbroken"))
        .assert()
        .success();
    assert_eq!(exported(&scratch, "index"), exported(&scratch, "unbroken"));
}

#[test]
fn a_few_kills_lose_nothing() {
    survives_kills(40, 4);
}

#[test]
#[ignore = "takes a minute"]
fn fifty_kills_lose_nothing() {
    survives_kills(300, 50);
}

#[cfg(unix)]
#[test]
fn ctrl_c_commits_and_the_next_run_goes_on() {
    let scratch = gallery(3000);
    let mut run = scratch
        .likeness(INDEX)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let photos =
        || Library::open(scratch.at("index")).map_or(0, |library| library.searcher().num_docs());
    while photos() == 0 {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    std::process::Command::new("kill")
        .args(["-INT", &run.id().to_string()])
        .assert()
        .success();
    let said = stderr(run.wait_with_output().unwrap().assert().code(130));
    assert!(
        said.contains("run the same command to go on") && photos() < 3000,
        "{said}"
    );
    scratch.likeness("check").assert().success();
}

/// A limit on the size of files fails a write just as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_gives_an_error_and_leaves_the_last_commit_whole() {
    let scratch = gallery(2);
    scratch.likeness(INDEX).assert().success();
    let before = exported(&scratch, "index");
    scratch.paint_all("p", 2..12);
    let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {INDEX} --index index");
    let mut limited = std::process::Command::new("sh");
    limited
        .current_dir(scratch.at(""))
        .args(["-c", &script, env!("CARGO_BIN_EXE_likeness")]);
    let said = stderr(limited.assert().code(1));
    assert!(
        said.contains("File too large") && said.contains("its last commit stands"),
        "{said}"
    );
    scratch.likeness("check").assert().success();
    assert_eq!(exported(&scratch, "index"), before);
    assert!(stdout(scratch.likeness(INDEX).assert().success()).contains("10 added"));
}

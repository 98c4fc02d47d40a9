//! A damaged library is noticed by a sync, and a repair keeps all that is sound.

use std::fs;
use std::path::{Path, PathBuf};

use tantivy_likeness::library::{Library, LibraryError, Photo, Search, SyncOptions};

use super::album::Scratch;

const PHOTOS: u32 = 12;

/// Twelve photos with rows, and a thirteenth whose entry has been deleted.
fn indexed() -> Scratch {
    let scratch = Scratch::new();
    scratch.paint_all("p", 0..=PHOTOS);
    scratch.paint("p/left-out.bmp", 50);
    let rows = (0..=PHOTOS).map(|number| format!("{number}.bmp,bird{number},{number}\n"));
    scratch.write(
        "p/list.csv",
        format!("path,keywords,price\n{}", String::from_iter(rows)),
    );
    let library = Library::open_or_create(scratch.at("sound"), None).unwrap();
    let options = SyncOptions::new().path(scratch.at("p")).exclude("left-*");
    library
        .sync(&options.metadata(scratch.at("p/list.csv")), drop)
        .unwrap();
    scratch.delete(&format!("p/{PHOTOS}.bmp"));
    library.sync(&SyncOptions::new(), drop).unwrap();
    scratch
}

fn files(folder: &Path) -> Vec<PathBuf> {
    Vec::from_iter(folder.read_dir().unwrap().map(|file| file.unwrap().path()))
}

/// Copies the sound index to `index`, and gives the largest of its files whose name ends so.
fn copy(scratch: &Scratch, ending: &str) -> PathBuf {
    let index = scratch.at("index");
    let _ = fs::remove_dir_all(&index);
    fs::create_dir(&index).unwrap();
    for file in files(&scratch.at("sound")) {
        fs::copy(&file, index.join(file.file_name().unwrap())).unwrap();
    }
    let named = files(&index).into_iter();
    let named = named.filter(|file| file.to_str().unwrap().ends_with(ending));
    named
        .max_by_key(|file| file.metadata().unwrap().len())
        .unwrap()
}

fn sync(index: &Path) -> Result<u64, LibraryError> {
    Ok(Library::open(index)?
        .sync(&SyncOptions::new(), drop)?
        .described)
}

fn contents(index: &Path) -> Vec<(Photo, Vec<u8>)> {
    let library = Library::open(index).unwrap();
    let searcher = library.searcher();
    let photos = library.search(&Search::default()).unwrap().into_iter();
    let with_signature = |photo: Photo| {
        let address = library.find(&searcher, photo.id).unwrap().unwrap();
        (
            photo,
            library.signature(&searcher, address).unwrap().to_bytes(),
        )
    };
    photos.map(|found| with_signature(found.photo)).collect()
}

#[test]
fn damage_to_any_file_stops_a_sync_and_a_repair_and_the_next_sync_restore_all() {
    let scratch = indexed();
    let (index, expected) = (scratch.at("index"), contents(&scratch.at("sound")));
    assert_eq!(expected.len(), PHOTOS as usize);
    let derived = [
        ".term",
        ".idx",
        ".pos",
        ".fast",
        ".fieldnorm",
        ".del",
        "meta.json",
        "likeness.json",
        ".managed.json",
    ];
    for ending in derived.into_iter().chain([".store", ".likeness"]) {
        for damage in ["flipped", "cut", "missing"] {
            let file = copy(&scratch, ending);
            let mut bytes = fs::read(&file).unwrap();
            bytes[0] ^= 4;
            match damage {
                "flipped" => fs::write(&file, bytes).unwrap(),
                "cut" => fs::write(&file, &fs::read(&file).unwrap()[..5]).unwrap(),
                // tantivy needs its list of files only to tidy up.
                _ if ending == ".managed.json" => continue,
                _ => fs::remove_file(&file).unwrap(),
            }
            let case = format!("{ending} {damage}");
            let refusal = sync(&index);
            assert!(
                matches!(refusal, Err(LibraryError::Damaged { .. })),
                "{case}: {refusal:?}"
            );

            let repair = Library::repair(&index).unwrap();
            assert!(!repair.problems.is_empty(), "{case}");
            assert_eq!(Library::check(&index).unwrap().problems, [""; 0], "{case}");
            let described = sync(&index).unwrap();
            assert_eq!(described, repair.lost + repair.undescribed, "{case}");
            assert!(described == 0 || !derived.contains(&ending), "{case}");
            assert!(contents(&index) == expected, "{case}");
        }
    }
}

#[test]
fn a_repair_keeps_the_sound_entries_of_a_damaged_file() {
    let scratch = indexed();
    let (index, expected) = (scratch.at("index"), contents(&scratch.at("sound")));
    let file = copy(&scratch, ".likeness");
    let mut bytes = fs::read(&file).unwrap();
    let thumbnails = expected
        .iter()
        .map(|(_, signature)| &signature[signature.len() - 600..]);
    let mut places = thumbnails.filter_map(|own| bytes.windows(600).position(|all| all == own));
    let at = places.next().unwrap();
    bytes[at] ^= 1;
    fs::write(file, bytes).unwrap();
    let repair = Library::repair(&index).unwrap();
    assert_eq!((repair.photos, repair.undescribed, repair.lost), (12, 1, 0));

    // Records are compressed together, so a changed letter may reach several. None that is kept is wrong.
    let file = copy(&scratch, ".store");
    let mut bytes = fs::read(&file).unwrap();
    let at = bytes.len() * 3 / 4;
    let digit = (0..at).rfind(|&at| bytes[at - 5..at + 5].iter().all(u8::is_ascii_digit));
    bytes[digit.unwrap()] ^= 1;
    fs::write(file, bytes).unwrap();
    let repair = Library::repair(&index).unwrap();
    assert!(repair.photos > 0, "{repair:?}");
    assert!(contents(&index).iter().all(|kept| expected.contains(kept)));
}

#[test]
fn the_program_names_the_repair_and_changes_no_sound_index() {
    let scratch = indexed();
    let file = copy(&scratch, ".term");
    let run = |arguments: &str| {
        let output = scratch.likeness(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.success(), text)
    };
    assert_eq!(
        run("check --repair"),
        (true, "the index is sound: 12 photos\n".into())
    );
    fs::write(&file, "cut").unwrap();
    for command in ["check", "index", "search"] {
        let (is_done, text) = run(command);
        assert!(
            !is_done && text.contains("check --repair") && !text.contains("delete"),
            "{text}"
        );
    }
    assert!(run("check --repair").1.contains("with all its 12 photos"));

    for name in ["meta.json", "meta.copy.json"] {
        fs::write(scratch.at("index").join(name), "").unwrap();
    }
    assert!(run("check --repair").1.contains("cannot be repaired"));
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_opened_is_not_given_up() {
    let scratch = indexed();
    let (file, index) = (copy(&scratch, ".store"), scratch.at("index"));
    // A link to itself cannot be opened even by root, for whom permissions do not count.
    fs::rename(&file, scratch.at("aside")).unwrap();
    std::os::unix::fs::symlink(&file, &file).unwrap();
    let error = Library::repair(&index).unwrap_err();
    assert!(matches!(error, LibraryError::Io { .. }), "{error}");
    fs::rename(scratch.at("aside"), &file).unwrap();
    assert_eq!(Library::check(&index).unwrap().photos, u64::from(PHOTOS));
}

//! Damaged metadata, and damage to the library's own files: an error or a result, never a panic.

use std::fs;

use fastrand::Rng;
use tantivy_likeness::library::{Library, LibraryError, Search};

use super::album::{Album, bag, subjects, xmp};
use super::captions::{exif_segment, iptc_segment, jpeg, xmp_segment};
use super::tables::CLEAN;

/// Cuts, repeats, flips or overwrites some of the bytes.
fn damaged(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        if bytes.is_empty() {
            break;
        }
        let start = rng.usize(..bytes.len());
        let end = bytes.len().min(start + rng.usize(1..12));
        match rng.u8(..6) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(start..end)),
            2 => drop(bytes.splice(start..start, bytes[start..end].repeat(3))),
            3 => bytes[start..end].fill(0xff),
            4 => bytes[start] = *rng.choice(b"\"',;\n\0{}[]<>&-.:09").unwrap(),
            _ => bytes[start] ^= 1 << rng.u8(..8),
        }
    }
    bytes
}

#[test]
fn damaged_blocks_and_sidecars_never_keep_a_picture_out() {
    let packet = xmp(&format!(
        "{}<xmp:CreateDate>2019-06-30T18:45:00</xmp:CreateDate>",
        bag("dc:subject", &["é東"])
    ));
    let iptc = iptc_segment(&[(25, b"heron"), (55, b"20180102"), (60, b"184500+0100")]);
    let (album, mut rng) = (Album::new(), Rng::with_seed(4));
    for number in 0..1000 {
        let segments = [exif_segment(), xmp_segment(&packet), iptc.clone()];
        let segments = segments.map(|(marker, data)| {
            (
                marker,
                [&data[..14], &damaged(&mut rng, &data[14..])].concat(),
            )
        });
        album.write(format!("p/{number}.jpg"), jpeg(&segments));
        album.write(
            format!("p/{number}.xmp"),
            damaged(&mut rng, packet.as_bytes()),
        );
    }
    let run = album.sync("p");
    assert_eq!((run.summary.photos, run.summary.skipped), (1000, 0));
    assert!(run.skipped.len() > 300 && album.photos("heron").len() > 100);
}

#[test]
fn sidecars_of_extreme_shapes_are_read_or_refused() {
    let attributes = String::from_iter((0..200_000).map(|number| format!(" a{number}=''")));
    let entities =
        String::from_iter((1..30).map(|n| format!("<!ENTITY e{n} '&e{0};&e{0};'>", n - 1)));
    let shapes = [
        xmp(&format!(
            "{}{}",
            "<a>".repeat(200_000),
            "</a>".repeat(200_000)
        )),
        xmp(&format!("<a{attributes}/>")),
        xmp(&format!(
            "<a{}/>",
            attributes.replace(" a", " xmlns:a").replace("''", "'n'")
        )),
        format!(
            "<!DOCTYPE x [<!ENTITY e0 'a'>{entities}]>{}",
            subjects(&["&e29;"])
        ),
        " ".repeat(17 << 20),
        subjects(&[&"long".repeat(50_000), "heron"]),
    ];
    let album = Album::new();
    for (number, shape) in (0..).zip(&shapes) {
        album.paint(format!("p/{number}.bmp"), number);
        album.write(format!("p/{number}.xmp"), shape);
    }
    let run = album.sync("p");
    assert_eq!((run.summary.photos, run.skipped.len()), (6, 3));
    assert_eq!(album.find("heron"), "p/5.bmp");
}

#[test]
fn a_damaged_table_gives_an_error_or_a_result() {
    let json = r#"{"path": "1.bmp", "keywords": ["a", 1, null], "size": {"eu": [42, 1e300]}, "taken": "2019-06-30 18:45"}
        {"path": 2, "rating": "4", "size": [[1], {"a": 2}], "price": 18446744073709551615, "title": ["é"]}"#;
    let (album, mut rng, mut refused) = (Album::new(), Rng::with_seed(5), 0);
    album.paint_all("p", 1..=2);
    for round in 0..80 {
        album.write(
            "p/list.csv",
            damaged(&mut rng, [CLEAN, json][round % 2].as_bytes()),
        );
        match album
            .library
            .sync(&album.options("p").metadata(album.at("p/list.csv")), drop)
        {
            Ok(summary) => assert_eq!((summary.photos, album.photos("").len()), (2, 2)),
            Err(LibraryError::Table { .. }) => refused += 1,
            Err(error) => panic!("{error}"),
        }
    }
    assert!((10..70).contains(&refused), "{refused}");
}

fn indexed() -> Album {
    let album = Album::new();
    album.paint_all("p", 1..=3);
    album.write("p/bad.jpg", "not a picture");
    album.write("p/list.csv", CLEAN);
    album.sync_with(
        album
            .options("p")
            .metadata(album.at("p/list.csv"))
            .exclude("*.gif"),
    );
    album
}

/// A copy of the index, in which one file has been changed. Windows cannot change a mapped file.
fn copy_with(
    album: &Album,
    name: &std::ffi::OsStr,
    change: impl FnOnce(Vec<u8>) -> Vec<u8>,
) -> std::path::PathBuf {
    let copy = album.at("copy");
    let _ = fs::remove_dir_all(&copy);
    fs::create_dir(&copy).unwrap();
    for file in album.at("index").read_dir().unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.join(file.file_name())).unwrap();
    }
    fs::write(copy.join(name), change(fs::read(copy.join(name)).unwrap())).unwrap();
    copy
}

#[test]
fn check_finds_damage_to_any_file_of_a_segment() {
    let album = indexed();
    let names = album
        .at("index")
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().file_name());
    let names = Vec::from_iter(names.filter(|name| name.len() > 32));
    assert!(names.len() >= 7, "{names:?}");
    let flip = |mut bytes: Vec<u8>| {
        bytes[0] ^= 1;
        bytes
    };
    let changes: [fn(Vec<u8>) -> Vec<u8>; 4] = [
        flip,
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |_| vec![1; 5],
        |_| vec![],
    ];
    for (name, change) in names
        .iter()
        .flat_map(|name| changes.map(|change| (name, change)))
    {
        let problems = Library::check(copy_with(&album, name, change))
            .unwrap()
            .problems;
        assert!(
            problems.len() == 1 && problems[0].contains(name.to_str().unwrap()),
            "{name:?}: {problems:?}"
        );
    }
    let copy = copy_with(&album, &names[0], |bytes| bytes);
    fs::remove_file(copy.join(&names[0])).unwrap();
    assert!(Library::check(copy).unwrap().problems[0].contains("missing"));
}

#[test]
fn damage_to_the_library_s_own_files_gives_an_error_or_a_result() {
    let (album, mut rng) = (indexed(), Rng::with_seed(6));
    let (mut worked, mut refused) = (0, 0);
    for name in ["likeness.json", "skipped.json", "meta.json", "meta.json"].repeat(40) {
        let copy = copy_with(&album, name.as_ref(), |bytes| {
            // Half of the time, aim at the end of meta.json, where the folders and tables are.
            let payload = bytes
                .windows(9)
                .position(|key| key == b"\"payload\"")
                .filter(|_| rng.bool());
            let (sound, rest) = bytes.split_at(payload.unwrap_or(0));
            [sound, &damaged(&mut rng, rest)].concat()
        });
        let use_it = || -> Result<_, Box<dyn std::error::Error>> {
            Library::check(&copy)?;
            let library = Library::open(&copy)?;
            library.search(&Search::default())?;
            library.sync(&album.options("p"), drop)?;
            Ok((library.skipped(), library.folders(), library.columns()))
        };
        *if use_it().is_ok() {
            &mut worked
        } else {
            &mut refused
        } += 1;
    }
    assert!(
        worked >= 40 && refused >= 40,
        "{worked} worked and {refused} were refused"
    );
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    let album = indexed();
    let copy = copy_with(&album, "likeness.json".as_ref(), |_| {
        b"{\"format\":3}\n".to_vec()
    });
    let error = Library::open_or_create(copy, None).unwrap_err();
    assert!(
        matches!(error, LibraryError::Newer { format: 3, .. }),
        "{error}"
    );
}

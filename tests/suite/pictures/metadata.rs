//! Where each format keeps its XMP, IPTC and EXIF, as seen in the captions that a library reads.

use png::text_metadata::{ITXtChunk, ZTXtChunk};
use tantivy_likeness::library::{Library, Photo, Search, SyncOptions};

use super::tiff_kinds::tiff;
use super::*;

/// Its length is a multiple of four, to fit the helper that writes TIFFs.
const XMP: &[u8] = br#"<x:xmpmeta xmlns:x="x"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description xmlns:d="http://purl.org/dc/elements/1.1/" d:title="hawk"      /></r:RDF></x:xmpmeta>"#;
const IPTC: &[u8] = b"\x1C\x02\x19\0\x03owl";

/// A little-endian EXIF directory that belongs at offset 8, with its date at offset 26.
const DATED: &[u8] = b"\x01\0\x03\x90\x02\0\x14\0\0\0\x1A\0\0\0\0\0\0\x002019:06:01 12:00:00\0";

/// An EXIF block whose first directory, at offset 46, points to [`DATED`].
fn dated_exif() -> Vec<u8> {
    let first = b"\x01\0\x69\x87\x04\0\x01\0\0\0\x08\0\0\0\0\0\0\0";
    [b"Exif\0\0II*\0\x2E\0\0\0", DATED, first].concat()
}

/// Photoshop's resources: one of odd length, then the IPTC records.
fn resources() -> Vec<u8> {
    [
        b"8BIM\x03\xED\0\0\0\0\0\x01x\08BIM\x04\x04\0\0\0\0\0\x08",
        IPTC,
    ]
    .concat()
}

/// It has extended XMP too, which is a second XML document, and its IPTC is cut over two segments.
fn jpeg() -> Vec<u8> {
    let extension = b"http://ns.adobe.com/xmp/extension/\0";
    let mut jpeg = encode(scene(8, 8), ImageFormat::Jpeg);
    jpeg = with_segment(
        &jpeg,
        0xE1,
        &[extension, &[b'A'; 32], &[0, 0, 0, 4, 0, 0, 0, 0], b"<a/>"],
    );
    jpeg = with_segment(&jpeg, 0xE1, &[b"http://ns.adobe.com/xap/1.0/\0", XMP]);
    // A new segment goes in front of the others.
    for part in resources().chunks(30).rev() {
        jpeg = with_segment(&jpeg, 0xED, &[b"Photoshop 3.0\0", part]);
    }
    with_segment(&jpeg, 0xE1, &[&dated_exif()])
}

/// Its blocks follow the pixels, and two are hexadecimal.
fn png() -> Vec<u8> {
    let raw = |name: &str, block: &[u8]| {
        let digits: String = block.iter().map(|byte| format!("{byte:02x}")).collect();
        ZTXtChunk::new(
            format!("Raw profile type {name}"),
            format!("\n{name}\n{:8}\n{digits}\n", block.len()),
        )
    };
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, 1, 1).write_header().unwrap();
    writer.write_image_data(&[0]).unwrap();
    let xmp = ITXtChunk::new("XML:com.adobe.xmp", str::from_utf8(XMP).unwrap());
    writer.write_text_chunk(&xmp).unwrap();
    writer.write_text_chunk(&raw("iptc", &resources())).unwrap();
    writer
        .write_text_chunk(&raw("exif", &dated_exif()))
        .unwrap();
    writer.finish().unwrap();
    file
}

/// Its EXIF is spread over the file.
fn grey_tiff() -> Vec<u8> {
    let words = |bytes: &[u8]| {
        Vec::from_iter(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|word| u32::from_le_bytes(*word)),
        )
    };
    tiff(
        4,
        4,
        &[
            (262, &[1]),
            (700, &words(XMP)),
            (33723, &words(IPTC)),
            (34665, &[8]),
        ],
        DATED,
    )
}

/// The photos that a library makes of these files, and how many it skips.
fn indexed(files: &[Vec<u8>]) -> (Vec<Photo>, usize) {
    let home = tempfile::tempdir().unwrap();
    for (number, file) in files.iter().enumerate() {
        std::fs::write(home.path().join(format!("{number}.jpg")), file).unwrap();
    }
    let library = Library::open_or_create(home.path().join("index"), None).unwrap();
    library
        .sync(&SyncOptions::new().path(home.path()), drop)
        .unwrap();
    let mut search = Search::default();
    search.top = files.len();
    let hits = library.search(&search).unwrap().into_iter();
    (hits.map(|hit| hit.photo).collect(), library.skipped().len())
}

#[test]
fn all_three_blocks_are_found_in_each_format() {
    let (photos, _) = indexed(&[jpeg(), png(), grey_tiff()]);
    assert_eq!(photos.len(), 3);
    for photo in photos {
        assert_eq!(photo.keywords, ["owl"], "{photo:?}");
        assert_eq!(photo.title.unwrap(), "hawk");
        assert_eq!(photo.taken.unwrap(), "2019-06-01T12:00:00");
    }
}

#[test]
fn random_damage_to_the_blocks_stops_no_sync() {
    let mut random = fastrand::Rng::with_seed(5);
    let sound = [jpeg(), png(), grey_tiff()];
    let files = Vec::from_iter((0..90).map(|number| {
        let mut file = sound[number % 3].clone();
        let at = random.usize(..file.len().min(500));
        file[at] = random.u8(..);
        file
    }));
    let (photos, skipped) = indexed(&files);
    assert!(photos.len() > 45 && photos.len() + skipped == files.len());
}

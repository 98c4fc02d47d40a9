//! The raw blocks of metadata, and what extensions say.

use std::path::Path;

use tantivy_likeness::picture::{Embedded, Kind};

use super::*;

const XMP: &[u8] = b"<x:xmpmeta> </x:xmpmeta>";
const IPTC: &[u8] = b"\x1C\x02\x19\0\x03owl";

/// Photoshop's resources: one of odd length, then the IPTC records.
fn resources() -> Vec<u8> {
    [
        b"8BIM\x03\xED\0\0\0\0\0\x01x\08BIM\x04\x04\0\0\0\0\0\x08",
        IPTC,
    ]
    .concat()
}

fn everything() -> Embedded {
    let mut blocks = Embedded::default();
    (blocks.exif, blocks.xmp, blocks.iptc) = (Some(exif(1)), Some(XMP.into()), Some(IPTC.into()));
    blocks
}

#[test]
fn jpeg_blocks_come_without_their_labels_or_extended_xmp() {
    let mut jpeg = encode(scene(8, 8), ImageFormat::Jpeg);
    jpeg = with_segment(
        &jpeg,
        0xE1,
        &[
            b"http://ns.adobe.com/xmp/extension/\0",
            &[b'A'; 32],
            &[0, 0, 0, 4, 0, 0, 0, 0],
            b"<a/>",
        ],
    );
    jpeg = with_segment(&jpeg, 0xE1, &[b"http://ns.adobe.com/xap/1.0/\0", XMP]);
    jpeg = with_segment(&jpeg, 0xED, &[b"Photoshop 3.0\0", &resources()]);
    jpeg = with_segment(&jpeg, 0xE1, &[b"Exif\0\0", &exif(1)]);
    assert_eq!(Embedded::read(&jpeg), everything());
}

#[test]
fn png_blocks_may_be_hexadecimal_and_follow_the_pixels() {
    use png::text_metadata::{ITXtChunk, ZTXtChunk};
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
    writer
        .write_text_chunk(&ITXtChunk::new(
            "XML:com.adobe.xmp",
            str::from_utf8(XMP).unwrap(),
        ))
        .unwrap();
    writer.write_text_chunk(&raw("iptc", &resources())).unwrap();
    writer
        .write_text_chunk(&raw("exif", &[&b"Exif\0\0"[..], &exif(1)].concat()))
        .unwrap();
    writer.finish().unwrap();
    assert_eq!(Embedded::read(&file), everything());
}

#[cfg(feature = "library")]
#[test]
fn the_exif_of_a_tiff_is_gathered_without_its_pixels() {
    use ::exif::{In, Reader, Tag};

    use super::tiff_kinds::tiff;

    let words = |bytes: &[u8]| {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|word| u32::from_le_bytes(*word))
            .collect::<Vec<_>>()
    };
    // At offset 8, an EXIF directory whose date is at offset 26.
    let child = b"\x01\0\x03\x90\x02\0\x14\0\0\0\x1A\0\0\0\0\0\0\x002019:06:01 12:00:00\0";
    let data = [&child[..], &[0; 10_000]].concat();
    let found = Embedded::read(&tiff(
        100,
        100,
        &[(700, &words(XMP)), (33723, &words(IPTC)), (34665, &[8])],
        &data,
    ));
    assert_eq!(
        (found.xmp, found.iptc),
        (everything().xmp, everything().iptc)
    );
    let block = Reader::new().read_raw(found.exif.unwrap()).unwrap();
    assert!(block.buf().len() < 200);
    let taken = block.get_field(Tag::DateTimeOriginal, In::PRIMARY).unwrap();
    assert_eq!(taken.display_value().to_string(), "2019-06-01 12:00:00");
}

#[test]
fn extensions_in_any_case() {
    let kinds = ["a.JPeG", "a.Nef", "a.mov", "a.jpg.xmp", "a", "a.jpg_large"]
        .map(|name| Kind::of_extension(Path::new(name)));
    assert_eq!(
        kinds,
        [
            Kind::Picture,
            Kind::CameraRaw,
            Kind::NotAPicture,
            Kind::NotAPicture,
            Kind::Unknown,
            Kind::Unknown
        ]
    );
}

//! TIFF's many layouts, as worked examples from its specification.

use super::*;

pub(super) type Tags<'a> = &'a [(u16, &'a [u32])];

/// A little-endian file: `data` at offset 8, then a directory. Later tags replace earlier ones.
pub(super) fn tiff(width: u32, height: u32, tags: Tags, data: &[u8]) -> Vec<u8> {
    let basics: Tags = &[
        (256, &[width]),
        (257, &[height]),
        (258, &[8]),
        (273, &[8]),
        (279, &[data.len() as u32]),
    ];
    let tags: std::collections::BTreeMap<_, _> = basics.iter().chain(tags).copied().collect();
    let mut file = [b"II*\0\0\0\0\0", data].concat();
    let mut directory = (tags.len() as u16).to_le_bytes().to_vec();
    for (tag, values) in tags {
        let place = if let [value] = values {
            *value
        } else {
            file.len() as u32
        };
        file.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        directory.extend(
            [u32::from(tag) | 4 << 16, values.len() as u32, place]
                .map(u32::to_le_bytes)
                .as_flattened(),
        );
    }
    let offset = file.len() as u32;
    file[4..8].copy_from_slice(&offset.to_le_bytes());
    [file, directory, vec![0; 4]].concat()
}

const BITS: u16 = 258;
const MODEL: u16 = 262;
const SAMPLES: u16 = 277;
const EXTRA: u16 = 338;

#[test]
fn two_pixels_in_each_colour_model() {
    let cases: &[(&str, Tags, &[u8], [u8; 6])] = &[
        (
            "zero is white",
            &[(MODEL, &[0]), (BITS, &[1])],
            &[0b0100_0000],
            [255, 255, 255, 0, 0, 0],
        ),
        (
            "reversed bits",
            &[(MODEL, &[1]), (BITS, &[1]), (266, &[2])],
            &[1],
            [255, 255, 255, 0, 0, 0],
        ),
        (
            "12 bits",
            &[(MODEL, &[1]), (BITS, &[12])],
            &[0xFF, 0xF3, 0x33],
            [255, 255, 255, 51, 51, 51],
        ),
        (
            "grey and alpha",
            &[(MODEL, &[1]), (SAMPLES, &[2]), (EXTRA, &[2])],
            &[0, 51, 7, 255],
            [204, 204, 204, 7, 7, 7],
        ),
        (
            "premultiplied",
            &[(MODEL, &[2]), (SAMPLES, &[4]), (EXTRA, &[1])],
            &[51, 20, 0, 51, 0, 0, 0, 0],
            [255, 224, 204, 255, 255, 255],
        ),
        (
            "a saved selection",
            &[(MODEL, &[2]), (SAMPLES, &[4]), (EXTRA, &[0])],
            &[1, 2, 3, 0, 4, 5, 6, 0],
            [1, 2, 3, 4, 5, 6],
        ),
        (
            "palette",
            &[
                (MODEL, &[3]),
                (BITS, &[1]),
                (320, &[65535, 0, 0, 257, 0, 514]),
            ],
            &[0b1000_0000],
            [0, 1, 2, 255, 0, 0],
        ),
        (
            "CMYK",
            &[(MODEL, &[5]), (SAMPLES, &[4])],
            &[255, 0, 0, 0, 0, 0, 0, 55],
            [0, 255, 255, 200, 200, 200],
        ),
        (
            "YCbCr",
            &[(MODEL, &[6]), (SAMPLES, &[3]), (530, &[1, 1])],
            &[90, 128, 128, 76, 85, 255],
            [90, 90, 90, 254, 0, 0],
        ),
        (
            "Lab",
            &[(MODEL, &[8]), (SAMPLES, &[3])],
            &[255, 0, 0, 128, 0, 0],
            [255, 255, 255, 119, 119, 119],
        ),
        (
            "planes",
            &[
                (MODEL, &[2]),
                (SAMPLES, &[3]),
                (284, &[2]),
                (273, &[8, 10, 12]),
                (279, &[2, 2, 2]),
            ],
            &[1, 4, 2, 5, 3, 6],
            [1, 2, 3, 4, 5, 6],
        ),
        (
            "PackBits",
            &[(MODEL, &[1]), (259, &[32773])],
            &[0xFF, 9],
            [9; 6],
        ),
        (
            "mirrored",
            &[(MODEL, &[1]), (274, &[2])],
            &[1, 2],
            [2, 2, 2, 1, 1, 1],
        ),
    ];
    for (name, tags, data, expected) in cases {
        assert_eq!(*decode(&tiff(2, 1, tags, data)), *expected, "{name}");
    }
}

#[test]
fn tiles_lose_their_padding() {
    let tags: Tags = &[
        (MODEL, &[1]),
        (322, &[2]),
        (323, &[2]),
        (324, &[8, 12]),
        (325, &[4, 4]),
    ];
    let image = decode(&tiff(3, 2, tags, &[1, 2, 4, 5, 3, 99, 6, 99]));
    assert_eq!(
        image.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>(),
        [1, 2, 3, 4, 5, 6]
    );
}

#[test]
fn strips_may_be_jpeg() {
    let jpeg = encode(scene(40, 24), ImageFormat::Jpeg);
    assert_eq!(
        decode(&tiff(
            40,
            24,
            &[(MODEL, &[6]), (SAMPLES, &[3]), (259, &[7])],
            &jpeg
        )),
        decode(&jpeg)
    );
}

#[test]
fn the_thumbnail_of_a_raw_file_is_no_picture() {
    // A pixel, then at offset 10 a subdirectory that says "colour filter array".
    let data = b"\x7F\0\x01\0\x06\x01\x03\0\x01\0\0\0\x23\x80\0\0\0\0\0\0";
    let dng: Tags = &[(MODEL, &[1]), (50706, &[0x0401])];
    let nef: Tags = &[(MODEL, &[1]), (330, &[10])];
    for tags in [dng, nef, &[(MODEL, &[32803])]] {
        assert_eq!(refused_as(&tiff(1, 1, tags, data)), "camera RAW");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("DSC_1.NEF");
    std::fs::write(&path, tiff(1, 1, &[(MODEL, &[1])], data)).unwrap();
    assert!(
        Picture::open(&path)
            .unwrap_err()
            .to_string()
            .contains("camera RAW")
    );
}

#[test]
fn white_is_the_top_of_the_range_that_the_samples_fill() {
    const MAX: u16 = 281;
    let shorts = |values: [u16; 3]| (16, 1, values.map(u16::to_le_bytes).concat());
    let longs = |values: [i32; 3]| (32, 2, values.map(i32::to_le_bytes).concat());
    let floats = |values: [f32; 3]| (32, 3, values.map(f32::to_le_bytes).concat());
    for ((bits, format, data), max, expected) in [
        (shorts([0, 819, 4095]), 4095, [0, 51, 255]),
        (shorts([0, 3277, 16383]), 16383, [0, 51, 255]),
        // The tag is wrong, and then it only reports the brightest pixel.
        (shorts([0, 13107, 65535]), 255, [0, 51, 255]),
        (shorts([0, 257, 13107]), 13107, [0, 1, 51]),
        (longs([0, 51, 255]), 0, [0, 51, 255]),
        (longs([0, 13107, 65535]), 0, [0, 51, 255]),
        (longs([i32::MIN, 0, i32::MAX]), 0, [0, 128, 255]),
        (floats([0.0, 0.2, 1.0]), 0, [0, 51, 255]),
        (floats([0.2, 0.4, 90.0]), 0, [51, 102, 255]),
        (floats([-3.0, 51.0, 261.0]), 0, [0, 51, 255]),
        (floats([f32::NAN, 13107.0, 65535.0]), 0, [0, 51, 255]),
    ] {
        let tags: Tags = &[
            (MODEL, &[1]),
            (BITS, &[bits]),
            (339, &[format]),
            (MAX, &[max]),
        ];
        let image = decode(&tiff(3, 1, tags, &data));
        assert_eq!([0, 1, 2].map(|x| image[(x, 0)][0]), expected, "{data:?}");
    }
}

#[test]
fn a_camera_may_name_adobe_rgb_in_place_of_a_profile() {
    // At offset 8 a colour, at 12 the EXIF directory and at 42 the interoperability directory.
    let marked = |space: u8, index: &[u8]| {
        let data = [
            &b"\x64\x96\x32\0\x02\0\x01\xA0\x03\0\x01\0\0\0"[..],
            &[space, if space == 255 { 255 } else { 0 }, 0, 0],
            b"\x05\xA0\x04\0\x01\0\0\0\x2A\0\0\0\0\0\0\0\x01\0\x01\0\x02\0\x04\0\0\0",
            index,
            &[0; 5],
        ];
        tiff(
            1,
            1,
            &[(MODEL, &[2]), (SAMPLES, &[3]), (34665, &[12])],
            &data.concat(),
        )
    };
    let (stored, converted) = ([100, 150, 50], [66, 151, 34]);
    let jpeg = encode(RgbImage::from_pixel(1, 1, Rgb(stored)), ImageFormat::Jpeg);
    for (space, index, expected) in [
        (255, b"R03", converted),
        (2, b"R98", converted),
        (255, b"R98", stored),
        (1, b"R03", stored),
    ] {
        let tiff = marked(space, index);
        for file in [with_segment(&jpeg, 0xE1, &[b"Exif\0\0", &tiff]), tiff] {
            let (seen, expected) = (decode(&file), RgbImage::from_pixel(1, 1, Rgb(expected)));
            assert!(difference(&seen, &expected) < 2.0, "{space}: {seen:?}");
        }
    }
}

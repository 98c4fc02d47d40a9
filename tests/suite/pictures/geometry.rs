//! Sizes, crops and the detail of large files.

use std::borrow::Cow;

use image::imageops::crop_imm;
use image::metadata::Orientation;

use super::*;

const AREA: u32 = 384 * 256;

/// A large scene with stripes of two pixels, which any reduction loses.
fn striped() -> RgbImage {
    let mut image = scene(1800, 1203);
    for (x, _, pixel) in image.enumerate_pixels_mut() {
        pixel.0 = pixel
            .0
            .map(|value| value / 2 + if x % 4 < 2 { 100 } else { 0 });
    }
    image
}

#[test]
fn crops_and_large_sizes_have_full_detail_in_every_orientation() {
    let jpeg = encode(striped(), ImageFormat::Jpeg);
    let stored = image::load_from_memory(&jpeg).unwrap();
    for orientation in 1..=8 {
        let picture = Picture::from_bytes(with_segment(
            &jpeg,
            0xE1,
            &[b"Exif\0\0", &exif(orientation)],
        ))
        .unwrap();
        let mut upright = stored.clone();
        upright.apply_orientation(Orientation::from_exif(orientation).unwrap());
        let upright = upright.into_rgb8();
        assert!(difference(&pixels(&picture), &upright) < 1.0);
        let crop = picture
            .crop(101, 50, 1000, 900)
            .unwrap()
            .crop(30, 7, 200, 100)
            .unwrap();
        assert!(
            difference(
                &pixels(&crop),
                &crop_imm(&upright, 131, 57, 200, 100).to_image()
            ) < 1.0
        );
    }
}

#[test]
fn a_large_file_looks_like_its_pixels_and_keeps_them() {
    let image = striped();
    let direct = Picture::from_rgb(image.width(), image.height(), image.to_vec()).unwrap();
    let [bmp, jpeg] = [ImageFormat::Bmp, ImageFormat::Jpeg]
        .map(|format| Picture::from_bytes(encode(image.clone(), format)).unwrap());
    for picture in [&bmp, &jpeg] {
        assert!(
            difference(
                &picture.at_area(AREA).unwrap(),
                &direct.at_area(AREA).unwrap()
            ) < 1.5
        );
    }
    assert_eq!(pixels(&bmp), image);
    for picture in [bmp, direct] {
        assert_eq!(
            pixels(&picture.crop(5, 9, 31, 17).unwrap()),
            crop_imm(&image, 5, 9, 31, 17).to_image()
        );
    }
}

#[test]
fn areas_keep_the_aspect() {
    let blank = |width, height| {
        Picture::from_rgb(width, height, vec![0; (width * height * 3) as usize]).unwrap()
    };
    assert!(matches!(
        blank(384, 256).at_area(AREA).unwrap(),
        Cow::Borrowed(_)
    ));
    assert_eq!(blank(2, 3).at_area(AREA).unwrap().dimensions(), (256, 384));
    assert_eq!(blank(9000, 1).at_area(100).unwrap().dimensions(), (100, 1));
    let thumbnail = |side| {
        image::load_from_memory(&blank(60, 40).to_jpeg(side, 80).unwrap())
            .unwrap()
            .into_rgb8()
            .dimensions()
    };
    assert_eq!([thumbnail(30), thumbnail(500)], [(30, 20), (60, 40)]);
}

#[test]
fn impossible_requests_are_errors() {
    let picture = Picture::from_rgb(4, 3, vec![0; 36]).unwrap();
    for [x, y, width, height] in [
        [0, 0, 0, 1],
        [2, 0, 3, 1],
        [0, 3, 1, 1],
        [u32::MAX, 0, 2, 1],
    ] {
        assert!(
            picture
                .crop(x, y, width, height)
                .unwrap_err()
                .to_string()
                .contains("4×3")
        );
    }
    assert!(matches!(
        picture.resized(0, 5).unwrap_err().kind(),
        PictureErrorKind::NoPixels { .. }
    ));
    assert!(matches!(
        picture.resized(u32::MAX, u32::MAX).unwrap_err().kind(),
        PictureErrorKind::TooLarge { .. }
    ));
    assert!(matches!(
        Picture::from_rgb(4, 3, vec![0; 37]).unwrap_err().kind(),
        PictureErrorKind::BufferLength { .. }
    ));
}

#[test]
fn a_part_of_a_file_is_its_crop() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let jpeg = encode(striped(), ImageFormat::Jpeg);
    std::fs::write(&file, with_segment(&jpeg, 0xE1, &[b"Exif\0\0", &exif(6)])).unwrap();
    let part = |text: &str| Picture::open_part(&file, text.parse()?);
    let whole = Picture::open(&file).unwrap();
    assert_eq!(
        pixels(&part("900, 1500,303,300").unwrap()),
        pixels(&whole.crop(900, 1500, 303, 300).unwrap())
    );
    for (text, cause) in [
        ("900,1500,304,300", "1203×1800"),
        ("0,0,0,0", "non-empty"),
        ("1,2,3", "four whole"),
    ] {
        assert!(
            part(text).unwrap_err().to_string().contains(cause),
            "{text}"
        );
    }
}

//! Files from other programs, against their twins.

use std::path::{Path, PathBuf};

use super::*;

fn formats() -> PathBuf {
    crate::data().join("formats")
}

fn seen(name: &str) -> RgbImage {
    Picture::open(formats().join(name))
        .unwrap()
        .at_area(48 * 32)
        .unwrap()
        .into_owned()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn every_file_opens_and_its_first_half_does_not_pass_for_it() {
    for path in files(&formats())
        .into_iter()
        .filter(|path| path.extension().is_some())
    {
        let bytes = std::fs::read(&path).unwrap();
        if !cfg!(feature = "heif")
            && path
                .extension()
                .is_some_and(|name| name == "heic" || name == "avif")
        {
            assert!(["HEIC", "AVIF"].contains(&refused_as(&bytes)));
            continue;
        }
        let whole = Picture::open(&path).unwrap();
        if let Ok(half) = Picture::from_bytes(&bytes[..bytes.len() / 2]) {
            assert!(pixels(&half) == pixels(&whole), "{}", path.display());
        }
    }
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn random_damage_to_any_file_gives_an_error_or_a_picture() {
    for path in files(&formats()) {
        let file = std::fs::read(&path).unwrap();
        println!("{}", path.display());
        let mut random = fastrand::Rng::with_seed(file.len() as u64);
        damage::assert_survives_damage(&file, (400_000 / file.len()).min(40) + 2, &mut random);
    }
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn twins_look_alike() {
    let assert_twins = |a: &str, b: &str| {
        let difference = difference(&seen(a), &seen(b));
        assert!(difference < 3.0, "{a} and {b} differ by {difference}");
    };
    for n in 2..=8 {
        assert_twins(
            &format!("exif-orientation/Landscape_{n}.jpg"),
            "exif-orientation/Landscape_1.jpg",
        );
        assert_twins(
            &format!("pillow/hopper_orientation_{n}.jpg"),
            "pillow/hopper.png",
        );
        assert_twins(
            &format!("pillow/hopper_orientation_{n}.webp"),
            "pillow/hopper.png",
        );
    }
    if cfg!(feature = "heif") {
        assert_twins("pillow/avif/hopper.avif", "pillow/hopper.png");
    }
    for extension in ["bmp", "gif", "jpg", "tif", "webp"] {
        assert_twins(&format!("pillow/hopper.{extension}"), "pillow/hopper.png");
    }
    assert_twins(
        "image-rs/bmp/images/rgb24prof2.bmp",
        "image-rs/bmp/images/rgb24.bmp",
    );
}

/// The mean colour of each quarter, row by row, as Pillow 13 with Little CMS sees the file.
#[test]
#[ignore = "needs LIKENESS_DATA"]
fn colours_agree_with_pillow() {
    let mut cases: Vec<(&str, [u8; 12])> = vec![
        (
            "icc/rgb-to-gbr-test.jpg",
            [241, 182, 12, 242, 9, 178, 42, 254, 115, 39, 84, 255],
        ),
        (
            "icc/P3-sRGB-blue.jpg",
            [0, 0, 255, 0, 0, 255, 0, 0, 255, 9, 9, 255],
        ),
        (
            "pillow/pil_sample_cmyk.jpg",
            [56, 7, 9, 36, 6, 8, 17, 5, 6, 12, 5, 6],
        ),
        (
            "jpeg-variants/zune/test-images/jpeg/cymk.jpg",
            [14, 104, 234, 37, 97, 181, 66, 161, 228, 70, 164, 227],
        ),
        (
            "jpeg-variants/zune/test-images/jpeg/four_components.jpg",
            [228, 41, 23, 229, 39, 21, 192, 73, 15, 189, 70, 14],
        ),
        (
            "image-rs/tiff/testsuite/hpredict.tiff",
            [245, 245, 175, 185, 245, 185, 245, 185, 185, 185, 185, 235],
        ),
        (
            "image-rs/tiff/testsuite/fax4.tiff",
            [128, 128, 128, 135, 135, 135, 95, 95, 95, 128, 128, 128],
        ),
        (
            "pillow/transparent.webp",
            [181, 166, 209, 188, 199, 174, 237, 223, 218, 238, 223, 217],
        ),
    ];
    if cfg!(feature = "heif") {
        cases.extend([
            (
                "heif/cheers_1440x960.heic",
                [90, 61, 34, 137, 98, 72, 87, 52, 15, 96, 63, 36],
            ),
            (
                "pillow/avif/rot1mir1.avif",
                [147, 165, 138, 157, 169, 135, 90, 92, 54, 129, 125, 62],
            ),
            (
                "pillow/avif/rot3mir0.avif",
                [147, 165, 139, 157, 169, 136, 89, 93, 53, 129, 125, 63],
            ),
            (
                "pillow/avif/icc_profile.avif",
                [191, 176, 166, 187, 172, 163, 218, 189, 176, 204, 188, 175],
            ),
            (
                "pillow/avif/transparency.avif",
                [208, 213, 49, 69, 219, 175, 65, 211, 187, 170, 62, 240],
            ),
        ]);
    }
    for (name, expected) in cases {
        let image = pixels(&Picture::open(formats().join(name)).unwrap());
        let (width, height) = (image.width() / 2, image.height() / 2);
        for (index, expected) in (0..).zip(expected) {
            let quarter = image::imageops::crop_imm(
                &image,
                index / 3 % 2 * width,
                index / 6 * height,
                width,
                height,
            )
            .to_image();
            let sum: f64 = quarter
                .pixels()
                .map(|pixel| f64::from(pixel[index as usize % 3]))
                .sum();
            assert!(
                (sum / f64::from(width * height) - f64::from(expected)).abs() < 1.5,
                "{name}"
            );
        }
    }
}

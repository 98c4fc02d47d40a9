//! Files that are cut short, corrupt or too large.

use libjpeg_turbo_rs::{self as turbo, PixelFormat, Subsampling};
use tantivy_likeness::picture::MAX_FILE_BYTES;

use super::*;

fn jpegs() -> Vec<Vec<u8>> {
    let compressors = [
        turbo::compress,
        turbo::compress_progressive,
        turbo::compress_arithmetic,
    ];
    compressors
        .map(|compress| {
            compress(
                &scene(64, 48),
                64,
                48,
                PixelFormat::Rgb,
                90,
                Subsampling::S420,
            )
            .unwrap()
        })
        .into()
}

pub(super) fn files() -> Vec<Vec<u8>> {
    use ImageFormat::{Bmp, Gif, Ico, Png, Tiff, WebP};
    [Png, WebP, Gif, Tiff, Bmp, Ico]
        .map(|format| encode(scene(32, 24), format))
        .into_iter()
        .chain(jpegs())
        .collect()
}

#[test]
fn a_file_cut_anywhere_is_an_error_or_the_whole_picture() {
    for file in files() {
        let whole = decode(&file);
        for length in 0..file.len() {
            if let Ok(picture) = Picture::from_bytes(&file[..length]) {
                // A JPEG's very last bits may be guessed right.
                assert!(
                    difference(&pixels(&picture), &whole) < 0.01,
                    "{length} of {:?}",
                    &file[..4]
                );
            }
        }
    }
}

#[test]
fn a_jpeg_that_ends_in_zeros_is_cut_short_unless_it_is_whole() {
    for file in jpegs() {
        let padded = |length: usize| [&file[..length], &[0; 4096]].concat();
        assert!(
            Picture::from_bytes(padded(file.len() - 60))
                .unwrap_err()
                .to_string()
                .contains("cut short")
        );
        assert_eq!(decode(&padded(file.len())), decode(&file));
    }
}

#[test]
fn a_file_that_lacks_only_its_end_marker_is_whole() {
    let [baseline, progressive, _] = jpegs().try_into().unwrap();
    let png = encode(scene(32, 24), ImageFormat::Png);
    for (file, marker) in [(baseline, 2), (progressive, 2), (png, 12)] {
        for missing in 1..=marker {
            assert_eq!(decode(&file[..file.len() - missing]), decode(&file));
        }
    }
}

/// Changes a few bytes of `file`, this many times over.
pub(super) fn assert_survives_damage(file: &[u8], rounds: usize, random: &mut fastrand::Rng) {
    for _ in 0..rounds {
        let mut damaged = file.to_vec();
        for _ in 0..random.usize(1..4) {
            // Headers and directories are at the ends.
            let (near, anywhere) = (
                random.usize(..file.len().min(200)),
                random.usize(..file.len()),
            );
            let at = random
                .choice([near, file.len() - 1 - near, anywhere])
                .unwrap();
            damaged[at] = random.u8(..);
        }
        match Picture::from_bytes(damaged) {
            Ok(picture) => assert_eq!(picture.resized(8, 8).unwrap().len(), 192),
            Err(error) => assert!(
                !error.to_string().contains("the decoder failed"),
                "a decoder panicked"
            ),
        }
    }
}

#[test]
fn random_damage_gives_an_error_or_a_picture() {
    let mut random = fastrand::Rng::with_seed(5);
    for file in files() {
        assert_survives_damage(&file, 300, &mut random);
    }
}

#[test]
fn a_header_past_the_limit_is_refused() {
    let mut jpeg = jpegs().remove(0);
    let frame = jpeg
        .windows(2)
        .position(|marker| marker == [0xFF, 0xC0])
        .unwrap();
    jpeg[frame + 5..frame + 9].fill(0xEE);
    let mut gif = encode(scene(8, 8), ImageFormat::Gif);
    gif[6..10].fill(0xEE);
    for file in [jpeg, gif] {
        assert!(matches!(
            Picture::from_bytes(file).unwrap_err().kind(),
            PictureErrorKind::TooLarge { unit: "pixels", .. }
        ));
    }
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("holiday.jpg");
    let assert_says = |cause: &str| {
        let message = Picture::open(&path).unwrap_err().to_string();
        assert!(
            message.contains("holiday.jpg") && message.contains(cause),
            "{message}"
        );
    };
    assert_says("cannot read the file");
    let file = std::fs::File::create(&path).unwrap();
    assert_says("empty");
    file.set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_says("not a picture");
    std::io::Write::write_all(&mut &file, &jpegs()[0]).unwrap();
    assert_says("too large");
}

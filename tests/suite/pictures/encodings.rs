//! Formats, depths, transparency, profiles and orientation.

use image::codecs::{gif::GifEncoder, jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::metadata::{Cicp, Orientation};
use image::{Frame, GrayImage, ImageBuffer, ImageEncoder, Rgba, RgbaImage};
use moxcms::ColorProfile;
use tantivy_likeness::Descriptor;

use super::*;

/// The image as JPEG, PNG and WebP, each with this EXIF block and profile.
fn tagged(image: &RgbImage, exif: &[u8], icc: &[u8]) -> [Vec<u8>; 3] {
    fn write(mut encoder: impl ImageEncoder, image: &RgbImage, exif: &[u8], icc: &[u8]) {
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        encoder.set_icc_profile(icc.to_vec()).unwrap();
        image.write_with_encoder(encoder).unwrap();
    }
    let mut files = [const { Vec::new() }; 3];
    write(
        JpegEncoder::new_with_quality(&mut files[0], 95),
        image,
        exif,
        icc,
    );
    write(PngEncoder::new(&mut files[1]), image, exif, icc);
    write(WebPEncoder::new_lossless(&mut files[2]), image, exif, icc);
    files
}

#[test]
fn lossless_formats_give_back_their_pixels_whatever_the_name() {
    let (image, folder) = (scene(37, 23), tempfile::tempdir().unwrap());
    for format in [
        ImageFormat::Png,
        ImageFormat::WebP,
        ImageFormat::Tiff,
        ImageFormat::Bmp,
        ImageFormat::Ico,
    ] {
        let path = folder.path().join("misnamed.JPG");
        std::fs::write(&path, encode(image.clone(), format)).unwrap();
        assert_eq!(pixels(&Picture::open(&path).unwrap()), image, "{format:?}");
    }
}

#[test]
fn deep_samples_are_rounded_to_bytes() {
    let image = DynamicImage::from(scene(37, 23));
    for bytes in [
        encode(image.to_rgb16(), ImageFormat::Png),
        encode(image.to_rgba16(), ImageFormat::Tiff),
        encode(image.to_rgb32f(), ImageFormat::Tiff),
    ] {
        assert_eq!(decode(&bytes), image.to_rgb8());
    }
    assert_eq!(
        pixels(&DynamicImage::from(image.to_rgba32f()).try_into().unwrap()),
        image.to_rgb8()
    );
}

#[test]
fn transparency_lies_over_white() {
    let image =
        RgbaImage::from_raw(3, 1, vec![9, 200, 9, 0, 0, 100, 255, 51, 1, 2, 3, 255]).unwrap();
    let expected = [255, 255, 255, 204, 224, 255, 1, 2, 3];
    for format in [
        ImageFormat::Png,
        ImageFormat::WebP,
        ImageFormat::Tiff,
        ImageFormat::Bmp,
    ] {
        assert_eq!(
            *decode(&encode(image.clone(), format)),
            expected,
            "{format:?}"
        );
    }
    assert_eq!(
        *pixels(&DynamicImage::from(image).try_into().unwrap()),
        expected
    );
}

#[test]
fn a_bmp_whose_alpha_was_never_filled_in_is_opaque() {
    let image = RgbaImage::from_pixel(1, 1, Rgba([10, 20, 30, 0]));
    assert_eq!(*decode(&encode(image, ImageFormat::Bmp)), [10, 20, 30]);
}

#[test]
fn an_animation_is_its_first_frame() {
    let mut gif = Vec::new();
    let frames = [[255, 0, 0, 255], [0, 0, 255, 255]]
        .map(|color| Frame::new(RgbaImage::from_pixel(1, 1, Rgba(color))));
    GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    assert_eq!(*decode(&gif), [255, 0, 0]);
}

#[test]
fn orientation_is_applied() {
    let stored = scene(48, 32);
    for orientation in 1..=8 {
        let mut upright = DynamicImage::from(stored.clone());
        upright.apply_orientation(Orientation::from_exif(orientation).unwrap());
        let labelled = [&b"Exif\0\0"[..], &exif(orientation)].concat();
        let [_, _, labelled_webp] = tagged(&stored, &labelled, &[]);
        for file in tagged(&stored, &exif(orientation), &[])
            .into_iter()
            .chain([labelled_webp])
        {
            assert!(
                difference(&decode(&file), &upright.to_rgb8()) < 2.0,
                "{orientation}"
            );
        }
    }
}

#[test]
fn a_profile_that_swaps_red_and_blue_is_applied() {
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    std::mem::swap(&mut profile.red_colorant, &mut profile.blue_colorant);
    let (stored, mut seen) = (scene(48, 32), scene(48, 32));
    seen.pixels_mut().for_each(|pixel| pixel.0.reverse());
    for file in tagged(&stored, &exif(1), &profile.encode().unwrap()) {
        assert!(difference(&decode(&file), &seen) < 2.0);
    }
}

#[test]
fn an_srgb_or_a_damaged_profile_changes_nothing() {
    let image = scene(48, 32);
    for icc in [ColorProfile::new_srgb().encode().unwrap(), vec![7; 300]] {
        assert_eq!(decode(&tagged(&image, &exif(1), &icc)[1]), image);
    }
}

#[test]
fn linear_light_is_encoded_before_it_is_rounded() {
    // By the sRGB formula, 0.1% of white is 3.3 and 50% is 187.5.
    let icc = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let png = |image: DynamicImage| {
        let mut bytes = Vec::new();
        let mut encoder = PngEncoder::new(&mut bytes);
        encoder.set_icc_profile(icc.clone()).unwrap();
        image.write_with_encoder(encoder).unwrap();
        decode(&bytes).get_pixel(0, 0).0
    };
    assert_eq!(
        png(GrayImage::from_pixel(1, 1, [128].into()).into()),
        [188; 3]
    );
    assert_eq!(
        png(DynamicImage::ImageLuma16(ImageBuffer::from_pixel(
            1,
            1,
            [66].into()
        ))),
        [3; 3]
    );

    let mut image = RgbImage::from_pixel(1, 1, Rgb([128; 3]));
    image.set_color_space(Cicp::SRGB_LINEAR).unwrap();
    assert_eq!(
        *pixels(&DynamicImage::from(image).try_into().unwrap()),
        [188; 3]
    );
}

#[test]
fn formats_that_cannot_be_read_are_named() {
    assert_eq!(refused_as(b"II*\0\x10\0\0\0CR\x02\0"), "camera RAW");
    assert_eq!(
        refused_as(b"\0\0\0\x18ftypcrx \0\0\0\x01crx isom"),
        "camera RAW"
    );
    assert_eq!(refused_as(b"\xFF\x0A\0\0"), "JPEG XL");
    #[cfg(not(feature = "heif"))]
    assert_eq!(refused_as(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"), "HEIC");
    for other in [
        &b"BMW service notes, March and April"[..],
        b"\0\0\0\x18ftypisom\0\0\0\0isommp42",
    ] {
        assert!(matches!(
            Picture::from_bytes(other).unwrap_err().kind(),
            PictureErrorKind::NotAPicture
        ));
    }
}

/// Both hold the same coefficients, and most scans of the progressive one are passed over.
#[test]
fn a_large_progressive_jpeg_gives_the_pixels_of_a_baseline_one() {
    use libjpeg_turbo_rs::{PixelFormat, Subsampling, compress, compress_progressive};
    let pixels = scene(3300, 2200);
    for subsampling in [Subsampling::S420, Subsampling::S422, Subsampling::S444] {
        let [baseline, progressive] = [compress, compress_progressive].map(|compress| {
            compress(&pixels, 3300, 2200, PixelFormat::Rgb, 80, subsampling).unwrap()
        });
        let describe = |file: &[u8]| {
            Descriptor::standard()
                .describe(&Picture::from_bytes(file).unwrap())
                .unwrap()
        };
        assert!(
            describe(&baseline) == describe(&progressive),
            "{subsampling:?}"
        );
        assert!(Picture::from_bytes(&progressive[..progressive.len() * 9 / 10]).is_err());
    }
}

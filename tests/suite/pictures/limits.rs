//! Limits that the caller sets, and pictures that are larger than the memory.

use tantivy_likeness::picture::{Limits, PictureFile, READY_AREA};

use super::*;

/// A black PNG with a bit a pixel, which is tiny however many pixels it has.
fn black_png(width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_depth(png::BitDepth::One);
    let rows = vec![0; (width.div_ceil(8) * height) as usize];
    (encoder.write_header().unwrap().write_image_data(&rows)).unwrap();
    file
}

fn unit_of(refusal: Result<Picture, tantivy_likeness::picture::PictureError>) -> &'static str {
    match refusal.unwrap_err().kind() {
        PictureErrorKind::TooLarge { unit, .. } => unit,
        other => panic!("{other}"),
    }
}

#[test]
fn each_limit_holds_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("upload");
    for file in damage::files() {
        let (area, length) = (decode(&file).len() as u64 / 3, file.len() as u64);
        std::fs::write(&path, &file).unwrap();
        let exact = Limits::default().max_pixels(area).max_file_bytes(length);
        let opened = Picture::open_within(&path, &exact.clone().shared_memory(1)).unwrap();
        assert_eq!(pixels(&opened), decode(&file));
        for (limits, unit) in [
            (exact.clone().max_pixels(area - 1), "pixels"),
            (exact.clone().max_file_bytes(length - 1), "bytes"),
            (exact.max_memory(3 * area), "bytes of memory to decode"),
        ] {
            assert_eq!(unit_of(Picture::open_within(&path, &limits)), unit);
            assert_eq!(unit_of(Picture::from_bytes_within(&*file, &limits)), unit);
        }
    }
}

#[test]
fn a_picture_keeps_its_limits_for_a_crop() {
    let jpeg = encode(scene(1600, 1200), ImageFormat::Jpeg);
    let file = PictureFile::from_bytes(jpeg, &Limits::default().max_memory(4 << 20));
    let picture = file.decode(None, READY_AREA).unwrap();
    assert_eq!(
        unit_of(picture.crop(0, 0, 90, 90)),
        "bytes of memory to decode"
    );
}

#[test]
fn png_and_tiff_need_less_memory_than_their_pixels() {
    let (width, height) = (4000, 4000);
    let bilevel: tiff_kinds::Tags = &[(258, &[1]), (262, &[1])];
    let tiff = tiff_kinds::tiff(width, height, bilevel, &vec![0; 500 * 4000]);
    for file in [black_png(width, height), tiff] {
        let picture = Picture::from_bytes_within(file, &Limits::default().max_memory(16 << 20));
        assert_eq!(
            *picture.unwrap().resized(2, 2).unwrap().into_owned(),
            [0; 12]
        );
    }
}

#[test]
#[cfg(all(target_os = "linux", feature = "cli"))]
fn a_picture_that_the_system_has_no_memory_for_stops_no_run() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, file: &[u8]| std::fs::write(folder.path().join(name), file).unwrap();
    write("rows.png", &black_png(16_000, 9_000));
    let mut gif = encode(scene(8, 8), ImageFormat::Gif);
    gif[6..10].fill(0x40);
    gif.resize(70_000, 0);
    write("canvas.gif", &gif);
    let script = r#"ulimit -d 400000 && exec "$0" index . --index .index --threads 2"#;
    let run = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_likeness")])
        .current_dir(&folder)
        .output()
        .unwrap();
    let said = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
    assert!(run.status.success(), "{said}");
    assert!(
        said.contains("canvas.gif") && said.contains("not enough memory"),
        "{said}"
    );
    assert!(!said.contains("rows.png"), "{said}");
}

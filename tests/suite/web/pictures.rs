//! Thumbnails and previews.

use std::fs::{self, File};

use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, RgbImage};

use super::api::assert_fault;
use super::site::{Album, json, text};

#[test]
fn pictures_are_upright_reduced_and_bare() {
    let album = Album::painted(1);
    // Red on the left as stored, so red on top after the quarter turn of orientation 6.
    let color = |x, _| {
        if x < 900 {
            [255, 0, 0].into()
        } else {
            [0, 0, 255].into()
        }
    };
    let mut encoder = JpegEncoder::new(File::create(album.path("photos/turned.jpg")).unwrap());
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder
        .encode_image(&RgbImage::from_fn(1800, 1200, color))
        .unwrap();
    drop(encoder);
    album.run(&["index"]);

    let site = album.serve();
    let photo = &site.hits("where=name:turned")[0];
    for (size, height) in [("thumbnail", 380), ("preview", 1152)] {
        let path = format!("api/photos/{}/{size}", text(&photo["id"]));
        let response = site.get(&format!("{path}?content={}", text(&photo["content"])));
        let image = image::load_from_memory(response.body())
            .unwrap()
            .into_rgb8();
        assert_eq!(image.dimensions(), (height * 2 / 3, height));
        assert!(image[(9, 9)][0] > 240 && image[(9, height - 9)][2] > 240);
        assert!(!response.body().windows(4).any(|bytes| bytes == b"Exif"));

        let keeping = response.headers()["cache-control"].to_str().unwrap();
        assert!(keeping.contains("immutable") && keeping.contains("private"));
        let stale = site.get(&format!("{path}?content=0000000000000001"));
        assert_eq!(stale.headers()["cache-control"], "no-store");
    }
}

#[test]
fn an_unplugged_drive_is_searched_and_marked() {
    let album = Album::painted(3);
    let site = album.serve();
    let all = site.hits("");
    let [seen, unseen] = [0, 1].map(|n| format!("api/photos/{}", text(&all[n]["id"])));
    let thumbnail = |photo| site.get(&format!("{photo}/thumbnail"));
    let first = thumbnail(&seen);

    fs::rename(album.path("photos"), album.path("away")).unwrap();
    let hits = site.hits(&format!("photo={}", text(&all[0]["id"])));
    assert_eq!(hits.iter().filter(|hit| hit["missing"] == true).count(), 2);
    assert_eq!(json(&site.get(&seen))["missing"], true);
    assert_fault(&thumbnail(&unseen), 404, "unplugged");
    assert_eq!(thumbnail(&seen).body(), first.body(), "it is cached");

    fs::rename(album.path("away"), album.path("photos")).unwrap();
    assert_eq!(json(&site.get(&seen))["missing"], false);
    assert_eq!(thumbnail(&unseen).status(), 200);
}

#[test]
fn a_picture_that_takes_an_indexed_path_is_not_served() {
    let album = Album::painted(1);
    let site = album.serve();
    let photo = &site.hits("")[0];
    let path = format!("api/photos/{}/preview", text(&photo["id"]));
    RgbImage::new(30, 20).save(text(&photo["path"])).unwrap();
    assert_fault(&site.get(&path), 409, "has changed");
    let part = format!("api/search?photo={}&crop=0,0,9,9", text(&photo["id"]));
    assert_fault(&site.get(&part), 409, "has changed");

    album.run(&["index"]);
    assert_eq!(
        image::load_from_memory(site.get(&path).body())
            .unwrap()
            .width(),
        30
    );
}

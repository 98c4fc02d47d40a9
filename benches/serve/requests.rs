//! The time of each request that the page makes, on small and large inputs.

use std::fs;
use std::time::Instant;

use image::codecs::jpeg::JpegEncoder;
use image::imageops::{FilterType, resize};
use tantivy_likeness::Picture;
use tantivy_likeness::library::Library;

use crate::paint;
use crate::site::{Album, text};

const RUNS: usize = 9;
const SCENES: usize = 1000;

type Column = Vec<(&'static str, f64)>;

pub fn run(sizes: &[usize]) {
    let searches = sizes.iter().map(|&n| (format!("{n} photos"), searches(n)));
    print(&Vec::from_iter(searches));
    print(&[(384, 256), (4242, 2828)].map(|(x, y)| (format!("{x}×{y}"), pictures(x, y))));
}

fn print(columns: &[(String, Column)]) {
    let heads = Vec::from_iter(columns.iter().map(|(head, _)| &**head));
    println!("| Median, ms | {} |", heads.join(" | "));
    println!("|---|{}", "--:|".repeat(columns.len()));
    for (row, (name, _)) in columns[0].1.iter().enumerate() {
        let times = columns
            .iter()
            .map(|(_, rows)| format!("{:.1}", rows[row].1));
        println!("| {name} | {} |", Vec::from_iter(times).join(" | "));
    }
    println!();
}

fn median(request: impl Fn(usize) -> ureq::http::Response<Vec<u8>>) -> f64 {
    let mut times: [f64; RUNS] = std::array::from_fn(|run| {
        let start = Instant::now();
        assert_eq!(request(run).status(), 200);
        start.elapsed().as_secs_f64() * 1e3
    });
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}

/// The photos are the same scenes over and over, with no files behind them.
fn searches(photos: usize) -> Column {
    let album = Album::painted(RUNS);
    let library = Library::open(album.path("index")).unwrap();
    let scenes = Vec::from_iter((0..SCENES).map(paint::scene).map(|scene| {
        let picture = Picture::try_from(image::DynamicImage::from(scene.image)).unwrap();
        let keywords = Vec::from_iter(scene.keywords.into_iter().map(String::from));
        (keywords, library.field().describe(&picture).unwrap())
    }));
    let copies = (RUNS..photos).zip(scenes.into_iter().cycle());
    let path = |number| album.path(format!("copies/{}/{number}.jpg", number / SCENES));
    let copies = copies.map(|(number, (keywords, signature))| (path(number), keywords, signature));
    library.fill(copies).unwrap();

    let site = album.serve();
    let examples = site.hits("in=photos");
    let id = |run: usize| text(&examples[run % RUNS]["id"]);
    let requests = [
        ("Look for a new commit", "index"),
        ("Browse", "search?top=60"),
        ("Browse, page 16", "search?top=60&offset=900"),
        ("Browse under a filter", "search?top=60&where=sea"),
        ("Count keywords", "keywords?top=50"),
        ("Count under a filter", "keywords?top=50&where=sea"),
        ("Search", "search?top=60&photo=$1"),
        ("Search, page 16", "search?top=60&offset=900&photo=$1"),
        (
            "Search with two marks",
            "search?top=60&photo=$1&like=$2&unlike=$3",
        ),
        ("Search with fusion", "search?top=60&photo=$1&fuse=true"),
        ("Open a hit", "photos/$2/explanation?photo=$1"),
    ];
    let time = |path: &str| {
        median(|run| {
            let path = path.replace("$1", id(run)).replace("$2", id(run + 1));
            site.get(&format!("api/{}", path.replace("$3", id(run + 2))))
        })
    };
    requests.map(|(name, path)| (name, time(path))).into()
}

/// The JPEGs have grain, which makes the large ones as heavy as a camera's.
fn pictures(width: u32, height: u32) -> Column {
    let album = Album::painted(1);
    let mut random = fastrand::Rng::with_seed(0);
    let files: [_; RUNS] = std::array::from_fn(|run| {
        let mut image = resize(&paint::scene(run).image, width, height, FilterType::Nearest);
        for pixel in image.pixels_mut() {
            let grain = random.i8(-9..=9);
            pixel.0 = pixel.0.map(|value| value.saturating_add_signed(grain));
        }
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, 88)
            .encode_image(&image)
            .unwrap();
        fs::write(album.path(format!("photos/camera-{run}.jpg")), &jpeg).unwrap();
        jpeg
    });
    album.run(&["index"]);
    println!(
        "A {width}×{height} file has {} kB.\n",
        files[0].len() / 1000
    );

    let site = album.serve();
    let photos = site.hits("where=name:camera");
    let get = |path: &str| median(|run| site.get(&path.replace("$1", text(&photos[run]["id"]))));
    let post = |path: &str| median(|run| site.post(path, &files[run]));
    let crop = format!("api/search?photo=$1&crop=9,9,{},{}", width / 3, height / 3);
    vec![
        ("Thumbnail", get("api/photos/$1/thumbnail")),
        ("Thumbnail, cached", get("api/photos/$1/thumbnail")),
        ("Preview", get("api/photos/$1/preview")),
        ("Search for a part", get(&crop)),
        ("The same part again", get(&crop)),
        ("Upload", post("api/describe?jpeg=thumbnail")),
    ]
}

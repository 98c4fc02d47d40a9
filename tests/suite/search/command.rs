//! `likeness search`, on painted pictures.

use std::path::Path;
use std::process::Output;
use std::sync::LazyLock;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

use crate::paint;

/// A gallery in `photos`, a copy of its first sunset in `copies`, and their index.
static HOME: LazyLock<&Path> = LazyLock::new(|| {
    let home = Path::new(concat!(env!("CARGO_TARGET_TMPDIR"), "/search"));
    let _ = std::fs::remove_dir_all(home);
    paint::gallery(&home.join("photos"), 40);
    std::fs::create_dir(home.join("copies")).unwrap();
    std::fs::copy(home.join(SUNSET), home.join("copies/twin.png")).unwrap();
    let index = likeness(home, "index photos copies --metadata photos/keywords.csv");
    assert!(index.status.success(), "{index:?}");
    home
});

const SUNSET: &str = "photos/sunset-000.png";

/// Arguments are separated by spaces, and `~` stands for a space inside one.
fn likeness(home: &Path, arguments: &str) -> Output {
    let arguments = arguments.split(' ').map(|word| word.replace('~', " "));
    let mut command = cargo_bin_cmd!("likeness");
    command.current_dir(home).args(arguments);
    command
        .args(["--index", "index", "--json"])
        .output()
        .unwrap()
}

fn search(arguments: &str) -> Vec<Value> {
    let output = likeness(&HOME, format!("search {arguments}").trim());
    assert!(output.status.success(), "{output:?}");
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    lines.map(Result::unwrap).collect()
}

fn names(arguments: &str) -> Vec<String> {
    let name = |hit: &Value| {
        let path = Path::new(hit["path"].as_str().unwrap());
        assert!(path.is_absolute());
        path.file_stem().unwrap().to_str().unwrap().to_owned()
    };
    search(arguments).iter().map(name).collect()
}

#[track_caller]
fn assert_all(names: &[String], count: usize, kind: &str) {
    assert_eq!(names.len(), count, "{names:?}");
    assert!(names.iter().all(|name| name.starts_with(kind)), "{names:?}");
}

#[test]
fn a_picture_finds_itself_and_then_its_kind() {
    for flags in [
        "",
        " --fuse",
        " --choquet",
        " --densities paper",
        " --approximate",
    ] {
        let hits = search(&format!("photos/forest-002.png --top 3{flags}"));
        assert_eq!(hits[0]["score"], 1.0);
        assert_all(
            &names(&format!("photos/forest-002.png --top 3{flags}")),
            3,
            "forest",
        );
    }
}

#[test]
fn filters_and_folders_apply_before_the_cut() {
    assert_all(
        &names(&format!("{SUNSET} --top 5 --where sea~AND~NOT~sunset")),
        5,
        "beach",
    );
    assert_eq!(names("photos/city-004.png --top 1 --in copies"), ["twin"]);
}

#[test]
fn more_like_and_best_per_leave_out_the_photo_and_its_copy() {
    assert_eq!(names(&format!("--more-like {SUNSET} --top 1")), ["twin"]);
    let all = |flags| names(&format!("{SUNSET} --top 1000000000{flags}")).len();
    assert_eq!((all(""), all(" --best-per content")), (41, 40));
    assert_eq!(all(" --min-score 1"), 2);
}

#[test]
fn pages_join_up_with_and_without_an_example() {
    for query in [SUNSET, "--where *", "--text sea~boat"] {
        let page = |number| names(&format!("{query} --top 6 --offset {}", number * 6));
        let all = names(&format!("{query} --top 1000000000"));
        assert!(all.len() >= 10);
        assert_eq!(Vec::from_iter((0..8).flat_map(page)), all);
        assert_eq!(names(&format!("{query} --top 0")), [""; 0]);
    }
    assert!(names("--in photos").is_sorted());
}

#[test]
fn marks_work_with_no_first_example() {
    assert_all(
        &names("--like photos/city-004.png --like photos/city-012.png --top 4"),
        4,
        "city",
    );
    let unlike = names("--unlike photos/city-004.png --top 41");
    assert_eq!(unlike[40], "city-004");
}

#[test]
fn a_crop_is_searched_as_a_picture_of_its_own() {
    let part = image::imageops::crop_imm(&paint::scene(5).image, 40, 130, 200, 120).to_image();
    part.save(HOME.join("part.png")).unwrap();
    let hits = search("photos/meadow-005.png --crop 40,130,200,120");
    assert_eq!(hits, search("part.png"));
}

#[test]
fn words_rank_as_well_as_filter_and_the_explanation_adds_up() {
    let query = format!("{SUNSET} --text sea~snow --explain");
    assert_all(
        &names(&format!("{query} --top 5 --text-weight 1")),
        5,
        "mountains",
    );
    assert_all(
        &names(&format!("{query} --top 3 --text-weight 0")),
        3,
        "sunset",
    );
    for hit in search(&query) {
        let why = &hit["explanation"];
        let shares = why["matches"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| &found["share"]);
        let sum: f64 = shares
            .chain([&why["text_share"]])
            .filter_map(Value::as_f64)
            .sum();
        assert!((sum - hit["score"].as_f64().unwrap()).abs() < 1e-5);
    }
}

#[test]
fn mistakes_get_a_message_that_names_them() {
    for (arguments, cause) in [
        ("missing.png", "missing.png"),
        ("photos/keywords.csv", "keywords.csv"),
        ("--more-like missing.png", "missing.png"),
        ("--crop 0,0,9,9", "needs an example"),
        ("--text sea --fuse", "needs an example"),
        ("--where colour:red", "colour"),
        ("IMAGE --crop 380,0,9,9", "384"),
        ("IMAGE --crop -1,0,9,9", "whole numbers"),
        ("IMAGE --densities shape=0.5", "no source `shape`"),
        ("IMAGE --densities color=2", "between 0 and 1"),
        (
            "IMAGE --measure color=0.5,energy=0.2,color+energy=0.4",
            "not monotone",
        ),
        ("IMAGE --weights -1", "weight"),
        ("IMAGE --weights NaN", "weight"),
        ("IMAGE --text sea --text-weight -1", "between 0 and 1"),
        ("IMAGE --min-score NaN", "must be a number"),
        ("IMAGE --approximate=2", "recall"),
        ("IMAGE --best-per size", "cannot group by `size`"),
    ] {
        let output = likeness(
            &HOME,
            &format!("search {}", arguments.replace("IMAGE", SUNSET)),
        );
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && output.stdout.is_empty(),
            "{arguments}"
        );
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

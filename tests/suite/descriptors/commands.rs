//! `eval`, `fit` and `regions`.

use std::fs;
use std::path::Path;

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use image::RgbImage;
use serde_json::Value;
use tantivy_likeness::eval::{EvalError, Evaluation, LabelledPhotos, Report, Scorer};
use tantivy_likeness::{Descriptor, Signature};
use tempfile::{TempDir, tempdir};

use crate::paint;

fn likeness(home: impl AsRef<Path>, arguments: &str) -> Assert {
    let mut command = cargo_bin_cmd!("likeness");
    command.current_dir(home).env("LIKENESS_INDEX", "index");
    command.args(arguments.split(' ')).assert()
}

fn says(run: Assert, words: &str) {
    let said = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(said.contains(words), "{said}");
}

/// Three shades each of red and blue, under `set`.
fn two_classes() -> TempDir {
    let home = tempdir().unwrap();
    for (class, channel) in [("red", 0), ("blue", 2)] {
        let folder = home.path().join("set").join(class);
        fs::create_dir_all(&folder).unwrap();
        for shade in [180, 200, 220] {
            let mut color = [20; 3];
            color[channel] = shade;
            RgbImage::from_pixel(8, 8, color.into())
                .save(folder.join(format!("{shade}.png")))
                .unwrap();
        }
    }
    home
}

#[test]
fn eval_counts_photos_alone_and_names_what_it_skips() {
    let home = two_classes();
    let red = home.path().join("set/red");
    fs::write(red.join("broken.jpg"), "no picture").unwrap();
    fs::create_dir(red.join("@eaDir")).unwrap();
    fs::copy(red.join("200.png"), red.join("@eaDir/thumbnail.png")).unwrap();
    // Each query has two classmates, which come first.
    for (flags, precision) in [
        ("--cutoff 2", 1.0),
        ("--cutoff 4", 0.5),
        ("--cutoff 4 --with-self", 0.75),
    ] {
        let run = likeness(&home, &format!("eval set --json {flags}")).success();
        let report: Report = serde_json::from_slice(&run.get_output().stdout).unwrap();
        assert_eq!((report.pictures, report.overall.precision), (6, precision));
        assert_eq!(
            (
                report.overall.mean_average_precision,
                report.overall.ns_score
            ),
            (1.0, 3.0)
        );
        says(run, "broken.jpg");
    }
    likeness(&home, "eval set --edits --feedback --fuse --cutoff 1").success();
    says(
        likeness(&home, "eval set/blue").failure(),
        "a folder of pictures for each class",
    );
    says(likeness(&home, "eval nowhere").failure(), "nowhere");
}

#[test]
fn any_function_of_two_signatures_can_be_measured() {
    let home = two_classes();
    let photos =
        LabelledPhotos::read(home.path().join("set"), &Descriptor::classic(), &|_| ()).unwrap();
    let backwards = Scorer::function(|a: &Signature, b: &Signature| -super::score(a, b));
    let mut evaluation = Evaluation::default();
    let report = evaluation.run(&photos, &backwards, &|_| ()).unwrap();
    // The two classmates come last of five.
    assert!((report.overall.mean_average_precision - (1.0 / 4.0 + 2.0 / 5.0) / 2.0).abs() < 1e-9);
    evaluation.feedback = true;
    let refusal = evaluation.run(&photos, &backwards, &|_| ());
    assert!(matches!(refusal, Err(EvalError::FeedbackNeedsQuery)));
}

#[test]
#[ignore = "solving a fit is slow without optimisation"]
fn a_fitted_projection_travels_in_the_index() {
    let home = tempdir().unwrap();
    paint::gallery(&home.path().join("photos"), 50);
    likeness(&home, "fit photos --output own.json").success();
    says(
        likeness(&home, "fit photos --output own.json").failure(),
        "it exists",
    );
    let own: Descriptor =
        serde_json::from_slice(&fs::read(home.path().join("own.json")).unwrap()).unwrap();
    assert_ne!(own, Descriptor::standard());

    likeness(&home, "index photos --descriptor own.json").success();
    fs::remove_file(home.path().join("own.json")).unwrap();
    paint::scene(1)
        .image
        .save(home.path().join("query.bmp"))
        .unwrap();
    let run = likeness(&home, "search query.bmp --top 1 --json").success();
    let hit: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert!(
        hit["path"].as_str().unwrap().ends_with("beach-001.png") && hit["score"] == 1.0,
        "{hit}"
    );
}

#[test]
fn fit_refuses_too_few_pictures_and_a_damaged_projection_is_named() {
    let home = two_classes();
    says(
        likeness(&home, "fit set --output own.json").failure(),
        "at least 50",
    );
    says(
        likeness(&home, "fit set --output no/own.json").failure(),
        "its folder",
    );
    fs::write(
        home.path().join("cut.json"),
        r#"{"name": "standard", "projection": "AAAA"}"#,
    )
    .unwrap();
    says(
        likeness(&home, "eval set --descriptor cut.json").failure(),
        "`projection`",
    );
}

#[test]
fn regions_replaces_its_own_drawing_and_never_a_photo() {
    let home = tempdir().unwrap();
    let photo = home.path().join("photo.png");
    paint::scene(1).image.save(&photo).unwrap();
    let before = fs::read(&photo).unwrap();
    for descriptor in ["standard", "classic"] {
        let command =
            format!("regions photo.png --output drawn.png --json --descriptor {descriptor}");
        let run = likeness(&home, &command).success();
        let lines =
            serde_json::Deserializer::from_slice(&run.get_output().stdout).into_iter::<Value>();
        let total: f64 = lines
            .map(|line| line.unwrap()["size"].as_f64().unwrap())
            .sum();
        assert!((total - 1.0).abs() < 1e-4);
        assert_eq!(
            image::image_dimensions(home.path().join("drawn.png")).unwrap(),
            (768, 512)
        );
    }
    says(
        likeness(&home, "regions photo.png --output photo.png").failure(),
        "it exists",
    );
    assert_eq!(fs::read(&photo).unwrap(), before);
}

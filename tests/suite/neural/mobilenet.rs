//! `mobilenet` with its real weights.

use std::fs;

use serde_json::json;
use tantivy_likeness::eval::{Edit, Evaluation, LabelledPhotos, Scorer};
use tantivy_likeness::{Descriptor, ImageQuery, Metric, Picture, Region};

use super::export;

#[test]
fn a_signature_has_512_bytes_of_regions() {
    let descriptor = Descriptor::mobilenet();
    let length = |descriptor: Descriptor| {
        let region = Region::whole(vec![1.0; descriptor.metric().dimensions()]);
        descriptor.signature(&[region]).unwrap().to_bytes().len()
    };
    // The least signature has 8 codes, 8 bytes of limits and a place of 12.
    let overhead = length(Descriptor::vectors(
        "least",
        Metric::cosine(8, 1.0).unwrap(),
    )) - 28;
    assert_eq!(length(descriptor) - overhead, 512);
}

#[test]
fn other_bytes_are_refused() {
    let error = Descriptor::mobilenet_from_bytes(b"abc")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("model.safetensors: their SHA-256 is ba7816bf"),
        "{error}"
    );
}

#[test]
#[ignore = "needs LIKENESS_EXPORTS, and downloads the model"]
fn every_source_of_the_weights_describes_any_shape_alike() {
    let weights = export("model.safetensors");
    let from_bytes = Descriptor::mobilenet_from_bytes(&fs::read(&weights).unwrap()).unwrap();
    let from_path =
        |path| serde_json::from_value(json!({"name": "mobilenet", "weights": path})).unwrap();
    let others: [Descriptor; 3] = [
        Descriptor::mobilenet(),
        from_path(weights),
        from_path(export("")),
    ];
    for (width, height, value) in [(1, 1, 0), (5000, 1, 255), (1, 5000, 90), (200, 300, 128)] {
        let picture =
            Picture::from_rgb(width, height, vec![value; (width * height * 3) as usize]).unwrap();
        let signature = from_bytes.describe(&picture).unwrap();
        assert_eq!(ImageQuery::new(&signature).score(&signature).unwrap(), 1.0);
        for other in &others {
            assert_eq!(other.describe(&picture).unwrap(), signature);
        }
    }
}

#[test]
#[ignore = "needs LIKENESS_DATA, and downloads the model"]
fn corel_classes_and_crops_are_found() {
    let descriptor = Descriptor::mobilenet().without_global_features();
    let photos =
        LabelledPhotos::read(crate::data().join("corel-1000"), &descriptor, &|_| ()).unwrap();
    let report = Evaluation::default()
        .run(&photos, &Scorer::default(), &|_| ())
        .unwrap();
    assert!(
        report.overall.precision >= 0.955,
        "{}",
        report.overall.precision
    );

    let found = (0..)
        .zip(photos.iter().step_by(5))
        .filter(|&(seed, (path, _, source))| {
            let crop = Edit::QuarterCrop
                .apply(&Picture::open(path).unwrap(), seed)
                .unwrap();
            let query = ImageQuery::new(&descriptor.describe(&crop).unwrap());
            let own = query.score(source).unwrap();
            photos
                .iter()
                .all(|(_, _, other)| query.score(other).unwrap() <= own)
        });
    let share = found.count() as f32 / 200.0;
    assert!(share >= 0.9, "{share}");
}

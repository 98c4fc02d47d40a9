//! All that is learned comes from the training photos, and can be learned again.

use tantivy_likeness::eval::{LabelledPhotos, fit_standard};
use tantivy_likeness::{Descriptor, Fusion, FuzzyMeasure, ImageQuery, Signature, Source};

use super::{picture, score};
use crate::paint::scene;

fn training(descriptor: &Descriptor) -> Vec<Signature> {
    let photos = LabelledPhotos::read(crate::data().join("training"), descriptor, &|_| ()).unwrap();
    photos
        .iter()
        .map(|(_, _, signature)| signature.clone())
        .collect()
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn the_built_in_projection_is_that_of_the_training_photos() {
    let refitted = fit_standard(crate::data().join("training"), &|_| ()).unwrap();
    let built_in = Descriptor::standard();
    for number in 0..8 {
        let [one, other] = [&refitted, &built_in].map(|descriptor| {
            let found = descriptor.segment(&picture(scene(number).image)).unwrap();
            built_in.signature(&found.regions).unwrap()
        });
        assert!(score(&one, &other) >= 0.99);
    }
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn the_dimensions_of_classic_are_standardised_on_the_training_photos() {
    let signatures = training(&Descriptor::classic());
    let regions = Vec::from_iter(signatures.iter().flat_map(Signature::regions));
    let subbands = [2.0, 1.0, 1.0, 1.0, 0.05, 0.05, 0.05, 0.002, 0.002, 0.002];
    let shares = [1.0 / 9.0; 9]
        .into_iter()
        .chain(subbands.map(|weight: f32| weight / 5.156));
    for (dimension, share) in shares.enumerate() {
        let values = regions
            .iter()
            .map(|region| region.vector[dimension] / share.sqrt());
        let values = ndarray::Array1::from_iter(values);
        let (mean, spread) = (values.mean().unwrap(), values.std(0.0));
        assert!(
            mean.abs() < 0.05 && (spread - 1.0).abs() < 0.05,
            "{dimension}: {mean} ± {spread}"
        );
    }
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn the_global_scales_are_those_of_the_training_photos() {
    let signatures = training(&Descriptor::standard());
    for (source, expected) in [
        (Source::Homogram, 10.0),
        (Source::Color, 3.0),
        (Source::Energy, 8.0),
    ] {
        let alone = Fusion::sugeno(FuzzyMeasure::from_densities(&[(source, 1.0)]).unwrap());
        let mut scores = Vec::new();
        for example in signatures.iter().step_by(6) {
            let query = ImageQuery::new(example).fused(alone.clone()).unwrap();
            scores.extend(signatures.iter().map(|image| query.score(image).unwrap()));
        }
        scores.sort_by(f32::total_cmp);
        let median = -scores[scores.len() / 2].ln();
        assert!((median / expected - 1.0).abs() < 0.02, "{source}: {median}");
    }
}

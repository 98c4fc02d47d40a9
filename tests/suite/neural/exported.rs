//! Real models that `export.py` wrote, against what PyTorch computes.

use std::collections::HashMap;
use std::fs;

use tantivy_likeness::describe::neural::OnnxSettings;
use tantivy_likeness::{Descriptor, Picture};

use super::export;

fn reference(model: &str, output: &str) -> Vec<f32> {
    let json = fs::read(export(&format!("{model}.reference.json"))).unwrap();
    let mut outputs: HashMap<String, Vec<f32>> = serde_json::from_slice(&json).unwrap();
    outputs.remove(output).unwrap()
}

/// Checks the number of regions, and the vector of the whole picture.
#[track_caller]
fn check(model: &str, output: Option<&str>, count: usize, expected: &[f32]) {
    let mut settings = OnnxSettings::new(export(&format!("{model}.onnx")));
    settings.output = output.map(str::to_owned);
    let picture = Picture::open(export(&format!("{model}.png"))).unwrap();
    let regions = Descriptor::try_from(settings)
        .unwrap()
        .segment(&picture)
        .unwrap()
        .regions;
    assert_eq!(
        (regions.len(), regions[count - 1].vector.len()),
        (count, expected.len())
    );
    for (ours, theirs) in regions[count - 1].vector.iter().zip(expected) {
        assert!((ours - theirs).abs() < 1e-3, "{ours} is not {theirs}");
    }
}

#[test]
#[ignore = "needs LIKENESS_EXPORTS"]
fn resnet18_gives_its_feature_map() {
    let map = reference("resnet18", "features");
    let means = Vec::from_iter(map.chunks(49).map(|plane| plane.iter().sum::<f32>() / 49.0));
    check("resnet18", None, 5, &means);
}

/// Its position embeddings pass through a cubic `Resize`.
#[test]
#[ignore = "needs LIKENESS_EXPORTS"]
fn dinov2_gives_its_tokens_or_its_embedding() {
    check(
        "dinov2",
        None,
        5,
        &reference("dinov2", "last_hidden_state")[..384],
    );
    check(
        "dinov2",
        Some("pooler_output"),
        1,
        &reference("dinov2", "pooler_output"),
    );
}

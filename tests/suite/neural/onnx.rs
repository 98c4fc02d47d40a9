//! What the `onnx` descriptor makes of each kind of model, and of bad ones.

use std::fs;

use rayon::prelude::*;
use serde_json::{Value, json};
use tantivy_likeness::describe::DescriptorError;
use tantivy_likeness::describe::neural::OnnxSettings;
use tantivy_likeness::{Descriptor, Picture, Region};
use tempfile::{TempDir, tempdir};

use super::tiny::{TINY, Tiny};

/// Red on the left third, and blue on the rest.
fn flag() -> Picture {
    let pixel = |at: usize| {
        if at % 48 < 16 {
            [255, 0, 0]
        } else {
            [0, 0, 255]
        }
    };
    Picture::from_rgb(48, 32, (0..48 * 32).flat_map(pixel).collect()).unwrap()
}

/// The descriptor of `model`, on plain colours from 0 to 1 unless `settings` say otherwise.
fn descriptor(model: Tiny, settings: Value) -> (Result<Descriptor, String>, TempDir) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("tiny.onnx");
    model.write(&path);
    let mut all = json!({"name": "onnx", "model": path, "mean": [0, 0, 0], "std": [1, 1, 1]});
    all.as_object_mut()
        .unwrap()
        .extend(settings.as_object().unwrap().clone());
    (
        serde_json::from_value(all).map_err(|error| error.to_string()),
        folder,
    )
}

fn regions(model: Tiny, settings: Value) -> Vec<Region> {
    descriptor(model, settings)
        .0
        .unwrap()
        .segment(&flag())
        .unwrap()
        .regions
}

#[track_caller]
fn assert_near(found: &[f32], expected: [f32; 3]) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(found, expected)| (found - expected).abs() < 1e-4);
    assert!(is_near && found.len() == 3, "{found:?} is not {expected:?}");
}

#[test]
fn every_form_of_map_gives_the_same_regions() {
    let expected = regions(TINY, json!({"regions": 3}));
    let [mut red, mut blue, whole] = <[Region; 3]>::try_from(expected.clone()).unwrap();
    if red.bounds.x > 0.0 {
        std::mem::swap(&mut red, &mut blue);
    }
    assert_near(
        &[red.size, blue.size, whole.size],
        [0.4 / 3.0, 0.8 / 3.0, 0.6],
    );
    assert_near(
        &[red.bounds.width, blue.bounds.x, blue.bounds.height],
        [1.0 / 3.0, 1.0 / 3.0, 1.0],
    );
    // The window covers 0.6 of the width, and gives 0.9 of the vector.
    let redness = 0.1 + 0.9 * (1.0 / 3.0) / 0.6;
    assert_near(&red.vector, [redness, 0.0, 1.0 - redness]);
    assert_near(&blue.vector, [0.0, 0.0, 1.0]);
    assert_near(&whole.vector, [1.0 / 3.0, 0.0, 2.0 / 3.0]);

    for output in ["map", "channels_last", "patches"] {
        for input in [[1, 3, 32, 48], [0, 32, 48, 3], [0, 3, 0, 0], [0; 4]] {
            let settings = json!({"regions": 3, "output": output, "size": [48, 32]});
            assert_eq!(
                regions(Tiny { input, ..TINY }, settings),
                expected,
                "{output} of {input:?}"
            );
        }
    }
}

#[test]
fn a_class_token_stands_for_the_whole_picture() {
    let found = regions(TINY, json!({"output": "tokens"}));
    assert_eq!(found[..4], regions(TINY, json!({}))[..4]);
    assert_near(&found[4].vector, [1.0, 0.0, 1.0]);
}

#[test]
fn one_embedding_is_one_region_under_the_given_normalisation() {
    for output in ["pooled", "embedding"] {
        let settings = json!({"output": output, "mean": [0, 0.5, 1], "std": [0.5, 0.25, 1]});
        let descriptor = descriptor(TINY, settings).0.unwrap();
        assert_eq!(descriptor.metric().max_regions(), 1);
        let found = descriptor.segment(&flag()).unwrap().regions;
        assert_near(&found[0].vector, [2.0 / 3.0, -2.0, -1.0 / 3.0]);
    }
}

#[test]
fn a_descriptor_is_its_models_content_and_settings_but_not_its_path() {
    let of = |model, settings| descriptor(model, settings).0.unwrap();
    let plain = of(TINY, json!({}));
    assert_eq!(
        plain,
        of(
            TINY,
            json!({"size": [48, 32], "output": "map", "regions": 5})
        )
    );
    assert_ne!(plain, of(Tiny { gain: 2.0, ..TINY }, json!({})));
    assert_ne!(plain, of(TINY, json!({"std": [0.5, 1, 1]})));

    let split = Tiny {
        external: Some("tiny.onnx.data"),
        ..TINY
    };
    assert_eq!(regions(split, json!({})), regions(TINY, json!({})));
    assert_ne!(
        of(split, json!({})),
        of(Tiny { gain: 2.0, ..split }, json!({}))
    );
}

#[test]
fn external_data_may_have_any_name() {
    for name in ["weights.pb", "model.bin", "./gain"] {
        let model = Tiny {
            external: Some(name),
            ..TINY
        };
        assert_eq!(regions(model, json!({})), regions(TINY, json!({})));
    }
}

#[test]
fn the_preprocessor_fills_in_what_is_left_open_and_only_once() {
    let folder = tempdir().unwrap();
    let (model, config) = (
        folder.path().join("onnx/tiny.onnx"),
        folder.path().join("preprocessor_config.json"),
    );
    fs::create_dir(model.parent().unwrap()).unwrap();
    TINY.write(&model);
    let made = || Descriptor::try_from(OnnxSettings::new(&model));
    let given = |mean: [f32; 3], std: [f32; 3]| -> Descriptor {
        serde_json::from_value(json!({"name": "onnx", "model": model, "mean": mean, "std": std}))
            .unwrap()
    };
    let before = made().unwrap();
    for (stated, mean, std) in [
        (
            json!({"image_mean": [0.4, 0.5, 0.6], "image_std": 0.5, "rescale_factor": 1.0 / 255.0}),
            [0.4, 0.5, 0.6],
            0.5,
        ),
        (
            json!({"do_normalize": false, "image_mean": 0.5, "size": {"shortest_edge": 256}}),
            [0.0; 3],
            1.0,
        ),
        (
            json!({"do_rescale": false, "image_mean": 127.5, "image_std": 63.75}),
            [0.5; 3],
            0.25,
        ),
    ] {
        fs::write(&config, stated.to_string()).unwrap();
        assert_eq!(made().unwrap(), given(mean, [std; 3]));
        assert_eq!(before, given([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]));
    }
    for unusable in ["{", r#"{"do_flip_channel_order": true}"#] {
        fs::write(&config, unusable).unwrap();
        assert!(
            made()
                .unwrap_err()
                .to_string()
                .contains("preprocessor_config.json")
        );
        assert_eq!(
            serde_json::from_value::<Descriptor>(json!(before)).unwrap(),
            before
        );
    }
}

#[test]
fn stored_settings_need_the_model_only_to_describe() {
    let (made, folder) = descriptor(TINY, json!({}));
    let (made, path) = (made.unwrap(), folder.path().join("tiny.onnx"));
    fs::remove_file(&path).unwrap();
    let stored: Descriptor = serde_json::from_value(json!(made)).unwrap();
    assert_eq!(stored, made);

    let failure = || stored.describe(&flag()).unwrap_err().to_string();
    assert!(failure().contains("is not at"));
    Tiny { gain: 2.0, ..TINY }.write(&path);
    assert!(failure().contains("is another model"));
    TINY.write(&path);
    let expected = made.describe(&flag()).unwrap();
    (0..64)
        .into_par_iter()
        .for_each(|_| assert_eq!(stored.describe(&flag()).unwrap(), expected));
}

#[test]
fn bad_settings_and_models_are_refused_with_the_cause() {
    for (model, settings, cause) in [
        (
            TINY,
            json!({"size": 64}),
            "demands a width of 48, but `size` gives 64",
        ),
        (TINY, json!({"size": 0}), "`size` must be"),
        (TINY, json!({"size": "large"}), "[width, height]"),
        (TINY, json!({"std": [1, 0, 1]}), "`std` must be"),
        (
            TINY,
            json!({"mean": [123.7, 116.3, 103.5]}),
            "divide by 255",
        ),
        (TINY, json!({"regions": 0}), "`regions` must be"),
        (TINY, json!({"sise": 64}), "unknown field `sise`"),
        (
            TINY,
            json!({"output": "logits"}),
            "no output `logits`, only map, ",
        ),
        (
            TINY,
            json!({"output": "odd"}),
            "`odd` has the shape [3, 1, 4, 6]",
        ),
        (TINY, json!({"model": "absent.onnx"}), "absent.onnx"),
        (
            Tiny {
                input: [1, 1, 32, 48],
                ..TINY
            },
            json!({}),
            "no colour picture",
        ),
        (
            Tiny {
                input: [1, 3, 99_999, 48],
                ..TINY
            },
            json!({}),
            "the most is 2048",
        ),
        (
            Tiny {
                input: [0; 4],
                ..TINY
            },
            json!({"size": 4}),
            "cannot use the model",
        ),
        (
            Tiny {
                gain: f32::NAN,
                ..TINY
            },
            json!({}),
            "not finite",
        ),
        (
            Tiny {
                external: Some("../gain"),
                ..TINY
            },
            json!({}),
            "outside its folder",
        ),
    ] {
        let error = descriptor(model, settings).0.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_that_is_no_model_is_named() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("tiny.onnx");
    TINY.write(&path);
    let whole = fs::read(&path).unwrap();
    for content in [
        &b""[..],
        b"version https://git-lfs.github.com/spec/v1\n",
        &whole[..whole.len() / 2],
    ] {
        fs::write(&path, content).unwrap();
        let error = Descriptor::try_from(OnnxSettings::new(&path))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("tiny.onnx: it is not an ONNX file"),
            "{error}"
        );
    }
}

#[test]
fn a_picture_on_which_the_model_overflows_is_at_fault_and_not_the_model() {
    let steep = Tiny {
        gain: f32::MAX,
        ..TINY
    };
    let (descriptor, _folder) = descriptor(steep, json!({"std": [0.01, 0.01, 0.01]}));
    let error = descriptor.unwrap().describe(&flag()).unwrap_err();
    assert!(matches!(error, DescriptorError::Signature(_)), "{error}");
}

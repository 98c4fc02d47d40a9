//! An index of each released format opens whole, and answers as it did when it was written.
//!
//! `WRITE_FIXTURES=1` adds the fixtures that the current format lacks. Never rewrite a released one.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tantivy_likeness::library::{Example, Found, Library, Search, SyncOptions};
use tantivy_likeness::{Descriptor, Fusion, FuzzyMeasure};

use crate::neural::tiny::TINY;
use crate::{paint, random};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");
const NAMES: [&str; 5] = ["standard", "classic", "mobilenet", "onnx", "own"];
const PHOTOS: usize = 6;

#[test]
fn released_indexes_open_and_give_the_same_answers() {
    for name in NAMES {
        let fixture = Path::new(FIXTURES).join(name);
        if std::env::var_os("WRITE_FIXTURES").is_some() && !fixture.exists() {
            write(name, &fixture);
        }
        let copy = tempfile::tempdir().unwrap();
        for file in fs::read_dir(&fixture).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
        }
        let health = Library::check(&copy).unwrap();
        assert_eq!(
            (health.photos, health.problems),
            (PHOTOS as u64 - 1, vec![])
        );

        let library = Library::open(&copy).unwrap();
        assert_eq!(library.field().descriptor().name(), name);
        let expected = fs::read(fixture.with_extension("json")).unwrap();
        let expected: Vec<(Value, f32)> = serde_json::from_slice(&expected).unwrap();
        let answers = answers(&library);
        assert_eq!(answers.len(), expected.len());
        for (found, expected) in answers.iter().zip(&expected) {
            assert_eq!(found.0, expected.0, "{name}");
            assert!((found.1 - expected.1).abs() < 1e-4, "{name}: {found:?}");
        }

        // Any write makes it the current format, with the same answers.
        assert_eq!(library.remove_absent(&[] as &[&Path]).unwrap(), 0);
        let marker = fs::read_to_string(copy.path().join("likeness.json")).unwrap();
        assert_eq!(
            (&*marker, self::answers(&library)),
            ("{\"format\":2}\n", answers)
        );

        // The fixtures' paths are those of Unix.
        if cfg!(unix) {
            let first = library.search(&Search::default()).unwrap().remove(0);
            assert_eq!(library.remove(&[first.photo.path]).unwrap(), 1);
            assert_eq!(Library::check(&copy).unwrap().photos, PHOTOS as u64 - 2);
        }
    }
}

/// The hits of searches that between them read every section of the index.
fn answers(library: &Library) -> Vec<(Value, f32)> {
    let mut search = Search::default();
    search.example = Some(Example::Photo(library.search(&search).unwrap()[0].photo.id));
    search.explain = true;
    let mut hits = library.search(&search).unwrap();
    search.fusion = Some(Fusion::choquet(FuzzyMeasure::paper()));
    search.filter = "price:<35 NOT keywords:snow".to_owned();
    hits.extend(library.search(&search).unwrap());
    let answer = |hit: Found| {
        let (photo, best) = (hit.photo, hit.explanation.unwrap().matches.remove(0));
        let width = (best.bounds.width * 1000.0).round();
        (
            json!([photo.id.to_string(), photo.keywords, photo.columns, width]),
            hit.score,
        )
    };
    hits.into_iter().map(answer).collect()
}

fn write(name: &str, fixture: &Path) {
    let folder = std::env::temp_dir().join("painted");
    let _ = fs::remove_dir_all(&folder);
    paint::gallery(&folder, PHOTOS);
    let table = fs::read_to_string(folder.join("keywords.csv")).unwrap();
    let prices = ["price", "10", "19.5", "30", "20", "50", "60"];
    let rows = table
        .lines()
        .zip(prices)
        .map(|(row, price)| format!("{row},{price}\n"));
    fs::write(folder.join("keywords.csv"), String::from_iter(rows)).unwrap();
    TINY.write(&folder.join("tiny.onnx"));

    let descriptor: Descriptor = match name {
        "own" => random::descriptor(random::metrics()[3]),
        "onnx" => {
            serde_json::from_value(json!({ "name": name, "model": folder.join("tiny.onnx") }))
                .unwrap()
        }
        _ => serde_json::from_value(json!({ "name": name })).unwrap(),
    };
    let library = Library::open_or_create(fixture, Some(descriptor)).unwrap();
    let sources = SyncOptions::new().path(&folder).exclude("*.onnx");
    library
        .sync(&sources.metadata(folder.join("keywords.csv")), drop)
        .unwrap();
    library.remove(&[folder.join("meadow-005.png")]).unwrap();
    let answers = serde_json::to_string(&answers(&library)).unwrap();
    fs::write(fixture.with_extension("json"), answers + "\n").unwrap();
}

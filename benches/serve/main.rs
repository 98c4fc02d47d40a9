//! Measures `likeness serve` over loopback, on painted pictures.
//!
//! `cargo bench --features unstable --bench serve -- load [SECONDS]` runs eight clients while `likeness index` runs.
//! `cargo bench --features unstable --bench serve -- requests [PHOTOS]...` times the page's requests. With neither
//! word, both run.

mod load;
#[path = "../../examples/paint/mod.rs"]
mod paint;
mod requests;
#[path = "../../tests/suite/web/site.rs"]
mod site;

use std::time::Duration;

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let numbers = Vec::from_iter(arguments.iter().filter_map(|text| text.parse().ok()));
    if !has("load") {
        requests::run(match &numbers[..] {
            [] => &[1_000, 100_000],
            sizes => sizes,
        });
    }
    if !has("requests") {
        load::run(Duration::from_secs(*numbers.first().unwrap_or(&60) as u64));
    }
}

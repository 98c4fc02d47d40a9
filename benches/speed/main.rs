//! Times searches beside other engines, and writes the tables of `docs/performance.md`.
//!
//! ```sh
//! LIKENESS_DATA=folder/of/photos cargo bench --features unstable --bench speed            # every table
//! LIKENESS_DATA=folder/of/photos cargo bench --features unstable --bench speed -- peers   # some of them
//! ```
//!
//! `peers` runs `peers.py` with `$PYTHON`, which needs the packages in `benches/requirements.txt`.

mod catalog;
mod clock;
mod corpus;
mod features;
mod kernel;
mod peers;
mod queries;
mod recall;
mod scale;
mod segments;
mod shop;
mod table;

use anyhow::Result;

use self::corpus::Corpus;
use self::table::Table;

/// How many hits every search asks for.
const TOP: usize = 20;

fn main() -> Result<()> {
    let named = Vec::from_iter(
        std::env::args()
            .skip(1)
            .filter(|word| !word.starts_with('-')),
    );
    let is_wanted = |name: &str| named.is_empty() || named.iter().any(|word| word == name);
    if is_wanted("kernel") {
        kernel::run()?.publish("kernel")?;
    }
    type Section = fn(&Corpus) -> Result<Table>;
    let sections: [(&str, Section); 7] = [
        ("peers", peers::run),
        ("queries", queries::run),
        ("recall", recall::run),
        ("scale", scale::run),
        ("segments", segments::run),
        ("shop", shop::run),
        ("features", features::run),
    ];
    let sections = Vec::from_iter(sections.into_iter().filter(|(name, _)| is_wanted(name)));
    if !sections.is_empty() {
        let Some(photos) = std::env::var_os("LIKENESS_DATA") else {
            println!(
                "The other tables need LIKENESS_DATA to name a folder of some thousand photos."
            );
            return Ok(());
        };
        let corpus = Corpus::of(photos.as_ref())?;
        for (name, section) in sections {
            section(&corpus)?.publish(name)?;
        }
    }
    Ok(())
}

//! Times searches beside other engines, and writes the tables of `docs/performance.md`.
//!
//! ```sh
//! LIKENESS_CORPUS=folder cargo bench --features unstable --bench speed                  # every table
//! LIKENESS_CORPUS=folder cargo bench --features unstable --bench speed -- resnet-100k   # some of them
//! ```
//!
//! `embed.py` prepares the folder. The peers run in `$PYTHON`, which needs the packages in
//! `benches/requirements.txt`.

mod catalog;
mod clock;
mod contest;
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

use self::contest::Contest;
use self::corpus::{Corpus, MILLION, PHOTOS};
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
    let sections: [(&str, Section); _] = [
        ("resnet-100k", |corpus| embeddings(corpus, "resnet", PHOTOS)),
        ("resnet-1m", |corpus| embeddings(corpus, "resnet", MILLION)),
        ("mobilenet-100k", |corpus| {
            embeddings(corpus, "mobilenet", PHOTOS)
        }),
        ("standard-100k", |corpus| regions(corpus, PHOTOS)),
        ("standard-1m", |corpus| regions(corpus, MILLION)),
        ("queries", queries::run),
        ("recall", recall::run),
        ("scale", scale::run),
        ("blends", scale::run_on_blends),
        ("segments", segments::run),
        ("shop", shop::run),
        ("features", features::run),
    ];
    let sections = Vec::from_iter(sections.into_iter().filter(|(name, _)| is_wanted(name)));
    if !sections.is_empty() {
        let Some(folder) = std::env::var_os("LIKENESS_CORPUS") else {
            println!(
                "The other tables need LIKENESS_CORPUS to name a folder that embed.py has prepared."
            );
            return Ok(());
        };
        let corpus = Corpus::of(folder.as_ref())?;
        for (name, section) in sections {
            section(&corpus)?.publish(name)?;
        }
    }
    Ok(())
}

fn embeddings(corpus: &Corpus, network: &str, count: usize) -> Result<Table> {
    peers::run(
        &Contest::of_embeddings(corpus, network, count)?,
        &corpus.folder_for(network, count),
    )
}

fn regions(corpus: &Corpus, count: usize) -> Result<Table> {
    peers::run(
        &Contest::of_regions(corpus, count)?,
        &corpus.folder_for("standard", count),
    )
}

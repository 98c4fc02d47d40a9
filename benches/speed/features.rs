//! Every kind of search on a small and a large library: as a call, and as a whole process.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tantivy_likeness::library::{Example, Library, Search};
use tantivy_likeness::{Descriptor, Fusion, FuzzyMeasure, Picture};
use tempfile::TempDir;

use crate::catalog::{self, FILTERS};
use crate::clock::Times;
use crate::corpus::Corpus;
use crate::table::{Table, figure};

/// A name, the flags after the example, and the same as a change to a [`Search`].
type Feature = (&'static str, &'static str, fn(&mut Search, Example));

const FEATURES: [Feature; 13] = [
    ("Plain", "", |_, _| ()),
    ("10% pass a filter", "--where tenth", |search, _| {
        search.filter = "tenth".into()
    }),
    ("90% pass a `NOT`", "--where -tenth", |search, _| {
        search.filter = "-tenth".into()
    }),
    ("In a folder of 10%", "--in /photos/3", |search, _| {
        search.folder = Some("/photos/3".into())
    }),
    ("Approximate", "--approximate", |search, _| {
        search.approximate = Some(0.95)
    }),
    ("Fused", "--fuse", |search, _| {
        search.fusion = Some(Fusion::default())
    }),
    ("Fused as in the paper", "--densities paper", |search, _| {
        search.fusion = Some(Fusion::sugeno(FuzzyMeasure::paper()));
    }),
    ("One liked", "--like OTHER", |search, other| {
        search.liked = vec![other]
    }),
    ("One unliked", "--unlike OTHER", |search, other| {
        search.unliked = vec![other]
    }),
    ("With words that all have", "--text all", |search, _| {
        search.text = "all".into()
    }),
    ("Grouped", "--best-per content", |search, _| {
        search.best_per = Some("content".into())
    }),
    ("Explained", "--explain", |search, _| search.explain = true),
    ("Page 50", "--offset 980", |search, _| search.offset = 980),
];

pub fn run(corpus: &Corpus) -> Result<Table> {
    let standard = Descriptor::standard();
    let libraries = [
        fill(corpus, &standard, 1000)?,
        fill(corpus, &standard, 100_000)?,
    ];
    let pairs = Vec::from_iter((0..50).map(|at| (at, at + 50)));
    let mut table =
        Table::new("ms | Call, 1,000 | Call, 100,000 | Process, 1,000 | Process, 100,000");
    for (name, flags, change) in FEATURES {
        let (mut calls, mut processes) = (Vec::new(), Vec::new());
        for (_, library) in &libraries {
            let times = Times::of(&pairs, |&(one, other)| {
                let example = |at: usize| Example::Signature(corpus.queries[at].clone());
                let mut search = Search::default();
                search.example = Some(example(one));
                change(&mut search, example(other));
                Ok(library.search(&search)?)
            });
            calls.push(times?.to_string());
            let times = Times::of(&pairs, |&(one, other)| {
                let flags = flags.split_whitespace().map(|flag| match flag {
                    "OTHER" => &corpus.query_photos[other],
                    _ => Path::new(flag),
                });
                process(library, &corpus.query_photos[one], flags)
            });
            processes.push(times?.to_string());
        }
        table.row(format!(
            "{name} | {} | {}",
            calls.join(" | "),
            processes.join(" | ")
        ));
    }
    let both = |work: &dyn Fn(&Library, usize) -> Result<()>| {
        let times = libraries
            .iter()
            .map(|(_, library)| Ok(Times::of(&pairs, |&(one, _)| work(library, one))?.to_string()));
        times
            .collect::<Result<Vec<_>>>()
            .map(|times| times.join(" | "))
    };
    let cropped = both(&|library, one| {
        let picture = Picture::open(&corpus.query_photos[one])?;
        let (width, height) = picture.dimensions();
        let (example, crop) = (
            Some(Example::Picture(picture)),
            Some(tantivy_likeness::picture::Window {
                x: 0,
                y: 0,
                width: width / 2,
                height: height / 2,
            }),
        );
        let mut search = Search::default();
        search.example = example;
        search.crop = crop;
        Ok(library.search(&search).map(drop)?)
    })?;
    table.row(format!("A crop of a file | {cropped} | | "));
    let mut words = Search::default();
    words.filter = "tenth".into();
    let words = both(&|library, _| Ok(library.search(&words).map(drop)?))?;
    table.row(format!("Words alone | {words} | | "));
    let opening = both(&|library, _| Ok(Library::open(library.path()).map(drop)?))?;
    table.row(format!("Opening the index | {opening} | | "));
    Ok(table.and(million(corpus, &libraries[0].1)?))
}

/// What a fresh process pays for a large index, beyond the scan itself.
fn million(corpus: &Corpus, small: &Library) -> Result<Table> {
    let descriptor = Descriptor::standard().without_global_features();
    let (_folder, large) = fill(corpus, &descriptor, 1_000_000)?;
    let [whole, start, scan] = Times::by_turns(
        &Vec::from_iter(0..50),
        [
            &|&at| process(&large, &corpus.query_photos[at], []),
            &|&at| process(small, &corpus.query_photos[at], []),
            &|&at| {
                let example = Some(Example::Signature(corpus.queries[at].clone()));
                let mut search = Search::default();
                search.example = example;
                Ok(large.search(&search).map(drop)?)
            },
        ],
    )?;
    let mut table = Table::new(
        "Process, 1 million | Process, 1,000 | Call, 1 million | The first over the other two",
    );
    let ratio = figure(whole.median() / (start.median() + scan.median()));
    table.row(format!("{whole} | {start} | {scan} | {ratio}×"));
    Ok(table)
}

fn fill(corpus: &Corpus, descriptor: &Descriptor, count: usize) -> Result<(TempDir, Library)> {
    let folder = catalog::scratch()?;
    let photos = (0..count).map(|at| {
        let words = FILTERS
            .iter()
            .filter(|(_, share)| catalog::percentile(at) < *share);
        let path = PathBuf::from(format!("/photos/{}/{at}.jpg", at * 10 / count));
        let words = words.map(|(word, _)| word.to_string()).collect();
        (path, words, corpus.signature(descriptor, at))
    });
    Library::open_or_create(&folder, Some(descriptor.clone()))?.fill(photos)?;
    let library = Library::open(&folder)?;
    Ok((folder, library))
}

fn process<'a>(
    library: &Library,
    example: &Path,
    flags: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
    command.arg("search").arg(example).args(flags);
    let output = command.arg("--index").arg(library.path()).output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

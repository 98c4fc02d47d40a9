//! Every kind of search on a small and a large library: as a call, over HTTP and as a whole process.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, ensure};
use tantivy_likeness::library::{Example, Library, Search};
use tantivy_likeness::picture::Window;
use tantivy_likeness::serve::Server;
use tantivy_likeness::{Descriptor, Fusion, FuzzyMeasure, Picture, Signature};
use tempfile::TempDir;

use crate::catalog::{self, FILTERS};
use crate::clock::Times;
use crate::corpus::Corpus;
use crate::table::{Table, figure};

const QUERIES: usize = 50;

/// A name, a parameter of the API that is also a flag, and the same as a change to a [`Search`].
/// `OTHER` stands for a second picture.
type Feature = (&'static str, &'static str, fn(&mut Search, Example));

/// The first five are timed for every descriptor.
const FEATURES: [Feature; 14] = [
    ("Plain", "top=20", |_, _| ()),
    ("Approximate", "approximate=0.95", |search, _| {
        search.approximate = Some(0.95)
    }),
    ("Fused", "fuse=true", |search, _| {
        search.fusion = Some(Fusion::default())
    }),
    ("One unliked", "unlike=OTHER", |search, other| {
        search.unliked = vec![other]
    }),
    ("Explained", "explain=true", |search, _| {
        search.explain = true
    }),
    ("One liked", "like=OTHER", |search, other| {
        search.liked = vec![other]
    }),
    ("Fused as in the paper", "densities=paper", |search, _| {
        search.fusion = Some(Fusion::sugeno(FuzzyMeasure::paper()));
    }),
    ("10% pass a filter", "where=tenth", |search, _| {
        search.filter = "tenth".into()
    }),
    ("90% pass a `NOT`", "where=-tenth", |search, _| {
        search.filter = "-tenth".into()
    }),
    ("In a folder of 10%", "in=/photos/3", |search, _| {
        search.folder = Some("/photos/3".into())
    }),
    ("With words that all have", "text=all", |search, _| {
        search.text = "all".into()
    }),
    ("Grouped", "best_per=content", |search, _| {
        search.best_per = Some("content".into())
    }),
    ("Page 50", "offset=980", |search, _| search.offset = 980),
    ("A crop", "crop=0,0,32,32", |search, _| {
        search.crop = Some(Window {
            x: 0,
            y: 0,
            width: 32,
            height: 32,
        })
    }),
];

pub fn run(corpus: &Corpus) -> Result<Table> {
    let mut table = Table::new(
        "ms | Call, 1,000 | Call, 100,000 | HTTP, 1,000 | HTTP, 100,000 | Process, 1,000 | Process, 100,000",
    );
    let standard = Descriptor::standard();
    let shelves = Shelf::small_and_large(corpus, &standard, &corpus.images)?;
    add_rows(&mut table, "", &shelves, &FEATURES)?;
    let mut words = Search::default();
    words.filter = "tenth".into();
    let mut calls = |name: &str, work: &dyn Fn(&Library) -> Result<()>| -> Result<()> {
        let [small, large] =
            (shelves.each_ref()).map(|shelf| Times::of(&[(); QUERIES], |()| work(&shelf.library)));
        table.row(format!("{name} | {} | {} | | | | ", small?, large?));
        Ok(())
    };
    calls("Words alone", &|library| {
        Ok(library.search(&words).map(drop)?)
    })?;
    calls("Opening the index", &|library| {
        Ok(Library::open(library.path()).map(drop)?)
    })?;

    for descriptor in [Descriptor::classic(), Descriptor::mobilenet()] {
        let images = corpus.images_by(&descriptor)?;
        let shelves = Shelf::small_and_large(corpus, &descriptor, &images)?;
        let prefix = format!("`{}`: ", descriptor.name());
        add_rows(&mut table, &prefix, &shelves, &FEATURES[..5])?;
    }
    Ok(table.and(million(corpus, &shelves[0])?))
}

fn add_rows(
    table: &mut Table,
    prefix: &str,
    shelves: &[Shelf],
    features: &[Feature],
) -> Result<()> {
    let numbers = Vec::from_iter(0..QUERIES);
    for feature in features {
        let mut cells = vec![format!("{prefix}{}", feature.0)];
        for way in [Shelf::call, Shelf::request, Shelf::process] {
            for shelf in shelves {
                cells.push(Times::of(&numbers, |&at| way(shelf, feature, at))?.to_string());
            }
        }
        table.row(cells.join(" | "));
    }
    Ok(())
}

/// What a fresh process pays for a large index, beyond the scan itself.
fn million(corpus: &Corpus, small: &Shelf) -> Result<Table> {
    let descriptor = Descriptor::standard().without_global_features();
    let images = corpus.million()?;
    let large = Shelf::new(corpus, &descriptor, 1_000_000, |at| images[at].clone())?;
    let plain = &FEATURES[0];
    let [whole, start, scan] = Times::by_turns(
        &Vec::from_iter(0..QUERIES),
        [
            &|&at| large.process(plain, at),
            &|&at| small.process(plain, at),
            &|&at| large.call(plain, at),
        ],
    )?;
    let mut table = Table::new(
        "Process, 1 million | Process, 1,000 | Call, 1 million | The first over the other two",
    );
    let ratio = figure(whole.median() / (start.median() + scan.median()));
    table.row(format!("{whole} | {start} | {scan} | {ratio}×"));
    Ok(table)
}

/// A library, its server, and pictures to search it by.
struct Shelf {
    library: Arc<Library>,
    server: Server,
    client: ureq::Agent,
    examples: Vec<(PathBuf, Signature)>,
    /// The id of a photo in it, since the API marks no others.
    marked: u64,
    _folder: TempDir,
}

impl Shelf {
    fn small_and_large(
        corpus: &Corpus,
        descriptor: &Descriptor,
        images: &[Signature],
    ) -> Result<[Self; 2]> {
        let of = |count| Self::new(corpus, descriptor, count, |at| images[at].clone());
        Ok([of(1000)?, of(100_000)?])
    }

    fn new(
        corpus: &Corpus,
        descriptor: &Descriptor,
        count: usize,
        signature: impl Fn(usize) -> Signature,
    ) -> Result<Self> {
        let folder = catalog::scratch()?;
        let photos = (0..count).map(|at| {
            let words = FILTERS
                .iter()
                .filter(|(_, share)| catalog::percentile(at) < *share);
            let path = PathBuf::from(format!("/photos/{}/{at}.jpg", at * 10 / count));
            let words = words.map(|(word, _)| word.to_string()).collect();
            (path, words, signature(at))
        });
        Library::open_or_create(&folder, Some(descriptor.clone()))?.fill(photos)?;
        let library = Arc::new(Library::open(&folder)?);
        let example = |path: &PathBuf| {
            let signature = descriptor.describe(&Picture::open(path)?)?;
            Ok((path.clone(), signature))
        };
        let examples = corpus.query_photos.iter().take(2 * QUERIES).map(example);
        Ok(Self {
            server: Server::start(Arc::clone(&library), 0)?,
            client: ureq::Agent::config_builder().proxy(None).build().into(),
            examples: examples.collect::<Result<_>>()?,
            marked: library.search(&Search::default())?[0].photo.id,
            library,
            _folder: folder,
        })
    }

    /// Starts from signatures, unless there is a crop to describe.
    fn call(&self, (_, _, change): &Feature, at: usize) -> Result<()> {
        let example = |at: usize| Example::Signature(self.examples[at].1.clone());
        let mut search = Search::default();
        change(&mut search, example(at + QUERIES));
        search.example = Some(match search.crop {
            Some(_) => Example::Picture(Picture::open(&self.examples[at].0)?),
            None => example(at),
        });
        Ok(self.library.search(&search).map(drop)?)
    }

    fn request(&self, (_, parameter, _): &Feature, at: usize) -> Result<()> {
        let parameter = parameter.replace("OTHER", &format!("{:016x}", self.marked));
        let request = (self.client).post(format!("{}api/search?{parameter}", self.server.url()));
        let mut response = request.send(std::fs::read(&self.examples[at].0)?)?;
        Ok(response.body_mut().read_to_vec().map(drop)?)
    }

    fn process(&self, (_, parameter, _): &Feature, at: usize) -> Result<()> {
        let other: &Path = &self.examples[at + QUERIES].0;
        let flag = parameter.replace('_', "-").replace("=true", "");
        let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
        command.arg("search").arg(&self.examples[at].0);
        command.arg(format!("--{flag}").replace("OTHER", &other.to_string_lossy()));
        let output = command.arg("--index").arg(self.library.path()).output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    }
}

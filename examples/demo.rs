//! A first search: indexes a folder, then ranks the photos that pass a filter by an example.
//!
//! ```sh
//! cargo run --release --example demo                                  # on pictures that it paints
//! cargo run --release --example demo -- FOLDER [EXAMPLE.jpg [FILTER]] # on your own
//! ```

mod paint;

use std::fmt::Write as _;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use tantivy_likeness::Picture;
use tantivy_likeness::library::{Event, Example, Library, Search, SyncOptions};

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let scratch = tempfile::tempdir()?;
    let (sources, usual_filter) = if let Some(folder) = arguments.next() {
        (
            SyncOptions::new().path(folder),
            "width:>=100 AND NOT name:screenshot",
        )
    } else {
        let folder = scratch.path().join("painted");
        paint::gallery(&folder, 96);
        let sources = SyncOptions::new().path(&folder);
        (
            sources.metadata(folder.join("keywords.csv")),
            "keywords:boat OR keywords:sun",
        )
    };

    let library = Library::open_or_create(scratch.path().join("index"), None)?;
    library.sync(&sources, |event| {
        if let Event::Skipped(file) = event {
            eprintln!("skipped {:?}: {}", file.path, file.reason);
        }
    })?;

    let first = library.search(&Search::default())?.into_iter().next();
    let first = first.ok_or_else(|| anyhow::anyhow!("the folder has no pictures"))?;
    let example = arguments.next().unwrap_or(first.photo.path);
    let filter = arguments
        .next()
        .map_or(usual_filter.into(), |filter| filter.display().to_string());
    let mut search = Search::default();
    search.example = Some(Example::File(example.clone()));
    search.filter = filter.clone();
    search.top = 5;
    let hits = library.search(&search)?;

    let count = library.searcher().num_docs();
    println!("Of {count} pictures, these pass `{filter}`");
    println!("and look most like {}:\n", name(&example));
    for hit in &hits {
        let keywords = hit.photo.keywords.join(", ");
        println!(
            "{:.3}  {:16} {}",
            hit.score,
            name(&hit.photo.path),
            keywords.escape_debug()
        );
    }
    if std::io::stdout().is_terminal() {
        let found = hits
            .iter()
            .map(|hit| (format!("{:.3}", hit.score), &*hit.photo.path));
        draw([("example".to_owned(), &*example)].into_iter().chain(found))?;
    }
    Ok(())
}

/// Escaped, since a name may hold characters that a terminal obeys.
fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.escape_debug().to_string()
}

/// Draws labelled pictures side by side in the terminal, at two pixels a character.
fn draw<'a>(pictures: impl Iterator<Item = (String, &'a Path)>) -> anyhow::Result<()> {
    let (mut lines, mut labels) = (vec![String::new(); 4], String::new());
    for (label, path) in pictures {
        write!(labels, "{label:13}")?;
        let small = Picture::open(path)?.resized(12, 8)?.into_owned();
        for (row, line) in (0..).zip(&mut lines) {
            for x in 0..small.width() {
                let [[r, g, b], [r2, g2, b2]] = [0, 1].map(|half| small[(x, 2 * row + half)].0);
                write!(line, "\x1b[38;2;{r};{g};{b};48;2;{r2};{g2};{b2}m▀")?;
            }
            line.push_str("\x1b[0m ");
        }
    }
    println!("\n{}\n{labels}", lines.join("\n"));
    Ok(())
}

//! The time that `Library::duplicates` takes, and what it finds, as a library grows.
//!
//! `LIKENESS_DATA=… cargo bench --features unstable --bench duplicates [-- PHOTOS [COPIES]]`
//!
//! The library holds Corel-5K and `COPIES` edited copies of its photos, as files, on which the groups
//! are confirmed. The rest of the `PHOTOS` are blends of three Corel-1000 photos each, which look much
//! more alike than real strangers do. They have no files, so the last column counts any that were
//! proposed as copies and would have been read too.

#[path = "../tests/suite/duplicates/edits.rs"]
mod edits;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fastrand::Rng;
use rayon::prelude::*;
use tantivy::query::AllQuery;
use tantivy_likeness::library::{Library, SyncOptions};
use tantivy_likeness::{Descriptor, Picture, Signature};

/// A signature's bytes end with its thumbnail's scale and codes, which are signed square roots.
const CODES: usize = 24 * 24 + 2 * 6 * 6;

fn main() -> anyhow::Result<()> {
    let numbers = Vec::from_iter(std::env::args().filter_map(|arg| arg.parse::<usize>().ok()));
    let sizes = numbers
        .first()
        .map_or(vec![100_000, 1_000_000], |&size| vec![size]);
    let copies = numbers.get(1).copied().unwrap_or(5_000);

    let descriptor = Descriptor::standard();
    let describe = |picture: &Picture| descriptor.describe(picture).expect("a photo is described");
    let originals = files("corel-5k")?;
    let real = tempfile::tempdir()?;
    (0..originals.len() + copies)
        .into_par_iter()
        .try_for_each(|number| {
            let source = number % originals.len();
            let mut bytes = fs::read(&originals[source])?;
            if number != source {
                let mut rng = Rng::with_seed(number as u64);
                bytes = edits::copy(
                    &Picture::from_bytes(bytes)?,
                    rng.usize(..edits::KINDS),
                    &mut rng,
                );
            }
            fs::create_dir_all(real.path().join(source.to_string()))?;
            anyhow::Ok(fs::write(
                real.path().join(format!("{source}/{number}.jpg")),
                bytes,
            )?)
        })?;
    let paints: Vec<_> = files("corel-1000")?
        .par_iter()
        .map(|path| describe(&Picture::open(path).expect("a photo is whole")).to_bytes())
        .collect();

    println!(
        "| Photos | Seconds | Copies grouped with their source | Blends proposed |\n|---|---|---|---|"
    );
    for size in sizes {
        let folder = tempfile::tempdir()?;
        let library = Library::open_or_create(folder.path(), Some(descriptor.clone()))?;
        library.sync(&SyncOptions::new().path(real.path()), drop)?;
        let mut rng = Rng::with_seed(1);
        let entry = |number| {
            (
                folder.path().join(format!("blends/{number}")),
                Vec::new(),
                blend(&paints, &mut rng),
            )
        };
        library.fill((originals.len() + copies..size).map(entry))?;

        let start = Instant::now();
        let report = library.duplicate_report(&library.searcher(), &AllQuery, None)?;
        let seconds = start.elapsed().as_secs_f64();
        let mut found = 0;
        for group in &report.groups {
            let is_source =
                |path: &&Path| path.file_stem() == path.parent().and_then(Path::file_name);
            for source in group.paths.iter().map(Path::new).filter(is_source) {
                found += group
                    .paths
                    .iter()
                    .filter(|path| path.parent() == source.parent())
                    .count()
                    - 1;
            }
        }
        println!(
            "| {size} | {seconds:.1} | {:.3} | {} |",
            found as f64 / copies as f64,
            report.unconfirmed.len()
        );
    }
    Ok(())
}

fn files(set: &str) -> anyhow::Result<Vec<PathBuf>> {
    let mut photos = Vec::new();
    for file in walkdir::WalkDir::new(Path::new(&std::env::var("LIKENESS_DATA")?).join(set))
        .sort_by_file_name()
    {
        let path = file?.into_path();
        if path.extension().is_some_and(|extension| extension == "jpg") {
            photos.push(path);
        }
    }
    Ok(photos)
}

/// A signature whose thumbnail is the mean of three. Describing a million pictures would take far longer.
fn blend(paints: &[Vec<u8>], rng: &mut Rng) -> Signature {
    let start = paints[0].len() - CODES;
    let mut sums = [0.0f32; CODES];
    for paint in [(); 3].map(|()| &paints[rng.usize(..paints.len())]) {
        let scale = f32::from_le_bytes(*paint[..start].last_chunk().expect("a scale comes first"));
        for (sum, &code) in sums.iter_mut().zip(&paint[start..]) {
            let code = f32::from(code as i8);
            *sum += code * code.abs() * scale / 3.0;
        }
    }
    let scale = sums.iter().fold(0.0, |peak, sum| sum.abs().max(peak)) / (127.0 * 127.0);
    let codes = sums.map(|sum| ((sum.abs() / scale).sqrt() + 0.5).copysign(sum) as i8 as u8);
    Signature::from_bytes(&[&paints[0][..start - 4], &scale.to_le_bytes(), &codes].concat())
        .expect("a blend is valid")
}

//! The time that `Library::duplicates` takes, and what it finds, as a library grows.
//!
//! `LIKENESS_DATA=… cargo bench --features unstable --bench duplicates [-- PHOTOS [COPIES]]`
//!
//! The library holds Corel-5K and `COPIES` edited copies of its photos. The rest of the `PHOTOS` are
//! blends of three Corel-1000 photos each, which look much more alike than real strangers do.

#[path = "../tests/suite/duplicates/edits.rs"]
mod edits;

use std::path::Path;
use std::time::Instant;

use fastrand::Rng;
use rayon::prelude::*;
use tantivy::query::AllQuery;
use tantivy_likeness::library::Library;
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
    let originals = photos("corel-5k")?;
    let real: Vec<_> = (0..originals.len() + copies)
        .into_par_iter()
        .map(|number| {
            let source = number % originals.len();
            let signature = if number == source {
                describe(&originals[source])
            } else {
                let mut rng = Rng::with_seed(number as u64);
                let copy = edits::copy(&originals[source], rng.usize(..edits::KINDS), &mut rng);
                describe(&Picture::from_bytes(copy).expect("a copy is whole"))
            };
            (format!("{source}/{number}"), signature)
        })
        .collect();
    let paints: Vec<_> = photos("corel-1000")?
        .par_iter()
        .map(|photo| describe(photo).to_bytes())
        .collect();

    println!("| Photos | Seconds | Copies grouped with their source |\n|---|---|---|");
    for size in sizes {
        let folder = tempfile::tempdir()?;
        let library = Library::open_or_create(folder.path(), Some(descriptor.clone()))?;
        let mut rng = Rng::with_seed(1);
        let blends =
            (real.len()..size).map(|number| (format!("blends/{number}"), blend(&paints, &mut rng)));
        let all = real.iter().cloned().chain(blends);
        library
            .fill(all.map(|(name, signature)| (folder.path().join(name), Vec::new(), signature)))?;

        let start = Instant::now();
        let groups = library.duplicates(&library.searcher(), &AllQuery, None)?;
        let seconds = start.elapsed().as_secs_f64();
        let mut found = 0;
        for group in &groups {
            let is_source =
                |path: &&Path| path.file_name() == path.parent().and_then(Path::file_name);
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
            "| {size} | {seconds:.1} | {:.3} |",
            found as f64 / copies as f64
        );
    }
    Ok(())
}

fn photos(set: &str) -> anyhow::Result<Vec<Picture>> {
    let mut photos = Vec::new();
    for file in walkdir::WalkDir::new(Path::new(&std::env::var("LIKENESS_DATA")?).join(set))
        .sort_by_file_name()
    {
        let path = file?.into_path();
        if path.extension().is_some_and(|extension| extension == "jpg") {
            photos.push(Picture::open(path)?);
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

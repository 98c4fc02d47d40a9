//! What each least score keeps and lets in, for the table in `docs/descriptors.md`.
//!
//! ```sh
//! LIKENESS_DATA=folder/of/photos cargo bench --features unstable --bench thresholds
//! ```

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use tantivy_likeness::eval::Edit;
use tantivy_likeness::{Descriptor, ImageQuery, Picture, Signature};
use walkdir::WalkDir;

const THRESHOLDS: [f32; 5] = [0.3, 0.4, 0.5, 0.6, 0.7];

/// The photos in `folder`, each with the name of the folder that it is in.
fn photos(folder: &Path) -> Result<Vec<(String, Picture)>> {
    let mut photos = Vec::new();
    for entry in WalkDir::new(folder).min_depth(2).sort_by_file_name() {
        let path = entry?.into_path();
        let class = path.parent().unwrap_or(folder).display().to_string();
        photos.push((class, Picture::open(&path)?));
    }
    Ok(photos)
}

/// The scores of every ordered pair of two photos: first those of one class, then the others.
fn pairs(photos: &[(String, Picture)], signatures: &[Signature]) -> Result<[Vec<f32>; 2]> {
    let mut scores = [Vec::new(), Vec::new()];
    for (one, example) in signatures.iter().enumerate() {
        let query = ImageQuery::new(example);
        for other in (0..photos.len()).filter(|&other| other != one) {
            let differ = photos[one].0 != photos[other].0;
            scores[usize::from(differ)].push(query.score(&signatures[other])?);
        }
    }
    Ok(scores)
}

fn main() -> Result<()> {
    let Some(data) = std::env::var_os("LIKENESS_DATA") else {
        println!("Set LIKENESS_DATA to the folder with corel-1000 and ukbench-300.");
        return Ok(());
    };
    let scenes = photos(&Path::new(&data).join("corel-1000"))?;
    let objects = photos(&Path::new(&data).join("ukbench-300"))?;
    println!(
        "| Descriptor | Least score | Copies | Same object | Same subject | Another object | Another subject |"
    );
    println!("|---|---|---|---|---|---|---|");
    for descriptor in [
        Descriptor::standard(),
        Descriptor::classic(),
        Descriptor::mobilenet(),
    ] {
        let describe = |photos: &[(String, Picture)], edit: Option<Edit>| {
            let one = |(_, picture): &(String, Picture)| {
                let edited = edit.map(|edit| edit.apply(picture, 0)).transpose()?;
                Ok(descriptor.describe(edited.as_ref().unwrap_or(picture))?)
            };
            photos.par_iter().map(one).collect::<Result<Vec<_>>>()
        };
        let originals = describe(&scenes, None)?;
        let mut copies = Vec::new();
        for (original, copy) in originals
            .iter()
            .zip(&describe(&scenes, Some(Edit::SmallJpeg))?)
        {
            let score = |example, image| ImageQuery::new(example).score(image);
            copies.push(score(original, copy)?.min(score(copy, original)?));
        }
        let [same_subject, other_subject] = pairs(&scenes, &originals)?;
        let [same_object, other_object] = pairs(&objects, &describe(&objects, None)?)?;
        for threshold in THRESHOLDS {
            let all = [
                &copies,
                &same_object,
                &same_subject,
                &other_object,
                &other_subject,
            ];
            let shares = all.map(|scores| {
                let kept = scores.iter().filter(|&&score| score >= threshold).count();
                format!("{:.2}%", 100.0 * kept as f64 / scores.len() as f64)
            });
            println!(
                "| `{}` | {threshold} | {} |",
                descriptor.name(),
                shares.join(" | ")
            );
        }
    }
    Ok(())
}

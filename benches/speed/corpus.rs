//! Signatures of real photos, multiplied by crops and edits, and then by mixing regions.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use tantivy_likeness::eval::Edit;
use tantivy_likeness::{Descriptor, Picture, Signature};
use walkdir::WalkDir;

const QUERIES: usize = 200;
const EDITS: [Edit; 4] = [Edit::Mirror, Edit::Noise, Edit::Brighter, Edit::Shift];

pub struct Corpus {
    /// The photos that are indexed, and those that are held out as queries.
    pub photos: Vec<PathBuf>,
    pub query_photos: Vec<PathBuf>,
    /// 100,000 views, of each photo in turn, as a folder would have the shots of a burst.
    pub views: Vec<Signature>,
    pub queries: Vec<Signature>,
    /// A quarter of each query photo.
    pub crops: Vec<Signature>,
}

impl Corpus {
    /// Takes the small JPEG files under `folder`.
    pub fn of(folder: &Path) -> Result<Self> {
        let mut photos = Vec::new();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let (len, path) =
                entry.and_then(|entry| Ok((entry.metadata()?.len(), entry.into_path())))?;
            let is_sample = path.components().any(|part| part.as_os_str() == "formats");
            if path.extension().is_some_and(|ending| ending == "jpg") && len < 1 << 20 && !is_sample
            {
                photos.push(path);
            }
        }
        ensure!(
            photos.len() >= 5 * QUERIES,
            "{} has too few photos",
            folder.display()
        );
        let stride = photos.len() / QUERIES;
        let query_photos = Vec::from_iter((0..QUERIES).rev().map(|at| photos.remove(at * stride)));

        let standard = Descriptor::standard();
        let quarter = |picture: Picture, seed| Ok(Edit::QuarterCrop.apply(&picture, seed)?);
        Ok(Self {
            views: views(&standard, &photos, 100_000)?,
            queries: describe(&standard, &query_photos, QUERIES, |picture, _| Ok(picture))?,
            crops: describe(&standard, &query_photos, QUERIES, quarter)?,
            photos,
            query_photos,
        })
    }

    /// A million views, or as many as `LIKENESS_VIEWS` says.
    pub fn many_views(&self) -> Result<Vec<Signature>> {
        let count = std::env::var("LIKENESS_VIEWS").map_or(Ok(1_000_000), |count| count.parse())?;
        views(&Descriptor::standard(), &self.photos, count)
    }
}

/// The views, then signatures that take each region from one of two of them. Those have no global
/// features.
pub fn mixed(descriptor: &Descriptor, views: &[Signature], number: usize) -> Signature {
    views.get(number).cloned().unwrap_or_else(|| {
        let mut rng = Rng::with_seed(number as u64);
        let [mut regions, others] = [(); 2].map(|()| views[rng.usize(..views.len())].regions());
        for (region, other) in regions.iter_mut().zip(others).filter(|_| rng.bool()) {
            *region = other;
        }
        descriptor
            .signature(&regions)
            .expect("the regions came from signatures")
    })
}

/// Crops of 35% to all of the area, half of them edited.
pub fn views(descriptor: &Descriptor, photos: &[PathBuf], count: usize) -> Result<Vec<Signature>> {
    describe(descriptor, photos, count, |picture, seed| {
        let (mut rng, (width, height)) = (Rng::with_seed(seed), picture.dimensions());
        let (wide, tall) = (
            rng.u32(width * 3 / 5..=width),
            rng.u32(height * 3 / 5..=height),
        );
        let crop = picture.crop(
            rng.u32(..=width - wide),
            rng.u32(..=height - tall),
            wide,
            tall,
        )?;
        Ok(match EDITS.get(rng.usize(..2 * EDITS.len())) {
            Some(edit) => edit.apply(&crop, seed)?,
            None => crop,
        })
    })
}

/// `count` signatures, spread evenly over `photos`. Many of them are kept for the next run.
fn describe(
    descriptor: &Descriptor,
    photos: &[PathBuf],
    count: usize,
    change: impl Fn(Picture, u64) -> Result<Picture> + Sync,
) -> Result<Vec<Signature>> {
    let one = |number: usize| {
        let picture = Picture::open(&photos[number * photos.len() / count])?;
        Ok(descriptor.describe(&change(picture, number as u64)?)?)
    };
    let first: Result<Signature> = one(0);
    let first = first?.to_bytes();
    let name = format!("{}-{}-{count}", descriptor.name(), photos.len());
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if let Some(kept) = std::fs::read(&cache)
        .ok()
        .filter(|kept| kept.starts_with(&first))
    {
        let signatures = kept.chunks(first.len()).map(Signature::from_bytes);
        return Ok(signatures.collect::<Result<_, _>>()?);
    }
    let signatures: Vec<_> = (0..count).into_par_iter().map(one).collect::<Result<_>>()?;
    if count > QUERIES {
        std::fs::write(
            cache,
            Vec::from_iter(signatures.iter().flat_map(Signature::to_bytes)),
        )?;
    }
    Ok(signatures)
}

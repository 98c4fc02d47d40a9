//! The photos and embeddings that `embed.py` prepared, and signatures of those photos.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fastrand::Rng;
use ndarray::{Array2, Axis, concatenate};
use rayon::prelude::*;
use tantivy_likeness::{Descriptor, Picture, Signature};

pub const PHOTOS: usize = 100_000;
pub const MILLION: usize = 1_000_000;
/// The first queries are for choosing settings, and as many more are for the results.
pub const TUNING: usize = 300;

pub struct Corpus {
    folder: PathBuf,
    photos: Vec<PathBuf>,
    /// The photos that are held out.
    pub query_photos: Vec<PathBuf>,
    /// The `standard` signatures of the photos, and of the queries that are for results.
    pub images: Vec<Signature>,
    pub queries: Vec<Signature>,
    /// A quarter of each of those queries.
    pub crops: Vec<Signature>,
}

impl Corpus {
    pub fn of(folder: &Path) -> Result<Self> {
        let list = |name: &str| -> Result<Vec<PathBuf>> {
            let list = std::fs::read_to_string(folder.join(name));
            let list = list.with_context(|| format!("{} has no {name}", folder.display()))?;
            Ok(list.lines().map(PathBuf::from).collect())
        };
        let standard = Descriptor::standard();
        let mut corpus = Self {
            folder: folder.to_owned(),
            photos: list("photos.txt")?,
            query_photos: list("queries.txt")?,
            images: Vec::new(),
            queries: Vec::new(),
            crops: Vec::new(),
        };
        corpus.images = corpus.images_by(&standard)?;
        corpus.queries = corpus.queries_by(&standard)?.split_off(TUNING);
        let crop = |(at, path)| describe(&standard, path, Some(at));
        let crops = corpus.query_photos.iter().enumerate().skip(TUNING);
        corpus.crops = crops.map(crop).collect::<Result<_>>()?;
        Ok(corpus)
    }

    pub fn images_by(&self, descriptor: &Descriptor) -> Result<Vec<Signature>> {
        self.kept(descriptor.name(), PHOTOS, |at| {
            describe(descriptor, &self.photos[at], None)
        })
    }

    /// Those for tuning come first.
    pub fn queries_by(&self, descriptor: &Descriptor) -> Result<Vec<Signature>> {
        let photos = self.query_photos.iter();
        photos
            .map(|path| describe(descriptor, path, None))
            .collect()
    }

    /// The `standard` signatures of the photos, and then of nine quarters of each.
    pub fn million(&self) -> Result<Vec<Signature>> {
        let standard = Descriptor::standard().without_global_features();
        let quarter = |at: usize| describe(&standard, &self.photos[at / 9], Some(at));
        let quarters = self.kept("standard-quarters", MILLION - PHOTOS, quarter)?;
        Ok(self.images.iter().cloned().chain(quarters).collect())
    }

    /// One of the files of embeddings, with each row scaled to a length of 1.
    pub fn embeddings(&self, network: &str, kind: &str) -> Result<Array2<f32>> {
        let path = |kind| self.folder.join(format!("{network}-{kind}"));
        let dimensions = path("queries").metadata()?.len() as usize / 4 / self.query_photos.len();
        let bytes = std::fs::read(path(kind))?;
        let values = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        let mut rows = Array2::from_shape_vec((values.len() / dimensions, dimensions), values)?;
        for mut row in rows.rows_mut() {
            row /= row.dot(&row).sqrt().max(f32::MIN_POSITIVE);
        }
        Ok(rows)
    }

    /// Those of the photos, and then those of their parts if `count` is a million.
    pub fn image_embeddings(&self, network: &str, count: usize) -> Result<Array2<f32>> {
        let photos = self.embeddings(network, "photos")?;
        Ok(match count {
            PHOTOS => photos,
            _ => concatenate![Axis(0), photos, self.embeddings(network, "parts")?],
        })
    }

    /// Where the peers' indexes of some images are kept.
    pub fn folder_for(&self, name: &str, count: usize) -> PathBuf {
        let size = if count == PHOTOS { "100k" } else { "1m" };
        self.folder.join(format!("{name}-{size}"))
    }

    /// Makes `count` signatures, or reads those that an earlier run made.
    fn kept(
        &self,
        name: &str,
        count: usize,
        one: impl Fn(usize) -> Result<Signature> + Sync + Send,
    ) -> Result<Vec<Signature>> {
        let (first, path) = (
            one(0)?.to_bytes(),
            self.folder.join(format!("{name}.signatures")),
        );
        if let Some(kept) = std::fs::read(&path)
            .ok()
            .filter(|kept| kept.starts_with(&first))
        {
            let signatures = kept.chunks(first.len()).map(Signature::from_bytes);
            return Ok(signatures.collect::<Result<_, _>>()?);
        }
        let signatures: Vec<_> = (0..count).into_par_iter().map(one).collect::<Result<_>>()?;
        std::fs::write(
            path,
            Vec::from_iter(signatures.iter().flat_map(Signature::to_bytes)),
        )?;
        Ok(signatures)
    }
}

/// A photo, or one of nine overlapping quarters of it.
fn describe(descriptor: &Descriptor, path: &PathBuf, quarter: Option<usize>) -> Result<Signature> {
    let mut picture = Picture::open(path)?;
    if let Some(at) = quarter {
        let (width, height) = picture.dimensions();
        let (x, y) = (at as u32 % 3 * width / 4, at as u32 / 3 % 3 * height / 4);
        picture = picture.crop(x, y, width / 2, height / 2)?;
    }
    Ok(descriptor.describe(&picture)?)
}

/// The images, and then collages that take each region from one of two of them. Those have no global
/// features.
pub fn mixed(descriptor: &Descriptor, images: &[Signature], number: usize) -> Signature {
    images.get(number).cloned().unwrap_or_else(|| {
        let mut rng = Rng::with_seed(number as u64);
        let [mut regions, others] = [(); 2].map(|()| images[rng.usize(..images.len())].regions());
        // Views come last, and take the place of one another.
        let pairs = regions.iter_mut().rev().zip(others.into_iter().rev());
        for (region, other) in pairs.filter(|_| rng.bool()) {
            *region = other;
        }
        descriptor
            .signature(&regions)
            .expect("the regions came from signatures")
    })
}

/// The images, and then blends, whose every region lies between those of two of them.
pub fn blended(descriptor: &Descriptor, images: &[Signature], number: usize) -> Signature {
    images.get(number).cloned().unwrap_or_else(|| {
        let mut rng = Rng::with_seed(number as u64);
        let [mut regions, others] = [(); 2].map(|()| images[rng.usize(..images.len())].regions());
        let share = 0.25 + rng.f32() / 4.0;
        for (region, other) in regions.iter_mut().rev().zip(others.into_iter().rev()) {
            for (value, other) in region.vector.iter_mut().zip(other.vector) {
                *value += share * (other - *value);
            }
        }
        descriptor
            .signature(&regions)
            .expect("the regions came from signatures")
    })
}

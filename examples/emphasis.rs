//! A descriptor built on another: does emphasising I and Q help `classic`'s texture, as the thesis says?
//!
//! `classic` standardises its features by figures that suit its default settings alone. To compare
//! other settings fairly, each is standardised anew on unlabelled photos.
//!
//! ```sh
//! cargo run --release --example emphasis -- [TRAINING_FOLDER FOLDER_OF_CLASS_FOLDERS]
//! ```

mod paint;

use std::path::PathBuf;

use tantivy_likeness::describe::{BoxError, ClassicSettings, Describe, Segmentation};
use tantivy_likeness::eval::{Evaluation, LabelledPhotos, Scorer};
use tantivy_likeness::signature::Significance;
use tantivy_likeness::{Descriptor, Metric, Picture};

/// A `classic` region has nine values of colour and shape, and then the ten subbands.
const FIRST: usize = 9;
const SUBBANDS: usize = 10;

/// The texture of `classic`'s regions, with a mean and a factor for each subband.
struct Texture(Descriptor, [(f32, f32); SUBBANDS]);

impl Texture {
    fn fit(settings: ClassicSettings, training: &[Picture]) -> Result<Self, BoxError> {
        // The LL band has the first weight, and each level's three bands share one.
        let weight = |band: usize| settings.subband_weights[band.div_ceil(3)];
        let total: f32 = (0..SUBBANDS).map(weight).sum();
        let classic = Descriptor::try_from(settings.clone())?;
        let mut regions = Vec::new();
        for picture in training {
            regions.extend(classic.segment(picture)?.regions);
        }
        let scales = std::array::from_fn(|band| {
            let values = || regions.iter().map(|region| region.vector[FIRST + band]);
            let count = regions.len() as f32;
            let mean = values().sum::<f32>() / count;
            let variance = values().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
            (mean, (weight(band) / total / variance).sqrt())
        });
        Ok(Self(classic, scales))
    }
}

impl Describe for Texture {
    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        let mut segmentation = self.0.segment(picture)?;
        for region in &mut segmentation.regions {
            let bands = region.vector[FIRST..].iter().zip(self.1);
            region.vector = bands
                .map(|(value, (mean, factor))| (value - mean) * factor)
                .collect();
        }
        Ok(segmentation)
    }
}

fn main() -> Result<(), BoxError> {
    let painted = tempfile::tempdir()?;
    let given = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let [training, labelled] = given.try_into().or_else(|_| {
        for (number, scene) in (0..96).map(paint::scene).enumerate() {
            let class = painted.path().join(scene.keywords[0]);
            std::fs::create_dir_all(&class)?;
            scene.image.save(class.join(format!("{number}.png")))?;
        }
        Ok::<_, BoxError>([(); 2].map(|()| painted.path().to_owned()))
    })?;
    let files = walkdir::WalkDir::new(training)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let training = Vec::from_iter(files.filter_map(|file| Picture::open(file.path()).ok()));

    let metric = Metric::euclidean(SUBBANDS, 1.2)?
        .with_max_regions(8)?
        .with_significance(Significance::BothShares);
    for floor in [3e-4, 1e-7] {
        for channels in [[1.0 / 3.0; 3], [0.2, 0.4, 0.4]] {
            let mut settings = ClassicSettings::default();
            (settings.energy_floor, settings.channel_weights) = (floor, channels);
            let texture = Descriptor::custom("texture", metric, Texture::fit(settings, &training)?);
            let photos =
                LabelledPhotos::read(&labelled, &texture.without_global_features(), &|_| ())?;
            let mut evaluation = Evaluation::default();
            evaluation.with_self = true;
            let report = evaluation.run(&photos, &Scorer::default(), &|_| ())?;
            println!(
                "floor {floor:e}, Y, I and Q {channels:.2?}: P@20 {:.3}",
                report.overall.precision
            );
        }
    }
    Ok(())
}

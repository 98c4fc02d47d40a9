//! Measuring a scorer of one's own: here the thesis's (3.17) exactly as it is printed.
//!
//! ```sh
//! cargo run --release --example own_scorer -- [FOLDER_OF_CLASS_FOLDERS]
//! ```

mod paint;

use std::error::Error;
use std::path::PathBuf;

use tantivy_likeness::eval::{Evaluation, LabelledPhotos, Scorer};
use tantivy_likeness::{Descriptor, Region, Signature};

/// (3.14): colour and shape are a `classic` region's first nine values, and texture is the rest.
fn distance(one: &Region, other: &Region) -> f32 {
    let squares = || (one.vector.iter().zip(&other.vector)).map(|(a, b)| (a - b).powi(2));
    1.05 * squares().take(9).sum::<f32>().sqrt() + 1.2 * squares().skip(9).sum::<f32>().sqrt()
}

/// (3.15) to (3.17). Nothing limits the ratio of the two sizes, so an image wins by matching with a
/// tiny region. The built-in scorer divides the smaller by the larger instead.
fn as_printed(example: &Signature, image: &Signature) -> f32 {
    let regions = image.regions();
    let part = |own: &Region| {
        let pairs = regions
            .iter()
            .map(|other| (distance(own, other), other.size));
        let (distance, size) = pairs.min_by(|one, other| one.0.total_cmp(&other.0))?;
        Some((own.size + size) / 2.0 * (own.size / size) * (-distance).exp())
    };
    example.regions().iter().filter_map(part).sum()
}

fn main() -> Result<(), Box<dyn Error>> {
    let painted = tempfile::tempdir()?;
    let folder = std::env::args_os().nth(1).map(PathBuf::from);
    if folder.is_none() {
        for (number, scene) in (0..192).map(paint::scene).enumerate() {
            let class = painted.path().join(scene.keywords[0]);
            std::fs::create_dir_all(&class)?;
            scene.image.save(class.join(format!("{number}.png")))?;
        }
    }

    // The photos are described once, however many scorers are tried on them.
    let folder = folder.as_deref().unwrap_or(painted.path());
    let photos = LabelledPhotos::read(folder, &Descriptor::classic(), &|_| ())?;
    for (name, scorer) in [
        ("built in", Scorer::default()),
        ("as printed", Scorer::function(as_printed)),
    ] {
        let report = Evaluation::default().run(&photos, &scorer, &|_| ())?;
        println!("P@20 {name}: {:.3}", report.overall.precision);
    }
    Ok(())
}

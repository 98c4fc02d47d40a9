//! Fusing the region score with the homogram, colour and energy, and asking what decided.

mod album;

use tantivy::query::AllQuery;
use tantivy_likeness::Source::{Color, Energy, Regions};
use tantivy_likeness::{Error, Fusion, FuzzyMeasure, ImageQuery};

use self::album::Album;

fn main() -> Result<(), Error> {
    let album = Album::paint()?;
    let example = ImageQuery::new(&album.fresh("beach")?);

    // A fuzzy measure says how high a score each set of sources can give on its own. From
    // densities, the measures of the larger sets are worked out.
    let mostly_color =
        FuzzyMeasure::from_densities(&[(Color, 0.7), (Regions, 0.3), (Energy, 0.1)])?;
    // A table can say what no weighted sum can: here, that neither source is enough alone.
    let both = FuzzyMeasure::from_table(&[([Color], 0.1), ([Regions], 0.1)])?;

    for (name, fusion) in [
        ("The default", Fusion::default()),
        ("The paper's setting", Fusion::sugeno(FuzzyMeasure::paper())),
        ("Mostly colour, as a mean", Fusion::choquet(mostly_color)),
        ("Colour and regions together", Fusion::sugeno(both)),
    ] {
        println!("{name}:");
        let top = album
            .photo
            .similar_to(example.clone().fused(fusion)?)
            .top(3);
        for hit in album.searcher.search(&AllQuery, &top)? {
            album.show(hit.score, hit.address)?;
            if let Some(fusion) = top.explain(&album.searcher, &hit)?.fusion {
                println!("         decided by {}", fusion.decided_by);
            }
        }
    }
    Ok(())
}

//! Relevance feedback: the user marks some hits, and the next search takes the marks into account.

mod album;

use tantivy::query::AllQuery;
use tantivy_likeness::{Error, ImageQuery};

use self::album::Album;

fn main() -> Result<(), Error> {
    let album = Album::paint()?;
    let Album {
        searcher, photo, ..
    } = &album;

    // The user starts from a meadow, and is after yellow flowers.
    let example = album.fresh("meadow")?;
    let hits = searcher.search(&AllQuery, &photo.similar_to(&example).top(8))?;
    println!("By the example alone:");
    let (mut liked, mut unliked) = (Vec::new(), Vec::new());
    for hit in hits {
        album.show(hit.score, hit.address)?;
        // A mark is a signature. The index has those of its hits, so no picture is read.
        let signature = photo.signature(searcher, hit.address, hit.image)?;
        if album.tags(hit.address)?.contains("yellow") {
            liked.push(signature);
        } else {
            unliked.push(signature);
        }
    }

    // The example's regions move towards the liked images, those that tell the two kinds apart
    // count for more, and likeness to an unliked image counts against a hit.
    let query = ImageQuery::with_feedback(Some(&example), &liked, &unliked)?;
    println!("With {} liked and {} unliked:", liked.len(), unliked.len());
    for hit in searcher.search(&AllQuery, &photo.similar_to(query).top(8))? {
        album.show(hit.score, hit.address)?;
    }
    Ok(())
}

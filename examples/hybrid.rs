//! Words and looks in one ranking, in two ways.

mod album;

use std::error::Error;

use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, BoostQuery, Occur, Query, QueryParser};

use self::album::Album;

fn main() -> Result<(), Box<dyn Error>> {
    let album = Album::paint()?;
    let searcher = &album.searcher;
    let words =
        QueryParser::for_index(searcher.index(), vec![album.tags]).parse_query("sea boat")?;
    let looks = album.photo.similar_to(&album.fresh("sunset")?);

    // The collector can blend in the BM25 score of the query that it ranks. The words choose the
    // documents, scores stay between 0 and 1, and the SIMD kernel does the work.
    println!("Blended by the collector:");
    for hit in searcher.search(&words, &looks.clone().top(5).blend_text(0.3))? {
        album.show(hit.score, hit.address)?;
    }

    // The visual score is also a query, to combine as you would any other. Here the words are
    // optional. Every match gets a plain score, so on a large index this is the slower way.
    let query = BooleanQuery::new(vec![
        (
            Occur::Must,
            Box::new(BoostQuery::new(Box::new(looks), 10.0)),
        ),
        (Occur::Should, words),
    ]);
    println!("As a BooleanQuery:");
    let hits = searcher.search(&query, &TopDocs::with_limit(5).order_by_score())?;
    for &(score, address) in &hits {
        album.show(score, address)?;
    }
    println!("{}", query.explain(searcher, hits[0].1)?.to_pretty_json());
    Ok(())
}

//! Plain embedding search: one vector a document, a keyword filter, and a text as the query.
//!
//! A model such as CLIP puts pictures and texts in one space. So that this runs with no download,
//! the two `embed` functions below make a small such space, with an axis for each of six colours.
//! Put your model's calls in their place.

mod paint;

use image::RgbImage;
use tantivy::query::QueryParser;
use tantivy::schema::{STORED, Schema, TEXT, Value};
use tantivy::{Index, IndexWriter, TantivyDocument, doc};
use tantivy_likeness::{Descriptor, ImageField, ImageQuery, Metric, Region, store};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The name stands for your model. The index records it, and refuses vectors under another.
    let descriptor = Descriptor::vectors("six-colours-v1", Metric::cosine(COLOURS.len(), 1.2)?);
    let mut schema = Schema::builder();
    let tags = schema.add_text_field("tags", TEXT | STORED);
    let embedding = ImageField::add(&mut schema, "embedding", descriptor.clone());
    let index = store::create_in_ram(Index::builder().schema(schema.build()))?;

    let mut writer: IndexWriter = index.writer(50_000_000)?;
    for scene in (0..32).map(paint::scene) {
        // A wrong length or a NaN is an error here, before the writer sees the document.
        let signature = descriptor.signature(&[Region::whole(embed_picture(&scene.image))])?;
        let mut document = doc!(tags => scene.keywords.join(" "));
        embedding.put(&mut document, &signature)?;
        writer.add_document(document)?;
    }
    writer.commit()?;

    let searcher = index.reader()?.searcher();
    let parser = QueryParser::for_index(&index, vec![tags]);
    for (text, filter) in [
        ("green", "*"),
        ("blue and white", "*"),
        ("blue and white", "* -snow"),
    ] {
        // The query's vector stays in `f32`. The filter applies before the best three are chosen.
        let query = ImageQuery::from_regions(&descriptor, &[Region::whole(embed_text(text))])?;
        let hits = searcher.search(
            &parser.parse_query(filter)?,
            &embedding.similar_to(query).top(3),
        )?;
        println!("\"{text}\" among {filter}");
        for hit in hits {
            let document: TantivyDocument = searcher.doc(hit.address)?;
            let words = document.get_first(tags).and_then(|value| value.as_str());
            println!("  {:.3}  {}", hit.score, words.unwrap_or_default());
        }
    }
    Ok(())
}

const COLOURS: [(&str, [u8; 3]); 6] = [
    ("black", [20, 20, 30]),
    ("white", [240, 240, 240]),
    ("blue", [70, 130, 210]),
    ("green", [60, 140, 70]),
    ("orange", [230, 150, 70]),
    ("purple", [110, 60, 110]),
];

/// How many pixels are nearest to each colour.
fn embed_picture(image: &RgbImage) -> Vec<f32> {
    let mut counts = vec![0.0; COLOURS.len()];
    for pixel in image.pixels() {
        let distance = |&axis: &usize| -> u32 {
            (0..3)
                .map(|channel| u32::from(pixel[channel].abs_diff(COLOURS[axis].1[channel])))
                .sum()
        };
        counts[(0..COLOURS.len()).min_by_key(distance).unwrap_or_default()] += 1.0;
    }
    counts
}

/// How often the text names each colour.
fn embed_text(text: &str) -> Vec<f32> {
    COLOURS
        .iter()
        .map(|(name, _)| text.matches(name).count() as f32)
        .collect()
}

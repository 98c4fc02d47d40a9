//! What an approximate search finds, by the recall that is asked for and the kind of images and query.

use anyhow::Result;
use tantivy_likeness::{Descriptor, Fusion, ImageQuery, Metric, Region, Signature};

use crate::catalog::{Catalog, SOME_CLASSES};
use crate::clock::Times;
use crate::contest::{catalog_of, signatures_of};
use crate::corpus::{self, Corpus, PHOTOS, TUNING};
use crate::table::{Table, figure};

/// Each takes an exact search to check.
const QUERIES: usize = 200;

pub fn run(corpus: &Corpus) -> Result<Table> {
    let mut table = Table::new("Images | Query | Asked for 0.8 | 0.95 | 0.99 | Exact, ms");
    let mut rows = |images: &str, catalog: Catalog, cases: &[(&str, &str, &[ImageQuery])]| {
        for (at, &(kind, word, queries)) in cases.iter().enumerate() {
            let images = if at == 0 { images } else { "" };
            table.row(format!(
                "{images} | {kind} | {}",
                cells(&catalog, word, &queries[..QUERIES])?
            ));
        }
        anyhow::Ok(())
    };
    let each = |examples: &[Signature]| Vec::from_iter(examples.iter().map(ImageQuery::new));
    let of = |descriptor: &Descriptor, images: &[Signature]| {
        Catalog::build(descriptor, PHOTOS, |at| images[at].clone())
    };

    let (standard, whole) = (Descriptor::standard(), each(&corpus.queries));
    let changed = |change: fn(&[Signature]) -> Result<ImageQuery>| {
        corpus
            .queries
            .windows(3)
            .map(change)
            .collect::<Result<Vec<_>>>()
    };
    let region = changed(|some| Ok(ImageQuery::new(&some[0]).only_regions(&[0])?))?;
    let liked = changed(|some| Ok(ImageQuery::with_feedback(Some(&some[0]), &some[1..], &[])?))?;
    let unliked = changed(|some| Ok(ImageQuery::with_feedback(Some(&some[0]), &[], &some[1..])?))?;
    let fused = changed(|some| Ok(ImageQuery::new(&some[0]).fused(Fusion::default())?))?;
    let cases = [
        ("A photo", "all", &whole[..]),
        ("A quarter of one", "all", &each(&corpus.crops)),
        ("One region", "all", &region),
        ("With two unrelated photos liked", "all", &liked),
        ("With two unliked", "all", &unliked),
        ("Fused", "all", &fused),
        ("Among a random 10%", "tenth", &whole),
        ("Among 60 of the 200 classes", SOME_CLASSES, &whole),
    ];
    rows("`standard`", of(&standard, &corpus.images)?, &cases)?;

    for descriptor in [standard, Descriptor::classic(), Descriptor::mobilenet()] {
        let (name, images) = (descriptor.name().to_owned(), corpus.images_by(&descriptor)?);
        let photos = [(
            "A photo",
            "all",
            &each(&corpus.queries_by(&descriptor)?[TUNING..])[..],
        )];
        if name != "standard" {
            rows(&format!("`{name}`"), of(&descriptor, &images)?, &photos)?;
        }
        let bare = descriptor.without_global_features();
        let collages = Catalog::build(&bare, PHOTOS, |at| {
            corpus::mixed(&bare, &images, PHOTOS + at)
        })?;
        rows(&format!("Collages of `{name}`"), collages, &photos)?;
    }

    for (name, network) in [("ResNet-18", "resnet"), ("MobileNetV3", "mobilenet")] {
        let catalog = catalog_of(&corpus.embeddings(network, "photos")?)?;
        let [photos, classes] = ["queries", "classes"].map(|kind| {
            anyhow::Ok(each(
                &signatures_of(&catalog, &corpus.embeddings(network, kind)?)[TUNING..],
            ))
        });
        let (photos, classes) = (photos?, classes?);
        let cases = [
            ("A photo", "all", &photos[..]),
            ("Among 60 of the 200 classes", SOME_CLASSES, &photos),
            ("A class's weights", "all", &classes),
        ];
        rows(name, catalog, &cases)?;
    }

    // Without the rest of its dimensions, an embedding no longer has one length.
    let euclidean = Descriptor::vectors("head", Metric::euclidean(32, 1.0)?);
    let [images, queries] = ["photos", "queries"].map(|kind| {
        let rows = corpus.embeddings("resnet", kind)?;
        let head =
            |row: ndarray::ArrayView1<f32>| Region::whole(row.iter().copied().take(32).collect());
        (rows
            .rows()
            .into_iter()
            .map(|row| Ok(euclidean.signature(&[head(row)])?)))
        .collect::<Result<Vec<_>>>()
    });
    let photos = [("A photo", "all", &each(&queries?[TUNING..])[..])];
    rows(
        "32 dimensions of ResNet-18, Euclidean",
        of(&euclidean, &images?)?,
        &photos,
    )?;
    Ok(table)
}

fn cells(catalog: &Catalog, word: &str, queries: &[ImageQuery]) -> Result<String> {
    let time = |queries, recall| {
        anyhow::Ok(figure(
            Times::of(queries, |query| catalog.search(word, query, recall))?.median(),
        ))
    };
    let asked = [0.8, 0.95, 0.99];
    let cell = |(recall, found)| Ok(format!("{found:.3} ({})", time(queries, recall)?));
    let cells = asked
        .into_iter()
        .zip(catalog.recalls(word, queries, asked)?)
        .map(cell);
    Ok(cells
        .chain([time(&queries[..20], 1.0)])
        .collect::<Result<Vec<_>>>()?
        .join(" | "))
}

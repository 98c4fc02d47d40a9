//! Filters on a library, with its own tokenizers and file names.

use std::collections::BTreeSet;

use tantivy::collector::DocSetCollector;
use tantivy_likeness::library::Library;
use tantivy_likeness::{Descriptor, Picture};

#[test]
fn names_keywords_and_scripts_are_found_by_their_parts() {
    let long = "k".repeat(5000);
    let photos = [
        ("DSCF4822.JPG", "Seagull"),
        ("DSC04822.JPG", "gull"),
        ("IMG_4823.JPG", "Möwe am Meer"),
        ("DSC_14822_1.png", "東京タワー"),
        ("2019paris2.png", "5*"),
        ("50.png", &long),
    ];
    let folder = tempfile::tempdir().unwrap();
    let library = Library::open_or_create(folder.path(), None).unwrap();
    let grey = Picture::from_rgb(8, 8, vec![128; 8 * 8 * 3]).unwrap();
    let signature = Descriptor::standard().describe(&grey).unwrap();
    let entry = |(name, keyword): (&str, &str)| {
        (
            folder.path().join(name),
            vec![keyword.to_owned()],
            signature.clone(),
        )
    };
    library.fill(photos.into_iter().map(entry)).unwrap();

    let searcher = library.searcher();
    for (filter, expected) in [
        ("4822", &[0, 1][..]),
        ("822", &[]),
        ("*822", &[0, 1, 3]),
        ("name:04822", &[1]),
        ("4822.jpg", &[0, 1]),
        ("dscf", &[0]),
        ("dscf4822", &[0]),
        ("paris", &[4]),
        ("name:DSC*.png", &[3]),
        ("name:img*23", &[2]),
        ("name:*.jpg", &[0, 1, 2]),
        ("*gull*", &[0, 1]),
        ("*gull !gull", &[0]),
        ("keywords:*ÖWE", &[2]),
        ("keyword:*am*", &[2]),
        ("keywords:mö*meer", &[]),
        ("*京*", &[3]),
        ("東*ワ", &[3]),
        ("ワ*東", &[]),
        ("keyword:\"5*\"", &[4]),
        (&format!("keyword:{long}"), &[5]),
        (&long, &[5]),
        (&long[1..], &[]),
    ] {
        let query = library.filter(filter).unwrap();
        let found = searcher.search(&query, &DocSetCollector).unwrap();
        let paths = found
            .into_iter()
            .map(|address| library.photo(&searcher, address).unwrap().path);
        let found = paths.flat_map(|path| photos.iter().position(|photo| path.ends_with(photo.0)));
        assert_eq!(
            Vec::from_iter(BTreeSet::from_iter(found)),
            expected,
            "{filter:.40}"
        );
    }
}

//! Damage to a segment's file of signatures gives an error or a result, never a panic.

use std::path::PathBuf;

use fastrand::Rng;
use tantivy::Directory;
use tantivy::collector::{Count, TopDocs};
use tantivy::directory::RamDirectory;
use tantivy::query::AllQuery;
use tantivy_likeness::{Fusion, ImageQuery, Signature, store};

use super::{FIRST, samples};
use crate::shop::{Product, Shop};

/// A shop of one segment, with the name and bytes of its file.
fn fixture(metric: usize) -> (Shop, Vec<Signature>, RamDirectory, PathBuf, Vec<u8>) {
    let ((descriptor, images), directory) = (samples(metric, 6), RamDirectory::create());
    let mut shop = Shop::new(&descriptor, directory.clone(), 1);
    for (id, images) in (0..).zip(images.chunks(1 + metric % 2)) {
        let images = images.to_vec();
        shop.put(
            id,
            Product {
                images,
                ..Product::default()
            },
        );
    }
    shop.commit();
    let segment = shop.index.searchable_segment_ids().unwrap()[0];
    let path = PathBuf::from(segment.uuid_string()).with_extension("likeness");
    let bytes = directory.atomic_read(&path).unwrap();
    (shop, images, directory, path, bytes)
}

#[test]
fn any_damage_is_survived() {
    let mut rng = Rng::with_seed(3);
    for metric in 0..4 {
        let (shop, images, directory, path, sound) = fixture(metric);
        let plain = ImageQuery::with_feedback(Some(&images[0]), &[], &images[1..2]).unwrap();
        let queries = [plain.clone().fused(Fusion::default()).unwrap(), plain];
        let mut errors = 0;
        for round in 0..300 {
            let mut bytes = sound.clone();
            // Two in three are to the header, or to the directory before tantivy's footer.
            let at = rng
                .usize([0..140, bytes.len() - 400..bytes.len(), 0..bytes.len()][round % 3].clone());
            let end = bytes.len().min(at + rng.usize(1..300));
            match round % 5 {
                0 => bytes.truncate(at),
                1 => bytes[at..end].fill([0, 0x7f, 0x80, 0xff][rng.usize(..4)]),
                2 => rng.fill(&mut bytes[at..end]),
                3 => drop(bytes.drain(at..end)),
                _ => bytes[at] ^= 1 << rng.u8(..8),
            }
            directory.atomic_write(&path, &bytes).unwrap();

            let searcher = shop.searcher();
            assert!(searcher.search(&AllQuery, &Count).is_ok());
            errors += usize::from(store::document(&searcher, FIRST, &[]).is_err());
            for similar in queries.iter().map(|query| shop.photo.similar_to(query)) {
                let _ = searcher.search(&similar, &TopDocs::with_limit(3).order_by_score());
                let top = similar.top(6).approximate([1.0, 0.5][round % 2]);
                for hit in searcher.search(&AllQuery, &top).unwrap_or_default() {
                    let _ = top.explain(&searcher, &hit);
                }
            }
        }
        assert!(errors > 100, "{errors}");
    }
}

#[test]
fn a_missing_file_is_named() {
    let (shop, images, directory, path, _) = fixture(0);
    directory.delete(&path).unwrap();
    let top = shop.photo.similar_to(&images[0]).top(1);
    let error = shop.searcher().search(&AllQuery, &top).unwrap_err();
    assert!(
        error.to_string().contains(path.to_str().unwrap()),
        "{error}"
    );
}

#[test]
fn a_merge_does_not_put_a_fresh_checksum_on_damage_to_any_file() {
    for extension in ["likeness", "store", "fieldnorm"] {
        let (mut shop, images, directory, path, _) = fixture(0);
        let path = path.with_extension(extension);
        let mut bytes = directory.atomic_read(&path).unwrap();
        let at = if extension == "fieldnorm" { 1 } else { 200 };
        bytes[at] ^= 1;
        directory.atomic_write(&path, &bytes).unwrap();
        shop.stock(&images);
        let error = shop.merge(2).unwrap_err();
        assert!(error.to_string().contains("checksum"), "{error}");
        assert_eq!(shop.searcher().segment_readers().len(), 2);
    }
}

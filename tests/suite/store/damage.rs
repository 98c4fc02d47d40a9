//! Damage to a segment's file of signatures gives an error or a result, never a panic.

use std::ops::Bound::{Included, Unbounded};
use std::path::PathBuf;

use fastrand::Rng;
use tantivy::collector::{Count, TopDocs};
use tantivy::directory::RamDirectory;
use tantivy::query::{AllQuery, Query, RangeQuery};
use tantivy::{Directory, Term};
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

#[test]
fn damage_to_an_inverted_file_is_survived() {
    let ((descriptor, images), directory) = (samples(0, 9000), RamDirectory::create());
    let mut shop = Shop::new(&descriptor, directory.clone(), 1);
    shop.stock(&images);
    shop.merge(usize::MAX).unwrap();
    let segment = shop.index.searchable_segment_ids().unwrap()[0];
    let path = PathBuf::from(segment.uuid_string()).with_extension("likeness");
    let sound = directory.atomic_read(&path).unwrap();
    let half = RangeQuery::new(Included(Term::from_field_u64(shop.id, 4000)), Unbounded);

    let mut rng = Rng::with_seed(4);
    for tag in [b"mean", b"cent", b"cbit", b"ends", b"memb", b"bits"].repeat(20) {
        // An entry of the directory has the section's start and length 12 bytes after its tag.
        let entry = sound.windows(4).rposition(|bytes| bytes == tag).unwrap() + 12;
        let [start, len] =
            [0, 1].map(|at| u64::from_le_bytes(sound[entry..].as_chunks().0[at]) as usize);
        let mut bytes = sound.clone();
        let damaged = &mut bytes[start + rng.usize(..len) * rng.usize(..2)..start + len];
        match rng.bool() {
            true => damaged.fill([0, 0x7f, 0x80, 0xff][rng.usize(..4)]),
            false => rng.fill(damaged),
        }
        directory.atomic_write(&path, &bytes).unwrap();
        let top = shop.photo.similar_to(&images[0]).top(6).approximate(0.2);
        for filter in [&AllQuery as &dyn Query, &half] {
            match shop.searcher().search(filter, &top) {
                Ok(hits) => assert!(hits.len() <= 6),
                Err(error) => assert!(error.to_string().contains(".likeness"), "{error}"),
            }
        }
    }
}

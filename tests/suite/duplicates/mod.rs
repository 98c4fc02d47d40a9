//! Duplicates: copies are grouped, and look-alikes are not.

mod command;
mod confirm;
mod edits;
mod pages;
mod public_photos;

use fastrand::Rng;
use rayon::prelude::*;
use tantivy::Term;
use tantivy::query::{AllQuery, Query, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy_likeness::search::Duplicates;
use tantivy_likeness::{Descriptor, Metric, Picture, Region, Signature};

use self::edits::{KINDS, copy, picture};
use self::pages::{Style, page};
use crate::shop::{self, Product, Shop};
use crate::{paint, random};

/// The thumbnail is the same whatever the regions are, and these cost nothing to find.
fn quick() -> Descriptor {
    random::descriptor(Metric::cosine(4, 1.0).unwrap())
}

fn scene(number: usize) -> Picture {
    picture(paint::scene(number).image)
}

fn edited(source: &Picture, kind: usize) -> Picture {
    Picture::from_bytes(copy(source, kind, &mut Rng::with_seed(kind as u64))).unwrap()
}

fn stocked(descriptor: &Descriptor, pictures: &[Picture]) -> Shop {
    let describe = |picture| descriptor.describe(picture).unwrap();
    let mut shop = Shop::in_ram(descriptor);
    shop.stock(&pictures.par_iter().map(describe).collect::<Vec<_>>());
    shop
}

/// The products in each group, all in order.
fn ids(shop: &Shop, query: &dyn Query, collector: &Duplicates) -> Vec<Vec<u64>> {
    let searcher = shop.searcher();
    let mut groups = Vec::new();
    for hits in searcher.search(query, collector).unwrap() {
        let mut ids = Vec::from_iter(hits.iter().map(|hit| shop::id(&searcher, hit.address)));
        ids.sort_unstable();
        groups.push(ids);
    }
    groups.sort();
    groups
}

fn groups(shop: &Shop) -> Vec<Vec<u64>> {
    ids(shop, &AllQuery, &shop.photo.duplicates())
}

#[test]
fn every_kind_of_copy_joins_its_source_under_every_descriptor() {
    let mut pictures = Vec::from_iter((0..24).map(scene));
    for kind in 0..KINDS {
        pictures.push(edited(&pictures[kind], kind));
    }
    let expected = Vec::from_iter((0..KINDS as u64).map(|kind| vec![kind, 24 + kind]));
    for descriptor in [Descriptor::standard(), Descriptor::classic(), quick()] {
        assert_eq!(groups(&stocked(&descriptor, &pictures)), expected);
    }
}

#[test]
fn many_copies_of_one_photo_are_one_group() {
    let source = scene(4);
    let copies = Vec::from_iter((0..40).map(|kind| edited(&source, kind)));
    assert_eq!(groups(&stocked(&quick(), &copies)), [Vec::from_iter(0..40)]);
}

#[test]
fn pages_of_different_text_are_apart_and_a_smaller_copy_is_not() {
    use Style::{Book, Circular, Form, Letterhead, Slide};
    for style in [Book, Letterhead, Form, Slide, Circular] {
        let mut pages = Vec::from_iter((1..=10).map(|seed| page(style, seed)));
        pages.push(edited(&pages[3], 0));
        assert_eq!(groups(&stocked(&quick(), &pages)), [[3, 10]], "{style:?}");
    }
}

#[test]
fn blank_pages_are_grouped_only_at_a_lower_score() {
    let white =
        |side| Picture::from_rgb(side, side, vec![255; (side * side * 3) as usize]).unwrap();
    let mut pages = vec![white(100), white(100), white(640)];
    pages.extend((0..4).flat_map(|seed| [page(Style::Blank, seed), page(Style::BlankScan, seed)]));
    let shop = stocked(&quick(), &pages);
    assert!(groups(&shop).is_empty());
    let loose = ids(&shop, &AllQuery, &shop.photo.duplicates().min_score(0.8));
    assert_eq!(loose.concat().len(), pages.len());
}

#[test]
fn the_same_shapes_in_another_colour_are_no_copy() {
    let shoe = |color: [u8; 3]| {
        picture(image::RgbImage::from_fn(300, 200, |x, y| {
            let is_inside = x.abs_diff(120).pow(2) + 3 * y.abs_diff(x / 2 + 40).pow(2) < 80 * 80;
            image::Rgb(if is_inside { color } else { [255; 3] })
        }))
    };
    let shoes = [[200, 40, 40], [40, 90, 200], [190, 36, 40]].map(shoe);
    assert_eq!(groups(&stocked(&quick(), &shoes)), [[0, 2]]);
}

#[test]
fn thousands_of_identical_pictures_are_one_group() {
    let descriptor = quick();
    let [photo, blank] =
        [scene(0), page(Style::Blank, 0)].map(|picture| descriptor.describe(&picture).unwrap());
    let mut shop = Shop::in_ram(&descriptor);
    shop.stock(&[vec![photo; 3000], vec![blank; 3000]].concat());
    assert_eq!(groups(&shop), [Vec::from_iter(0..3000)]);
}

#[test]
fn groups_follow_the_query_the_deletes_and_each_image_of_a_document() {
    let descriptor = quick();
    let describe = |picture: &Picture| descriptor.describe(picture).unwrap();
    let (one, other) = (scene(1), scene(2));
    let products = [
        ("shoe", vec![describe(&one)]),
        ("shoe", vec![]),
        ("shoe", vec![describe(&other), describe(&edited(&one, 3))]),
        ("hat", vec![describe(&edited(&one, 0))]),
        ("shoe", vec![describe(&other)]),
    ];
    let mut shop = Shop::in_ram(&descriptor);
    for (id, (tags, images)) in (0..).zip(products) {
        shop.put(
            id,
            Product {
                tags: tags.to_owned(),
                model: None,
                images,
            },
        );
        shop.commit();
    }
    assert_eq!(groups(&shop), [vec![0, 2, 3], vec![2, 4]]);
    shop.delete(4);
    shop.commit();
    shop.merge(3).unwrap();
    let shoes = TermQuery::new(
        Term::from_field_text(shop.tags, "shoe"),
        IndexRecordOption::Basic,
    );
    let searcher = shop.searcher();
    let hits = searcher
        .search(&shoes, &shop.photo.duplicates())
        .unwrap()
        .concat();
    let mut found = Vec::from_iter(
        hits.iter()
            .map(|hit| (shop::id(&searcher, hit.address), hit.image)),
    );
    found.sort_unstable();
    assert_eq!(found, [(0, 0), (2, 1)]);
    for bad in [-0.1, 1.1, f32::NAN] {
        assert!(
            searcher
                .search(&shoes, &shop.photo.duplicates().min_score(bad))
                .is_err()
        );
    }
}

/// There are enough vectors for the neighbours to be found by parts.
#[test]
fn an_applications_vectors_are_grouped_by_their_score() {
    const COUNT: u64 = 3000;
    for dimensions in [16, 200] {
        let descriptor = Descriptor::vectors("model", Metric::cosine(dimensions, 1.0).unwrap());
        let vector = |id: u64| -> Signature {
            let (mut source, mut noise) = (Rng::with_seed(id % COUNT), Rng::with_seed(id + COUNT));
            let values = (0..dimensions).map(|_| source.f32() - 0.5 + 0.04 * (noise.f32() - 0.5));
            descriptor
                .signature(&[Region::whole(values.collect())])
                .unwrap()
        };
        let mut shop = Shop::in_ram(&descriptor);
        shop.stock(&Vec::from_iter((0..COUNT + 100).map(vector)));
        assert_eq!(
            groups(&shop),
            Vec::from_iter((0..100).map(|id| vec![id, id + COUNT]))
        );
    }
}

//! Odd pictures, copies and grounds.

use image::{RgbImage, imageops};
use tantivy_likeness::eval::Edit;
use tantivy_likeness::{Descriptor, Fusion, ImageQuery, Picture, Signature};

use super::{both, drawn, picture, score};
use crate::paint::scene;

/// One scene of each kind.
fn gallery(descriptor: &Descriptor) -> Vec<(Picture, Signature)> {
    let described = |number| {
        let picture = picture(scene(number).image);
        let signature = descriptor.describe(&picture).unwrap();
        (picture, signature)
    };
    (0..8).map(described).collect()
}

fn best_of(example: &Signature, images: &[(Picture, Signature)]) -> usize {
    let score = |at: &usize| score(example, &images[*at].1);
    (0..images.len())
        .max_by(|a, b| score(a).total_cmp(&score(b)))
        .unwrap()
}

/// The middle of a scene as a disc, on a plain ground.
fn product(number: usize, ground: u8, side: u32) -> Picture {
    let scene = scene(number).image;
    drawn(side, side, |x, y| {
        let (x, y) = (x as i32 - side as i32 / 2, y as i32 - side as i32 / 2);
        if x * x + y * y < 120 * 120 {
            scene[((x + 192) as u32, (y + 128) as u32)].0
        } else {
            [ground; 3]
        }
    })
}

#[test]
fn degenerate_pictures_have_valid_signatures_that_match_themselves() {
    let stripes = |x: u32, y: u32| [((x + y) * 7) as u8, 90, ((x + y) / 20) as u8];
    let text = |x: u32, y: u32| {
        [if y % 20 < 9 && x % 7 < 2 && x > 40 {
            0
        } else {
            255
        }; 3]
    };
    let mut pictures = vec![
        drawn(64, 64, |_, _| [0; 3]),
        drawn(64, 64, |_, _| [255; 3]),
        drawn(300, 200, |x, y| [u8::from((x, y) != (150, 100)) * 255; 3]),
        drawn(300, 200, |x, y| [((x + y) % 2 * 255) as u8; 3]),
        drawn(200, 300, |x, y| [(x * y / 240) as u8; 3]),
        drawn(1280, 720, text),
        drawn(1, 5000, |_, y| {
            if (2000..3000).contains(&y) {
                [9, 90, 9]
            } else {
                [255; 3]
            }
        }),
    ];
    let sizes = [(1, 1), (2, 3), (1, 5000), (5000, 1), (3, 200_000), (17, 9)];
    pictures.extend(sizes.map(|(width, height)| drawn(width, height, stripes)));
    for descriptor in both() {
        for picture in &pictures {
            let signature = descriptor.describe(picture).unwrap();
            assert_eq!(
                Signature::from_bytes(&signature.to_bytes()).unwrap(),
                signature
            );
            assert_eq!(
                score(&signature, &signature),
                1.0,
                "{descriptor} {picture:?}"
            );
            let fused = ImageQuery::new(&signature)
                .fused(Fusion::default())
                .unwrap();
            assert!(
                fused.score(&signature).unwrap() > 0.99,
                "{descriptor} {picture:?}"
            );
        }
    }
}

#[test]
fn different_flat_colours_do_not_match() {
    let colors = [
        [0; 3],
        [128; 3],
        [255; 3],
        [220, 0, 0],
        [0, 160, 0],
        [0, 0, 220],
        [255, 230, 0],
    ];
    for descriptor in both() {
        let flats = colors.map(|color| descriptor.describe(&drawn(9, 7, |_, _| color)).unwrap());
        for (at, one) in flats.iter().enumerate() {
            for other in &flats[..at] {
                assert!(score(one, other) < 0.5, "{descriptor} {:?}", colors[at]);
            }
        }
    }
}

#[test]
fn a_thumbnail_finds_its_original() {
    for descriptor in both() {
        let images = gallery(&descriptor);
        for (source, (original, _)) in images.iter().enumerate() {
            let thumbnail = Picture::from_bytes(original.to_jpeg(96, 80).unwrap()).unwrap();
            assert_eq!(
                best_of(&descriptor.describe(&thumbnail).unwrap(), &images),
                source
            );
        }
    }
}

#[test]
fn copies_without_colour_or_in_a_border_find_their_source() {
    let descriptor = Descriptor::standard();
    let images = gallery(&descriptor);
    for edit in [Edit::Mirror, Edit::Greyscale, Edit::WhiteBorder] {
        for (source, (original, _)) in images.iter().enumerate() {
            let copy = descriptor
                .describe(&edit.apply(original, 0).unwrap())
                .unwrap();
            assert_eq!(best_of(&copy, &images), source, "{edit}");
        }
    }
}

#[test]
fn a_product_matches_itself_on_another_ground_before_others_on_its_own() {
    let describe = |picture| Descriptor::standard().describe(&picture).unwrap();
    let on_white = Vec::from_iter((0..6).map(|number| describe(product(number, 255, 480))));
    for (number, example) in on_white.iter().enumerate() {
        let same = score(example, &describe(product(number, 225, 300)));
        let others = on_white.iter().filter(|&other| other != example);
        assert!(
            others
                .map(|other| score(example, other))
                .all(|other| other < same)
        );
    }
}

#[test]
fn the_regions_of_a_mounted_print_lie_on_the_print() {
    let mut mount = RgbImage::from_pixel(768, 512, [60, 50, 40].into());
    imageops::replace(&mut mount, &scene(1).image, 96, 128);
    let found = Descriptor::standard().segment(&picture(mount)).unwrap();
    let whole = found.regions.last().unwrap().bounds;
    let edges = [
        (whole.x, 0.125),
        (whole.y, 0.25),
        (whole.width, 0.5),
        (whole.height, 0.5),
    ];
    assert!(edges.iter().all(|(a, b)| (a - b).abs() < 0.02), "{whole:?}");
    let labels = found.labels.unwrap();
    let label = |x: u32| usize::from(labels[(labels.width() * x / 10, labels.height() / 2)][0]);
    assert!(label(4) < found.regions.len() && label(8) >= found.regions.len());
}

#[test]
fn threads_do_not_change_a_signature() {
    for descriptor in both() {
        let picture = picture(scene(3).image);
        let describe = || descriptor.describe(&picture).unwrap();
        let others = std::thread::scope(|scope| {
            [(); 3]
                .map(|()| scope.spawn(describe))
                .map(|thread| thread.join().unwrap())
        });
        assert!(others.iter().all(|other| *other == describe()));
    }
}

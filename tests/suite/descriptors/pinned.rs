//! A released version of a descriptor describes the same way for good.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tantivy_likeness::{Descriptor, Fusion, FuzzyMeasure, ImageQuery, Picture, Region, Source};

use super::{both, drawn, score};

#[derive(Serialize, Deserialize)]
struct Pin {
    descriptor: String,
    /// The size and vector of each region, in thousandths.
    regions: Vec<(i32, Vec<i32>)>,
    /// Its scores against the first picture by homogram, colour and energy, in thousandths.
    global: [i32; 3],
}

/// In whole numbers alone, so that every platform paints the same.
fn pictures() -> [Picture; 3] {
    let field = |x: u32, y: u32| match (x.abs_diff(250).pow(2) + y.abs_diff(80).pow(2), y) {
        (..1600, _) => [250, 200, 40],
        (_, ..150) => [(90 + y / 2) as u8, (140 + y / 2) as u8, 230],
        _ => [
            (40 + x * y % 37) as u8,
            (110 + (x * 7 + y * y) % 61) as u8,
            50,
        ],
    };
    let bricks = |x: u32, y: u32| {
        let is_mortar = y % 24 < 4 || (x + y / 24 * 25) % 50 < 4;
        if is_mortar {
            [190, 185, 170]
        } else {
            [(130 + x / 6) as u8, (50 + y / 8) as u8, 45]
        }
    };
    let mounted = |x: u32, y: u32| match (x, y) {
        (50..434, 70..326) => field(x - 50, y - 70),
        _ => [245, 240, 225],
    };
    [
        drawn(384, 256, field),
        drawn(300, 420, bricks),
        drawn(500, 400, mounted),
    ]
}

fn pin(descriptor: &Descriptor, picture: &Picture) -> Pin {
    let thousandths = |value: f32| (value * 1000.0).round() as i32;
    let signature = descriptor.describe(picture).unwrap();
    let first = descriptor.describe(&pictures()[0]).unwrap();
    let region = |region: Region| {
        (
            thousandths(region.size),
            region.vector.into_iter().map(thousandths).collect(),
        )
    };
    Pin {
        descriptor: descriptor.to_string(),
        regions: signature.regions().into_iter().map(region).collect(),
        global: [Source::Homogram, Source::Color, Source::Energy].map(|source| {
            let alone = Fusion::sugeno(FuzzyMeasure::from_densities(&[(source, 1.0)]).unwrap());
            thousandths(
                ImageQuery::new(&first)
                    .fused(alone)
                    .unwrap()
                    .score(&signature)
                    .unwrap(),
            )
        }),
    }
}

fn agree(descriptor: &Descriptor, one: &Pin, other: &Pin) -> bool {
    let signature = |pin: &Pin| {
        let regions = pin.regions.iter().map(|(size, vector)| Region {
            size: *size as f32,
            ..Region::whole(vector.iter().map(|&value| value as f32 / 1000.0).collect())
        });
        descriptor.signature(&Vec::from_iter(regions)).unwrap()
    };
    let sizes = one
        .regions
        .iter()
        .zip(&other.regions)
        .map(|(a, b)| (a.0, b.0));
    let mut numbers = sizes.chain(one.global.into_iter().zip(other.global));
    one.descriptor == other.descriptor
        && one.regions.len() == other.regions.len()
        && numbers.all(|(a, b)| (a - b).abs() <= 3)
        && score(&signature(one), &signature(other)) >= 0.99
}

#[test]
fn painted_pictures_keep_their_signatures() {
    let mut pinned = include_str!("pinned.jsonl").lines();
    let (mut found, mut is_same) = (String::new(), true);
    for descriptor in both() {
        for picture in pictures() {
            let new = pin(&descriptor, &picture);
            let old = pinned
                .next()
                .map(|line| serde_json::from_str(line).unwrap());
            is_same &= old.is_some_and(|old| agree(&descriptor, &old, &new));
            found += &(serde_json::to_string(&new).unwrap() + "\n");
        }
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pinned.jsonl");
    std::fs::write(&path, found).unwrap();
    assert!(
        is_same,
        "a descriptor has changed: raise its version, then copy {} here",
        path.display()
    );
}

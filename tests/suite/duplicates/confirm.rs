//! Confirming on the pictures: what says something else is no copy.

use std::sync::atomic::{AtomicUsize, Ordering};

use image::{Rgb, RgbImage};
use tantivy_likeness::duplicates::{are_copies, confirm};

use super::*;

/// Three dots across and five down.
const DIGITS: [u16; 10] = [
    0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717,
];

fn pixels(picture: &Picture) -> RgbImage {
    let (width, height) = picture.dimensions();
    picture.resized(width, height).unwrap().into_owned()
}

/// Prints four digits in black on a white label, with dots of this side.
fn print(image: &mut RgbImage, (left, top): (u32, u32), number: u32, dot: u32) {
    for (x, y) in (0..17 * dot).flat_map(|x| (0..7 * dot).map(move |y| (x, y))) {
        let (column, row) = (x / dot, y / dot);
        let is_ink = column % 4 > 0 && (1..6).contains(&row) && {
            let digit = number / 10u32.pow(3 - column / 4) % 10;
            DIGITS[digit as usize] >> (3 * (5 - row) + 3 - column % 4) & 1 == 1
        };
        image[(left + x, top + y)] = Rgb([if is_ink { 0 } else { 255 }; 3]);
    }
}

pub fn captioned(photo: &Picture, number: u32, dot: u32) -> Picture {
    let mut image = pixels(photo);
    let corner = (image.width() * 3 / 5, image.height() * 7 / 10);
    print(&mut image, corner, number, dot);
    picture(image)
}

#[test]
fn every_copy_is_confirmed_and_none_with_another_digit() {
    let grounds = [
        scene(1),
        scene(4),
        scene(12),
        page(Style::Form, 1),
        page(Style::Letterhead, 1),
    ];
    for (ground, photo) in grounds.iter().enumerate() {
        let [one, other] = [1203, 1243].map(|number| captioned(photo, number, 4));
        assert!(!are_copies(&one, &other).unwrap(), "{ground}");
        for kind in 0..KINDS - 1 {
            let [copy, changed] = [&one, &other].map(|source| edited(source, kind));
            assert!(are_copies(&one, &copy).unwrap(), "{ground} {kind}");
            assert!(are_copies(&copy, &one).unwrap(), "{ground} {kind}");
            assert!(!are_copies(&one, &changed).unwrap(), "{ground} {kind}");
        }
    }
}

#[test]
fn one_dot_of_small_print_counts() {
    let form = page(Style::Form, 1);
    let saved = |number| {
        Picture::from_bytes(captioned(&form, number, 2).to_jpeg(600, 90).unwrap()).unwrap()
    };
    assert!(!are_copies(&saved(1203), &saved(1283)).unwrap());
}

#[test]
fn a_caption_on_a_bar_is_no_crop() {
    let photo = pixels(&scene(4));
    let mut meme = RgbImage::from_pixel(photo.width(), photo.height() + 40, Rgb([255; 3]));
    image::imageops::replace(&mut meme, &photo, 0, 0);
    print(&mut meme, (100, photo.height() + 10), 1203, 3);
    assert!(!are_copies(&picture(photo), &picture(meme)).unwrap());
}

#[test]
fn wallpapers_in_other_colours_are_no_copies() {
    let patterns: [fn(u32, u32) -> u32; 3] = [
        |_, _| 80,
        |x, y| 40 + (x + y) / 9,
        |x, y| 50 + (x * x / 900 + y / 30) % 3 * 20,
    ];
    for (number, pattern) in patterns.into_iter().enumerate() {
        let wallpaper = |color: [u32; 3]| {
            picture(RgbImage::from_fn(320, 200, |x, y| {
                Rgb(color.map(|level| (level * pattern(x, y) / 100) as u8))
            }))
        };
        let blue = wallpaper([60, 120, 220]);
        assert!(are_copies(&blue, &edited(&blue, 0)).unwrap(), "{number}");
        for color in [[60, 160, 220], [110, 110, 220], [220, 120, 60]] {
            assert!(
                !are_copies(&blue, &edited(&wallpaper(color), 0)).unwrap(),
                "{number} {color:?}"
            );
        }
    }
}

#[test]
fn pictures_of_any_shape_can_be_compared() {
    let mut rng = Rng::with_seed(5);
    let shapes = [(1, 1), (2, 3), (1, 900), (3000, 2), (40, 17), (200, 200)];
    let noise = |(width, height)| {
        picture(RgbImage::from_fn(
            width,
            height,
            |_, _| Rgb([rng.u8(..); 3]),
        ))
    };
    let pictures = shapes.map(noise);
    for (at, one) in pictures.iter().enumerate() {
        assert!(are_copies(one, one).unwrap(), "{:?}", shapes[at]);
        for other in &pictures[at + 1..] {
            let is_copy = are_copies(other, one).unwrap();
            // A few pixels are a fair miniature of anything of their shade.
            assert!(!is_copy || at < 2, "{:?}", shapes[at]);
        }
    }
}

#[test]
fn many_filled_in_forms_find_their_own_copies_without_trying_all_pairs() {
    const FORMS: usize = 30;
    let form = page(Style::Form, 1);
    let mut pictures =
        Vec::from_iter((0..FORMS as u32).map(|number| captioned(&form, 1000 + 37 * number, 4)));
    for number in 0..FORMS {
        pictures.push(edited(&pictures[number], [0, 1, 3, 4][number % 4]));
    }
    let opened = AtomicUsize::new(0);
    let sets = confirm(pictures.len(), |number| {
        opened.fetch_add(1, Ordering::Relaxed);
        Some(pictures[number].clone())
    });
    assert_eq!(
        sets,
        Vec::from_iter((0..FORMS).map(|number| vec![number, FORMS + number]))
    );
    assert!(opened.into_inner() <= 7 * pictures.len());
}

#[test]
fn a_picture_that_cannot_be_opened_is_nobodys_copy() {
    let photo = scene(4);
    let sets = confirm(4, |number| (number % 2 == 1).then(|| photo.clone()));
    assert_eq!(sets, [vec![0], vec![1, 3], vec![2]]);
}

#[test]
fn a_miniature_does_not_join_two_that_differ() {
    let [one, other] = [1203, 1243].map(|number| captioned(&page(Style::Letterhead, 1), number, 1));
    let miniature = Picture::from_bytes(one.to_jpeg(100, 85).unwrap()).unwrap();
    assert!(are_copies(&other, &miniature).unwrap());
    let pictures = [one, other, miniature];
    let sets = confirm(3, |number| Some(pictures[number].clone()));
    assert!(sets.len() == 2 && !sets[0].contains(&1), "{sets:?}");
}

#[test]
fn a_crop_without_the_caption_does_not_join_two_that_differ() {
    let photo = scene(4);
    let (width, height) = photo.dimensions();
    let meme = |number| {
        let mut image = pixels(&photo);
        print(&mut image, (100, height - 26), number, 3);
        picture(image)
    };
    let pictures = [
        photo.crop(0, 0, width, height - 30).unwrap(),
        meme(1203),
        meme(7748),
        meme(7748),
    ];
    let sets = confirm(4, |number| Some(pictures[number].clone()));
    assert_eq!(sets, [vec![0, 1], vec![2, 3]]);
}

#[test]
fn small_pages_of_other_text_are_no_copies() {
    for style in [Style::Book, Style::Letterhead, Style::Form, Style::Circular] {
        for side in [594, 300, 200] {
            let other = Picture::from_bytes(page(style, 2).to_jpeg(side, 85).unwrap()).unwrap();
            assert!(
                !are_copies(&page(style, 1), &other).unwrap(),
                "{style:?} {side}"
            );
        }
    }
}

#[test]
fn a_mark_of_another_colour_counts_although_it_is_as_dark() {
    let marked = |color| {
        let mut form = pixels(&page(Style::Form, 1));
        image::imageops::replace(
            &mut form,
            &RgbImage::from_pixel(12, 12, Rgb(color)),
            200,
            520,
        );
        picture(form)
    };
    let red = marked([220, 40, 40]);
    assert!(are_copies(&red, &edited(&red, 1)).unwrap());
    assert!(!are_copies(&red, &edited(&marked([20, 135, 60]), 1)).unwrap());
}

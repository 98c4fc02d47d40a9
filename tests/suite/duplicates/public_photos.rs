//! Precision and recall on real photos.

use super::*;

fn photos(set: &str) -> Vec<Picture> {
    let files = walkdir::WalkDir::new(crate::data().join(set)).sort_by_file_name();
    let paths = files.into_iter().map(|file| file.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "jpg"));
    paths.map(|path| Picture::open(path).unwrap()).collect()
}

/// The collector's groups, confirmed on the pictures.
fn confirmed(pictures: &[Picture]) -> Vec<Vec<u64>> {
    let split = |group: &Vec<u64>| {
        let open = |place: usize| Some(pictures[group[place] as usize].clone());
        let sets = tantivy_likeness::duplicates::confirm(group.len(), open).into_iter();
        Vec::from_iter(sets.map(|set| set.iter().map(|&place| group[place]).collect()))
    };
    groups(&stocked(&Descriptor::standard(), pictures))
        .iter()
        .flat_map(split)
        .collect()
}

fn pairs(groups: Vec<Vec<u64>>) -> Vec<(u64, u64)> {
    let of_group = |group: &[u64]| {
        let later = |at: usize| group[at + 1..].iter().map(move |&other| (group[at], other));
        Vec::from_iter((0..group.len()).flat_map(later))
    };
    groups.iter().flat_map(|group| of_group(group)).collect()
}

/// Corel's own duplicates count as wrong here, for want of labels.
#[test]
#[ignore = "needs LIKENESS_DATA"]
fn a_thousand_copies_are_found_in_corel() {
    let mut pictures = photos("corel-5k");
    let count = pictures.len() as u64;
    for number in 0..1000 {
        pictures.push(edited(&pictures[5 * number], number));
    }
    let pairs = pairs(confirmed(&pictures));
    let right = pairs
        .iter()
        .filter(|&&(one, other)| other >= count && one == 5 * (other - count));
    let right = right.count() as f64;
    let (precision, recall) = (right / pairs.len() as f64, right / 1000.0);
    println!("precision {precision:.3}, recall {recall:.3}");
    assert!(precision >= 0.99 && recall >= 0.98);
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn views_of_one_object_are_seldom_grouped() {
    let pairs = pairs(confirmed(&photos("ukbench-300")));
    println!("{} of 450 pairs of views", pairs.len());
    assert!(pairs.iter().all(|(one, other)| one / 4 == other / 4));
    assert!(pairs.len() <= 450 / 20);
}

#[test]
#[ignore = "needs LIKENESS_DATA"]
fn one_other_digit_on_a_photo_makes_no_copy() {
    use super::confirm::captioned;
    use tantivy_likeness::duplicates::are_copies;

    for (number, photo) in photos("corel-1000").iter().enumerate().step_by(10) {
        let [one, other] = [1203, 1243].map(|digits| captioned(photo, digits, 3));
        assert!(are_copies(&one, &edited(&one, 0)).unwrap(), "{number}");
        assert!(!are_copies(&one, &edited(&other, 1)).unwrap(), "{number}");
    }
}

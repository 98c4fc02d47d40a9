//! `AND`, `OR` and `NOT`, against a model on sets.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;
use tantivy::Index;
use tantivy::schema::{Schema, TEXT};
use tantivy_likeness::filter::FilterParser;

use super::{index, matches};

const WORDS: [&str; 5] = ["sky", "sea", "city", "sun", "tree"];

/// One document for each subset of the words: bit `i` of its number says whether it has word `i`.
fn subsets() -> (Index, FilterParser) {
    let mut schema = Schema::builder();
    let tags = schema.add_text_field("tags", TEXT);
    let words = |doc: u32| {
        Vec::from_iter(
            (0..5)
                .filter(|bit| doc >> bit & 1 == 1)
                .map(|bit| WORDS[bit]),
        )
    };
    let index = index(
        schema.build(),
        (0..32).map(|doc| json!({ "tags": words(doc) })),
    );
    let parser = FilterParser::for_index(&index, vec![tags]);
    (index, parser)
}

fn with(word: usize) -> BTreeSet<u32> {
    (0..32).filter(|doc| doc >> word & 1 == 1).collect()
}

fn not(set: &BTreeSet<u32>) -> BTreeSet<u32> {
    &BTreeSet::from_iter(0..32) - set
}

/// A random filter and what it means. It has only the parentheses that it needs in a place that
/// binds as tightly as `binding` (0 for OR, 1 for AND and 2 for NOT), and a few more.
fn random(rng: &mut Rng, depth: u32, binding: u8) -> (String, BTreeSet<u32>) {
    let (own, text, set) = match if depth == 0 { 3 } else { rng.u8(..4) } {
        0 => {
            let [(a, left), (b, right)] = [(); 2].map(|()| random(rng, depth - 1, 0));
            let or = ["OR", "|", "||"][rng.usize(..3)];
            (0, format!("{a} {or} {b}"), &left | &right)
        }
        1 => {
            let [(a, left), (b, right)] = [(); 2].map(|()| random(rng, depth - 1, 1));
            let and = [" AND ", " ", " && ", " & ", " + "][rng.usize(..5)];
            (1, format!("{a}{and}{b}"), &left & &right)
        }
        2 => {
            let (a, inner) = random(rng, depth - 1, 2);
            let signs = ["NOT ", "!", "! ", "-", "–", "−"];
            let sign = signs[rng.usize(
                ..if a.starts_with(['-', '–', '−']) {
                    3
                } else {
                    6
                },
            )];
            (2, format!("{sign}{a}"), not(&inner))
        }
        _ => {
            let word = rng.usize(..WORDS.len());
            let name = ["", "tags:", "+"][rng.usize(..3)];
            (3, format!("{name}{}", WORDS[word]), with(word))
        }
    };
    match own < binding || rng.u8(..8) == 0 {
        true => (format!("{}({text})", ["", "tags:"][rng.usize(..2)]), set),
        false => (text, set),
    }
}

#[test]
fn random_logic_means_what_it_does_on_sets() {
    let (index, parser) = subsets();
    let mut rng = Rng::with_seed(1);
    for _ in 0..1500 {
        let (filter, expected) = random(&mut rng, 4, 0);
        let query = parser
            .parse(&filter)
            .unwrap_or_else(|error| panic!("{filter}: {error}"));
        assert_eq!(matches(&index, &query), expected, "{filter}");
    }
}

#[test]
fn not_works_where_tantivy_s_own_parser_ignores_it() {
    let (index, parser) = subsets();
    let (sky, sea, city) = (with(0), with(1), with(2));
    for (filter, expected) in [
        ("NOT sky", not(&sky)),
        ("sky AND NOT city", &sky - &city),
        ("NOT city AND sky", &sky - &city),
        ("sky OR NOT city", &sky | &not(&city)),
        ("NOT NOT sky", sky.clone()),
        ("sky sea OR city", &(&sky & &sea) | &city),
        ("tags:(sky NOT city)", &sky - &city),
        ("NOT *", BTreeSet::new()),
        ("  ", not(&BTreeSet::new())),
    ] {
        assert_eq!(
            matches(&index, &parser.parse(filter).unwrap()),
            expected,
            "{filter}"
        );
    }
}

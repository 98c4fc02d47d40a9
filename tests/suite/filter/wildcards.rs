//! Stars and file names, against a matcher that tries every way through the text.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;
use tantivy::schema::{STRING, Schema, TEXT};
use tantivy_likeness::filter::{ColumnKind, FilterParser};

use super::{index, matches};

/// Whether `pattern` matches a start of `text` after which `may_end` holds. A star takes no `stop`.
fn glob(pattern: &[u8], text: &[u8], at: usize, stop: u8, may_end: &dyn Fn(usize) -> bool) -> bool {
    let next = text.get(at).copied();
    match pattern {
        [] => may_end(at),
        [b'*', rest @ ..] => {
            glob(rest, text, at, stop, may_end)
                || next.is_some_and(|next| next != stop)
                    && glob(pattern, text, at + 1, stop, may_end)
        }
        [first, rest @ ..] => next == Some(*first) && glob(rest, text, at + 1, stop, may_end),
    }
}

fn in_words(pattern: &str, text: &str) -> bool {
    let text = text.as_bytes();
    let may_end = |at: usize| at == text.len() || text[at] == b' ';
    let mut starts = (0..text.len()).filter(|&at| at == 0 || text[at - 1] == b' ');
    starts.any(|at| glob(pattern.as_bytes(), text, at, b' ', &may_end))
}

fn in_whole(pattern: &str, text: &str) -> bool {
    glob(pattern.as_bytes(), text.as_bytes(), 0, 0, &|at| {
        at == text.len()
    })
}

fn in_file_name(pattern: &str, text: &str) -> bool {
    let text = text.as_bytes();
    let class = |at: usize| {
        text.get(at)
            .map(|byte| (byte.is_ascii_digit(), *byte == b' '))
    };
    let is_edge = |at: usize| at == 0 || class(at - 1) != class(at);
    let mut starts = (0..text.len()).filter(|&at| is_edge(at));
    starts.any(|at| glob(pattern.as_bytes(), text, at, 0, &is_edge))
}

fn random_words(rng: &mut Rng, most_words: usize, most_letters: usize) -> Vec<String> {
    let count = rng.usize(1..=most_words);
    let word = |_| {
        String::from_iter(
            (0..rng.usize(1..=most_letters)).map(|_| ['a', 'b', '1', '2'][rng.usize(..4)]),
        )
    };
    (0..count).map(word).collect()
}

#[test]
fn random_stars_find_what_a_naive_matcher_finds() {
    let mut schema = Schema::builder();
    schema.add_text_field("words", TEXT);
    schema.add_text_field("whole", STRING);
    let file = schema.add_text_field("file", TEXT);
    let more = schema.add_json_field("more", TEXT);
    let mut rng = Rng::with_seed(4);
    let texts =
        Vec::from_iter((0..300).map(|_| [(); 2].map(|()| random_words(&mut rng, 4, 5).join(" "))));
    let documents = texts.iter().map(|texts| {
        let more = json!({ "column": texts, "column2": "a b 1 2" });
        json!({ "words": texts, "whole": texts, "file": texts[0], "more": more })
    });
    let index = index(schema.build(), documents);
    let parser = FilterParser::for_index(&index, Vec::new())
        .file_names(vec![file])
        .column(more, "column", ColumnKind::Text);
    let mut telling = 0;
    for _ in 0..1500 {
        let mut words = random_words(&mut rng, 3, 3);
        for word in &mut words {
            for _ in 0..rng.usize(..3) {
                word.insert(rng.usize(..=word.len()), '*');
            }
        }
        let pattern = words.join(" ");
        let name = ["words", "column", "whole", "file"][rng.usize(..4)];
        let holds = |[first, second]: &[String; 2]| match name {
            "file" => in_file_name(&pattern, first),
            "whole" => in_whole(&pattern, first) || in_whole(&pattern, second),
            _ => in_words(&pattern, first) || in_words(&pattern, second),
        };
        let expected = BTreeSet::from_iter((0..300).filter(|&doc| holds(&texts[doc as usize])));
        let filter = format!("{name}:{}", words.join("\\ "));
        assert_eq!(
            matches(&index, &parser.parse(&filter).unwrap()),
            expected,
            "{filter}"
        );
        telling += usize::from((1..300).contains(&expected.len()));
    }
    assert!(telling > 700, "{telling}");
}

#[test]
fn a_star_stands_for_any_number_of_terms() {
    let mut schema = Schema::builder();
    let name = schema.add_text_field("name", TEXT);
    let names = (0..20_000).map(|number| json!({ "name": format!("IMG_{number:06}.png") }));
    let index = index(schema.build(), names);
    let parser = FilterParser::for_index(&index, vec![name]);
    for filter in ["IMG_0*", "\"img 0\"*", "0*", "*mg_0*.png", "IMG_*", "*.png"] {
        assert_eq!(
            matches(&index, &parser.parse(filter).unwrap()).len(),
            20_000,
            "{filter}"
        );
    }
}

//! Single conditions, and the refusal of bad ones.

use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::json;
use tantivy::Index;
use tantivy::schema::{FAST, INDEXED, STRING, Schema, TEXT};
use tantivy_likeness::filter::{ColumnKind, FilterParser, MAX_LENGTH};

use super::{index, matches};

static SHOP: LazyLock<(Index, FilterParser)> = LazyLock::new(|| {
    let mut schema = Schema::builder();
    let title = schema.add_text_field("title", TEXT);
    schema.add_text_field("sku", STRING);
    schema.add_bool_field("in_stock", INDEXED);
    schema.add_i64_field("stock", INDEXED | FAST);
    schema.add_f64_field("weight", FAST);
    schema.add_date_field("added", FAST);
    let more = schema.add_json_field("more", TEXT | FAST);
    let products = [
        json!({ "title": "Red running shoe", "sku": "A-1", "in_stock": true, "stock": -1, "weight": 0.5,
                "added": "2018-12-31T23:59:59Z", "more": { "price": 19.5, "code": "0012", "colour": "red" } }),
        json!({ "title": "O'Brien's red hat", "sku": "A-2", "in_stock": false, "stock": 5, "weight": 2.0,
                "added": "2019-06-30T18:45:00Z", "more": { "price": 50, "code": 12 } }),
        json!({ "title": "Shoe rack, black and white", "sku": "B 1", "in_stock": true, "stock": 9,
                "added": "2019-07-01T00:00:00Z", "more": { "price": 120, "colour": "dark blue" } }),
    ];
    let index = index(schema.build(), products);
    let parser = FilterParser::for_index(&index, vec![title])
        .column(more, "price", ColumnKind::Number)
        .column(more, "code", ColumnKind::Number)
        .column(more, "colour", ColumnKind::Text);
    (index, parser)
});

#[track_caller]
fn assert_matches(cases: &[(&str, &[u32])]) {
    let (index, parser) = &*SHOP;
    for (filter, expected) in cases {
        let query = parser
            .parse(filter)
            .unwrap_or_else(|error| panic!("{filter}: {error}"));
        assert_eq!(
            Vec::from_iter(matches(index, &query)),
            *expected,
            "{filter}"
        );
    }
}

#[test]
fn words_phrases_and_prefixes() {
    assert_matches(&[
        ("red shoe", &[0]),
        ("\"red hat\"", &[1]),
        ("“red hat”", &[1]),
        ("\"hat red\"", &[]),
        ("“hat red”", &[]),
        ("Title: RED", &[0, 1]),
        ("run*", &[0]),
        ("\"red ru\"*", &[0]),
        ("O'Brien's", &[1]),
        ("black and white", &[2]),
        ("white and rack", &[2]),
        ("black \"and\" white", &[2]),
        ("black & white", &[2]),
        ("sku:A-1", &[0]),
        ("sku:IN [A-2 \"B 1\"]", &[1, 2]),
        ("in_stock:true", &[0, 2]),
        ("colour:\"dark blue\"", &[2]),
        ("more.colour:red", &[0]),
        ("NOT colour:*", &[1]),
    ]);
}

#[test]
fn numbers_compare_as_numbers_and_codes_stay_as_typed() {
    assert_matches(&[
        ("price:<50", &[0]),
        ("price:<=50", &[0, 1]),
        ("price: > 19.5", &[1, 2]),
        ("price:[19.5 TO 50]", &[0, 1]),
        ("price:{19.5 TO *]", &[1, 2]),
        ("price:50", &[1]),
        ("price:50.0", &[1]),
        ("price:19.50", &[0]),
        ("code:0012", &[0]),
        ("code:12", &[1]),
        ("stock:-1", &[0]),
        ("stock:(-1 OR 9)", &[0, 2]),
        ("stock:>=5", &[1, 2]),
        ("weight:2", &[1]),
        ("NOT weight:>1", &[0, 2]),
    ]);
}

#[test]
fn a_partial_date_is_its_whole_period() {
    assert_matches(&[
        ("added:2019", &[1, 2]),
        ("added:>2019-06", &[2]),
        ("added:>=2019-06", &[1, 2]),
        ("added:<2019", &[0]),
        ("added:<=2019-06-30", &[0, 1]),
        ("added:[2018 TO 2019-06]", &[0, 1]),
        ("added:2019-06-30T18:45", &[1]),
        ("added:\"2019-06-30 18:45\"", &[1]),
        ("added:<9999", &[0, 1, 2]),
    ]);
}

#[test]
fn a_bad_filter_says_what_to_do() {
    let (too_long, too_deep) = ("a ".repeat(MAX_LENGTH), "(".repeat(5000));
    for (filter, advice) in [
        ("prize:<50", "use one of: title, sku"),
        ("red AND", "lacks a condition at its end"),
        ("OR red", "before `OR`"),
        ("(red", "`(` without its partner"),
        ("red)", "`)` without its partner"),
        ("\"red", "without its partner"),
        ("title:", "cannot read `title:`"),
        ("red or black", "write `OR` in capitals"),
        ("shoe not red", "write `NOT` in capitals"),
        ("title:red and not hat", "write `AND` in capitals"),
        ("price:<cheap", "a number such as"),
        ("price<50", "write `price:<50`"),
        ("price >= 50", "`name:<5`"),
        ("sku = A-1", "`name:value`"),
        ("sku!=A-1", "write `NOT sku:A-1`"),
        ("sku=A-1", "write `sku:A-1`"),
        ("added:yesterday", "a date such as"),
        ("added:2019-13", "a date such as"),
        ("colour:>5", "not numbers"),
        (&too_long, "shorten it"),
        (&too_deep, "flatten them"),
    ] {
        let error = SHOP
            .1
            .parse(filter)
            .err()
            .unwrap_or_else(|| panic!("{filter} was accepted"));
        assert!(error.to_string().contains(advice), "{filter}: {error}");
    }
}

#[test]
fn any_text_gives_an_error_or_a_query_that_runs() {
    let pieces = "title: sku: in_stock: stock: weight: added: more: more.x: price: colour: red 1 -1 2.5 1e999 \
        99999999999999999999 2019 2019-06 true AND OR NOT IN TO ( ) [ ] { } \" ' * < > = : ^ ~ \\ / - + é 東 “";
    let pieces = Vec::from_iter(pieces.split(' ').chain([" "; 10]));
    let (index, parser) = &*SHOP;
    let (searcher, mut rng, mut accepted) =
        (index.reader().unwrap().searcher(), Rng::with_seed(2), 0);
    for _ in 0..30_000 {
        let filter =
            String::from_iter((0..rng.usize(1..8)).map(|_| pieces[rng.usize(..pieces.len())]));
        let run =
            || Some(searcher.search(&parser.parse(&filter).ok()?, &tantivy::collector::Count));
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
            Ok(None) => {}
            Ok(Some(Ok(_))) => accepted += 1,
            outcome => panic!("{filter}: {outcome:?}"),
        }
    }
    assert!(accepted > 3000, "{accepted}");
}

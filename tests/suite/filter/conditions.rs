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
        ("‘hat red’", &[]),
        ("\"red shoe\"~1", &[0]),
        ("\"red ru*\"", &[0]),
        ("\"red * shoe\"", &[0]),
        ("sku:*-2", &[1]),
        ("sku:\"A*\"", &[]),
        ("sku:\"B \"*", &[2]),
        ("sku:IN [A-1, A-2]", &[0, 1]),
        ("colour:*ark", &[2]),
        ("in_stock:TRUE", &[0, 2]),
        ("title：（hat OR rack）^2 ！shoe", &[1]),
        ("title:(shoe -2019)", &[0, 2]),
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
        ("stock:5.0", &[1]),
        ("stock:5.5", &[]),
        ("stock:<−0.5", &[0]),
        ("code:\"1.2E1\"", &[]),
        ("weight:2", &[1]),
        ("NOT weight:>1", &[0, 2]),
    ]);
}

#[test]
fn random_comparisons_hold_for_every_type_of_number() {
    let mut schema = Schema::builder();
    schema.add_u64_field("unsigned", FAST);
    schema.add_i64_field("signed", INDEXED);
    schema.add_f64_field("fraction", INDEXED | FAST);
    schema.add_json_field("more", TEXT | FAST);
    let columns = |doc: u32| (doc, i64::from(doc) - 4, f64::from(doc) / 2.0 - 2.0);
    let documents = (0..9).map(columns).map(|(unsigned, signed, fraction)| {
        let more = json!({ "signed": signed, "fraction": fraction });
        json!({ "unsigned": unsigned, "signed": signed, "fraction": fraction, "more": more })
    });
    let index = index(schema.build(), documents);
    let parser = FilterParser::for_index(&index, Vec::new());
    let mut rng = Rng::with_seed(3);
    for _ in 0..600 {
        let name = [
            "unsigned",
            "signed",
            "fraction",
            "more.signed",
            "more.fraction",
        ][rng.usize(..5)];
        let mut number = || match rng.u8(..12) {
            0 => 1e30,
            1 => -1e30,
            _ => f64::from(rng.i8(-20..40)) / 4.0,
        };
        let (one, other) = (number(), number());
        let (low, high) = (one.min(other), one.max(other));
        let tests: [(String, &dyn Fn(f64) -> bool); 7] = [
            (format!("{one}"), &|value| value == one),
            (format!("<{one}"), &|value| value < one),
            (format!("<={one}"), &|value| value <= one),
            (format!(">{one}"), &|value| value > one),
            (format!(">={one}"), &|value| value >= one),
            (format!("[{low} TO {high}}}"), &|value| {
                low <= value && value < high
            }),
            (format!("{{{low} TO {high}]"), &|value| {
                low < value && value <= high
            }),
        ];
        let (text, holds) = &tests[rng.usize(..tests.len())];
        let value = |doc| match (name.trim_start_matches("more."), columns(doc)) {
            ("unsigned", (value, ..)) => value.into(),
            ("signed", (_, value, _)) => value as f64,
            (_, (.., value)) => value,
        };
        let filter = format!("{name}:{text}");
        let found = matches(&index, &parser.parse(&filter).unwrap());
        assert_eq!(
            found,
            (0..9).filter(|&doc| holds(value(doc))).collect(),
            "{filter}"
        );
    }
}

#[test]
fn a_column_of_numbers_takes_the_text_that_it_holds() {
    let mut schema = Schema::builder();
    let more = schema.add_json_field("more", TEXT | FAST);
    let sizes = [json!(12000), json!("XL"), json!("12E3")];
    let index = index(
        schema.build(),
        sizes.map(|size| json!({ "more": { "size": size } })),
    );
    let parser =
        FilterParser::for_index(&index, Vec::new()).column(more, "size", ColumnKind::Number);
    for (filter, expected) in [("size:12000", 0), ("size:xl", 1), ("size:12E3", 2)] {
        let found = matches(&index, &parser.parse(filter).unwrap());
        assert_eq!(Vec::from_iter(found), [expected], "{filter}");
    }
    assert!(parser.parse("size:XS").is_err());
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
        ("stock:four", "a number such as"),
        ("weight:nan", "a number such as"),
        ("stock:>1,000", "a number such as 1000"),
        ("price:1,000", "a number such as 1000"),
        ("price:cheap", "a number such as"),
        ("price:10-50", "[1 TO 5]"),
        ("price:5*", "a number such as"),
        ("stock:5+", ">=4"),
        ("price:10 to 50", "[1 TO 5]"),
        ("price:[50 TO 10]", "lesser value first"),
        ("added:[2020 TO 2018]", "lesser value first"),
        ("in_stock:yes", "`true` or `false`"),
        ("title:[\"a b\" TO c]", "one word"),
        ("red - shoe", "`NOT word`"),
        ("red — shoe", "`NOT word`"),
        ("red --shoe", "`NOT word`"),
        ("title:-shoe", "`NOT title:word`"),
        ("title:!shoe", "`NOT title:word`"),
        ("title:NOT shoe", "`NOT title:word`"),
        ("sku:!=A-1", "write `NOT sku:A-1`"),
        ("price≥50", "write `price:≥50`"),
        ("red|black", "(a OR b)"),
        ("red&&black", "(a AND b)"),
        ("title:red,black", "`title:(a OR b)`"),
        ("red!shoe", "(a NOT b)"),
        ("r?d", "write `*`"),
        ("%red%", "write `*`"),
        ("red~1", "no fuzzy"),
        ("~red", "no fuzzy"),
        ("/r.d/", "regular expressions"),
        ("red XOR black", "`AND`, `OR` and `NOT`"),
        ("sku IN (A B)", "`name:IN [a b]`"),
        ("sku IN [A B]", "`name:IN [a b]`"),
        ("red / black", "no letters or digits"),
        ("red ^shoe", "cannot read `^shoe`"),
        (&format!("red {}", "a".repeat(50)), "shorter words"),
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
        99999999999999999999 2019 2019-06 true AND OR NOT IN TO ( ) [ ] { } \" ' * < > = : ^ ~ \\ / - + é 東 “ ” ! – ? , | ： （ ≥";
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
    assert!(accepted > 2000, "{accepted}");
}

//! Metadata files.

use serde_json::json;
use tantivy_likeness::filter::ColumnKind;
use tantivy_likeness::library::{Example, Photo, Search};

use super::album::{Album, Run};

pub const CLEAN: &str = "path,keywords,Price (€),Code,In stock,Added
1.bmp,red;running shoe,19.5,0012,true,2019-06-30
2.bmp,blue,1250,12,false,2020-01-15
sub/3.bmp,red,50,0300,true,2019-01-20
";

fn shop() -> Album {
    let album = Album::new();
    album.paint_all("p", 1..=2);
    album.paint_all("p/sub", 3..=3);
    album
}

#[track_caller]
fn load(album: &Album, table: impl AsRef<[u8]>) -> Run {
    album.write("p/list.csv", table);
    album.sync_with(album.options("p").metadata(album.at("p/list.csv")))
}

#[test]
fn other_columns_become_filters_and_photos_carry_them() {
    let album = shop();
    assert_eq!(load(&album, CLEAN).counts(), ([3, 0, 0, 0], 3));
    let columns = album.library.columns();
    let columns = Vec::from_iter(columns.iter().map(|column| (&*column.name, column.kind)));
    let (date, number, text) = (ColumnKind::Date, ColumnKind::Number, ColumnKind::Text);
    assert_eq!(
        columns,
        [
            ("added", date),
            ("code", number),
            ("in_stock", text),
            ("price", number)
        ]
    );
    let carried = json!({ "added": "2019-06-30", "code": "0012", "in_stock": true, "price": 19.5 });
    assert_eq!(json!(album.photos("")[0].columns), carried);
    for (filter, expected) in [
        ("price:<50", "p/1.bmp"),
        ("price:[50 TO 2000]", "p/2.bmp p/sub/3.bmp"),
        ("price:1250", "p/2.bmp"),
        ("code:0012", "p/1.bmp"),
        ("code:>100", "p/sub/3.bmp"),
        ("in_stock:TRUE added:2019-06", "p/1.bmp"),
        ("added:>2019", "p/2.bmp"),
        ("keyword:\"running shoe\"", "p/1.bmp"),
    ] {
        assert_eq!(album.find(filter), expected, "{filter}");
    }
    let error = album.library.filter("prize:<50").unwrap_err().to_string();
    assert!(
        error.contains("`prize`") && error.contains("price"),
        "{error}"
    );
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_result() {
    let album = shop();
    load(&album, CLEAN);
    let clean = album.photos("");
    let quoted = CLEAN.replace("red;running shoe", "\"red;running shoe\"");
    let utf16 = Vec::from_iter(
        format!("\u{feff}{CLEAN}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let json_lines = r#"{"path": "1.bmp", "keywords": ["red", "running shoe"], "price": 19.5, "code": "0012", "in_stock": true, "added": "2019-06-30"}

        {"Path": "2.bmp", "keywords": "blue", "price": "1250", "code": "12", "in_stock": false, "added": "2020-01-15", "note": null}
        {"path": "sub/3.bmp", "keywords": ["red"], "price": 50, "code": "0300", "in_stock": true, "added": "2019-01-20"}"#;
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        quoted.replace(',', ", "),
        quoted
            .replace(',', ";")
            .replace("19.5", "19,50")
            .replace("1250", "1.250,00"),
        CLEAN.replace("1250", "\"€1,250.00\""),
        CLEAN.replace("red;running shoe", "\"red, running shoe\""),
        CLEAN
            .replace("path,keywords", "PATH,Keywords")
            .replace("true", "TRUE"),
        CLEAN.replace("path", "File Name"),
        CLEAN.replace("sub/3.bmp", ".\\Sub\\3.BMP"),
        CLEAN.replace("sub/3.bmp", &album.at("p/sub/3.bmp").display().to_string()),
        CLEAN
            .replace("2019-06-30", "30/06/2019")
            .replace("2020-01-15", "15 Jan 2020"),
        format!(
            "Spring catalogue,,,,,\n\n{}",
            CLEAN.replace('\n', "\n,,,,,\n\n")
        ),
        format!("sep=,\n{}", CLEAN.replace('\n', ",\n")),
        json_lines.to_owned(),
    ];
    for table in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let run = load(&album, &table);
        let table = String::from_utf8_lossy(&table);
        assert_eq!(album.photos(""), clean, "{table}");
        assert_eq!(run.summary.metadata[0].remarks, [""; 0], "{table}");
    }
}

#[test]
fn a_table_that_cannot_be_used_names_the_cause_and_changes_nothing() {
    let album = shop();
    load(&album, CLEAN);
    let clean = album.photos("");
    for (table, cause) in [
        (&b"PK\x03\x04\x14\0"[..], "save it as CSV"),
        (
            b"// list\n{\"path\": \"1.bmp\"}\n",
            "not JSON Lines: expected value at line 1",
        ),
        (b"", "it is empty"),
        (b"path,keywords\n1.bmp,caf\xe9\n", "line 2 is not UTF-8"),
        (
            b"sku,keywords\n1,red\n",
            "no column `path`, only: sku, keywords",
        ),
        (
            b"path,keywords\n1.bmp,red\n2.bmp,red,blue\n",
            "line 3 has more cells",
        ),
        (
            b"path,keywords\n1.bmp,\"red\n2.bmp,blue\n",
            "quote on line 2",
        ),
        (
            b"path,keywords\n1.bmp,\"red\n2.bmp,\"blue\n",
            "quote on line 2",
        ),
        (b"{\"path\": \"1.bmp\"}\n{\"path\": 2.bmp}\n", "line 2"),
    ] {
        album.write("p/list.csv", table);
        let options = album.options("p").metadata(album.at("p/list.csv"));
        let error = album.library.sync(&options, drop).unwrap_err().to_string();
        assert!(
            error.contains("list.csv") && error.contains(cause),
            "{error}"
        );
        assert_eq!(
            (album.sync("p").skipped.len(), album.photos("")),
            (1, clean.clone())
        );
    }
}

#[test]
fn bare_words_search_columns_of_text_and_rows_add_up() {
    let album = shop();
    load(
        &album,
        "path,keywords,Brand,Name,size\n1.bmp,red,Acme Sports,Boot,42\n1.bmp,wet,,,\n2.bmp,red,Other,Hat,7\n",
    );
    for filter in [
        "acme",
        "red wet \"acme sports\"",
        "meta_name:boot",
        "red NOT hat",
    ] {
        assert_eq!(album.find(filter), "p/1.bmp", "{filter}");
    }
    assert_eq!(album.find("42"), "");
    let mut search = Search::default();
    search.text = "acme".into();
    let found = album.library.search(&search).unwrap();
    assert!(
        found.len() == 1 && found[0].score > 0.0 && found[0].photo.path.ends_with("1.bmp"),
        "{found:?}"
    );
}

#[test]
fn a_keyword_or_a_title_is_not_taken_for_the_header() {
    let album = shop();
    for table in [
        "path,keywords\n1.bmp,forest;path;trees\n",
        "filename,keywords\n1.bmp,path\n",
        "File,export.xlsx,\n,path,keywords\n0,1.bmp,path\n",
    ] {
        assert_eq!(
            load(&album, table).summary.metadata[0].remarks,
            [""; 0],
            "{table}"
        );
        assert_eq!(album.find("keyword:path"), "p/1.bmp", "{table}");
    }
}

#[test]
fn a_row_goes_to_no_namesake_outside_its_folders() {
    let album = shop();
    album.paint("holidays/9.bmp", 9);
    album.sync("holidays");
    assert_eq!(
        load(&album, "filename,size\n9.bmp,7\n").summary.metadata[0].unmatched,
        1
    );
    assert_eq!(album.find("size:7"), "");
}

#[test]
fn negative_amounts_are_read_as_spreadsheets_show_them() {
    let album = shop();
    load(
        &album,
        "path,balance\n1.bmp,($3.00)\n2.bmp,3-\nsub/3.bmp,$-3\n",
    );
    assert_eq!(album.photos("balance:-3").len(), 3);
}

#[test]
fn serial_dates_are_read_where_the_name_is_sure_and_remarked_on_where_it_hints() {
    let album = shop();
    let json = r#"{"path": "1.bmp", "taken": 43646.78125, "Sale date": 36526, "added": 43646, "zip": 43646}"#;
    let csv = "path;taken;Sale date;added;zip\n1.bmp;43646,78125;36526;43646;43646\n";
    for table in [json, csv] {
        let remarks = load(&album, table).summary.metadata.remove(0).remarks;
        let photo = album.photos("sale_date:2000").remove(0);
        assert_eq!(photo.taken.unwrap(), "2019-06-30T18:45:00");
        let columns = json!({ "sale_date": "2000-01-01", "added": 43646, "zip": 43646 });
        assert_eq!(json!(photo.columns), columns);
        assert!(
            remarks.len() == 1
                && remarks[0].contains("`43646` in the column `added` is read as a number"),
            "{remarks:?}"
        );
    }
}

#[test]
fn a_value_that_can_be_read_in_two_ways_is_not_guessed() {
    let album = shop();
    let run = load(&album, "path,taken,price\n1.bmp,01/02/2019,\"1,250\"\n");
    let remarks = run.summary.metadata[0].remarks.join("\n");
    assert!(
        remarks.contains("line 2: `01/02/2019`") && remarks.contains("`1,250`"),
        "{remarks}"
    );
    assert_eq!(album.find("taken:2019 OR price:>0"), "");
}

#[test]
fn a_named_column_joins_by_name_or_stem_and_misses_are_counted() {
    let album = shop();
    album.paint("p/sub/2.bmp", 4);
    album.write("p/1.CR2", "II*\0 beside its JPEG");
    let misses = String::from_iter((10..20).map(|number| format!("{number},lost\n")));
    album.write(
        "lists/skus.csv",
        format!("SKU,keywords\n1,stem\n3.bmp,name\n2,twice\n{misses}"),
    );
    let run = album.sync_with(
        album
            .options("p")
            .metadata(album.at("lists/skus.csv"))
            .metadata_key("sku"),
    );
    let report = &run.summary.metadata[0];
    assert_eq!(
        (report.matched, report.ambiguous, report.unmatched),
        (2, 1, 10)
    );
    assert_eq!(report.remarks.len(), 6, "{report:?}");
    assert!(
        report.remarks[0].starts_with("line 4: `2` matches several"),
        "{report:?}"
    );
    assert_eq!(album.find("stem OR name OR twice"), "p/1.bmp p/sub/3.bmp");
    assert_eq!(album.find("sku:1"), "p/1.bmp");
}

#[test]
fn two_folders_with_the_same_names_each_have_their_own_table() {
    let album = Album::new();
    for (number, folder) in [(1, "spring"), (2, "autumn")] {
        album.paint(format!("{folder}/a.bmp"), number);
        album.write(
            format!("{folder}.csv"),
            format!("filename,keywords\na.bmp,{folder}\n"),
        );
        album.sync_with(
            album
                .options(folder)
                .metadata(album.at(format!("{folder}.csv"))),
        );
    }
    assert_eq!(
        Vec::from_iter(album.photos("").into_iter().map(|photo| photo.keywords)),
        [["autumn"], ["spring"]]
    );
}

#[test]
fn an_edited_row_updates_its_photo_alone() {
    let album = shop();
    load(&album, CLEAN);
    assert_eq!(load(&album, CLEAN).counts(), ([0; 4], 0));
    assert_eq!(
        load(&album, CLEAN.replace("blue", "green")).counts(),
        ([0, 1, 0, 0], 0)
    );
    assert_eq!(
        (album.find("green"), album.find("blue")),
        ("p/2.bmp".into(), String::new())
    );
    load(&album, "path,keywords\n1.bmp,only\n");
    assert_eq!(album.find("keywords:*"), "p/1.bmp");
    assert_eq!(album.library.columns(), []);
}

#[test]
fn a_remembered_table_is_followed_and_its_rows_outlast_the_file() {
    let album = shop();
    load(&album, format!("{CLEAN}4.bmp,late,1,1,true,2021-01-20\n"));
    album.paint("p/4.bmp", 4);
    album.rename("p/1.bmp", "p/renamed.bmp");
    album.paint("p/2.bmp", 12);
    album.sync("");
    let all = "p/2.bmp p/4.bmp p/renamed.bmp p/sub/3.bmp";
    assert_eq!(album.find("keywords:* price:>0"), all);

    album.write(
        "p/list.csv",
        "path,keywords,price\n2.bmp,edited,7\n5.bmp,late,8\n",
    );
    album.sync("p");
    assert_eq!(
        (album.find("edited"), album.find("price:>0")),
        ("p/2.bmp".into(), "p/2.bmp".into())
    );
    album.delete("p/list.csv");
    album.paint("p/2.bmp", 13);
    album.paint("p/5.bmp", 5);
    assert!(album.sync("p").skipped[0].reason.contains("it is missing"));
    assert_eq!(album.find("keywords:* price:>0"), "p/2.bmp p/5.bmp");

    assert_eq!(album.library.remove(&[album.at("p/list.csv")]).unwrap(), 0);
    assert_eq!(
        (album.find("keywords:*"), album.photos("").len()),
        (String::new(), 5)
    );
}

#[test]
fn a_moved_photo_keeps_its_row_for_as_long_as_the_file_has_it() {
    let album = shop();
    let table = "path,keywords\n1.bmp,red\n2.bmp,red\nsub/3.bmp,red\nsub/3.bmp,round\n";
    load(&album, table);
    std::fs::rename(album.at("p/sub"), album.at("p/new")).unwrap();
    load(&album, table);
    assert_eq!(album.find("red round"), "p/new/3.bmp");

    // A row that has gone is dropped, even though a stray one has the same cells.
    load(&album, table.replace("2.bmp,red", "gone.bmp,red"));
    assert_eq!(album.find("red"), "p/1.bmp p/new/3.bmp");
    load(&album, "path,keywords\n1.bmp,red\n");
    assert_eq!(album.find("red"), "p/1.bmp");
}

#[test]
fn codes_stay_as_typed() {
    let album = shop();
    for codes in [
        ["12E3", "12000", "555"],
        ["1e5", "100000", "7"],
        ["1.1", "1.10", "1.2"],
        ["004.6", "4.60", "4.6"],
        ["+4930123", "0049", "123456789012345678901234567890"],
    ] {
        let [a, b, c] = codes;
        load(
            &album,
            format!("path,code\n1.bmp,{a}\n2.bmp,{b}\nsub/3.bmp,{c}\n"),
        );
        let shown = |photo: &Photo| photo.columns["code"].to_string().replace('"', "");
        assert_eq!(Vec::from_iter(album.photos("").iter().map(shown)), codes);
        let mut search = Search::default();
        search.example = Some(Example::File(album.at("p/1.bmp")));
        search.best_per = Some("code".into());
        assert_eq!(album.library.search(&search).unwrap().len(), 3, "{codes:?}");
    }
    load(
        &album,
        "path,code,size\n1.bmp,1.1,1.5E+3\n2.bmp,1.10,1e-2\nsub/3.bmp,2.5,7\n",
    );
    assert_eq!(album.find("code:<2 size:>1000"), "p/1.bmp");
}

#[test]
fn two_tables_add_up_their_keywords() {
    let album = shop();
    load(&album, "path,keywords,price\n1.bmp,red,5\n");
    album.write("more.csv", "path,keywords,price\np/1.bmp,round,6\n");
    album.sync_with(album.options("").metadata(album.at("more.csv")));
    assert_eq!(album.find("red round price:6"), "p/1.bmp");
}

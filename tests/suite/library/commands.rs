//! `likeness index`, `info`, `remove`, `check` and `export`.

use assert_cmd::assert::Assert;
use assert_cmd::prelude::*;
use serde_json::{Value, json};
use tantivy_likeness::{Descriptor, Picture};

use super::album::Scratch;

pub fn stdout(run: Assert) -> String {
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

pub fn stderr(run: Assert) -> String {
    String::from_utf8(run.get_output().stderr.clone()).unwrap()
}

pub fn json_lines(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    let lines = stdout(
        scratch
            .likeness(&format!("{arguments} --json"))
            .assert()
            .success(),
    );
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    assert!(
        phrases.iter().all(|phrase| text.contains(phrase)),
        "{phrases:?} in {text}"
    );
}

fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.paint_all("p", 1..=2);
    scratch.write("p/broken.jpg", "not a picture");
    scratch.write("p/shot.nef", "MM\0* and a sensor's data");
    scratch.write(
        "p/list.csv",
        "path,keywords,Unit price\n1.bmp,sky,5\nlost.bmp,sea,6\n",
    );
    scratch
}

const INDEX: &str = "index p --metadata p/list.csv --descriptor classic --exclude *.gif";

#[test]
fn index_names_what_it_skips_and_succeeds() {
    let scratch = folder();
    let run = scratch.likeness(INDEX).output().unwrap();
    assert_eq!(
        stdout(run.clone().assert().success()),
        "2 photos in the index: 2 added, 2 skipped\n"
    );
    assert_says(
        &stderr(run.assert()),
        &[
            "broken.jpg: not a picture",
            "camera RAW",
            "line 3: `lost.bmp`",
            "2 files skipped",
        ],
    );
    let summary = &json_lines(&scratch, "index")[0];
    assert_eq!(
        [
            &summary["photos"],
            &summary["described"],
            &summary["skipped"]
        ],
        [2, 0, 2]
    );

    scratch.rename("p", "away");
    assert_says(
        &stderr(scratch.likeness("index").assert().success()),
        &["is missing", "keeps its 2 photos", "likeness remove"],
    );
    assert_eq!(
        json_lines(&scratch, "remove p"),
        [json!({ "removed": 2, "photos": 0 })]
    );
}

#[test]
fn info_lists_folders_columns_and_skipped_files() {
    let scratch = folder();
    scratch.likeness(INDEX).assert().success();
    assert_says(
        &stdout(scratch.likeness("info").assert().success()),
        &[
            "classic",
            "*.gif",
            "list.csv",
            "unit_price (number)",
            "taken",
        ],
    );
    let info = &json_lines(&scratch, "info")[0];
    assert_eq!(
        (&info["photos"], &info["folders"][0]["path"]),
        (&json!(2), &json!(scratch.at("p")))
    );
    assert_eq!(
        json_lines(&scratch, "info --skipped")[0]["path"],
        json!(scratch.at("p/broken.jpg"))
    );
}

#[test]
fn export_gives_the_regions_and_metadata_of_the_matching_photos() {
    let scratch = folder();
    scratch.likeness(INDEX).assert().success();
    assert_eq!(json_lines(&scratch, "export").len(), 2);
    assert_eq!(json_lines(&scratch, "export --where whale").len(), 0);
    let [photo] = &json_lines(&scratch, "export --where unit_price:<6")[..] else {
        panic!("one photo should match");
    };
    assert_eq!(
        (&photo["path"], &photo["keywords"]),
        (&json!(scratch.at("p/1.bmp")), &json!(["sky"]))
    );
    let signature = Descriptor::classic().describe(&Picture::open(scratch.at("p/1.bmp")).unwrap());
    let regions = serde_json::to_string(&signature.unwrap().regions()).unwrap();
    assert_eq!(
        photo["regions"],
        serde_json::from_str::<Value>(&regions).unwrap()
    );
}

#[test]
fn check_fails_on_a_damaged_index_and_index_does_not_build_on_it() {
    let scratch = folder();
    scratch.likeness(INDEX).assert().success();
    assert_eq!(
        json_lines(&scratch, "check"),
        [json!({ "photos": 2, "problems": [] })]
    );
    let files = scratch
        .at("index")
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|kind| kind == "fast")) {
        scratch.write(file, "gone");
    }
    assert_says(
        &stdout(scratch.likeness("check").assert().code(1)),
        &[".fast"],
    );
    assert_says(
        &stderr(scratch.likeness("index").assert().code(1)),
        &["damaged"],
    );
}

#[test]
fn mistakes_say_what_to_do_and_leave_no_index_behind() {
    let scratch = folder();
    scratch.write("book.xlsx", "PK\x03\x04");
    scratch.write("codes.csv", "sku,keywords\n1,red\n");
    for (arguments, advice) in [
        ("index", "likeness index DIR"),
        ("info", "likeness index DIR"),
        ("check", "likeness index DIR"),
        ("export", "likeness index DIR"),
        ("remove p", "likeness index DIR"),
        ("index typo", "cannot use typo"),
        ("index p --metadata typo.csv", "typo.csv"),
        ("index p --metadata book.xlsx", "save it as CSV"),
        ("index p --metadata codes.csv", "--metadata-key"),
        ("index p --index p", "choose a new or empty folder"),
    ] {
        assert_says(
            &stderr(scratch.likeness(arguments).assert().code(1)),
            &[advice],
        );
        assert!(!scratch.at("index").exists(), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_can_come_through_a_pipe() {
    let scratch = folder();
    let command = scratch.likeness("index p --descriptor classic --metadata /dev/stdin");
    let mut command = assert_cmd::Command::from_std(command);
    command
        .write_stdin(r#"{"filename": "1.bmp", "keywords": "heron"}"#)
        .assert()
        .success();
    assert_eq!(json_lines(&scratch, "export --where heron").len(), 1);
}

/// The table has 14 MB, and the limit leaves no room for ten times that.
#[cfg(target_os = "linux")]
#[test]
fn rows_that_match_nothing_take_little_memory() {
    let scratch = folder();
    let header = String::from_iter((0..100).map(|column| format!(",c{column}")));
    let rows = (0..65_000).map(|row| format!("{row}.bmp{}\n", ",7".repeat(100)));
    scratch.write(
        "p/list.csv",
        format!("path{header}\n{}", String::from_iter(rows)),
    );
    let script = format!("ulimit -d 140000; exec \"$0\" {INDEX} --threads 1 --index index");
    let mut limited = std::process::Command::new("sh");
    limited
        .current_dir(scratch.at(""))
        .args(["-c", &script, env!("CARGO_BIN_EXE_likeness")]);
    assert_says(
        &stderr(limited.assert().success()),
        &["2 rows matched a picture, 64998 matched none"],
    );
}

#[test]
fn too_many_threads_are_refused() {
    let scratch = folder();
    let said = stderr(scratch.likeness("index p --threads 257").assert().code(2));
    assert_says(&said, &["from 1 to 256"]);
}

#[test]
fn a_name_cannot_turn_the_line_round() {
    let scratch = Scratch::new();
    scratch.paint("p/a\u{202e}gpj\u{2067}.bmp", 1);
    scratch
        .likeness("index p --descriptor classic")
        .assert()
        .success();
    let plain = stdout(scratch.likeness("search --where width:*").assert());
    assert_says(&plain, &[r"a\u{202e}gpj\u{2067}.bmp"]);
    assert_says(
        &stdout(scratch.likeness("export").assert()),
        &[r"a\u202egpj\u2067.bmp"],
    );
}

#[test]
fn each_command_s_help_has_an_example() {
    for command in ["index", "info", "remove", "check", "export"] {
        let help = stdout(
            Scratch::new()
                .likeness(&format!("{command} --help"))
                .assert()
                .success(),
        );
        assert_says(&help, &["Example", &format!("  likeness {command}")]);
    }
}

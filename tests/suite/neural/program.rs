//! `--descriptor FILE.onnx` and `FILE.json`, as a user of the program meets them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::{TempDir, tempdir};

use super::tiny::{TINY, Tiny};

/// A user's folder with four photos. The program sees no other cache, and no hub unless given one.
pub struct Home {
    folder: TempDir,
    pub variables: Vec<(&'static str, String)>,
}

pub const SEARCH: &str = "search photos/beach-001.png --top 1";

impl Home {
    pub fn new() -> Self {
        let folder = tempdir().unwrap();
        crate::paint::gallery(&folder.path().join("photos"), 4);
        Self {
            folder,
            variables: vec![("HF_HUB_OFFLINE", "1".to_owned())],
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
        command
            .env_clear()
            .env("HOME", self.path(""))
            .envs(self.variables.clone());
        command
            .current_dir(self.path(""))
            .args(words.split(' '))
            .args(["--index", "index"]);
        command
    }

    /// The standard output of a run that succeeds.
    #[track_caller]
    pub fn ok(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a run that fails, which must mention `cause`.
    #[track_caller]
    pub fn fails(&self, words: &str, cause: &str) -> String {
        let output = self.command(words).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && error.contains(cause), "{error}");
        error
    }
}

#[test]
fn an_index_finds_its_model_again_or_says_what_to_do() {
    let mut home = Home::new();
    TINY.write(&home.path("tiny.onnx"));
    home.ok("index photos --descriptor tiny.onnx");
    let hit = home.ok(SEARCH);
    assert!(hit.contains("beach-001.png"), "{hit}");

    fs::create_dir(home.path("models")).unwrap();
    fs::rename(home.path("tiny.onnx"), home.path("models/tiny.onnx")).unwrap();
    home.ok("info");
    home.ok("search --more-like photos/beach-001.png");
    home.fails(SEARCH, "tiny.onnx; put it there, or set LIKENESS_MODELS");
    home.fails("index", "tiny.onnx; put it there");
    home.ok("index --descriptor models/tiny.onnx");

    Tiny { gain: 2.0, ..TINY }.write(&home.path("tiny.onnx"));
    home.fails(SEARCH, "is another model");

    home.variables
        .push(("LIKENESS_MODELS", "models".to_owned()));
    assert_eq!(home.ok(SEARCH), hit);
}

#[test]
fn a_settings_file_names_its_model_from_its_own_folder() {
    let home = Home::new();
    fs::create_dir(home.path("models")).unwrap();
    Tiny {
        input: [0, 3, 0, 0],
        ..TINY
    }
    .write(&home.path("models/tiny.onnx"));
    let settings = "\u{feff}{\"name\": \"onnx\", \"model\": \"tiny.onnx\", \"size\": 64, \"std\": [0.5, 0.5, 0.5]}\r\n";
    fs::write(home.path("models/tiny.json"), settings).unwrap();
    home.ok("index photos --descriptor models/tiny.json");

    let info: serde_json::Value = serde_json::from_str(&home.ok("info --json")).unwrap();
    assert_eq!(info["settings"]["size"], serde_json::json!([64, 64]));
    fs::write(home.path("again.json"), info["settings"].to_string()).unwrap();
    assert!(
        home.ok("index --descriptor again.json")
            .contains("no changes")
    );
}

#[test]
fn a_model_that_cannot_be_used_leaves_no_index() {
    let home = Home::new();
    fs::write(home.path("page.onnx"), "<html>").unwrap();
    home.fails(
        "index photos --descriptor page.onnx",
        "page.onnx: it is not an ONNX file",
    );
    home.fails(
        "index photos --descriptor absent.ONNX",
        "cannot read the model",
    );
    home.fails(
        "index photos --descriptor model.safetensors",
        "FILE.onnx or FILE.json",
    );
    assert!(!home.path("index").exists());
}

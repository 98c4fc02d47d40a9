//! Runs the tests of `tests/browser` on a painted gallery.

use std::process::Command;

#[test]
#[ignore = "needs Chromium, Node and `npm ci --prefix tests/browser`"]
fn the_page_and_the_sheets_work_in_chromium() {
    let gallery = tempfile::tempdir().unwrap();
    crate::paint::gallery(gallery.path(), 200);
    let status = Command::new("node")
        .args(["--test", "--test-concurrency=1", "--test-reporter=spec"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser"))
        .env("LIKENESS", env!("CARGO_BIN_EXE_likeness"))
        .env("LIKENESS_GALLERY", gallery.path())
        .status();
    assert!(status.expect("node is on the PATH").success());
}

//! Runs the commands of `docs/guide.md`, in order.

use assert_cmd::cargo::cargo_bin_cmd;

use crate::paint;

#[test]
fn every_command_of_the_guide_works() {
    let home = tempfile::tempdir().unwrap();
    paint::gallery(&home.path().join("photos"), 16);
    let lines = include_str!("../../docs/guide.md").lines();
    let commands = Vec::from_iter(lines.filter_map(|line| line.strip_prefix("likeness ")));
    assert!(commands.len() > 20);
    for command in commands {
        let mut likeness = cargo_bin_cmd!("likeness");
        likeness.current_dir(&home).env("LIKENESS_INDEX", "index");
        let output = likeness
            .args(shlex::split(command).unwrap())
            .output()
            .unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
        let has_hits = !command.starts_with("search") || !output.stdout.is_empty();
        assert!(has_hits || command.contains("--min-score"), "{command}");
    }
}

//! `likeness serve`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &crate::Common) -> anyhow::Result<()> {
    anyhow::bail!("`serve` is not built yet")
}

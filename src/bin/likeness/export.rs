//! `likeness export`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &crate::Common) -> anyhow::Result<()> {
    anyhow::bail!("`export` is not built yet")
}

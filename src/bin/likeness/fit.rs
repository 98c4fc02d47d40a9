//! `likeness fit`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &crate::Common) -> anyhow::Result<()> {
    anyhow::bail!("`fit` is not built yet")
}

//! `likeness check`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &crate::Common) -> anyhow::Result<()> {
    anyhow::bail!("`check` is not built yet")
}

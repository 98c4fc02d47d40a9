//! The folders of the hub's own clients: their cache, and the token that a login leaves.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::describe::neural::file::{folder_variable, is_switched_on, variable};

fn home() -> Option<PathBuf> {
    let caches =
        || folder_variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    folder_variable("HF_HOME").or_else(|| Some(caches()?.join("huggingface")))
}

/// Where a repository's files are kept.
pub(super) fn folder(repository: &str) -> Option<PathBuf> {
    let cache = folder_variable("HF_HUB_CACHE")
        .or_else(|| folder_variable("HUGGINGFACE_HUB_CACHE"))
        .or_else(|| Some(home()?.join("hub")))?;
    Some(cache.join(format!("models--{}", repository.replace('/', "--"))))
}

/// Where each commit has the file `name`. Without symlinks, the hub's clients keep it only there.
pub(super) fn snapshots(folder: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    let commits = fs::read_dir(folder.join("snapshots")).into_iter().flatten();
    commits
        .flatten()
        .map(move |commit| commit.path().join(name))
}

/// Writes `path`, which is a blob of the repository in `folder`, whole or not at all.
pub(super) fn save(content: &[u8], folder: &Path, path: &Path) -> io::Result<()> {
    // The hub's client calls a repository without this folder corrupt.
    fs::create_dir_all(folder.join("snapshots"))?;
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    // With ordinary permissions, since users may share a cache.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// The user's token for the hub, unless they keep it for files that need one.
pub(super) fn token() -> Option<String> {
    if is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    let saved = || {
        let path = folder_variable("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))?;
        fs::read_to_string(path).ok()
    };
    let token = variable("HF_TOKEN").or_else(|| variable("HUGGING_FACE_HUB_TOKEN"));
    Some(token.or_else(saved)?.trim().to_owned()).filter(|token| !token.is_empty())
}

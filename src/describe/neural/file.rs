//! Finding a model on disk, and knowing it by its hash.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use ring::digest::{Context, SHA256};

use super::error::{MODELS_VARIABLE, ModelError};

/// The SHA-256 of `parts` laid end to end, in hexadecimal.
pub(super) fn sha256<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut context = Context::new(&SHA256);
    parts.into_iter().for_each(|part| context.update(part));
    let digest = context.finish();
    digest
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The content of an ordinary file. A pipe or a device might never end.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, ModelError> {
    let content = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
        true => fs::read(path),
        false => Err(io::Error::other("it is not a file")),
    });
    content.map_err(|cause| ModelError::Read {
        path: path.to_owned(),
        cause,
    })
}

/// A path that an index can record, for a later run in another folder.
pub(super) fn absolute(path: &Path) -> Result<PathBuf, ModelError> {
    std::path::absolute(path).map_err(|cause| ModelError::Read {
        path: path.to_owned(),
        cause,
    })
}

/// The value of an environment variable, unless it is unset or empty.
pub(super) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether a variable has one of the values that the hub's own clients take for yes.
pub(super) fn is_switched_on(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}

/// The path in an environment variable, unless it is unset or empty. As in the hub's own clients,
/// `~` is the home folder, since a Dockerfile or a service's settings leave it unexpanded.
pub(super) fn folder_variable(name: &str) -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    match folder.strip_prefix("~") {
        Ok(rest) => Some(env::home_dir()?.join(rest)),
        Err(_) => Some(folder),
    }
}

/// Looks for the model with the `expected` hash: in the user's folder of models, then at `path`.
/// `open` gives a file's hash and content. `None` means that neither file exists.
pub(super) fn find<T>(
    name: &Path,
    path: Option<&Path>,
    expected: &str,
    open: impl Fn(&Path) -> Result<(String, T), ModelError>,
) -> Result<Option<T>, ModelError> {
    let in_folder = folder_variable(MODELS_VARIABLE).map(|folder| folder.join(name));
    let mut outcome = Ok(None);
    for path in in_folder
        .as_deref()
        .into_iter()
        .chain(path)
        .filter(|path| path.exists())
    {
        outcome = match open(path) {
            Ok((found, model)) if found == expected => return Ok(Some(model)),
            Ok((found, _)) => Err(ModelError::OtherFile {
                path: path.to_owned(),
                found,
                expected: expected.to_owned(),
            }),
            Err(error) => Err(error),
        };
    }
    outcome
}

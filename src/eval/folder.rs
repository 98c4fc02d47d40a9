//! Finding and describing the pictures under a folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::EvalError;
use crate::describe::{Descriptor, DescriptorError};
use crate::picture::{FileKind, Picture, is_clutter, is_stray};
use crate::signature::Signature;

/// News of long work.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A task begins, and the one before it has ended.
    Task {
        /// What is being done, such as "Describing".
        name: &'static str,
        /// How many [`Progress::Step`]s it will take.
        steps: usize,
    },
    /// One step is done.
    Step,
    /// A file is left out, and the work goes on.
    Skipped(&'a EvalError),
}

/// Receives [`Progress`], from any thread. `&|_| ()` ignores it.
pub type Observer<'a> = &'a (dyn Fn(Progress) + Sync);

/// The signatures of the photos in a folder of class folders.
pub struct LabelledPhotos {
    pub(super) descriptor: Descriptor,
    pub(super) class_names: Vec<String>,
    pub(super) paths: Vec<PathBuf>,
    pub(super) classes: Vec<usize>,
    pub(super) signatures: Vec<Signature>,
}

impl LabelledPhotos {
    /// Describes every picture under `folder`. Its class is the subfolder that it is in, however deep.
    pub fn read(
        folder: impl AsRef<Path>,
        descriptor: &Descriptor,
        observer: Observer,
    ) -> Result<Self, EvalError> {
        let folder = folder.as_ref();
        let (loose, paths): (Vec<_>, Vec<_>) = find_files(folder, observer)?
            .into_iter()
            .partition(|path| path.parent() == Some(folder));
        let signatures = steps("Describing", &paths, observer, |_, path| {
            with_picture(path, observer, |picture| descriptor.describe(picture))
        })?;

        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for (path, signature) in paths.iter().zip(signatures) {
            let class = path
                .strip_prefix(folder)
                .ok()
                .and_then(|path| path.iter().next());
            if let Some((class, signature)) = class.zip(signature) {
                by_class.entry(class).or_default().push((path, signature));
            }
        }
        if by_class.values().all(|members| members.len() < 2) {
            return Err(EvalError::NoClasses(folder.to_owned()));
        }
        for path in loose
            .into_iter()
            .filter(|path| FileKind::of_extension(path) == FileKind::Picture)
        {
            observer(Progress::Skipped(&EvalError::Unlabelled(path)));
        }

        let mut photos = Self {
            descriptor: descriptor.clone(),
            class_names: Vec::new(),
            paths: Vec::new(),
            classes: Vec::new(),
            signatures: Vec::new(),
        };
        for (class, (name, members)) in by_class.into_iter().enumerate() {
            photos.class_names.push(name.to_string_lossy().into_owned());
            for (path, signature) in members {
                photos.paths.push(path.clone());
                photos.classes.push(class);
                photos.signatures.push(signature);
            }
        }
        Ok(photos)
    }

    /// The path, class and signature of each photo.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Path, &str, &Signature)> {
        (0..self.paths.len()).map(|photo| {
            let class = &self.class_names[self.classes[photo]];
            (&*self.paths[photo], &**class, &self.signatures[photo])
        })
    }
}

/// The files under `folder` that may be pictures, in order of name. Clutter is left out.
pub(super) fn find_files(folder: &Path, observer: Observer) -> Result<Vec<PathBuf>, EvalError> {
    let unreadable = |path: &Path, cause| EvalError::Folder {
        path: path.to_owned(),
        cause,
    };
    fs::read_dir(folder).map_err(|cause| unreadable(folder, cause))?;
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let mut files = Vec::new();
    for entry in entries
        .into_iter()
        .filter_entry(|entry| !is_clutter(entry.file_name().as_encoded_bytes()))
    {
        match entry {
            Ok(entry)
                if entry.file_type().is_file()
                    && FileKind::of_extension(entry.path()) != FileKind::NotAPicture =>
            {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                observer(Progress::Skipped(&unreadable(&path, error.into())));
            }
        }
    }
    Ok(files)
}

/// Does `work` on the picture in a file, or reports the file as skipped if the fault is its own.
pub(super) fn with_picture<T>(
    path: &Path,
    observer: Observer,
    work: impl FnOnce(&Picture) -> Result<T, DescriptorError>,
) -> Result<Option<T>, EvalError> {
    match Picture::open(path)
        .map_err(DescriptorError::from)
        .and_then(|picture| work(&picture))
    {
        Ok(result) => Ok(Some(result)),
        Err(DescriptorError::Picture(error)) => {
            if !is_stray(path, &error) {
                observer(Progress::Skipped(&error.in_file(path).into()));
            }
            Ok(None)
        }
        Err(DescriptorError::Signature(cause)) => {
            let path = path.to_owned();
            observer(Progress::Skipped(&EvalError::Undescribed { path, cause }));
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

/// Runs a task in parallel, a step for each item, and keeps the results in order.
pub(super) fn steps<I: Sync, T: Send>(
    name: &'static str,
    items: &[I],
    observer: Observer,
    step: impl Fn(usize, &I) -> Result<T, EvalError> + Sync,
) -> Result<Vec<T>, EvalError> {
    observer(Progress::Task {
        name,
        steps: items.len(),
    });
    let observed = |(index, item)| step(index, item).inspect(|_| observer(Progress::Step));
    items.par_iter().enumerate().map(observed).collect()
}

//! The descriptors of a library: adding one, dropping one, and choosing among them.

use tantivy::Searcher;

use super::directory::WriteLock;
use super::fields::NamedField;
use super::{Library, LibraryError, writer};
use crate::describe::Descriptor;
use crate::store::ImageField;

/// How many of a library's photos one of its descriptors has yet to describe.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Coverage {
    /// The name that chooses the descriptor in a search.
    pub name: String,
    /// The descriptor's own name and version.
    pub descriptor: String,
    /// How many photos it has not described. A search by it cannot find them.
    pub lacking: u64,
}

impl Library {
    /// The field of each descriptor, in the order in which they were added. There is at least one.
    pub fn descriptors(&self) -> &[NamedField] {
        &self.fields().images
    }

    /// The field of the first descriptor, which a search uses unless it names another.
    pub fn field(&self) -> &ImageField {
        &self.descriptors()[0].field
    }

    /// The field of the descriptor with this name, or else of the first, in the schema of `searcher`.
    pub fn descriptor(
        &self,
        searcher: &Searcher,
        name: Option<&str>,
    ) -> Result<&NamedField, LibraryError> {
        let images = &self.fields_of(searcher).images;
        let is_named =
            |image: &&NamedField| name.is_none_or(|n| image.name.eq_ignore_ascii_case(n));
        let unknown = || LibraryError::UnknownDescriptor {
            name: name.unwrap_or_default().to_owned(),
            known: images.iter().map(|image| image.name.clone()).collect(),
        };
        images.iter().find(is_named).ok_or_else(unknown)
    }

    /// The name that `descriptor` has here, if the library has it.
    pub fn name_of(&self, descriptor: &Descriptor) -> Option<String> {
        let mut images = self.descriptors().iter();
        Some(images.find_map(|image| image.with(descriptor))?.name)
    }

    /// How far each descriptor has come with the photos of `searcher`.
    pub fn coverage(&self, searcher: &Searcher) -> Result<Vec<Coverage>, LibraryError> {
        let fields = self.fields_of(searcher);
        let coverage = |image: &NamedField| {
            Ok(Coverage {
                name: image.name.clone(),
                descriptor: image.field.descriptor().to_string(),
                lacking: fields
                    .count_lacking(searcher, image)
                    .map_err(self.failed())?,
            })
        };
        fields.images.iter().map(coverage).collect()
    }

    /// Adds a descriptor, and gives its name. Later [syncs](Self::sync) describe the photos with it.
    ///
    /// The index is copied once, which reads no picture, and searches go on meanwhile. If the library
    /// has the descriptor already, nothing is written: it only gets the code of a
    /// [`Descriptor::custom`].
    pub fn add_descriptor(&self, descriptor: Descriptor) -> Result<String, LibraryError> {
        self.reload()?;
        if let Some(name) = self.adopt(&descriptor) {
            return Ok(name);
        }
        let lock = WriteLock::take(&self.path)?;
        self.reload()?;
        let mut all = Vec::from_iter(self.descriptors().iter().map(NamedField::parts));
        let mut name = descriptor.name().to_owned();
        for number in 2..all.len() + 2 {
            if all.iter().any(|(taken, _)| *taken == name) {
                name = format!("{}-{number}", descriptor.name());
            }
        }
        if self.name_of(&descriptor).is_none() {
            all.push((name.clone(), descriptor.clone()));
            writer::convert(self, &lock, &all)?;
        }
        Ok(self.adopt(&descriptor).unwrap_or(name))
    }

    /// Drops a descriptor and its signatures. Every photo stays. The only one cannot be dropped.
    pub fn remove_descriptor(&self, name: &str) -> Result<(), LibraryError> {
        let lock = WriteLock::take(&self.path)?;
        self.reload()?;
        let name = &self.descriptor(&self.searcher(), Some(name))?.name;
        let others = (self.descriptors().iter()).filter(|image| image.name != *name);
        match &*Vec::from_iter(others.map(NamedField::parts)) {
            [] => Err(LibraryError::OnlyDescriptor(name.clone())),
            others => writer::convert(self, &lock, others),
        }
    }
}

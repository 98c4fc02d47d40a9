use serde::Deserialize;
use serde_json::{Value, json};
use tantivy::schema::{Field, FieldType, Schema, SchemaBuilder};
use tantivy::{DocAddress, Searcher, SegmentReader, TantivyDocument, TantivyError};

use super::{FORMAT, SegmentImages, directory, file};
use crate::describe::{Descriptor, DescriptorError};
use crate::picture::Picture;
use crate::signature::{Signature, SignatureError};

/// The name of the field type in a schema.
const TYPE_NAME: &str = "likeness";

/// A field that holds no image, one or several for each document. It is cheap to clone.
#[derive(Debug, Clone, PartialEq)]
pub struct ImageField {
    field: Field,
    descriptor: Descriptor,
}

impl ImageField {
    /// Adds an image field to a schema. The schema records the descriptor and all its settings.
    pub fn add(schema: &mut SchemaBuilder, name: &str, descriptor: Descriptor) -> Self {
        let settings = json!({ "format": FORMAT, "descriptor": descriptor });
        Self {
            field: schema.add_custom_field(name, TYPE_NAME, settings),
            descriptor,
        }
    }

    /// Adds an image field that tantivy's document store does not keep a copy of.
    pub fn add_unstored(schema: &mut SchemaBuilder, name: &str, descriptor: Descriptor) -> Self {
        Self::add(schema, name, descriptor)
    }

    /// The image field `name` of an existing schema, with the descriptor that the schema records.
    pub fn open(schema: &Schema, name: &str) -> tantivy::Result<Self> {
        Self::of(schema, schema.get_field(name)?)
    }

    pub(super) fn of(schema: &Schema, field: Field) -> tantivy::Result<Self> {
        let name = schema.get_field_name(field);
        let unusable = |cause: &dyn std::fmt::Display| {
            TantivyError::SchemaError(format!("field `{name}`: {cause}"))
        };
        let settings =
            settings(schema, field).ok_or_else(|| unusable(&"it is not an image field"))?;
        check_format(schema, field)?;
        let descriptor =
            Descriptor::deserialize(&settings["descriptor"]).map_err(|error| unusable(&error))?;
        Ok(Self { field, descriptor })
    }

    /// Describes pictures with `descriptor`, which must make the same signatures as the field's.
    /// This is how an opened field gets the code of a [`Descriptor::custom`].
    pub fn with_descriptor(self, descriptor: Descriptor) -> Result<Self, SignatureError> {
        self.descriptor.kind().admits(descriptor.kind())?;
        let keeps_global_features = self.descriptor.has_global_features();
        let descriptor = if keeps_global_features {
            descriptor
        } else {
            descriptor.without_global_features()
        };
        Ok(Self { descriptor, ..self })
    }

    /// The field's handle in its schema.
    pub fn field(&self) -> Field {
        self.field
    }

    /// The field's descriptor.
    pub fn descriptor(&self) -> &Descriptor {
        &self.descriptor
    }

    /// The signature of `picture`, to put in a document or to search by.
    pub fn describe(&self, picture: &Picture) -> Result<Signature, DescriptorError> {
        self.descriptor.describe(picture)
    }

    /// Adds an image to `document`, after any that it has.
    ///
    /// A signature that does not fit the field is refused here, since the same error inside the
    /// writer would stop its indexing thread.
    pub fn put(
        &self,
        document: &mut TantivyDocument,
        signature: &Signature,
    ) -> Result<(), SignatureError> {
        self.descriptor.kind().admits(signature.kind())?;
        document.add_custom(self.field, &signature.to_bytes());
        Ok(())
    }

    /// The images of a document, in the order in which they were put.
    pub fn signatures(
        &self,
        searcher: &Searcher,
        address: DocAddress,
    ) -> tantivy::Result<Vec<Signature>> {
        let images = self.images(segment(searcher, address)?)?;
        images
            .of(address.doc_id)?
            .map(|image| images.signature(image))
            .collect()
    }

    /// One image of a document, by its place among the document's images.
    pub fn signature(
        &self,
        searcher: &Searcher,
        address: DocAddress,
        image: usize,
    ) -> tantivy::Result<Signature> {
        let images = self.images(segment(searcher, address)?)?;
        let mut own = images.of(address.doc_id)?;
        let count = own.len();
        let missing = || {
            TantivyError::InvalidArgument(format!(
                "the document has {count} images, counted from 0, so it has no image {image}"
            ))
        };
        images.signature(own.nth(image).ok_or_else(missing)?)
    }

    pub(crate) fn images(&self, segment: &SegmentReader) -> tantivy::Result<SegmentImages> {
        let images = pinned_images(segment, self.field)?;
        let name = || segment.schema().get_field_name(self.field);
        self.descriptor
            .kind()
            .admits(&images.kind)
            .map_err(|error| refusal(name(), &error))?;
        Ok(images)
    }
}

pub(super) fn segment(searcher: &Searcher, address: DocAddress) -> tantivy::Result<&SegmentReader> {
    let segment = searcher.segment_readers().get(address.segment_ord as usize);
    segment
        .filter(|segment| address.doc_id < segment.max_doc())
        .ok_or_else(|| {
            let DocAddress {
                segment_ord,
                doc_id,
            } = address;
            TantivyError::InvalidArgument(format!(
                "this searcher has no document {doc_id} in segment {segment_ord}"
            ))
        })
}

/// Fails at once, not after some later merge, if the segment's file is not being kept open.
pub(super) fn pinned_images(
    segment: &SegmentReader,
    field: Field,
) -> tantivy::Result<SegmentImages> {
    if !image_fields(segment.schema()).any(|known| known == field) {
        return Err(TantivyError::SchemaError(
            "the image field belongs to another index's schema".to_owned(),
        ));
    }
    if !directory::is_pinned(segment)? {
        return Err(TantivyError::InvalidArgument(
            "to search an index by image, open it with `tantivy_likeness::store::open` or `open_or_create`".to_owned(),
        ));
    }
    file::read(segment, field)
}

pub(super) fn image_fields(schema: &Schema) -> impl Iterator<Item = Field> {
    schema
        .fields()
        .map(|(field, _)| field)
        .filter(|&field| settings(schema, field).is_some())
}

pub(super) fn check_format(schema: &Schema, field: Field) -> tantivy::Result<()> {
    match settings(schema, field).and_then(|settings| settings["format"].as_u64()) {
        Some(version) if version > FORMAT.into() => {
            Err(file::newer_format(version.try_into().unwrap_or(u32::MAX)))
        }
        _ => Ok(()),
    }
}

fn settings(schema: &Schema, field: Field) -> Option<&Value> {
    match schema.get_field_entry(field).field_type() {
        FieldType::Custom(options) if options.type_name() == TYPE_NAME => Some(options.params()),
        _ => None,
    }
}

pub(super) fn refusal(name: &str, error: &SignatureError) -> TantivyError {
    TantivyError::InvalidArgument(format!("field `{name}`: {error}"))
}

//! The application's handle on an image field.

use tantivy::schema::{Field, Schema, SchemaBuilder};
use tantivy::{DocAddress, Searcher, SegmentReader, TantivyDocument, TantivyError};

use super::declaration::{self, Declaration};
use super::images::SegmentImages;
use super::{pin, value};
use crate::describe::{Descriptor, DescriptorError};
use crate::picture::Picture;
use crate::signature::{Kind, Signature, SignatureError};

/// A field that holds no image, one or several for each document. It is cheap to clone.
#[derive(Debug, Clone, PartialEq)]
pub struct ImageField {
    field: Field,
    descriptor: Descriptor,
}

impl ImageField {
    /// Adds an image field to a schema. The schema records the descriptor and all its settings.
    ///
    /// The field is stored: a document from [`Searcher::doc`] has its images, as text that also
    /// survives a trip through JSON. So an update that starts from such a document keeps them.
    ///
    /// An index that already has the field [unstored](Self::add_unstored), as those of release 0.1 do,
    /// opens with this schema and stays so, until [`migrate`](super::migrate) copies it.
    pub fn add(schema: &mut SchemaBuilder, name: &str, descriptor: Descriptor) -> Self {
        Self {
            field: schema.add_field(Declaration::new(&descriptor).stored(name)),
            descriptor,
        }
    }

    /// Adds an image field that takes less than half the space, because tantivy's document store
    /// keeps no copy of it.
    ///
    /// tantivy then knows nothing of the images. Only [`store::document`](super::document) reads a
    /// document back with them, and an index that was not created through [`store`](super) drops them.
    pub fn add_unstored(schema: &mut SchemaBuilder, name: &str, descriptor: Descriptor) -> Self {
        Self {
            field: schema.add_field(Declaration::new(&descriptor).unstored(name)),
            descriptor,
        }
    }

    /// The image field `name` of an existing schema, with the descriptor that the schema records.
    ///
    /// If this build lacks that descriptor's code, the field can still be searched and written, and
    /// only [`describe`](Self::describe) fails.
    pub fn open(schema: &Schema, name: &str) -> tantivy::Result<Self> {
        let field = schema.get_field(name)?;
        let descriptor = Declaration::of(schema.get_field_entry(field))?.descriptor(name)?;
        Ok(Self { field, descriptor })
    }

    /// Describes pictures with `descriptor`, which must make the same signatures as the field's.
    /// This is how an opened field gets the code of a [`Descriptor::custom`].
    pub fn with_descriptor(self, descriptor: Descriptor) -> Result<Self, SignatureError> {
        self.descriptor.kind().admits(descriptor.kind())?;
        let descriptor = descriptor.with_kind(*self.descriptor.kind());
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
        self.put_with_key(document, signature, "")
    }

    /// Adds an image with a key of the application's, such as its URL. An empty key is none.
    ///
    /// [`TopImages::with_keys`](crate::search::TopImages::with_keys) returns the key with each hit.
    pub fn put_with_key(
        &self,
        document: &mut TantivyDocument,
        signature: &Signature,
        key: &str,
    ) -> Result<(), SignatureError> {
        let kind = self.descriptor.kind();
        kind.admits(signature.kind())?;
        document.add_text(self.field, value::write(kind, signature, key));
        Ok(())
    }

    /// The images of a document, in the order in which they were put.
    pub fn signatures(
        &self,
        searcher: &Searcher,
        address: DocAddress,
    ) -> tantivy::Result<Vec<Signature>> {
        let images = self.images(segment_of(searcher, address)?)?;
        let own = images.of(address.doc_id)?;
        own.map(|image| images.signature(image)).collect()
    }

    /// The keys of a document's images, in the same order.
    pub fn keys(
        &self,
        searcher: &Searcher,
        address: DocAddress,
    ) -> tantivy::Result<Vec<Option<String>>> {
        let images = self.images(segment_of(searcher, address)?)?;
        let own = images.of(address.doc_id)?;
        own.map(|image| images.key(image)).collect()
    }

    /// One image of a document, by its place among the document's images.
    pub fn signature(
        &self,
        searcher: &Searcher,
        address: DocAddress,
        image: usize,
    ) -> tantivy::Result<Signature> {
        let images = self.images(segment_of(searcher, address)?)?;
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
        pinned_images(segment, self.field, *self.descriptor.kind())
    }
}

/// The segment of a document, if the searcher has that document.
pub(crate) fn segment_of(
    searcher: &Searcher,
    address: DocAddress,
) -> tantivy::Result<&SegmentReader> {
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
    kind: Kind,
) -> tantivy::Result<SegmentImages> {
    let foreign = || {
        TantivyError::SchemaError("the image field belongs to another index's schema".to_owned())
    };
    let mut fields = declaration::image_fields(segment.schema());
    let (_, entry) = fields
        .find(|(known, _)| *known == field)
        .ok_or_else(foreign)?;
    if !pin::is_pinned(segment)? {
        return Err(TantivyError::InvalidArgument(
            "to search an index by image, create and open it with \
             `tantivy_likeness::store::open_or_create` or `store::open`"
                .to_owned(),
        ));
    }
    SegmentImages::open(segment, field, kind).map_err(|error| match declaration::kind(entry) {
        Ok(declared) if declared != kind => foreign(),
        _ => error,
    })
}

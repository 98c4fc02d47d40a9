//! Reading a whole document back from an index.

use std::io;

use tantivy::columnar::{BytesColumn, DynamicColumn};
use tantivy::schema::{Facet, Field, FieldEntry, FieldType, OwnedValue};
use tantivy::{DocAddress, DocId, Searcher, TantivyDocument, TantivyError};

use super::field::{pinned_images, segment_of};
use super::images::SegmentImages;
use super::{declaration, value};

/// A document's stored fields, fast fields, facets and images, but for the fields in `without`: the
/// start of its replacement, or of its copy in an index with the same schema. No picture is read.
///
/// Some fields cannot be read back, such as text that is indexed but not stored. Name those in
/// `without`, and add their values again. Otherwise this call fails, and its error names them.
pub fn document(
    searcher: &Searcher,
    address: DocAddress,
    without: &[Field],
) -> tantivy::Result<TantivyDocument> {
    let segment = segment_of(searcher, address)?;
    let wanted = || (searcher.schema().fields()).filter(|(field, _)| !without.contains(field));
    let lost = wanted().filter(|(_, entry)| ReadBack::of(entry) == ReadBack::Lost);
    let lost = Vec::from_iter(lost.map(|(_, entry)| format!("`{}`", entry.name())));
    if !lost.is_empty() {
        return Err(TantivyError::InvalidArgument(format!(
            "{} cannot be read back from the index; name each in `without` and add its values \
             again, or make it a stored field",
            lost.join(", ")
        )));
    }
    let mut document = stored(searcher, address, |field, entry| {
        !without.contains(&field) && !declaration::is_image(entry)
    })?;
    for (field, entry) in wanted() {
        match ReadBack::of(entry) {
            ReadBack::Images => {
                let images = pinned_images(segment, field, declaration::kind(entry)?)?;
                copy_images(&images, address.doc_id, field, &mut document)?;
            }
            ReadBack::FastField => {
                let is_facet = matches!(entry.field_type(), FieldType::Facet(_));
                for column in segment.fast_fields().dynamic_column_handles(entry.name())? {
                    for value in fast_values(&column.open()?, address.doc_id)? {
                        match value {
                            OwnedValue::Str(path) if is_facet => {
                                document.add_facet(
                                    field,
                                    Facet::from_path(path.split_terminator('\0')),
                                );
                            }
                            value => document.add_field_value(field, &value),
                        }
                    }
                }
            }
            ReadBack::Store | ReadBack::Nothing | ReadBack::Lost => {}
        }
    }
    Ok(document)
}

/// Where the values of a field can be read back from.
#[derive(PartialEq)]
enum ReadBack {
    Images,
    Store,
    FastField,
    /// The index keeps no value of the application's.
    Nothing,
    /// It keeps something, from which the values cannot be told.
    Lost,
}

impl ReadBack {
    fn of(entry: &FieldEntry) -> Self {
        let is_tokenized = |name: &str| name != "raw";
        match entry.field_type() {
            _ if declaration::is_image(entry) => Self::Images,
            _ if entry.is_stored() => Self::Store,
            FieldType::TieBreaker => Self::Nothing,
            FieldType::Custom(_) => Self::Lost,
            _ if !entry.is_fast() && !entry.is_indexed() => Self::Nothing,
            // The columns of a JSON field do not say which values were in one object of an array.
            FieldType::JsonObject(_) => Self::Lost,
            FieldType::Str(text)
                if text
                    .get_fast_field_tokenizer_name()
                    .is_some_and(is_tokenized) =>
            {
                Self::Lost
            }
            _ if entry.is_fast() => Self::FastField,
            _ => Self::Lost,
        }
    }
}

/// The stored values of a document in the fields that `is_wanted`.
pub(super) fn stored(
    searcher: &Searcher,
    address: DocAddress,
    is_wanted: impl Fn(Field, &FieldEntry) -> bool,
) -> tantivy::Result<TantivyDocument> {
    let (stored, mut document) = (
        searcher.doc::<TantivyDocument>(address)?,
        TantivyDocument::new(),
    );
    for (field, value) in stored.field_values() {
        if is_wanted(field, searcher.schema().get_field_entry(field)) {
            document.add_field_value(field, value);
        }
    }
    Ok(document)
}

/// Adds the images of `doc`, with their keys, to a field of `document`.
pub(super) fn copy_images(
    images: &SegmentImages,
    doc: DocId,
    field: Field,
    document: &mut TantivyDocument,
) -> tantivy::Result<()> {
    for image in images.of(doc)? {
        let key = images.key(image)?.unwrap_or_default();
        let signature = images.signature(image)?;
        document.add_text(field, value::write(signature.kind(), &signature, &key));
    }
    Ok(())
}

/// The values of one document in a fast column.
pub(super) fn fast_values(column: &DynamicColumn, doc: DocId) -> io::Result<Vec<OwnedValue>> {
    let terms = |column: &BytesColumn, value: fn(Vec<u8>) -> io::Result<OwnedValue>| {
        let term = |ordinal| {
            let mut bytes = Vec::new();
            column.ord_to_bytes(ordinal, &mut bytes)?;
            value(bytes)
        };
        column.term_ords(doc).map(term).collect()
    };
    let text = |bytes| Ok(String::from_utf8(bytes).map_err(io::Error::other)?.into());
    Ok(match column {
        DynamicColumn::Bool(column) => column.values_for_doc(doc).map(Into::into).collect(),
        DynamicColumn::I64(column) => column.values_for_doc(doc).map(Into::into).collect(),
        DynamicColumn::U64(column) => column.values_for_doc(doc).map(Into::into).collect(),
        DynamicColumn::F64(column) => column.values_for_doc(doc).map(Into::into).collect(),
        DynamicColumn::IpAddr(column) => column.values_for_doc(doc).map(Into::into).collect(),
        DynamicColumn::DateTime(column) => column.values_for_doc(doc).map(Into::into).collect(),
        DynamicColumn::Bytes(column) => return terms(column, |bytes| Ok(bytes.into())),
        DynamicColumn::Str(column) => return terms(column, text),
    })
}

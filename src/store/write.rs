//! Writes a segment's file, at a flush or a merge, and derives what speeds its searches up.

use std::ops::Range;

use tantivy::fastfield::AliveBitSet;
use tantivy::schema::Field;
use tantivy::{DocId, Segment, TantivyError};

use super::file::FileWriter;
use super::images::SegmentImages;
use super::inverted_file;
use super::section::{self, KEYS, KIND, STARTS};
use crate::ivf::{self, Images};
use crate::signature::{Kind, Part};

/// Documents that go into a new segment, with their images in one field.
pub(super) struct Input<'a> {
    pub images: SegmentImages,
    pub docs: u32,
    pub alive: Option<&'a AliveBitSet>,
}

impl Input<'_> {
    /// The images of each living document.
    fn living(&self) -> impl Iterator<Item = tantivy::Result<Range<u32>>> {
        let is_alive = |&doc: &DocId| self.alive.is_none_or(|alive| alive.is_alive(doc));
        (0..self.docs)
            .filter(is_alive)
            .map(|doc| self.images.of(doc))
    }

    /// Every image of the living documents. [`FieldInputs::write`] has already met any damage.
    fn living_images(&self) -> impl Iterator<Item = u32> {
        self.living().flatten().flatten()
    }
}

/// All that goes into one field of a new segment.
pub(super) struct FieldInputs<'a> {
    pub field: Field,
    pub kind: Kind,
    pub inputs: Vec<Input<'a>>,
}

/// Writes the `docs` living documents of each field's inputs, one input after another.
pub(super) fn write(segment: &Segment, docs: u32, fields: &[FieldInputs]) -> tantivy::Result<()> {
    let mut file = FileWriter::new(segment, docs)?;
    for field in fields {
        field.write(&mut file, docs)?;
    }
    Ok(file.finish()?)
}

impl FieldInputs<'_> {
    fn write(&self, file: &mut FileWriter, docs: u32) -> tantivy::Result<()> {
        let Self {
            field,
            kind,
            ref inputs,
        } = *self;
        let living = || inputs.iter().flat_map(Input::living);
        let too_many =
            || TantivyError::InvalidArgument("a segment holds fewer than 2³² images".to_owned());
        let (mut count, mut is_one_each) = (0u32, true);
        for images in living() {
            let len = images?.len() as u32;
            count = count.checked_add(len).ok_or_else(too_many)?;
            is_one_each &= len == 1;
        }
        if count == 0 {
            return Ok(());
        }

        file.section((field, KIND), (1, Kind::LEN), |out| {
            Ok(out.put(&kind.to_bytes())?)
        })?;
        if !is_one_each {
            file.section((field, STARTS), (docs + 1, 4), |out| {
                let mut start = 0u32;
                for images in living() {
                    out.put(&start.to_le_bytes())?;
                    start += images?.len() as u32;
                }
                Ok(out.put(&start.to_le_bytes())?)
            })?;
        }
        for part in Part::ALL {
            if let row_len @ 1.. = kind.row_len(part) {
                let name = (field, section::tag(part));
                file.section(name, (count, row_len), |out| self.copy(part, out))?;
            }
        }
        if inputs.iter().any(|input| input.images.has_keys()) {
            file.varying_section((field, KEYS), count, || {
                inputs.iter().flat_map(|input| {
                    let key = |image| Ok(input.images.key(image)?.unwrap_or_default());
                    input.living_images().map(key)
                })
            })?;
        }
        if ivf::is_worthwhile(count) {
            inverted_file::write(file, field, &self.images()?)?;
        }
        Ok(())
    }

    fn copy(&self, part: Part, out: &mut FileWriter) -> tantivy::Result<()> {
        for input in &self.inputs {
            let columns = input.images.columns([part])?;
            for images in input.living() {
                out.put(columns.rows(part, images?))?;
            }
        }
        Ok(())
    }

    fn images(&self) -> tantivy::Result<Images> {
        let (kind, mut sources) = (self.kind, Vec::new());
        for input in &self.inputs {
            let columns = input.images.columns([Part::Record, Part::Places])?;
            sources.push((Box::new(columns) as _, input.living_images().collect()));
        }
        Ok(Images { kind, sources })
    }
}

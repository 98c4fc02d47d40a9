//! Unpacking one strip or tile of a TIFF into samples.

use std::io::Cursor;

use tiff::TiffError;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use crate::picture::decode::directory::{Directory, Entry, Writer};
use crate::picture::decode::jpeg;
use crate::picture::error::{PictureErrorKind, Result};

const UNCOMPRESSED: u32 = 1;
const JPEG: u32 = 7;

/// How the chunks of a page are stored.
pub(super) struct Coding<'a> {
    page: Directory<'a>,
    compression: u32,
    predictor: u32,
    sample_format: u32,
    is_bit_reversed: bool,
    is_ycbcr: bool,
    /// The pixels in a chunk's row, with any padding.
    width: usize,
    /// The samples that a chunk has for each pixel.
    pub samples: usize,
    pub bits: usize,
}

/// The samples of a chunk's rows.
pub(super) struct Chunk {
    values: DecodingResult,
    /// The values from one row to the next.
    stride: usize,
    /// The samples in a row.
    length: usize,
    bits: usize,
}

impl<'a> Coding<'a> {
    pub fn new(page: Directory<'a>, width: usize, samples: usize, is_ycbcr: bool) -> Result<Self> {
        let bits = page.number(Tag::BitsPerSample).unwrap_or(1);
        if !matches!(bits, 1..=16 | 32 | 64)
            || page
                .numbers(Tag::BitsPerSample)
                .any(|other| other != bits as u64)
        {
            return Err(PictureErrorKind::variant(
                "TIFF",
                "its samples have an unusual or uneven depth",
            ));
        }
        Ok(Self {
            page,
            compression: page.number(Tag::Compression).unwrap_or(UNCOMPRESSED),
            predictor: page.number(Tag::Predictor).unwrap_or(1),
            sample_format: page.number(Tag::SampleFormat).unwrap_or(1),
            is_bit_reversed: page.number(Tag::FillOrder) == Some(2),
            is_ycbcr,
            width,
            samples,
            bits,
        })
    }

    pub fn is_compressed(&self) -> bool {
        self.compression != UNCOMPRESSED
    }

    /// JPEG chunks come out as RGB, even when the page says YCbCr.
    pub fn is_jpeg(&self) -> bool {
        self.compression == JPEG
    }

    pub fn is_unsigned(&self) -> bool {
        self.sample_format == 1
    }

    pub fn is_signed(&self) -> bool {
        self.sample_format == 2
    }

    pub fn is_float(&self) -> bool {
        self.sample_format == 3
    }

    pub fn row_bytes(&self) -> usize {
        (self.width * self.samples * self.bits).div_ceil(8)
    }

    /// Unpacks the first `rows` of a chunk that has at most `height`.
    pub fn unpack(&self, data: &[u8], rows: usize, height: usize) -> Result<Chunk> {
        let length = self.width * self.samples;
        if self.is_jpeg() {
            let values = DecodingResult::U8(self.unpack_jpeg(data, rows, height)?);
            return Ok(Chunk {
                values,
                stride: length,
                length,
                bits: 8,
            });
        }
        let mut decoder = Decoder::new(Cursor::new(self.as_grey_file(data, rows)))
            .map_err(fault)?
            .with_limits(Limits::unlimited());
        let stride = if self.is_whole_numbers() {
            length
        } else {
            self.row_bytes()
        };
        Ok(Chunk {
            values: decoder.read_image().map_err(fault)?,
            stride,
            length,
            bits: self.bits,
        })
    }

    fn is_whole_numbers(&self) -> bool {
        matches!(self.bits, 8 | 16 | 32 | 64)
    }

    /// The chunk as a file of its own with plain channels.
    ///
    /// The `tiff` crate undoes compression and prediction, but refuses palettes, Lab, depths such
    /// as 12 bits and reversed bits. None of these matters to unpacking, so it is not told of them.
    fn as_grey_file(&self, data: &[u8], rows: usize) -> Vec<u8> {
        let order = self.page.order();
        let mut file = Writer::new(order);
        let offset = if self.is_bit_reversed {
            file.data(data.iter().map(|byte| byte.reverse_bits()))
        } else {
            file.data(data.iter().copied())
        };
        let (width, samples, bits) = if self.is_whole_numbers() || self.bits == 1 {
            (self.width, self.samples, self.bits)
        } else {
            (self.row_bytes(), 1, 8)
        };
        let tags = [
            (Tag::ImageWidth, width),
            (Tag::ImageLength, rows),
            (Tag::BitsPerSample, bits),
            (Tag::Compression, self.compression as usize),
            (Tag::PhotometricInterpretation, 1),
            (Tag::StripOffsets, offset),
            (Tag::SamplesPerPixel, samples),
            (Tag::StripByteCounts, data.len()),
            (Tag::Predictor, self.predictor as usize),
            (Tag::SampleFormat, self.sample_format as usize),
        ]
        .map(|(tag, value)| (tag, order.write(value)));
        file.finish(
            tags.iter()
                .map(|(tag, value)| Entry::long(*tag, value))
                .collect(),
        )
    }

    fn unpack_jpeg(&self, data: &[u8], rows: usize, height: usize) -> Result<Vec<u8>> {
        // The page, not the stream, says whether the channels are YCbCr: put that in an Adobe marker.
        let start = b"\xFF\xD8\xFF\xEE\0\x0EAdobe\0\x64\0\0\0\0";
        let tables = self
            .page
            .bytes(Tag::JPEGTables)
            .and_then(|tables| tables.get(2..tables.len().checked_sub(2)?));
        let stream = [
            start,
            &[u8::from(self.is_ycbcr)][..],
            tables.unwrap_or_default(),
            data.get(2..).unwrap_or_default(),
        ]
        .concat();
        let decoder = jpeg::open(&stream)?;
        let frame = decoder.header();
        if usize::from(frame.width) != self.width
            || !(rows..=height).contains(&frame.height.into())
            || frame.components.len() != self.samples
        {
            return Err(PictureErrorKind::damaged(
                "a JPEG strip or tile does not have the stated size",
            ));
        }
        Ok(decoder.decode_image().map_err(jpeg::fault)?.data)
    }
}

impl Chunk {
    /// The samples from the start of a row, if they are bytes.
    pub fn byte_row(&self, row: usize) -> &[u8] {
        match &self.values {
            DecodingResult::U8(values) => values.get(row * self.stride..).unwrap_or_default(),
            _ => &[],
        }
    }

    /// Pairs a row's samples with `places`, for as long as there are both.
    pub fn zip_row<P>(
        &self,
        row: usize,
        places: impl Iterator<Item = P>,
        mut take: impl FnMut(P, f64),
    ) {
        let row = row * self.stride..(row + 1) * self.stride;
        macro_rules! zip {
            ($values:ident, $number:expr) => {
                (places.zip(&$values[row])).for_each(|(place, &value)| take(place, $number(value)))
            };
        }
        match &self.values {
            DecodingResult::U8(values) if self.bits != 8 => {
                let (values, mask) = (&values[row], (1u32 << self.bits) - 1);
                for (place, index) in places.zip(0..self.length) {
                    let (first, end) = (index * self.bits, (index + 1) * self.bits);
                    let bytes = values[first / 8..end.div_ceil(8)]
                        .iter()
                        .fold(0, |bytes, &byte| bytes << 8 | u32::from(byte));
                    take(
                        place,
                        f64::from(bytes >> (end.next_multiple_of(8) - end) & mask),
                    );
                }
            }
            DecodingResult::U8(values) => zip!(values, f64::from),
            DecodingResult::U16(values) => zip!(values, f64::from),
            DecodingResult::U32(values) => zip!(values, f64::from),
            DecodingResult::U64(values) => zip!(values, |value| value as f64),
            DecodingResult::I8(values) => zip!(values, f64::from),
            DecodingResult::I16(values) => zip!(values, f64::from),
            DecodingResult::I32(values) => zip!(values, f64::from),
            DecodingResult::I64(values) => zip!(values, |value| value as f64),
            DecodingResult::F16(values) => zip!(values, f64::from),
            DecodingResult::F32(values) => zip!(values, f64::from),
            DecodingResult::F64(values) => zip!(values, f64::from),
        }
    }
}

fn fault(error: TiffError) -> PictureErrorKind {
    match error {
        TiffError::IoError(error) => PictureErrorKind::unreadable(error),
        TiffError::UnsupportedError(error) => PictureErrorKind::variant("TIFF", error),
        _ => PictureErrorKind::damaged(error),
    }
}

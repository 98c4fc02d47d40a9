//! EXIF, with the tags that Windows Explorer adds to it.

use ::exif::{Context, Exif, In, Reader, Tag, Value};
use encoding_rs::UTF_16LE;

use super::fields::Caption;
use super::text::{items, local_time, tidy};
use crate::library::text_file;

const RATING: Tag = Tag(Context::Tiff, 0x4746);
const XP_TITLE: Tag = Tag(Context::Tiff, 0x9c9b);
const XP_AUTHOR: Tag = Tag(Context::Tiff, 0x9c9d);
const XP_KEYWORDS: Tag = Tag(Context::Tiff, 0x9c9e);
const XP_SUBJECT: Tag = Tag(Context::Tiff, 0x9c9f);

/// The type of value that EXIF 3.0 added for text.
const UTF_8: u16 = 129;

/// What cameras put in the description of every photo. It would hide the one that a person wrote.
const PLACEHOLDERS: [&str; 9] = [
    "default",
    "DIGITAL CAMERA",
    "Exif_JPEG_PICTURE",
    "KODAK Digital Still Camera",
    "KONICA MINOLTA DIGITAL CAMERA",
    "MINOLTA DIGITAL CAMERA",
    "OLYMPUS DIGITAL CAMERA",
    "SAMSUNG CAMERA PICTURES",
    "SONY DSC",
];

/// What the standard tags say, and what those of Windows say.
pub(super) fn read(block: Vec<u8>) -> Option<(Caption, Caption)> {
    let exif = Reader::new().continue_on_error(true).read_raw(block);
    let exif = exif
        .or_else(|error| error.distill_partial_result(drop))
        .ok()?;
    let value = |tag| Some(&exif.get_field(tag, In::PRIMARY)?.value);
    let text = |tag| tidy(&text_file::decode(bytes(&exif, value(tag)?)?));
    let wide_text = |tag| tidy(&UTF_16LE.decode(bytes(&exif, value(tag)?)?).0);
    let date = |tag| local_time(&text(tag)?);
    let standard = Caption {
        description: text(Tag::ImageDescription).filter(|text| !PLACEHOLDERS.contains(&&**text)),
        creator: text(Tag::Artist),
        taken: date(Tag::DateTimeOriginal),
        digitised: date(Tag::DateTimeDigitized),
        ..Caption::default()
    };
    let windows = Caption {
        keywords: items(&wide_text(XP_KEYWORDS).unwrap_or_default(), &[';']).collect(),
        title: wide_text(XP_TITLE),
        description: wide_text(XP_SUBJECT),
        creator: wide_text(XP_AUTHOR),
        rating: value(RATING)
            .and_then(|stars| stars.get_uint(0))
            .map(f64::from),
        ..Caption::default()
    };
    Some((standard, windows))
}

/// The bytes of a text, whichever type its writer gave it.
fn bytes<'a>(exif: &'a Exif, value: &'a Value) -> Option<&'a [u8]> {
    match *value {
        Value::Ascii(ref texts) => Some(texts.first()?),
        Value::Byte(ref bytes) | Value::Undefined(ref bytes, _) => Some(bytes),
        // The crate gives the place of the entry's last four bytes: the text, or else its offset.
        Value::Unknown(UTF_8, length, place) => {
            let field = *exif.buf().get(place as usize..)?.first_chunk()?;
            let start = match (length, exif.little_endian()) {
                (..=4, _) => place,
                (_, true) => u32::from_le_bytes(field),
                (_, false) => u32::from_be_bytes(field),
            };
            exif.buf().get(start as usize..)?.get(..length as usize)
        }
        _ => None,
    }
}

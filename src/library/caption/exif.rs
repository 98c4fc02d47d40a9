//! EXIF, with the tags that Windows Explorer adds to it.

use ::exif::{Context, In, Reader, Tag, Value};
use encoding_rs::UTF_16LE;

use super::{Caption, items, local_time, tidy};

const RATING: Tag = Tag(Context::Tiff, 0x4746);
const XP_TITLE: Tag = Tag(Context::Tiff, 0x9c9b);
const XP_AUTHOR: Tag = Tag(Context::Tiff, 0x9c9d);
const XP_KEYWORDS: Tag = Tag(Context::Tiff, 0x9c9e);
const XP_SUBJECT: Tag = Tag(Context::Tiff, 0x9c9f);

pub(super) fn read(block: Vec<u8>) -> Option<Caption> {
    let exif = Reader::new().continue_on_error(true).read_raw(block);
    let exif = exif
        .or_else(|error| error.distill_partial_result(drop))
        .ok()?;
    let value = |tag| Some(&exif.get_field(tag, In::PRIMARY)?.value);
    let text = |tag| match value(tag)? {
        Value::Ascii(texts) => tidy(&String::from_utf8_lossy(texts.first()?)),
        Value::Byte(bytes) => tidy(&UTF_16LE.decode(bytes).0),
        _ => None,
    };
    let date = |tag| local_time(&text(tag)?);
    Some(Caption {
        keywords: items(&text(XP_KEYWORDS).unwrap_or_default(), &[';']).collect(),
        title: text(XP_TITLE),
        description: text(Tag::ImageDescription).or_else(|| text(XP_SUBJECT)),
        creator: text(Tag::Artist).or_else(|| text(XP_AUTHOR)),
        rating: value(RATING)
            .and_then(|stars| stars.get_uint(0))
            .map(f64::from),
        taken: date(Tag::DateTimeOriginal).or_else(|| date(Tag::DateTimeDigitized)),
    })
}

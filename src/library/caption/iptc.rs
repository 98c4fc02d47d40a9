//! IPTC's Information Interchange Model.

use super::fields::Caption;
use super::text::{joined, local_time, tidy};
use crate::library::text_file;

/// A record's number and a data set's.
type Tag = [u8; 2];

const OBJECT_NAME: Tag = [2, 5];
const KEYWORDS: Tag = [2, 25];
const DATE_CREATED: Tag = [2, 55];
const TIME_CREATED: Tag = [2, 60];
const DATE_DIGITISED: Tag = [2, 62];
const TIME_DIGITISED: Tag = [2, 63];
const BY_LINE: Tag = [2, 80];
const CAPTION: Tag = [2, 120];

/// The character set that a block declares is not asked for, since it is so often absent or wrong.
pub(super) fn read(block: &[u8]) -> Caption {
    let texts = |wanted: Tag| {
        let sets = data_sets(block).filter(move |&(tag, _)| tag == wanted);
        sets.filter_map(|(_, bytes)| tidy(&text_file::decode(bytes)))
    };
    let date = |date, time| {
        let date = texts(date).next()?;
        let day = [date.get(..4)?, date.get(4..6)?, date.get(6..8)?].join("-");
        let time = texts(time).next().unwrap_or_default();
        let clock = || Some([time.get(..2)?, time.get(2..4)?, time.get(4..6)?].join(":"));
        (clock().and_then(|clock| local_time(&format!("{day}T{clock}"))))
            .or_else(|| local_time(day.trim_end_matches("-00")))
    };
    Caption {
        keywords: texts(KEYWORDS).collect(),
        title: texts(OBJECT_NAME).next(),
        description: texts(CAPTION).next(),
        creator: joined(texts(BY_LINE)),
        created: date(DATE_CREATED, TIME_CREATED),
        digitised: date(DATE_DIGITISED, TIME_DIGITISED),
        ..Caption::default()
    }
}

/// The data sets, up to the first that is damaged.
fn data_sets(mut block: &[u8]) -> impl Iterator<Item = (Tag, &[u8])> {
    std::iter::from_fn(move || {
        let (&[0x1c, record, number, high, low], mut rest) = block.split_first_chunk()? else {
            return None;
        };
        let mut length = usize::from(u16::from_be_bytes([high & 0x7f, low]));
        // With the top bit set, that was the length of the length.
        if high & 0x80 != 0 {
            let digits = rest.split_off(..length)?;
            let push = |sum: usize, &digit| sum.checked_mul(256)?.checked_add(usize::from(digit));
            length = digits.iter().try_fold(0, push)?;
        }
        let value = rest.split_off(..length)?;
        block = rest;
        Some(([record, number], value))
    })
}

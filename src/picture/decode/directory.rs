//! TIFF's directories of tags, in classic files, BigTIFF and EXIF.
//!
//! The `tiff` crate shows a directory only if it describes pixels that the crate can read. That
//! rules out EXIF blocks and the camera RAW files that we have to recognise.

use tiff::tags::Tag;

const SHORT: u16 = 3;
const LONG: u16 = 4;

/// A directory, borrowed from its file. Whatever points outside the file reads as missing.
#[derive(Clone, Copy)]
pub(super) struct Directory<'a> {
    file: &'a [u8],
    order: ByteOrder,
    /// The bytes in an offset: 4, or 8 in BigTIFF.
    word: usize,
    entries: &'a [u8],
    next: u64,
}

/// A tag with the bytes of its values.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub tag: u16,
    kind: u16,
    pub values: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    fn read(self, bytes: &[u8]) -> u64 {
        let shift_in = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, shift_in),
            Self::Big => bytes.iter().fold(0, shift_in),
        }
    }

    /// The low `N` bytes of a number.
    pub fn write<const N: usize>(self, number: usize) -> [u8; N] {
        let mut bytes = std::array::from_fn(|i| (number >> (8 * i)) as u8);
        if self == Self::Big {
            bytes.reverse();
        }
        bytes
    }
}

/// The bytes in one value of a type.
fn value_size(kind: u16) -> Option<usize> {
    match kind {
        1 | 2 | 6 | 7 => Some(1),
        SHORT | 8 => Some(2),
        LONG | 9 | 11 | 13 => Some(4),
        5 | 10 | 12 | 16..=18 => Some(8),
        _ => None,
    }
}

/// A part of a file, if it lies inside.
pub(super) fn span(file: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    file.get(usize::try_from(offset).ok()?..)?
        .get(..usize::try_from(length).ok()?)
}

impl<'a> Directory<'a> {
    pub fn first(file: &'a [u8]) -> Option<Self> {
        let (order, word) = match file.first_chunk()? {
            b"II*\0" => (ByteOrder::Little, 4),
            b"MM\0*" => (ByteOrder::Big, 4),
            b"II+\0" => (ByteOrder::Little, 8),
            b"MM\0+" => (ByteOrder::Big, 8),
            _ => return None,
        };
        let next = order.read(file.get(word..2 * word)?);
        Self {
            file,
            order,
            word,
            entries: &[],
            next,
        }
        .next()
    }

    pub fn next(&self) -> Option<Self> {
        self.at(self.next)
    }

    /// Another directory of the same file.
    pub fn at(&self, offset: u64) -> Option<Self> {
        let rest = self
            .file
            .get(usize::try_from(offset).ok().filter(|&offset| offset > 0)?..)?;
        let (count, rest) = rest.split_at_checked(if self.word == 8 { 8 } else { 2 })?;
        let count = usize::from(u16::try_from(self.order.read(count)).ok()?);
        let (entries, rest) = rest.split_at_checked(count * self.entry_size())?;
        let next = rest
            .get(..self.word)
            .map_or(0, |next| self.order.read(next));
        Some(Self {
            entries,
            next,
            ..*self
        })
    }

    /// The directory that a tag points to.
    pub fn child(&self, tag: Tag) -> Option<Self> {
        self.at(self.number(tag)?)
    }

    fn entry_size(&self) -> usize {
        4 + 2 * self.word
    }

    pub fn order(&self) -> ByteOrder {
        self.order
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let Self {
            file, order, word, ..
        } = *self;
        self.entries
            .chunks_exact(self.entry_size())
            .filter_map(move |entry| {
                let (tag, kind) = (
                    order.read(&entry[..2]) as u16,
                    order.read(&entry[2..4]) as u16,
                );
                let (count, place) = entry[4..].split_at(word);
                let length = order.read(count).checked_mul(value_size(kind)? as u64)?;
                let values =
                    span(place, 0, length).or_else(|| span(file, order.read(place), length))?;
                Some(Entry { tag, kind, values })
            })
    }

    fn entry(&self, tag: Tag) -> Option<Entry<'a>> {
        self.entries().find(|entry| entry.tag == tag.to_u16())
    }

    pub fn bytes(&self, tag: Tag) -> Option<&'a [u8]> {
        Some(self.entry(tag)?.values)
    }

    /// A tag's unsigned integers.
    pub fn numbers(&self, tag: Tag) -> impl Iterator<Item = u64> + use<'a> {
        let order = self.order;
        let values = self
            .entry(tag)
            .and_then(|entry| Some(entry.values.chunks_exact(value_size(entry.kind)?)));
        values
            .into_iter()
            .flatten()
            .map(move |value| order.read(value))
    }

    pub fn number<T: TryFrom<u64>>(&self, tag: Tag) -> Option<T> {
        self.numbers(tag).next()?.try_into().ok()
    }
}

impl<'a> Entry<'a> {
    pub fn long(tag: Tag, value: &'a [u8; 4]) -> Self {
        Self {
            tag: tag.to_u16(),
            kind: LONG,
            values: value,
        }
    }
}

/// Writes a classic TIFF structure, from its innermost parts to its first directory.
pub(super) struct Writer {
    order: ByteOrder,
    bytes: Vec<u8>,
}

impl Writer {
    pub fn new(order: ByteOrder) -> Self {
        let header = if order == ByteOrder::Little {
            b"II*\0\0\0\0\0"
        } else {
            b"MM\0*\0\0\0\0"
        };
        Self {
            order,
            bytes: header.to_vec(),
        }
    }

    /// Adds bytes and returns their offset.
    pub fn data(&mut self, data: impl IntoIterator<Item = u8>) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(2), 0);
        let offset = self.bytes.len();
        self.bytes.extend(data);
        offset
    }

    /// Adds a directory and returns its offset.
    pub fn directory(&mut self, mut entries: Vec<Entry>) -> usize {
        entries.sort_by_key(|entry| entry.tag);
        let mut table = self.order.write::<2>(entries.len()).to_vec();
        for Entry { tag, kind, values } in entries {
            table.extend(self.order.write::<2>(tag.into()));
            table.extend(self.order.write::<2>(kind.into()));
            table.extend(
                self.order
                    .write::<4>(values.len() / value_size(kind).unwrap_or(1)),
            );
            if values.len() <= 4 {
                table.extend(values.iter().chain(&[0; 4]).take(4));
            } else {
                let offset = self.data(values.iter().copied());
                table.extend(self.order.write::<4>(offset));
            }
        }
        self.data(table.into_iter().chain([0; 4]))
    }

    pub fn finish(mut self, first_directory: Vec<Entry>) -> Vec<u8> {
        let offset = self.directory(first_directory);
        self.bytes[4..8].copy_from_slice(&self.order.write::<4>(offset));
        self.bytes
    }
}

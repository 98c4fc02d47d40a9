//! Which of a file's EXIF, IPTC and XMP is believed: the Metadata Working Group's guidelines 2.0.

use super::fields::Caption;
use super::xmp::Xmp;
use super::{exif, iptc};
use crate::picture::MetadataBlocks;

/// The bytes at which IPTC cuts a keyword or a title, a name, and a description.
const WORD_BYTES: usize = 64;
const NAME_BYTES: usize = 32;
const TEXT_BYTES: usize = 2000;

/// How many keywords are searched for the original of a lossy copy, which keeps the work linear.
const MAX_ORIGINALS: usize = 1000;

/// A file has one packet of XMP, or a few. Each may take a second to parse.
const MAX_PACKETS: usize = 16;

pub(super) fn read(file: &[u8]) -> Caption {
    let blocks = MetadataBlocks::read(file);
    let packets = blocks.xmp.iter().take(MAX_PACKETS);
    let xmp = Xmp::merged(packets.map(|packet| Xmp::salvage(packet)));
    let (mut exif, windows) = blocks.exif.and_then(exif::read).unwrap_or_default();
    let mut iptc = blocks.iptc.as_deref().map(iptc::read).unwrap_or_default();
    restore(&mut exif, &xmp.caption);
    restore(&mut iptc, &xmp.caption);

    // A program that keeps XMP and IPTC in step notes a digest of the IPTC. If that no longer
    // fits, another program has since changed the IPTC alone.
    let noted = blocks.iptc.zip(blocks.iptc_digest);
    let iptc_is_newer = noted.is_some_and(|(records, digest)| md5::compute(records).0 != digest);
    let listed = std::mem::take(&mut iptc.keywords);
    let keywords = match (listed.is_empty(), iptc_is_newer, xmp.has_subject) {
        (true, _, _) | (false, false, true) => xmp.keywords(&xmp.caption.keywords),
        (false, false, false) => xmp.keywords(&listed),
        (false, true, _) => xmp.without_bookkeeping(&listed),
    };
    let xmp = Caption {
        keywords: Vec::new(),
        ..xmp.caption
    };
    let [newer, older] = if iptc_is_newer {
        [iptc, xmp]
    } else {
        [xmp, iptc]
    };
    Caption::merged([Caption { keywords, ..exif }, newer, older, windows])
}

/// Puts XMP's text in place of each that is only a lossy copy of it.
fn restore(copies: &mut Caption, xmp: &Caption) {
    for (copy, original, limit) in [
        (&mut copies.title, &xmp.title, WORD_BYTES),
        (&mut copies.description, &xmp.description, TEXT_BYTES),
        (&mut copies.creator, &xmp.creator, NAME_BYTES),
    ] {
        if let (Some(copy), Some(original)) = (copy, original)
            && is_lossy_copy(copy, original, limit)
        {
            copy.clone_from(original);
        }
    }
    for copy in &mut copies.keywords {
        let mut originals = xmp.keywords.iter().take(MAX_ORIGINALS);
        if let Some(original) = originals.find(|it| is_lossy_copy(copy, it, WORD_BYTES)) {
            copy.clone_from(original);
        }
    }
}

/// Whether `copy` is `original` with `?` for letters that its encoding lacks, or cut at `limit` bytes.
fn is_lossy_copy(copy: &str, original: &str, limit: usize) -> bool {
    // A cut may go through a character, whose first bytes then read as up to three others.
    const BROKEN: usize = 3;
    let length = copy.chars().count();
    let is_same = |(a, b): (char, char)| a == b || a == '?' && !b.is_ascii();
    let pairs = copy.chars().zip(original.chars());
    let alike = pairs.take_while(|&pair| is_same(pair)).count();
    if alike == length && original.chars().nth(length).is_none() {
        return true;
    }
    let is_cut = original.len() > limit && copy.len() + BROKEN >= limit && length <= limit;
    is_cut && alike + BROKEN >= length && copy.chars().skip(alike).all(|c| !c.is_ascii())
}

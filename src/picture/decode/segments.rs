//! The segments of a JPEG file: its metadata, whether all of its scans are there, and which are needed.

use std::collections::BTreeMap;

use crate::picture::metadata::{MetadataBlocks, PHOTOSHOP_LABEL};

pub(super) const START_OF_SCAN: u8 = 0xDA;
pub(super) const END_OF_IMAGE: u8 = 0xD9;
const APP1: u8 = 0xE1;
const APP13: u8 = 0xED;

/// Passes over stuffed zeros, padding, restarts and the start of the picture, which have no body.
fn next_marker(bytes: &[u8]) -> Option<usize> {
    let has_body =
        |pair: &[u8; 2]| pair[0] == 0xFF && !matches!(pair[1], 0 | 1 | 0xD0..=0xD8 | 0xFF);
    bytes.array_windows().position(has_body)
}

/// Each marker that has a body, with that body, up to the end of the first picture.
fn segments(mut rest: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let at = next_marker(rest)?;
        let (&[_, marker, high, low], after) = rest[at..].split_first_chunk()?;
        let length = usize::from(u16::from_be_bytes([high, low])).saturating_sub(2);
        let body;
        (body, rest) = after.split_at_checked(length)?;
        (marker != END_OF_IMAGE).then_some((marker, body))
    })
}

/// Whether the scans promise the last bit of all 64 coefficients of every component.
pub(super) fn has_every_scan(file: &[u8]) -> bool {
    let mut missing = BTreeMap::new();
    for segment in segments(file) {
        match segment {
            // The frame headers of sequential and progressive files.
            (0xC0..=0xC2, [_, _, _, _, _, _, components @ ..]) => {
                missing.extend(components.iter().step_by(3).map(|id| (id, u64::MAX)));
            }
            (START_OF_SCAN, [_, components @ .., first @ ..64, last @ ..64, bits])
                if bits & 15 == 0 =>
            {
                let band = (u64::MAX << first) & (u64::MAX >> (63 - last));
                for id in components.iter().step_by(2) {
                    missing.entry(id).and_modify(|missing| *missing &= !band);
                }
            }
            _ => {}
        }
    }
    !missing.is_empty() && missing.values().all(|&missing| missing == 0)
}

/// A whole progressive file, less the scans that only add detail within the blocks of some `components`.
pub(super) fn without_detail(file: &[u8], components: &[u8]) -> Option<Vec<u8>> {
    let (mut kept, mut from) = (Vec::new(), 0);
    for segment in segments(file) {
        // Such a scan has one component, and starts after the block's mean.
        if let (START_OF_SCAN, header @ [1, id, _, 1..64, _, _]) = segment
            && components.contains(id)
        {
            let start = file.element_offset(&header[0])?;
            kept.extend(&file[from..start - 4]);
            from = start + header.len();
            from += next_marker(&file[from..])?;
        }
    }
    kept.extend(&file[from..]);
    has_every_scan(file).then_some(kept)
}

pub(super) fn metadata(file: &[u8]) -> MetadataBlocks {
    let labelled = |wanted: u8, label: &'static [u8]| {
        let header = segments(file).take_while(|segment| segment.0 != START_OF_SCAN);
        let bodies = header.filter(move |segment| segment.0 == wanted);
        bodies.filter_map(move |segment| segment.1.strip_prefix(label))
    };
    let mut xmp = Vec::from_iter(labelled(APP1, b"http://ns.adobe.com/xap/1.0/\0").map(Vec::from));
    let extensions = extended_xmp(
        labelled(APP1, b"http://ns.adobe.com/xmp/extension/\0"),
        &xmp,
    );
    xmp.extend(extensions);
    // Photoshop's resources run on from one segment to the next.
    let resources = Vec::from_iter(labelled(APP13, PHOTOSHOP_LABEL)).concat();
    MetadataBlocks {
        exif: labelled(APP1, b"Exif\0\0").next().map(Vec::from),
        xmp,
        ..MetadataBlocks::from_iptc([resources.as_slice()])
    }
}

/// Puts together the packets that were too long for one segment (XMP Specification, part 3). Where
/// the main packet names its extension, any other is left over from an earlier version.
fn extended_xmp<'a>(parts: impl Iterator<Item = &'a [u8]>, main: &[Vec<u8>]) -> Vec<Vec<u8>> {
    const NOTE: &[u8] = b"HasExtendedXMP";
    let note = main.iter().find_map(|packet| {
        let at = packet.windows(NOTE.len()).position(|text| text == NOTE)?;
        Some(&packet[at..packet.len().min(at + 256)])
    });
    let mut packets = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (head, data) in parts.filter_map(<[u8]>::split_first_chunk::<40>) {
        // A name, the whole length and the offset, which is big-endian and so sorts as bytes.
        let (name, offset) = (&head[..32], &head[36..]);
        if note.is_none_or(|note| note.windows(32).any(|text| text == name)) {
            packets.entry(name).or_default().insert(offset, data);
        }
    }
    let joined = |parts: BTreeMap<_, &[u8]>| Vec::from_iter(parts.into_values()).concat();
    packets.into_values().map(joined).collect()
}

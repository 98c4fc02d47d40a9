//! The metadata blocks inside a picture file.

/// The raw metadata blocks of a picture file, whatever its format.
#[derive(Default)]
#[cfg_attr(
    not(feature = "library"),
    allow(dead_code, reason = "only a library reads captions")
)]
pub(crate) struct Embedded {
    /// EXIF, as a TIFF structure that starts with `II` or `MM`.
    pub exif: Option<Vec<u8>>,
    /// The XMP packet.
    pub xmp: Option<Vec<u8>>,
    /// IPTC, as plain IIM records.
    pub iptc: Option<Vec<u8>>,
}

#[cfg_attr(not(feature = "library"), allow(dead_code, reason = "as above"))]
impl Embedded {
    /// Finds the blocks without decoding any pixels. A block that is missing or damaged is `None`.
    pub fn read(bytes: &[u8]) -> Self {
        super::decode::embedded(bytes)
    }
}

/// An EXIF block without the JPEG label that many writers copy into other formats.
pub(super) fn bare_exif(block: &[u8]) -> Vec<u8> {
    block.strip_prefix(b"Exif\0\0").unwrap_or(block).to_vec()
}

pub(super) const PHOTOSHOP_LABEL: &[u8] = b"Photoshop 3.0\0";

/// The IIM records of a block that holds either them or Photoshop's list of resources.
pub(super) fn bare_iptc(block: &[u8]) -> Option<Vec<u8>> {
    const IPTC_RESOURCE: [u8; 2] = [4, 4];
    if block.first() == Some(&0x1C) {
        return Some(block.to_vec());
    }
    let mut rest = block.strip_prefix(PHOTOSHOP_LABEL).unwrap_or(block);
    loop {
        let (id, named) = rest.strip_prefix(b"8BIM")?.split_first_chunk()?;
        let name = (usize::from(*named.first()?) + 1).next_multiple_of(2);
        let (length, data) = named.get(name..)?.split_first_chunk()?;
        let resource = data.get(..u32::from_be_bytes(*length) as usize)?;
        if *id == IPTC_RESOURCE {
            return Some(resource.to_vec());
        }
        rest = data.get(resource.len().next_multiple_of(2)..)?;
    }
}

//! The metadata blocks inside a picture file.

/// The raw metadata blocks of a picture file, whatever its format.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MetadataBlocks {
    /// EXIF, as a TIFF structure that starts with `II` or `MM`.
    pub exif: Option<Vec<u8>>,
    /// The XMP packets, in the order of the file. A JPEG's extended XMP comes last, put together.
    pub xmp: Vec<Vec<u8>>,
    /// IPTC, as plain IIM records.
    pub iptc: Option<Vec<u8>>,
    /// The MD5 of the IPTC records when they last agreed with the XMP, as Photoshop's resources note it.
    pub iptc_digest: Option<[u8; 16]>,
}

pub(super) const PHOTOSHOP_LABEL: &[u8] = b"Photoshop 3.0\0";

impl MetadataBlocks {
    /// The IPTC in blocks that each hold either IIM records or Photoshop's list of resources.
    pub(super) fn from_iptc<'a>(blocks: impl IntoIterator<Item = &'a [u8]>) -> Self {
        const RECORDS: u16 = 0x0404;
        const DIGEST: u16 = 0x0425;
        let mut found = Self::default();
        for block in blocks {
            let records = match block {
                [0x1C, ..] => Some(block),
                _ => resource(block, RECORDS),
            };
            let digest = resource(block, DIGEST).and_then(|digest| digest.try_into().ok());
            found.iptc = found.iptc.or_else(|| records.map(Vec::from));
            found.iptc_digest = found.iptc_digest.or(digest);
        }
        found
    }
}

/// An EXIF block without the JPEG label that many writers copy into other formats.
pub(super) fn bare_exif(block: &[u8]) -> Vec<u8> {
    block.strip_prefix(b"Exif\0\0").unwrap_or(block).to_vec()
}

/// One of Photoshop's resources.
fn resource(block: &[u8], wanted: u16) -> Option<&[u8]> {
    let mut rest = block.strip_prefix(PHOTOSHOP_LABEL).unwrap_or(block);
    loop {
        let (id, named) = rest.strip_prefix(b"8BIM")?.split_first_chunk()?;
        let name = (usize::from(*named.first()?) + 1).next_multiple_of(2);
        let (length, data) = named.get(name..)?.split_first_chunk()?;
        let resource = data.get(..u32::from_be_bytes(*length) as usize)?;
        if u16::from_be_bytes(*id) == wanted {
            return Some(resource);
        }
        rest = data.get(resource.len().next_multiple_of(2)..)?;
    }
}

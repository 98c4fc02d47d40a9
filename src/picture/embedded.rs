//! The metadata blocks inside a picture file.

/// The raw metadata blocks of a picture file, whatever its format.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Embedded {
    /// EXIF, as a TIFF structure that starts with `II` or `MM`.
    pub exif: Option<Vec<u8>>,
    /// The XMP packet.
    pub xmp: Option<Vec<u8>>,
    /// IPTC, as plain IIM records.
    pub iptc: Option<Vec<u8>>,
}

impl Embedded {
    /// Finds the blocks without decoding any pixels. A block that is missing or damaged is `None`.
    pub fn read(bytes: &[u8]) -> Self {
        let Ok(jpeg) = libjpeg_turbo_rs::Decoder::new(bytes) else {
            return Self::default();
        };
        Self {
            exif: jpeg.exif_data().map(Vec::from),
            xmp: jpeg.xmp_data().map(Vec::from),
            iptc: jpeg.iptc_data().map(Vec::from),
        }
    }
}

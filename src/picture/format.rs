//! Which format a file's first bytes announce.

pub(super) const CAMERA_RAW: &str = "camera RAW";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Jpeg,
    Png,
    WebP,
    Gif,
    /// Also most camera RAW files, which the decoder tells apart.
    Tiff,
    Bmp,
    Ico,
    /// HEIC or AVIF, by name.
    Heif(&'static str),
    /// A picture format that we can only name.
    Foreign(&'static str),
}

const MAGIC: &[(&[u8], Format)] = &[
    (b"\xFF\xD8\xFF", Format::Jpeg),
    (b"\x89PNG", Format::Png),
    (b"GIF87a", Format::Gif),
    (b"GIF89a", Format::Gif),
    (b"II*\0\x10\0\0\0CR", Format::Foreign(CAMERA_RAW)),
    (b"II*\0", Format::Tiff),
    (b"MM\0*", Format::Tiff),
    (b"II+\0", Format::Tiff),
    (b"MM\0+", Format::Tiff),
    (b"IIRO", Format::Foreign(CAMERA_RAW)),
    (b"IIRS", Format::Foreign(CAMERA_RAW)),
    (b"MMOR", Format::Foreign(CAMERA_RAW)),
    (b"IIU\0", Format::Foreign(CAMERA_RAW)),
    (b"II\x1A\0\0\0HEAPCCDR", Format::Foreign(CAMERA_RAW)),
    (b"FUJIFILMCCD-RAW", Format::Foreign(CAMERA_RAW)),
    (b"\0MRM", Format::Foreign(CAMERA_RAW)),
    (b"FOVb", Format::Foreign(CAMERA_RAW)),
    (b"\xFF\x0A", Format::Foreign("JPEG XL")),
    (b"\0\0\0\x0CJXL ", Format::Foreign("JPEG XL")),
    (b"\0\0\0\x0CjP  ", Format::Foreign("JPEG 2000")),
    (b"\xFF\x4F\xFF\x51", Format::Foreign("JPEG 2000")),
    (b"II\xBC\x01", Format::Foreign("JPEG XR")),
    (b"8BPS", Format::Foreign("Photoshop")),
    (b"gimp xcf", Format::Foreign("GIMP")),
    (b"\x76\x2F\x31\x01", Format::Foreign("OpenEXR")),
    (b"#?RADIANCE", Format::Foreign("Radiance HDR")),
    (b"qoif", Format::Foreign("QOI")),
    (b"DDS |", Format::Foreign("DDS")),
];

impl Format {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if let Some((_, format)) = MAGIC.iter().find(|(magic, _)| bytes.starts_with(magic)) {
            return Some(*format);
        }
        match bytes {
            [
                b'R',
                b'I',
                b'F',
                b'F',
                _,
                _,
                _,
                _,
                b'W',
                b'E',
                b'B',
                b'P',
                ..,
            ] => Some(Self::WebP),
            [0, 0, high, low, b'f', b't', b'y', b'p', brands @ ..] => {
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                Self::of_brands(brands.get(..length.saturating_sub(8)).unwrap_or(brands))
            }
            // Text can start with "BM" too, but has no zeros in the length of the second header.
            [b'B', b'M', ..] if bytes.get(15..18) == Some(&[0; 3]) => Some(Self::Bmp),
            [0, 0, 1, 0, 1..=255, 0, ..] => Some(Self::Ico),
            [b'P', b'1'..=b'7', b'\n' | b'\r', ..] => Some(Self::Foreign("Netpbm")),
            _ => None,
        }
    }

    /// The ISO container also holds videos: its list of brands says what is inside.
    fn of_brands(brands: &[u8]) -> Option<Self> {
        let has = |names: &[&[u8; 4]]| {
            brands
                .as_chunks()
                .0
                .iter()
                .any(|brand| names.contains(&brand))
        };
        if has(&[b"crx "]) {
            Some(Self::Foreign(CAMERA_RAW))
        } else if has(&[b"avif", b"avis"]) {
            Some(Self::Heif("AVIF"))
        } else if has(&[
            b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1",
        ]) {
            Some(Self::Heif("HEIC"))
        } else {
            None
        }
    }
}

//! Which format a file's first bytes announce.

use super::error::PictureErrorKind;

pub(super) const CAMERA_RAW: &str = "camera RAW";

/// A format that this build decodes.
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
    #[cfg(feature = "heif")]
    Heif(&'static str),
}

/// Picture formats that we can only name.
const FOREIGN: &[(&[u8], &str)] = &[
    (b"II*\0\x10\0\0\0CR", CAMERA_RAW),
    (b"IIRO", CAMERA_RAW),
    (b"IIRS", CAMERA_RAW),
    (b"MMOR", CAMERA_RAW),
    (b"IIU\0", CAMERA_RAW),
    (b"II\x1A\0\0\0HEAPCCDR", CAMERA_RAW),
    (b"FUJIFILMCCD-RAW", CAMERA_RAW),
    (b"\0MRM", CAMERA_RAW),
    (b"FOVb", CAMERA_RAW),
    (b"\xFF\x0A", "JPEG XL"),
    (b"\0\0\0\x0CJXL ", "JPEG XL"),
    (b"\0\0\0\x0CjP  ", "JPEG 2000"),
    (b"\xFF\x4F\xFF\x51", "JPEG 2000"),
    (b"II\xBC\x01", "JPEG XR"),
    (b"8BPS", "Photoshop"),
    (b"gimp xcf", "GIMP"),
    (b"\x76\x2F\x31\x01", "OpenEXR"),
    (b"#?RADIANCE", "Radiance HDR"),
    (b"qoif", "QOI"),
    (b"DDS |", "DDS"),
];

/// An interrupted copy often has its full length and zeros for the rest, which JPEG and HEIF
/// decoders would take for grey pixels. Without the zeros, they notice that it is cut short.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    const LONGEST_NATURAL_RUN: usize = 64;
    let zeros = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
    if zeros > LONGEST_NATURAL_RUN {
        &bytes[..bytes.len() - zeros]
    } else {
        bytes
    }
}

impl Format {
    /// The format of a file that starts with `bytes`, or why it cannot be decoded.
    pub fn of(bytes: &[u8]) -> Result<Self, PictureErrorKind> {
        if let Some((_, name)) = FOREIGN.iter().find(|(magic, _)| bytes.starts_with(magic)) {
            return Err(PictureErrorKind::foreign(name));
        }
        let Some((magic, rest)) = bytes.split_first_chunk() else {
            return Err(match bytes {
                [] => PictureErrorKind::damaged("the file is empty"),
                _ => PictureErrorKind::NotAPicture,
            });
        };
        match magic {
            [0xFF, 0xD8, 0xFF, _] => Ok(Self::Jpeg),
            b"\x89PNG" => Ok(Self::Png),
            b"GIF8" => Ok(Self::Gif),
            b"II*\0" | b"MM\0*" | b"II+\0" | b"MM\0+" => Ok(Self::Tiff),
            b"RIFF" if bytes.get(8..12) == Some(b"WEBP") => Ok(Self::WebP),
            [0, 0, _, _] if rest.starts_with(b"ftyp") => {
                let end = bytes.len().min(u32::from_be_bytes(*magic) as usize);
                Self::of_brands(bytes.get(8..end).unwrap_or_default().as_chunks().0)
            }
            // Text can start with "BM" too, but has no zeros in the length of the second header.
            [b'B', b'M', ..] if bytes.get(15..18) == Some(&[0; 3]) => Ok(Self::Bmp),
            [0, 0, 1, 0] if matches!(rest, [1..=255, 0, ..]) => Ok(Self::Ico),
            [b'P', b'1'..=b'7', b'\n' | b'\r', _] => Err(PictureErrorKind::foreign("Netpbm")),
            _ => Err(PictureErrorKind::NotAPicture),
        }
    }

    /// The ISO container also holds videos: its list of brands says what is inside.
    fn of_brands(brands: &[[u8; 4]]) -> Result<Self, PictureErrorKind> {
        let has = |names: &[&[u8; 4]]| brands.iter().any(|brand| names.contains(&brand));
        let name = if has(&[b"crx "]) {
            return Err(PictureErrorKind::foreign(CAMERA_RAW));
        } else if has(&[b"avif", b"avis"]) {
            "AVIF"
        } else if has(&[
            b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1",
        ]) {
            "HEIC"
        } else {
            return Err(PictureErrorKind::NotAPicture);
        };
        #[cfg(feature = "heif")]
        return Ok(Self::Heif(name));
        #[cfg(not(feature = "heif"))]
        Err(PictureErrorKind::unsupported(
            name,
            "this build lacks the `heif` feature; build with `--features heif`, or export the picture as JPEG",
        ))
    }
}

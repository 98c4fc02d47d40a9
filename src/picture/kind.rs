//! What a file's name says about its content.

use std::path::Path;

/// What a file's extension says before the file is opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// Plainly something else: a video, a document, an archive, a sidecar.
    NotAPicture,
    /// A picture format's extension. The content decides the format, and content of no known format is a fault worth reporting.
    Picture,
    /// No extension, or an unknown one. The content decides.
    Unknown,
    /// A camera RAW file, which cannot be read.
    CameraRaw,
}

const PICTURES: &str = "apng avif bmp dib gif heic heif hif ico j2k jfif jp2 jpe jpeg jpg jxl mpo png psb psd tif tiff webp";

const CAMERA_RAW: &str = "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f";

const OTHERS: &str = "3g2 3gp 7z aac aae aiff apk avi bat bz2 c cpp css csv db deb dll dmg doc docx dop eml epub exe flac flv gpx gz h htm html \
    ics ini iso jar java js json jsonl key kml kmz lnk log lrcat lrv m2ts m3u m4a m4v md mkv mod mov mp3 mp4 mpeg mpg msi mts numbers o odp ods odt \
    ogg ogv onnx opus otf pages pdf plist pp3 ppt pptx py pyc rar rlib rs rtf safetensors sh so sqlite srt svg tar tgz thm toml ts tsv ttf txt url vcf \
    vob wav webm wma wmv woff woff2 xls xlsx xml xmp xz yaml yml zip zst";

impl FileKind {
    /// Judges a path by its extension, in any letter case.
    pub fn of_extension(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default();
        let among = |names: &str| {
            names
                .split(' ')
                .any(|name| extension.eq_ignore_ascii_case(name))
        };
        if among(PICTURES) {
            Self::Picture
        } else if among(CAMERA_RAW) {
            Self::CameraRaw
        } else if among(OTHERS) {
            Self::NotAPicture
        } else {
            Self::Unknown
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extensions_in_any_case() {
        for (name, kind) in [
            ("a.JPeG", FileKind::Picture),
            ("a.Nef", FileKind::CameraRaw),
            ("a.mov", FileKind::NotAPicture),
            ("a.jpg.xmp", FileKind::NotAPicture),
            ("a", FileKind::Unknown),
            ("a.jpg_large", FileKind::Unknown),
        ] {
            assert_eq!(FileKind::of_extension(Path::new(name)), kind);
        }
    }
}

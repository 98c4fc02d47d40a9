//! What the samples of a TIFF page mean.

use moxcms::{ColorProfile, Lab, Matrix3f, ToneReprCurve};
use tiff::tags::Tag;

use super::chunk::Coding;
use crate::picture::color::{Alpha, Converter, Model};
use crate::picture::decode::directory::Directory;
use crate::picture::decode::exif::Exif;
use crate::picture::error::{PictureErrorKind, Result};

pub(super) const YCBCR: u16 = 6;

/// What is done to a pixel's samples to reach grey, RGB or CMYK.
enum Step {
    Nothing,
    /// Zero is white.
    Invert,
    /// All reds, then all greens, then all blues.
    Palette(Vec<u16>),
    YCbCr,
    /// To linear sRGB.
    Lab {
        is_signed: bool,
        from_xyz: Matrix3f,
    },
}

/// Turns a page's rows of samples into sRGB.
pub(super) enum Photometric {
    /// Most pages: interleaved bytes that need no step.
    Bytes(Converter<u8>),
    Wide(Wide),
}

/// Any other page, by way of 16-bit samples.
pub(super) struct Wide {
    step: Step,
    samples: usize,
    /// The samples of a pixel that come before its alpha.
    colors: usize,
    has_alpha: bool,
    converter: Converter<u16>,
    row: Vec<u16>,
}

impl Photometric {
    pub fn new(page: &Directory, coding: &Coding, samples: usize, is_planar: bool) -> Result<Self> {
        let mut profile = Exif(Some(*page)).profile(page.bytes(Tag::IccProfile));
        let (model, step) = match page.number(Tag::PhotometricInterpretation) {
            Some(0) => (Model::Grey, Step::Invert),
            Some(1) => (Model::Grey, Step::Nothing),
            Some(2) => (Model::Rgb, Step::Nothing),
            Some(3) => (Model::Rgb, Step::Palette(palette(page, coding.bits)?)),
            Some(5) => (Model::Cmyk, Step::Nothing),
            Some(YCBCR) if coding.is_jpeg() && !is_planar => (Model::Rgb, Step::Nothing),
            Some(YCBCR) if page.numbers(Tag::ChromaSubsampling).eq([1, 1]) => {
                (Model::Rgb, Step::YCbCr)
            }
            Some(YCBCR) => {
                return Err(PictureErrorKind::variant(
                    "TIFF",
                    "it has subsampled YCbCr outside of JPEG compression",
                ));
            }
            Some(lab @ (8 | 9)) => {
                let mut linear = ColorProfile::new_srgb();
                linear.cicp = None;
                [linear.red_trc, linear.green_trc, linear.blue_trc] =
                    std::array::from_fn(|_| Some(ToneReprCurve::Lut(Vec::new())));
                let from_xyz = linear.colorant_matrix().inverse().to_f32();
                profile = Some(linear);
                (
                    Model::Rgb,
                    Step::Lab {
                        is_signed: lab == 8,
                        from_xyz,
                    },
                )
            }
            Some(other) => {
                return Err(PictureErrorKind::variant(
                    "TIFF",
                    format_args!("it has the rare colour model {other}"),
                ));
            }
            None => return Err(PictureErrorKind::damaged("the TIFF states no colour model")),
        };
        let colors = if matches!(step, Step::Palette(_)) {
            1
        } else {
            model as usize
        };
        let alpha = match (samples.checked_sub(colors), page.number(Tag::ExtraSamples)) {
            (None, _) => {
                return Err(PictureErrorKind::damaged(
                    "the TIFF has too few channels for its colour model",
                ));
            }
            // An unspecified channel is a saved selection or a spot colour.
            (Some(0), _) | (_, Some(0)) => Alpha::None,
            (_, Some(1)) => Alpha::Premultiplied,
            _ => Alpha::Straight,
        };
        let has_alpha = alpha != Alpha::None;
        let is_plain = matches!(step, Step::Nothing) && samples == colors + usize::from(has_alpha);
        if is_plain && !is_planar && coding.bits == 8 && coding.is_unsigned() {
            return Ok(Self::Bytes(Converter::new(model, alpha, profile.as_ref())));
        }
        let converter = Converter::new(model, alpha, profile.as_ref());
        Ok(Self::Wide(Wide {
            step,
            samples,
            colors,
            has_alpha,
            converter,
            row: Vec::new(),
        }))
    }
}

fn palette(page: &Directory, bits: usize) -> Result<Vec<u16>> {
    let length = 3 << bits.min(16);
    let mut map: Vec<u16> = page
        .numbers(Tag::ColorMap)
        .take(length)
        .map(|value| value as u16)
        .collect();
    if map.len() != length {
        return Err(PictureErrorKind::damaged(
            "the TIFF's palette is incomplete",
        ));
    }
    // Old writers put 8-bit values in the 16-bit table.
    if map.iter().all(|&value| value < 256) {
        map.iter_mut().for_each(|value| *value *= 257);
    }
    Ok(map)
}

impl Wide {
    pub fn convert(&mut self, samples: &[u16], rgb: &mut [u8]) -> Result<()> {
        let channels = self.converter.channels();
        if matches!(self.step, Step::Nothing) && channels == self.samples {
            return self.converter.convert(samples, rgb);
        }
        self.row.resize(samples.len() / self.samples * channels, 0);
        for (from, to) in samples
            .chunks_exact(self.samples)
            .zip(self.row.chunks_exact_mut(channels))
        {
            match &self.step {
                Step::Nothing => to.copy_from_slice(&from[..channels]),
                Step::Invert => to[0] = !from[0],
                Step::Palette(map) => {
                    let colors = map.len() / 3;
                    let index = usize::from(from[0]) * colors / 0x1_0000;
                    to[..3]
                        .copy_from_slice(&[0, 1, 2].map(|channel| map[channel * colors + index]));
                }
                Step::YCbCr => {
                    // ITU-R BT.601 at full range.
                    let [y, cb, cr] = [
                        f32::from(from[0]),
                        f32::from(from[1]) - 32896.0,
                        f32::from(from[2]) - 32896.0,
                    ];
                    let rgb = [
                        y + 1.402 * cr,
                        y - 0.344_136 * cb - 0.714_136 * cr,
                        y + 1.772 * cb,
                    ];
                    to[..3].copy_from_slice(&rgb.map(|value| value as u16));
                }
                Step::Lab {
                    is_signed,
                    from_xyz,
                } => {
                    let opponent = |value: u16| {
                        f32::from((value >> 8) as u8 ^ if *is_signed { 0x80 } else { 0 }) - 128.0
                    };
                    let lab = Lab::new(
                        f32::from(from[0]) / 655.35,
                        opponent(from[1]),
                        opponent(from[2]),
                    );
                    // `moxcms` gives XYZ as ICC stores it, with 1 at half the range.
                    let rgb = lab.to_xyz().matrix_mul(*from_xyz);
                    to[..3].copy_from_slice(
                        &[rgb.x, rgb.y, rgb.z].map(|value| (value * 2.0 * 65535.0) as u16),
                    );
                }
            }
            if self.has_alpha {
                to[channels - 1] = from[self.colors];
            }
        }
        self.converter.convert(&self.row, rgb)
    }
}

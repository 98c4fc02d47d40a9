//! From a file's samples to opaque 8-bit sRGB.

use std::sync::Arc;

use image::DynamicImage;
use moxcms::{
    CicpColorPrimaries, CicpProfile, CmsError, ColorProfile, DataColorSpace, Layout,
    MatrixCoefficients, ToneReprCurve, TransferCharacteristics, TransformExecutor,
    TransformOptions,
};

use super::budget::zeros;
use super::error::PictureErrorKind;

/// What a pixel's colour samples mean. The value is their number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Model {
    Grey = 1,
    Rgb = 3,
    /// Zero is no ink.
    Cmyk = 4,
}

/// Whether an alpha sample follows a pixel's colour samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Alpha {
    None,
    Straight,
    Premultiplied,
}

type Transform<T> = Arc<dyn TransformExecutor<T> + Send + Sync>;

/// An 8-bit or 16-bit sample. Deep samples are rounded only after their profile is applied.
pub(super) trait Sample: Copy + Default + Into<u32> {
    const MAX: u32;

    fn new(value: u32) -> Self;

    fn to_srgb(profile: &ColorProfile, layout: Layout) -> Result<Transform<Self>, CmsError>;

    fn byte(self) -> u8 {
        ((self.into() * 255 + Self::MAX / 2) / Self::MAX) as u8
    }
}

impl Sample for u8 {
    const MAX: u32 = 0xFF;

    fn new(value: u32) -> Self {
        value as Self
    }

    fn to_srgb(profile: &ColorProfile, layout: Layout) -> Result<Transform<Self>, CmsError> {
        profile.create_transform_8bit(
            layout,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            TransformOptions::default(),
        )
    }

    fn byte(self) -> u8 {
        self
    }
}

impl Sample for u16 {
    const MAX: u32 = 0xFFFF;

    fn new(value: u32) -> Self {
        value as Self
    }

    fn to_srgb(profile: &ColorProfile, layout: Layout) -> Result<Transform<Self>, CmsError> {
        profile.create_transform_16bit(
            layout,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            TransformOptions::default(),
        )
    }
}

/// An ICC profile. One that is damaged counts as none, as it does in viewers.
pub(super) fn icc_profile(bytes: &[u8]) -> Option<ColorProfile> {
    ColorProfile::new_from_slice(bytes).ok()
}

/// The profile that ITU-T H.273 code points stand for, in PNG, HEIC and AVIF.
pub(super) fn coded_profile(primaries: u8, transfer: u8) -> Option<ColorProfile> {
    let transfer = TransferCharacteristics::try_from(transfer).ok()?;
    let mut profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: CicpColorPrimaries::try_from(primaries).ok()?,
        // Screens show the camera curves of video, and HLG, much as they show sRGB.
        transfer_characteristics: match transfer {
            TransferCharacteristics::Linear
            | TransferCharacteristics::Bt470M
            | TransferCharacteristics::Bt470Bg => transfer,
            _ => TransferCharacteristics::Srgb,
        },
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    // Unknown primaries leave the profile empty.
    profile.cicp.take()?;
    if transfer == TransferCharacteristics::Smpte2084 {
        // PQ reaches 10,000 cd/m². Its white is at 203 (ITU-R BT.2408), and highlights are clipped.
        let light = |code: u16| transfer.linearize(f64::from(code) / 1023.0) * 10_000.0 / 203.0;
        let curve = ToneReprCurve::Lut(
            (0..1024)
                .map(|code| (light(code) * 65535.0) as u16)
                .collect(),
        );
        [profile.red_trc, profile.green_trc, profile.blue_trc] =
            std::array::from_fn(|_| Some(curve.clone()));
    }
    Some(profile)
}

/// Applies a colour profile to rows of pixels, and lays them over white.
pub(super) struct Converter<T> {
    model: Model,
    alpha: Alpha,
    transform: Option<Transform<T>>,
    /// For inks, the curve that makes their darkest mix black.
    black_point: Option<[u8; 256]>,
    colors: Vec<T>,
    transformed: Vec<T>,
}

impl<T: Sample> Converter<T> {
    /// A profile that does not fit the model is left out, as it is in viewers.
    pub fn new(model: Model, alpha: Alpha, profile: Option<&ColorProfile>) -> Self {
        let transform = profile.and_then(|profile| {
            let layout = match (model, profile.color_space) {
                (Model::Grey, DataColorSpace::Gray) => Layout::Gray,
                (Model::Rgb, DataColorSpace::Rgb) => Layout::Rgb,
                (Model::Cmyk, DataColorSpace::Cmyk) => Layout::Rgba,
                _ => return None,
            };
            let transform = T::to_srgb(profile, layout).ok()?;
            (model != Model::Rgb || !is_identity(&transform)).then_some(transform)
        });
        let black_point = transform
            .as_ref()
            .filter(|_| model == Model::Cmyk)
            .and_then(black_point_curve);
        Self {
            model,
            alpha,
            transform,
            black_point,
            colors: Vec::new(),
            transformed: Vec::new(),
        }
    }

    /// The number of samples in a pixel.
    pub fn channels(&self) -> usize {
        self.model as usize + usize::from(self.alpha != Alpha::None)
    }

    /// Fills `rgb` from as many pixels of `samples`. Scratch space grows with them, so pass a row.
    pub fn convert(&mut self, samples: &[T], rgb: &mut [u8]) -> Result<(), PictureErrorKind> {
        let (channels, rgb) = (self.channels(), rgb.as_chunks_mut::<3>().0);
        let too_short = || PictureErrorKind::damaged("a row of pixels is too short");
        let samples = samples.get(..rgb.len() * channels).ok_or_else(too_short)?;
        let mut colors = samples;
        if self.alpha != Alpha::None {
            self.colors
                .resize(rgb.len() * self.model as usize, T::default());
            match self.model {
                Model::Grey => without_alpha::<T, 1>(samples, self.alpha, &mut self.colors),
                Model::Rgb => without_alpha::<T, 3>(samples, self.alpha, &mut self.colors),
                Model::Cmyk => without_alpha::<T, 4>(samples, self.alpha, &mut self.colors),
            }
            colors = &self.colors;
        }
        if let Some(transform) = &self.transform {
            self.transformed.resize(rgb.len() * 3, T::default());
            transform
                .transform(colors, &mut self.transformed)
                .map_err(PictureErrorKind::damaged)?;
            as_srgb(Model::Rgb, &self.transformed, rgb);
            if let Some(curve) = &self.black_point {
                rgb.as_flattened_mut()
                    .iter_mut()
                    .for_each(|value| *value = curve[usize::from(*value)]);
            }
        } else {
            as_srgb(self.model, colors, rgb);
        }
        if self.alpha != Alpha::None {
            for (pixel, source) in rgb.iter_mut().zip(samples.chunks_exact(channels)) {
                let alpha = source[channels - 1].byte();
                if alpha != 255 {
                    *pixel = pixel.map(|value| 255 - product(255 - value, alpha));
                }
            }
        }
        Ok(())
    }
}

/// An image's pixels as sRGB over white.
pub(super) fn flatten(image: DynamicImage) -> Result<Vec<u8>, PictureErrorKind> {
    fn convert<T: Sample>(
        mut colors: Converter<T>,
        samples: &[T],
        (width, height): (usize, usize),
    ) -> Result<Vec<u8>, PictureErrorKind> {
        let mut rgb = zeros((3 * width * height) as u64)?;
        let rows = samples.chunks(width * colors.channels());
        for (row, rgb) in rows.zip(rgb.chunks_mut(width * 3)) {
            colors.convert(row, rgb)?;
        }
        Ok(rgb)
    }
    let size = (image.width() as usize, image.height() as usize);
    let (color, space) = (image.color(), image.color_space());
    let profile = (space != image::metadata::Cicp::SRGB)
        .then(|| coded_profile(space.primaries as u8, space.transfer as u8))
        .flatten();
    if color.bytes_per_pixel() == color.channel_count() {
        convert(
            Converter::of_bytes(color, profile.as_ref()),
            image.as_bytes(),
            size,
        )
    } else {
        let colors = Converter::new(Model::Rgb, Alpha::Straight, profile.as_ref());
        convert(colors, &image.into_rgba16(), size)
    }
}

impl Converter<u8> {
    /// For one of the `image` crate's types with a byte a sample.
    pub fn of_bytes(color: image::ColorType, profile: Option<&ColorProfile>) -> Self {
        let model = if color.has_color() {
            Model::Rgb
        } else {
            Model::Grey
        };
        let alpha = if color.has_alpha() {
            Alpha::Straight
        } else {
            Alpha::None
        };
        Self::new(model, alpha, profile)
    }
}

/// Most profiles are sRGB under some name. Skipping them keeps such a file equal to its untagged twin.
fn is_identity<T: Sample>(transform: &Transform<T>) -> bool {
    let levels = [0, 12, 48, 128, 200, 255].map(|level| T::new(level * (T::MAX / 255)));
    let probe: Vec<T> = (0..216)
        .flat_map(|i| [levels[i / 36], levels[i / 6 % 6], levels[i % 6]])
        .collect();
    let mut seen = probe.clone();
    transform.transform(&probe, &mut seen).is_ok()
        && probe
            .iter()
            .zip(seen)
            .all(|(before, after)| before.byte().abs_diff(after.byte()) <= 2)
}

/// Black point compensation, which editors apply to a print's profile and `moxcms` does not.
fn black_point_curve<T: Sample>(transform: &Transform<T>) -> Option<[u8; 256]> {
    const SRGB: TransferCharacteristics = TransferCharacteristics::Srgb;
    let light = |value: u8| SRGB.linearize(f64::from(value) / 255.0);
    let mut darkest = [T::default(); 3];
    transform
        .transform(&[T::new(T::MAX); 4], &mut darkest)
        .ok()?;
    let [red, green, blue] = darkest.map(|value| light(value.byte()));
    let black = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    let stretched = |value| ((light(value as u8) - black) / (1.0 - black)).max(0.0);
    (black < 0.2)
        .then(|| std::array::from_fn(|value| (SRGB.gamma(stretched(value)) * 255.0).round() as u8))
}

fn without_alpha<T: Sample, const N: usize>(samples: &[T], alpha: Alpha, colors: &mut [T]) {
    for (color, pixel) in colors
        .as_chunks_mut::<N>()
        .0
        .iter_mut()
        .zip(samples.chunks_exact(N + 1))
    {
        color.copy_from_slice(&pixel[..N]);
        if alpha == Alpha::Premultiplied {
            let alpha = pixel[N].into().max(1);
            *color = color
                .map(|value| T::new(((value.into() * T::MAX + alpha / 2) / alpha).min(T::MAX)));
        }
    }
}

/// The plain reading of samples that have no profile.
fn as_srgb<T: Sample>(model: Model, colors: &[T], rgb: &mut [[u8; 3]]) {
    match model {
        Model::Grey => rgb
            .iter_mut()
            .zip(colors)
            .for_each(|(pixel, grey)| *pixel = [grey.byte(); 3]),
        Model::Rgb => rgb
            .as_flattened_mut()
            .iter_mut()
            .zip(colors)
            .for_each(|(to, from)| *to = from.byte()),
        Model::Cmyk => {
            for (pixel, [c, m, y, k]) in rgb.iter_mut().zip(colors.as_chunks().0) {
                *pixel = [c, m, y].map(|ink| product(255 - ink.byte(), 255 - k.byte()));
            }
        }
    }
}

/// The product of two fractions of 255.
fn product(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}

//! One channel of a picture, and the few filters that comparing needs.

use image::RgbImage;

/// Values from 0 to 255, row after row.
#[derive(Clone)]
pub(super) struct Plane {
    pub width: usize,
    pub height: usize,
    /// The whole picture's width and height in these pixels. Halving an odd side loses a little.
    pub extent: [f32; 2],
    pub values: Vec<f32>,
}

/// The weights of red, green and blue in JPEG's luma, and in its two chroma channels.
pub(super) const YCBCR: [[f32; 3]; 3] = [
    [0.299, 0.587, 0.114],
    [-0.169, -0.331, 0.5],
    [0.5, -0.419, -0.081],
];

impl Plane {
    pub fn zeros(width: usize, height: usize) -> Self {
        let (extent, values) = ([width as f32, height as f32], vec![0.0; width * height]);
        Self {
            width,
            height,
            extent,
            values,
        }
    }

    #[inline(always)]
    pub fn luma(image: &RgbImage) -> Self {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let mut values = vec![0.0; width * height];
        let [red, green, blue] = YCBCR[0];
        for (value, &[r, g, b]) in values.iter_mut().zip(image.as_raw().as_chunks().0) {
            *value = red * f32::from(r) + green * f32::from(g) + blue * f32::from(b);
        }
        let extent = [width as f32, height as f32];
        Self {
            width,
            height,
            extent,
            values,
        }
    }

    /// Red, green and blue, at half the size.
    #[inline(always)]
    pub fn colors(image: &RgbImage) -> [Self; 3] {
        const SIDE: usize = 2;
        let (width, height) = (
            image.width() as usize / SIDE,
            image.height() as usize / SIDE,
        );
        let extent = [image.width(), image.height()].map(|side| side as f32 / SIDE as f32);
        let mut planes = [(); 3].map(|()| Self {
            width,
            height,
            extent,
            values: vec![0.0; width * height],
        });
        let stride = 3 * image.width() as usize;
        let mut sums = vec![0u16; stride];
        for (y, band) in image
            .as_raw()
            .chunks_exact(SIDE * stride)
            .take(height)
            .enumerate()
        {
            sums.fill(0);
            for row in band.chunks_exact(stride) {
                sums.iter_mut()
                    .zip(row)
                    .for_each(|(sum, &value)| *sum += u16::from(value));
            }
            let squares = sums.as_chunks::<3>().0.as_chunks::<SIDE>().0;
            for (channel, plane) in planes.iter_mut().enumerate() {
                for (value, square) in plane.values[y * width..].iter_mut().zip(squares) {
                    let sum: u16 = square.iter().map(|pixel| pixel[channel]).sum();
                    *value = f32::from(sum) * (1.0 / (SIDE * SIDE) as f32);
                }
            }
        }
        planes
    }

    #[inline(always)]
    pub fn mixed([red, green, blue]: &[Self; 3], weights: [f32; 3]) -> Self {
        let mut mixed = red.clone();
        for ((value, green), blue) in mixed.values.iter_mut().zip(&green.values).zip(&blue.values) {
            *value = weights[0] * *value + weights[1] * green + weights[2] * blue;
        }
        mixed
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.values[y * self.width..][..self.width]
    }

    /// The Laplacian of a row, to which a slight blur is proportional. The ends of `out` stay.
    #[inline(always)]
    pub fn laplacian(&self, y: usize, out: &mut [f32]) {
        let [above, here, below] =
            [y.saturating_sub(1), y, (y + 1).min(self.height - 1)].map(|y| self.row(y));
        let out = &mut out[..here.len()];
        for x in 1..here.len().saturating_sub(1) {
            out[x] = above[x] + below[x] + here[x - 1] + here[x + 1] - 4.0 * here[x];
        }
    }

    #[inline(always)]
    pub fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let mut values = vec![0.0; width * height];
        for y in 0..height {
            let [upper, lower] = [2 * y, 2 * y + 1].map(|y| self.row(y).as_chunks::<2>().0);
            for ((value, upper), lower) in values[y * width..].iter_mut().zip(upper).zip(lower) {
                *value = 0.25 * (upper[0] + upper[1] + lower[0] + lower[1]);
            }
        }
        let extent = self.extent.map(|side| side / 2.0);
        Self {
            width,
            height,
            extent,
            values,
        }
    }

    /// The binomial blur of five taps, whose standard deviation is one pixel.
    #[inline(always)]
    pub fn blurred(&self) -> Self {
        let (width, height) = (self.width, self.height);
        let mut values = vec![0.0; width * height];
        let mut padded = vec![0.0; width + 4];
        for y in 0..height {
            let rows =
                [0, 1, 2, 3, 4].map(|tap| self.row((y + tap).saturating_sub(2).min(height - 1)));
            binomial(&mut padded[2..width + 2], rows);
            let (first, last) = (padded[2], padded[width + 1]);
            padded[..2].fill(first);
            padded[width + 2..].fill(last);
            binomial(
                &mut values[y * width..][..width],
                [0, 1, 2, 3, 4].map(|tap| &padded[tap..]),
            );
        }
        Self {
            width,
            height,
            extent: self.extent,
            values,
        }
    }
}

#[inline(always)]
fn binomial(out: &mut [f32], [a, b, c, d, e]: [&[f32]; 5]) {
    let count = out.len();
    let (a, b, c, d, e) = (
        &a[..count],
        &b[..count],
        &c[..count],
        &d[..count],
        &e[..count],
    );
    for x in 0..count {
        out[x] = (a[x] + e[x] + 4.0 * (b[x] + d[x]) + 6.0 * c[x]) * (1.0 / 16.0);
    }
}

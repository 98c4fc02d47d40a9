//! Convolutions on maps that are indexed by row, column and channel.
//!
//! With channels last, a 1×1 convolution is one matrix product, and a depthwise one runs along
//! channels, which fills SIMD registers however small the map is.

use std::iter::zip;

use ndarray::{Array1, Array2, Array3, Axis};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, PackedBMatrix};
use rten_tensor::NdTensorView;
use safetensors::SafeTensors;

use crate::describe::BoxError;
use crate::vision::vectorized;

/// A map in row order.
pub(super) type Map = Array3<f32>;

const NORM_EPSILON: f32 = 1e-5;

/// About how many values a matrix product makes at a time, so that they stay in the nearest caches.
const STRIP: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) enum Activation {
    Linear,
    Relu,
    HardSigmoid,
    HardSwish,
}

impl Activation {
    #[inline(always)]
    fn append(self, output: &mut Vec<f32>, values: impl Iterator<Item = f32>) {
        match self {
            Self::Linear => output.extend(values),
            Self::Relu => output.extend(values.map(|value| value.max(0.0))),
            Self::HardSigmoid => output.extend(values.map(hard_sigmoid)),
            Self::HardSwish => output.extend(values.map(|value| value * hard_sigmoid(value))),
        }
    }
}

#[inline(always)]
fn hard_sigmoid(value: f32) -> f32 {
    (value * (1.0 / 6.0) + 0.5).clamp(0.0, 1.0)
}

fn shaped(shape: (usize, usize, usize), values: Vec<f32>) -> Map {
    Map::from_shape_vec(shape, values).expect("a layer fills its map")
}

fn values(map: &Map) -> &[f32] {
    map.as_slice().expect("maps are in row order")
}

fn values_mut(map: &mut Map) -> &mut [f32] {
    map.as_slice_mut().expect("maps are in row order")
}

/// A convolution's weights, by output and input channel, with any batch normalisation folded in.
pub(super) struct Convolution {
    weights: Array2<f32>,
    bias: Vec<f32>,
}

impl Convolution {
    pub fn read(tensors: &SafeTensors, name: &str, norm: Option<&str>) -> Result<Self, BoxError> {
        let read = |layer: &str, part: &str| -> Result<Array1<f32>, BoxError> {
            let bytes = tensors.tensor(&format!("{layer}.{part}"))?.data();
            Ok(bytes
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect())
        };
        let mut bias = read(norm.unwrap_or(name), "bias")?;
        let weights = read(name, "weight")?;
        let inputs = weights.len() / bias.len();
        let mut weights = weights.into_shape_with_order((bias.len(), inputs))?;
        if let Some(norm) = norm {
            let scale = read(norm, "weight")? / (read(norm, "running_var")? + NORM_EPSILON).sqrt();
            weights *= &scale.view().insert_axis(Axis(1));
            bias -= &(read(norm, "running_mean")? * scale);
        }
        Ok(Self {
            weights,
            bias: bias.to_vec(),
        })
    }

    /// With the weights by input and output channel instead.
    pub fn transposed(self) -> Self {
        let weights = self.weights.t().as_standard_layout().into_owned();
        Self { weights, ..self }
    }

    fn weights(&self) -> &[f32] {
        crate::vision::flat(&self.weights)
    }
}

/// A 1×1 convolution.
pub(super) struct Pointwise {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Pointwise {
    pub fn new(kernel: Convolution) -> Self {
        let matrix =
            NdTensorView::from_data(<[usize; 2]>::from(kernel.weights.dim()), kernel.weights());
        Self {
            weights: GemmExecutor::<f32>::default().prepack_b(matrix.transposed()),
            bias: kernel.bias,
        }
    }

    pub fn run(&self, input: &Map, activation: Activation) -> Map {
        let ((height, width, channels), outputs) = (input.dim(), self.bias.len());
        let (gemm, rows) = (
            GemmExecutor::<f32>::default(),
            (STRIP / outputs).next_multiple_of(6).min(height * width),
        );
        let biases = self.bias.repeat(rows);
        let mut scratch = Box::new_uninit_slice(biases.len());
        let mut output = Vec::with_capacity(height * width * outputs);
        for strip in values(input).chunks(rows * channels) {
            let rows = strip.len() / channels;
            let cells = GemmInputA::Unpacked(NdTensorView::from_data([rows, channels], strip));
            let products = gemm
                .gemm_uninit(
                    &mut scratch[..rows * outputs],
                    cells,
                    GemmInputB::Packed(&self.weights),
                    Default::default(),
                )
                .expect("each layer takes what the one before it gives");
            let sums = zip(&*products, &biases).map(|(product, bias)| product + bias);
            vectorized!(activation.append(&mut output, sums));
        }
        shaped((height, width, outputs), output)
    }
}

/// A 3×3 convolution of every other pixel of every other row, as a [`Pointwise`] one of patches.
pub(super) struct Stem(Pointwise);

impl Stem {
    pub fn new(mut kernel: Convolution) -> Self {
        // PyTorch orders a patch by channel and then place, and pixels are the other way round.
        let rows = Vec::from_iter((0..27).map(|at| at % 3 * 9 + at / 3));
        kernel.weights = kernel
            .weights
            .select(Axis(1), &rows)
            .as_standard_layout()
            .into_owned();
        Self(Pointwise::new(kernel))
    }

    /// The sides of `pixels` are even, so only the top and the left need padding.
    pub fn run(&self, pixels: &Map, activation: Activation) -> Map {
        let (height, width, _) = pixels.dim();
        let mut patches = Map::zeros((1, width / 2, 27));
        let mut output = Vec::with_capacity(height / 2 * width / 2 * self.0.bias.len());
        for y in (0..height).step_by(2) {
            let row = values_mut(&mut patches).as_chunks_mut::<27>().0;
            for (down, source) in taps(y, 3, height) {
                let source = &values(pixels)[source * width * 3..][..width * 3];
                row[0][down * 9 + 3..][..6].copy_from_slice(&source[..6]);
                for (patch, three) in zip(&mut row[1..], source[3..].windows(9).step_by(6)) {
                    patch[down * 9..][..9].copy_from_slice(three);
                }
            }
            output.extend(values(&self.0.run(&patches, activation)));
        }
        shaped((height / 2, width / 2, self.0.bias.len()), output)
    }
}

/// Along one axis: each tap of a kernel at `centre` that falls inside the map, and where it falls.
#[inline(always)]
fn taps(centre: usize, side: usize, length: usize) -> impl Iterator<Item = (usize, usize)> {
    let reach = side / 2;
    (reach.saturating_sub(centre)..side.min(length + reach - centre))
        .map(move |tap| (tap, centre + tap - reach))
}

/// A square convolution of each channel by itself, padded with zeros.
pub(super) struct Depthwise {
    pub kernel: Convolution,
    pub stride: usize,
}

impl Depthwise {
    pub fn run(&self, input: &Map, activation: Activation) -> Map {
        // The widest run that divides the layer's channels and fits in the registers.
        match input.dim().2 {
            16 => vectorized!(self.convolve::<16>(input, activation)),
            88 => vectorized!(self.convolve::<88>(input, activation)),
            channels if channels % 48 == 0 => vectorized!(self.convolve::<48>(input, activation)),
            _ => vectorized!(self.convolve::<24>(input, activation)),
        }
    }

    /// Sums `N` channels at a time, in registers.
    #[inline(always)]
    fn convolve<const N: usize>(&self, input: &Map, activation: Activation) -> Map {
        let (height, width, channels) = input.dim();
        let shape = (
            height.div_ceil(self.stride),
            width.div_ceil(self.stride),
            channels,
        );
        let (side, runs) = (self.kernel.weights.nrows().isqrt(), channels / N);
        let [input, weights, bias] = [values(input), self.kernel.weights(), &self.kernel.bias]
            .map(|values| values.as_chunks::<N>().0);
        let mut output = Vec::with_capacity(shape.0 * shape.1 * channels);
        let mut row = vec![[0.0; N]; shape.1 * runs];
        for y in (0..height).step_by(self.stride) {
            for (x, cell) in row.chunks_exact_mut(runs).enumerate() {
                for (run, out) in cell.iter_mut().enumerate() {
                    let mut sums = bias[run];
                    for (down, y) in taps(y, side, height) {
                        for (across, x) in taps(x * self.stride, side, width) {
                            let source = &input[(y * width + x) * runs + run];
                            let tap = &weights[(down * side + across) * runs + run];
                            for lane in 0..N {
                                sums[lane] += source[lane] * tap[lane];
                            }
                        }
                    }
                    *out = sums;
                }
            }
            activation.append(&mut output, row.as_flattened().iter().copied());
        }
        shaped(shape, output)
    }
}

/// Squeeze and excitation: scales each channel by a function of the whole map's mean.
pub(super) struct Gate {
    pub reduce: Pointwise,
    pub expand: Pointwise,
}

impl Gate {
    pub fn apply(&self, map: &mut Map) {
        let mean = shrunk(map, (1, 1));
        let gains = self.expand.run(
            &self.reduce.run(&mean, Activation::Relu),
            Activation::HardSigmoid,
        );
        for cell in values_mut(map).chunks_exact_mut(gains.len()) {
            zip(cell, values(&gains)).for_each(|(value, gain)| *value *= gain);
        }
    }
}

/// The mean of each block of a map whose sides are multiples of `rows` and `columns`.
pub(super) fn shrunk(map: &Map, (rows, columns): (usize, usize)) -> Map {
    let (height, width, channels) = map.dim();
    let mut output = Map::zeros((rows, columns, channels));
    for (y, row) in map.axis_iter(Axis(0)).enumerate() {
        let row = row.to_slice().expect("maps are in row order");
        let sums = &mut values_mut(&mut output)[y * rows / height * columns * channels..];
        for (block, sums) in zip(
            row.chunks_exact(width / columns * channels),
            sums.chunks_exact_mut(channels),
        ) {
            for cell in block.chunks_exact(channels) {
                zip(&mut *sums, cell).for_each(|(sum, value)| *sum += value);
            }
        }
    }
    output * ((rows * columns) as f32 / (height * width) as f32)
}

//! MobileNetV3-Small (Howard et al. 2019), under timm's names for its layers.

use ndarray::Axis;
use safetensors::SafeTensors;

use super::layers::Activation::{self, HardSwish, Linear, Relu};
use super::layers::{Convolution, Depthwise, Gate, Map, Pointwise, Stem, shrunk};
use crate::describe::BoxError;

/// The side of the square of pixels that one cell of the last map stands for.
pub(super) const CELL: u32 = 32;

/// The channels of the last map, then of each earlier one that is kept.
pub(super) const CHANNELS: [usize; 3] = [576, 96, 288];
/// The blocks whose expanded input is kept. It holds the colour and texture that the last map lacks.
const KEPT: [&str; 2] = ["2.0", "4.0"];

/// Each block's name, stride and activation. The rest of its shape follows from the weights.
const BLOCKS: [(&str, usize, Activation); 11] = [
    ("0.0", 2, Relu),
    ("1.0", 2, Relu),
    ("1.1", 1, Relu),
    ("2.0", 2, HardSwish),
    ("2.1", 1, HardSwish),
    ("2.2", 1, HardSwish),
    ("3.0", 1, HardSwish),
    ("3.1", 1, HardSwish),
    ("4.0", 2, HardSwish),
    ("4.1", 1, HardSwish),
    ("4.2", 1, HardSwish),
];

pub(super) struct Network {
    stem: Stem,
    blocks: Vec<Block>,
    last: Pointwise,
    head: Pointwise,
    classifier: Pointwise,
}

/// An inverted residual block.
struct Block {
    expand: Option<Pointwise>,
    depthwise: Depthwise,
    gate: Option<Gate>,
    project: Pointwise,
    activation: Activation,
    is_kept: bool,
}

impl Network {
    /// `weights` must be the file whose checksum is known.
    pub fn load(weights: &[u8]) -> Result<Self, BoxError> {
        let tensors = SafeTensors::deserialize(weights)?;
        let pointwise = |name, norm| Convolution::read(&tensors, name, norm).map(Pointwise::new);
        Ok(Self {
            stem: Stem::new(Convolution::read(&tensors, "conv_stem", Some("bn1"))?),
            blocks: BLOCKS
                .iter()
                .map(|&row| Block::load(&tensors, row))
                .collect::<Result<_, _>>()?,
            last: pointwise("blocks.5.0.conv", Some("blocks.5.0.bn1"))?,
            head: pointwise("conv_head", None)?,
            classifier: pointwise("classifier", None)?,
        })
    }

    /// The [`CHANNELS`] of each cell of a picture whose sides are multiples of [`CELL`].
    pub fn run(&self, pixels: &Map) -> Map {
        let grid = (
            pixels.dim().0 / CELL as usize,
            pixels.dim().1 / CELL as usize,
        );
        let mut map = self.stem.run(pixels, HardSwish);
        let mut kept = Vec::new();
        for block in &self.blocks {
            let expanded = block
                .expand
                .as_ref()
                .map(|expand| expand.run(&map, block.activation));
            let expanded = expanded.as_ref().unwrap_or(&map);
            if block.is_kept {
                kept.push(shrunk(expanded, grid));
            }
            let mut filtered = block.depthwise.run(expanded, block.activation);
            if let Some(gate) = &block.gate {
                gate.apply(&mut filtered);
            }
            let output = block.project.run(&filtered, Linear);
            map = if output.dim() == map.dim() {
                output + map
            } else {
                output
            };
        }
        kept.insert(0, self.last.run(&map, HardSwish));
        let mut all = Map::zeros((grid.0, grid.1, CHANNELS.iter().sum()));
        let mut rest = all.view_mut();
        for map in kept {
            let mut part;
            (part, rest) = rest.split_at(Axis(2), map.dim().2);
            part.assign(&map);
        }
        all
    }

    /// The logit of each of ImageNet's classes, from the mean of the cells that [`Self::run`] gave.
    pub fn classify(&self, mean: &[f32]) -> Map {
        let last = Map::from_shape_fn((1, 1, CHANNELS[0]), |(_, _, channel)| mean[channel]);
        self.classifier
            .run(&self.head.run(&last, HardSwish), Linear)
    }
}

impl Block {
    fn load(
        tensors: &SafeTensors,
        (name, stride, activation): (&str, usize, Activation),
    ) -> Result<Self, BoxError> {
        let layer = |layer: &str| format!("blocks.{name}.{layer}");
        let has = |name: &str| tensors.tensor(&(layer(name) + ".weight")).is_ok();
        let kernel = |name, norm: Option<&str>| {
            Convolution::read(tensors, &layer(name), norm.map(layer).as_deref())
        };
        let pointwise = |name, norm| kernel(name, norm).map(Pointwise::new);
        // The first block does not expand, and so numbers its layers differently.
        let (expand, norm, project) = if has("conv_pwl") {
            (
                Some(pointwise("conv_pw", Some("bn1"))?),
                "bn2",
                pointwise("conv_pwl", Some("bn3"))?,
            )
        } else {
            (None, "bn1", pointwise("conv_pw", Some("bn2"))?)
        };
        let gate = if has("se.conv_reduce") {
            Some(Gate {
                reduce: pointwise("se.conv_reduce", None)?,
                expand: pointwise("se.conv_expand", None)?,
            })
        } else {
            None
        };
        Ok(Self {
            expand,
            depthwise: Depthwise {
                kernel: kernel("conv_dw", Some(norm))?.transposed(),
                stride,
            },
            gate,
            project,
            activation,
            is_kept: KEPT.contains(&name),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::path::PathBuf;
    use std::{env, fs};

    use super::super::super::input::{IMAGENET_MEAN, IMAGENET_STD, normalised};
    use super::*;

    #[test]
    #[ignore = "needs LIKENESS_EXPORTS"]
    fn the_last_map_and_the_logits_are_pytorchs() {
        let folder = PathBuf::from(env::var_os("LIKENESS_EXPORTS").unwrap());
        let read = |name| fs::read(folder.join(name)).unwrap();
        let picture = image::load_from_memory(&read("mobilenet.png"))
            .unwrap()
            .into_rgb8();
        let reference: HashMap<String, Vec<f32>> =
            serde_json::from_slice(&read("mobilenet.reference.json")).unwrap();

        let network = Network::load(&read("model.safetensors")).unwrap();
        let map = network.run(&normalised(&picture, IMAGENET_MEAN, IMAGENET_STD));
        let logits = network.classify(shrunk(&map, (1, 1)).as_slice().unwrap());
        let last = map
            .slice_move(ndarray::s![.., .., ..CHANNELS[0]])
            .permuted_axes([2, 0, 1]);
        let expected = [&reference["features"][..], &reference["logits"]].concat();
        assert_eq!(last.len() + logits.len(), expected.len());
        for (ours, theirs) in last.iter().chain(&logits).zip(expected) {
            assert!((ours - theirs).abs() < 2e-3, "{ours} is not {theirs}");
        }
    }
}

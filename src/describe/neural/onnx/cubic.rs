//! Cubic `Resize`, which rten would silently run as linear. Vision transformers fit their position
//! embeddings to the picture with it.
//!
//! The picture's size is fixed, so each such node is two matrix products with constant matrices.

use ndarray::{Array2, ArrayD};
use rten_onnx::onnx::{DataType, GraphProto, NodeProto, TensorProto};

use crate::describe::BoxError;

/// The `cubic_coeff_a` of ONNX. rten refuses a model with any other.
const A: f32 = -0.75;

pub(super) fn is_cubic_resize(node: &NodeProto) -> bool {
    node.op_type.as_deref() == Some("Resize") && attribute(node, "mode") == Some("cubic")
}

/// Replaces each cubic `Resize`. `probe` computes a value of the graph as it stands, by name.
pub(super) fn replace_resizes(
    graph: &mut GraphProto,
    probe: impl Fn(&str) -> Result<ArrayD<f32>, BoxError>,
) -> Result<(), BoxError> {
    for node in std::mem::take(&mut graph.node) {
        let (true, [input, ..], [output]) =
            (is_cubic_resize(&node), &node.input[..], &node.output[..])
        else {
            graph.node.push(node);
            continue;
        };
        let (before, after) = (probe(input)?, probe(output)?);
        if before.ndim() != 4
            || before.is_empty()
            || after.shape().get(..2) != Some(&before.shape()[..2])
        {
            return Err("it has a cubic `Resize` of other axes than height and width".into());
        }
        let scales = node
            .input
            .get(2)
            .filter(|name| !name.is_empty())
            .map(|name| probe(name))
            .transpose()?;
        let mode = attribute(&node, "coordinate_transformation_mode").unwrap_or("half_pixel");
        let [down, across] = [2, 3].map(|axis| {
            let (from, to) = (before.shape()[axis], after.shape()[axis]);
            let scale = scales
                .as_ref()
                .and_then(|scales| scales.iter().nth(axis).copied());
            matrix(from, to, scale.unwrap_or(to as f32 / from as f32), mode)
        });
        let [left, right, half] =
            ["down", "across", "half"].map(|part| format!("{output}/cubic/{part}"));
        graph.initializer.extend([
            constant(&left, down),
            constant(&right, across.reversed_axes()),
        ]);
        graph
            .node
            .extend([product(&left, input, &half), product(&half, &right, output)]);
    }
    Ok(())
}

/// The weight of each of `from` samples in each of `to`. Past an edge, the last sample repeats.
fn matrix(from: usize, to: usize, scale: f32, mode: &str) -> Array2<f32> {
    let mut weights = Array2::zeros((to, from));
    for (at, mut row) in weights.rows_mut().into_iter().enumerate() {
        let source = match mode {
            "align_corners" | "pytorch_half_pixel" if to == 1 => 0.0,
            "align_corners" => (at * (from - 1)) as f32 / (to - 1) as f32,
            "asymmetric" => at as f32 / scale,
            _ => (at as f32 + 0.5) / scale - 0.5,
        };
        for sample in [-1.0, 0.0, 1.0, 2.0].map(|offset| source.floor() + offset) {
            row[(sample.max(0.0) as usize).min(from - 1)] += keys((sample - source).abs());
        }
    }
    weights
}

/// Keys' cubic convolution kernel, for a distance of up to 2.
fn keys(distance: f32) -> f32 {
    if distance <= 1.0 {
        ((A + 2.0) * distance - (A + 3.0)) * distance * distance + 1.0
    } else {
        A * (((distance - 5.0) * distance + 8.0) * distance - 4.0)
    }
}

fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a str> {
    node.attribute
        .iter()
        .find(|attribute| attribute.name.as_deref() == Some(name))?
        .s
        .as_deref()
}

fn constant(name: &str, matrix: Array2<f32>) -> TensorProto {
    TensorProto {
        name: Some(name.to_owned()),
        dims: matrix.shape().iter().map(|&length| length as i64).collect(),
        data_type: Some(DataType::FLOAT),
        float_data: matrix.iter().copied().collect(),
        ..TensorProto::default()
    }
}

fn product(left: &str, right: &str, output: &str) -> NodeProto {
    NodeProto {
        op_type: Some("MatMul".to_owned()),
        input: vec![left.to_owned(), right.to_owned()],
        output: vec![output.to_owned()],
        ..NodeProto::default()
    }
}

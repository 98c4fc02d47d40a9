//! A loaded model, with its input, its output and the size of its pictures chosen.

use std::sync::Arc;

use ndarray::{Array3, ArrayD, Axis};
use rten::{Model, RunOptions, Value};
use rten_onnx::onnx::{DataType, GraphProto, ModelProto};
use rten_tensor::{Layout, Tensor};

use super::cubic;
use super::graph::Graph;
use super::output::Features;
use crate::describe::BoxError;
use crate::describe::neural::runtime::on_one_thread;

pub(super) const LONGEST_SIDE: u32 = 2048;
pub(super) const DEFAULT_SIZE: [u32; 2] = [224; 2];

pub(super) struct Session {
    model: Arc<Model>,
    input: Input,
    output: String,
}

/// Where and how a model takes its picture.
struct Input {
    name: String,
    size: [u32; 2],
    has_channels_last: bool,
}

impl Session {
    /// Without a `size`, pictures get the one that the model demands, or else the `usual` one.
    pub fn new(
        mut graph: Graph,
        size: Option<[u32; 2]>,
        usual: [u32; 2],
        output: Option<&str>,
    ) -> Result<Self, BoxError> {
        let mut proto = ModelProto::parse_buf(&graph.bytes)?;
        let nodes = proto.graph.as_mut().ok_or("it has no graph")?;
        let (input, output) = (
            Input::of(nodes, size, usual)?,
            choose_output(nodes, output)?,
        );
        if nodes.node.iter().any(cubic::is_cubic_resize) {
            let model = Arc::new(graph.clone().into_model(false)?);
            cubic::replace_resizes(nodes, |name| input.run(&model, input.blank(), name))?;
            graph.bytes = proto.write_buf()?;
        }
        drop(proto);
        // Loading runs the constant parts of the graph.
        let model = Arc::new(on_one_thread(|_| graph.into_model(true))?);
        Ok(Self {
            model,
            input,
            output,
        })
    }

    /// The width and height of the pictures that it takes.
    pub fn size(&self) -> [u32; 2] {
        self.input.size
    }

    pub fn output(&self) -> &str {
        &self.output
    }

    /// Pixels to try the model on.
    pub fn blank(&self) -> Array3<f32> {
        self.input.blank()
    }

    /// `pixels` are normalised, and indexed by row, column and channel.
    pub fn run(&self, pixels: Array3<f32>) -> Result<Features, BoxError> {
        let values = self.input.run(&self.model, pixels, &self.output)?;
        Features::of(values, self.size())
            .map_err(|cause| format!("its output `{}` {cause}", self.output).into())
    }
}

impl Input {
    /// The first input with four axes, one of them for three colours.
    fn of(graph: &GraphProto, asked: Option<[u32; 2]>, usual: [u32; 2]) -> Result<Self, BoxError> {
        // Old models list their weights as inputs too.
        let is_weight = |name| graph.initializer.iter().any(|weight| &weight.name == name);
        let mut inputs = graph
            .input
            .iter()
            .filter(|input| !is_weight(&input.name))
            .filter_map(|input| {
                let tensor = input.r#type.as_ref()?.tensor_type.as_ref()?;
                let axes = tensor.shape.as_ref()?.dim.iter();
                let lengths: Vec<_> = axes
                    .map(|axis| axis.dim_value.filter(|&length| length > 0))
                    .collect();
                let (sides, has_channels_last) = match lengths[..] {
                    [_, Some(3), height, width] => ([width, height], false),
                    [_, height, width, Some(3)] => ([width, height], true),
                    [_, None, height, width] => ([width, height], false),
                    _ => return None,
                };
                Some((
                    input.name.clone()?,
                    tensor.elem_type,
                    sides,
                    has_channels_last,
                ))
            });
        let (name, kind, demanded, has_channels_last) = inputs.next().ok_or(
            "it takes no colour picture: no input is [1, 3, height, width] or [1, height, width, 3]",
        )?;
        if kind != Some(DataType::FLOAT) {
            return Err(
                format!("its input `{name}` is not float32; export the model with that").into(),
            );
        }
        let mut size = asked.unwrap_or(usual);
        for ((side, demanded), axis) in size.iter_mut().zip(demanded).zip(["width", "height"]) {
            match demanded {
                Some(length) if length > LONGEST_SIDE.into() => {
                    return Err(format!(
                        "it demands a {axis} of {length}; the most is {LONGEST_SIDE}"
                    )
                    .into());
                }
                Some(length) if asked.is_some() && length != i64::from(*side) => {
                    return Err(format!(
                        "it demands a {axis} of {length}, but `size` gives {side}"
                    )
                    .into());
                }
                Some(length) => *side = length as u32,
                None => {}
            }
        }
        Ok(Self {
            name,
            size,
            has_channels_last,
        })
    }

    fn blank(&self) -> Array3<f32> {
        Array3::zeros((self.size[1] as usize, self.size[0] as usize, 3))
    }

    /// The value of this name that `model` computes from `pixels`.
    fn run(
        &self,
        model: &Arc<Model>,
        pixels: Array3<f32>,
        name: &str,
    ) -> Result<ArrayD<f32>, BoxError> {
        let axes = if self.has_channels_last {
            [0, 1, 2]
        } else {
            [2, 0, 1]
        };
        let batch = pixels.permuted_axes(axes).insert_axis(Axis(0));
        let batch = Value::from_shape(batch.shape(), batch.iter().copied().collect::<Vec<_>>())?;
        let (inputs, outputs) = (
            vec![(model.node_id(&self.name)?, batch.into())],
            [model.node_id(name)?],
        );
        let model = Arc::clone(model);
        let [value] = on_one_thread(move |pool| {
            let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
            Ok(model.run_n(inputs, outputs, Some(options))?)
        })?;
        let tensor = Tensor::<f32>::try_from(value)
            .map_err(|_| format!("its output `{name}` is not float32"))?;
        Ok(ArrayD::from_shape_vec(
            tensor.shape().to_vec(),
            tensor.into_data(),
        )?)
    }
}

fn choose_output(graph: &GraphProto, asked: Option<&str>) -> Result<String, BoxError> {
    let names: Vec<_> = graph
        .output
        .iter()
        .filter_map(|output| output.name.as_deref())
        .collect();
    match (
        names
            .iter()
            .find(|&&name| asked.is_none_or(|asked| asked == name)),
        asked,
    ) {
        (Some(&name), _) => Ok(name.to_owned()),
        (None, Some(asked)) => {
            Err(format!("it has no output `{asked}`, only {}", names.join(", ")).into())
        }
        (None, None) => Err("it has no output".into()),
    }
}

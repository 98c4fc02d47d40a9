//! An ONNX model that is small enough to follow by hand: its features are mean colours.

use std::fs;
use std::path::Path;

use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataLocation, DataType, Dimension, GraphProto, ModelProto,
    NodeProto, OperatorSetIdProto, StringStringEntryProto, TensorProto, TensorShapeProto,
    TypeProto, TypeProtoTensor, ValueInfoProto,
};

/// Multiplies the pixels by `gain`, and gives their means over blocks of 8×8 in several forms.
#[derive(Clone, Copy)]
pub struct Tiny {
    /// A length of 0 is left open.
    pub input: [i64; 4],
    pub gain: f32,
    /// The name of a file that holds the gain.
    pub external: Option<&'static str>,
}

pub const TINY: Tiny = Tiny {
    input: [1, 3, 32, 48],
    gain: 1.0,
    external: None,
};

impl Tiny {
    pub fn write(self, path: &Path) {
        let order = if self.input[3] == 3 {
            [0, 3, 1, 2]
        } else {
            [0, 1, 2, 3]
        };
        let block = [("kernel_shape", &[8, 8][..]), ("strides", &[8, 8])];
        let mut with_class = node("Concat", &["class", "patches"], "tokens", &[]);
        with_class.attribute.push(AttributeProto {
            name: Some("axis".into()),
            i: Some(1),
            r#type: Some(AttributeType::INT),
            ..Default::default()
        });
        let nodes = vec![
            node("Transpose", &["pixels"], "planes", &[("perm", &order)]),
            node("Mul", &["planes", "gain"], "scaled", &[]),
            node("AveragePool", &["scaled"], "map", &block),
            node(
                "Transpose",
                &["map"],
                "channels_last",
                &[("perm", &[0, 2, 3, 1])],
            ),
            node("Reshape", &["channels_last", "rows"], "patches", &[]),
            node("GlobalAveragePool", &["map"], "pooled", &[]),
            node("Flatten", &["pooled"], "embedding", &[]),
            node("GlobalMaxPool", &["map"], "peaks", &[]),
            node("Reshape", &["peaks", "rows"], "class", &[]),
            with_class,
            node("Transpose", &["map"], "odd", &[("perm", &[1, 0, 2, 3])]),
        ];
        let rows = TensorProto {
            name: Some("rows".into()),
            dims: vec![3],
            data_type: Some(DataType::INT64),
            int64_data: vec![1, -1, 3],
            ..Default::default()
        };
        let outputs = [
            "map",
            "channels_last",
            "patches",
            "tokens",
            "pooled",
            "embedding",
            "odd",
        ];
        let graph = GraphProto {
            node: nodes,
            initializer: vec![rows, self.gain_beside(path)],
            input: vec![self.pixels()],
            output: outputs
                .map(|name| ValueInfoProto {
                    name: Some(name.into()),
                    r#type: None,
                })
                .into(),
            ..Default::default()
        };
        let model = ModelProto {
            ir_version: Some(8),
            graph: Some(graph),
            opset_import: vec![OperatorSetIdProto {
                domain: None,
                version: Some(17),
            }],
            ..Default::default()
        };
        fs::write(path, model.write_buf().unwrap()).unwrap();
    }

    fn pixels(self) -> ValueInfoProto {
        let axis = |(axis, length): (usize, &i64)| Dimension {
            dim_value: (*length > 0).then_some(*length),
            dim_param: (*length == 0).then(|| format!("axis{axis}")),
        };
        let tensor = TypeProtoTensor {
            elem_type: Some(DataType::FLOAT),
            shape: Some(TensorShapeProto {
                dim: self.input.iter().enumerate().map(axis).collect(),
            }),
        };
        ValueInfoProto {
            name: Some("pixels".into()),
            r#type: Some(TypeProto {
                tensor_type: Some(tensor),
                sequence: None,
            }),
        }
    }

    fn gain_beside(self, model: &Path) -> TensorProto {
        let mut gain = TensorProto {
            name: Some("gain".into()),
            dims: vec![1],
            data_type: Some(DataType::FLOAT),
            ..Default::default()
        };
        if let Some(name) = self.external {
            fs::write(model.with_file_name(name), self.gain.to_le_bytes()).unwrap();
            let entry = |(key, value): (&str, &str)| StringStringEntryProto {
                key: Some(key.into()),
                value: Some(value.into()),
            };
            gain.data_location = Some(DataLocation::EXTERNAL);
            gain.external_data = [("location", name), ("offset", "0"), ("length", "4")]
                .map(entry)
                .into();
        } else {
            gain.float_data = vec![self.gain];
        }
        gain
    }
}

fn node(kind: &str, inputs: &[&str], output: &str, lists: &[(&str, &[i64])]) -> NodeProto {
    let attribute = |&(name, values): &(&str, &[i64])| AttributeProto {
        name: Some(name.into()),
        ints: values.into(),
        r#type: Some(AttributeType::INTS),
        ..Default::default()
    };
    NodeProto {
        op_type: Some(kind.into()),
        input: inputs.iter().map(|&name| name.into()).collect(),
        output: vec![output.into()],
        attribute: lists.iter().map(attribute).collect(),
        ..Default::default()
    }
}

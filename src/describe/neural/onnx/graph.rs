//! An ONNX model as it is on disk: a graph, and any files of external data beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use rten::{Model, ModelOptions};
use rten_onnx::onnx::ModelProto;

use crate::describe::BoxError;
use crate::describe::neural::{ModelError, file};

#[derive(Clone)]
pub(super) struct Graph {
    pub bytes: Vec<u8>,
    external: BTreeMap<String, Vec<u8>>,
}

impl Graph {
    /// The hash of all the files of the model at `path`, and the model.
    pub fn read(path: &Path) -> Result<(String, Self), ModelError> {
        let bytes = file::read(path)?;
        let names = external_names(&bytes).map_err(|cause| ModelError::Unusable {
            path: path.to_owned(),
            cause,
        })?;
        let read = |name: String| file::read(&path.with_file_name(&name)).map(|data| (name, data));
        let external: BTreeMap<_, _> = names.into_iter().map(read).collect::<Result<_, _>>()?;
        let sha256 = file::sha256(
            [&bytes]
                .into_iter()
                .chain(external.values())
                .map(Vec::as_slice),
        );
        Ok((sha256, Self { bytes, external }))
    }

    /// Without optimisation, every value inside the graph can be asked for by name.
    pub fn into_model(self, optimise: bool) -> Result<Model, BoxError> {
        let mut options = ModelOptions::with_all_ops();
        options.enable_optimization(optimise);
        for (name, data) in self.external {
            options.external_data(&name, data);
        }
        Ok(options.load(self.bytes)?)
    }
}

fn external_names(bytes: &[u8]) -> Result<BTreeSet<String>, BoxError> {
    let graph = ModelProto::parse_buf(bytes)
        .ok()
        .and_then(|model| model.graph);
    let graph = graph.ok_or("it is not an ONNX file, or is cut short")?;
    let attributes = graph.node.into_iter().flat_map(|node| node.attribute);
    let tensors = graph
        .initializer
        .into_iter()
        .chain(attributes.filter_map(|attribute| attribute.t));
    let locations = tensors
        .flat_map(|tensor| tensor.external_data)
        .filter(|entry| entry.key.as_deref() == Some("location"));
    let beside = |name: String| match Path::new(&name).components().collect::<Vec<_>>()[..] {
        [Component::Normal(_)] => Ok(name),
        _ => Err(format!("its external data, `{name}`, is not in the same folder").into()),
    };
    locations
        .filter_map(|entry| entry.value)
        .map(beside)
        .collect()
}

//! An ONNX model as it is on disk: a graph, and any files of external data beside it.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use rten::{Model, ModelOptions};
use rten_onnx::onnx::{GraphProto, ModelProto};

use crate::describe::BoxError;
use crate::describe::neural::{error::ModelError, file};

#[derive(Clone)]
pub(super) struct Graph {
    pub bytes: Vec<u8>,
    /// In the order of the files' names. `bytes` calls each by its [`alias`].
    external: Vec<Vec<u8>>,
}

/// rten refuses external data whose name has another extension, though ONNX allows any.
fn alias(number: usize) -> String {
    format!("{number}.data")
}

impl Graph {
    /// The hash of all the files of the model at `path`, and the model.
    pub fn read(path: &Path) -> Result<(String, Self), ModelError> {
        let unusable = |cause| ModelError::Unusable {
            path: path.to_owned(),
            cause,
        };
        let bytes = file::read(path)?;
        let (names, renamed) = with_aliases(&bytes).map_err(unusable)?;
        let read = |name| file::read(&path.with_file_name("").join(name));
        let external = names.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let sha256 = file::sha256([&bytes].into_iter().chain(&external).map(Vec::as_slice));
        let bytes = renamed.unwrap_or(bytes);
        Ok((sha256, Self { bytes, external }))
    }

    /// Without optimisation, every value inside the graph can be asked for by name.
    pub fn into_model(self, optimise: bool) -> Result<Model, BoxError> {
        let mut options = ModelOptions::with_all_ops();
        options.enable_optimization(optimise);
        for (number, data) in self.external.into_iter().enumerate() {
            options.external_data(&alias(number), data);
        }
        Ok(options.load(self.bytes)?)
    }
}

/// The names of a model's external files in order; and if it has any, the model with their aliases.
fn with_aliases(bytes: &[u8]) -> Result<(Vec<String>, Option<Vec<u8>>), BoxError> {
    const NO_MODEL: &str = "it is not an ONNX file, or is cut short";
    let mut model = ModelProto::parse_buf(bytes).map_err(|_| NO_MODEL)?;
    let graph = model.graph.as_mut().ok_or(NO_MODEL)?;
    let names = Vec::from_iter(BTreeSet::from_iter(
        locations(graph).map(|name| name.clone()),
    ));
    for name in locations(graph) {
        let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(name).components().all(goes_down) {
            return Err(format!("its external data, `{name}`, is outside its folder").into());
        }
        *name = alias(names.partition_point(|other| other < name));
    }
    let renamed = (!names.is_empty()).then(|| model.write_buf()).transpose()?;
    Ok((names, renamed))
}

/// Each place where the graph names a file.
fn locations(graph: &mut GraphProto) -> impl Iterator<Item = &mut String> {
    let attributes = graph.node.iter_mut().flat_map(|node| &mut node.attribute);
    let constants = attributes.filter_map(|attribute| attribute.t.as_mut());
    (graph.initializer.iter_mut().chain(constants))
        .flat_map(|tensor| &mut tensor.external_data)
        .filter(|entry| entry.key.as_deref() == Some("location"))
        .filter_map(|entry| entry.value.as_mut())
}

//! An index of painted pictures, with `likeness serve` running on it.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;
use ureq::http::{Request, Response};

use crate::paint;

/// A folder that holds `photos` and their `index`.
pub struct Album(TempDir);

impl Album {
    /// Paints this many scenes and indexes them.
    pub fn painted(count: usize) -> Self {
        let album = Self(TempDir::new().unwrap());
        paint::gallery(&album.path("photos"), count);
        album.run(&["index", "photos", "--metadata", "photos/keywords.csv"]);
        album
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn likeness(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
        command.args(arguments).args(["--index", "index"]);
        command.current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed, and returns its JSON lines.
    pub fn run(&self, arguments: &[&str]) -> Vec<Value> {
        let output = self.likeness(arguments).arg("--json").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        lines.map(Result::unwrap).collect()
    }

    pub fn serve(&self) -> Site {
        let mut command = self.likeness(&["serve", "--port", "0", "--json"]);
        let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(server.stdout.take().unwrap()).lines().next();
        let listening: Value = serde_json::from_str(&line.unwrap().unwrap()).unwrap();
        let config = ureq::config::Config::builder().http_status_as_error(false);
        Site {
            server,
            url: text(&listening["url"]).to_owned(),
            // A refusal leaves a body unread, and the server then closes that connection.
            agent: config.proxy(None).max_idle_connections(0).build().into(),
        }
    }
}

pub struct Site {
    pub server: Child,
    /// With a slash at its end.
    pub url: String,
    agent: ureq::Agent,
}

impl Site {
    pub fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl ureq::AsSendBody,
    ) -> Response<Vec<u8>> {
        let mut request = Request::builder().method(method);
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let request = request.uri(format!("{}{path}", self.url)).body(body);
        let response = self.agent.run(request.unwrap()).unwrap();
        response.map(|mut body| body.read_to_vec().unwrap())
    }

    pub fn get(&self, path: &str) -> Response<Vec<u8>> {
        self.request("GET", path, &[], ())
    }

    pub fn post(&self, path: &str, body: &[u8]) -> Response<Vec<u8>> {
        self.request("POST", path, &[], body)
    }

    /// The hits for a query string.
    pub fn hits(&self, query: &str) -> Vec<Value> {
        hits(&self.get(&format!("api/search?{query}")))
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// The body of a response that must have succeeded.
#[track_caller]
pub fn json(response: &Response<Vec<u8>>) -> Value {
    let body = serde_json::from_slice(response.body()).unwrap();
    assert_eq!(response.status(), 200, "{body}");
    body
}

#[track_caller]
pub fn hits(response: &Response<Vec<u8>>) -> Vec<Value> {
    serde_json::from_value(json(response)["hits"].take()).unwrap()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

//! The server inside an application.

use std::sync::Arc;

use serde_json::Value;
use tantivy_likeness::library::Library;
use tantivy_likeness::serve::Server;

use super::site::Album;

#[test]
fn it_shares_a_library_keeps_its_guard_and_frees_its_port_when_dropped() {
    let album = Album::painted(3);
    let library = Arc::new(Library::open(album.path("index")).unwrap());
    let server = Server::start(Arc::clone(&library), 0).unwrap();
    let port = server
        .url()
        .replace("http://127.0.0.1:", "")
        .replace('/', "");
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    let overview = || agent.get(server.url() + "api/index");
    let photos = || {
        let body = overview().call().unwrap().into_body().into_reader();
        serde_json::from_reader::<_, Value>(body).unwrap()["photos"].take()
    };

    assert_eq!(photos(), 3);
    library.remove(&[album.path("photos")]).unwrap();
    assert_eq!(photos(), 0);
    let foreign = overview().header("origin", "null").call();
    assert!(matches!(foreign, Err(ureq::Error::StatusCode(403))));

    drop(server);
    drop(Server::start(library, port.parse().unwrap()).unwrap());
}

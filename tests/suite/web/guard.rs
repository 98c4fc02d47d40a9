//! What the server refuses.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use super::api::assert_fault;
use super::site::{Album, text};

#[test]
fn other_sites_are_refused_everywhere() {
    let album = Album::painted(1);
    let site = album.serve();
    assert!(site.url.starts_with("http://127.0.0.1:"));
    let thumbnail = format!("api/photos/{}/thumbnail", text(&site.hits("")[0]["id"]));
    let foreign = [
        ("host", "photos.example"),
        ("host", "localhost.example"),
        ("host", "127.0.0.1.example:80"),
        ("host", "localhost:80@photos.example"),
        ("origin", "https://photos.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ];
    for header in foreign {
        for path in ["api/search", "api/index", "main.js", "nothing", &thumbnail] {
            for method in ["GET", "POST", "OPTIONS"] {
                let response = site.request(method, path, &[header], ());
                assert_eq!(response.status(), 403, "{method} {path} {header:?}");
            }
        }
    }
    assert_eq!(site.request("GET", "", &foreign[..1], ()).status(), 403);

    let tunnel = [("host", "LocalHost:9"), ("origin", "http://localhost:9")];
    let own = site.request("GET", &thumbnail, &tunnel, ());
    assert_eq!(own.status(), 200);
    assert_eq!(own.headers()["cross-origin-resource-policy"], "same-origin");
    assert!(!own.headers().contains_key("access-control-allow-origin"));

    let linked = site.request("GET", "", &[("sec-fetch-site", "cross-site")], ());
    assert_eq!(linked.status(), 200);
    let policy = linked.headers()["content-security-policy"]
        .to_str()
        .unwrap();
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"));
}

#[test]
fn no_path_names_a_file() {
    let album = Album::painted(1);
    let site = album.serve();
    let photo = &site.hits("")[0];
    let path = text(&photo["path"]).replace('\\', "/");
    let escaped = path.replace('/', "%2F");
    for address in [
        format!("api/photos/{escaped}/thumbnail"),
        format!("api/photos/{}/{escaped}", text(&photo["id"])),
        "photos/keywords.csv".to_owned(),
        "../index/meta.json".to_owned(),
        path,
    ] {
        assert_eq!(site.get(&address).status(), 404, "{address}");
    }
    let by_path = site.get(&format!("api/search?photo={escaped}"));
    assert_fault(&by_path, 400, "not an id");
}

#[test]
fn a_large_upload_is_refused() {
    let album = Album::painted(1);
    let site = album.serve();
    let answer = |framing: &str, length: u64| {
        let address = site.url.trim_start_matches("http://").trim_end_matches('/');
        let mut stream = TcpStream::connect(address).unwrap();
        write!(
            stream,
            "POST /api/search HTTP/1.1\r\nHost: localhost\r\n{framing}"
        )
        .unwrap();
        io::copy(&mut io::repeat(0).take(length), &mut stream).unwrap();
        let mut start = [0; 12];
        stream.read_exact(&mut start).unwrap();
        start
    };
    let past: u64 = (64 << 20) + 1;
    // A declared length is refused before any of the body is sent.
    let declared = format!("Content-Length: {past}\r\n\r\n");
    assert_eq!(&answer(&declared, 0), b"HTTP/1.1 413");
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n{past:x}\r\n");
    assert_eq!(&answer(&chunked, past), b"HTTP/1.1 413");
}

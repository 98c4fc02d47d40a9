//! Getting `mobilenet`'s weights, from a stand-in for the hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::{fs, thread};

use super::export;
use super::program::{Home, SEARCH};

const INDEX: &str = "index photos --descriptor mobilenet";
const FILE: &str = "/timm/mobilenetv3_small_100.lamb_in1k/resolve/\
                    76b303ec28c466e9df37f4745dfb7aef20ab87ae/model.safetensors";
const BLOB: &str = "models--timm--mobilenetv3_small_100.lamb_in1k/blobs/\
                    46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697";

/// Points `home` at a server that gives these replies in turn, and reports each request's path,
/// with its token and range. A reply of `None` is silence.
fn serve(home: &mut Home, replies: Vec<Option<Vec<u8>>>) -> Receiver<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    home.variables = vec![(
        "HF_ENDPOINT",
        format!("http://{}/", listener.local_addr().unwrap()),
    )];
    let (paths, requests) = channel();
    thread::spawn(move || {
        let mut replies = replies.into_iter();
        for stream in listener.incoming().flatten() {
            let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty()));
            let path = head[0].split(' ').nth(1).unwrap();
            let headers = head.iter().filter_map(|line| line.split_once(": "));
            let values = headers
                .filter(|(name, _)| ["authorization", "range"].contains(&&*name.to_lowercase()));
            let _ = paths.send(values.fold(path.to_owned(), |all, (_, value)| all + " " + value));
            match replies
                .next()
                .unwrap_or_else(|| reply("410 Unexpected", 0, b""))
            {
                Some(reply) => drop((&stream).write_all(&reply)),
                None => lines.for_each(drop),
            }
        }
    });
    requests
}

fn reply(status: &str, length: usize, body: &[u8]) -> Option<Vec<u8>> {
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
    Some([head.as_bytes(), body].concat())
}

fn names(home: &Home) -> Vec<String> {
    let entries = fs::read_dir(home.path("")).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn a_failed_download_leaves_nothing_and_says_which_file_to_put_where() {
    for (reply, cause) in [
        (reply("404 Not Found", 0, b""), "404"),
        (reply("200 OK", 6, b"<html>"), "wrong checksum"),
        (
            reply("200 OK", 20_000_000, &vec![0; 20_000_000]),
            "wrong checksum",
        ),
        (reply("429 Later\r\nRetry-After: 9999", 0, b""), "429"),
    ] {
        let mut home = Home::new();
        let requests = serve(&mut home, vec![reply]);
        let error = home.fails(INDEX, cause);
        assert!(
            error.contains(&format!("Get https://huggingface.co{FILE}")),
            "{error}"
        );
        assert!(error.contains(BLOB), "{error}");
        assert_eq!(requests.recv().unwrap(), FILE);
        assert_eq!(names(&home), ["photos"]);
    }
}

#[test]
fn a_passing_failure_is_tried_again_five_times_from_where_it_stopped() {
    let mut home = Home::new();
    let busy = reply("429 Later\r\nRetry-After: 0", 0, b"");
    let replies = vec![
        None,
        reply("200 OK", 10_241_912, &[0; 2000]),
        reply("503 Later\r\nRateLimit: \"resolvers\";r=0;t=0", 0, b""),
        busy.clone(),
        busy.clone(),
        busy,
    ];
    let requests = serve(&mut home, replies);
    home.variables
        .push(("HF_HUB_DOWNLOAD_TIMEOUT", "3".to_owned()));
    home.fails(INDEX, "429");
    let rest = &format!("{FILE} bytes=2000-");
    assert_eq!(
        Vec::from_iter(requests.try_iter()),
        [FILE, FILE, rest, rest, rest, rest]
    );
}

#[test]
fn the_token_goes_to_the_hub_alone_and_is_dropped_if_refused() {
    let mut home = Home::new();
    let elsewhere = serve(&mut home, vec![reply("404 Not Found", 0, b"")]);
    let away = format!("302 Found\r\nLocation: {}blob", home.variables[0].1);
    let replies = ["307 Moved\r\nLocation: /moved", &away, "401 Expired"];
    let hub = serve(
        &mut home,
        replies.map(|status| reply(status, 0, b"")).into(),
    );
    fs::write(home.path("token"), "saved\n").unwrap();
    home.variables.push(("HF_HOME", ".".to_owned()));
    home.fails(INDEX, "404");
    home.variables.push(("HF_TOKEN", "given".to_owned()));
    home.fails(INDEX, "410");
    home.variables
        .push(("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1".to_owned()));
    home.fails(INDEX, "410");
    assert_eq!(Vec::from_iter(elsewhere.try_iter()), ["/blob"]);
    let [saved, given] = ["saved", "given"].map(|token| format!("{FILE} Bearer {token}"));
    assert_eq!(
        Vec::from_iter(hub.try_iter()),
        [&saved, "/moved Bearer saved", &given, FILE, FILE]
    );
}

#[test]
fn a_download_never_goes_round_the_proxy() {
    let mut home = Home::new();
    let proxy = serve(&mut home, Vec::new());
    let address = home.variables[0].1.clone();
    let hub = serve(&mut home, Vec::new());
    let endpoint = home.variables[0].1.replace("http:", "https:");
    home.variables.push(("HF_ENDPOINT", endpoint.clone()));
    // Nothing listens on port 0.
    for address in ["socks5://127.0.0.1:0", "gopher://127.0.0.1:0"] {
        home.variables.push(("all_proxy", address.to_owned()));
        home.fails(INDEX, "cannot download");
    }
    home.variables.push(("HTTPS_PROXY", address));
    home.fails(INDEX, "410");
    assert_eq!(format!("https://{}/", proxy.try_recv().unwrap()), endpoint);
    assert!(hub.try_recv().is_err());
}

#[test]
fn a_killed_download_leaves_nothing() {
    let mut home = Home::new();
    let requests = serve(&mut home, vec![None]);
    let mut run = home.command(INDEX).spawn().unwrap();
    requests.recv().unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(names(&home), ["photos"]);
}

#[test]
fn the_hubs_variables_choose_the_cache_and_forbid_the_network() {
    let mut home = Home::new();
    let requests = serve(&mut home, Vec::new());
    for (variable, value, cache) in [
        ("HF_HUB_OFFLINE", "True", ".cache/huggingface/hub"),
        ("XDG_CACHE_HOME", "caches", "caches/huggingface/hub"),
        ("HF_HOME", "hf", "hf/hub"),
        ("HUGGINGFACE_HUB_CACHE", "~/old", "/old"),
        ("HF_HUB_CACHE", "shelf", "shelf"),
    ] {
        home.variables.push((variable, value.to_owned()));
        let error = home.fails(INDEX, "HF_HUB_OFFLINE is set");
        assert!(!error.contains("~/"), "{error}");
        assert!(
            error
                .replace('\\', "/")
                .contains(&format!("{cache}/{BLOB}")),
            "{error}"
        );
    }
    home.variables
        .retain(|variable| variable.0 != "HF_HUB_OFFLINE");
    home.variables
        .push(("TRANSFORMERS_OFFLINE", "1".to_owned()));
    home.fails(INDEX, "TRANSFORMERS_OFFLINE is set");
    assert!(requests.try_recv().is_err());
}

#[test]
fn weights_that_the_user_gives_are_checked() {
    let home = Home::new();
    fs::write(
        home.path("own.json"),
        r#"{"name": "mobilenet", "weights": "photos"}"#,
    )
    .unwrap();
    home.fails(
        "index photos --descriptor own.json",
        "model.safetensors; put it there",
    );
    fs::write(home.path("photos/model.safetensors"), "abc").unwrap();
    // The first test vector of FIPS 180-2.
    home.fails(
        "index photos --descriptor own.json",
        "its SHA-256 is ba7816bf8f01cfea414140de5dae2223",
    );
}

#[test]
#[ignore = "needs LIKENESS_EXPORTS"]
fn the_weights_are_downloaded_once_and_again_when_damaged() {
    let weights = fs::read(export("model.safetensors")).unwrap();
    let whole = reply("200 OK", weights.len(), &weights);
    let mut home = Home::new();
    let requests = serve(
        &mut home,
        vec![
            reply("302 Found\r\nLocation: /blob", 0, b""),
            whole,
            reply("200 OK", weights.len(), &weights[..5000]),
            reply("206 Rest", weights.len() - 5000, &weights[5000..]),
        ],
    );
    let cached = home.path(".cache/huggingface/hub").join(BLOB);

    home.ok(INDEX);
    let hit = home.ok(SEARCH);
    assert!(hit.contains("beach-001.png"), "{hit}");
    assert_eq!(Vec::from_iter(requests.try_iter()), [FILE, "/blob"]);
    assert_eq!(fs::read_dir(cached.parent().unwrap()).unwrap().count(), 1);
    assert!(cached.with_file_name("../snapshots").is_dir());

    fs::write(&cached, &weights[..1000]).unwrap();
    home.ok("info");
    home.ok("search --more-like photos/beach-001.png");
    assert!(requests.try_recv().is_err());
    assert_eq!(home.ok(SEARCH), hit);
    assert!(fs::read(&cached).unwrap() == weights);

    // A cache without symlinks has no blobs.
    let snapshot = cached.with_file_name("../snapshots/any/model.safetensors");
    fs::create_dir(snapshot.parent().unwrap()).unwrap();
    fs::rename(&cached, &snapshot).unwrap();
    assert_eq!(home.ok(SEARCH), hit);

    fs::rename(&snapshot, home.path("model.safetensors")).unwrap();
    home.variables.push(("LIKENESS_MODELS", ".".to_owned()));
    assert_eq!(home.ok(SEARCH), hit);
    assert_eq!(requests.try_iter().count(), 2);
}

#[test]
#[ignore = "downloads the model"]
fn the_hub_has_the_weights() {
    let home = Home::new();
    let mut run = home.command(INDEX);
    // This machine's own endpoint, proxy and certificates apply.
    run.env_clear()
        .envs(std::env::vars_os())
        .env("HF_HUB_CACHE", home.path("cache"));
    assert!(run.status().unwrap().success());
    assert_eq!(
        fs::metadata(home.path("cache").join(BLOB)).unwrap().len(),
        10_241_912
    );
}

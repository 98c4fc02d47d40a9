//! Getting `mobilenet`'s weights, from a stand-in for the hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::{fs, thread};

use super::export;
use super::program::{Home, SEARCH};

const INDEX: &str = "index photos --descriptor mobilenet";
const FILE: &str = "/timm/mobilenetv3_small_100.lamb_in1k/resolve/main/model.safetensors";
const BLOB: &str = "models--timm--mobilenetv3_small_100.lamb_in1k/blobs/\
                    46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697";

/// Points `home` at a server that gives these replies in turn, and reports each request's path.
/// A reply of `None` is silence.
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
            let _ = paths.send(head[0].split(' ').nth(1).unwrap().to_owned());
            match replies
                .next()
                .unwrap_or_else(|| reply("500 Unexpected", 0, b""))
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
        (
            reply("200 OK", 10_241_912, &vec![0; 200_000]),
            "cannot download",
        ),
        (Some(Vec::new()), "cannot download"),
        (None, "timeout"),
    ] {
        let mut home = Home::new();
        let seconds = if reply.is_none() { "1" } else { "60" };
        let requests = serve(&mut home, vec![reply]);
        home.variables
            .push(("HF_HUB_DOWNLOAD_TIMEOUT", seconds.to_owned()));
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
            whole.clone(),
            whole,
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

    fs::rename(&cached, home.path("model.safetensors")).unwrap();
    home.variables.push(("LIKENESS_MODELS", ".".to_owned()));
    assert_eq!(home.ok(SEARCH), hit);
    assert_eq!(requests.try_iter().count(), 1);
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

//! The API answers as the command line does.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use ureq::http::Response;

use super::site::{Album, hits, json, text};
use crate::paint;

/// The hits as `likeness search` prints them.
fn printed(mut hits: Vec<Value>) -> Vec<Value> {
    assert!(!hits.is_empty());
    for hit in &mut hits {
        let missing = hit.as_object_mut().unwrap().remove("missing");
        assert_eq!(missing, Some(false.into()));
    }
    hits
}

#[track_caller]
pub fn assert_fault(response: &Response<Vec<u8>>, status: u16, words: &str) {
    let body: Value = serde_json::from_slice(response.body()).unwrap();
    assert_eq!(response.status(), status, "{body}");
    assert!(text(&body["error"]).contains(words), "{body}");
}

#[test]
fn every_parameter_does_what_its_flag_does() {
    let album = Album::painted(24);
    let site = album.serve();
    let all = site.hits("top=24");
    assert_eq!(printed(all.clone()), album.run(&["search", "--top=24"]));
    let [id, path] = ["id", "path"].map(|key| [0, 5, 9, 14].map(|n| text(&all[n][key])));
    let keyword = text(&all[1]["keywords"][0]);

    let alike = [
        "top=3&offset=2".to_owned(),
        "crop=10,20,100,60".to_owned(),
        "min_score=0.1&explain=true".to_owned(),
        "fuse=true".to_owned(),
        "densities=color=0.5,energy=0.3&choquet=true".to_owned(),
        "best_per=content&approximate=0.9".to_owned(),
        format!("where=-{keyword}&in=photos"),
        format!("text={keyword}&text_weight=0.6"),
    ];
    for query in alike {
        let flag = |pair: &str| format!("--{}", pair.replace("=true", "").replace('_', "-"));
        let flags = Vec::from_iter(query.split('&').map(flag));
        let mut arguments = vec!["search", "--more-like", path[0]];
        arguments.extend(flags.iter().map(String::as_str));
        let found = site.hits(&format!("photo={}&{query}", id[0]));
        assert_eq!(printed(found), album.run(&arguments), "{query}");
    }

    let marked = site.hits(&format!("like={},{}&unlike={}", id[1], id[2], id[3]));
    let marks = [
        "search", "--like", path[1], "--like", path[2], "--unlike", path[3],
    ];
    assert_eq!(printed(marked), album.run(&marks));

    let best = &site.hits(&format!("photo={}&fuse=true&explain=true", id[0]))[0];
    let why = format!(
        "api/photos/{}/explanation?photo={}&fuse=true",
        text(&best["id"]),
        id[0]
    );
    assert_eq!(json(&site.get(&why)), best["explanation"]);
}

#[test]
fn an_upload_or_its_signature_finds_what_the_file_finds() {
    let album = Album::painted(12);
    let site = album.serve();
    paint::scene(100).image.save(album.path("new.png")).unwrap();
    let file = fs::read(album.path("new.png")).unwrap();
    let expected = album.run(&["search", "new.png", "--crop=5,5,90,70", "--fuse"]);

    let direct = site.post("api/search?crop=5,5,90,70&fuse=true", &file);
    assert_eq!(printed(hits(&direct)), expected);

    let described = json(&site.post("api/describe?crop=5,5,90,70", &file));
    assert_eq!([&described["width"], &described["height"]], [90, 70]);
    let kind = [("content-type", "application/json")];
    let later = site.request("POST", "api/search?fuse=true", &kind, described.to_string());
    assert_eq!(printed(hits(&later)), expected);
    assert_eq!(json(&site.get("api/index"))["photos"], 12);
}

#[test]
fn keywords_are_counted_under_the_filter() {
    let album = Album::painted(24);
    let kind = paint::KINDS[0];
    let scenes = (0..24).map(|number| paint::scene(number).keywords);
    let passing = Vec::from_iter(scenes.filter(|keywords| !keywords.contains(&kind)));
    let mut counts = BTreeMap::new();
    for keyword in passing.iter().flatten() {
        *counts.entry(keyword).or_insert(0) += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| -count);
    let row = |&(keyword, photos): &(_, i32)| json!({"keyword": keyword, "photos": photos});
    let keywords = Vec::from_iter(counts[..5].iter().map(row));

    let answer = album
        .serve()
        .get(&format!("api/keywords?top=5&where=-keyword:{kind}"));
    assert_eq!(
        json(&answer),
        json!({"photos": passing.len(), "keywords": keywords})
    );
}

#[test]
fn bad_requests_are_told_why() {
    let album = Album::painted(2);
    let site = album.serve();
    let photo = &site.hits("")[0];
    let (id, file) = (text(&photo["id"]), fs::read(text(&photo["path"])).unwrap());
    let searches = [
        ("wher=sky", 400, "unknown field `wher`"),
        ("where=(sky", 400, "partner"),
        ("top=1001", 400, "1000 at most"),
        ("top=-1", 400, "top"),
        ("like=photos/a.png", 400, "not an id"),
        ("photo=0000000000000001", 404, "no photo"),
        ("crop=1,1,5,5", 400, "needs an example"),
        ("photo=ID&crop=1,2,3", 400, "four whole numbers"),
        ("photo=ID&crop=0,0,9999,5", 400, "non-empty part"),
        ("photo=ID&densities=smell=1", 400, "no source `smell`"),
        ("photo=ID&densities=color=2", 400, "between 0 and 1"),
    ];
    for (query, status, words) in searches {
        let path = format!("api/search?{}", query.replace("ID", id));
        assert_fault(&site.get(&path), status, words);
    }
    let typed = |kind, body| site.request("POST", "api/search", &[("content-type", kind)], body);
    assert_fault(&typed("application/json", "{}"), 400, "`signature`");
    assert_fault(
        &typed("application/json", r#"{"signature":"AAAA"}"#),
        400,
        "signature",
    );
    assert_fault(
        &typed("multipart/form-data; boundary=a", "--a"),
        415,
        "not in a form",
    );
    assert_fault(&site.post("api/search", b"words"), 400, "not a picture");
    assert_fault(&site.post("api/describe", &file[..99]), 400, "damaged");
    assert_fault(
        &site.post(&format!("api/search?photo={id}"), &file),
        400,
        "not both",
    );
    assert_fault(&site.get("api/describe"), 405, "GET");
    assert_fault(&site.get("api/nothing"), 404, "nothing at this address");
}

#[test]
fn commits_appear_while_clients_search() {
    let album = Album::painted(4);
    let site = album.serve();
    let before = json(&site.get("api/index"));
    assert_eq!(json(&site.get("api/index")), before);
    let query = format!("photo={}", text(&site.hits("")[0]["id"]));

    paint::gallery(&album.path("more"), 6);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for command in ["index", "remove", "index", "remove", "index"] {
                album.run(&[command, "more"]);
            }
        });
        while !writer.is_finished() {
            assert!((3..=9).contains(&site.hits(&query).len()));
        }
    });
    let after = json(&site.get("api/index"));
    assert_eq!(after["photos"], 10);
    assert_ne!(after["revision"], before["revision"]);
}

#[test]
#[cfg(unix)]
fn an_index_made_again_with_another_descriptor_is_picked_up() {
    let album = Album::painted(3);
    let site = album.serve();
    let path = text(&site.hits("")[0]["path"]).to_owned();
    fs::remove_dir_all(album.path("index")).unwrap();
    album.run(&["index", "photos", "--descriptor=classic"]);
    let found = hits(&site.post("api/search", &fs::read(&path).unwrap()));
    assert_eq!(printed(found), album.run(&["search", &path]));
}

#[test]
fn a_running_server_follows_descriptors_as_they_come_and_go() {
    let album = Album::painted(4);
    let site = album.serve();
    let first = site.hits("").remove(0);
    let (path, photo) = (
        text(&first["path"]),
        format!("photo={}", text(&first["id"])),
    );
    assert_fault(&site.get("api/search?by=classic"), 400, "only standard");

    paint::gallery(&album.path("drive"), 1);
    album.run(&["index", "drive"]);
    fs::rename(album.path("drive"), album.path("shelf")).unwrap();
    album.run(&["index", "--descriptor=classic"]);
    assert_eq!(json(&site.get("api/index"))["descriptors"][1]["lacking"], 1);
    assert_eq!(
        json(&site.get(&format!("api/search?{photo}&by=classic")))["lacking"],
        1
    );
    let uploaded = hits(&site.post("api/search?by=classic", &fs::read(path).unwrap()));
    assert_eq!(
        printed(uploaded),
        album.run(&["search", path, "--by=classic"])
    );
    let part = format!("{photo}&crop=0,0,40,40");
    let by_classic = site.hits(&format!("{part}&by=classic"));
    assert_ne!(site.hits(&part), by_classic);

    album.run(&["remove", "--descriptor=standard"]);
    assert_eq!(site.hits(&part), by_classic);
}

#[test]
fn a_taken_port_is_named() {
    let album = Album::painted(1);
    let site = album.serve();
    let port = site.url.trim_end_matches('/').rsplit(':').next().unwrap();
    let output = album.likeness(&["serve", "--port", port]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success());
    assert!(
        message.contains(port) && message.contains("--port"),
        "{message}"
    );
}

//! Eight clients, while another process adds and removes photos. Any error ends the run.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::paint;
use crate::site::{Album, Site, hits, json, text};

const CLIENTS: u64 = 8;
const REPORTS: u32 = 6;

pub fn run(duration: Duration) {
    let album = Album::painted(1000);
    // New scenes, because `index` does not describe a copy of a photo that it has.
    fs::create_dir(album.path("more")).unwrap();
    for number in 1000..1200 {
        let path = album.path(format!("more/{number}.png"));
        paint::scene(number).image.save(path).unwrap();
    }
    let site = &album.serve();
    let (requests, runs) = (&AtomicUsize::new(0), &AtomicUsize::new(0));
    let start = Instant::now();
    let goes_on = || start.elapsed() < duration;

    thread::scope(|scope| {
        scope.spawn(|| {
            while goes_on() {
                album.run(&["index", "more"]);
                album.run(&["remove", "more"]);
                runs.fetch_add(1, Relaxed);
            }
        });
        for seed in 0..CLIENTS {
            scope.spawn(move || {
                let mut random = fastrand::Rng::with_seed(seed);
                while goes_on() {
                    requests.fetch_add(visit(site, &mut random), Relaxed);
                }
            });
        }
        println!("| Seconds | Requests | Runs of `index` | Heap, MB | Resident, MB |");
        println!("|--:|--:|--:|--:|--:|");
        for report in 1..=REPORTS {
            thread::sleep((duration * report / REPORTS).saturating_sub(start.elapsed()));
            println!(
                "| {} | {} | {} | {} | {} |",
                start.elapsed().as_secs(),
                requests.load(Relaxed),
                runs.load(Relaxed),
                memory(site, "RssAnon:").unwrap_or_default(),
                memory(site, "VmRSS:").unwrap_or_default(),
            );
        }
    });
    println!("\nNo request failed.");
}

/// Does what a visitor does, among the photos that stay, and says how many requests that took.
fn visit(site: &Site, random: &mut fastrand::Rng) -> usize {
    let page = site.hits(&format!("in=photos&top=60&offset={}", random.usize(..940)));
    let [example, liked, unliked] = [0, 1, 2].map(|rank| text(&page[rank]["id"]));
    let keyword = text(&page[3]["keywords"][0]);
    let paths = [
        "index".to_owned(),
        format!("keywords?where={keyword}"),
        format!("search?top=60&photo={example}&where={keyword}"),
        format!("search?top=60&photo={example}&like={liked}&unlike={unliked}&fuse=true"),
        format!("search?top=60&photo={example}&crop=20,20,80,60"),
        format!("photos/{liked}/explanation?photo={example}"),
    ];
    for path in &paths {
        json(&site.get(&format!("api/{path}")));
    }
    let upload = fs::read(text(&page[4]["path"])).unwrap();
    assert_eq!(hits(&site.post("api/search", &upload)).len(), 20);
    for photo in &page {
        let thumbnail = site.get(&format!("api/photos/{}/thumbnail", text(&photo["id"])));
        assert_eq!(thumbnail.status(), 200);
    }
    2 + paths.len() + page.len()
}

/// A line of the server's status in megabytes, where the system has one.
fn memory(site: &Site, name: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{}/status", site.server.id())).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(name))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(format!("{:.1}", kibibytes * 1024.0 / 1e6))
}

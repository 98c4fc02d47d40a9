//! A scratch folder of tiny photos, and a library that counts how many it describes.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use image::{ImageFormat, Rgb, RgbImage};
use tantivy::collector::DocSetCollector;
use tantivy_likeness::describe::{BoxError, Describe, Segmentation};
use tantivy_likeness::library::{Event, Library, Photo, Skipped, Summary, SyncOptions};
use tantivy_likeness::{Descriptor, Metric, Picture, Region};

/// A picture that differs from that of any other number. All have files of one size.
pub fn picture(number: u32, format: ImageFormat) -> Vec<u8> {
    let [red, green, ..] = number.wrapping_mul(40_503).to_le_bytes();
    let pixels = RgbImage::from_fn(12, 8, |x, _| Rgb([red, green, x as u8 * 20]));
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Describes a picture by its first pixel.
struct Counting(Arc<AtomicU64>);

impl Describe for Counting {
    fn segment(&self, picture: &Picture) -> Result<Segmentation, BoxError> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let pixel = picture.resized(12, 8)?[(0, 0)].0;
        Ok(vec![Region::whole(
            pixel.map(|value| f32::from(value) + 1.0).into(),
        )]
        .into())
    }
}

/// A scratch folder. Paths in it are written with forward slashes.
pub struct Scratch {
    _folder: tempfile::TempDir,
    home: PathBuf,
    clock: AtomicU64,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            home: dunce::canonicalize(folder.path()).unwrap(),
            _folder: folder,
            clock: AtomicU64::new(1_500_000_000),
        }
    }

    pub fn at(&self, path: impl AsRef<Path>) -> PathBuf {
        self.home.join(PathBuf::from_iter(path.as_ref()))
    }

    /// Each write gets a later time, however coarse the file system's clock is.
    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.at(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        let time = Duration::from_secs(self.clock.fetch_add(10, Ordering::Relaxed));
        set_time(&path, SystemTime::UNIX_EPOCH + time);
    }

    pub fn copy_time(&self, from: &str, to: &str) {
        set_time(
            &self.at(to),
            self.at(from).metadata().unwrap().modified().unwrap(),
        );
    }

    /// Sets a file's time back after `edit`, as `exiftool -P` does.
    pub fn keeping_time(&self, path: &str, edit: impl FnOnce()) {
        let time = self.at(path).metadata().unwrap().modified().unwrap();
        // Where files have no change time, such an edit cannot be seen.
        if cfg!(not(unix)) {
            return edit();
        }
        edit();
        set_time(&self.at(path), time);
    }

    pub fn paint(&self, path: impl AsRef<Path>, number: u32) {
        self.write(path, picture(number, ImageFormat::Bmp));
    }

    /// Paints `FOLDER/N.bmp` for each number.
    pub fn paint_all(&self, folder: &str, numbers: impl IntoIterator<Item = u32>) {
        for number in numbers {
            self.paint(format!("{folder}/{number}.bmp"), number);
        }
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.at(to).parent().unwrap()).unwrap();
        fs::rename(self.at(from), self.at(to)).unwrap();
    }

    pub fn delete(&self, path: &str) {
        (fs::remove_file(self.at(path)).or_else(|_| fs::remove_dir_all(self.at(path)))).unwrap();
    }

    /// The program, run in this folder. Arguments are separated by spaces.
    pub fn likeness(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_likeness"));
        command
            .current_dir(&self.home)
            .env("LIKENESS_INDEX", "index");
        command.args(arguments.split(' '));
        command
    }
}

fn set_time(path: &Path, time: SystemTime) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_modified(time).unwrap();
}

/// A library in the folder `index` of a scratch folder.
pub struct Album {
    pub library: Library,
    described: Arc<AtomicU64>,
    scratch: Scratch,
}

impl std::ops::Deref for Album {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

/// What one sync did.
#[derive(Debug)]
pub struct Run {
    pub summary: Summary,
    pub skipped: Vec<Skipped>,
}

impl Run {
    /// How many photos were added, updated, moved and removed, and how many were described.
    pub fn counts(&self) -> ([u64; 4], u64) {
        let s = &self.summary;
        ([s.added, s.updated, s.moved, s.removed], s.described)
    }
}

impl Album {
    pub fn new() -> Self {
        let (scratch, described) = (Scratch::new(), Arc::default());
        let metric = Metric::euclidean(3, 1.0).unwrap();
        let descriptor =
            Descriptor::custom("first pixel", metric, Counting(Arc::clone(&described)));
        let descriptor = descriptor.without_global_features();
        Self {
            library: Library::open_or_create(scratch.at("index"), Some(descriptor)).unwrap(),
            described,
            scratch,
        }
    }

    /// How many pictures the album's own descriptor has described since this was last asked.
    pub fn described(&self) -> u64 {
        self.described.swap(0, Ordering::Relaxed)
    }

    /// Options for the paths in a list that is separated by spaces.
    pub fn options(&self, paths: &str) -> SyncOptions {
        let paths = paths.split_whitespace().map(|path| self.at(path));
        paths.fold(SyncOptions::new(), SyncOptions::path)
    }

    #[track_caller]
    pub fn sync(&self, paths: &str) -> Run {
        self.sync_with(self.options(paths))
    }

    #[track_caller]
    pub fn sync_with(&self, options: SyncOptions) -> Run {
        self.described();
        let mut skipped = Vec::new();
        let summary = self.library.sync(&options, |event| {
            if let Event::Skipped(file) = event {
                skipped.push(file);
            }
        });
        let summary = summary.unwrap();
        assert_eq!(summary.described, self.described());
        assert_eq!(
            Library::check(self.library.path()).unwrap().problems,
            [""; 0]
        );
        skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Run { summary, skipped }
    }

    #[track_caller]
    pub fn photos(&self, filter: &str) -> Vec<Photo> {
        let searcher = self.library.searcher();
        let found = searcher.search(&self.library.filter(filter).unwrap(), &DocSetCollector);
        let photo = |address| self.library.photo(&searcher, address).unwrap();
        let mut photos = Vec::from_iter(found.unwrap().into_iter().map(photo));
        photos.sort_by(|a, b| a.path.cmp(&b.path));
        photos
    }

    /// The sorted paths that match, separated by spaces.
    #[track_caller]
    pub fn find(&self, filter: &str) -> String {
        let short = |photo: &Photo| {
            let path = photo.path.strip_prefix(&self.home).unwrap();
            path.to_string_lossy().replace('\\', "/")
        };
        Vec::from_iter(self.photos(filter).iter().map(short)).join(" ")
    }

    /// Asserts that each photo has the signature of the file that is at its path.
    #[track_caller]
    pub fn assert_signatures(&self) {
        let (library, searcher) = (&self.library, self.library.searcher());
        for photo in self.photos("") {
            let address = library.find_path(&searcher, &photo.path).unwrap().unwrap();
            let fresh = library
                .field()
                .describe(&Picture::open(&photo.path).unwrap());
            assert!(
                library.signature(&searcher, address).unwrap() == fresh.unwrap(),
                "{photo:?}"
            );
        }
    }
}

/// An XMP packet with these properties.
pub fn xmp(properties: &str) -> String {
    format!(
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/">
{properties}
</rdf:Description></rdf:RDF></x:xmpmeta>"#
    )
}

/// An XMP property that is a list.
pub fn bag(name: &str, items: &[&str]) -> String {
    let items = String::from_iter(items.iter().map(|item| format!("<rdf:li>{item}</rdf:li>")));
    format!("<{name}><rdf:Bag>{items}</rdf:Bag></{name}>")
}

/// An XMP packet with only these keywords.
pub fn subjects(keywords: &[&str]) -> String {
    xmp(&bag("dc:subject", keywords))
}

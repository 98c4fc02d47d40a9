//! What the file system can tell of a file or a folder without reading it.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// A file whose stamp is the same is taken to be unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i64,
    /// When the file's inode last changed, which no program can set back. Where the system does not
    /// tell that, it is when the file was created.
    #[serde(default)]
    pub changed: i64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().map_or(0, nanoseconds),
            changed: changed(metadata),
        }
    }

    /// The stamp of the ordinary file at `path`, if there is one.
    pub fn at(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(Metadata::is_file);
        file.as_ref().map(Self::of)
    }
}

fn changed(metadata: &Metadata) -> i64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime().wrapping_mul(1_000_000_000)).wrapping_add(metadata.ctime_nsec())
    }
    #[cfg(not(unix))]
    {
        metadata.created().map_or(0, nanoseconds)
    }
}

/// The number of a file on its drive, or 0 where files have none.
pub(super) fn inode(metadata: &Metadata) -> u64 {
    numbers(metadata).map_or(0, |(_, inode)| inode)
}

fn nanoseconds(time: SystemTime) -> i64 {
    let nanoseconds = match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    };
    nanoseconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// Equal for all the ways to one file. It holds only while the drive stays mounted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FileKey(u64, u64);

impl FileKey {
    /// `real` gives the path with its links followed, for systems that do not number their files.
    pub fn new<P: AsRef<Path>>(metadata: &Metadata, real: impl FnOnce() -> P) -> Self {
        use xxhash_rust::xxh3::xxh3_64;
        // Some network file systems give out a number twice, so the stamp counts too.
        let Stamp { size, modified, .. } = Stamp::of(metadata);
        let (device, file) = match numbers(metadata) {
            Some((device, inode)) if inode != 0 => (device, inode),
            _ => (0, xxh3_64(real().as_ref().as_os_str().as_encoded_bytes())),
        };
        Self(
            file,
            xxh3_64(bytemuck::bytes_of(&[device, size, modified as u64])),
        )
    }

    pub fn of(path: &Path) -> io::Result<Self> {
        let real = || dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        Ok(Self::new(&fs::metadata(path)?, real))
    }
}

/// Which folder this is, as far as that outlasts unplugging its drive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    born: Option<i64>,
    inode: Option<u64>,
}

impl Identity {
    pub fn of(folder: &Path) -> Option<Self> {
        let metadata = fs::metadata(folder).ok()?;
        // The top folder of every drive of one kind has the same number.
        let is_top =
            || fs::metadata(folder.join("..")).map_or(true, |above| is_mount(&above, &metadata));
        let born = born(&metadata);
        let inode = numbers(&metadata).filter(|_| born.is_some() || !is_top());
        Some(Self {
            born,
            inode: inode.map(|(_, inode)| inode),
        })
    }

    /// Whether two are of one folder, or `None` if only its content can tell. FAT, for one, numbers
    /// its folders anew each time it is mounted.
    pub fn agree(one: Option<Self>, other: Option<Self>) -> Option<bool> {
        let (one, other) = (one?, other?);
        if one == other {
            return (one.born.is_some() || one.inode.is_some()).then_some(true);
        }
        (one.born != other.born).then_some(false)
    }
}

/// When it was created. The top folder of a FAT drive claims 1970 or 1980.
fn born(metadata: &Metadata) -> Option<i64> {
    const YEAR_1981: i64 = 347_155_200_000_000_000;
    Some(nanoseconds(metadata.created().ok()?)).filter(|&born| born > YEAR_1981)
}

/// Whether nothing has been put in a folder or taken from it since it was made.
pub(super) fn is_untouched(folder: &Metadata) -> bool {
    born(folder) == Some(Stamp::of(folder).modified)
}

/// Whether `folder` is on another drive than the folder `above` it.
pub(super) fn is_mount(above: &Metadata, folder: &Metadata) -> bool {
    let device = |metadata| numbers(metadata).map(|(device, _)| device);
    device(above) != device(folder)
}

/// The number of the device, and of the file on it.
fn numbers(metadata: &Metadata) -> Option<(u64, u64)> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some((metadata.dev(), metadata.ino()))
    }
    #[cfg(not(unix))]
    {
        let _ = metadata;
        None
    }
}

/// Whether it has the flag by which Windows or macOS hides a file.
pub(super) fn is_hidden(metadata: &Metadata) -> bool {
    #[cfg(windows)]
    {
        const FILE_ATTRIBUTE_HIDDEN: u32 = 2;
        std::os::windows::fs::MetadataExt::file_attributes(metadata) & FILE_ATTRIBUTE_HIDDEN != 0
    }
    #[cfg(target_os = "macos")]
    {
        const UF_HIDDEN: u32 = 0x8000;
        std::os::macos::fs::MetadataExt::st_flags(metadata) & UF_HIDDEN != 0
    }
    #[cfg(not(any(windows, target_os = "macos")))]
    {
        let _ = metadata;
        false
    }
}

/// Whether a file is a placeholder of OneDrive, iCloud or the like, which reading would download.
pub(super) fn is_in_cloud(metadata: &Metadata) -> bool {
    #[cfg(windows)]
    {
        // FILE_ATTRIBUTE_OFFLINE, _RECALL_ON_OPEN and _RECALL_ON_DATA_ACCESS.
        const ELSEWHERE: u32 = 0x1000 | 0x4_0000 | 0x40_0000;
        std::os::windows::fs::MetadataExt::file_attributes(metadata) & ELSEWHERE != 0
    }
    #[cfg(target_os = "macos")]
    {
        const SF_DATALESS: u32 = 0x4000_0000;
        std::os::macos::fs::MetadataExt::st_flags(metadata) & SF_DATALESS != 0
    }
    #[cfg(not(any(windows, target_os = "macos")))]
    {
        let _ = metadata;
        false
    }
}

/// Whether Windows refused a file because another program, such as a virus scanner, has it open.
pub(super) fn is_in_use(error: &io::Error) -> bool {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    const ERROR_LOCK_VIOLATION: i32 = 33;
    let code = error.raw_os_error();
    cfg!(windows) && matches!(code, Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION))
}

/// Tries `work` again for half a second, as long as it fails in a way that `may_pass`.
pub(super) fn patiently<T, E>(
    work: impl Fn() -> Result<T, E>,
    may_pass: impl Fn(&E) -> bool,
) -> Result<T, E> {
    for _ in 0..50 {
        match work() {
            Err(error) if may_pass(&error) => std::thread::sleep(Duration::from_millis(10)),
            outcome => return outcome,
        }
    }
    work()
}

/// Whether an error says that there is nothing at a path, and not that it cannot be reached.
pub(super) fn is_missing(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

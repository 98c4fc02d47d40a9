//! Does the jobs: many threads read, and the caller's writes, reports and commits.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tantivy::Searcher;

use super::drives::Drives;
use super::moves::Moves;
use super::options::SyncOptions;
use super::plan::{Job, Prior};
use super::read::{Reader, Reading};
use super::report::{Event, Summary};
use super::tables::Tables;
use crate::library::entries::IndexedFile;
use crate::library::skipped::Failures;
use crate::library::table::{self, Rows};
use crate::library::writer::Writer;
use crate::library::{Library, LibraryError, record};

/// The time between commits doubles from the first to the longest, so that the first photos can be
/// searched at once and a long run does not make needless segments.
const FIRST_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_INTERVAL: Duration = Duration::from_secs(4);

/// How many outcomes may wait while a commit is made.
const BACKLOG: usize = 256;

/// What a sync changes.
pub(super) struct Work<'a> {
    pub library: &'a Library,
    pub options: &'a SyncOptions,
    pub writer: Writer<'a>,
    pub failures: Failures,
    pub summary: Summary,
    /// The ids of the photos that the summary counts already.
    pub counted: HashSet<u64>,
    pub on_event: &'a mut dyn FnMut(Event),
}

/// When the next commit is due.
struct Pace {
    interval: Duration,
    due: Instant,
}

impl Pace {
    fn after(interval: Duration) -> Self {
        let due = Instant::now() + interval;
        Self { interval, due }
    }
}

impl Work<'_> {
    /// Does all the jobs, or as many as it can before it is cancelled.
    pub fn run(
        &mut self,
        jobs: &[Job],
        reader: &Reader,
        moves: &mut Moves,
        tables: &Tables,
    ) -> Result<(), LibraryError> {
        let (options, next) = (self.options, AtomicUsize::new(0));
        let take = || {
            jobs.get(next.fetch_add(1, Ordering::Relaxed))
                .filter(|_| !options.is_cancelled())
        };
        thread::scope(|threads| {
            let (sender, receiver) = mpsc::sync_channel(BACKLOG);
            for sender in vec![sender; options.thread_count().min(jobs.len())] {
                let work = move || {
                    while take().is_some_and(|job| sender.send((job, reader.read(job))).is_ok()) {}
                };
                let builder = thread::Builder::new().name("likeness-sync".to_owned());
                builder
                    .spawn_scoped(threads, work)
                    .map_err(self.library.failed())?;
            }
            let (mut pace, mut done, total) = (Pace::after(FIRST_INTERVAL), 0, jobs.len() as u64);
            let mut uncommitted = Vec::new();
            loop {
                if total > 0 {
                    (self.on_event)(Event::Progress { done, total });
                }
                match receiver.recv_timeout(pace.due.saturating_duration_since(Instant::now())) {
                    Ok((job, Ok(reading))) => {
                        uncommitted.push((reading.record.content, reading.record.stamp.size));
                        self.write(job, reading, reader, moves, tables)?;
                        done += 1;
                    }
                    Ok((_, Err(error))) => return self.commit().and(Err(error)),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
                if self.commit_if_due(&mut pace)? {
                    reader.copies.forget(uncommitted.drain(..));
                }
            }
        })
    }

    /// Gives every entry its rows. It gives `None` if it is cancelled.
    pub fn apply(
        &mut self,
        mut tables: Vec<Rows>,
        drives: &Drives,
        searcher: &Searcher,
        entries: &[IndexedFile],
    ) -> Result<Option<()>, LibraryError> {
        let (state, reports) = (&self.writer.state, &mut self.summary.metadata);
        let damaged = (self.failures.files()).map(|file| record::id(file, drives.volume_at(file)));
        let changes = table::changes(&mut tables, state, entries, damaged.collect(), reports)?;
        let (mut pace, total) = (Pace::after(FIRST_INTERVAL), changes.len() as u64);
        for (done, change) in (0..).zip(changes) {
            (self.on_event)(Event::Progress { done, total });
            if self.options.is_cancelled() {
                return Ok(None);
            }
            self.writer.edit(searcher, change.entry, |record| {
                change.rows(&record.rows).map(|rows| record.rows = rows)
            })?;
            self.summary.updated += u64::from(!self.counted.contains(&change.entry.id()));
            self.commit_if_due(&mut pace)?;
        }
        let state = &mut self.writer.state;
        tables.into_iter().for_each(|table| table.settle(state));
        state.round += u64::from(entries.iter().any(|entry| entry.arrived == state.round));
        Ok(Some(()))
    }

    fn commit_if_due(&mut self, pace: &mut Pace) -> Result<bool, LibraryError> {
        let is_due = Instant::now() >= pace.due;
        if is_due {
            self.commit()?;
            *pace = Pace::after(LONGEST_INTERVAL.min(pace.interval * 2));
        }
        Ok(is_due)
    }

    /// Puts a photo in the place of the entry that it had, in one commit.
    fn write(
        &mut self,
        job: &Job,
        reading: Reading,
        reader: &Reader,
        moves: &mut Moves,
        tables: &Tables,
    ) -> Result<(), LibraryError> {
        let mut record = reading.record;
        let is_photo = reading.signatures.iter().any(Option::is_some);
        if let Some(failure) = reading.failure {
            self.summary.count(&failure);
            if let Some(skipped) = failure.skipped(&job.file.location) {
                (self.on_event)(Event::Skipped(skipped));
            }
            if !failure.may_mend {
                self.failures.insert(job.file.location.clone(), failure);
                if let (Prior::Own(own), false) = (job.prior, is_photo) {
                    self.delete(reader.entries[own].id());
                }
            }
        }
        if !is_photo
            || matches!(job.prior, Prior::None) && moves.is_detour(job.file, record.content)
        {
            return Ok(());
        }
        for sidecar in reading.bad_sidecars {
            (self.on_event)(Event::Skipped(sidecar));
        }
        let before = match job.prior {
            Prior::Own(own) => Some(own),
            Prior::Lookalike(other) if reader.entries[other].content == record.content => {
                Some(other)
            }
            _ => moves.claim(job.file, record.content),
        };
        let before = before.map(|before| &reader.entries[before]);
        if before
            .is_none_or(|before| (before.id(), before.content) != (record.id(), record.content))
        {
            record.arrived = self.writer.state.round;
        }
        let gains_signature = before.is_some_and(|before| before.lacks_signature)
            && (reading.is_described || !reading.signatures.contains(&None));
        if reading.before.as_ref() == Some(&record) && !gains_signature {
            return Ok(());
        }
        if let Some(before) = before {
            if reading.before.is_none() && !before.rows.is_empty() {
                record.rows = self.library.record(reader.searcher, before.address)?.rows;
            }
            self.writer.delete(before.id());
        } else {
            record.rows = tables.waiting_for(&record)?;
        }
        self.writer.add(&record, &reading.signatures)?;

        self.summary.described += u64::from(reading.is_described);
        match before {
            None => self.summary.added += 1,
            Some(before) if before.location != record.location => self.summary.moved += 1,
            _ if !gains_signature && reading.before.is_some_and(|own| own.shows_as(&record)) => {
                return Ok(());
            }
            Some(_) => self.summary.updated += 1,
        }
        self.counted.insert(record.id());
        Ok(())
    }

    pub fn delete(&mut self, id: u64) {
        self.writer.delete(id);
        self.summary.removed += 1;
    }

    pub fn commit(&mut self) -> Result<(), LibraryError> {
        if self.writer.commit()? {
            (self.on_event)(Event::Committed);
        }
        self.failures.save(&self.library.path)
    }
}

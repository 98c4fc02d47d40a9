//! Does the jobs: many threads read, and the caller's writes, reports and commits.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tantivy::Searcher;

use super::moves::Moves;
use super::plan::{Job, Prior};
use super::read::{Outcome, Reader, Reading};
use super::tables::{Rows, Tables};
use super::{Event, Summary, SyncOptions};
use crate::library::entries::Entry;
use crate::library::skipped::Failures;
use crate::library::writer::Writer;
use crate::library::{Library, LibraryError};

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

type Done<'a> = (&'a Job<'a>, Result<Outcome, LibraryError>);

impl Work<'_> {
    /// Does all the jobs, or as many as it can before it is cancelled.
    pub fn run(
        &mut self,
        jobs: &[Job],
        reader: &Reader,
        moves: &mut Moves,
        rows: &Rows,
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
            self.receive(
                receiver,
                jobs.len() as u64,
                |work, job, outcome| match outcome {
                    Outcome::Photo(reading) => work.write(job, *reading, reader, moves, rows),
                    Outcome::Unreadable(skipped) => {
                        work.summary.skipped += 1;
                        (work.on_event)(Event::Skipped(skipped));
                        Ok(())
                    }
                    Outcome::Failed(failure) => {
                        if let Prior::Own(own) = job.prior {
                            work.delete(reader.entries[own].id());
                        }
                        work.summary.count(&failure);
                        if let Some(skipped) = failure.skipped(&job.file.location) {
                            (work.on_event)(Event::Skipped(skipped));
                        }
                        work.failures.insert(job.file.location.clone(), failure);
                        Ok(())
                    }
                },
            )
        })
    }

    fn receive(
        &mut self,
        receiver: Receiver<Done>,
        total: u64,
        mut accept: impl FnMut(&mut Self, &Job, Outcome) -> Result<(), LibraryError>,
    ) -> Result<(), LibraryError> {
        let (mut pace, mut done) = (Pace::after(FIRST_INTERVAL), 0);
        loop {
            if total > 0 {
                (self.on_event)(Event::Progress { done, total });
            }
            match receiver.recv_timeout(pace.due.saturating_duration_since(Instant::now())) {
                Ok((job, Ok(outcome))) => {
                    accept(self, job, outcome)?;
                    done += 1;
                }
                Ok((_, Err(error))) => return self.commit().and(Err(error)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.commit_if_due(&mut pace)?;
        }
    }

    /// Gives every entry its rows. It gives `None` if it is cancelled.
    pub fn apply(
        &mut self,
        tables: Tables,
        searcher: &Searcher,
        entries: &[Entry],
    ) -> Result<Option<()>, LibraryError> {
        let (rows, mut stale) = tables.compare(&self.writer.state, entries, &mut self.summary);
        // Records are stored in compressed blocks, which this order unpacks once.
        stale.sort_unstable_by_key(|(entry, _)| entry.address);
        let (mut pace, total) = (Pace::after(FIRST_INTERVAL), stale.len() as u64);
        for (done, (entry, is_away)) in (0..).zip(stale) {
            (self.on_event)(Event::Progress { done, total });
            if self.options.is_cancelled() {
                return Ok(None);
            }
            self.writer.edit(searcher, entry, |record| {
                record.rows = rows.of(&entry.location, is_away, &record.rows);
            })?;
            self.summary.updated += u64::from(!self.counted.contains(&entry.id()));
            self.commit_if_due(&mut pace)?;
        }
        tables.settle(&rows, &mut self.writer.state);
        Ok(Some(()))
    }

    fn commit_if_due(&mut self, pace: &mut Pace) -> Result<(), LibraryError> {
        if Instant::now() >= pace.due {
            self.commit()?;
            *pace = Pace::after(LONGEST_INTERVAL.min(pace.interval * 2));
        }
        Ok(())
    }

    /// Puts a photo in the place of the entry that it had, in one commit.
    fn write(
        &mut self,
        job: &Job,
        reading: Reading,
        reader: &Reader,
        moves: &mut Moves,
        rows: &Rows,
    ) -> Result<(), LibraryError> {
        let Reading {
            mut record,
            signature,
            ..
        } = reading;
        for sidecar in reading.bad_sidecars {
            (self.on_event)(Event::Skipped(sidecar));
        }
        let is_new = matches!(job.prior, Prior::None);
        if reading.is_unchanged || is_new && moves.is_detour(job.file, record.content) {
            return Ok(());
        }
        let before = match job.prior {
            Prior::Own(own) => Some(own),
            Prior::Lookalike(other) if reader.entries[other].content == record.content => {
                Some(other)
            }
            _ => moves.claim(job.file, record.content),
        };
        let before = before.map(|before| &reader.entries[before]);
        if let Some(before) = before {
            if record.rows.is_empty() && !before.rows.is_empty() {
                record.rows = self.library.record(reader.searcher, before.address)?.rows;
            }
            self.writer.delete(before.id());
        }
        record.rows = rows.of(&record.location, false, &record.rows);
        self.writer
            .add(self.library.fields.document(&record, &signature)?)?;

        self.counted.insert(record.id());
        self.summary.described += u64::from(reading.is_described);
        match before {
            None => self.summary.added += 1,
            Some(before) if before.location == record.location => self.summary.updated += 1,
            Some(_) => self.summary.moved += 1,
        }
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
        self.failures.save(self.library)
    }
}

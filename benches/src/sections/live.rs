//! Single calls on the shared filters, as a live service makes them, beside fastbloom's atomic filter.

use super::{SMALL, keys_at};
use crate::keys::{self, hash, many, one};
use crate::report::{Ratio::*, Report, nanos};
use crate::timing::{race, time};
use cqf::{Cqf, ExactCqf};
use fastbloom::AtomicBloomFilter;
use rsqf::{BlockedRsqf, Rsqf, SyncBlockedRsqf, SyncRsqf};
use std::hint::black_box;
use std::io;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// The calls in one timing, and how often it is repeated.
const CALLS: usize = 1 << 20;
const ROUNDS: usize = 7;
/// The numbers of keys that no filter starts with begin here.
const FRESH: u64 = 1 << 40;
/// How many keys a thread inserts before it removes them: more than its core keeps the lines of.
const IN_TURN: u64 = 1 << 14;

pub(super) fn run(threads: usize, report: &mut Report) {
    // A virtual machine may stop its threads for a while after much memory is freed, so this is first.
    snapshots(10_000_000, report);
    for len in [keys_at(SMALL, 90), keys_at(25, 90)] {
        for rate in [0.01, 0.001] {
            lookups(len, rate, threads, report);
        }
        changes(len, threads, report);
        at_capacity(len, report);
    }
    memory(report);
}

fn fill(len: usize, mut insert: impl FnMut(&[u64])) {
    keys::in_chunks(len).for_each(|hashes| insert(&hashes));
}

/// What `work` gives, while so many `others` call `turn` again and again with their own number and its.
fn beside<R>(others: usize, turn: impl Fn(u64, u64) + Sync, work: impl FnOnce() -> R) -> R {
    let (stop, start) = (AtomicBool::new(false), Barrier::new(others + 1));
    thread::scope(|scope| {
        for number in 0..others as u64 {
            let (stop, start, turn) = (&stop, &start, &turn);
            scope.spawn(move || {
                start.wait();
                (0..).take_while(|_| !stop.load(Relaxed)).for_each(|i| turn(number, i));
            });
        }
        start.wait();
        let result = work();
        stop.store(true, Relaxed);
        result
    })
}

/// A writer's turn: a million changes a second, which insert new keys and remove them again.
fn paced(change: impl Fn(u64, bool) + Sync) -> impl Fn(u64, u64) + Sync {
    const HELD: u64 = 64;
    move |_, turn| {
        let start = Instant::now();
        for i in 0..2 * HELD {
            change(hash(FRESH + turn * HELD + i % HELD), i < HELD);
            while start.elapsed() < Duration::from_micros(i + 1) {}
        }
    }
}

/// One reader's time: alone, beside other readers, or beside a writer.
fn read(
    (company, threads): (usize, usize),
    asked: &[u64],
    contains: impl Fn(u64) -> bool + Sync,
    change: impl Fn(u64, bool) + Sync,
) -> f64 {
    let ask = |hashes: &[u64]| black_box(hashes.iter().filter(|&&hash| contains(hash)).count());
    let work = || time(asked.len(), || ask(asked));
    let reader = |number: u64, turn: u64| {
        let start = hash(number << 32 | turn) as usize % (asked.len() - 4096);
        ask(&asked[start..][..4096]);
    };
    match company {
        0 => work(),
        1 => beside(threads - 1, reader, work),
        _ => beside(1, paced(change), work),
    }
}

fn lookups(len: usize, rate: f64, threads: usize, report: &mut Report) {
    // The writer needs a little room.
    let mut plain = BlockedRsqf::new(len + 64, rate).unwrap();
    let bloom = AtomicBloomFilter::with_false_pos(rate).expected_items(len);
    fill(len, |hashes| {
        plain.insert_many(many(hashes)).unwrap();
        hashes.iter().for_each(|&hash| _ = bloom.insert_hash(hash));
    });
    let lines = SyncBlockedRsqf::from_blocked_rsqf(&plain).unwrap();
    let shards = SyncRsqf::from_rsqf(plain.to_rsqf().unwrap()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut asked =
        [keys::present(len, CALLS / 2, &mut random), keys::absent(CALLS / 2, &mut random)].concat();
    random.shuffle(&mut asked);

    report
        .duels(format_args!("SyncBlockedRsqf: single lookups, half present, {len} keys at {rate}"));
    let others = format!("Beside {} other reader(s)", threads - 1);
    let works = ["Alone", &others, "Beside a writer of a million changes a second"];
    for (company, work) in works.into_iter().enumerate() {
        let with = (company, threads);
        let change_lines = |hash, adds| match adds {
            true => lines.insert(one(hash)).unwrap(),
            false => assert!(lines.remove(one(hash))),
        };
        let change_shards = |hash, adds| match adds {
            true => shards.insert(one(hash)).unwrap(),
            false => assert!(shards.remove(one(hash))),
        };
        // It cannot remove, so its writer inserts keys that it has, and its rate stays.
        let change_bloom = |new: u64, _| _ = bloom.insert_hash(hash(new % len as u64));
        let [ours, peer, locked, unshared] = race(
            ROUNDS,
            [
                &mut || read(with, &asked, |hash| lines.contains(one(hash)), change_lines),
                &mut || read(with, &asked, |hash| bloom.contains_hash(hash), change_bloom),
                &mut || read(with, &asked, |hash| shards.contains(one(hash)), change_shards),
                &mut || read((0, 1), &asked, |hash| plain.contains(one(hash)), |_, _| ()),
            ],
        );
        report.versus(work, ours, ("AtomicBloomFilter", peer), Speed);
        report.versus(work, ours, ("SyncRsqf", locked), Speed);
        if company == 0 {
            report.versus(work, ours, ("BlockedRsqf", unshared), Time);
        }
    }
    let (mut found, mut same) = (vec![false; CALLS], vec![false; CALLS]);
    let [ours, unshared] = race(
        ROUNDS,
        [&mut || time(CALLS, || lines.contains_many(many(&asked), &mut found)), &mut || {
            time(CALLS, || plain.contains_many(many(&asked), &mut same))
        }],
    );
    assert!(found == same);
    report.versus("In one batch", ours, ("BlockedRsqf", unshared), Time);
}

/// The wall time of a change, when `threads` each insert keys of their own and remove them again.
fn churn(threads: usize, insert: impl Fn(u64) + Sync, remove: impl Fn(u64) + Sync) -> f64 {
    let (turns, insert, remove) = (2 * CALLS as u64 / IN_TURN / threads as u64, &insert, &remove);
    time((2 * IN_TURN * turns) as usize * threads, || {
        thread::scope(|scope| {
            for first in (1..=threads as u64).map(|number| number * FRESH) {
                scope.spawn(move || {
                    for start in (0..turns).map(|turn| first + turn * IN_TURN) {
                        (start..start + IN_TURN).for_each(|key| insert(hash(key)));
                        (start..start + IN_TURN).for_each(|key| remove(hash(key)));
                    }
                });
            }
        })
    })
}

fn changes(len: usize, threads: usize, report: &mut Report) {
    let len = len.max(threads * IN_TURN as usize);
    let (lines, shards) =
        (SyncBlockedRsqf::new(len, 0.01).unwrap(), SyncRsqf::new(len, 0.01).unwrap());
    let (bloom, stored) = (
        AtomicBloomFilter::with_false_pos(0.01).expected_items(len),
        len - threads * IN_TURN as usize,
    );
    fill(stored, |hashes| {
        lines.insert_many(many(hashes)).and(shards.insert_many(many(hashes))).unwrap();
    });
    let on_lines = |threads| {
        churn(
            threads,
            |hash| lines.insert(one(hash)).unwrap(),
            |hash| assert!(lines.remove(one(hash))),
        )
    };
    let on_shards = |threads| {
        churn(
            threads,
            |hash| shards.insert(one(hash)).unwrap(),
            |hash| assert!(shards.remove(one(hash))),
        )
    };
    let set = |hash| _ = bloom.insert_hash(hash);
    let [ours, alone, locked, peer, peer_alone] = race(
        ROUNDS,
        [
            &mut || on_lines(threads),
            &mut || on_lines(1),
            &mut || on_shards(threads),
            &mut || churn(threads, set, set),
            &mut || churn(1, set, set),
        ],
    );
    report.duels(format_args!("Single inserts and removes, {len} keys at 0.01; wall time"));
    let work = format!("SyncBlockedRsqf, {threads} threads");
    report.versus(&work, ours, ("1 thread", alone), Speed);
    report.versus(&work, ours, ("SyncRsqf", locked), Speed);
    report.versus(&work, ours, ("AtomicBloomFilter's inserts", peer), Speed);
    report.versus(
        &format!("AtomicBloomFilter, {threads} threads"),
        peer,
        ("1 thread", peer_alone),
        Speed,
    );
}

/// Times a filter that has keys `0..len`, as it swaps its oldest key for a new one again and again.
fn turnover(len: usize, mut swap: impl FnMut(u64, u64)) -> impl FnMut() -> f64 {
    let mut oldest = 0;
    move || {
        let keys = oldest..oldest + CALLS as u64 / 2;
        oldest = keys.end;
        time(CALLS, || keys.for_each(|key| swap(hash(key), hash(key + len as u64))))
    }
}

fn at_capacity(len: usize, report: &mut Report) {
    report.duels(format_args!("A remove and an insert in turn, at a capacity of {len} keys"));
    // The calls of the four kinds differ in their names and types alone.
    macro_rules! row {
        ($name:literal, $builder:expr, $key:expr, $fill:ident, $insert:ident $(, $one:literal)?) => {{
            let (mut plain, shared) = ($builder.build().unwrap(), $builder.build_sync().unwrap());
            fill(len, |hashes| {
                let keys = Vec::from_iter(hashes.iter().copied().map($key));
                plain.$fill(&keys).and(shared.$fill(&keys)).unwrap();
            });
            let [ours, unshared] = race(ROUNDS, [
                &mut turnover(len, |old, new| {
                    shared.remove($key(old) $(, $one)?);
                    shared.$insert($key(new) $(, $one)?).unwrap();
                }),
                &mut turnover(len, |old, new| {
                    plain.remove($key(old) $(, $one)?);
                    plain.$insert($key(new) $(, $one)?).unwrap();
                }),
            ]);
            report.versus(concat!("Sync", $name), ours, ($name, unshared), Time);
        }};
    }
    row!("BlockedRsqf", BlockedRsqf::builder(len, 0.01), one, insert_many, insert);
    row!("Rsqf", Rsqf::builder(len, 0.01), one, insert_many, insert);
    row!("Cqf", Cqf::builder(len, 0.01), one, add_many, add, 1);
    row!("ExactCqf", ExactCqf::builder(64, len).grow_to(len), u64::from, add_many, add, 1);
}

/// A file that takes 20 MB a second.
struct Slow(usize);

impl io::Write for Slow {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        thread::sleep(Duration::from_millis(self.0 as u64 / 20_000));
        self.0 %= 20_000;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The longest lookup and the longest change while `write` runs, and its own time, in milliseconds.
fn stalls(
    contains: impl Fn(u64) + Sync,
    change: impl Fn(u64) + Sync,
    write: impl Fn(),
) -> [f64; 3] {
    let longest = [0, 1].map(|_| std::sync::atomic::AtomicU64::new(0));
    let turn = |number: u64, turn: u64| {
        let (key, start) = (hash(FRESH + turn), Instant::now());
        if number == 0 {
            contains(key)
        } else {
            change(key)
        }
        longest[number as usize].fetch_max(start.elapsed().as_nanos() as u64, Relaxed);
        // With no rest for the writer, three threads on two cores would time only the scheduler.
        if number == 1 && turn.is_multiple_of(256) {
            thread::sleep(Duration::from_micros(100));
        }
    };
    let took = beside(2, turn, || time(1, write));
    let [read, change] = longest.map(|nanos| nanos.into_inner() as f64);
    [read, change, took].map(|nanos| nanos / 1e6)
}

fn snapshots(len: usize, report: &mut Report) {
    report.table(
        format_args!(
            "Writing {len} keys to a file of 20 MB a second; the worst of 3, in milliseconds"
        ),
        &[
            "Filter",
            "Longest lookup",
            "The same, with no lookup",
            "Longest insert and remove",
            "The write",
        ],
    );
    macro_rules! row {
        ($name:literal, $builder:expr, $fill:ident, $insert:ident $(, $one:literal)?) => {{
            let filter = $builder.build_sync().unwrap();
            fill(len - 1, |hashes| filter.$fill(many(hashes)).unwrap());
            let change = |key| {
                filter.$insert(one(key) $(, $one)?).unwrap();
                filter.remove(one(key) $(, $one)?);
            };
            let contains = |key| _ = black_box(filter.contains(one(key)));
            let write = || filter.write_to(Slow(0)).unwrap();
            // A reader that asks nothing shows how long the machine itself stops a thread.
            let runs = [(); 3].map(|()| [stalls(contains, change, write), stalls(drop, change, write)]);
            let worst = |run: usize, i: usize| nanos(runs.iter().map(|runs| runs[run][i]).fold(0.0, f64::max));
            report.row(&[$name.into(), worst(0, 0), worst(1, 0), worst(0, 1), worst(0, 2)]);
        }};
    }
    row!("SyncBlockedRsqf", BlockedRsqf::builder(len, 0.01), insert_many, insert);
    row!("SyncRsqf", Rsqf::builder(len, 0.01), insert_many, insert);
    row!("SyncCqf", Cqf::builder(len, 0.01), add_many, add, 1);
}

fn memory(report: &mut Report) {
    let columns = ["Keys", "Rate", "BlockedRsqf", "SyncBlockedRsqf", "More"];
    report.table("Bytes of memory, when full", &columns);
    for len in [keys_at(SMALL, 90), 1_000_000, keys_at(25, 90)] {
        for rate in [0.01, 0.0001] {
            let builder = BlockedRsqf::builder(len, rate);
            let (plain, shared) = (builder.build().unwrap(), builder.build_sync().unwrap());
            fill(len, |hashes| shared.insert_many(many(hashes)).unwrap());
            let [plain, shared] = [plain.memory_bytes(), shared.memory_bytes()];
            let more = format!("{:.1}%", 100.0 * (shared as f64 / plain as f64 - 1.0));
            report.row(&[
                len.to_string(),
                rate.to_string(),
                plain.to_string(),
                shared.to_string(),
                more,
            ]);
        }
    }
}

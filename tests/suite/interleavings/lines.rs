//! The versions of shared lines under loom, which also lets a load see any value that the memory model
//! allows. The line's own code is the kernel's. The spill is a list, and there is always room.

#[allow(dead_code, reason = "the product uses the rest")]
#[path = "../../../core/src/threads/lines/stripes.rs"]
mod stripes;
#[allow(dead_code, reason = "the product uses the rest")]
#[path = "../../../core/src/threads/lines/table.rs"]
mod table;

use loom::sync::atomic::{AtomicU64 as Word, Ordering, Ordering::Relaxed};
use loom::sync::{Mutex, MutexGuard};
use loom::thread;
use rsqf_arch::{Cpu, Line, Portable};
use rsqf_kernel::lines::{Layout, Shape, Spill};
use rsqf_kernel::{AnyWidth, ByteWidth, OutOfMemory, Tuned};
use std::cell::Cell;
use std::sync::Arc;
use stripes::Stripes;
use table::Table;

const MOST_STRIPES: usize = 2;
const ON: Tuned<Portable, ByteWidth> = Tuned(Portable, ByteWidth);

thread_local! {
    /// A planted fault: the fences of this ordering do nothing. All of loom's threads are one to `std`.
    static LOST_FENCE: Cell<Option<Ordering>> = const { Cell::new(None) };
}

fn fence(ordering: Ordering) {
    if LOST_FENCE.get() != Some(ordering) {
        loom::sync::atomic::fence(ordering);
    }
}

fn wait(_: &mut u32) {
    thread::yield_now();
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

/// A version. loom does not order a plain store after another thread's failed try at the lock, which that
/// thread may then see for ever. So a store is a swap here.
struct AtomicU64(Word);

impl AtomicU64 {
    fn new(value: u64) -> Self {
        AtomicU64(Word::new(value))
    }

    fn store(&self, value: u64, ordering: Ordering) {
        self.0.swap(value, ordering);
    }
}

impl std::ops::Deref for AtomicU64 {
    type Target = Word;

    fn deref(&self) -> &Word {
        &self.0
    }
}

/// The words, and what was last stored. Storing a word unchanged would only multiply the cases.
struct AtomicLine([Word; 8], std::sync::Mutex<Line>);

impl AtomicLine {
    fn word(&self, index: usize) -> u64 {
        self.0[index % 8].load(Relaxed)
    }

    fn load(&self, _: impl Cpu) -> Line {
        let words: [_; 8] = std::array::from_fn(|index| self.word(index).to_le_bytes());
        words.as_flattened().try_into().unwrap()
    }

    fn store(&self, _: impl Cpu, line: &Line) {
        let old = std::mem::replace(&mut *self.1.lock().unwrap(), *line);
        for (index, &new) in line.as_chunks().0.iter().enumerate() {
            if new != old.as_chunks().0[index] {
                self.0[index].store(u64::from_le_bytes(new), Relaxed);
            }
        }
    }
}

struct AtomicLines([AtomicLine; 1]);

impl AtomicLines {
    fn all(&self) -> &[AtomicLine] {
        &self.0
    }
}

#[derive(Debug)]
enum Refusal {
    Full,
}

struct Room;

impl Room {
    fn has_any(&self) -> bool {
        true
    }

    fn take(&self) -> bool {
        true
    }

    fn give(&self, _: usize) {}
}

struct SharedSpill(Mutex<Vec<u64>>);

impl SharedSpill {
    fn contains(&self, hash: u64) -> bool {
        self.count(hash) > 0
    }

    fn count(&self, hash: u64) -> usize {
        lock(&self.0).iter().filter(|&&spilled| spilled == hash).count()
    }
}

impl Spill for &SharedSpill {
    type Error = Refusal;

    fn add(&mut self, _: impl Cpu, hash: u64, _: usize) -> Result<(), Refusal> {
        lock(&self.0).push(hash);
        Ok(())
    }

    fn remove(&mut self, hash: u64) -> bool {
        self.take_first(hash, hash).is_some()
    }

    fn take_first(&mut self, first: u64, last: u64) -> Option<u64> {
        let mut all = lock(&self.0);
        all.sort_unstable();
        let at = all.iter().position(|hash| (first..=last).contains(hash))?;
        Some(all.remove(at))
    }
}

/// The hash of fingerprint number `n`. Some 170 of them share a home.
const fn key(n: u64) -> u64 {
    n << 51
}

/// The largest key of a line, and one that goes just before it, in an earlier run.
const LAST: u64 = key(8000);
const BEFORE: u64 = key(7000);

/// One line of 51 slots, with so many keys.
fn table(len: u64) -> Arc<Table> {
    let layout = Layout::new(1, Shape::new(8, 51).unwrap(), 13).unwrap();
    let mut line = [0; 64];
    for hash in (1..len).map(|n| key(100 * n)).chain([LAST]) {
        layout.add(ON, &mut line, layout.spot(ON, hash));
    }
    let words = std::array::from_fn(|i| Word::new(u64::from_le_bytes(line.as_chunks().0[i])));
    let stripes = Stripes::new(AtomicLines([AtomicLine(words, line.into())])).unwrap();
    Arc::new(Table { layout, stripes, spill: SharedSpill(Mutex::new(Vec::new())), room: Room })
}

/// Runs `write` and `read` on two threads, in every order with up to two switches that neither asks for.
fn explore(len: u64, write: fn(&Table), read: fn(&Table)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(2);
    model.check(move || {
        let table = table(len);
        let other = table.clone();
        let writer = thread::spawn(move || write(&other));
        read(&table);
        writer.join().unwrap();
    });
}

fn insert(table: &Table) {
    assert!(table.insert::<false>(ON, BEFORE).unwrap());
}

/// In a full line, that sends the last key to the spill and brings it back.
fn insert_and_remove(table: &Table) {
    insert(table);
    assert!(table.remove(ON, BEFORE));
}

fn finds_last(table: &Table) {
    assert!(table.contains(ON, LAST), "a key was lost");
}

#[test]
fn a_key_is_found_while_its_line_shifts() {
    explore(40, insert_and_remove, finds_last);
}

#[test]
fn a_key_is_there_once_while_it_moves_to_the_spill_and_back() {
    explore(51, insert_and_remove, finds_last);
    explore(51, insert_and_remove, |table| assert_eq!(table.count(LAST), 1));
}

#[test]
fn one_thread_is_told_that_a_key_is_new() {
    for len in [40, 50, 51] {
        loom::model(move || {
            let table = table(len);
            let add = |table: Arc<Table>| move || table.insert::<true>(ON, key(8100)).unwrap();
            let other = thread::spawn(add(table.clone()));
            assert_ne!(add(table.clone())(), other.join().unwrap());
            assert_eq!(table.count(key(8100)), 1);
        });
    }
}

#[test]
fn a_snapshot_has_a_moving_key_once() {
    explore(51, insert_and_remove, |Table { layout, stripes, spill, .. }| {
        let mut snapshot = stripes.hold();
        let mut copies = spill.count(LAST);
        snapshot.open();
        let count = |line: &[u8]| {
            copies += layout.count_in(line.try_into().unwrap(), layout.spot(AnyWidth, LAST));
            Ok::<_, OutOfMemory>(())
        };
        snapshot.emit(count).unwrap();
        assert_eq!(copies, 1);
    });
}

#[test]
#[should_panic(expected = "a key was lost")]
fn a_writer_without_its_fence_is_caught() {
    LOST_FENCE.set(Some(Ordering::Release));
    explore(40, insert, finds_last);
}

#[test]
#[should_panic(expected = "a key was lost")]
fn a_reader_without_its_fence_is_caught() {
    LOST_FENCE.set(Some(Ordering::Acquire));
    explore(40, insert, finds_last);
}

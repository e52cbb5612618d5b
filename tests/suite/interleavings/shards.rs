//! The room and the locks of a filter in shards, under shuttle. A shard here only counts its keys.

#[allow(dead_code, reason = "the product uses the rest")]
#[path = "../../../core/src/threads/locks.rs"]
mod locks;
#[allow(dead_code, reason = "the product uses the rest")]
#[path = "../../../core/src/threads/room.rs"]
mod room;

use locks::{Locks, Saved};
use room::Room;
use rsqf_kernel::OutOfMemory;
use shuttle::sync::atomic::{AtomicBool, AtomicUsize};
use shuttle::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};
use shuttle::{scheduler::PctScheduler, scheduler::RandomScheduler, thread};
use std::sync::Arc;

#[derive(Default)]
struct Alone<T>(T);

fn wait(_: &mut u32) {
    thread::yield_now();
}

fn thread_number() -> usize {
    thread::current().id().into()
}

impl Saved for usize {
    fn save(&self) -> Result<usize, OutOfMemory> {
        Ok(*self)
    }
}

struct Filter {
    shards: Locks<usize>,
    room: Room,
    capacity: usize,
}

impl Filter {
    fn new(capacity: usize) -> Filter {
        let (shards, room) = (Locks::new(vec![0; 3]).unwrap(), Room::new(capacity, 2).unwrap());
        Filter { shards, room, capacity }
    }

    fn insert(&self, number: usize) -> bool {
        let mut shard = self.shards.write(number);
        let has_room = self.room.take();
        *shard += usize::from(has_room);
        has_room
    }

    /// As a batch does, in which only one key of three turns out to be new.
    fn insert_on_loan(&self, number: usize) -> bool {
        let mut shard = self.shards.write(number);
        self.room
            .lend(3)
            .map(|mut loan| (*shard, loan.left) = (*shard + 1, loan.left - 1))
            .is_some()
    }

    fn remove(&self, number: usize) {
        let mut shard = self.shards.write(number);
        *shard -= 1;
        self.room.give(1);
    }

    fn len_of_snapshot(&self) -> usize {
        let snapshot = self.shards.snapshot();
        (0..3).map(|number| snapshot.look(number, |&len| len)).sum()
    }

    /// No room is made or lost.
    fn assert_conserved(&self) {
        let held = self.shards.hold();
        let len: usize = (0..3).map(|number| held.look(number, |&len| len)).sum();
        assert_eq!(self.room.left(), Some(self.capacity - len));
    }
}

/// shuttle itself reports a deadlock.
fn explore(scenario: impl Fn() + Copy + Send + Sync + 'static) {
    let config = shuttle::Config::default;
    shuttle::Runner::new(RandomScheduler::new_from_seed(1, 2000), config()).run(scenario);
    shuttle::Runner::new(PctScheduler::new_from_seed(1, 4, 2000), config()).run(scenario);
}

/// Runs `work` on three threads, and gives the sum of what they return.
fn on_three_threads(capacity: usize, work: fn(&Filter, usize) -> usize) -> usize {
    let filter = Arc::new(Filter::new(capacity));
    let threads = [0, 1, 2].map(|number| {
        let filter = filter.clone();
        thread::spawn(move || work(&filter, number))
    });
    filter.assert_conserved();
    let sum = threads.map(|thread| thread.join().unwrap()).iter().sum();
    filter.assert_conserved();
    sum
}

#[test]
fn exactly_the_capacity_is_accepted() {
    let work = |filter: &Filter, n| {
        [filter.insert(n), filter.insert_on_loan(0), filter.insert(n)].map(usize::from).iter().sum()
    };
    explore(move || assert_eq!(on_three_threads(7, work), 7));
}

/// Each thread holds one key at a time, so there is always room, though in another purse or on loan.
#[test]
fn no_insert_is_refused_while_there_is_room() {
    let work = |filter: &Filter, n: usize| {
        let insert =
            |shard| if shard == 1 { filter.insert_on_loan(1) } else { filter.insert(shard) };
        let shards = [n, (n + 1) % 3, 0].into_iter();
        shards.filter(|&shard| insert(shard)).map(|shard| filter.remove(shard)).count()
    };
    explore(move || assert_eq!(on_three_threads(3, work), 9));
}

/// One key moves from shard to shard, and is in one or two of them at any moment.
#[test]
fn a_snapshot_is_of_one_moment() {
    explore(|| {
        let filter = Arc::new(Filter::new(2));
        filter.insert(0);
        let threads = [true, false].map(|moves| {
            let filter = filter.clone();
            thread::spawn(move || match moves {
                true => [(0, 2), (2, 1), (1, 0)].into_iter().for_each(|(from, to)| {
                    assert!(filter.insert(to));
                    filter.remove(from);
                }),
                false => assert!(matches!(filter.len_of_snapshot(), 1 | 2)),
            })
        });
        assert!(matches!(filter.len_of_snapshot(), 1 | 2));
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
}

/// A loan takes all the room, and uses one of two.
#[test]
fn an_insert_waits_for_a_loan() {
    explore(|| {
        let filter = Arc::new(Filter { room: Room::new(2, 1).unwrap(), ..Filter::new(2) });
        let other = filter.clone();
        let batch = thread::spawn(move || other.insert_on_loan(1));
        assert!(filter.insert(0) & batch.join().unwrap());
    });
}

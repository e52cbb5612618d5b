//! The quota pool of the shared filters under shuttle, which chooses the order of the threads.
//!
//! The pool's own source is compiled here, over shuttle's locks and shards that only count.

#[path = "../../core/src/shards/quota.rs"]
mod quota;

use shuttle::sync::{Mutex, RwLock, RwLockWriteGuard};
use shuttle::{scheduler::PctScheduler, scheduler::RandomScheduler, thread};
use std::sync::{Arc, LockResult};

const MAX_SHARDS: usize = 3;

struct Core {
    len: usize,
}

trait Part {
    fn keys(&self) -> usize;
}

impl Part for Core {
    fn keys(&self) -> usize {
        self.len
    }
}

struct Shard<T> {
    part: T,
    quota: usize,
}

struct Alone<T>(T);

struct Whole {
    max_capacity: usize,
}

struct Shards<T> {
    whole: Whole,
    shards: Vec<Alone<RwLock<Shard<T>>>>,
    pool: Alone<Mutex<usize>>,
}

fn unpoisoned<G>(guard: LockResult<G>) -> G {
    guard.unwrap_or_else(|_| panic!("poisoned"))
}

/// The shards, and the true number of keys, which shuttle does not see and so cannot reorder.
struct Filter(Shards<Core>, std::sync::Mutex<usize>);

impl Filter {
    fn new(capacity: usize) -> Filter {
        let shard = |_| Alone(RwLock::new(Shard { part: Core { len: 0 }, quota: 0 }));
        let (whole, pool) = (Whole { max_capacity: capacity }, Alone(Mutex::new(capacity)));
        Filter(Shards { whole, shards: (0..MAX_SHARDS).map(shard).collect(), pool }, 0.into())
    }

    /// Never passes the capacity.
    fn insert(&self, number: usize) -> bool {
        let guard = unpoisoned(self.0.shards[number].0.write());
        let result = self.0.with_quota(number, guard, |shard| {
            if shard.part.len == shard.quota {
                return None;
            }
            shard.part.len += 1;
            let mut keys = self.1.lock().unwrap();
            *keys += 1;
            assert!(*keys <= self.0.whole.max_capacity);
            Some(())
        });
        result.is_some()
    }

    fn remove(&self, number: usize) {
        let mut shard = unpoisoned(self.0.shards[number].0.write());
        shard.part.len -= 1;
        *self.1.lock().unwrap() -= 1;
    }

    /// No capacity is made or lost.
    fn assert_conserved(&self) {
        let guards = self.0.lock_all();
        let quotas: usize = guards.iter().flatten().map(|shard| shard.quota).sum();
        assert_eq!(quotas + *unpoisoned(self.0.pool.0.lock()), self.0.whole.max_capacity);
    }
}

/// Runs `work` on three threads in many orders, and then `check` on the sum of what they return.
/// shuttle itself reports a deadlock.
fn explore(capacity: usize, work: fn(&Filter, usize) -> usize, check: fn(usize)) {
    let scenario = move || {
        let filter = Arc::new(Filter::new(capacity));
        let threads = [0, 1, 2].map(|number| {
            let filter = filter.clone();
            thread::spawn(move || work(&filter, number))
        });
        filter.assert_conserved();
        check(threads.map(|thread| thread.join().unwrap()).iter().sum());
        filter.assert_conserved();
    };
    let config = shuttle::Config::default;
    shuttle::Runner::new(RandomScheduler::new_from_seed(1, 3000), config()).run(scenario);
    shuttle::Runner::new(PctScheduler::new_from_seed(1, 4, 3000), config()).run(scenario);
}

#[test]
fn exactly_the_capacity_is_accepted() {
    let work = |filter: &Filter, n| [n, 0, n].iter().filter(|&&shard| filter.insert(shard)).count();
    explore(7, work, |accepted| assert_eq!(accepted, 7));
}

/// Each thread holds one key at a time, so there is always room, though in other shards' quotas.
#[test]
fn no_insert_is_refused_while_there_is_room() {
    let work = |filter: &Filter, n: usize| {
        let shards = [n, (n + 1) % 3, 0].into_iter();
        shards.filter(|&shard| filter.insert(shard)).map(|shard| filter.remove(shard)).count()
    };
    explore(3, work, |accepted| assert_eq!(accepted, 9));
}

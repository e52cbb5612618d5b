//! How threads share a filter. [`Shared`](crate::shared::Shared) makes its calls through the two
//! traits here.
//!
//! | Module | Job |
//! |---|---|
//! | `room` | One capacity for all threads, with no counter that they all write |
//! | `locks` | Tables behind locks, and snapshots of them that no reader waits for |
//! | `split`, `tables` | Which of those a hash belongs to, and dividing and joining them |
//! | `shards` | A filter that is made of such tables |
//! | `lines` | The blocked layout, in atomic words that readers take no lock for |
//! | `partial` | Batches that may stop part of the way |

#[cfg(target_has_atomic = "64")]
mod lines;
mod locks;
mod partial;
mod room;
mod shards;
mod split;
mod tables;

#[cfg(target_has_atomic = "64")]
pub use lines::SharedLines;
pub use partial::{write_singly, write_stream};
pub use shards::Shards;
pub use split::cores;

use crate::batch::Batch;
use crate::contents::Encode;
use crate::file::Sink;
use crate::store::Input;
use crate::{Config, Contents, Layout, Result, Store};
use rsqf_kernel::arch::Token;

// `room`, `locks` and the protocol of `lines` take these from here, so that the tests can compile the
// same files over a model checker's.
use core::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Contents that threads can share.
pub trait Shareable: Contents<'static> {
    type Shared: Sharing<Contents = Self>;
}

impl<C: Encode<'static>> Shareable for C {
    type Shared = Shards<C>;
}

/// An entry of the plain filter that `S` stands for.
pub type Entry<S> = <<S as Sharing>::Contents as crate::contents::Encoding>::Item;

/// A change to the plain copy of a shared filter.
pub type Rewrite<'f, C> = &'f mut dyn FnMut(&mut Store<C>) -> Result<()>;

/// The data of any shared filter, as a whole. Each call sees or changes it at one moment.
pub trait Sharing: Sized {
    /// Those of the plain filter.
    type Contents: Contents<'static>;

    /// An empty filter.
    fn empty(config: Config) -> Result<Self>;

    /// A filter with the entries of `input`, for a machine with so many `cores`.
    fn new(config: Config, input: Input<'_, Entry<Self>>, cores: usize) -> Result<Self>;

    /// What the plain filter's would be, but for a capacity that has grown.
    fn config(&self) -> Config;

    /// The seed in that. This and the next take no lock.
    fn seed(&self) -> u64;

    fn fingerprint_bits(&self) -> u32;

    fn len(&self) -> usize;

    fn capacity(&self) -> usize;

    fn memory_bytes(&self) -> usize;

    fn validate(&self) -> Result<()>;

    fn empty_like(&self) -> Result<Self>;

    fn try_clone(&self) -> Result<Self>;

    fn to_plain(&self) -> Result<Store<Self::Contents>>;

    /// Sends the file of the plain filter to `sink`, without making that filter.
    fn write_file(&self, sink: &mut dyn Sink) -> Result<()>;

    /// Runs `change` on a plain copy, and becomes the result. Only writers wait while it runs.
    fn rewrite(&self, change: Rewrite<'_, Self::Contents>) -> Result<()>;

    fn set_rate(&self, rate: f64) -> Result<()>;

    fn reserve(&self, additional: usize) -> Result<()>;

    fn clear(&self);

    fn set_token(&self, token: Token) -> Result<()>;
}

/// The calls on keys of a shared membership filter.
pub trait SharedMembers: Sharing<Contents: Layout<'static>> {
    fn contains(&self, hash: u64) -> bool;

    fn count(&self, hash: u64) -> usize;

    fn insert(&self, hash: u64) -> Result<()>;

    /// Inserts the hash unless it is there, and says whether it did.
    fn insert_new(&self, hash: u64) -> Result<bool>;

    fn remove(&self, hash: u64) -> bool;

    /// Whether a batch of `len` keys is faster key by key.
    fn is_few(&self, len: usize) -> bool;

    #[track_caller]
    fn contains_batch(&self, batch: &dyn Batch<u64>, found: &mut [bool]);

    fn insert_batch(&self, batch: &dyn Batch<u64>) -> Result<()>;

    /// Inserts the hashes that are not there yet, and says how many. `new` is told which, unless it is
    /// empty. It must start all `false`.
    fn insert_new_batch(&self, batch: &dyn Batch<u64>, new: &mut [bool]) -> Result<usize>;

    /// Says how many it removed.
    fn remove_batch(&self, batch: &dyn Batch<u64>) -> usize;
}

/// Two cache lines, because CPUs fetch them in pairs.
#[repr(align(128))]
#[derive(Default)]
struct Alone<T>(T);

/// Lets another thread finish what this one has found undone `tries` times in a row.
#[cold]
fn wait(tries: &mut u32) {
    // It nearly always takes nanoseconds. If not, that thread has lost its core or has long work, and
    // yielding alone would not help one of a lower priority.
    match *tries {
        ..64 => core::hint::spin_loop(),
        64..128 => std::thread::yield_now(),
        _ => std::thread::sleep(core::time::Duration::from_micros(50)),
    }
    *tries = tries.saturating_add(1);
}

/// A number for this thread. Threads that start together have different low bits.
#[inline]
fn thread_number() -> usize {
    use core::{cell::Cell, sync::atomic::Ordering::Relaxed};
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    std::thread_local!(static NUMBER: Cell<usize> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        rsqf_kernel::rarely();
        NUMBER.set(NEXT.fetch_add(1, Relaxed));
    }
    NUMBER.get()
}

//! The filter that needs no capacity, and the calls that change it key by key.
//!
//! It is a list of plain tables under one seed: one for each fingerprint length, the longest first.

mod change;
mod files;
mod ladder;
mod merge;
mod reading;
mod whole;

use crate::{Error, Key};
use alloc::vec::Vec;
use change::Change;
use ladder::Ladder;
use rsqf_core::{Contents, Pause, Plane, Store, batch, copies, sizing};
use rsqf_kernel::Multiset;
use rsqf_kernel::arch::Token;

/// How many keys ahead a batch of removes asks for cache lines.
const AHEAD: usize = 16;

/// What an [`Rsqf`](crate::Rsqf) or its view holds. Its maximum is always its capacity.
type Table<'a> = Store<'a, Multiset<'a>>;

/// A filter with no capacity: its memory follows its keys, and its rate holds at every size.
///
/// It keeps a few [`Rsqf`](crate::Rsqf) tables, and a lookup asks each: one up to 65,536 keys, two up
/// to 4 million and three up to 270 million. It never loses a key as long as you remove only what you
/// inserted. If you know how many keys will come, an `Rsqf` is smaller and faster.
///
/// ```
/// let mut seen = rsqf::ScalableRsqf::new(0.01)?;
/// seen.try_extend(0..100_000)?;
/// assert!(seen.contains(99_999) && seen.false_positive_rate() < 0.01);
/// assert!(seen.remove(5));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct ScalableRsqf {
    settings: Settings,
    tables: Vec<Table<'static>>,
    /// The table that takes the next key, and its quota. That is 0 when it must be looked for again.
    open: (usize, usize),
}

/// A scalable filter read in place from borrowed bytes, at any alignment, as fast as an owned one.
///
/// ```
/// use rsqf::{ScalableRsqf, ScalableRsqfView};
///
/// let mut filter = ScalableRsqf::new(0.01)?;
/// filter.insert("a")?;
/// assert!(ScalableRsqfView::new(&filter.to_bytes())?.contains("a"));
/// # Ok::<(), rsqf::Error>(())
/// ```
pub struct ScalableRsqfView<'a> {
    settings: Settings,
    tables: List<'a>,
    /// The whole file, for a view that has not been checked yet.
    unverified: Option<Plane<'a>>,
}

/// A view's tables: those of another filter or view, or its own, over the bytes of a file.
enum List<'a> {
    Lent(&'a [Table<'a>]),
    Own(Vec<Table<'a>>),
}

#[derive(Clone, Copy)]
struct Settings {
    seed: u64,
    ladder: Ladder,
    token: Token,
}

/// The settings of a scalable filter, from [`ScalableRsqf::builder`]. They are checked when it is built.
#[derive(Clone, Copy)]
#[must_use]
pub struct ScalableBuilder {
    rate: f64,
    seed: u64,
}

impl ScalableBuilder {
    /// Hashes keys with `seed`, and not the fixed default. Only equal seeds merge.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// An empty filter. Fails as [`ScalableRsqf::new`] does.
    pub fn build(self) -> Result<ScalableRsqf, Error> {
        let (seed, ladder) = (self.seed, Ladder::new(self.rate)?);
        Ok(ScalableRsqf::of(Settings { seed, ladder, token: Token::fastest() }, Vec::new()))
    }
}

/// Leaves out the seed, which may be secret.
impl core::fmt::Debug for ScalableBuilder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("ScalableBuilder").field("rate", &self.rate).finish_non_exhaustive()
    }
}

impl ScalableRsqf {
    /// An empty filter whose false-positive rate stays below the one given, however many keys are
    /// inserted. It allocates nothing yet.
    ///
    /// It takes 2^40 keys, or at rates below 3 in 10^7 as many as 64-bit hashes allow: see
    /// [`Self::max_capacity`]. Fails if the rate is not between 2^-64 and 1. One above 25% gives 25%.
    pub fn new(false_positive_rate: f64) -> Result<ScalableRsqf, Error> {
        Self::builder(false_positive_rate).build()
    }

    /// [`Self::new`], with a choice of seed.
    pub fn builder(false_positive_rate: f64) -> ScalableBuilder {
        ScalableBuilder { rate: false_positive_rate, seed: sizing::DEFAULT_SEED }
    }

    fn of(settings: Settings, tables: Vec<Table<'static>>) -> Self {
        ScalableRsqf { settings, tables, open: (0, 0) }
    }

    /// Adds a copy of `key`, even if it seems to be there, so that [`Self::remove`] is safe.
    ///
    /// It takes constant time on average. Now and then one table grows by a quarter, in time linear in
    /// its keys. Fails if memory runs out, that table has 1,024 copies of the key, or the filter has
    /// reached [`Self::max_capacity`].
    #[inline]
    pub fn insert(&mut self, key: impl Key) -> Result<(), Error> {
        self.insert_hash(self.hash(key))
    }

    /// Adds `key` unless it seems to be there, and says whether it was new.
    ///
    /// Keys that share a fingerprint then share one copy, so removing one loses the other. Use
    /// [`Self::insert`] if you will remove. If the key is new, it fails as that does.
    #[inline]
    pub fn insert_if_absent(&mut self, key: impl Key) -> Result<bool, Error> {
        self.insert_hash_if_absent(self.hash(key))
    }

    /// Removes one copy of `key`, and says whether there was one.
    ///
    /// Removing a key that was not inserted can lose another that shares its fingerprint.
    #[inline]
    pub fn remove(&mut self, key: impl Key) -> bool {
        self.remove_hash(self.hash(key))
    }

    /// [`Self::insert`] for each key, with their cache misses overlapped. It adds all or none.
    ///
    /// To be able to undo it, it keeps 8 bytes a key until a table grows, and then the old table.
    pub fn insert_many<K: Key>(&mut self, keys: &[K]) -> Result<(), Error> {
        self.insert_all(keys, batch::hasher(self.seed()))
    }

    /// [`Self::insert_if_absent`] for each key, as [`Self::insert_many`] does it. It says how many
    /// were new. Keys may repeat any number of times.
    pub fn insert_many_if_absent<K: Key>(&mut self, keys: &[K]) -> Result<usize, Error> {
        self.insert_absent(keys, batch::hasher(self.seed()))
    }

    /// [`Self::insert_many`] for keys from an iterator, which it may leave partly used if it fails.
    pub fn try_extend<K: Key>(&mut self, keys: impl IntoIterator<Item = K>) -> Result<(), Error> {
        let seed = self.seed();
        let (mut next, mut hashes) =
            (batch::stream(keys, |key| Ok(key.hash_key(seed))), [0; batch::CHUNK]);
        Change::run(self, |change| {
            while let len @ 1.. = next(&mut hashes)? {
                change.add(&hashes[..len], 0, None)?;
            }
            Ok(())
        })
    }

    /// [`Self::remove`] for each key, with their cache misses overlapped. Says how many it removed.
    pub fn remove_many<K: Key>(&mut self, keys: &[K]) -> usize {
        let mut removed = 0;
        let Ok(()) = batch::in_chunks(keys, batch::hasher(self.seed()), |_, hashes| {
            removed += self.remove_hashes(hashes);
            Ok::<_, core::convert::Infallible>(())
        });
        removed
    }

    /// [`Self::insert`] for a key that is already hashed. All 64 bits must be well mixed.
    ///
    /// **Not for the [`hashes`](crate::Rsqf::hashes) of another filter**: their low bits are gone, so
    /// its keys would be lost. Use [`Self::merge_rsqf`].
    #[inline]
    pub fn insert_hash(&mut self, hash: u64) -> Result<(), Error> {
        self.insert_in_open(hash).or_else(|pause| self.insert_with_help(hash, pause))
    }

    #[inline]
    fn insert_in_open(&mut self, hash: u64) -> Result<(), Pause> {
        let (index, quota) = self.open;
        let table = self.tables.get_mut(index).ok_or(Pause::Limit)?;
        let limit = table.limit(quota);
        copies::insert(&mut table.contents, hash, limit)
    }

    #[inline(never)]
    fn insert_with_help(&mut self, hash: u64, mut pause: Pause) -> Result<(), Error> {
        // After a remove, it is often enough to find the open table again.
        if matches!(pause, Pause::Limit)
            && let Ok(rung) = self.open_rung()
            && let Ok(index) = self.position(rung.bits)
        {
            self.open = (index, rung.quota);
            match self.insert_in_open(hash) {
                Ok(()) => return Ok(()),
                Err(next) => pause = next,
            }
        }
        Change::run(self, |change| change.add(&[hash], 0, Some(pause)))
    }

    /// [`Self::insert_if_absent`] for a key that is already hashed.
    #[inline]
    pub fn insert_hash_if_absent(&mut self, hash: u64) -> Result<bool, Error> {
        if self.contains_hash(hash) { Ok(false) } else { self.insert_hash(hash).map(|()| true) }
    }

    /// [`Self::remove`] for a key that is already hashed.
    #[inline]
    pub fn remove_hash(&mut self, hash: u64) -> bool {
        self.open.1 = 0;
        // The longest match must go. If that was another key's, this key's own shorter fingerprint
        // begins that key's hash too, and stands for it from now on.
        self.tables.iter_mut().any(|table| table.contents.remove(hash))
    }

    /// [`Self::insert_many`] for keys that are already hashed. Heed the warning on [`Self::insert_hash`].
    pub fn insert_hashes(&mut self, hashes: &[u64]) -> Result<(), Error> {
        self.insert_all(hashes, |&hash| hash)
    }

    /// [`Self::insert_many_if_absent`] for keys that are already hashed.
    pub fn insert_hashes_if_absent(&mut self, hashes: &[u64]) -> Result<usize, Error> {
        self.insert_absent(hashes, |&hash| hash)
    }

    /// [`Self::remove_many`] for keys that are already hashed.
    pub fn remove_hashes(&mut self, hashes: &[u64]) -> usize {
        let remove = |&(i, &hash): &(usize, &u64)| {
            if let Some(&coming) = hashes.get(i + AHEAD) {
                self.tables.iter().for_each(|table| table.contents.prefetch(coming));
            }
            self.remove_hash(hash)
        };
        hashes.iter().enumerate().filter(remove).count()
    }

    fn insert_all<K>(&mut self, keys: &[K], hash: impl Fn(&K) -> u64) -> Result<(), Error> {
        Change::run(self, |change| {
            batch::in_chunks(keys, hash, |start, hashes| {
                change.add(hashes, keys.len() - start - hashes.len(), None)
            })
        })
    }

    fn insert_absent<K>(&mut self, keys: &[K], hash: impl Fn(&K) -> u64) -> Result<usize, Error> {
        let before = self.len();
        let (mut next, mut hashes) = (batch::without_recent(keys, hash), [0; batch::CHUNK]);
        Change::run(self, |change| {
            while let len @ 1.. = next(&mut hashes)? {
                change.add_absent(&mut hashes[..len])?;
            }
            Ok(())
        })?;
        Ok(self.len() - before)
    }

    /// Removes every key, and frees the tables.
    pub fn clear(&mut self) {
        *self = Self::of(self.settings, Vec::new());
    }
}

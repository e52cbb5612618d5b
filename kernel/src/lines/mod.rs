//! A multiset of fingerprints in which an operation nearly always touches one cache line.
//!
//! Each *line* has a range of the fingerprints, and keeps the smallest that it is given. The rest go
//! to the *spill*, an ordinary [`Multiset`]. So the spill has nothing for a line that is not full,
//! nor anything below a full line's last fingerprint. And the bytes follow from the contents.
//!
//! | Module | Job |
//! |---|---|
//! | `shape`, `sizes` | Where everything lies, and the sizes for a number of keys |
//! | `line`, `slots` | Finding, adding and taking a slot within one line |
//! | `lookup`, `change` | One lookup; and one insert or remove |
//! | `spill` | What those move between a line and the spill |
//! | `single` | The same calls, on lines that another crate keeps |
//! | `spots` | Where a stage of 64 hashes belongs, worked out in vectors |
//! | `batch_lookup`, `batch_change` | Batches, a stage at a time |
//! | `across` | The ranks of a stage's lookups, for back ends that count bits in vectors |
//! | `stream`, `validate` | From lines to their hashes in order and back, and checking them |
//! | `unwritten` | The bytes of lines that are never in memory |

mod across;
mod batch_change;
mod batch_lookup;
mod change;
mod line;
mod lookup;
mod shape;
mod single;
mod sizes;
mod slots;
mod spill;
mod spots;
mod stream;
mod unwritten;
mod validate;

pub use shape::{LINE_LEN, Layout, Shape, Spot};
pub use sizes::Sizes;
pub use spill::Spill;
pub use stream::{LineReader, LineWriter};

use crate::arch::{Bound, Line, Plane, Token, prefetch};
use crate::{Geometry, Multiset};
use lookup::Contains;

/// Lines and their spill, over owned or borrowed bytes.
pub struct Lines<'a> {
    /// As in [`Multiset`].
    contains: Bound<Contains>,
    plane: Plane<'a>,
    sizes: Sizes,
    len: usize,
    spill: Multiset<'a>,
    /// Whether the latest obstacle was a crowd in the spill.
    crowded: bool,
}

impl<'a> Lines<'a> {
    /// `len` fingerprints, in a `plane` that has the lines of `sizes`, and in `spill`.
    #[inline(always)]
    pub fn new(plane: Plane<'a>, sizes: Sizes, spill: Multiset<'a>, len: usize) -> Self {
        debug_assert!(plane.bytes().len() / LINE_LEN == sizes.layout.lines());
        let contains = Contains::bind(&sizes.layout, spill.table().token());
        Lines { contains, plane, sizes, len, spill, crowded: false }
    }

    /// The same fingerprints, in a copy or a borrow of the lines and the spill.
    pub fn with_parts<'b>(&self, plane: Plane<'b>, spill: Multiset<'b>) -> Lines<'b> {
        let Lines { contains, sizes, len, .. } = *self;
        Lines { contains, plane, sizes, len, spill, crowded: false }
    }

    /// The sizes.
    pub fn sizes(&self) -> &Sizes {
        &self.sizes
    }

    /// The bytes of the lines.
    pub fn plane(&self) -> &Plane<'a> {
        &self.plane
    }

    /// The lines and the spill, which it gives up.
    pub fn into_parts(self) -> (Plane<'a>, Multiset<'a>) {
        (self.plane, self.spill)
    }

    /// The spill.
    pub fn spill(&self) -> &Multiset<'a> {
        &self.spill
    }

    /// The number of copies, the spill's included.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// For [`tuned!`](crate::tuned), as is the next.
    #[inline(always)]
    fn geometry(&self) -> &Geometry {
        &self.sizes.layout.geometry
    }

    #[inline(always)]
    fn token(&self) -> Token {
        self.spill.table().token()
    }

    /// Changes the back end.
    pub fn set_token(&mut self, token: Token) {
        self.spill.set_token(token);
        self.contains = Contains::bind(&self.sizes.layout, token);
    }

    /// Removes every copy.
    pub fn clear(&mut self) {
        self.plane.bytes_mut().fill(0);
        self.spill.clear();
        (self.len, self.crowded) = (0, false);
    }

    #[inline(always)]
    fn lines(&self) -> &[Line] {
        self.plane.bytes().as_chunks().0
    }

    /// Starts loading the lines of the first stage.
    #[inline(always)]
    fn prefetch_first(&self, hashes: &[u64]) {
        hashes.iter().take(spots::STAGE).for_each(|&hash| self.prefetch(hash));
    }

    /// Starts loading the line a stage after hash number `i`, in a batch that has no stages.
    #[inline(always)]
    fn prefetch_ahead(&self, hashes: &[u64], i: usize) {
        if let Some(&hash) = hashes.get(i + spots::STAGE) {
            self.prefetch(hash);
        }
    }

    /// Starts loading the line of `hash`.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.plane.bytes(), self.sizes.layout.line(hash) * LINE_LEN);
    }
}

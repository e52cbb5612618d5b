//! What any filter is made of. [`Filter`](crate::Filter) gives it files, views and the usual traits.

use crate::file::{Body, Header, Sink};
use crate::{Config, Format, Result};
use core::fmt::DebugStruct;
use rsqf_kernel::arch::{Reuse, Token};

/// The data of a filter, over bytes that live for `'a`.
///
/// Until it passes [`Self::validate`] the bytes may hold anything, and no read may panic or hang.
pub trait Parts<'a>: Sized {
    /// The same data, over bytes that live for `'b`.
    type At<'b>: Parts<'b> + 'b;

    /// The kind of file, unless the filter's [`Kind`](crate::filter::Kind) names another.
    const FORMAT: &'static Format;

    /// The data in a file. It checks only sizes.
    fn load(header: &Header, body: &mut Body<'_, 'a>) -> Result<Self>;

    /// Sends the file to `sink`.
    fn write(&self, sink: &mut dyn Sink) -> Result<()>;

    /// Checks every invariant.
    fn validate(&self) -> Result<()>;

    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Self::At<'b>>;

    /// The same data, borrowed in constant time.
    fn lend(&self) -> Self::At<'_>;

    /// Whether both hold the same.
    fn equals(&self, other: &Self::At<'_>) -> bool;

    fn memory_bytes(&self) -> usize;

    fn token(&self) -> Token;

    fn set_token(&mut self, token: Token) -> Result<()>;

    /// Adds its sizes to what `Debug` shows. The seed stays out, since it may be a secret.
    fn describe(&self, fields: &mut DebugStruct<'_, '_>);

    /// Whether it has one copy of each fingerprint, however many keys share that.
    fn is_set(&self) -> bool {
        false
    }

    /// Drops every repeated copy. Only the parts of a membership filter are asked to.
    fn make_set(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Parts that keep fingerprints, at a rate that they promise.
pub trait Fingerprinted {
    /// The seed and the promise are here.
    fn config(&self) -> &Config;

    /// The number of entries.
    fn len(&self) -> usize;

    /// The highest false-positive rate that they can give.
    fn rate(&self) -> f64;

    fn set_rate(&mut self, rate: f64) -> Result<()>;

    /// Starts loading what a lookup of `hash` will read.
    fn prefetch(&self, hash: u64);
}

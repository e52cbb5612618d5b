//! The three ways in which one filter's parts become another's: lent, copied or shared.

use crate::Error;
use crate::prefix::Counts;
use crate::short::Copies;
use rsqf_core::Plane;

/// From a part over bytes that live for `'a`, borrowed for `'s`, to one that lives for `'b`.
pub trait Keep<'s, 'a, 'b>: Copy {
    fn plane(self, plane: &'s Plane<'a>) -> Result<Plane<'b>, Error>;

    fn counts(self, counts: &'s Counts<'a>) -> Result<Counts<'b>, Error>;

    fn copies(self, copies: &'s Copies<'a>) -> Result<Copies<'b>, Error>;
}

/// Borrows the bytes. It never fails.
#[derive(Clone, Copy)]
pub struct Lend;

impl<'s, 'a> Keep<'s, 'a, 's> for Lend {
    fn plane(self, plane: &'s Plane<'a>) -> Result<Plane<'s>, Error> {
        Ok(Plane::borrowed(plane.bytes()))
    }

    fn counts(self, counts: &'s Counts<'a>) -> Result<Counts<'s>, Error> {
        Ok(Counts::Viewed(counts.as_view()))
    }

    fn copies(self, copies: &'s Copies<'a>) -> Result<Copies<'s>, Error> {
        Ok(copies.as_borrowed())
    }
}

/// Copies the bytes.
#[derive(Clone, Copy)]
pub struct Own;

impl<'s, 'a> Keep<'s, 'a, 'static> for Own {
    fn plane(self, plane: &'s Plane<'a>) -> Result<Plane<'static>, Error> {
        owned(plane.bytes())
    }

    fn counts(self, counts: &'s Counts<'a>) -> Result<Counts<'static>, Error> {
        counts.as_view().to_cqf().map(Counts::Owned)
    }

    fn copies(self, copies: &'s Copies<'a>) -> Result<Copies<'static>, Error> {
        copies.to_owned()
    }
}

/// Copies bytes that are owned, and shares any others.
#[derive(Clone, Copy)]
pub struct Share;

impl<'s, 'a> Keep<'s, 'a, 'a> for Share {
    fn plane(self, plane: &'s Plane<'a>) -> Result<Plane<'a>, Error> {
        plane.share().map_or_else(|| owned(plane.bytes()), Ok)
    }

    fn counts(self, counts: &'s Counts<'a>) -> Result<Counts<'a>, Error> {
        match counts {
            Counts::Owned(counts) => counts.try_clone().map(Counts::Owned),
            Counts::Viewed(view) => Ok(Counts::Viewed(view.clone())),
        }
    }

    fn copies(self, copies: &'s Copies<'a>) -> Result<Copies<'a>, Error> {
        copies.try_clone()
    }
}

/// A copy of `bytes` that takes no more than they do.
pub fn owned(bytes: &[u8]) -> Result<Plane<'static>, Error> {
    Ok(Plane::new(bytes, bytes.len() as u64)?)
}

//! What all four classes have in common: bytes, copies and equality.

use crate::errors::raise;
use memmap2::Mmap;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use std::io::{self, Read, Write};

/// The contents of a class.
pub trait Stored: Sized + Send + Sync {
    fn is_empty(&self) -> bool;
    fn memory_bytes(&self) -> usize;
    fn stored_len(&self) -> usize;
    fn write_to(&self, writer: &mut dyn Write) -> io::Result<()>;
    /// The copy is in memory, even if this is not.
    fn try_copy(&self) -> PyResult<Self>;
    fn equals(&self, other: &Self) -> bool;
    fn check_writable(&self) -> PyResult<()>;
}

/// A filter in memory, or its view of a mapped file.
pub enum Held<O, V> {
    Owned(O),
    Mapped(V),
}

#[cold]
pub fn read_only() -> PyErr {
    PyTypeError::new_err("a filter loaded with mmap=True is read-only; change its copy()")
}

impl<O, V> Held<O, V> {
    #[inline]
    pub fn owned(&mut self) -> PyResult<&mut O> {
        match self {
            Held::Owned(owned) => Ok(owned),
            Held::Mapped(_) => Err(read_only()),
        }
    }
}

/// Runs a call that a filter and its view both have.
macro_rules! held {
    ($held:expr, $filter:ident => $call:expr) => {
        match $held {
            $crate::stored::Held::Owned($filter) => $call,
            $crate::stored::Held::Mapped($filter) => $call,
        }
    };
}

/// Where the bytes of one filter are.
pub enum Input<'a> {
    Bytes(&'a [u8]),
    Stream(&'a mut dyn Read),
    Mapping(Mmap),
}

/// One of the crates' kinds of file.
pub trait Open: Sized {
    fn open(input: Input<'_>) -> io::Result<Self>;
}

macro_rules! kinds {
    ($($name:ident: $owned:ty, $view:ty, $to_owned:ident;)*) => {$(
        pub type $name = Held<$owned, $view>;

        impl Open for $name {
            fn open(input: Input<'_>) -> io::Result<Self> {
                Ok(match input {
                    Input::Bytes(bytes) => Held::Owned(<$owned>::from_bytes(bytes)?),
                    Input::Stream(reader) => Held::Owned(<$owned>::read_from(reader)?),
                    Input::Mapping(mapping) => Held::Mapped(<$view>::from_owner(mapping)?),
                })
            }
        }

        impl Stored for $name {
            fn is_empty(&self) -> bool {
                held!(self, filter => filter.is_empty())
            }

            fn memory_bytes(&self) -> usize {
                held!(self, filter => filter.memory_bytes())
            }

            fn stored_len(&self) -> usize {
                held!(self, filter => filter.stored_len())
            }

            fn write_to(&self, writer: &mut dyn Write) -> io::Result<()> {
                held!(self, filter => filter.write_to(writer))
            }

            fn try_copy(&self) -> PyResult<Self> {
                let copy = match self {
                    Held::Owned(owned) => owned.try_clone(),
                    Held::Mapped(view) => view.$to_owned(),
                };
                copy.map(Held::Owned).map_err(raise)
            }

            fn equals(&self, other: &Self) -> bool {
                held!(self, filter => filter.as_view()) == held!(other, filter => filter.as_view())
            }

            fn check_writable(&self) -> PyResult<()> {
                if matches!(self, Held::Owned(_)) { Ok(()) } else { Err(read_only()) }
            }
        }
    )*};
}

kinds! {
    Blocked: rsqf::BlockedRsqf, rsqf::BlockedRsqfView<'static>, to_blocked_rsqf;
    BlockedSet: rsqf::BlockedRsqfSet, rsqf::BlockedRsqfView<'static>, to_set;
    Compact: rsqf::Rsqf, rsqf::RsqfView<'static>, to_rsqf;
    CompactSet: rsqf::RsqfSet, rsqf::RsqfView<'static>, to_set;
    GrowingSet: rsqf::ScalableRsqfSet, rsqf::ScalableRsqfView<'static>, to_set;
    Growing: rsqf::ScalableRsqf, rsqf::ScalableRsqfView<'static>, to_scalable;
    Counts: cqf::Cqf, cqf::CqfView<'static>, to_cqf;
    Pairs: rsqf::RsqfMap, rsqf::RsqfMapView<'static>, to_map;
    Numbers: rsqf_range::RangeFilter, rsqf_range::RangeFilterView<'static>, to_range_filter;
    Strings: rsqf_range::BytesRangeFilter, rsqf_range::BytesRangeFilterView<'static>, to_bytes_range_filter;
}

/// The contents of a class that stands for two of those.
pub enum Either<A, B> {
    Left(A),
    Right(B),
}

/// Runs a call that both sides of an [`Either`] have.
macro_rules! either {
    ($either:expr, $side:ident => $call:expr) => {
        match $either {
            $crate::stored::Either::Left($side) => $call,
            $crate::stored::Either::Right($side) => $call,
        }
    };
}

impl<A: Stored, B: Stored> Stored for Either<A, B> {
    fn is_empty(&self) -> bool {
        either!(self, side => side.is_empty())
    }

    fn memory_bytes(&self) -> usize {
        either!(self, side => side.memory_bytes())
    }

    fn stored_len(&self) -> usize {
        either!(self, side => side.stored_len())
    }

    fn write_to(&self, writer: &mut dyn Write) -> io::Result<()> {
        either!(self, side => side.write_to(writer))
    }

    fn try_copy(&self) -> PyResult<Self> {
        match self {
            Either::Left(side) => side.try_copy().map(Either::Left),
            Either::Right(side) => side.try_copy().map(Either::Right),
        }
    }

    fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Either::Left(a), Either::Left(b)) => a.equals(b),
            (Either::Right(a), Either::Right(b)) => a.equals(b),
            _ => false,
        }
    }

    fn check_writable(&self) -> PyResult<()> {
        either!(self, side => side.check_writable())
    }
}

/// The methods of a class with a field `shared` and a method `of`. `$removable` is what its pickle passes
/// to `from_bytes`. A class that gives that has its own comparisons too.
macro_rules! stored_methods {
    ($class:ident) => {
        stored_methods!($class, |_| false);

        #[pymethods]
        impl $class {
            fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
                $crate::lock::Lock::read_all(py, &[&self.shared, &other.shared], |both| {
                    Ok($crate::stored::Stored::equals(&both[0].table, &both[1].table))
                })
            }
        }
    };
    ($class:ident, $removable:expr) => {
        #[pymethods]
        impl $class {
            /// Write the filter to a file, which `rsqf.load` and the Rust crates read.
            ///
            /// A file that is already there is replaced only once the new one is whole and synced.
            fn save(&self, py: Python<'_>, path: std::path::PathBuf) -> PyResult<()> {
                let write = |noted: &_| $crate::files::save(noted, &path);
                let saved = self.shared.long(py, |call| call.read(write))?;
                saved.map_err(|error| $crate::files::failed(py, error, &path))
            }

            /// Return the bytes that `save` writes, for `rsqf.from_bytes`.
            fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyBytes>> {
                $crate::files::to_bytes(py, &self.shared)
            }

            /// Return an independent copy, in memory.
            fn copy(&self, py: Python<'_>) -> PyResult<Self> {
                self.shared
                    .long(py, |call| call.read($crate::shared::Noted::try_copy)?)
                    .map(Self::of)
            }

            /// The memory that the table takes. A mapped file does not count.
            #[getter]
            fn nbytes(&self, py: Python<'_>) -> PyResult<usize> {
                self.shared.get(py, $crate::stored::Stored::memory_bytes)
            }

            fn __sizeof__(&self, py: Python<'_>) -> PyResult<usize> {
                Ok(size_of::<Self>() + self.nbytes(py)?)
            }

            fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
                self.copy(py)
            }

            #[pyo3(signature = (memo, /))]
            fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
                self.copy(memo.py())
            }

            fn __reduce__<'py>(
                &self,
                py: Python<'py>,
            ) -> PyResult<Bound<'py, pyo3::types::PyTuple>> {
                let (open, removable): (_, fn(&Self) -> bool) =
                    (py.import("rsqf")?.getattr("from_bytes")?, $removable);
                (open, (self.to_bytes(py)?, removable(self))).into_pyobject(py)
            }
        }
    };
}

/// The sum of `$all`, which are counters or maps. It promises `$rate`, or else the highest of theirs.
macro_rules! sum {
    ($all:expr, $rate:expr) => {{
        let views: Vec<_> = $all.iter().map(|one| held!(one, filter => filter.as_view())).collect();
        let largest = views.iter().max_by_key(|one| one.max_capacity()).unwrap_or(&views[0]);
        let highest = views.iter().map(|one| one.promised_rate()).fold(0.0, f64::max);
        let mut sum = largest.empty_like().map_err(raise)?;
        if $rate.is_some() || highest > sum.promised_rate() {
            sum.set_rate($rate.unwrap_or(highest)).map_err(raise)?;
        }
        sum.merge_all(&views).map(|()| Held::Owned(sum)).map_err(raise)
    }};
}

pub(crate) use {either, held, stored_methods, sum};

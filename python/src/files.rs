//! Files and bytes, in the crates' format.

use crate::counter::Counter;
use crate::errors::raise;
use crate::filter::Filter;
use crate::map::Map;
use crate::range::RangeFilter;
use crate::shared::Shared;
use crate::stored::{Either, Input, Open, Stored};
use memmap2::Mmap;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView};
use rsqf::Error;
use rsqf_core::{Format, file};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

#[derive(IntoPyObject)]
#[allow(clippy::large_enum_variant, reason = "it only passes into a Python object")]
pub enum Loaded {
    Filter(Filter),
    Counter(Counter),
    Map(Map),
    RangeFilter(RangeFilter),
}

/// The table of a `Filter`, which is a set or is removable as its types say.
fn table<F: Open, G: Open>(input: Input<'_>, is_fixed: bool) -> io::Result<Either<F, G>> {
    if is_fixed { F::open(input).map(Either::Left) } else { G::open(input).map(Either::Right) }
}

/// Whether the `Filter` whose file starts with `head` is removable. The caller may have `claimed` that.
fn is_removable(head: &[u8], claimed: Option<bool>) -> io::Result<bool> {
    let message = match (file::holds_set(head), claimed) {
        (None, claimed) => return Ok(claimed.unwrap_or(false)),
        (Some(true), Some(true)) => {
            "the filter was not saved as removable, and removing from it could lose keys; leave \
             out removable="
        }
        (Some(false), Some(false)) => "the filter was saved as removable; leave out removable=",
        (Some(is_set), _) => return Ok(!is_set),
    };
    Err(io::Error::new(ErrorKind::InvalidInput, message))
}

/// `head` is the start of `input`.
fn open(head: &[u8], input: Input<'_>, removable: Option<bool>) -> io::Result<Loaded> {
    let kind = file::format_of(head)?;
    // One type may have several kinds of file.
    let is = |other: &Format| kind.name == other.name;
    Ok(if is(Format::COMPACT) || is(Format::SCALABLE) {
        Loaded::Filter(Filter::of(match is_removable(head, removable)? {
            false => Either::Left(table(input, is(Format::COMPACT))?),
            true => Either::Right(table(input, is(Format::COMPACT))?),
        }))
    } else if is(Format::COUNTING) {
        Loaded::Counter(Counter::of(Open::open(input)?))
    } else if is(Format::MAP) {
        Loaded::Map(Map::of(Open::open(input)?))
    } else if is(Format::RANGE) {
        Loaded::RangeFilter(RangeFilter::of(Either::Left(Open::open(input)?)))
    } else if is(Format::BYTES_RANGE) {
        Loaded::RangeFilter(RangeFilter::of(Either::Right(Open::open(input)?)))
    } else {
        let name = kind.name;
        let message = format!("Python has no class for the file's kind, {name}; open it in Rust");
        return Err(io::Error::new(ErrorKind::InvalidData, message));
    })
}

/// Read a file that `save` or the Rust crates wrote, and return the class that it holds.
///
/// All of it is checked: a damaged file is a ValueError.
///
/// With `mmap`, the filter is read-only and stays in the file, so processes share its memory.
/// The file must not be changed in place meanwhile. `save` never does that.
///
/// A file says whether its Filter is `removable`, unless rsqf 0.1 wrote it. For such a file, pass
/// True if the filter was.
#[pyfunction]
#[pyo3(signature = (path, mmap=false, removable=None))]
pub fn load(
    py: Python<'_>,
    path: PathBuf,
    mmap: bool,
    removable: Option<bool>,
) -> PyResult<Loaded> {
    let read = || {
        let (file, mut head) = (File::open(&path)?, Vec::new());
        (&file).take(file::COMMON_LEN as u64).read_to_end(&mut head)?;
        file::format_of(&head)?;
        if mmap {
            // SAFETY: the docstring asks the caller to leave the file as it is.
            return open(&head, Input::Mapping(unsafe { Mmap::map(&file) }?), removable);
        }
        let loaded = open(&head, Input::Stream(&mut head.chain(&file)), removable)?;
        match io::copy(&mut (&file).take(1), &mut io::sink())? {
            0 => Ok(loaded),
            _ => Err(io::Error::new(
                ErrorKind::InvalidData,
                "trailing bytes: the file goes on after the filter; restore or rebuild it",
            )),
        }
    };
    py.detach(read).map_err(|error| failed(py, error, &path))
}

/// As `load`, for the bytes from `to_bytes`. They are copied.
#[pyfunction]
#[pyo3(signature = (data, removable=None))]
pub fn from_bytes(data: &Bound<'_, PyAny>, removable: Option<bool>) -> PyResult<Loaded> {
    // Any other buffer could change while it is checked.
    let frozen = match data.cast::<PyBytes>() {
        Ok(bytes) => bytes.clone(),
        Err(_) => PyMemoryView::from(data)?.call_method0("tobytes")?.cast_into()?,
    };
    let bytes = frozen.as_bytes();
    data.py().detach(|| open(bytes, Input::Bytes(bytes), removable)).map_err(refused)
}

pub fn to_bytes<'py, T: Stored>(
    py: Python<'py>,
    shared: &Shared<T>,
) -> PyResult<Bound<'py, PyBytes>> {
    // Python's allocator may run Python's code, so the lock is not held meanwhile.
    loop {
        let (len, mut written) = (shared.read(py, T::stored_len), false);
        let bytes = PyBytes::new_with(py, len, |mut buffer| {
            shared.read_long(py, |contents| {
                written = contents.stored_len() == len;
                if written { contents.write_to(&mut buffer).map_err(refused) } else { Ok(()) }
            })
        })?;
        if written {
            return Ok(bytes);
        }
    }
}

pub fn save(contents: &impl Stored, path: &Path) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device is written to, never replaced.
        return contents.write_to(&mut File::create(path)?);
    }
    // A symbolic link stays, and the file that it names is replaced.
    let path = if old.is_some() { fs::canonicalize(path) } else { std::path::absolute(path) }?;
    let folder = path.parent().unwrap_or(&path);
    // Made like any new file, so that the umask gives it its mode.
    let mut new =
        tempfile::Builder::new().prefix(".rsqf-").make_in(folder, |new| File::create_new(new))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    contents.write_to(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    Ok(())
}

/// An error that is about the bytes.
fn refused(error: io::Error) -> PyErr {
    match error.downcast::<Error>() {
        Ok(error) => raise(error),
        Err(other) => PyValueError::new_err(other.to_string()),
    }
}

/// An `OSError` as `open` would raise it, unless the bytes are at fault.
pub fn failed(py: Python<'_>, error: io::Error, path: &Path) -> PyErr {
    let Some(code) = error.raw_os_error() else {
        let refusal = refused(error);
        let message = format!("{}: {}", path.display(), refusal.value(py));
        return PyErr::from_type(refusal.get_type(py), message);
    };
    let (text, path) = (error.to_string(), path.as_os_str().to_owned());
    let text = text.trim_end_matches(&format!(" (os error {code})")).to_owned();
    // Windows's own code comes fourth, and Python works out the errno from it.
    PyOSError::new_err((code, text, path, cfg!(windows).then_some(code)))
}

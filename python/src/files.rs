//! Files and bytes, in the crates' format.

use crate::counter::Counter;
use crate::errors::raise;
use crate::filter::{Filter, Layouts};
use crate::header::{self, Header};
use crate::map::Map;
use crate::range::RangeFilter;
use crate::shared::{Noted, Shared};
use crate::stored::{Either, Input, Open, Stored};
use memmap2::Mmap;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView};
use rsqf::Error;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

#[derive(IntoPyObject)]
#[allow(clippy::large_enum_variant, reason = "it only passes into a Python object")]
pub enum Loaded {
    Filter(Filter),
    Counter(Counter),
    Map(Map),
    RangeFilter(RangeFilter),
}

/// The table of a `Filter`, which is a set or is removable as its types say. The kinds are the format's.
fn table<B: Open, C: Open, S: Open>(
    input: Input<'_>,
    kind: Option<u8>,
) -> io::Result<Layouts<B, C, S>> {
    Ok(match kind {
        Some(7) => Either::Left(Either::Left(B::open(input)?)),
        Some(9) => Either::Right(S::open(input)?),
        _ => Either::Left(Either::Right(C::open(input)?)),
    })
}

/// Whether the `Filter` with this `header` is removable. The caller may have `claimed` that.
fn is_removable(header: &Header<'_>, claimed: Option<bool>) -> io::Result<bool> {
    let message = match (header.is_set(), claimed) {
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
    fn noted<T: Stored>(table: T, header: &Header<'_>) -> Noted<T> {
        let noted = Noted { table, kinds: header.kinds() };
        Noted { kinds: noted.kinds(), ..noted }
    }
    let header = &Header(head);
    Ok(match header.kind() {
        Some(2) => Loaded::Counter(Counter::of(noted(Open::open(input)?, header))),
        Some(8) => Loaded::Map(Map::of(noted(Open::open(input)?, header))),
        Some(4) => {
            Loaded::RangeFilter(RangeFilter::of(noted(Either::Left(Open::open(input)?), header)))
        }
        Some(5 | 11) => {
            Loaded::RangeFilter(RangeFilter::of(noted(Either::Right(Open::open(input)?), header)))
        }
        // Whatever is no filter at all comes here too, for the crates to say so.
        kind => Loaded::Filter(Filter::of(noted(
            match is_removable(header, removable)? {
                false => Either::Left(table(input, kind)?),
                true => Either::Right(table(input, kind)?),
            },
            header,
        ))),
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
        (&file).take(header::LONGEST as u64).read_to_end(&mut head)?;
        // An empty file cannot be mapped, and is refused below.
        if mmap && !head.is_empty() {
            // SAFETY: the docstring asks the caller to leave the file as it is.
            return open(&head, Input::Mapping(unsafe { Mmap::map(&file) }?), removable);
        }
        let mut stream = head.as_slice().chain(&file);
        let loaded = open(&head, Input::Stream(&mut stream), removable)?;
        match io::copy(&mut stream.take(1), &mut io::sink())? {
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
        let (len, mut written) = (shared.get(py, T::stored_len)?, false);
        let bytes = PyBytes::new_with(py, len, |mut buffer| {
            let fill = |noted: &Noted<T>| {
                written = noted.table.stored_len() == len;
                if written { write(noted, &mut buffer).map_err(refused) } else { Ok(()) }
            };
            shared.long(py, |call| call.read(fill)?)
        })?;
        if written {
            return Ok(bytes);
        }
    }
}

fn write(noted: &Noted<impl Stored>, output: &mut dyn Write) -> io::Result<()> {
    let Noted { table, kinds } = noted;
    header::write_noted(output, (*kinds, table.stored_len()), |file| table.write_to(file))
}

/// The file that `path` names through any symbolic links. It need not exist yet.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    // This fails on a loop of links, so the one below ends.
    fs::exists(&path)?;
    while let Ok(target) = fs::read_link(&path) {
        path = path.with_file_name(target);
    }
    Ok(path)
}

pub fn save(noted: &Noted<impl Stored>, path: &Path) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device is written to, never replaced.
        return write(noted, &mut File::create(path)?);
    }
    // A symbolic link stays, and the file that it names is replaced.
    let path = resolved(path)?;
    let folder = path.parent().unwrap_or(&path);
    // Made like any new file, so that the umask gives it its mode.
    let mut new =
        tempfile::Builder::new().prefix(".rsqf-").make_in(folder, |new| File::create_new(new))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    write(noted, new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    Ok(())
}

/// An error that is about the bytes.
fn refused(error: io::Error) -> PyErr {
    match error.downcast::<Error>() {
        Ok(Error::WrongKind { found, .. }) => PyValueError::new_err(format!(
            "Python has no class for the file's kind, {found}; open it in Rust"
        )),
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

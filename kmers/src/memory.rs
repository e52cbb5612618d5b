//! Running out of memory as an error, and not an abort.

use rsqf_kernel::{OutOfMemory, try_reserve};

/// More than all the small allocations that cannot fail gently: buffers, messages and the like.
pub const HEADROOM: usize = 4 << 20;

/// What to [`require`] before starting a thread. Its stacks come straight from the system, and glibc
/// gives back at once only what is over 32 MiB.
pub const THREAD: usize = 33 << 20;

/// Fails unless so many bytes could be had now. It touches none of them.
pub fn require(bytes: usize) -> Result<(), cqf::Error> {
    let probe = vec_for::<u8>(bytes)?;
    std::hint::black_box(&probe);
    Ok(())
}

/// An empty vector with room for `len` items.
pub fn vec_for<T>(len: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    try_reserve(&mut items, len)?;
    Ok(items)
}

/// Makes `items` at least `len` long.
pub fn lengthen<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<(), OutOfMemory> {
    if let Some(more) = len.checked_sub(items.len()) {
        try_reserve(items, more)?;
        items.resize(len, T::default());
    }
    Ok(())
}

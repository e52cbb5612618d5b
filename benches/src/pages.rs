//! Huge pages for every filter. rsqf asks for them itself, and the peers take what `malloc` gives.

use rsqf_arch::Plane;
use std::hint::black_box;
use std::{fs, io};

/// Starts this program again, with glibc told to ask for huge pages under all that it allocates.
/// If the user has set `GLIBC_TUNABLES`, even to nothing, that stands.
pub fn restart_on_huge_pages() -> io::Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::{env, os::unix::process::CommandExt, process::Command};
        const TUNABLES: &str = "GLIBC_TUNABLES";
        if env::var_os(TUNABLES).is_none() {
            let mut again = Command::new(env::current_exe()?);
            let again = again.args(env::args_os().skip(1));
            return Err(again.env(TUNABLES, "glibc.malloc.hugetlb=1").exec());
        }
    }
    Ok(())
}

/// The bytes of this process that lie on huge pages, if the system says.
fn huge_bytes() -> Option<usize> {
    let maps = fs::read_to_string("/proc/self/smaps_rollup").ok()?;
    let line = maps.lines().find_map(|line| line.strip_prefix("AnonHugePages:"))?;
    Some(1024 * line.split_whitespace().next()?.parse::<usize>().ok()?)
}

/// A sentence on which pages are in force, from a trial of each way to allocate.
pub fn in_force() -> String {
    const TRIAL: usize = 128 << 20;
    fn share<T>(allocate: impl FnOnce() -> T) -> Option<usize> {
        let before = huge_bytes()?;
        let _table = black_box(allocate());
        Some(100 * huge_bytes()?.saturating_sub(before) / TRIAL)
    }
    let ours = share(|| Plane::new(&[], TRIAL as u64).unwrap());
    match ours.zip(share(|| vec![1u8; TRIAL])) {
        Some((ours, theirs)) => {
            format!(
                "Huge pages hold {ours}% of a large table of rsqf's, and {theirs}% of a peer's."
            )
        }
        None => "This system does not say whether tables get huge pages.".into(),
    }
}

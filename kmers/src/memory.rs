//! How much memory a command may take, and running out of it as an error, not an abort.

use anyhow::{Result, anyhow, ensure};
use std::fs::read_to_string;
use std::path::Path;

pub const MIB: usize = 1 << 20;

/// More than all the small allocations that cannot fail gently: buffers, messages and the like.
pub const HEADROOM: usize = 4 * MIB;

/// What to [`require`] before starting a thread. Its stacks come straight from the system, and glibc
/// gives back at once only what is over 32 MiB.
pub const THREAD: usize = 33 * MIB;

/// The program itself, and its buffers for input and output.
const BASE: usize = 16 * MIB;

/// Leaves room for one thread's work.
const LEAST: usize = 64 * MIB;

#[derive(clap::Args, Clone, Copy)]
pub struct Limit {
    /// The most memory to take, such as 512M or 8G [default: three quarters of what is free]
    #[arg(short, long, value_name = "SIZE", value_parser = parse)]
    memory: Option<usize>,
}

fn parse(text: &str) -> Result<usize> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text)?;
    ensure!(bytes >= LEAST as u64, "it must be at least 64M; M is for MiB, and G for GiB");
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

/// What is left of the limit.
pub struct Budget {
    limit: usize,
    /// A limit that the user did not choose only decides when to spill, and refuses nothing.
    is_given: bool,
    claimed: usize,
}

impl Budget {
    pub fn new(Limit { memory }: Limit) -> Budget {
        let limit = memory.unwrap_or_else(|| default_limit().max(LEAST));
        Budget { limit, is_given: memory.is_some(), claimed: BASE }
    }

    pub fn left(&self) -> usize {
        self.limit.saturating_sub(self.claimed)
    }

    /// Whether something that cannot go to disk may take so many more bytes.
    pub fn allows(&self, bytes: usize) -> bool {
        bytes <= self.left() || !self.is_given
    }

    /// The error that says `what`, and then the limit that would allow so many more bytes.
    pub fn refusal(&self, bytes: usize, what: &str) -> anyhow::Error {
        anyhow!("{what} --memory {}M", self.claimed.saturating_add(bytes).div_ceil(MIB))
    }

    /// Sets aside bytes that it allows.
    pub fn claim(&mut self, bytes: usize) {
        self.claimed = self.claimed.saturating_add(bytes);
    }
}

fn default_limit() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let of_group = group_limit(&groups, Path::new("/sys/fs/cgroup")).unwrap_or(u64::MAX);
    // Threads and mapped files take addresses too, and a 32-bit process has few.
    let limit = (system.available_memory().min(of_group) / 4 * 3).min(address_limit() / 3);
    limit.min(usize::MAX as u64 / 4) as usize
}

/// The least limit of the process's control groups and those above them. A job on a cluster has a group of
/// its own, and `sysinfo` reads only the topmost.
fn group_limit(groups: &str, root: &Path) -> Option<u64> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
        let name = match controllers {
            "" => "memory.max",
            "memory" => "memory.limit_in_bytes",
            _ => return None,
        };
        let read = |group| read_to_string(root.join(controllers).join(group).join(name));
        Path::new(path).ancestors().filter_map(|group| read(group).ok()?.trim().parse().ok()).min()
    });
    limits.min()
}

/// The limit that `ulimit -v` or `ulimit -d` has set.
fn address_limit() -> u64 {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        limits.into_iter().flatten().min().unwrap_or(u64::MAX)
    }
    #[cfg(not(target_os = "linux"))]
    u64::MAX
}

/// The error for memory that the system has refused.
#[cold]
pub fn refused() -> anyhow::Error {
    anyhow!("the system refused more memory; allow more, or lower any --memory or --threads")
}

/// Fails unless so many bytes could be had now. It touches none of them.
pub fn require(bytes: usize) -> Result<()> {
    let probe = vec_for::<u8>(bytes)?;
    std::hint::black_box(&probe);
    Ok(())
}

/// Makes room for `more` items.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| refused())
}

/// An empty vector with room for `len` items.
pub fn vec_for<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len).map(|()| items)
}

/// Makes `items` at least `len` long.
pub fn lengthen<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    if let Some(more) = len.checked_sub(items.len()) {
        reserve(items, more)?;
        items.resize(len, T::default());
    }
    Ok(())
}

#[test]
fn the_least_limit_of_any_group_above_counts() {
    let root = tempfile::tempdir().unwrap();
    for (file, limit) in [
        ("jobs/memory.max", "9000\n"),
        ("jobs/7/memory.max", "5000\n"),
        ("jobs/7/step/memory.max", "max\n"),
        ("memory/memory.limit_in_bytes", "3000\n"),
    ] {
        let path = root.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, limit).unwrap();
    }
    assert_eq!(group_limit("0::/jobs/7/step\n", root.path()), Some(5000));
    // In a container, the path may name groups that are not mounted.
    assert_eq!(group_limit("4:cpu:/jobs\n3:memory:/docker/a\n0::/\n", root.path()), Some(3000));
    assert_eq!(group_limit("0::/other\n", root.path()), None);
}

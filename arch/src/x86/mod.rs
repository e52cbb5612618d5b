//! The x86-64 back ends, and which of them this CPU runs well.

mod atomic;
mod avx2;
mod avx512;
mod eight;
mod popcnt;

pub use avx2::Avx2;
pub use avx512::Avx512;
pub use popcnt::Popcnt;

use core::sync::atomic::{AtomicU8, Ordering};

/// Whether the target has these back ends.
pub const BUILT: bool = true;

/// Whether PDEP is microcoded here, and so slower than selecting without it.
#[inline]
pub fn pdep_is_slow() -> bool {
    const UNKNOWN: u8 = 2;
    // CPUID traps to the hypervisor, which would dwarf the cost of making a small filter.
    static SLOW: AtomicU8 = AtomicU8::new(UNKNOWN);
    let mut slow = SLOW.load(Ordering::Relaxed);
    if slow == UNKNOWN {
        slow = ask_about_pdep().into();
        SLOW.store(slow, Ordering::Relaxed);
    }
    slow == 1
}

#[cold]
fn ask_about_pdep() -> bool {
    #[allow(unused_unsafe, reason = "`__cpuid` is safe only in newer compilers")]
    // SAFETY: this module is built only where CPUID may run, and leaves 0 and 1 always exist.
    let [vendor, version] = [0, 1].map(|leaf| unsafe { core::arch::x86_64::__cpuid(leaf) });
    has_slow_pdep(bytemuck::bytes_of(&[vendor.ebx, vendor.edx, vendor.ecx]), version.eax)
}

fn has_slow_pdep(vendor: &[u8], signature: u32) -> bool {
    let base = signature >> 8 & 0xf;
    let family = if base == 0xf { base + (signature >> 20 & 0xff) } else { base };
    matches!((vendor, family), (b"AuthenticAMD", 0x15 | 0x17) | (b"HygonGenuine", 0x18))
}

#[cfg(test)]
mod tests {
    use super::has_slow_pdep;

    #[test]
    fn slow_pdep_is_told_by_vendor_and_family() {
        assert!(has_slow_pdep(b"AuthenticAMD", 0x0066_0f01), "Excavator");
        assert!(has_slow_pdep(b"AuthenticAMD", 0x0083_0f10), "Zen 2");
        assert!(has_slow_pdep(b"HygonGenuine", 0x0090_0f01), "Dhyana");
        assert!(!has_slow_pdep(b"AuthenticAMD", 0x00a0_0f11), "Zen 3");
        assert!(!has_slow_pdep(b"GenuineIntel", 0x0003_06c3), "Haswell");
    }
}

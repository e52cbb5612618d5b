//! The public name of a set of CPU instructions.

use crate::{Error, Result};
use core::fmt;
use core::str::FromStr;
use rsqf_kernel::arch::{Isa, Token};

/// The CPU instructions that a filter uses. All back ends give the same answers and bytes.
///
/// A filter starts on the fastest that its CPU can run, which is [`Backend::default`]. The names
/// are `portable`, `popcnt`, `avx2` (without PDEP), `avx2-bmi2`, `avx512` and `neon`. Each parses on
/// every CPU; setting one that the CPU lacks is an error.
///
/// Both `avx2` back ends need AVX2, BMI1, BMI2 and POPCNT. `avx512` needs those, FMA, and AVX-512 F, BW, DQ,
/// VL, BITALG, VBMI, VBMI2 and VPOPCNTDQ.
///
/// ```
/// let mut filter = rsqf::Rsqf::new(100, 0.01)?;
/// filter.set_backend("portable".parse()?)?;
/// assert_eq!(filter.backend().to_string(), "portable");
/// # Ok::<(), rsqf::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Backend(pub(crate) Isa);

impl Backend {
    /// The back ends that this CPU can run, starting with `portable`.
    pub fn available() -> impl Iterator<Item = Backend> {
        Isa::ALL.into_iter().filter(|isa| isa.detect().is_some()).map(Backend)
    }

    pub(crate) fn of(token: Token) -> Backend {
        Backend(token.isa())
    }

    /// Its token, unless this CPU cannot run it.
    pub(crate) fn token(self) -> Result<Token> {
        self.0.detect().ok_or(Error::UnsupportedBackend { backend: self })
    }
}

impl Default for Backend {
    fn default() -> Self {
        Backend::of(Token::fastest())
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Isa::ALL.into_iter().find(|isa| isa.name().eq_ignore_ascii_case(name));
        let expected = "one of portable, popcnt, avx2, avx2-bmi2, avx512 and neon";
        known.map(Backend).ok_or_else(|| crate::error::invalid("backend", name, expected))
    }
}

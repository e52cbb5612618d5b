//! `BlockedRsqf` has no shared form. In its place the steps go through `Rsqf`, its twin.

use rsqf::{BlockedRsqf, Error, SyncRsqf};

/// A blocked filter's contents, in the shared form of the other layout.
pub(super) struct ViaRsqf(SyncRsqf);

impl ViaRsqf {
    pub fn from_blocked(filter: &BlockedRsqf) -> Result<Self, Error> {
        SyncRsqf::from_rsqf(&filter.to_rsqf()?).map(ViaRsqf)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_blocked(&BlockedRsqf::from_bytes(bytes)?)
    }

    pub fn to_blocked_rsqf(&self) -> Result<BlockedRsqf, Error> {
        BlockedRsqf::from_rsqf(&self.0.to_rsqf()?)
    }
}

impl std::ops::Deref for ViaRsqf {
    type Target = SyncRsqf;

    fn deref(&self) -> &SyncRsqf {
        &self.0
    }
}

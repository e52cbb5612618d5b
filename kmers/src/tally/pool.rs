//! The pages of a tally. None goes back to the allocator, which might keep it for one thread's use alone.

use super::{PAGE, Page};
use crate::memory::{self, HEADROOM, reserve, vec_for};
use crate::threads::lock;
use anyhow::Result;
use std::sync::Mutex;

pub struct Pool {
    /// How many pages there may be.
    pub limit: usize,
    pages: Mutex<Pages>,
}

#[derive(Default)]
struct Pages {
    free: Vec<Page>,
    made: usize,
}

impl Pool {
    pub fn new(limit: usize) -> Pool {
        Pool { limit, pages: Mutex::default() }
    }

    /// An empty page, unless all that there may be are in use.
    pub fn take(&self) -> Result<Option<Page>> {
        let mut pages = lock(&self.pages);
        if pages.made == self.limit || !pages.free.is_empty() {
            return Ok(pages.free.pop());
        }
        pages.made += 1;
        let made = pages.made;
        drop(pages);
        // Pages are small, so the last of the memory would go to them, with none left to say so.
        if made.is_multiple_of(16) {
            memory::require(HEADROOM)?;
        }
        vec_for(PAGE).map(Some)
    }

    pub fn give(&self, mut pages: Vec<Page>) -> Result<()> {
        pages.iter_mut().for_each(Vec::clear);
        let free = &mut lock(&self.pages).free;
        reserve(free, pages.len()).map(|()| free.append(&mut pages))
    }
}

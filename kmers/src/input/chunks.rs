//! Sequences into chunks of letters that can be scanned apart.

/// Letters in a chunk: enough to make a good batch, and few enough that its keys stay in cache.
const CHUNK: usize = 1 << 14;

/// Gives chunks that together hold each k-mer of the letters once.
pub struct Chunks {
    letters: Vec<u8>,
    /// A chunk starts with this much of the one before, for the k-mers across the cut.
    overlap: usize,
}

impl Chunks {
    pub fn new(k: u32) -> Self {
        Chunks { letters: Vec::with_capacity(CHUNK), overlap: k as usize - 1 }
    }

    /// Adds letters, and passes on each chunk that fills.
    pub fn add<E>(
        &mut self,
        mut letters: &[u8],
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some((head, rest)) = letters.split_at_checked(CHUNK - self.letters.len()) {
            self.letters.extend_from_slice(head);
            take(&self.letters)?;
            self.letters.drain(..CHUNK - self.overlap);
            letters = rest;
        }
        self.letters.extend_from_slice(letters);
        Ok(())
    }

    /// Passes on what is left.
    pub fn flush<E>(&mut self, take: impl FnOnce(&[u8]) -> Result<(), E>) -> Result<(), E> {
        take(&self.letters)?;
        self.letters.clear();
        Ok(())
    }

    /// Passes on the chunks of one sequence.
    pub fn each_of<E>(
        &mut self,
        sequence: &[u8],
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.add(sequence, &mut take).and_then(|()| self.flush(take))
    }
}

//! Learning a [`Coder`] from the keys.
//!
//! It starts with one state. In each round, an edge gets a copy of its target to itself if the bytes
//! that follow it are so much more predictable that the copy pays for its own storage. So each round
//! can lengthen a context by one byte.

use super::coder::{Coder, EDGE_BYTES, STATE_BYTES, TOTAL};
use super::shared_len;
use crate::math::{BIT, log2};
use crate::{Result, vectors};
use alloc::vec::Vec;
use rsqf_kernel::arch::Plane;

const ROUNDS: usize = 12;
/// The bytes that a round may always spend, so that a small coder can afford whole states.
const MIN_RATION: u64 = 200;
/// How many bytes are learnt past the one that tells a key from its neighbours.
const TAIL: usize = 6;
/// A prefix counts for no more keys than this: segments and groups take care of commoner ones.
const MAX_WEIGHT: u8 = 32;
/// So many bytes without a branch count once. A group stores a byte in a fraction of a state's room.
const LONG_CHAIN: usize = 16;
/// With [`STATE_BYTES`] and [`EDGE_BYTES`], this keeps states and edges within 16 bits.
const MAX_BYTES: u64 = 1 << 17;
/// The symbol for the end of a key. Bytes that occur are numbered from 1.
const END: u16 = 0;

/// A distinct prefix of the keys, by its last symbol.
#[derive(Clone, Copy)]
struct Node {
    /// Its length, less that symbol.
    depth: u32,
    symbol: u16,
    weight: u8,
}

/// The keys' trie in preorder, and the byte of each symbol after [`END`].
fn trie(keys: &[&[u8]]) -> Result<(Vec<Node>, Vec<u8>)> {
    let (mut nodes, mut path) = (Vec::<Node>::new(), Vec::<usize>::new());
    let (mut before, mut seen) = (0, [false; 257]);
    for (i, key) in keys.iter().enumerate() {
        let after = keys.get(i + 1).map_or(0, |next| shared_len(key, next));
        path.truncate(before);
        for &node in path.iter().rev() {
            // Those above a full node are full too.
            if nodes[node].weight == MAX_WEIGHT {
                break;
            }
            nodes[node].weight += 1;
        }
        let deepest = key.len().min(before.max(after) + TAIL).min(u32::MAX as usize);
        for depth in before..=deepest {
            let symbol = key.get(depth).map_or(END, |&byte| u16::from(byte) + 1);
            seen[usize::from(symbol)] = true;
            vectors::push(&mut path, nodes.len())?;
            vectors::push(&mut nodes, Node { depth: depth as u32, symbol, weight: 1 })?;
        }
        before = after;
    }
    let chains = nodes.chunk_by_mut(|a, b| a.depth < b.depth && a.weight == b.weight);
    chains.filter(|chain| chain.len() >= LONG_CHAIN).flatten().for_each(|node| node.weight = 1);
    let (mut alphabet, mut numbers) = (vectors::with_room(256)?, [END; 257]);
    for byte in (0..=u8::MAX).filter(|&byte| seen[usize::from(byte) + 1]) {
        alphabet.push(byte);
        numbers[usize::from(byte) + 1] = alphabet.len() as u16;
    }
    nodes.iter_mut().for_each(|node| node.symbol = numbers[usize::from(node.symbol)]);
    Ok((nodes, alphabet))
}

/// An automaton with every edge present. Edge `state * symbols + symbol` leads to `next[edge]`.
struct Draft {
    symbols: usize,
    next: Vec<u16>,
}

impl Draft {
    /// Calls `visit` with each node, its edge, and its parent's edge.
    fn walk(
        &self,
        nodes: &[Node],
        mut visit: impl FnMut(Node, usize, Option<usize>),
    ) -> Result<()> {
        let mut path = Vec::<usize>::new();
        for &node in nodes {
            path.truncate(node.depth as usize);
            let parent = path.last().copied();
            let state = parent.map_or(0, |edge| usize::from(self.next[edge]));
            let edge = state * self.symbols + usize::from(node.symbol);
            visit(node, edge, parent);
            vectors::push(&mut path, edge)?;
        }
        Ok(())
    }

    /// The weight that crosses each edge.
    fn count(&self, nodes: &[Node]) -> Result<Vec<u64>> {
        let mut counts = vectors::filled(0, self.next.len())?;
        self.walk(nodes, |node, edge, _| counts[edge] += u64::from(node.weight))?;
        Ok(counts)
    }

    /// Copies the states that pay best, in at most `room` more bytes. Says whether any did.
    fn split(&mut self, nodes: &[Node], counts: &[u64], mut room: u64) -> Result<bool> {
        let symbols = self.symbols;
        // Only edges in use get a row, of the symbols that follow them.
        let (mut rows, mut used) = (vectors::filled(0u32, counts.len())?, Vec::new());
        for edge in (0..counts.len()).filter(|edge| counts[*edge] > 0 && edge % symbols != 0) {
            rows[edge] = used.len() as u32;
            vectors::push(&mut used, edge)?;
        }
        let mut follows = vectors::filled(0u32, used.len() * symbols)?;
        self.walk(nodes, |node, _, parent| {
            if let Some(parent) = parent {
                let count =
                    &mut follows[rows[parent] as usize * symbols + usize::from(node.symbol)];
                *count = count.saturating_add(node.weight.into());
            }
        })?;

        let mut offers = vectors::with_room(used.len())?;
        for (&edge, own) in used.iter().zip(follows.chunks_exact(symbols)) {
            let pooled = &counts[usize::from(self.next[edge]) * symbols..][..symbols];
            let bytes = state_bytes(own.iter().map(|&count| count.into()));
            offers.push((saving(own, pooled) / (8 * bytes), bytes, edge));
        }
        offers.retain(|&(gain_per_bit, ..)| gain_per_bit > BIT);
        offers.sort_unstable_by(|a, b| b.cmp(a));
        offers.retain(|&(_, bytes, _)| room.checked_sub(bytes).map(|left| room = left).is_some());

        // Edges are redirected before any row is copied, so that copies lead to the new states too.
        let (states, mut originals) =
            (self.next.len() / symbols, vectors::with_room(offers.len())?);
        for (i, &(.., edge)) in offers.iter().enumerate() {
            originals
                .push(usize::from(core::mem::replace(&mut self.next[edge], (states + i) as u16)));
        }
        let mut next = vectors::with_room((states + offers.len()) * symbols)?;
        for state in (0..states).chain(originals) {
            next.extend_from_slice(&self.next[state * symbols..][..symbols]);
        }
        self.next = next;
        Ok(!offers.is_empty())
    }

    /// The stored form: only the edges in use, with their counts scaled to shares of at least 1.
    fn finish(&self, counts: &[u64], alphabet: &[u8]) -> Result<Coder<'static>> {
        let (mut states, mut edges) = (Vec::new(), Vec::new());
        for (row, next) in counts.chunks_exact(self.symbols).zip(self.next.chunks(self.symbols)) {
            let (total, spare) = (row.iter().sum::<u64>().max(1), u64::from(TOTAL) - 257);
            let share = |count: u64| (count * spare / total) as u16 + u16::from(count > 0);
            let mut start = share(row[0]);
            for symbol in (1..self.symbols).filter(|&symbol| row[symbol] > 0) {
                let ([a, b], [c, d]) = (start.to_le_bytes(), next[symbol].to_le_bytes());
                vectors::extend(&mut edges, &[alphabet[symbol - 1], a, b, c, d])?;
                start += share(row[symbol]);
            }
            let end = (edges.len() / EDGE_BYTES) as u16;
            vectors::extend(&mut states, &end.to_le_bytes())?;
        }
        Ok(Coder { states: Plane::owned(&states)?, edges: Plane::owned(&edges)? })
    }
}

/// The stored size of a state with these counts.
fn state_bytes(counts: impl Iterator<Item = u64>) -> u64 {
    (STATE_BYTES + EDGE_BYTES * counts.skip(1).filter(|&count| count > 0).count()) as u64
}

/// The bits saved by coding the `own` symbols at their own rates, and not at the `pooled` ones.
fn saving(own: &[u32], pooled: &[u64]) -> u64 {
    let bits = |rates: &mut dyn Iterator<Item = u64>, total: u64| -> u64 {
        let used = own.iter().zip(rates).filter(|(count, _)| **count > 0);
        used.map(|(&count, rate)| u64::from(count) * log2(total).saturating_sub(log2(rate))).sum()
    };
    let own_rates = || own.iter().map(|&count| u64::from(count));
    let before = bits(&mut pooled.iter().copied(), pooled.iter().sum());
    before.saturating_sub(bits(&mut own_rates(), own_rates().sum()))
}

/// A coder for strictly ascending `keys`, in at most `room` bytes.
pub fn train(keys: &[&[u8]], room: u64) -> Result<Coder<'static>> {
    let (nodes, alphabet) = trie(keys)?;
    let symbols = alphabet.len() + 1;
    let mut draft = Draft { symbols, next: vectors::filled(0, symbols)? };
    let mut counts = draft.count(&nodes)?;
    let size = |counts: &[u64]| -> u64 {
        counts.chunks_exact(symbols).map(|row| state_bytes(row.iter().copied())).sum()
    };
    let room = room.min(MAX_BYTES);
    if size(&counts) > room || alphabet.is_empty() {
        return Ok(Coder { states: Plane::owned(&[])?, edges: Plane::owned(&[])? });
    }
    for _ in 0..ROUNDS {
        // Long contexts pay best but come last, so the first rounds must not spend all the room.
        let ration = (room - size(&counts)).min(room / 8 + MIN_RATION);
        if !draft.split(&nodes, &counts, ration)? {
            break;
        }
        counts = draft.count(&nodes)?;
    }
    draft.finish(&counts, &alphabet)
}

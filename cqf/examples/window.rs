//! Counts the packets of each flow over a sliding window, adding and removing for ever in constant
//! memory.
//!
//! ```text
//! cargo run --release --example window
//! ```
//!
//! The traffic is generated: a few heavy flows among endless short ones, and now and then a new
//! flow takes the lead. Each report checks the filter against an exact recount of the window.

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use cqf::{Cqf, Key};
use fastrand::Rng;
use std::collections::{HashMap, VecDeque};
use std::io::{self, ErrorKind, Write};
use std::net::Ipv4Addr;
use std::process::ExitCode;

/// Packets between two reports, in windows. The heavy flows change as often.
const REPORT_EVERY: u64 = 10;

/// Counts generated packets by flow over a sliding window.
#[derive(Parser)]
struct Args {
    /// Packets in the window
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(1..=1 << 26))]
    window: u32,
    /// Packets in all; 0 goes on for ever
    #[arg(long, default_value_t = 10_000_000)]
    packets: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Flow {
    source: Ipv4Addr,
    port: u16,
}

impl Key for Flow {
    fn hash_key(&self, seed: u64) -> u64 {
        (self.source, self.port).hash_key(seed)
    }
}

/// The last `len` packets, and their counts.
struct Window {
    len: usize,
    packets: VecDeque<Flow>,
    counts: Cqf,
}

impl Window {
    fn new(len: usize) -> Result<Self> {
        // At worst every packet is a flow of its own.
        Ok(Window { len, packets: VecDeque::with_capacity(len), counts: Cqf::new(len, 0.001)? })
    }

    /// Takes a packet in, and lets the oldest out. Only what was added is ever removed, so no
    /// count falls below the truth.
    fn push(&mut self, flow: Flow) -> Result<()> {
        if self.packets.len() == self.len
            && let Some(oldest) = self.packets.pop_front()
        {
            self.counts.remove(oldest, 1);
        }
        self.counts.add(flow, 1)?;
        self.packets.push_back(flow);
        Ok(())
    }

    /// A line of the report. Fails if the filter has lost a packet.
    fn recount(&self) -> Result<String> {
        let mut exact = HashMap::<Flow, u64>::new();
        self.packets.iter().for_each(|&flow| *exact.entry(flow).or_default() += 1);
        let counted = || exact.iter().map(|(&flow, &truth)| (self.counts.count(flow), truth, flow));
        ensure!(counted().all(|(count, truth, _)| count >= truth), "a count is too low");
        ensure!(self.counts.total() == self.packets.len() as u128, "the total is wrong");

        let too_high = counted().filter(|(count, truth, _)| count > truth).count();
        let (count, _, Flow { source, port }) = counted().max().context("the window is empty")?;
        let (flows, bytes) = (exact.len(), self.counts.memory_bytes());
        Ok(format!("{flows:>8} {too_high:>9} {bytes:>13}  {source}:{port} with {count}"))
    }
}

/// The flow of a packet. Rank `n` sends about `1 / n` as much as the first, and ranks go to new
/// flows in each `era`.
fn generate(random: &mut Rng, era: u64) -> Flow {
    let rank = (24.0 * random.f64()).exp2() as u64;
    let id = (era, rank).hash_key(0);
    Flow { source: Ipv4Addr::from_bits(10 << 24 | id as u32 >> 8), port: (id >> 32) as u16 }
}

fn run(args: &Args, out: &mut impl Write) -> Result<()> {
    let mut window = Window::new(args.window as usize)?;
    let (mut random, era) = (Rng::with_seed(1), REPORT_EVERY * u64::from(args.window));
    let last = if args.packets == 0 { u64::MAX } else { args.packets };
    writeln!(out, "     packets    flows  too high  filter bytes  heaviest flow")?;
    for seen in 1..=last {
        window.push(generate(&mut random, (seen - 1) / era))?;
        if seen % era == 0 || seen == last {
            writeln!(out, "{seen:>12} {}", window.recount()?)?;
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    // The reader, such as `head`, has all that it wants.
    let closed = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
    match run(&Args::parse(), &mut io::stdout()) {
        Err(error) if !error.downcast_ref().is_some_and(closed) => {
            eprintln!("window: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

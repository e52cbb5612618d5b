//! Lines that are never in memory, from their hashes in order.

use super::line::Bits;
use super::{LINE_LEN, Layout};
use crate::unwritten::All;
use crate::{AnyWidth, Put};

impl Layout {
    /// A test for each of some hashes that do not descend: whether its line was already full.
    pub fn spills(&self) -> impl FnMut(u64) -> bool {
        let (slots, mut line, mut len) = (self.shape(AnyWidth).slots as usize, 0, 0);
        move |hash| {
            let own = self.line(hash);
            (line, len) = (own, if own == line { len + 1 } else { 1 });
            len > slots
        }
    }

    /// Passes the bytes of the lines to `put`, a *sheet* of them at a time. The spill is left out.
    pub fn emit<E>(&self, hashes: All<'_, u64, E>, put: Put<'_, u8, E>) -> Result<(), E> {
        const SHEET: usize = 256;
        let shape = self.shape(AnyWidth);
        let (mut sheet, mut sent) = ([[0; LINE_LEN]; SHEET], 0);
        let mut send = |sheet: &mut [[u8; LINE_LEN]]| {
            put(sheet.as_flattened()).map(|()| sheet.as_flattened_mut().fill(0))
        };
        let (mut line, mut bits) = (0, Bits::default());
        hashes(&mut |hashes| {
            for &hash in hashes {
                let spot = self.spot(AnyWidth, hash);
                if spot.line != line {
                    shape.set_bits(AnyWidth, &mut sheet[line % SHEET], bits);
                    (line, bits) = (spot.line, Bits::default());
                    while line - sent >= SHEET {
                        send(&mut sheet)?;
                        sent += SHEET;
                    }
                }
                if !shape.is_full(bits) {
                    bits = shape.append(AnyWidth, &mut sheet[line % SHEET], bits, spot);
                }
            }
            Ok(())
        })?;
        shape.set_bits(AnyWidth, &mut sheet[line % SHEET], bits);
        (sent..self.lines())
            .step_by(SHEET)
            .try_for_each(|sent| send(&mut sheet[..SHEET.min(self.lines() - sent)]))
    }
}

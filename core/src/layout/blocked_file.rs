//! The header fields and the body of a file of lines. docs/format.md is their specification.

use super::{Compact, load_table};
use crate::contents::{Entries, Slots};
use crate::error::corrupt;
use crate::file::{Body, Fields, Sink};
use crate::store::{Pass, Planned};
use crate::{Contents, Result, sizing};
use rsqf_kernel::lines::{LINE_LEN, Layout, Lines, Shape, Sizes};
use rsqf_kernel::{AnyWidth, Geometry, Source};

const USED: usize = 26;
const RESERVED: usize = 30;

pub fn fields(Sizes { layout, spill_slots, .. }: &Sizes, spilled: usize) -> [u8; USED + RESERVED] {
    let (mut fields, shape) = ([0; USED + RESERVED], layout.shape(AnyWidth));
    let sizes = [layout.lines(), *spill_slots, spilled];
    fields[..24].copy_from_slice(sizes.map(|size| (size as u64).to_le_bytes()).as_flattened());
    (fields[24], fields[25]) = (shape.remainder_bits() as u8, shape.slots as u8);
    fields
}

/// The sizes, and the spill's geometry and length, if they agree with those of the `whole`.
#[inline(always)]
fn sizes(whole: Geometry, len: usize, fields: &mut Fields<'_>) -> Option<(Sizes, Geometry, usize)> {
    let mut size = || usize::try_from(fields.number(8)).ok();
    let (lines, spill_slots, spilled) = (size()?, size()?, size()?);
    let shape = Shape::new(fields.number(1) as u32, fields.number(1) as u32)?;
    let layout = Layout::new(lines, shape, whole.fingerprint_bits())?;
    let sizes = Sizes { keys: sizing::load_limit(whole.slots()), layout, spill_slots };
    // Otherwise a small file could make its next rewrite ask for any amount of memory.
    let in_proportion =
        whole.slots() / 2 <= lines.checked_mul(shape.slots as usize)?.saturating_add(64);
    let possible =
        in_proportion && spilled <= len && spill_slots > 0 && spill_slots.is_multiple_of(64);
    possible.then_some((sizes, sizes.spill_for(spilled)?, spilled))
}

#[inline(always)]
pub fn load<'a>(
    whole: Geometry,
    len: usize,
    mut fields: Fields<'_>,
    body: &mut Body<'_, 'a>,
) -> Result<Lines<'a>> {
    let (sizes, geometry, spilled) = sizes(whole, len, &mut fields)
        .ok_or_else(|| corrupt("the sizes of the lines or the spill are impossible"))?;
    fields.reserved(RESERVED)?;
    let plane = body.plane(sizes.layout.lines() as u64 * LINE_LEN as u64)?;
    Ok(Lines::new(plane, sizes, Compact::new(load_table(geometry, body)?, spilled), len))
}

/// The spill's size in a file, if that in memory is larger: it grew, and removes never shrink it.
pub fn stored_spill(lines: &Lines<'_>) -> Option<Geometry> {
    let spill = lines.spill();
    lines.sizes().spill_for(spill.len()).filter(|stored| stored != spill.table().geometry())
}

/// Runs `work` on the spill as a table of that size, if it is one. Only `work` can fail.
fn with_shrunken_spill<T>(
    lines: &Lines<'_>,
    work: impl FnOnce(&Planned<'_, Compact<'_>, u64>) -> Result<T>,
) -> Option<Result<T>> {
    let entries = |take: Pass<'_, u64>| {
        let mut hashes = Entries::new(lines.spill().lend());
        take(&mut |chunk| Ok(hashes.fill(chunk)))
    };
    stored_spill(lines).map(|geometry| work(&Planned::in_table(geometry, &entries)?))
}

pub fn body_len(lines: &Lines<'_>) -> usize {
    let spill = with_shrunken_spill(lines, |spill| Ok(spill.body_len())).and_then(Result::ok);
    lines.plane().bytes().len() + spill.unwrap_or_else(|| lines.spill().table().body_len())
}

#[inline]
pub fn write_body(lines: &Lines<'_>, sink: &mut dyn Sink) -> Result<()> {
    sink.put(lines.plane().bytes())?;
    let shrunken = with_shrunken_spill(lines, |spill| spill.write_body(sink));
    shrunken.unwrap_or_else(|| lines.spill().table().write_body(sink))
}

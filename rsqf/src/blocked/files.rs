//! The header fields and the body of kind 7. docs/format.md is their specification.

use super::contents::Blocked;
use crate::Error;
use rsqf_core::error::corrupt;
use rsqf_core::{Contents, Entries, Plane, Stored, file};
use rsqf_kernel::lines::{LINE_LEN, Layout, Lines, Shape, Sizes};
use rsqf_kernel::{AnyWidth, Geometry, Multiset, Place, Places, Source, Unwritten};

const FIELDS: usize = 72;
const USED: usize = 26;

pub(super) fn fields(lines: &Lines<'_>) -> [u8; FIELDS] {
    let Sizes { layout, spill_slots } = lines.sizes();
    let mut fields = [0; FIELDS];
    for (field, size) in
        fields.as_chunks_mut().0.iter_mut().zip([layout.lines(), *spill_slots, lines.spill().len()])
    {
        *field = (size as u64).to_le_bytes();
    }
    let shape = layout.shape(AnyWidth);
    (fields[24], fields[25]) = (shape.remainder_bits() as u8, shape.slots as u8);
    fields
}

/// The sizes, and the spill's geometry and length, if the header's sizes agree.
fn sizes(stored: &Stored<'_>) -> Option<(Sizes, Geometry, usize)> {
    let [lines, spill_slots, spilled] =
        [0, 8, 16].map(|at| usize::try_from(file::number(&stored.fields[at..at + 8])).ok());
    let shape = Shape::new(stored.fields[24].into(), stored.fields[25].into())?;
    let layout = Layout::new(lines?, shape, stored.geometry.fingerprint_bits())?;
    let sizes = Sizes {
        layout,
        spill_slots: spill_slots.filter(|slots| slots.is_multiple_of(64) && *slots > 0)?,
    };
    // Otherwise a small file could make its next rewrite ask for any amount of memory.
    let in_proportion =
        stored.geometry.slots() / 2 <= lines?.checked_mul(shape.slots as usize)?.saturating_add(64);
    (in_proportion && spilled? <= stored.len).then_some((
        sizes,
        sizes.spill_for(spilled?)?,
        spilled?,
    ))
}

pub(super) fn load<'a, E: From<Error>>(
    stored: &Stored<'_>,
    mut next_plane: impl FnMut(u64, u64) -> Result<Plane<'a>, E>,
) -> Result<Blocked<'a>, E> {
    if stored.fields[USED..] != [0; FIELDS - USED] {
        return Err(corrupt("reserved header bytes are not zero").into());
    }
    let (sizes, geometry, len) =
        sizes(stored).ok_or(corrupt("the sizes of the lines or the spill are impossible"))?;
    let lines_len = sizes.layout.lines() as u64 * LINE_LEN as u64;
    let body_len = stored.body_len.checked_sub(lines_len);
    let body_len = body_len.ok_or(corrupt("the header claims more lines than the body has"))?;
    let plane = next_plane(lines_len, lines_len)?;
    let spill = Multiset::load(&Stored { geometry, len, body_len, fields: &[] }, next_plane)?;
    Ok(Blocked {
        lines: Lines::new(plane, sizes, spill, stored.len),
        size: stored.geometry.slots(),
    })
}

/// The places of a spill's fingerprints in a table of another size.
pub(super) struct Moved<'s>(Multiset<'s>, Geometry);

impl Places for Moved<'_> {
    fn visit<E>(&self, each: impl FnMut(Place) -> Result<(), E>) -> Result<(), E> {
        let hashes = Entries::new(self.0.as_borrowed()).items();
        hashes.map(|hash| self.1.place(AnyWidth, hash)).try_for_each(each)
    }
}

/// The spill as a file has it, if that in memory is larger: it grew, and removes never shrink it.
pub(super) fn shrunken_spill<'s>(lines: &'s Lines<'_>) -> Option<Unwritten<Moved<'s>>> {
    let spill = lines.spill();
    let geometry =
        lines.sizes().spill_for(spill.len()).filter(|stored| stored != spill.table().geometry())?;
    Some(Unwritten::new(geometry, Moved(spill.as_borrowed(), geometry)))
}

pub(super) fn body_len(lines: &Lines<'_>) -> usize {
    let spill =
        shrunken_spill(lines).map_or_else(|| lines.spill().body_len(), |spill| spill.stored_len());
    lines.plane().bytes().len() + spill
}

pub(super) fn emit_body<E: From<Error>>(
    lines: &Lines<'_>,
    put: &mut dyn FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    put(lines.plane().bytes())?;
    match shrunken_spill(lines) {
        Some(spill) => spill.emit(put, |error| Error::from(error).into()),
        None => lines.spill().emit_body(put),
    }
}

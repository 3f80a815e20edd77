//! What arrays and strings have in common: growing, within memory, and ranges.

use std::ops::Range;

use trimaran_check::Fault;

use crate::value::Trap;

pub fn with_capacity<T>(capacity: i64) -> Result<Vec<T>, Trap> {
    let negative = Trap(Fault::NegativeLength, [capacity, 0, 0]);
    let mut items = Vec::new();
    reserve(&mut items, usize::try_from(capacity).map_err(|_| negative)?)?;
    Ok(items)
}

pub fn insert<T>(items: &mut Vec<T>, position: usize, item: T) -> Result<(), Trap> {
    reserve(items, 1)?;
    items.insert(position, item);
    Ok(())
}

pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), Trap> {
    insert(items, items.len(), item)
}

pub fn append<T: Clone>(items: &mut Vec<T>, source: &[T], from: i64, to: i64) -> Result<(), Trap> {
    let part = &source[range(from, to, source.len())?];
    reserve(items, part.len())?;
    items.extend_from_slice(part);
    Ok(())
}

pub fn truncate<T>(items: &mut Vec<T>, length: i64) -> Result<(), Trap> {
    items.truncate(range(0, length, items.len())?.end);
    Ok(())
}

fn range(from: i64, to: i64, length: usize) -> Result<Range<usize>, Trap> {
    if 0 <= from && from <= to && to <= length as i64 {
        Ok(from as usize..to as usize)
    } else {
        Err(Trap(Fault::Range, [from, to, length as i64]))
    }
}

fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), Trap> {
    items
        .try_reserve(more)
        .map_err(|_| Fault::OutOfMemory.into())
}

//! What arrays and strings have in common: slices, and growing within memory.
//!
//! A slice that shares its elements makes the next change of the whole copy all of them. So slices
//! are copies until those would add up to half of the whole, and only then share. That keeps the
//! work within a constant factor of both always copying and always sharing.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use trimaran_check::Fault;

use crate::value::Trap;

/// A slice up to this length is always a copy.
const MAX_COPIED_LENGTH: usize = 32;

/// What a [`Buffer`] can hold.
pub trait Element: Clone {
    /// Drops what `elements` holds, if that takes care.
    fn drop_all(_elements: &mut Vec<Self>) {}
}

impl Element for u8 {}

/// The bytes of a string, or the parts of another value.
pub struct Buffer<T: Element> {
    pub items: Vec<T>,
    /// How many elements have been copied to slices that might have shared them.
    copied: Cell<usize>,
}

impl<T: Element> Buffer<T> {
    pub fn new(items: Vec<T>) -> Rc<Self> {
        let copied = Cell::new(0);
        Rc::new(Self { items, copied })
    }

    pub fn edit(this: &mut Rc<Self>) -> Edit<'_, T> {
        let items = &mut Rc::make_mut(this).items;
        Edit { items, start: 0 }
    }

    /// The range is within the buffer.
    pub fn part(this: &Rc<Self>, range: Range<usize>) -> Part<T> {
        if range.len() > MAX_COPIED_LENGTH {
            let copied = this.copied.get() + range.len();
            if copied >= this.items.len() / 2 {
                let (whole, start, end) = (this.clone(), range.start, Some(range.end));
                return Part::Shared(Rc::new(Slice { whole, start, end }));
            }
            this.copied.set(copied);
        }
        Part::Copied(this.items[range].to_vec())
    }
}

impl<T: Element> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        let (items, copied) = (self.items.clone(), Cell::new(0));
        Self { items, copied }
    }
}

impl<T: Element> Drop for Buffer<T> {
    fn drop(&mut self) {
        T::drop_all(&mut self.items);
    }
}

/// What slicing gives.
pub enum Part<T: Element> {
    Copied(Vec<T>),
    Shared(Rc<Slice<T>>),
}

/// A part of a buffer.
#[derive(Clone)]
pub struct Slice<T: Element> {
    pub whole: Rc<Buffer<T>>,
    start: usize,
    /// Nothing once it has been edited. It then ends where the buffer does.
    end: Option<usize>,
}

impl<T: Element> Slice<T> {
    pub fn of_all(whole: Rc<Buffer<T>>) -> Rc<Self> {
        let (start, end) = (0, None);
        Rc::new(Slice { whole, start, end })
    }

    pub fn items(&self) -> &[T] {
        &self.whole.items[self.start..self.end.unwrap_or(self.whole.items.len())]
    }

    /// The range is within the slice.
    pub fn part(&self, range: Range<usize>) -> Part<T> {
        Buffer::part(
            &self.whole,
            self.start + range.start..self.start + range.end,
        )
    }

    /// Takes over the buffer if nothing else holds it, and most of it is in use.
    pub fn edit(this: &mut Rc<Self>) -> Edit<'_, T> {
        let slice = Rc::make_mut(this);
        if Rc::strong_count(&slice.whole) > 1 || slice.start > slice.items().len() {
            (slice.whole, slice.start, slice.end) = (Buffer::new(slice.items().to_vec()), 0, None);
        }
        let items = &mut Rc::make_mut(&mut slice.whole).items;
        if let Some(end) = slice.end.take() {
            items.truncate(end);
        }
        let start = slice.start;
        Edit { items, start }
    }
}

/// Whether a change at `position` had better move the elements before it than those after it.
pub fn is_near_front(position: usize, length: usize) -> bool {
    length - position > position.max(MAX_COPIED_LENGTH)
}

/// These move the start of the slice. What they leave before it are default values.
impl<T: Element + Default> Slice<T> {
    pub fn remove_from_front(this: &mut Rc<Self>, position: usize) -> T {
        let items = Slice::edit(this).into_items();
        items[..=position].rotate_right(1);
        let item = std::mem::take(&mut items[0]);
        Rc::make_mut(this).start += 1;
        item
    }

    pub fn insert_from_front(this: &mut Rc<Self>, position: usize, item: T) -> Result<(), Trap> {
        Slice::prepend(this, &[item])?;
        Slice::edit(this).into_items()[..=position].rotate_left(1);
        Ok(())
    }

    pub fn prepend(this: &mut Rc<Self>, front: &[T]) -> Result<(), Trap> {
        let Edit { items, mut start } = Slice::edit(this);
        if start < front.len() {
            let room = front.len() + (items.len() - start) / 2;
            reserve(items, room)?;
            items.splice(..0, std::iter::repeat_n(T::default(), room));
            start += room;
        }
        items[start - front.len()..start].clone_from_slice(front);
        Rc::make_mut(this).start = start - front.len();
        Ok(())
    }
}

/// An unshared sequence, which is the end of a vector.
pub struct Edit<'a, T> {
    items: &'a mut Vec<T>,
    start: usize,
}

impl<'a, T: Clone> Edit<'a, T> {
    pub fn len(&self) -> usize {
        self.items.len() - self.start
    }

    pub fn into_items(self) -> &'a mut [T] {
        &mut self.items[self.start..]
    }

    pub fn insert(self, position: usize, item: T) -> Result<(), Trap> {
        reserve(self.items, 1)?;
        self.items.insert(self.start + position, item);
        Ok(())
    }

    pub fn push(self, item: T) -> Result<(), Trap> {
        let end = self.len();
        self.insert(end, item)
    }

    pub fn remove(self, position: usize) -> T {
        self.items.remove(self.start + position)
    }

    pub fn append(self, source: &[T], from: i64, to: i64) -> Result<(), Trap> {
        let part = &source[range(from, to, source.len())?];
        reserve(self.items, part.len())?;
        self.items.extend_from_slice(part);
        Ok(())
    }

    pub fn truncate(self, length: i64) -> Result<(), Trap> {
        let end = self.start + range(0, length, self.len())?.end;
        self.items.truncate(end);
        Ok(())
    }
}

pub fn with_capacity<T>(capacity: i64) -> Result<Vec<T>, Trap> {
    let negative = Trap(Fault::NegativeLength, [capacity, 0, 0]);
    let mut items = Vec::new();
    reserve(&mut items, usize::try_from(capacity).map_err(|_| negative)?)?;
    Ok(items)
}

pub fn range(from: i64, to: i64, length: usize) -> Result<Range<usize>, Trap> {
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

//! Decides which piece each function is in.
//!
//! The functions are put in a row: the user's in the order of the sources, each followed by the
//! library's instances that it is the first to need. The row is then cut in two until the parts
//! are small enough. Where it is cut depends on names and hardly on sizes, so an edit seldom moves
//! a cut, and never moves them all as filling each piece in turn would.

use rustc_hash::FxHashSet;

use crate::Goal;
use crate::key::key_of;
use crate::program::Program;
use crate::sizes::CallGraph;

/// A function in the row.
struct Slot {
    function: usize,
    /// The sum of the sizes before it.
    start: usize,
    size: usize,
    /// How good a place for a cut there is before it.
    priority: (Boundary, u64),
}

/// What begins at a function. A cut parts fewer callers from their callees at a later one of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    Instance,
    Item,
    File,
}

/// The functions that each piece defines. The first of the first is the entry. A function that is
/// in several pieces is private to each.
pub(super) fn partition(program: &Program, graph: &CallGraph, max_size: usize) -> Vec<Vec<usize>> {
    let entry = program.entry.index();
    let size: usize = program.functions.iter().map(|it| it.size()).sum();
    if size <= max_size {
        let others = (0..program.functions.len()).filter(|&it| it != entry);
        return vec![[entry].into_iter().chain(others).collect()];
    }

    // A small function is copied into each piece that calls it, so that it can be inlined there.
    let mut is_copied = match program.goal {
        Goal::Speed => graph.is_small.clone(),
        Goal::Debugging => vec![false; program.functions.len()],
    };
    // The entry's piece holds the program's tables, which most edits change. So it stays small.
    for &callee in &graph.callees[entry] {
        is_copied[callee] = false;
    }

    let row = row(program, graph, &is_copied);
    let mut pieces = vec![vec![entry]];
    let mut parts = vec![&row[..]];
    while let Some(part) = parts.pop() {
        match cut(part, max_size) {
            Some(at) => parts.extend([&part[at..], &part[..at]]),
            None if part.is_empty() => {}
            None => pieces.push(with_copies(part, graph, &is_copied)),
        }
    }
    pieces
}

/// All functions but the entry and those that are copied.
fn row(program: &Program, graph: &CallGraph, is_copied: &[bool]) -> Vec<Slot> {
    let origins = &program.origins;
    let mut own: Vec<_> = (origins.iter().enumerate())
        .filter_map(|(index, origin)| {
            let span = origin.span.filter(|_| !is_copied[index])?;
            let file = program.sources.file(span.file).name.as_str();
            Some((file, span.start, origin.key, index))
        })
        .collect();
    own.sort_unstable();
    let mut is_seen = vec![false; origins.len()];
    for &(.., index) in &own {
        is_seen[index] = true;
    }

    let (mut row, mut start, mut last_file) = (Vec::new(), 0, None);
    let mut pending = Vec::new();
    let own = own.into_iter().map(|(file, .., index)| (Some(file), index));
    // The entry has a piece of its own, but may be the first to need a function.
    for (file, first) in own.chain([(None, program.entry.index())]) {
        pending.push(first);
        while let Some(function) = pending.pop() {
            for &callee in graph.callees[function].iter().rev() {
                if !std::mem::replace(&mut is_seen[callee], true) {
                    pending.push(callee);
                }
            }
            if is_copied[function] || function == program.entry.index() {
                continue;
            }
            let boundary = if function != first {
                Boundary::Instance
            } else if file == last_file {
                Boundary::Item
            } else {
                Boundary::File
            };
            // A function that is added at the start of a file does not move a cut there.
            let key = match boundary {
                Boundary::File => key_of(file),
                _ => origins[function].key,
            };
            let size = graph.sizes[function];
            row.push(Slot {
                function,
                start,
                size,
                priority: (boundary, key),
            });
            start += size;
        }
        last_file = file;
    }
    row
}

/// Where to cut a part of the row, if it is too large.
fn cut(part: &[Slot], max_size: usize) -> Option<usize> {
    let (start, last) = (part.first()?.start, part.last()?);
    let end = last.start + last.size;
    if end - start <= max_size {
        return None;
    }
    // Each piece has copies of small functions and costs a file, so none should be tiny.
    let leaves_enough = |slot: &Slot| (slot.start - start).min(end - slot.start) >= max_size / 4;
    (1..part.len()).max_by_key(|&at| (leaves_enough(&part[at]), part[at].priority))
}

/// The functions of a piece, and then the copies that they need.
fn with_copies(part: &[Slot], graph: &CallGraph, is_copied: &[bool]) -> Vec<usize> {
    let mut functions: Vec<usize> = part.iter().map(|slot| slot.function).collect();
    let mut copies = FxHashSet::default();
    let mut done = 0;
    while let Some(&function) = functions.get(done) {
        let callees = graph.callees[function].iter();
        functions.extend(callees.filter(|&&it| is_copied[it] && copies.insert(it)));
        done += 1;
    }
    functions
}

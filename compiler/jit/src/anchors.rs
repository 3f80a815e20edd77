//! The runtime's tables of anchors, for all cells so far: a kept closure may panic in a later cell.

use std::collections::HashMap;

use crate::Anchor;

#[derive(Default)]
pub struct Anchors {
    /// Each is a `TriAnchor`: the id, the index of the file, the line and the column.
    pub table: Vec<[i64; 4]>,
    /// Each name ends with a NUL.
    pub file_names: Vec<u8>,
    rows: HashMap<u32, usize>,
    files: HashMap<String, i64>,
}

impl Anchors {
    pub fn add(&mut self, anchors: Vec<Anchor>) {
        for Anchor {
            id,
            file,
            line,
            column,
        } in anchors
        {
            let next = self.files.len() as i64;
            let file = *self.files.entry(file).or_insert_with_key(|name| {
                self.file_names.extend(name.bytes().chain([0]));
                next
            });
            let row = *self.rows.entry(id).or_insert_with(|| {
                self.table.push([0; 4]);
                self.table.len() - 1
            });
            self.table[row] = [id.into(), file, line, column];
        }
    }
}

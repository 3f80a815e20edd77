//! Decides what the pieces share, and gives it symbols that are made from names.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Linkage;
use crate::key::{Ids, key_of};
use crate::program::{ConstantValue, Program, StaticArray};
use crate::sizes::CallGraph;

/// Each piece has its own copy of an array up to this length, so that LLVM can fold its contents.
const MAX_COPIED_LENGTH: usize = 256;

/// The piece with the entry, which also defines the global variables.
pub(super) const ROOT: usize = 0;

/// What has a symbol, by its index in the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Function(usize),
    Global(usize),
    Static(usize),
    /// The size of the frames of the piece with this index.
    Frames(usize),
}

/// The symbol of each item that one piece defines for others, and the index of that piece.
pub(super) struct Symbols(FxHashMap<Item, (String, usize)>);

impl Symbols {
    /// `pieces` has the functions that each piece defines.
    pub fn of(program: &Program, graph: &CallGraph, pieces: &[Vec<usize>]) -> Self {
        let mut symbols = FxHashMap::default();
        if pieces.len() == 1 {
            return Self(symbols);
        }
        let mut ids = Ids::default();
        let mut share = |item, name: &str, key, owner| {
            symbols.insert(item, (format!("tri.{name}.{:08x}", ids.next(key)), owner));
        };

        let mut is_imported = vec![false; program.functions.len()];
        for functions in pieces {
            let own: FxHashSet<usize> = functions.iter().copied().collect();
            for &callee in functions.iter().flat_map(|&it| &graph.callees[it]) {
                is_imported[callee] |= !own.contains(&callee);
            }
        }
        for (piece, functions) in pieces.iter().enumerate() {
            let first = program.origins[functions[0]].key;
            share(Item::Frames(piece), "frames", key_of(first), piece);
            for &index in functions.iter().filter(|&&it| is_imported[it]) {
                let (name, key) = (&program.functions[index].name, program.origins[index].key);
                share(Item::Function(index), name, key, piece);
            }
        }
        for (index, global) in program.globals.iter().enumerate() {
            share(Item::Global(index), "constant", global.key, ROOT);
        }
        for (index, users) in users_of_statics(program, pieces).into_iter().enumerate() {
            let [first, _, ..] = users[..] else { continue };
            let (length, key) = match &program.statics[index] {
                StaticArray::Bytes(bytes) => (bytes.len(), key_of(bytes)),
                StaticArray::Numbers(_, numbers) => (numbers.len(), key_of(numbers)),
            };
            if length > MAX_COPIED_LENGTH {
                share(Item::Static(index), "array", key, first);
            }
        }
        Self(symbols)
    }

    /// Empty in a program of one piece, which has nobody to tell.
    pub fn frames(&self, piece: usize) -> String {
        let shared = self.0.get(&Item::Frames(piece));
        shared.map_or_else(String::new, |(symbol, _)| symbol.clone())
    }

    /// How the piece with this index sees an item that it uses.
    pub fn linkage(&self, item: Item, piece: usize) -> Linkage {
        match self.0.get(&item) {
            None => Linkage::Private,
            Some((symbol, owner)) if *owner == piece => Linkage::Exported(symbol.clone()),
            Some((symbol, _)) => Linkage::Imported(symbol.clone()),
        }
    }
}

/// The pieces that use each static array.
fn users_of_statics(program: &Program, pieces: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut users = vec![Vec::new(); program.statics.len()];
    for (piece, functions) in pieces.iter().enumerate() {
        let statements = functions
            .iter()
            .flat_map(|&it| program.functions[it].statements());
        for constant in statements.flat_map(|it| it.constants()) {
            if let ConstantValue::Array(id) = constant
                && users[id.index()].last() != Some(&piece)
            {
                users[id.index()].push(piece);
            }
        }
    }
    users
}

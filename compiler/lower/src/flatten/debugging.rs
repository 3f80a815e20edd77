//! What only a debug build has: the frames of backtraces, and what a debugger may read.
//!
//! Each function of the user's links a `TriFrame` into a list while it runs. That needs no
//! unwinder and no symbols, so a backtrace has the same text on every target.

use rustc_hash::FxHashMap;

use super::Flattener;
use super::memory::Storage;
use crate::flat::{AliasClass, Contents, Instruction, Scalar, Slot, Source, Value, Variable};
use crate::ownership::Liveness;
use crate::{BlockId, Function, Local, Mode, Position, Statement};

// The layout of a `TriFrame`.
const FRAME_CALLER: u64 = 0;
const FRAME_FUNCTION: u64 = 8;
const FRAME_POSITION: u64 = 16;
const FRAME_SIZE: u64 = 24;

/// What the checker wraps `main` or a test in. The user has not written it.
const ENTRY: &str = "{entry}";

impl Flattener<'_> {
    /// Leaves the position as it is when there is no new one.
    pub fn at(&mut self, position: Option<Position>) {
        if let Some(position) = position {
            self.frame.position = Some(position);
            self.code.push(Instruction::At(position));
        }
    }

    pub fn enter_backtrace(&mut self, function: &Function) {
        let Some((file, _)) = (function.source.as_ref()).filter(|_| function.name != ENTRY) else {
            return;
        };
        let names = format!("{}\0{file}\0", function.name);
        let names = self.private_data("names", Contents::Bytes(names.into_bytes()));
        let frame = self.new_slot(Slot {
            name: "frame".to_owned(),
            scalar: None,
            size: FRAME_SIZE,
            align: 8,
        });
        let innermost = self.per_thread_variable("backtrace", 8);
        let caller = self.load(Scalar::Pointer, innermost, 0, AliasClass::Anything);
        self.store(frame, FRAME_CALLER, caller, AliasClass::Anything);
        self.store(frame, FRAME_FUNCTION, names, AliasClass::Anything);
        self.store(innermost, 0, frame, AliasClass::Anything);
        self.frame.backtrace = Some(frame);
    }

    /// Notes where the call that comes next is.
    pub fn note_call(&mut self) {
        if let (Some(frame), Some(at)) = (self.frame.backtrace, self.frame.position) {
            let position = Value::i64(u64::from(at.line) << 32 | u64::from(at.column));
            self.store(frame, FRAME_POSITION, position, AliasClass::Anything);
        }
    }

    pub fn leave_backtrace(&mut self) {
        if let Some(frame) = self.frame.backtrace {
            let caller = self.load(Scalar::Pointer, frame, FRAME_CALLER, AliasClass::Anything);
            let innermost = self.per_thread_variable("backtrace", 8);
            self.store(innermost, 0, caller, AliasClass::Anything);
        }
    }
}

/// Follows the variables that hold counts. After its last use such a variable points to blocks
/// that may be freed, and a debugger would show nonsense.
#[derive(Default)]
pub(super) struct Watch {
    /// The index of each among the variables of the function's [`Source`].
    variables: FxHashMap<Local, usize>,
    /// Nothing if there are no such variables.
    liveness: Option<Liveness>,
    predecessors: Vec<Vec<BlockId>>,
}

impl Watch {
    /// Describes the function and its variables, once its frame is laid out.
    pub fn start(this: &mut Flattener, function: &Function) -> Self {
        let mut watch = Self::default();
        let Some((file, position)) = &function.source else {
            return watch;
        };
        let mut variables = Vec::new();
        for (index, (info, held)) in function.locals.iter().zip(&this.frame.locals).enumerate() {
            let (Some(position), Storage::Memory(address, _)) = (&info.position, held.storage)
            else {
                continue;
            };
            let local = Local::new(index);
            let parameter = function.parameters.iter().position(|it| it.local == local);
            // The caller keeps alive what it has not given away.
            let is_callers = parameter.is_some_and(|it| function.parameters[it].mode != Mode::Give);
            let comes_and_goes = this.types[info.ty].counted && !is_callers;
            if comes_and_goes {
                watch.variables.insert(local, variables.len());
                if parameter.is_some() {
                    this.code.push(Instruction::Show(variables.len()));
                }
            }
            variables.push(Variable {
                name: info.name.clone(),
                position: *position,
                ty: info.ty,
                address,
                parameter: parameter.map(|it| it + 1),
                comes_and_goes,
            });
        }
        this.body.source = Some(Source {
            name: function.name.clone(),
            file: file.clone(),
            position: *position,
            variables,
        });
        if !watch.variables.is_empty() {
            let is_watched = |local| watch.variables.contains_key(&local);
            watch.liveness = Some(Liveness::of(function, is_watched));
            watch.predecessors = function.predecessors();
        }
        watch
    }

    pub fn enter_block(&self, this: &mut Flattener, block: BlockId) {
        let Some(liveness) = &self.liveness else {
            return;
        };
        for &previous in &self.predecessors[block.index()] {
            self.hide(this, &liveness.dead_on_edge(previous, block));
        }
    }

    pub fn follow_statement(
        &self,
        this: &mut Flattener,
        block: BlockId,
        index: usize,
        statement: &Statement,
    ) {
        let Some(liveness) = &self.liveness else {
            return;
        };
        if let Some(&variable) = statement.result.and_then(|it| self.variables.get(&it)) {
            this.code.push(Instruction::Show(variable));
        }
        self.hide(this, liveness.dead_after(block, index));
    }

    fn hide(&self, this: &mut Flattener, dead: &[Local]) {
        let hide = |local| Instruction::Hide(self.variables[local]);
        this.code.extend(dead.iter().map(hide));
    }
}

//! A function: its signature, its frame and its blocks.
//!
//! A scalar is passed in a register, and an aggregate by its address. An aggregate result is
//! written through a pointer that comes first.

use super::debugging::Watch;
use super::memory::{Form, Held, Storage};
use super::{Flattener, linked};
use crate::flat::{
    self, AliasClass, Author, Exit, Inlining, Parameter, Pointee, Scalar, Slot, Value,
};
use crate::{BinaryOp, ConstantValue, Function, Linked, Local, Mode, Operand, Place, Position};
use crate::{Terminator, TypeId};

/// A generous guess at the spill slots that one statement needs without optimisation.
const SPILLS_PER_STATEMENT: u64 = 64;

/// The state of the function that is being written.
#[derive(Default)]
pub(super) struct Frame {
    /// A local that lives in a register is `Nowhere` until its one assignment.
    pub locals: Vec<Held>,
    /// The variable of the source that each local stands for, or an empty name.
    names: Vec<String>,
    /// Where an aggregate result goes, or the scalar that is about to be returned.
    pub result: Option<Held>,
    /// Its `TriFrame`, if it is in backtraces.
    pub backtrace: Option<Value>,
    /// Of the latest statement that has one.
    pub position: Option<Position>,
}

impl Flattener<'_> {
    pub fn declare_function(&mut self, function: &Linked<Function>) {
        let (name, visibility) = linked(&function.item.name, &function.linkage);
        let function = &function.item;
        let mut parameters = Vec::new();
        if let Form::Aggregate = self.form(function.output) {
            parameters.push(self.by_address(function.output, false));
        }
        for parameter in &function.parameters {
            let local = function.locals[parameter.local.index()].ty;
            parameters.push(match (self.form(local), parameter.mode) {
                (Form::Nothing, _) => continue,
                (_, Mode::Inout) => self.by_address(local, false),
                (Form::Aggregate, _) => self.by_address(local, true),
                (Form::Scalar(ty), _) if self.is_array(local) => {
                    let pointee = Pointee::Array;
                    Parameter { ty, pointee }
                }
                (Form::Scalar(ty), _) => plain(ty),
            });
        }
        self.add_function(flat::Function {
            name,
            visibility,
            author: Author::Compiler,
            parameters,
            output: self.scalar_type(function.output),
            inlining: if function.never_inline {
                Inlining::Never
            } else if function.is_small {
                Inlining::Expected
            } else {
                Inlining::Usual
            },
            body: None,
        });
    }

    fn by_address(&self, ty: TypeId, is_read_only: bool) -> Parameter {
        Parameter {
            ty: Scalar::Pointer,
            pointee: Pointee::Value {
                size: self.types[ty].size,
                align: self.types[ty].align,
                is_read_only,
            },
        }
    }

    pub fn define_function(&mut self, function: &Function, index: usize) {
        let received = self.begin_body(index);
        self.lay_out_frame(function, received);
        if function.is_recursive {
            self.body.keeps_frame = true;
            self.check_stack();
        }
        self.enter_backtrace(function);
        let watch = Watch::start(self, function);

        self.at(function.source.as_ref().map(|it| it.1));
        for (id, block) in function.numbered_blocks() {
            // Statements that the compiler added have no place in the source. At the start of a
            // block, they take the place of the first statement that has one.
            self.at(block.statements.iter().find_map(|it| it.position));
            watch.enter_block(self, id);
            for (index, statement) in block.statements.iter().enumerate() {
                self.at(statement.position);
                self.statement(statement);
                watch.follow_statement(self, id, index, statement);
            }
            let exit = self.exit(&block.terminator);
            self.end_block(exit);
            self.total_frame_size += SPILLS_PER_STATEMENT * (1 + block.statements.len() as u64);
        }
        self.end_body(index);
        self.frame = Frame::default();
    }

    fn lay_out_frame(&mut self, function: &Function, received: Vec<Value>) {
        let mut received = received.into_iter();
        let mut next = || received.next().expect("the signature has every parameter");
        self.frame.result = Some(match self.form(function.output) {
            Form::Aggregate => {
                let address = next();
                self.name(address, "result");
                Held::at(function.output, address, AliasClass::Anything)
            }
            _ => Held::nowhere(function.output),
        });

        for (local, needs_memory) in function.locals.iter().zip(self.locals_in_memory(function)) {
            let held = if needs_memory {
                self.stack_slot(local.ty, &local.name)
            } else {
                Held::nowhere(local.ty)
            };
            self.frame.locals.push(held);
            self.frame.names.push(local.name.clone());
        }
        for parameter in &function.parameters {
            let local = parameter.local;
            let ty = function.locals[local.index()].ty;
            let held = match (self.form(ty), parameter.mode) {
                (Form::Nothing, _) => continue,
                (_, Mode::Inout) => Held::at(ty, next(), AliasClass::Value(ty)),
                (Form::Aggregate, _) => Held::at(ty, next(), AliasClass::Anything),
                (Form::Scalar(_), _) => Held::register(ty, next()),
            };
            self.assign(local, held);
        }
    }

    /// A scalar stays in a register if it is assigned once and no debugger will look for it.
    fn locals_in_memory(&self, function: &Function) -> Vec<bool> {
        let mut in_memory: Vec<bool> = (function.locals.iter().zip(function.assignment_counts()))
            .map(|(local, assignments)| match self.form(local.ty) {
                Form::Nothing => false,
                Form::Aggregate => assignments > 0,
                Form::Scalar(_) => {
                    assignments > 1 || (assignments == 1 && local.position.is_some())
                }
            })
            .collect();
        for parameter in &function.parameters {
            let local = &function.locals[parameter.local.index()];
            in_memory[parameter.local.index()] = parameter.mode != Mode::Inout
                && local.position.is_some()
                && self.types[local.ty].size > 0;
        }
        in_memory
    }

    fn stack_slot(&mut self, ty: TypeId, name: &str) -> Held {
        let address = self.new_slot(Slot {
            name: name.to_owned(),
            scalar: self.scalar_type(ty),
            size: self.types[ty].size,
            align: self.types[ty].align,
        });
        Held::at(ty, address, AliasClass::Anything)
    }

    /// Compares an address in this frame with the runtime's limit. That needs no guard page and
    /// no signal, so it works the same on Windows and in WebAssembly.
    fn check_stack(&mut self) {
        let here = self.stack_slot(TypeId::I64, "here").address();
        let limit = self.per_thread_variable("stack_limit", 8);
        let limit = self.load(Scalar::Pointer, limit, 0, AliasClass::Setting);
        let is_full = self.compare(here, BinaryOp::Le, limit);
        self.fail_if(is_full, "stack", &[]);
    }

    fn exit(&mut self, terminator: &Terminator) -> Exit {
        match terminator {
            Terminator::Goto(next) => Exit::Goto(*next),
            Terminator::Branch { condition, yes, no } => {
                Exit::Branch(self.scalar_operand(condition), *yes, *no)
            }
            Terminator::Return => {
                self.leave_backtrace();
                Exit::Return(match self.frame.result.map(|it| it.storage) {
                    Some(Storage::Register(value)) => Some(value),
                    _ => None,
                })
            }
            Terminator::Unreachable => Exit::Unreachable,
        }
    }

    pub fn assign(&mut self, local: Local, value: Held) {
        let target = self.frame.locals[local.index()];
        if let Storage::Memory(..) = target.storage {
            return self.copy(target, value);
        }
        self.frame.locals[local.index()] = value;
        if let Storage::Register(register) | Storage::Memory(register, _) = value.storage {
            let name = std::mem::take(&mut self.frame.names[local.index()]);
            self.name(register, &name);
        }
    }

    /// Gives a register a name for people, unless it has one.
    pub fn name(&mut self, value: Value, name: &str) {
        if let Value::Register(register) = value
            && self.body.registers[register.index].is_empty()
        {
            self.body.registers[register.index].push_str(name);
        }
    }

    fn place(&mut self, place: &Place) -> Held {
        let root = self.frame.locals[place.local.index()];
        (place.path.iter()).fold(root, |held, step| self.step(held, step))
    }

    pub fn operand(&mut self, operand: &Operand) -> Held {
        let constant = match operand {
            Operand::Place(place) => return self.place(place),
            Operand::Constant(constant) => constant,
        };
        let value = match (constant.value, self.scalar_type(constant.ty)) {
            (_, None) => return Held::nowhere(constant.ty),
            (ConstantValue::Bits(bits), Some(scalar)) => Value::Bits(scalar, bits),
            (ConstantValue::Array(id), _) => self.static_arrays[id.index()],
            (ConstantValue::Closure(id), _) => self.static_closure(id),
        };
        Held::register(constant.ty, value)
    }

    pub fn scalar_operand(&mut self, operand: &Operand) -> Value {
        let held = self.operand(operand);
        self.scalar(held)
    }
}

/// A parameter of which only the type is known.
pub(super) fn plain(ty: Scalar) -> Parameter {
    let pointee = Pointee::Unknown;
    Parameter { ty, pointee }
}

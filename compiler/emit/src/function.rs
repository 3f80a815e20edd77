//! A function: its signature, its frame and its blocks.
//!
//! A scalar is passed in a register, and an aggregate by its address. An aggregate result is
//! written through a pointer that comes first.

use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::values::FunctionValue;
use trimaran_lower::{ConstantValue, Function, Local, Mode, Operand, Place, Shape, Terminator};
use trimaran_lower::{LocalInfo, TypeId, heap};

use crate::emitter::Emitter;
use crate::instructions::{Built, Likelihood, Value};
use crate::memory::{AliasClass, Form, Held, Storage, instruction};

/// A generous guess at the spill slots that one statement needs without optimisation.
const SPILLS_PER_STATEMENT: u64 = 64;

/// The state of the function that is being written.
#[derive(Default)]
pub(crate) struct Frame<'c> {
    /// A local that lives in a register is `Nowhere` until its one assignment.
    pub locals: Vec<Held<'c>>,
    /// Where an aggregate result goes, or the scalar that is about to be returned.
    pub result: Option<Held<'c>>,
}

impl<'c> Emitter<'c> {
    pub fn declare_function(&self, function: &Function) -> FunctionValue<'c> {
        let pointer = self.pointer_type();
        let mut inputs = Vec::new();
        if let Form::Aggregate = self.form(function.output) {
            inputs.push((pointer, self.address_facts(function.output, None)));
        }
        for parameter in &function.parameters {
            let ty = function.locals[parameter.local.index()].ty;
            inputs.extend(match (self.form(ty), parameter.mode) {
                (Form::Nothing, _) => None,
                (_, Mode::Inout) => Some((pointer, self.address_facts(ty, None))),
                (Form::Aggregate, _) => Some((pointer, self.address_facts(ty, Some("readonly")))),
                (Form::Scalar(scalar), _) if matches!(self.types[ty].shape, Shape::Array(_)) => {
                    Some((
                        scalar,
                        vec![("dereferenceable", heap::ARRAY_ELEMENTS), ("align", 8)],
                    ))
                }
                (Form::Scalar(scalar), _) => Some((scalar, Vec::new())),
            });
        }

        let ty = self.function_type(
            inputs.iter().map(|input| input.0),
            self.scalar_type(function.output),
        );
        let declared = self.add_private_function(&function.name, ty);
        for (position, (_, facts)) in (0..).zip(inputs) {
            for (name, value) in facts {
                declared.add_attribute(AttributeLoc::Param(position), self.attribute(name, value));
            }
        }
        if function.never_inline {
            self.mark(declared, &["noinline"]);
        }
        if function.is_recursive {
            // Endless recursion must overflow the stack in every profile, and not become a loop.
            self.mark_with_text(declared, "disable-tail-calls", "true");
        }
        declared
    }

    /// What holds for the address of an argument: no two overlap, and none is kept.
    fn address_facts(&self, ty: TypeId, access: Option<&'static str>) -> Vec<(&'static str, u64)> {
        let ty = &self.types[ty];
        let always = [
            ("noalias", 0),
            ("captures", 0),
            ("dereferenceable", ty.size),
            ("align", ty.align),
        ];
        always
            .into_iter()
            .chain(access.map(|name| (name, 0)))
            .collect()
    }

    pub fn define_function(&mut self, function: &Function, declared: FunctionValue<'c>) {
        self.builder
            .position_at_end(self.context.append_basic_block(declared, ""));
        self.builder.unset_current_debug_location();
        self.begin_debug_scope(function, declared);
        self.lay_out_frame(function, declared);
        self.describe_variables(function);
        if function.is_recursive {
            self.check_stack();
        }

        let first = self.current_block();
        let others = function.blocks[1..]
            .iter()
            .map(|_| self.context.append_basic_block(declared, ""));
        let blocks: Vec<BasicBlock> = [first].into_iter().chain(others).collect();
        self.set_debug_location(function.source.as_ref().map(|it| it.1));
        for (block, &start) in function.blocks.iter().zip(&blocks) {
            self.builder.position_at_end(start);
            // Statements that the compiler added have no place in the source. At the start of a
            // block, they take the place of the first statement that has one.
            self.set_debug_location(block.statements.iter().find_map(|it| it.position));
            for statement in &block.statements {
                self.set_debug_location(statement.position);
                self.statement(statement);
            }
            self.terminate(&block.terminator, &blocks);
            self.total_frame_size += SPILLS_PER_STATEMENT * (1 + block.statements.len() as u64);
        }
    }

    fn lay_out_frame(&mut self, function: &Function, declared: FunctionValue<'c>) {
        let mut received = declared.get_param_iter();
        let mut next = || received.next().expect("the signature has every parameter");
        let (ty, storage) = (function.output, Storage::Nowhere);
        self.frame.result = Some(match self.form(ty) {
            Form::Aggregate => Held::at(ty, next(), AliasClass::Anything),
            _ => Held { ty, storage },
        });

        let needs_memory = self.locals_in_memory(function);
        self.frame.locals = (function.locals.iter().zip(needs_memory))
            .map(|(local, needs_memory)| {
                if needs_memory {
                    self.stack_slot(local.ty)
                } else {
                    Held {
                        ty: local.ty,
                        storage,
                    }
                }
            })
            .collect();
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
        let assignments = function.assignment_counts();
        let is_watched = |local: &LocalInfo| self.is_shown_in_debugger(local);
        let mut in_memory: Vec<bool> = (function.locals.iter().zip(assignments))
            .map(|(local, assignments)| match self.form(local.ty) {
                Form::Nothing => false,
                Form::Aggregate => assignments > 0,
                Form::Scalar(_) => assignments > 1 || (assignments == 1 && is_watched(local)),
            })
            .collect();
        for parameter in &function.parameters {
            let local = &function.locals[parameter.local.index()];
            in_memory[parameter.local.index()] =
                parameter.mode != Mode::Inout && is_watched(local) && self.types[local.ty].size > 0;
        }
        in_memory
    }

    pub fn stack_slot(&mut self, ty: TypeId) -> Held<'c> {
        let layout = &self.types[ty];
        let slot = match (self.form(ty), &layout.shape) {
            (Form::Scalar(scalar), shape) if !matches!(shape, Shape::Bool) => scalar,
            _ => self.context.i8_type().array_type(layout.size as u32).into(),
        };
        let address: Value = self.builder.build_alloca(slot, "").built().into();
        instruction(address)
            .set_alignment(layout.align as u32)
            .expect("it is an alloca");
        self.total_frame_size += layout.size;
        Held::at(ty, address, AliasClass::Anything)
    }

    /// Compares an address in this frame with the runtime's limit. That needs no guard page and
    /// no signal, so it works the same on Windows and in WebAssembly.
    fn check_stack(&mut self) {
        let here = self.stack_slot(TypeId::I64).address(self);
        let limit = self.runtime_setting("stack_limit", self.pointer_type());
        let has_room = self.compare(IntPredicate::UGT, here, limit);
        self.fail_unless(has_room, "stack", &[]);
    }

    fn terminate(&mut self, terminator: &Terminator, blocks: &[BasicBlock<'c>]) {
        match terminator {
            Terminator::Goto(next) => self.goto(blocks[next.index()]),
            Terminator::Branch { condition, yes, no } => {
                let condition = self.scalar_operand(condition);
                self.branch(
                    condition,
                    Likelihood::Unknown,
                    blocks[yes.index()],
                    blocks[no.index()],
                );
            }
            Terminator::Return => self.give_back(match self.frame.result.map(|it| it.storage) {
                Some(Storage::Register(value)) => Some(value),
                _ => None,
            }),
            Terminator::Unreachable => drop(self.builder.build_unreachable().built()),
        }
    }

    pub fn assign(&mut self, local: Local, value: Held<'c>) {
        let target = self.frame.locals[local.index()];
        match target.storage {
            Storage::Memory(..) => self.copy(target, value),
            _ => self.frame.locals[local.index()] = value,
        }
    }

    pub fn place(&mut self, place: &Place) -> Held<'c> {
        let root = self.frame.locals[place.local.index()];
        place
            .path
            .iter()
            .fold(root, |held, step| self.step(held, step))
    }

    pub fn operand(&mut self, operand: &Operand) -> Held<'c> {
        let constant = match operand {
            Operand::Place(place) => return self.place(place),
            Operand::Constant(constant) => constant,
        };
        let ty = constant.ty;
        let value = match (constant.value, self.scalar_type(ty)) {
            (_, None) => {
                return Held {
                    ty,
                    storage: Storage::Nowhere,
                };
            }
            (ConstantValue::Bits(bits), Some(scalar)) => self.number(scalar, bits),
            (ConstantValue::Array(id), _) => self.static_arrays[id.index()].into(),
            (ConstantValue::Closure(id), _) => self.static_closure(id).into(),
        };
        Held::register(ty, value)
    }

    pub fn scalar_operand(&mut self, operand: &Operand) -> Value<'c> {
        let held = self.operand(operand);
        self.scalar(held)
    }
}

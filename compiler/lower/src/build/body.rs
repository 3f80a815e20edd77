//! The function that is being built.

use rustc_hash::FxHashMap;
use trimaran_check::{self as typed, Instance};
use trimaran_syntax::{Location, Span};

use super::expressions::tail;
use super::instances::{Instances, Role};
use crate::Goal;
use crate::operation::{BinaryOp, Operation};
use crate::program::*;
use crate::types::TypeId;

/// Nothing if control never gets past the code that was just built, so no more may follow it.
pub(super) type Reached<T = ()> = Option<T>;

pub(super) fn lower_function(
    instances: &mut Instances,
    instance: &Instance,
    role: Role,
) -> Function {
    let source = instances.checked.function(instance.function);
    let mut body = Body::new(instances, &source.name, &instance.arguments);
    body.variables = &source.locals;
    body.span = Some(source.span);
    body.start = body.span;
    let checked = body.instances.checked;
    if body.instances.goal == Goal::Debugging && is_users(checked, source) {
        let file = &checked.sources.file(source.span.file).name;
        body.function.source = Some((file.clone(), position(checked, source.span)));
    }
    body.function.never_inline = source.never_inline;
    body.function.output = body.ty(&source.output);
    for local in &source.locals {
        let ty = body.ty(&local.ty);
        let is_shown = body.function.source.is_some() && !local.name.is_empty();
        let position = is_shown.then(|| position(checked, local.span));
        body.function
            .locals
            .push(LocalInfo::named(ty, &local.name, position));
    }

    let mut mode = Mode::Lend;
    if role == Role::Closure {
        body.receive_captures(instance, &source.captures);
        mode = Mode::Give;
    }
    for &id in &source.params {
        body.receive_parameter(id, mode);
    }
    if source.tracks_caller {
        body.caller_site = Some(body.parameter(TypeId::I64, Mode::Lend));
    }
    if let Some(result) = body.value(&source.body) {
        body.at(tail(&source.body), |body| body.give_back(result));
    }
    body.finish()
}

/// Whether the user wrote a function.
pub(super) fn is_users(checked: &typed::Program, function: &typed::Function) -> bool {
    !function.tracks_caller && !checked.is_library(function.span.file)
}

fn position(checked: &typed::Program, span: Span) -> Position {
    let Location { line, column, .. } = checked.sources.location(span);
    Position { line, column }
}

/// The source's variables are the first locals, in their own order.
pub(super) fn variable(id: typed::LocalId) -> Local {
    Local::new(id.0 as usize)
}

pub(super) struct Body<'b, 'a> {
    pub instances: &'b mut Instances<'a>,
    pub type_arguments: &'b [typed::Type],
    pub variables: &'a [typed::Local],
    pub function: Function,
    pub loops: FxHashMap<typed::Label, Loop>,
    /// Each capture that this closure changes, with the cell that it goes back to.
    pub changed_captures: Vec<(Local, Local)>,
    /// Of the expression that is being built.
    pub span: Option<Span>,
    /// Of the function.
    start: Option<Span>,
    caller_site: Option<Local>,
    current: BlockId,
    /// Whether anything jumps to each block.
    is_targeted: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub start: BlockId,
    pub end: Join,
}

/// Where several paths meet, each with a value.
#[derive(Clone, Copy)]
pub(super) struct Join {
    block: BlockId,
    /// Nothing if the value is `()`.
    result: Option<Local>,
}

impl<'b, 'a> Body<'b, 'a> {
    pub fn new(
        instances: &'b mut Instances<'a>,
        name: &str,
        type_arguments: &'b [typed::Type],
    ) -> Self {
        Self {
            instances,
            type_arguments,
            variables: &[],
            function: Function {
                name: name.to_owned(),
                source: None,
                parameters: Vec::new(),
                output: TypeId::I64,
                locals: Vec::new(),
                blocks: vec![Block::default()],
                is_recursive: false,
                never_inline: false,
                is_small: false,
            },
            loops: FxHashMap::default(),
            changed_captures: Vec::new(),
            span: None,
            start: None,
            caller_site: None,
            current: BlockId::ENTRY,
            is_targeted: vec![true],
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.sort_blocks();
        self.function
    }

    pub fn parameter(&mut self, ty: TypeId, mode: Mode) -> Local {
        let local = self.temporary(ty);
        self.function.parameters.push(Parameter { local, mode });
        local
    }

    fn receive_parameter(&mut self, id: typed::LocalId, by_value: Mode) {
        let local = variable(id);
        let mode = match self.variables[local.index()].mode {
            typed::Mode::Immutable => by_value,
            typed::Mode::Inout => Mode::Inout,
            typed::Mode::Mutable => {
                let argument = self.parameter(self.type_of_local(local), by_value);
                return self.assign(local, argument);
            }
        };
        self.function.parameters.push(Parameter { local, mode });
    }

    pub fn ty(&mut self, ty: &typed::Type) -> TypeId {
        // Every expression asks for its type, so the commonest ones are spared the table.
        match ty {
            typed::Type::Int(typed::IntType::I64) => TypeId::I64,
            typed::Type::Bool => TypeId::BOOL,
            typed::Type::String => TypeId::STRING,
            _ if ty.is_unit() => TypeId::UNIT,
            _ => self.instances.ty(ty.substitute(self.type_arguments)),
        }
    }

    pub fn type_of_local(&self, local: Local) -> TypeId {
        self.function.locals[local.index()].ty
    }

    pub fn temporary(&mut self, ty: TypeId) -> Local {
        self.function.add_temporary(ty)
    }

    /// Where a panic of the current expression is reported.
    pub fn site(&mut self) -> Argument {
        if let Some(site) = self.caller_site {
            return Argument::lend(site);
        }
        let site = self.start.zip(self.span).map_or(0, |(start, span)| {
            (self.instances.anchors).site(&self.function.name, start, span)
        });
        Argument::lend(Constant::i64(site))
    }

    fn push(&mut self, operation: Operation, arguments: Vec<Argument>, result: Option<Local>) {
        let own_file = self
            .function
            .source
            .as_ref()
            .and(self.start)
            .map(|it| it.file);
        let span = self.span.filter(|span| Some(span.file) == own_file);
        self.function.blocks[self.current.index()]
            .statements
            .push(Statement {
                operation,
                arguments,
                result,
                position: span.map(|span| position(self.instances.checked, span)),
            });
    }

    pub fn run(&mut self, operation: Operation, arguments: Vec<Argument>) {
        self.push(operation, arguments, None);
    }

    pub fn compute(
        &mut self,
        operation: Operation,
        arguments: Vec<Argument>,
        ty: TypeId,
    ) -> Operand {
        let result = self.temporary(ty);
        self.push(operation, arguments, Some(result));
        result.into()
    }

    pub fn assign(&mut self, local: Local, value: impl Into<Operand>) {
        self.push(Operation::Read, vec![Argument::lend(value)], Some(local));
    }

    /// Gives a new variable its value, straight from the statement that computed it if it can.
    pub fn initialise(&mut self, local: Local, value: Operand) {
        let statements = &mut self.function.blocks[self.current.index()].statements;
        if let Some(last) = statements.last_mut()
            && let Some(result) = last.result
            && result.index() >= self.variables.len()
            && value == result.into()
        {
            last.result = Some(local);
        } else {
            self.assign(local, value);
        }
    }

    pub fn binary(&mut self, operator: BinaryOp, a: Operand, b: Operand, ty: TypeId) -> Operand {
        let arguments = vec![Argument::lend(a), Argument::lend(b), self.site()];
        self.compute(Operation::Binary(operator), arguments, ty)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default());
        self.is_targeted.push(false);
        BlockId::new(self.function.blocks.len() - 1)
    }

    /// Goes on in another block, once everything that may jump forward to it has been built.
    pub fn enter(&mut self, block: BlockId) -> Reached {
        self.current = block;
        self.is_targeted[block.index()].then_some(())
    }

    fn terminate(&mut self, terminator: Terminator) {
        for next in terminator.successors() {
            self.is_targeted[next.index()] = true;
        }
        self.function.blocks[self.current.index()].terminator = terminator;
    }

    pub fn goto(&mut self, block: BlockId) {
        self.terminate(Terminator::Goto(block));
    }

    pub fn branch(&mut self, condition: Operand, yes: BlockId, no: BlockId) {
        match condition {
            _ if yes == no => self.goto(yes),
            Operand::Constant(constant) if constant.value == ConstantValue::Bits(0) => {
                self.goto(no)
            }
            Operand::Constant(_) => self.goto(yes),
            condition => self.terminate(Terminator::Branch { condition, yes, no }),
        }
    }

    /// Goes on if `condition`, which is not a constant, holds. Else it jumps to `otherwise`.
    pub fn require(&mut self, condition: Operand, otherwise: BlockId) {
        let next = self.new_block();
        self.branch(condition, next, otherwise);
        self.current = next;
    }

    pub fn give_back(&mut self, result: Operand) {
        self.return_captures();
        self.run(Operation::SetResult, vec![Argument::give(result)]);
        self.terminate(Terminator::Return);
    }

    pub fn new_join(&mut self, ty: TypeId) -> Join {
        Join {
            block: self.new_block(),
            result: (ty != TypeId::UNIT).then(|| self.temporary(ty)),
        }
    }

    pub fn arrive(&mut self, join: Join, value: Reached<Operand>) {
        let Some(value) = value else { return };
        if let Some(result) = join.result {
            self.assign(result, value);
        }
        self.goto(join.block);
    }

    pub fn leave(&mut self, join: Join) -> Reached<Operand> {
        self.enter(join.block)?;
        Some(join.result.map_or(Constant::UNIT.into(), Operand::from))
    }
}

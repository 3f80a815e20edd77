//! The state of a symbolic execution.
//!
//! Both sides of a branch are executed, one after the other, and `path` says for which arguments
//! the current place is reached. A store keeps the old value for all other arguments, so variables
//! need no merging where paths meet.

use std::collections::HashMap;
use std::sync::Arc;

use trimaran_check::{
    Callee, Expr, ExprKind, Function, FunctionId, IntType, Intrinsic, Label, LocalId, Program,
    Statement, Type,
};
use trimaran_syntax::Span;

use super::Goal;
use super::formula::{Formula, Term};
use super::integers::{Integers, Theory};
use super::symbolic::Symbolic;

/// In terms of the formula, and apart from that in expressions and copied parts.
const MAX_TERMS: usize = 20_000;
const MAX_WORK: usize = 500_000;

/// Why a path is not followed to its end.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Type,
    /// A method of a type parameter.
    Generic,
    Bound,
    Size,
    /// Only the other theory has the operation.
    Theory,
}

impl Obstacle {
    pub fn describe(self) -> &'static str {
        match self {
            Obstacle::Type | Obstacle::Theory => "it uses more than integers and booleans",
            Obstacle::Generic => "it depends on what its type arguments do",
            Obstacle::Bound => "it may loop or recurse for long",
            Obstacle::Size => "it is too large for the prover",
        }
    }
}

/// Each way out of a branch, a loop or a function: for which arguments, and with which value.
pub type Exits = Vec<(Term, Symbolic)>;

pub struct Frame<'p> {
    pub code: &'p Function,
    /// A parameter in them is one of the goal's, and stands for any type.
    pub type_arguments: Arc<[Type]>,
    pub locals: Vec<Option<Symbolic>>,
    pub returns: Exits,
    pub loops: Vec<Loop>,
}

impl<'p> Frame<'p> {
    pub fn new(
        function: &'p Function,
        type_arguments: Arc<[Type]>,
        arguments: Vec<Symbolic>,
    ) -> Frame<'p> {
        let mut locals = vec![None; function.locals.len()];
        for (id, argument) in function.params.iter().zip(arguments) {
            locals[id.0 as usize] = Some(argument);
        }
        Frame {
            code: function,
            type_arguments,
            locals,
            returns: Vec::new(),
            loops: Vec::new(),
        }
    }
}

pub struct Loop {
    pub label: Label,
    pub breaks: Exits,
    pub continues: Vec<Term>,
}

/// Its methods that give an `Option` give `None` if no path goes on, and `path` is then false.
pub struct Execution<'p> {
    pub(super) program: &'p Program,
    /// The goal's type arguments, with which the program has the functions that it calls.
    pub(super) stand_ins: &'p [Type],
    pub(super) theory: Theory,
    pub(super) bound: usize,
    pub(super) path: Term,
    pub(super) frames: Vec<Frame<'p>>,
    /// Remembers what takes parsing a file to find out.
    pub(super) same_for_all_types: HashMap<FunctionId, bool>,
    work: usize,
    pub formula: Formula,
    pub arguments: Vec<Symbolic>,
    /// Holds for the arguments that satisfy `requires`.
    pub admitted: Term,
    /// Holds for those of them for which the function panics.
    pub panics: Term,
    /// For each kind, the arguments that meet it.
    pub obstacles: Vec<(Obstacle, Term)>,
}

impl<'p> Execution<'p> {
    pub fn of(goal: &Goal<'p>, theory: Theory, bound: usize) -> Execution<'p> {
        let contract = &goal.contract;
        let mut run = Execution {
            program: contract.program(),
            stand_ins: goal.type_arguments,
            theory,
            bound,
            path: Term::TRUE,
            frames: Vec::new(),
            same_for_all_types: HashMap::new(),
            work: 0,
            formula: Formula::default(),
            arguments: Vec::new(),
            admitted: Term::FALSE,
            panics: Term::FALSE,
            obstacles: Vec::new(),
        };
        let known: Arc<[Type]> = goal.known_types().collect();
        let types = contract.parameter_types().map(|ty| ty.substitute(&known));
        run.arguments = types.map(|ty| run.unknown(&ty, &mut Vec::new())).collect();
        let frame = Frame::new(contract.function, known, run.arguments.clone());
        run.frames.push(frame);
        run.body(&contract.function.body, contract.last_requires());
        run
    }

    fn body(&mut self, body: &Expr, last_requires: Option<Span>) -> Option<Symbolic> {
        let Some(clause) = last_requires else {
            self.admitted = Term::TRUE;
            return self.expr(body);
        };
        let ExprKind::Block(statements, value) = &body.kind else {
            return self.give_up(Obstacle::Type);
        };
        let Some(last) = statements.iter().position(|it| checks(it, clause)) else {
            return self.give_up(Obstacle::Type);
        };
        let has_passed = self.statements(&statements[..=last]);
        // Arguments for which a `requires` panics in any way do not satisfy it.
        self.panics = Term::FALSE;
        has_passed?;
        self.admitted = self.path.clone();
        self.statements(&statements[last + 1..])?;
        self.expr(value)
    }

    pub(super) fn frame(&mut self) -> &mut Frame<'p> {
        self.frames.last_mut().expect("a function is running")
    }

    pub(super) fn integers(&mut self, int: IntType) -> Integers<'_> {
        Integers {
            formula: &mut self.formula,
            theory: self.theory,
            int,
        }
    }

    /// A type of the running function's, with its type arguments.
    pub(super) fn actual(&mut self, ty: &Type) -> Type {
        ty.substitute(&self.frame().type_arguments)
    }

    /// Ends the current path here, and gives it.
    pub(super) fn take_path(&mut self) -> Term {
        std::mem::replace(&mut self.path, Term::FALSE)
    }

    pub(super) fn give_up<T>(&mut self, obstacle: Obstacle) -> Option<T> {
        let path = self.take_path();
        match self.obstacles.iter_mut().find(|(it, _)| *it == obstacle) {
            Some((_, paths)) => *paths = self.formula.or(paths, &path),
            None => self.obstacles.push((obstacle, path)),
        }
        None
    }

    pub(super) fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work;
        if self.work > MAX_WORK || self.formula.size > MAX_TERMS {
            return self.give_up(Obstacle::Size);
        }
        (self.path != Term::FALSE).then_some(())
    }

    pub(super) fn panic_unless(&mut self, condition: &Term) -> Option<()> {
        let failing = self.split(condition);
        self.panics = self.formula.or(&self.panics, &failing);
        (self.path != Term::FALSE).then_some(())
    }

    /// Narrows the path to where `condition` holds, and gives the rest.
    pub(super) fn split(&mut self, condition: &Term) -> Term {
        let opposite = self.formula.not(condition);
        let rest = self.formula.and(&self.path, &opposite);
        self.path = self.formula.and(&self.path, condition);
        rest
    }

    /// Executes `expr`, and ends the path in `exits`.
    pub(super) fn leave_by(&mut self, expr: &Expr, exits: &mut Exits) {
        if let Some(value) = self.expr(expr) {
            exits.push((self.take_path(), value));
        }
    }

    /// Goes on where these paths meet. No arguments take two of them.
    pub(super) fn join(&mut self, mut exits: Exits) -> Option<Symbolic> {
        self.path = Term::FALSE;
        let (mut path, mut value) = exits.pop()?;
        for (other_path, other) in exits {
            value = other.or_else(&other_path, value, &mut self.formula);
            path = self.formula.or(&path, &other_path);
        }
        self.path = path;
        Some(value)
    }

    pub(super) fn load(&mut self, local: LocalId) -> Option<Symbolic> {
        let value = self.frame().locals[local.0 as usize].clone();
        let value = value.unwrap_or(Symbolic::Opaque);
        self.spend(value.size())?;
        Some(value)
    }

    /// Changes a variable for the arguments for which `condition` holds.
    pub(super) fn store(&mut self, local: LocalId, condition: &Term, value: Symbolic) {
        let stored = match self.frame().locals[local.0 as usize].take() {
            Some(old) => value.or_else(condition, old, &mut self.formula),
            None => value,
        };
        self.frame().locals[local.0 as usize] = Some(stored);
    }

    pub(super) fn scalar(&mut self, value: Symbolic) -> Option<Term> {
        match value {
            Symbolic::Scalar(term) => Some(term),
            _ => self.give_up(Obstacle::Type),
        }
    }
}

/// Whether this is the statement that the checker has made of the clause at `span`.
fn checks(statement: &Statement, span: Span) -> bool {
    let is_its_panic = |it: &Expr| {
        matches!(
            it.kind,
            ExprKind::Call(Callee::Intrinsic(Intrinsic::Panic, _), _)
        ) && it.span == span
    };
    matches!(statement, Statement::Expr(expr) if expr.holds(&is_its_panic))
}

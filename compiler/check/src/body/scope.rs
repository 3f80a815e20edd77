//! The variables in scope, and the closures that capture them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::build::{Builder, Variable};
use crate::{Label, LocalId, Mode, Type};

pub struct Scopes {
    /// Of the function or closure whose body is being checked.
    pub frame: Frame,
    /// Outermost first.
    enclosing: Vec<Frame>,
    /// For each name, the frame and the local of each variable that has it, innermost last.
    variables: FxHashMap<Rc<str>, Vec<(usize, LocalId)>>,
    declared: Vec<Rc<str>>,
}

pub struct Frame {
    pub builder: Builder,
    pub output: Type,
    /// Where `return` goes in a function that has `ensures` clauses.
    pub exit: Option<Label>,
    /// How many of the first locals come from parameters.
    pub parameters: usize,
    pub loops: Vec<OpenLoop>,
    /// Each local of the enclosing frame that this one uses, and its copy here.
    pub captures: Vec<(LocalId, LocalId)>,
    pub postponed: Postponed,
}

/// The variables that are rewritten once a function's tree is whole and its types are known.
#[derive(Default)]
pub struct Postponed {
    /// Those of a `let` without a value, each with the mode that it was written with.
    pub unset: FxHashMap<LocalId, Mode>,
    /// The variable of each `rest @ ..`, under the temporary that holds the whole array.
    pub rests: FxHashMap<LocalId, LocalId>,
}

/// A loop, or a labelled block.
pub struct OpenLoop {
    pub name: Option<Rc<str>>,
    pub label: Label,
    /// The type of a `break`'s value, which `while` and `for` do not take.
    pub value: Option<Type>,
    pub part: LoopPart,
    pub is_left: bool,
}

/// What is being checked of an [`OpenLoop`].
#[derive(Clone, Copy, PartialEq)]
pub enum LoopPart {
    Body,
    Condition,
    Block,
}

/// The start of a scope.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Frame {
    fn new(output: Type) -> Frame {
        Frame {
            builder: Builder::default(),
            output,
            exit: None,
            parameters: 0,
            loops: Vec::new(),
            captures: Vec::new(),
            postponed: Postponed::default(),
        }
    }
}

impl Scopes {
    pub fn new(output: Type) -> Scopes {
        Scopes {
            frame: Frame::new(output),
            enclosing: Vec::new(),
            variables: FxHashMap::default(),
            declared: Vec::new(),
        }
    }

    pub fn open(&self) -> Mark {
        Mark(self.declared.len())
    }

    pub fn close(&mut self, mark: Mark) {
        for name in self.declared.drain(mark.0..) {
            self.variables.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub fn declare(&mut self, name: &Rc<str>, local: LocalId) {
        let shadowed = self.variables.entry(name.clone()).or_default();
        shadowed.push((self.enclosing.len(), local));
        self.declared.push(name.clone());
    }

    /// The variable of this name, captured by every closure between it and here.
    pub fn find(&mut self, name: &str) -> Option<Variable> {
        let &(owner, mut id) = self.variables.get(name)?.last()?;
        let mut frames = self.enclosing[owner..].iter_mut().chain([&mut self.frame]);
        let local = &frames.next()?.builder.locals[id.0 as usize];
        let (ty, span) = (local.ty.clone(), local.span);
        for frame in frames {
            id = match frame.captures.iter().find(|(outer, _)| *outer == id) {
                Some(&(_, copy)) => copy,
                None => {
                    let copy = frame.builder.local(name, ty.clone(), Mode::Immutable, span);
                    frame.captures.push((id, copy.id));
                    copy.id
                }
            };
        }
        Some(Variable { id, ty, span })
    }

    pub fn has(&self, name: &str) -> bool {
        self.variables.get(name).is_some_and(|it| !it.is_empty())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(|name| &**name)
    }

    pub fn enter_closure(&mut self, output: Type) {
        let outer = std::mem::replace(&mut self.frame, Frame::new(output));
        self.enclosing.push(outer);
    }

    /// Ends the closure, or else the function itself.
    pub fn leave(&mut self) -> Frame {
        let outer = self.enclosing.pop();
        std::mem::replace(
            &mut self.frame,
            outer.unwrap_or_else(|| Frame::new(Type::ERROR)),
        )
    }
}

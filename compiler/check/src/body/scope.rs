//! The variables in scope, and the closures that capture them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::Span;

use crate::build::{Builder, Variable};
use crate::{Expr, ExprKind, Label, Local, LocalId, Mode, Type};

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
    /// The variables that stand for a part of another, each with the first of those that its
    /// pattern binds.
    pub aliases: FxHashMap<LocalId, LocalId>,
    /// The closures that change their captures, under the variables that name them. Each is made
    /// anew wherever it is mentioned.
    pub named_closures: FxHashMap<LocalId, Expr>,
    /// The locals through which a call lends a place to a closure.
    pub cells: FxHashSet<LocalId>,
    pub postponed: Postponed,
}

/// The variables that are rewritten once a function's tree is whole and its types are known.
#[derive(Default)]
pub struct Postponed {
    /// Those of a `let` without a value, each with the mode that it was written with.
    pub unset: FxHashMap<LocalId, Mode>,
    /// The variable of each `rest @ ..`, under the temporary that holds the whole array.
    pub rests: FxHashMap<LocalId, LocalId>,
    /// The range that each is the name of, with temporaries for its ends.
    pub ranges: FxHashMap<LocalId, Expr>,
    /// Those of the `ranges` that are walks, each with the number of loops around its `let`.
    pub walks: FxHashMap<LocalId, usize>,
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
            aliases: FxHashMap::default(),
            named_closures: FxHashMap::default(),
            cells: FxHashSet::default(),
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
        let &(owner, id) = self.variables.get(name)?.last()?;
        let variable = self.capture(owner, id);
        self.end_repeated_walk(owner, id);
        // A closure gets the ends of a named range too. It keeps only the captures that it uses.
        let home = self.enclosing.get(owner);
        if let Some(mut range) = home.and_then(|it| it.postponed.ranges.get(&id)).cloned() {
            self.capture_all(owner, &mut range);
            self.frame.postponed.ranges.insert(variable.id, range);
        }
        Some(variable)
    }

    /// Makes the name of a walk an ordinary array, if a use here may run many times for one `let`.
    fn end_repeated_walk(&mut self, owner: usize, id: LocalId) {
        let is_captured = owner < self.enclosing.len();
        let home = self.enclosing.get_mut(owner).unwrap_or(&mut self.frame);
        if let Some(&loops) = home.postponed.walks.get(&id)
            && (is_captured || home.loops.len() > loops)
        {
            home.postponed.walks.remove(&id);
            home.postponed.ranges.remove(&id);
        }
    }

    /// The closure that changes its captures and has this name, and where the name is declared.
    pub fn find_closure(&mut self, name: &str) -> Option<(Expr, Span)> {
        let &(owner, id) = self.variables.get(name)?.last()?;
        let frame = self.enclosing.get(owner).unwrap_or(&self.frame);
        let mut closure = frame.named_closures.get(&id)?.clone();
        let span = frame.builder.locals[id.0 as usize].span;
        self.capture_all(owner, &mut closure);
        Some((closure, span))
    }

    fn capture_all(&mut self, owner: usize, expr: &mut Expr) {
        if let ExprKind::Local(id) = &mut expr.kind {
            *id = self.capture(owner, *id).id;
        }
        expr.for_each_child_mut(&mut |child| self.capture_all(owner, child));
    }

    /// The local `id` of the frame at depth `owner`, as this frame has it.
    fn capture(&mut self, owner: usize, mut id: LocalId) -> Variable {
        let mut frames = self.enclosing[owner..].iter_mut().chain([&mut self.frame]);
        let home = frames.next().expect("the current frame is there");
        let Local { name, ty, span, .. } = &home.builder.locals[id.0 as usize];
        for frame in frames {
            id = match frame.captures.iter().find(|(outer, _)| *outer == id) {
                Some(&(_, copy)) => copy,
                None => {
                    let copy = frame
                        .builder
                        .local(name, ty.clone(), Mode::Immutable, *span);
                    frame.captures.push((id, copy.id));
                    copy.id
                }
            };
        }
        let (ty, span) = (ty.clone(), *span);
        Variable { id, ty, span }
    }

    /// The local itself, or the variable that it captures. Also says whether that is a parameter.
    pub fn original(&self, mut id: LocalId) -> (&Local, bool) {
        let (mut frame, mut outer) = (&self.frame, self.enclosing.iter().rev());
        while let Some(&(captured, _)) = frame.captures.iter().find(|(_, copy)| *copy == id)
            && let Some(next) = outer.next()
        {
            (frame, id) = (next, captured);
        }
        let index = id.0 as usize;
        (&frame.builder.locals[index], index < frame.parameters)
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

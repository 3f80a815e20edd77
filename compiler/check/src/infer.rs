//! The unknown types of one function, and unification.
//!
//! Types share their parts, so a small program can spell an enormous one. Every walk here has a
//! budget of [`MAX_TYPE_SIZE`] steps.

use trimaran_syntax::Span;

use crate::{MAX_TYPE_SIZE, Type};

#[derive(Default)]
pub struct Inference {
    variables: Vec<Variable>,
    /// Each change with what was there before, so that a failed attempt leaves no trace.
    trail: Vec<(u32, State)>,
    /// The type parameters that an integer literal may take.
    pub integer_params: Vec<u32>,
}

struct Variable {
    state: State,
    origin: Span,
    /// A bound on the length of the chains of variables that end in this one.
    height: u32,
}

#[derive(Clone)]
enum State {
    Open(Kind),
    Solved(Type),
}

/// What is known of an open variable. Where two meet, the later kind in this list stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Any,
    /// Has met only expressions that give no value; `()` if nothing else is learned.
    Diverging,
    /// Of an integer literal; `i64` if nothing else is learned.
    Integer,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    changes: usize,
    variables: usize,
}

impl Inference {
    pub fn fresh(&mut self, origin: Span) -> Type {
        self.open(Kind::Any, origin)
    }

    pub fn fresh_integer(&mut self, origin: Span) -> Type {
        self.open(Kind::Integer, origin)
    }

    pub fn fresh_diverging(&mut self, origin: Span) -> Type {
        self.open(Kind::Diverging, origin)
    }

    fn open(&mut self, kind: Kind, origin: Span) -> Type {
        let state = State::Open(kind);
        self.variables.push(Variable {
            state,
            origin,
            height: 0,
        });
        Type::Unknown(self.variables.len() as u32 - 1)
    }

    /// `ty`, or what it is known to be if it is a variable.
    pub fn shallow<'t>(&'t self, mut ty: &'t Type) -> &'t Type {
        while let Some(State::Solved(solution)) = self.state(ty) {
            ty = solution;
        }
        ty
    }

    fn state(&self, ty: &Type) -> Option<&State> {
        match ty {
            Type::Unknown(index) => Some(&self.variables.get(*index as usize)?.state),
            _ => None,
        }
    }

    fn kind(&self, ty: &Type) -> Option<Kind> {
        match self.state(self.shallow(ty))? {
            State::Open(kind) => Some(*kind),
            State::Solved(_) => None,
        }
    }

    /// Is this the type of an integer literal that nothing has decided yet?
    pub fn is_open_integer(&self, ty: &Type) -> bool {
        self.kind(ty) == Some(Kind::Integer)
    }

    /// `ty` with all that is known filled in, unless that is too large.
    pub fn resolve(&self, ty: &Type) -> Option<Type> {
        let mut room = MAX_TYPE_SIZE + 1;
        let resolved = self.resolve_within(ty, &mut room);
        (room > 0).then(|| resolved.unwrap_or_else(|| ty.clone()))
    }

    /// Nothing where `ty` stays as it is, which spares most types a copy.
    fn resolve_within(&self, ty: &Type, room: &mut usize) -> Option<Type> {
        *room = room.checked_sub(1)?;
        let known = self.shallow(ty);
        let parts = known.parts().enumerate();
        let mut changed: Vec<_> = parts
            .filter_map(|(index, part)| Some((index, self.resolve_within(part, room)?)))
            .collect();
        if changed.is_empty() {
            return (!std::ptr::eq(known, ty)).then(|| known.clone());
        }
        changed.reverse();
        let mut positions = 0..;
        Some(known.map_parts(|part| {
            let position = positions.next();
            let new = changed.pop_if(|(index, _)| Some(*index) == position);
            new.map_or_else(|| part.clone(), |(_, new)| new)
        }))
    }

    /// Makes the two one type, or changes nothing and says that it cannot.
    pub fn unify(&mut self, a: &Type, b: &Type) -> bool {
        let mark = self.mark();
        let unified = self.unify_within(a, b, &mut { MAX_TYPE_SIZE });
        if !unified {
            self.undo(mark);
        }
        unified
    }

    /// Gives up with success when it runs out of room: `resolve` refuses such a type later.
    fn unify_within(&mut self, a: &Type, b: &Type, room: &mut usize) -> bool {
        let Some(left) = room.checked_sub(1) else {
            return true;
        };
        *room = left;
        let (a, b) = (self.shallow(a).clone(), self.shallow(b).clone());
        match (self.kind(&a), self.kind(&b), &a, &b) {
            (Some(_), Some(_), _, _) if a == b => true,
            (Some(x), Some(y), &Type::Unknown(i), &Type::Unknown(j)) => {
                self.merge(i.min(j), i.max(j), x.max(y));
                true
            }
            (Some(kind), _, &Type::Unknown(index), other)
            | (_, Some(kind), other, &Type::Unknown(index)) => self.solve(index, kind, other),
            (_, _, Type::Unknown(_), other) | (_, _, other, Type::Unknown(_)) => {
                // One side has already been reported as wrong. Mark the unknown parts of the other
                // side as errors too, so that they do not get a second message.
                other
                    .parts()
                    .all(|it| self.unify_within(it, &Type::ERROR, room))
            }
            _ => {
                let mut parts = a.parts().zip(b.parts());
                a.has_shape_of(&b) && parts.all(|(a, b)| self.unify_within(a, b, room))
            }
        }
    }

    /// The lower points at the higher, which keeps chains short.
    fn merge(&mut self, older: u32, younger: u32, kind: Kind) {
        let height = |index: u32| self.variables[index as usize].height;
        let (low, high) = if height(older) < height(younger) {
            (older, younger)
        } else {
            (younger, older)
        };
        self.variables[high as usize].height = height(high).max(height(low) + 1);
        self.set(high, State::Open(kind));
        self.set(low, State::Solved(Type::Unknown(high)));
    }

    fn solve(&mut self, index: u32, kind: Kind, solution: &Type) -> bool {
        let is_possible = match solution {
            Type::Int(_) | Type::Unknown(_) => true,
            Type::Param(param) if kind == Kind::Integer => self.integer_params.contains(param),
            _ => kind != Kind::Integer && !self.occurs(index, solution, &mut { MAX_TYPE_SIZE }),
        };
        if is_possible {
            self.set(index, State::Solved(solution.clone()));
        }
        is_possible
    }

    fn occurs(&self, index: u32, ty: &Type, room: &mut usize) -> bool {
        let ty = self.shallow(ty);
        *room > 0 && {
            *room -= 1;
            *ty == Type::Unknown(index) || ty.parts().any(|part| self.occurs(index, part, room))
        }
    }

    fn set(&mut self, index: u32, state: State) {
        let before = std::mem::replace(&mut self.variables[index as usize].state, state);
        self.trail.push((index, before));
    }

    pub fn mark(&self) -> Mark {
        Mark {
            changes: self.trail.len(),
            variables: self.variables.len(),
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (index, state) in self.trail.drain(mark.changes..).rev() {
            self.variables[index as usize].state = state;
        }
        self.variables.truncate(mark.variables);
    }

    /// Gives every open variable its default. Says where the first that has none came from.
    pub fn apply_defaults(&mut self) -> Option<Span> {
        let mut undecided = None;
        for Variable { state, origin, .. } in &mut self.variables {
            *state = State::Solved(match state {
                State::Solved(_) => continue,
                State::Open(Kind::Integer) => Type::I64,
                State::Open(Kind::Diverging) => Type::unit(),
                State::Open(Kind::Any) => {
                    undecided.get_or_insert(*origin);
                    Type::ERROR
                }
            });
        }
        undecided
    }
}

//! Walks a function in the order in which it runs, with what is known at each point.

use rustc_hash::FxHashMap;

use crate::*;

/// What a [`Flow`] knows at one point of a function.
pub trait Facts: Clone + Default {
    /// Takes in what is known on another path to the same point.
    fn merge(&mut self, other: Self);
}

/// Nothing if no path gets to the point.
pub type State<F> = Option<F>;

/// Adds the paths of `other` to those of `state`.
pub fn join<F: Facts>(state: &mut State<F>, other: State<F>) {
    match (state.as_mut(), other) {
        (Some(facts), Some(other)) => facts.merge(other),
        (None, other) => *state = other,
        (_, None) => {}
    }
}

/// The paths that lead to the point of a walk, and those that have jumped away before it.
pub struct Paths<F> {
    pub here: State<F>,
    loops: FxHashMap<Label, Jumps<F>>,
}

/// Where the paths through a loop's body lead.
#[derive(Default)]
struct Jumps<F> {
    out: State<F>,
    back: State<F>,
}

impl<F: Facts> Paths<F> {
    pub fn at_start() -> Self {
        Paths {
            here: Some(F::default()),
            loops: FxHashMap::default(),
        }
    }

    /// Goes on from `state`, and gives the state that was here.
    pub fn switch_to(&mut self, state: State<F>) -> State<F> {
        std::mem::replace(&mut self.here, state)
    }

    /// At the end of a loop's body, goes on after the loop. Gives the start of the next turn.
    pub fn leave_loop(&mut self, label: Label) -> State<F> {
        let Jumps { out, mut back } = self.loops.remove(&label).unwrap_or_default();
        join(&mut back, self.switch_to(out));
        back
    }

    /// Ends the paths at an expression that gives no value.
    fn jump(&mut self, expr: &Expr) {
        let state = self.here.take();
        match expr.kind {
            ExprKind::Break(label, _) => join(&mut self.loops.entry(label).or_default().out, state),
            ExprKind::Continue(label) => {
                join(&mut self.loops.entry(label).or_default().back, state);
            }
            _ => {}
        }
    }
}

/// A check that follows the paths through a function. Branches and jumps are followed for it.
pub trait Flow {
    type Facts: Facts;

    fn paths(&mut self) -> &mut Paths<Self::Facts>;

    /// Walks the statements and then the value.
    fn block(&mut self, statements: &[Statement], value: &Expr);

    /// Walks the body once, and then [leaves the loop](Paths::leave_loop).
    fn repeat(&mut self, label: Label, body: &Expr);

    /// Walks an expression that is no block, branch or loop, with its operands.
    fn operation(&mut self, expr: &Expr);

    /// Goes on where the condition holds, and gives the state where it does not.
    fn test(&mut self, condition: &Expr) -> State<Self::Facts> {
        self.expr(condition);
        self.paths().here.clone()
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Block(statements, value) => self.block(statements, value),
            ExprKind::If(condition, then, otherwise) => {
                let failed = self.test(condition);
                self.expr(then);
                let after_then = self.paths().switch_to(failed);
                self.expr(otherwise);
                join(&mut self.paths().here, after_then);
            }
            ExprKind::Match(subject, arms) => {
                self.expr(subject);
                self.arms(arms);
            }
            ExprKind::Loop(label, body) => self.repeat(*label, body),
            _ => self.operation(expr),
        }
        let is_jump = matches!(expr.kind, ExprKind::Break(..) | ExprKind::Continue(_));
        if is_jump || expr.ty == Type::Never {
            self.paths().jump(expr);
        }
    }

    fn arms(&mut self, arms: &[Arm]) {
        let (mut unmatched, mut end) = (self.paths().here.take(), None);
        for arm in arms {
            self.paths().here = unmatched.clone();
            if let Some(guard) = &arm.guard {
                join(&mut unmatched, self.test(guard));
            }
            self.expr(&arm.body);
            join(&mut end, self.paths().here.take());
        }
        self.paths().here = end;
    }
}

//! Which variables may still be read, at the point that the backward walk has come to.

use trimaran_check::{Expr, ExprKind, Function, Label, LocalId, Mode, Type};

#[derive(Clone)]
pub struct Locals(Vec<u64>);

impl Locals {
    fn set(&mut self, local: LocalId, is_in: bool) -> bool {
        let (word, bit) = (&mut self.0[local.0 as usize / 64], 1 << (local.0 % 64));
        let was_in = *word & bit != 0;
        *word = if is_in { *word | bit } else { *word & !bit };
        was_in
    }

    /// Those that are not in `other`, from the last to be declared.
    pub fn without(&self, other: &Locals) -> impl Iterator<Item = LocalId> {
        let words = self.0.iter().zip(&other.0).map(|(own, other)| own & !other);
        let words = words.enumerate().rev().filter(|&(_, word)| word != 0);
        words.flat_map(|(index, word)| {
            let bits = (0..64).rev().filter(move |bit| word & (1 << bit) != 0);
            bits.map(move |bit| LocalId(index as u32 * 64 + bit))
        })
    }

    fn add(&mut self, other: &Locals) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(word, other)| *word |= other);
    }
}

pub struct Liveness {
    live: Locals,
    /// The `inout` parameters and captures, which the caller reads.
    at_return: Locals,
    loops: Vec<OpenLoop>,
}

struct OpenLoop {
    label: Label,
    at_start: Locals,
    after: Locals,
}

impl Liveness {
    pub fn new(function: &Function) -> Liveness {
        let mut live = Locals(vec![0; function.locals.len().div_ceil(64)]);
        for &param in function.params.iter().chain(&function.captures) {
            live.set(param, function.local(param).mode == Mode::Inout);
        }
        Liveness {
            at_return: live.clone(),
            live,
            loops: Vec::new(),
        }
    }

    /// Says whether it is the last read.
    pub fn read(&mut self, local: LocalId) -> bool {
        !self.live.set(local, true)
    }

    pub fn is_live(&self, local: LocalId) -> bool {
        self.live.0[local.0 as usize / 64] & (1 << (local.0 % 64)) != 0
    }

    pub fn overwrite(&mut self, local: LocalId) {
        self.live.set(local, false);
    }

    pub fn now(&self) -> Locals {
        self.live.clone()
    }

    /// Goes on from another point, and gives the one that it leaves.
    pub fn switch(&mut self, to: Locals) -> Locals {
        std::mem::replace(&mut self.live, to)
    }

    /// From here, the program may also go to `other`.
    pub fn join(&mut self, other: &Locals) {
        self.live.add(other);
    }

    pub fn at_return(&mut self) {
        self.live = self.at_return.clone();
    }

    pub fn at_break(&mut self, label: Label) {
        self.live = self.open_loop(label).after.clone();
    }

    pub fn at_continue(&mut self, label: Label) {
        self.live = self.open_loop(label).at_start.clone();
    }

    fn open_loop(&self, label: Label) -> &OpenLoop {
        let found = self.loops.iter().rfind(|it| it.label == label);
        found.expect("a jump is inside its loop")
    }

    /// Comes to the end of a loop's body. The next turn is taken to read every outer variable
    /// that the body mentions, and all that is read wherever the body could jump to.
    pub fn enter_loop(&mut self, label: Label, body: &Expr) {
        let after = self.now();
        self.live.add(&self.at_return);
        if let Some(outer) = self.loops.last() {
            self.live.add(&outer.at_start);
        }
        if may_repeat(label, body) {
            self.add_free_variables(body);
        }
        let at_start = self.now();
        self.loops.push(OpenLoop {
            label,
            at_start,
            after,
        });
    }

    pub fn leave_loop(&mut self) {
        self.loops.pop();
    }

    /// A variable's uses all lie inside the expression that binds it, so children come first.
    fn add_free_variables(&mut self, expr: &Expr) {
        expr.for_each_child(&mut |child| self.add_free_variables(child));
        if let ExprKind::Local(local) = expr.kind {
            self.read(local);
        }
        for place in expr.changed_places() {
            self.read(place.local);
        }
        for local in super::pattern::bound_by(expr) {
            self.overwrite(local);
        }
    }
}

/// A labelled block, and the body of a function with an `ensures`, are loops that never repeat.
fn may_repeat(label: Label, body: &Expr) -> bool {
    body.ty != Type::Never
        || body.holds(&|it| matches!(it.kind, ExprKind::Continue(to) if to == label))
}

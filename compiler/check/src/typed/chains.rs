//! The methods that chains are made of, and the chains that call a closure for items nobody uses.

use trimaran_syntax::{Diagnostic, Span};

use super::*;

/// These make a new array of all of another.
pub const REARRANGERS: [&str; 4] = ["rev", "enumerate", "step_by", "zip"];

/// These give a slice, which costs nothing if the array exists already.
pub const SLICERS: [&str; 4] = ["take", "skip", "skip_while", "slice"];

/// These call a closure for every item, and make an array of what it gives or accepts.
pub const MAPPERS: [&str; 3] = ["map", "filter", "filter_map"];

/// This appends one array to another, in place if it can. So it waits only if items may go unused.
pub const JOINER: &str = "chain";

/// These turn a cursor into an array, and back.
pub const CONVERTERS: [&str; 2] = ["to_array", "from_array"];

/// Whether this method of arrays may do without some of the items.
pub fn may_leave_items(method: &str) -> bool {
    const METHODS: &str = "all any at_index contains ends_with find find_map first get index_of \
        is_empty last len map_while nth position rfind rposition slice starts_with take take_while \
        try_fold try_for_each try_map";
    METHODS.split(' ').any(|it| it == method)
}

/// How many of the first operands of a step or an end are sequences.
pub fn sequence_count(method: &str) -> usize {
    match method {
        "zip" | JOINER | "lazy_chain" => 2,
        _ => 1,
    }
}

impl Expr {
    /// Whether this turn of the loop with that label may be its last, whatever items are left.
    pub(crate) fn may_leave_loop(&self, label: Label) -> bool {
        // The loops around it were given their labels earlier.
        self.holds(&|it| match it.kind {
            ExprKind::Break(target, _) => target.0 <= label.0,
            ExprKind::Continue(target) => target.0 < label.0,
            ExprKind::Return(_) => true,
            _ => false,
        })
    }

    /// The arguments of a call that are values.
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Expr> {
        let arguments = match &self.kind {
            ExprKind::Call(_, arguments) => &arguments[..],
            _ => &[],
        };
        arguments.iter().filter_map(|argument| match argument {
            Argument::Value(value) => Some(value),
            Argument::Inout(_) => None,
        })
    }
}

impl Program {
    /// Adds a warning for each `map` or `filter` that goes over all items, though few may be used.
    pub(super) fn find_eager_steps(&self, function: &Function, found: &mut Vec<Diagnostic>) {
        function.body.for_each(&mut |expr| {
            if let Some((chain, reader)) = self.partly_read(expr, function) {
                self.find_eager_step(chain, reader, found);
            }
        });
    }

    /// The sequence of which `expr` may use only a part, and the place that reads it.
    fn partly_read<'e>(&self, expr: &'e Expr, function: &Function) -> Option<(&'e Expr, Span)> {
        match &expr.kind {
            ExprKind::Index(array, _) => Some((array, expr.span)),
            // This is what a `for` has become.
            ExprKind::Block(setup, value)
                if let [Statement::Let(Pattern::Bind(id, None), source), ..] = &setup[..]
                    && function.local(*id).name.is_empty()
                    && let ExprKind::Loop(label, body) = &value.kind
                    && let ExprKind::If(_, turn, _) = &body.kind
                    && turn.may_leave_loop(*label) =>
            {
                Some((source, value.span))
            }
            _ if self
                .sequence_method(expr)
                .is_some_and(|it| may_leave_items(it) && it != "len") =>
            {
                Some((expr.operands().next()?, expr.span))
            }
            _ => None,
        }
    }

    fn find_eager_step(&self, chain: &Expr, reader: Span, found: &mut Vec<Diagnostic>) {
        let Some(name) = self.sequence_method(chain) else {
            return;
        };
        if MAPPERS.contains(&name) {
            let message = format!("this `{name}` calls its closure for every item");
            let help = "move the work into a `find`, a `find_map` or the loop's body, \
                since only calls that plainly cannot print, panic or loop are put off";
            let warning = Diagnostic::warning(chain.span, message);
            found.push(
                warning
                    .related(reader, "this may need only some")
                    .help(help),
            );
        } else if REARRANGERS.contains(&name)
            || SLICERS.contains(&name)
            || CONVERTERS.contains(&name)
            || name.starts_with("lazy_")
        {
            for operand in chain.operands().take(sequence_count(name)) {
                self.find_eager_step(operand, reader, found);
            }
        }
    }

    /// The name of the method of arrays, or of its twin, that `expr` calls.
    fn sequence_method(&self, expr: &Expr) -> Option<&str> {
        let ExprKind::Call(Callee::Function(callee), _) = &expr.kind else {
            return None;
        };
        let callee = self.functions.get(callee.function.0 as usize)?.as_ref()?;
        let (owner, name) = callee.name.rsplit_once("::")?;
        (callee.tracks_caller && matches!(owner, "[T]" | "std::lazy")).then_some(name)
    }
}

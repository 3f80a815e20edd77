//! Finds the changes that copy an array or a string, because another variable still shares it.
//!
//! One walk numbers the reads and changes of a function in the order of evaluation. It does not tell
//! branches or elements apart, so what it finds is advice, and is given only when asked for.

use trimaran_syntax::{Diagnostic, Span};

use super::*;

/// How many types the search for an array inside a type looks at.
const MAX_TYPES: usize = 100;

/// How many later uses of a variable are looked at for each copy, which keeps the time linear.
const MAX_USES: usize = 200;

impl Program {
    /// A warning for each place in the program's own code where a change has to copy first, or a
    /// chain has to compute items that may not be used.
    pub fn copies(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for function in self.own_functions().map(|id| self.function(id)) {
            let mut walk = Walk {
                program: self,
                function,
                clock: 0,
                loops: Vec::new(),
                open_loops: Vec::new(),
                declared: vec![0; function.locals.len()],
                uses: vec![Vec::new(); function.locals.len()],
                shares: Vec::new(),
                handed_over: Vec::new(),
            };
            walk.expr(&function.body);
            self.find_eager_steps(function, &mut found);
            found.extend(walk.shares.iter().flat_map(|share| walk.copies_for(share)));
            found.extend(
                walk.handed_over
                    .iter()
                    .filter_map(|it| walk.copy_in_callee(it)),
            );
        }
        found.sort_by_key(|it| it.span);
        found.dedup_by_key(|it| it.span);
        found
    }

    fn may_hold_array(&self, ty: &Type, room: &mut usize) -> bool {
        *room = room.saturating_sub(1);
        match ty {
            Type::Array(_) | Type::String => true,
            Type::Adt(..) | Type::Tuple(_) | Type::Dyn(..) if *room > 0 => {
                let mut fields =
                    (0..self.variant_count(ty)).flat_map(|it| self.field_types(ty, it));
                fields.any(|field| self.may_hold_array(&field, room))
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Read,
    /// Writes into an array that is in the place.
    Change,
    /// Assigns, or releases.
    Replace,
}

#[derive(Clone)]
struct Use {
    kind: Kind,
    place: Place,
    time: usize,
    /// The innermost loop around it.
    in_loop: Option<usize>,
}

struct Loop {
    start: usize,
    end: usize,
    outer: Option<usize>,
}

/// From `time` on, two places share their memory.
struct Share {
    places: [Place; 2],
    time: usize,
}

struct Walk<'a> {
    program: &'a Program,
    function: &'a Function,
    clock: usize,
    loops: Vec<Loop>,
    open_loops: Vec<usize>,
    /// The time at which each local is bound.
    declared: Vec<usize>,
    /// By [`LocalId`], in the order of time.
    uses: Vec<Vec<Use>>,
    shares: Vec<Share>,
    /// The arguments of `mut` parameters, each at the time of its call, with the callee's name.
    handed_over: Vec<(Use, &'a str)>,
}

impl<'a> Walk<'a> {
    fn expr(&mut self, expr: &Expr) {
        if let Some(place) = expr.as_place() {
            for step in &place.steps {
                if let Step::Index(index) = step {
                    self.expr(index);
                }
            }
            return self.record(Kind::Read, &place);
        }
        match &expr.kind {
            ExprKind::Block(statements, value) => {
                for statement in statements {
                    let (Statement::Let(_, value) | Statement::Expr(value)) = statement;
                    self.expr(value);
                    if let Statement::Let(pattern, _) = statement {
                        self.bind(pattern, value);
                    }
                }
                self.expr(value);
            }
            ExprKind::Match(subject, arms) => {
                self.expr(subject);
                for arm in arms {
                    self.bind(&arm.pattern, subject);
                    arm.guard
                        .iter()
                        .chain([&arm.body])
                        .for_each(|it| self.expr(it));
                }
            }
            ExprKind::Loop(_, body) => {
                let (index, outer) = (self.loops.len(), self.open_loops.last().copied());
                let start = self.tick();
                self.loops.push(Loop {
                    start,
                    end: start,
                    outer,
                });
                self.open_loops.push(index);
                self.expr(body);
                self.open_loops.pop();
                // A body that always leaves is no loop.
                if body.ty != Type::Never {
                    self.loops[index].end = self.tick();
                }
            }
            _ => {
                expr.for_each_child(&mut |child| self.expr(child));
                self.effects(expr);
            }
        }
    }

    fn effects(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign(place, ..) | ExprKind::Release(place) => {
                self.record(Kind::Replace, place)
            }
            _ => expr
                .changed_places()
                .for_each(|place| self.record(Kind::Change, place)),
        }
        if let ExprKind::Call(Callee::Function(callee), arguments) = &expr.kind
            && let Some(Some(callee)) = self.program.functions.get(callee.function.0 as usize)
        {
            for (argument, &param) in arguments.iter().zip(&callee.params) {
                if let Argument::Value(value) = argument
                    && callee.local(param).mode == Mode::Mutable
                    && self.is_costly(&value.ty)
                    && let Some(place) = value.as_place()
                {
                    let handed = self.use_now(Kind::Change, &place);
                    self.handed_over.push((handed, &callee.name));
                }
            }
        }
    }

    /// The variables of `pattern` share what `value` is a copy of.
    fn bind(&mut self, pattern: &Pattern, value: &Expr) {
        if let Pattern::Bind(id, _) = pattern {
            let time = self.tick();
            self.declared[id.0 as usize] = time;
            let Local { ty, span, .. } = self.function.local(*id);
            if let Some(source) = self.source_of(value).filter(|_| self.is_costly(ty)) {
                let copy = Place {
                    local: *id,
                    steps: Vec::new(),
                    span: *span,
                };
                self.shares.push(Share {
                    places: [copy, source],
                    time,
                });
            }
        }
        pattern.parts().for_each(|part| self.bind(part, value));
    }

    /// The place that `value` is a copy of, or of a part of: `rows[i]`, `map.get(key).unwrap()`.
    fn source_of(&self, value: &Expr) -> Option<Place> {
        match &value.kind {
            ExprKind::Block(_, value) => self.source_of(value),
            ExprKind::Call(Callee::Function(callee), arguments)
                if let Some(Some(callee)) =
                    self.program.functions.get(callee.function.0 as usize)
                    && callee.tracks_caller
                    && let Some((
                        _,
                        "get" | "first" | "last" | "unwrap" | "unwrap_or" | "expect",
                    )) = callee.name.rsplit_once("::")
                    && let Some(Argument::Value(receiver)) = arguments.first() =>
            {
                self.source_of(receiver)
            }
            _ => value.as_place(),
        }
    }

    fn is_costly(&self, ty: &Type) -> bool {
        self.program.may_hold_array(ty, &mut { MAX_TYPES })
    }

    fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    fn use_now(&mut self, kind: Kind, place: &Place) -> Use {
        Use {
            kind,
            place: place.clone(),
            time: self.tick(),
            in_loop: self.open_loops.last().copied(),
        }
    }

    fn record(&mut self, kind: Kind, place: &Place) {
        let used = self.use_now(kind, place);
        self.uses[place.local.0 as usize].push(used);
    }

    /// The uses that overlap `place` from `time` on, up to one that replaces all of it.
    fn uses_after(&self, place: &Place, time: usize) -> (Vec<&Use>, Option<usize>) {
        let uses = &self.uses[place.local.0 as usize];
        let later = uses[uses.partition_point(|it| it.time <= time)..]
            .iter()
            .take(MAX_USES);
        let mut found = Vec::new();
        for used in later.filter(|it| steps_may_overlap(&it.place.steps, &place.steps)) {
            if used.kind == Kind::Replace && used.place.steps.len() <= place.steps.len() {
                return (found, Some(used.time));
            }
            found.push(used);
        }
        (found, None)
    }

    /// The first change of each side of `share` at which the other side is still needed.
    fn copies_for(&self, share: &Share) -> Vec<Diagnostic> {
        let [a, b] = &share.places;
        let copies = [(a, b), (b, a)].into_iter().filter_map(|(changed, holder)| {
            let (uses, _) = self.uses_after(changed, share.time);
            let change = uses.into_iter().find(|it| self.writes_array(it, changed))?;
            let kept = self.needed_at(holder, share.time, change)?;
            let name = self.name(changed.local)?;
            let warning = Diagnostic::warning(change.place.span, format!("this change copies `{name}`, or a part of it"));
            Some(match self.name(holder.local) {
                Some(holder) => warning
                    .related(b.span, format!("`{name}` and `{holder}` share it from here"))
                    .related(kept, format!("`{holder}` is still needed here"))
                    .help("read what is needed before the change, or change the part in place with `&`"),
                None => warning
                    .related(b.span, "this keeps it as it was")
                    .help("go over the indices, or change the elements in place with `&`"),
            })
        });
        copies.collect()
    }

    fn copy_in_callee(&self, (handed, callee): &(Use, &str)) -> Option<Diagnostic> {
        let kept = self.needed_at(&handed.place, handed.time, handed)?;
        let name = self.name(handed.place.local)?;
        let warning = Diagnostic::warning(
            handed.place.span,
            format!("`{callee}` copies this to change it"),
        );
        Some(
            warning
                .related(kept, format!("`{name}` is still needed here"))
                .help("store the result back, or change it in place through `inout`"),
        )
    }

    /// Does `used` write into an array that lies in `shared`?
    fn writes_array(&self, used: &Use, shared: &Place) -> bool {
        let mut below = used.place.steps.iter().skip(shared.steps.len());
        match used.kind {
            Kind::Read => false,
            Kind::Replace => below.any(|it| matches!(it, Step::Index(_))),
            Kind::Change => {
                below.any(|it| matches!(it, Step::Index(_)))
                    || self.is_costly(
                        &self.program.part_type(
                            &self.function.local(used.place.local).ty,
                            &used.place.steps,
                        ),
                    )
            }
        }
    }

    /// Where the value that `holder` has had `since` then is needed after `change`.
    fn needed_at(&self, holder: &Place, since: usize, change: &Use) -> Option<Span> {
        let (uses, replaced) = self.uses_after(holder, since);
        if let Some(later) = uses.iter().find(|it| it.time > change.time) {
            return Some(later.place.span);
        }
        let local = self.function.local(holder.local);
        if replaced.is_some() {
            return None;
        }
        if local.mode == Mode::Inout {
            return Some(local.span);
        }
        // The next turn of a loop needs it, if the loop uses it and it is declared outside.
        let around = std::iter::successors(change.in_loop, |&it| self.loops[it].outer);
        let mut around = around
            .map(|it| &self.loops[it])
            .filter(|it| it.start > self.declared[holder.local.0 as usize]);
        around.find_map(|around| {
            let (uses, _) = self.uses_after(holder, around.start);
            uses.first()
                .filter(|it| it.time < around.end)
                .map(|it| it.place.span)
        })
    }

    /// Nothing for a temporary.
    fn name(&self, id: LocalId) -> Option<&'a str> {
        Some(&*self.function.local(id).name).filter(|it| !it.is_empty())
    }
}

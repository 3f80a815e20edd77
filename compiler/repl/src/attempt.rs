//! Checks a cell. What the prompt has added to it may turn out not to fit: a value may have no
//! `Show`, or a variable's type may have been replaced. That part is then left out, and it tries again.

use std::collections::HashSet;

use trimaran_check::{Callee, Expr, ExprKind, Program, Type};
use trimaran_syntax::{Diagnostic, FileId, Styling};
use trimaran_tri::{Snapshot, Text, TextSession};

use crate::cell::{Cell, name_of};
use crate::function::{self, Function, Plan, Purpose, SUPPORT};
use crate::messages::Renderer;
use crate::variables::{Described, Variable, spell};
use crate::{Code, Prepared, State};

/// `state` has the cell's definitions already.
pub fn prepare(
    session: &mut TextSession,
    cell: &Cell,
    state: State,
    styling: Styling,
) -> Result<Prepared, String> {
    let mut attempt = Attempt {
        plan: first_plan(cell, &state),
        cell,
        state,
        outdated: Vec::new(),
        unkept: Vec::new(),
    };
    loop {
        let function = Function::write(cell, &attempt.plan, &mut attempt.state.variables);
        let snapshot = session.check(attempt.texts(&function));
        let file = snapshot
            .input()
            .modules
            .last()
            .expect("the function is last")
            .file;
        let unfit = match snapshot.program() {
            Some(program) => attempt.changed_variables(program),
            None => purposes_of(snapshot.diagnostics(), &function, file),
        };
        if attempt.leave_out(&unfit) {
            continue;
        }
        if snapshot.program().is_none() && attempt.plan.shows_value {
            attempt.plan.shows_value = false;
            continue;
        }
        let renderer = Renderer::new(
            snapshot,
            cell,
            &attempt.state.definitions,
            &function,
            styling,
        );
        return attempt.finish(snapshot, &renderer, &function, file);
    }
}

struct Attempt<'a> {
    cell: &'a Cell,
    state: State,
    plan: Plan,
    /// The variables that can no longer be read.
    outdated: Vec<String>,
    /// The cell's names that stand for no value which a slot can hold.
    unkept: Vec<String>,
}

fn first_plan(cell: &Cell, state: &State) -> Plan {
    let statements = cell.statements();
    let runs = statements.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: HashSet<&str> = runs
        .map(|run| run.trim_start_matches(|c: char| c.is_ascii_digit()))
        .collect();
    let taken = Vec::from_iter(
        state
            .variables
            .iter()
            .filter(|it| words.contains(&*it.name))
            .cloned(),
    );
    let mut kept = Vec::from_iter(taken.iter().map(|it| (it.name.clone(), it.is_mutable)));
    kept.retain(|(name, _)| cell.bindings.iter().all(|(bound, _)| bound != name));
    kept.extend(cell.bindings.iter().cloned());

    let modules = Vec::from_iter(state.definitions.modules());
    let texts = modules.iter().map(|it| &it.text).chain([&statements]);
    let is_settled = |ty: &str| {
        taken
            .iter()
            .flat_map(|it| &it.ty.dyns)
            .any(|(other, _)| other == ty)
    };
    let impls = state
        .definitions
        .impls()
        .map(|(of_trait, held)| (format!("dyn {of_trait}"), held.to_owned()));
    let foreseen =
        impls.filter(|(ty, _)| !is_settled(ty) && texts.clone().any(|text| text.contains(ty)));
    Plan {
        foreseen: foreseen.collect(),
        shows_value: cell.value.is_some(),
        taken,
        kept,
    }
}

/// What the added text is for in which these errors stand. A variable that is not taken makes
/// other errors, and so does an error in the cell, so those come first.
fn purposes_of(errors: &[Diagnostic], function: &Function, file: FileId) -> Vec<Purpose> {
    let purpose = |error: &Diagnostic| {
        let purpose = function.purpose_at(error.span.start as usize);
        purpose.filter(|_| error.span.file == file).cloned()
    };
    let mut purposes = Vec::from_iter(errors.iter().filter_map(purpose));
    let is_keeping = |it: &Purpose| matches!(it, Purpose::Keeping(_));
    if purposes.len() < errors.len() || !purposes.iter().all(is_keeping) {
        purposes.retain(|it| !is_keeping(it));
    }
    purposes
}

impl Attempt<'_> {
    fn texts(&self, function: &Function) -> Vec<Text> {
        let text = |key: &str, module: &str, name: &str, text: String| Text {
            key: key.to_owned(),
            module: module.to_owned(),
            name: name.to_owned(),
            text,
        };
        let mut texts = vec![text(
            SUPPORT,
            SUPPORT,
            "<prompt>",
            include_str!("prompt.tri").to_owned(),
        )];
        for module in self.state.definitions.modules() {
            let name = name_of(module.cell);
            texts.push(text(&name, "", &name, module.text));
        }
        let name = name_of(self.cell.number);
        texts.push(text(function::NAME, "", &name, function.text.clone()));
        texts
    }

    /// The taken variables whose values this program would lay out in another way.
    fn changed_variables(&self, program: &Program) -> Vec<Purpose> {
        let pairs = self.plan.taken.iter().zip(types_given_to(program, "take"));
        let changed = pairs.filter(|(variable, ty)| variable.ty != Described::of(program, ty));
        changed
            .map(|(variable, _)| Purpose::Taking(variable.name.clone()))
            .collect()
    }

    /// Says whether there was anything to leave out.
    fn leave_out(&mut self, unfit: &[Purpose]) -> bool {
        for purpose in unfit {
            match purpose {
                Purpose::Foreseeing => self.plan.foreseen.clear(),
                Purpose::Taking(name) if !self.outdated.contains(name) => {
                    self.plan.taken.retain(|it| it.name != *name);
                    if self.cell.bindings.iter().all(|(bound, _)| bound != name) {
                        self.plan.kept.retain(|(kept, _)| kept != name);
                    }
                    self.outdated.push(name.clone());
                }
                Purpose::Keeping(name) if !self.unkept.contains(name) => {
                    self.plan.kept.retain(|(kept, _)| kept != name);
                    self.unkept.push(name.clone());
                }
                Purpose::Taking(_) | Purpose::Keeping(_) => {}
            }
        }
        !unfit.is_empty()
    }

    fn finish(
        mut self,
        snapshot: Snapshot,
        renderer: &Renderer,
        function: &Function,
        file: FileId,
    ) -> Result<Prepared, String> {
        let Some(program) = snapshot.program() else {
            let note = |name| {
                format!(
                    "note: `{name}` was made before a type in it or an `impl` for its keys was replaced, or its `dyn` gained a type; make it again\n"
                )
            };
            let notes: String = self.outdated.iter().map(note).collect();
            return Err(renderer.render(snapshot.diagnostics()) + &notes);
        };
        let code = self
            .cell
            .has_statements
            .then(|| {
                let as_typed = renderer.with_typed_columns(program);
                Code::of(as_typed.as_ref().unwrap_or(program), file)
            })
            .transpose()?;
        let with_functions = self.plan.taken.iter().find(|it| it.ty.holds_functions);
        if let Some(variable) =
            with_functions.filter(|_| code.as_ref().is_some_and(|it| it.has_tasks))
        {
            return Err(format!(
                "error: a cell with tasks cannot use `{}`, which holds a function of an earlier cell\n\
                 help: make it in this cell, or define it with `fn`\n",
                variable.name
            ));
        }

        let is_in_cell =
            |it: &&Diagnostic| it.span.file == file && function.is_in_cell(it.span.start as usize);
        let warnings = Vec::from_iter(program.warnings.iter().filter(is_in_cell).cloned());
        let mut remarks = renderer.render(&warnings);
        for name in &self.unkept {
            remarks +=
                &format!("note: `{name}` has no value of its own, so it ends with this cell\n");
            self.state.variables.remove(name);
        }
        for ((name, is_mutable), ty) in self
            .plan
            .kept
            .into_iter()
            .zip(types_given_to(program, "keep"))
        {
            let ty = Described::of(program, &ty);
            self.state.variables.set(Variable {
                name,
                is_mutable,
                ty,
            });
        }
        let unshown = self
            .cell
            .value
            .as_ref()
            .filter(|_| !self.plan.shows_value)
            .and_then(|value| {
                let is_value = |expr: &Expr| {
                    let start = expr.span.start as usize;
                    function.is_in_cell(start)
                        && value.range.contains(&function.place_in_cell(start))
                };
                let ty = &outermost(body_of(program), &is_value)?;
                (!ty.is_unit() && *ty != Type::Never).then(|| spell(program, ty, false))
            });
        Ok(Prepared {
            code,
            remarks,
            unshown,
            state: self.state,
        })
    }
}

/// The body of the cell's function.
fn body_of(program: &Program) -> &Expr {
    let mut functions = program.own_functions().map(|id| program.function(id));
    &functions
        .find(|it| it.name == function::NAME)
        .expect("the cell was checked")
        .body
}

/// The type argument of each call of this function of `prompt.tri`, in the order of the text.
fn types_given_to(program: &Program, name: &str) -> Vec<Type> {
    fn collect(program: &Program, expr: &Expr, name: &str, found: &mut Vec<Type>) {
        if let ExprKind::Call(Callee::Function(callee), _) = &expr.kind
            && program.function(program.resolve(callee, &[]).function).name == name
        {
            found.push(callee.arguments[0].clone());
        }
        expr.for_each_child(&mut |child| collect(program, child, name, found));
    }
    let mut found = Vec::new();
    collect(
        program,
        body_of(program),
        &format!("{SUPPORT}::{name}"),
        &mut found,
    );
    found
}

/// The type of the first expression, from the outside in, for which `test` holds.
fn outermost(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> Option<Type> {
    let mut found = test(expr).then(|| expr.ty.clone());
    expr.for_each_child(&mut |child| found = found.take().or_else(|| outermost(child, test)));
    found
}

//! Writes the function that runs a cell's statements.
//!
//! What is added stands on a line before the cell and on one after it. So places in the cell keep
//! their columns, and their lines are one more.

use std::ops::Range;
use std::rc::Rc;

use crate::cell::Cell;
use crate::variables::{Variable, Variables};

/// It is a test, which leaves the name `main` to the user.
pub const NAME: &str = "__cell";

/// The module whose text is `prompt.tri`.
pub const SUPPORT: &str = "__prompt";

/// What a cell's function does beside its statements.
pub struct Plan {
    /// The variables that it takes out of their slots.
    pub taken: Vec<Rc<Variable>>,
    /// The names that it puts into slots, each with whether it is `mut`.
    pub kept: Vec<(String, bool)>,
    /// Types that a `dyn` is given variants for ahead of need, each after that `dyn`. A variable
    /// that holds one then stays valid when a later cell makes it of another type.
    pub foreseen: Vec<(String, String)>,
    pub shows_value: bool,
}

/// What a piece of the added text is for.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    Taking(String),
    Keeping(String),
    Foreseeing,
}

pub struct Function {
    pub text: String,
    added: Vec<(Range<usize>, Purpose)>,
    /// Where the cell's text starts and ends.
    cell: Range<usize>,
    /// The offsets and lengths of what was put into it.
    insertions: Vec<(usize, usize)>,
}

impl Function {
    pub fn write(cell: &Cell, plan: &Plan, variables: &mut Variables) -> Function {
        let mut function = Function {
            text: format!("#[test] fn {NAME}() {{ if false {{ "),
            added: Vec::new(),
            cell: 0..0,
            insertions: Vec::new(),
        };
        // A `dyn` numbers its variants in the order in which the checker meets them.
        let meet = |ty: &str, held: &str| format!("let _: {ty} = {SUPPORT}::any::<{held}>(); ");
        for variable in &plan.taken {
            for (ty, held) in &variable.ty.dyns {
                let text: String = held.iter().map(|held| meet(ty, held)).collect();
                function.add(&text, Purpose::Taking(variable.name.clone()));
            }
        }
        for (ty, held) in &plan.foreseen {
            function.add(&meet(ty, held), Purpose::Foreseeing);
        }
        function.text += "} ";
        for variable in &plan.taken {
            let (start, ty) = (variable.introduction(), &variable.ty.written);
            let text = format!(
                "{start}: {ty} = {SUPPORT}::take({}); ",
                variables.slot(&variable.name)
            );
            function.add(&text, Purpose::Taking(variable.name.clone()));
        }
        function.text += "\n";
        function.add_statements(cell, plan.shows_value);
        function.text += if cell.value.is_some() { "\n; " } else { "\n" };
        for (name, _) in &plan.kept {
            let text = format!("{SUPPORT}::keep({}, {name}); ", variables.slot(name));
            function.add(&text, Purpose::Keeping(name.clone()));
        }
        // By this the runtime knows that the cell has come to its end.
        function.text += &format!("{SUPPORT}::keep(0, true); }}\n");
        function
    }

    fn add(&mut self, text: &str, purpose: Purpose) {
        let start = self.text.len();
        self.text += text;
        self.added.push((start..self.text.len(), purpose));
    }

    fn add_statements(&mut self, cell: &Cell, shows_value: bool) {
        let (statements, mut start) = (cell.statements(), self.text.len());
        let Some(value) = cell.value.as_ref().filter(|_| shows_value) else {
            self.text += &statements;
            self.cell = start..self.text.len();
            return;
        };
        // The parenthesis goes where it moves nothing: on the line before, or in place of a space.
        let (before, mut rest) = statements[..value.range.end].split_at(value.after);
        if before.is_empty() {
            self.text.insert(start - 1, '(');
            start += 1;
        } else {
            self.text += before;
            match rest.strip_prefix(' ') {
                Some(after_space) => rest = after_space,
                None => self.insertions.push((self.text.len(), 1)),
            }
            self.text += "(";
        }
        self.text += rest;
        let call = ").__show()";
        self.insertions.push((self.text.len(), call.len()));
        self.text += call;
        self.text += &statements[value.range.end..];
        self.cell = start..self.text.len();
    }

    /// A text with the offsets of this one, in which each place has the column that it has in the
    /// `typed` cell. Columns count characters, so the cell's items come back in place of their
    /// spaces, and an inserted parenthesis becomes one character with the `;` or `}` before it.
    pub fn with_columns_of(&self, typed: &str) -> String {
        let mut text = self.text.clone();
        let (end, inserted) = self
            .insertions
            .first()
            .copied()
            .unwrap_or((self.cell.end, 0));
        text.replace_range(self.cell.start..end, &typed[..end - self.cell.start]);
        if inserted == "(".len() {
            text.replace_range(end - 1..end + 1, "·");
        }
        text
    }

    /// What the added text at this offset is for.
    pub fn purpose_at(&self, offset: usize) -> Option<&Purpose> {
        let found = self.added.iter().find(|(range, _)| range.contains(&offset));
        found.map(|(_, purpose)| purpose)
    }

    pub fn is_in_cell(&self, offset: usize) -> bool {
        self.cell.contains(&offset)
    }

    /// The offset in the cell's text that is nearest to this one of the function's.
    pub fn place_in_cell(&self, offset: usize) -> usize {
        let offset = offset.clamp(self.cell.start, self.cell.end);
        let before = |&(at, length): &(usize, usize)| offset.saturating_sub(at).min(length);
        offset - self.cell.start - self.insertions.iter().map(before).sum::<usize>()
    }
}

//! Statements: bindings, branches, loops and early exits.

use crate::scope::Place;
use crate::types::{I64, Type};
use crate::{Form, Generator, braces};

/// How deep an expression nests, however much room its statement has.
const EXPRESSION_ROOM: u32 = 2;

impl Generator {
    pub fn statement(&mut self) -> String {
        let simple: [Form<()>; 9] = [
            (8, |this, ()| Some(this.printed_binding())),
            (7, |this, ()| this.printed_mutation()),
            (5, |this, ()| this.alias_then_change()),
            (2, |this, ()| this.any_call()),
            (5, |this, ()| this.early_exit()),
            (3, |this, ()| this.theme.may_panic.then(|| this.hazard())),
            (3, |this, ()| this.through_map()),
            (3, |this, ()| this.change_in_place()),
            (1, |this, ()| this.task_statement()),
        ];
        let compound: [Form<()>; 6] = [
            (2, |this, ()| Some(this.branch())),
            (2, |this, ()| this.if_let()),
            (4, |this, ()| this.match_statement()),
            (4, |this, ()| Some(this.any_loop())),
            (3, |this, ()| this.loop_over_indices()),
            (1, |this, ()| Some(this.loop_over_chain())),
        ];
        if self.room >= EXPRESSION_ROOM && self.random.percent(self.room * 13) {
            self.one_of(&compound, ())
        } else {
            let room = self.room.min(EXPRESSION_ROOM);
            self.with_room(room, |this| this.one_of(&simple, ()))
        }
    }

    pub fn binding(&mut self, ty: &Type, value: &str) -> String {
        let (name, is_mutable) = (self.name("v"), self.random.percent(75));
        self.scope.declare(&name, ty, is_mutable);
        let keyword = if is_mutable { "let mut" } else { "let" };
        format!("{keyword} {name}: {ty} = {value};")
    }

    fn printed_binding(&mut self) -> String {
        let mut lines = Vec::new();
        for ty in [self.any_type(), self.any_int()] {
            let value = self.expression(&ty);
            lines.push(self.binding(&ty, &value));
        }
        lines.push(self.print_newest(2));
        lines.join("\n")
    }

    fn printed_mutation(&mut self) -> Option<String> {
        let place = self.mutable_place(|_| true)?;
        let change = self.change(&place);
        Some(if self.random.percent(50) {
            format!("{change}\n{}", self.print(&[place]))
        } else {
            change
        })
    }

    fn early_exit(&mut self) -> Option<String> {
        let output = self.scope.output.clone();
        let exit = match (self.random.any(&self.scope.loops), output) {
            (Some(label), _) if self.random.percent(75) => {
                format!("{} '{label}", self.random.pick(&["break", "continue"]))
            }
            (_, Some(output)) => match self.question_mark(&output) {
                Some(statement) => return Some(statement),
                None => format!("return {}", self.deeper(|this| this.expression(&output))),
            },
            _ => return None,
        };
        if self.random.percent(25)
            && let Some((subject, ty)) = self.subject()
        {
            let pattern = self.pattern(&ty);
            return Some(format!("let ({pattern}) = {subject} else {{ {exit} }};"));
        }
        Some(format!("if {} {{ {exit}; }}", self.condition()))
    }

    fn question_mark(&mut self, output: &Type) -> Option<String> {
        let arguments = output.arguments_of("Option");
        let held = &arguments.or(output.arguments_of("Result"))?[0];
        let value = format!("{}?", self.expression(output));
        Some(self.binding(held, &value))
    }

    fn through_map(&mut self) -> Option<String> {
        self.theme.uses_large_library_code.then(|| {
            let (map, key, value) = (self.name("v"), self.any_int(), self.printable_type());
            let mut lines = vec![format!("let mut {map}: Map<{key}, {value}> = Map::new();")];
            for _ in 0..3 {
                let (key, value) = (self.expression(&key), self.expression(&value));
                lines.push(format!("{map}[{key}] = {value};"));
            }
            lines.push(format!("{map}.remove({});", self.expression(&key)));
            lines.push(format!("println({map});"));
            lines.join("\n")
        })
    }

    fn block(&mut self, most_statements: u32) -> String {
        self.block_after(Vec::new(), most_statements)
    }

    fn block_after(&mut self, mut lines: Vec<String>, most_statements: u32) -> String {
        let count = self.random.within(1..=most_statements);
        self.scoped(|this| this.deeper(|this| lines.extend((0..count).map(|_| this.statement()))));
        braces(&lines)
    }

    fn branch(&mut self) -> String {
        let text = format!("if {} {}", self.condition(), self.block(2));
        if self.random.percent(50) {
            format!("{text} else {}", self.block(1))
        } else {
            text
        }
    }

    fn if_let(&mut self) -> Option<String> {
        let (subject, ty) = self.subject()?;
        Some(self.scoped(|this| {
            let mut header = format!("let {} = {subject}", this.pattern(&ty));
            if this.random.percent(40) {
                header += &format!(" && {}", this.condition());
            }
            if this.random.percent(30)
                && let Some((subject, ty)) = this.subject()
            {
                header += &format!(" && let {} = {subject}", this.pattern(&ty));
            }
            format!("if {header} {}", this.block(2))
        }))
    }

    /// Each arm prints a number of its own and what it bound, after it may have changed the subject.
    fn match_statement(&mut self) -> Option<String> {
        let outer = self.scope.variables.len();
        self.match_with(&|this| {
            let bound: Vec<Place> = this.scope.variables[outer..].to_vec();
            let mut lines = vec![format!("println(\"arm {}\");", this.name(""))];
            if this.random.percent(40) {
                lines.extend(this.with_room(1, Self::mutation));
            }
            if !bound.is_empty() {
                lines.push(this.print(&bound));
            }
            braces(&lines)
        })
    }

    fn any_loop(&mut self) -> String {
        let (label, name) = (self.name("l"), self.name("v"));
        let turns = self.random.pick(&["2", "hide(2)", "hide(3)", "hide(4)"]);
        let array = self.place_where(|place| matches!(place.ty, Type::Array(_)));
        let array = array.filter(|_| self.random.percent(40));
        self.scoped(|this| {
            this.scope.loops.push(label.clone());
            if let Some(array) = array
                && let Type::Array(element) = &array.ty
            {
                this.scope.declare(&name, element, false);
                let first = vec![this.print_newest(1)];
                let body = this.block_after(first, 2);
                return format!("'{label}: for {name} in {} {body}", array.text);
            }
            this.scope.declare_counter(&name);
            let step = format!("{name} += 1;");
            let (header, first) = match this.random.within(0..=5) {
                0 => (format!("while {name} < {turns}"), vec![step]),
                1 => {
                    let exit = format!("if {name} > {turns} {{ break; }}");
                    ("loop".to_owned(), vec![step, exit])
                }
                2 => (format!("for {name} in (0..={turns}).rev()"), Vec::new()),
                _ => (format!("for {name} in 0..{turns}"), Vec::new()),
            };
            let start = (!first.is_empty()).then(|| format!("let mut {name}: {I64} = 0;\n"));
            let body = this.block_after(first, 3);
            format!("{}'{label}: {header} {body}", start.unwrap_or_default())
        })
    }

    /// A chain that needs no array between its links.
    fn loop_over_chain(&mut self) -> String {
        let array = self.place_where(|place| matches!(place.ty, Type::Array(_)));
        let (mut chain, element) = match array {
            Some(Place {
                text,
                ty: Type::Array(element),
                ..
            }) => (text, *element),
            _ if self.theme.strings && self.theme.chars => {
                (format!("{}.chars()", self.leaf(&Type::String)), Type::Char)
            }
            _ if self.theme.strings => {
                let text = self.leaf(&Type::String);
                (format!("{text}.split(\"a\")"), Type::String)
            }
            _ => ("(0..hide(5))".to_owned(), I64),
        };
        for _ in 0..self.random.within(1..=2) {
            if self.theme.closures && self.random.percent(40) {
                chain += &format!(
                    ".map({})",
                    self.with_room(1, |this| this.closure(&[&element], &element))
                );
            } else if matches!(element, Type::Int(_)) && self.random.percent(25) {
                // This closure cannot be observed, so a `take` or a `break` puts off its calls.
                let item = self.name("v");
                chain += &format!(".filter(|{item}| {item} % 3 != 1)");
            }
            chain +=
                self.random
                    .pick(&[".rev()", ".skip(hide(1))", ".take(hide(3))", ".step_by(2)"]);
        }
        let (index, name) = (self.name("v"), self.name("v"));
        self.scoped(|this| {
            this.scope.declare_counter(&index);
            this.scope.declare(&name, &element, false);
            let first = vec![this.print_newest(2)];
            format!(
                "for ({index}, {name}) in {chain}.enumerate() {}",
                this.block_after(first, 1)
            )
        })
    }

    /// The kind of loop whose checks the compiler moves out of it, and that LLVM vectorises.
    fn loop_over_indices(&mut self) -> Option<String> {
        let array = self.mutable_place(|ty| matches!(ty, Type::Array(_)))?;
        let Type::Array(element) = &array.ty else {
            return None;
        };
        let (copy, index) = (self.name("v"), self.name("v"));
        let mut lines = Vec::new();
        if self.random.percent(50) {
            lines.push(format!("let {copy} = {};", array.text));
            self.scope.declare(&copy, &array.ty, false);
        }
        let item = format!("{}[{index}]", array.text);
        let value = self.scoped(|this| {
            this.scope.make_read_only();
            this.scope.declare_counter(&index);
            this.scope.declare(&item, element, false);
            this.with_room(EXPRESSION_ROOM, |this| this.expression(element))
        });
        let body = braces(&[format!("{item} = {value};")]);
        lines.push(format!("for {index} in 0..{}.len() {body}", array.text));
        lines.push(self.print_newest(1));
        lines.push(self.print(&[array]));
        Some(lines.join("\n"))
    }
}

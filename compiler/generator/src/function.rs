//! Functions, methods and `main`, and calls of them.

use crate::types::{Int, Type};
use crate::{Generator, braces, commas};

#[derive(Clone)]
pub struct Signature {
    name: String,
    /// `T` or `N`, which is then the type of the first parameter.
    generic: Option<Type>,
    parameters: Vec<Parameter>,
    output: Type,
    /// Its first parameter is `self`.
    is_method: bool,
    recursion: Recursion,
}

#[derive(Clone)]
struct Parameter {
    ty: Type,
    is_inout: bool,
}

/// A function that calls itself has a last parameter, `depth`, which counts down.
#[derive(Clone, Copy, PartialEq)]
enum Recursion {
    None,
    FromOutside,
    FromInside,
}

impl Generator {
    pub fn main(&mut self) -> String {
        let mut lines = Vec::new();
        for ty in self.types.clone() {
            let value = self.with_room(1, |this| this.construct(&ty));
            lines.extend(value.map(|value| self.binding(&ty, &value)));
        }
        let mut uncalled = self.functions.clone();
        for _ in 0..self.theme.statements {
            lines.push(self.with_room(3, Self::statement));
            lines.extend(uncalled.pop().map(|callee| self.call_and_print(&callee)));
        }
        lines.extend(uncalled.iter().map(|callee| self.call_and_print(callee)));
        lines.extend(self.printed_trait_call());
        lines.extend(self.long_slices());
        let ends_in_network = self.theme.tasks && self.random.percent(40);
        if !ends_in_network {
            lines.extend(self.task_statement());
        }
        // A variable that is not read again dies early, which takes other paths in the compiler.
        let mut survivors = self.scope.variables.clone();
        survivors.retain(|_| self.random.percent(40));
        lines.extend(survivors.chunks(4).map(|some| self.print(some)));
        if ends_in_network {
            lines.push(self.network());
        } else if self.theme.ends_in_hazard {
            lines.push(self.hazard());
        }
        if self.random.percent(10) {
            // The runtime's own codes, such as that of a memory error, are all above 63.
            lines.push(format!("{} as i32 & 63", self.any_integer()));
            return format!("fn main() -> i32 {}", braces(&lines));
        }
        format!("fn main() {}", braces(&lines))
    }

    pub fn function(&mut self) -> String {
        let outer_types = self.types.clone();
        let signature = self.signature();
        let text = self.scoped(|this| {
            let header = this.header(&signature);
            format!("{}{header} {}", this.visibility(), this.body(&signature))
        });
        self.types = outer_types;
        self.functions.push(signature.clone());
        if signature.is_method {
            format!("impl {} {}", signature.parameters[0].ty, braces(&[text]))
        } else {
            text
        }
    }

    /// Adds the types that only this function has.
    fn signature(&mut self) -> Signature {
        let generic = self.random.weighted(&[
            (6, None),
            (2, Some(Type::Parameter(0))),
            (2, Some(Type::Int(Int::Generic))),
        ]);
        let mut parameters = Vec::new();
        if let Some(ty) = generic.clone() {
            let wrap = self.random.pick(&[Type::array, Type::option]);
            self.types.extend([wrap(ty.clone()), ty.clone()]);
            let is_inout = false;
            parameters.push(Parameter { ty, is_inout });
        }
        for _ in 0..self.random.within(1..=2) {
            let (ty, is_inout) = (self.any_type(), self.random.percent(40));
            parameters.push(Parameter { ty, is_inout });
        }
        let is_own_type = matches!(&parameters[0].ty, Type::Named(_, given) if given.is_empty());
        Signature {
            name: self.name("f"),
            generic,
            parameters,
            output: if self.random.percent(15) {
                Type::option(self.printable_type())
            } else {
                self.any_type()
            },
            is_method: is_own_type && self.random.percent(60),
            recursion: if self.random.percent(20) {
                Recursion::FromOutside
            } else {
                Recursion::None
            },
        }
    }

    /// Declares the parameters.
    fn header(&mut self, signature: &Signature) -> String {
        let mut parameters = Vec::new();
        for Parameter { ty, is_inout } in &signature.parameters {
            let mode = if *is_inout {
                "inout "
            } else {
                self.random.pick(&["", "", "mut "])
            };
            let is_receiver = signature.is_method && parameters.is_empty();
            let name = if is_receiver {
                "self".to_owned()
            } else {
                self.name("v")
            };
            self.scope.declare(&name, ty, !mode.is_empty());
            parameters.push(if is_receiver {
                format!("{mode}self")
            } else {
                format!("{mode}{name}: {ty}")
            });
        }
        if signature.recursion != Recursion::None {
            parameters.push("depth: i64".to_owned());
        }
        let generics = match signature.generic {
            None => "",
            Some(Type::Int(_)) => "<N: Integer>",
            Some(_) => "<T: Ord + Show>",
        };
        let Signature { name, output, .. } = signature;
        let mut header = format!("fn {name}{generics}({}) -> {output}", commas(parameters));
        if self.theme.may_panic && self.random.percent(40) {
            let keyword = self.random.pick(&["requires", "ensures"]);
            let condition = self.scoped(|this| {
                this.scope.make_read_only();
                this.condition()
            });
            header += &format!(" {keyword} {condition}");
        }
        header
    }

    fn body(&mut self, signature: &Signature) -> String {
        let output = &signature.output;
        self.scope.output = Some(output.clone());
        let mut lines = Vec::new();
        for _ in 0..self.random.within(1..=3) {
            lines.push(self.with_room(2, Self::statement));
        }
        if signature.recursion != Recursion::None {
            let last = self.expression(output);
            lines.push(format!("if depth == 0 {{ return {last}; }}"));
            lines.push(self.call_and_print(&Signature {
                recursion: Recursion::FromInside,
                ..signature.clone()
            }));
        }
        lines.push(self.with_room(1, |this| this.expression(output)));
        braces(&lines)
    }

    pub fn any_call(&mut self) -> Option<String> {
        let callee = self.random.any(&self.functions)?;
        Some(self.call_and_print(&callee))
    }

    pub fn call_giving(&mut self, ty: &Type) -> Option<String> {
        let callee = self.random.any(&self.functions)?;
        let callee = self.instantiate(&callee);
        (callee.output == *ty).then(|| self.call(&callee))?
    }

    /// First declares a variable for each `inout` parameter, so that the call can always be made.
    fn call_and_print(&mut self, callee: &Signature) -> String {
        let callee = self.instantiate(callee);
        let mut lines = Vec::new();
        for Parameter { ty, .. } in callee.parameters.iter().filter(|it| it.is_inout) {
            let (name, value) = (self.name("v"), self.leaf(ty));
            self.scope.declare(&name, ty, true);
            lines.push(format!("let mut {name}: {ty} = {value};"));
        }
        // Two arguments may still be drawn from one variable, and are then drawn again.
        let mut calls = std::iter::repeat_with(|| self.with_room(1, |this| this.call(&callee)));
        let call = calls.find_map(|call| call).expect("the draws never end");
        lines.push(self.binding(&callee.output, &call));
        lines.push(self.print_newest(lines.len()));
        lines.join("\n")
    }

    fn instantiate(&mut self, callee: &Signature) -> Signature {
        let mut callee = callee.clone();
        let argument = match callee.generic {
            Some(_) if callee.recursion == Recursion::FromInside => return callee,
            None => return callee,
            Some(Type::Int(_)) => [self.any_int()],
            Some(_) => [self.printable_type()],
        };
        callee.output = callee.output.substitute(&argument);
        for parameter in &mut callee.parameters {
            parameter.ty = parameter.ty.substitute(&argument);
        }
        callee
    }

    fn call(&mut self, callee: &Signature) -> Option<String> {
        let (mut arguments, mut lent) = (Vec::new(), Vec::new());
        for Parameter { ty, is_inout } in &callee.parameters {
            arguments.push(if *is_inout {
                let place = self.place_where(|place| {
                    place.is_mutable && place.ty == *ty && !lent.contains(&place.variable)
                })?;
                lent.push(place.variable);
                format!("&{}", place.text)
            } else {
                self.expression(ty)
            });
        }
        arguments.extend(match callee.recursion {
            Recursion::None => None,
            Recursion::FromOutside => Some(format!("hide({})", self.random.within(1..=2))),
            Recursion::FromInside => Some("depth - 1".to_owned()),
        });
        let receiver = if callee.is_method {
            format!("{}.", arguments.remove(0).trim_start_matches('&'))
        } else {
            String::new()
        };
        Some(format!("{receiver}{}({})", callee.name, commas(arguments)))
    }
}

//! A trait with its impls, and the calls of its methods: direct, through a bound and through `dyn`.

use std::rc::Rc;

use crate::scope::Place;
use crate::types::{I64, Type};
use crate::{Generator, braces};

/// Its methods print nothing and call none of each other but `reader`, so a constant may use them.
#[derive(PartialEq)]
pub struct Trait {
    pub name: String,
    pub implementors: Vec<Type>,
    /// `fn(self, input) -> output`
    reader: String,
    /// `fn(inout self, input)`
    changer: String,
    /// A method like `reader` that has a default, and a function that calls all three.
    defaulted: String,
    bounded: String,
    input: Type,
    pub output: Type,
    /// A trait for `dyn` has none.
    constant: Option<String>,
}

impl Generator {
    /// Adds the trait's `dyn` to the program's types, if the theme has that.
    pub fn declare_trait(&mut self, items: &mut Vec<String>) {
        let mut implementors = Vec::new();
        for _ in 0..3 {
            let ty = self
                .type_where(|ty| !matches!(ty, Type::Function(..)) && !implementors.contains(ty));
            implementors.extend(ty.filter(|_| implementors.len() < 2 || self.random.percent(20)));
        }
        let declared = Rc::new(Trait {
            name: self.name("T"),
            implementors,
            reader: self.name("m"),
            changer: self.name("m"),
            defaulted: self.name("m"),
            bounded: self.name("f"),
            input: self.any_type(),
            output: self.any_type(),
            constant: (!self.theme.dynamic).then(|| self.name("K")),
        });
        items.push(self.trait_item(&declared));
        for ty in &declared.implementors {
            items.push(self.implementation(&declared, ty));
        }
        items.push(self.bounded_function(&declared));
        if self.theme.dynamic {
            self.types.push(Type::Dyn(declared.clone()));
        }
        self.own_trait = Some(declared);
    }

    fn trait_item(&mut self, declared: &Trait) -> String {
        let Trait {
            reader,
            changer,
            defaulted,
            input,
            output,
            ..
        } = declared;
        let mut members = vec![
            format!("fn {reader}(self, given: {input}) -> {output};"),
            format!("fn {changer}(inout self, given: {input});"),
        ];
        members.extend((declared.constant.iter()).map(|name| format!("const {name}: {I64};")));
        let body = self.scoped(|this| {
            this.scope.declare("given", input, false);
            this.scope.declare("read", output, false);
            if let Some(name) = &declared.constant {
                this.scope.declare(&format!("Self::{name}"), &I64, false);
            }
            let value = this.with_room(1, |this| this.expression(output));
            braces(&[format!("let read = self.{reader}(given);"), value])
        });
        members.push(format!(
            "fn {defaulted}(self, given: {input}) -> {output} {body}"
        ));
        format!(
            "{}trait {} {}",
            self.visibility(),
            declared.name,
            braces(&members)
        )
    }

    fn implementation(&mut self, declared: &Trait, ty: &Type) -> String {
        let Trait { input, output, .. } = declared;
        let mut readers = vec![&declared.reader];
        if self.random.percent(25) {
            readers.push(&declared.defaulted);
        }
        let mut members = Vec::new();
        for name in readers {
            let value = self.in_method(ty, input, false, |this| this.expression(output));
            members.push(format!(
                "fn {name}(self, given: {input}) -> {output} {}",
                braces(&[value])
            ));
        }
        let change = self.in_method(ty, input, true, Self::mutation);
        let body = braces(&[change.expect("`self` can be changed")]);
        members.push(format!(
            "fn {}(inout self, given: {input}) {body}",
            declared.changer
        ));
        if let Some(name) = &declared.constant {
            members.push(format!(
                "const {name}: {I64} = {};",
                self.random.within(0..=9)
            ));
        }
        format!("impl {} for {ty} {}", declared.name, braces(&members))
    }

    fn in_method<T>(
        &mut self,
        receiver: &Type,
        input: &Type,
        is_inout: bool,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scoped(|this| {
            this.scope.declare("given", input, false);
            this.scope.declare("self", receiver, is_inout);
            this.with_room(1, write)
        })
    }

    fn bounded_function(&mut self, declared: &Trait) -> String {
        let Trait {
            name,
            changer,
            bounded,
            input,
            output,
            ..
        } = declared;
        let reader = self.any_reader(declared);
        let body = braces(&[
            format!("it.{changer}(given);"),
            format!("it.{reader}(given)"),
        ]);
        let header = format!("fn {bounded}<X: {name}>(mut it: X, given: {input}) -> {output}");
        format!("{}{header} {body}", self.visibility())
    }

    fn any_reader(&mut self, declared: &Trait) -> String {
        self.random
            .pick(&[&declared.reader, &declared.defaulted])
            .clone()
    }

    /// Calls a method of `receiver`, whose type has the trait, for the trait's `output`.
    pub fn read_through(&mut self, declared: &Trait, receiver: &str) -> String {
        let given = self.leaf(&declared.input);
        format!("{receiver}.{}({given})", self.any_reader(declared))
    }

    pub fn trait_call_giving(&mut self, ty: &Type) -> Option<String> {
        let declared = self.own_trait.clone().filter(|it| it.output == *ty)?;
        if let Some(place) = self.place_where(|place| matches!(place.ty, Type::Dyn(_))) {
            return Some(self.read_through(&declared, &place.text));
        }
        let implementor = self.random.pick(&declared.implementors);
        let receiver = self.expression(&implementor);
        let given = self.expression(&declared.input);
        Some(match self.random.within(0..=2) {
            0 => format!("{}({receiver}, {given})", declared.bounded),
            1 => format!(
                "{}::{}({receiver}, {given})",
                declared.name, declared.reader
            ),
            _ => format!("{receiver}.{}({given})", self.any_reader(&declared)),
        })
    }

    /// Nothing unless the type of `place` has the trait.
    pub fn change_through_trait(&mut self, place: &Place) -> Option<String> {
        let has_it = |it: &Rc<Trait>| {
            matches!(place.ty, Type::Dyn(_)) || it.implementors.contains(&place.ty)
        };
        let declared = self.own_trait.clone().filter(has_it)?;
        let given = self.expression(&declared.input);
        Some(format!("{}.{}({given});", place.text, declared.changer))
    }

    /// Makes sure that the trait is used, and prints what it gives.
    pub fn printed_trait_call(&mut self) -> Option<String> {
        let output = self.own_trait.as_ref()?.output.clone();
        let call = self.with_room(1, |this| this.trait_call_giving(&output))?;
        Some(format!(
            "{}\n{}",
            self.binding(&output, &call),
            self.print_newest(1)
        ))
    }
}

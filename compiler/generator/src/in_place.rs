//! Changes through another name: a pattern's, a loop's, a closure's capture, or a copy's that is
//! stored back.

use crate::scope::Place;
use crate::types::Type;
use crate::{Form, Generator, braces};

impl Generator {
    /// Keeps a copy of the old value, which the change must not reach, and prints both.
    pub fn change_in_place(&mut self) -> Option<String> {
        let place = self.mutable_place(|_| true)?;
        let forms: [Form<&Place>; 5] = [
            (12, Self::change_payload),
            (6, Self::change_each_element),
            (1, Self::change_by_alias),
            (1, Self::change_capture),
            (3, Self::change_and_store_back),
        ];
        let change = self.with_room(1, |this| this.one_of(&forms, &place));
        // The indices of the place may mean another part after the change, but stay in range.
        if self.random.percent(50) {
            return Some(format!("{change}\n{}", self.print(&[place])));
        }
        let copy = self.binding(&place.ty, &place.text);
        let (old, new) = (self.print_newest(1), self.print(&[place]));
        Some([copy, change, old, new].join("\n"))
    }

    /// Changes the part that `name` stands for. Any use of the whole meanwhile would end that name.
    fn change_part(&mut self, whole: &Place, name: &str, ty: &Type) -> String {
        self.scoped(|this| {
            this.scope
                .variables
                .retain(|it| it.variable != whole.variable);
            this.scope.declare(name, ty, true);
            let part = this.place_where(|it| it.variable == name);
            this.change(&part.expect("it was just declared"))
        })
    }

    fn change_payload(&mut self, place: &Place) -> Option<String> {
        let Type::Named(definition, _) = &place.ty else {
            return None;
        };
        let mut arms = Vec::new();
        for variant in place.ty.variants() {
            // A change to a branch of a tree could double its size at each turn of a loop.
            let mut fields = variant.fields.iter().enumerate();
            let Some((position, ty)) = fields.rfind(|(_, ty)| **ty != place.ty) else {
                continue;
            };
            let name = self.name("v");
            let mut fields = vec!["_".to_owned(); variant.fields.len()];
            fields[position].clone_from(&name);
            let pattern = variant.written(&definition.path(&[], &variant), fields);
            arms.push((pattern, braces(&[self.change_part(place, &name, ty)])));
        }
        Some(match &arms[..] {
            [] => return None,
            [(pattern, body)] => format!("if let {pattern} = &{} {body}", place.text),
            _ => {
                let arms = arms
                    .iter()
                    .map(|(pattern, body)| format!("{pattern} => {body}"));
                let arms: Vec<String> = arms.chain(["_ => {}".to_owned()]).collect();
                format!("match &{} {}", place.text, braces(&arms))
            }
        })
    }

    fn change_each_element(&mut self, place: &Place) -> Option<String> {
        let Type::Array(element) = &place.ty else {
            return None;
        };
        let name = self.name("v");
        let body = braces(&[self.change_part(place, &name, element)]);
        Some(format!("for {name} in &{} {body}", place.text))
    }

    fn change_by_alias(&mut self, place: &Place) -> Option<String> {
        let name = self.name("v");
        let change = self.change_part(place, &name, &place.ty);
        Some(format!("let {name} = &{};\n{change}", place.text))
    }

    /// The compiler may empty the place meanwhile, unless the change or an exit can see it.
    fn change_and_store_back(&mut self, place: &Place) -> Option<String> {
        let Place { text, ty, .. } = place;
        if !ty.holds(|ty| matches!(ty, Type::Array(_) | Type::String)) {
            return None;
        }
        if self.random.percent(20) {
            return Some(format!("{text} = same({text});"));
        }
        let name = self.name("v");
        let mut lines = vec![format!("let mut {name} = {text};")];
        self.scoped(|this| {
            if this.random.percent(60) {
                lines.push(this.change_part(place, &name, ty));
            } else {
                this.scope.declare(&name, ty, true);
                lines.push(this.statement());
            }
        });
        lines.push(format!("{text} = {name};"));
        Some(lines.join("\n"))
    }

    fn change_capture(&mut self, place: &Place) -> Option<String> {
        let (closure, counter) = (self.name("v"), self.name("v"));
        let body = self.scoped(|this| {
            this.scope.declare_counter(&counter);
            braces(&[this.change(place)])
        });
        let calls = format!("{closure}(0);\n{closure}(hide(1));");
        Some(format!("let {closure} = |{counter}: i64| {body};\n{calls}"))
    }
}

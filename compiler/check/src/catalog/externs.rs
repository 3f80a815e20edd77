//! The rules for `extern "C"`: only types whose C ABI is the same on every target.

use rustc_hash::FxHashMap;
use trimaran_syntax::{Diagnostic, Span, ast};

use super::{Catalog, Declaration};
use crate::names::Source;
use crate::{Extern, ExternId, IntType, Type};

impl Catalog<'_> {
    pub(super) fn declare_externs(&mut self) {
        let mut by_name = FxHashMap::default();
        for id in self.names.function_ids() {
            let Source::Extern(header) = self.names.function(id).source else {
                continue;
            };
            self.check_extern(header, self.function(id));
            let (name, signature) = (&header.name, self.function(id).signature.clone());
            let index = *by_name.entry(&name.text).or_insert(self.externs.len());
            match self.externs.get(index) {
                Some(first) if first.signature == signature => {}
                Some(first) => {
                    let message = format!("the C function `{name}` has two signatures");
                    let error = Diagnostic::new(name.span, message);
                    self.errors
                        .report(error.related(first.span, "the other one"));
                }
                None => self.externs.push(Extern {
                    name: name.to_string(),
                    signature,
                    span: name.span,
                }),
            }
            self.extern_ids.insert(id, ExternId(index as u32));
        }
    }

    fn check_extern(&self, header: &ast::Function, declaration: &Declaration) {
        if header.body.is_some() || !header.generics.params.is_empty() {
            let message = "a C function has no body and no type parameters";
            return self.errors.at(header.name.span, message);
        }
        let refuse = |span: Span, ty: &Type, problem: &str, allowed: &str| {
            let ty = self.spell(ty, &declaration.generics);
            let help = format!("{allowed}; pass anything else through a shim in `native/*.c`");
            let error = Diagnostic::new(span, format!("`{ty}` cannot {problem}"));
            self.errors.report(error.help(help));
        };
        let bytes = Type::array(Type::Int(IntType::U8));
        for (param, input) in header.params.iter().zip(&declaration.signature.inputs) {
            let span = param.ty.as_ref().map_or(param.pattern.span, |ty| ty.span);
            if input.ty == bytes {
                continue;
            }
            if input.inout {
                refuse(
                    span,
                    &input.ty,
                    "be changed by C",
                    "only a `[u8]` can be `inout`",
                );
            } else if !is_scalar(&input.ty) && input.ty != Type::String {
                let allowed = "C takes integers, `f64`, `bool`, `Ptr`, `String` and `[u8]`";
                refuse(span, &input.ty, "be passed to C", allowed);
            }
        }
        let output = &declaration.signature.output;
        if let Some(written) = &header.output
            && !is_scalar(output)
            && !output.is_unit()
        {
            let allowed = "C gives an integer, `f64`, `bool`, `Ptr` or nothing";
            refuse(written.span, output, "come from C", allowed);
        }
    }
}

fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::Float | Type::Bool | Type::Ptr) || *ty == Type::ERROR
}

//! Gives each thing that a name can mean its kind, its place and its signature.

use rustc_hash::FxHashMap;
use trimaran_syntax::ast::{self, Shape};
use trimaran_syntax::{FileId, Span};

use super::{Definition, DefinitionKind as Kind, Target};
use crate::FunctionId;
use crate::catalog::Catalog;
use crate::names::{Meaning, ModuleId, Source};

/// A struct or an enum shows no more fields or variants than these.
const SHOWN_PARTS: usize = 12;

pub struct Describer<'a> {
    pub catalog: &'a Catalog<'a>,
    pub module_files: &'a FxHashMap<ModuleId, FileId>,
    pub variables: &'a FxHashMap<Span, (Span, String)>,
}

impl Describer<'_> {
    /// Nothing for what does not parse, or is the checker's own, as a contract's `result` is.
    pub fn describe(&self, target: Target) -> Option<Definition> {
        let (kind, span, signature) = match target {
            Target::Item(meaning) => self.item(meaning)?,
            Target::Field(id, variant, index) => {
                let field = &self.catalog.names.adt(id).variants[variant as usize].fields[index];
                (Kind::Field, Some(field.name.span), self.field(field))
            }
            Target::TypeParameter(span) => {
                (Kind::TypeParameter, Some(span), self.text(span).to_owned())
            }
            Target::Variable(key) => {
                let (span, signature) = self.variables.get(&key)?;
                (Kind::Variable, Some(*span), signature.clone())
            }
            Target::BuiltIn(kind) => (kind, None, String::new()),
        };
        Some(Definition {
            kind,
            span,
            signature,
        })
    }

    fn item(&self, meaning: Meaning) -> Option<(Kind, Option<Span>, String)> {
        let names = self.catalog.names;
        let (kind, name, signature) = match meaning {
            Meaning::Broken => return None,
            Meaning::Module(id) => {
                let (start, end) = (0, 0);
                let span = (self.module_files.get(&id)).map(|&file| Span { file, start, end });
                let path = Some(names.path(id)).filter(|path| !path.is_empty());
                return Some((
                    Kind::Module,
                    span,
                    format!("mod {}", path.unwrap_or("crate")),
                ));
            }
            Meaning::Adt(id) => {
                let adt = names.adt(id);
                let header = format!("{}{}", adt.name, self.generics(adt.generics));
                if adt.is_enum {
                    let variants = adt.variants.iter().map(|it| self.variant(it));
                    (
                        Kind::Enum,
                        adt.name,
                        format!("enum {header} {}", rows(variants)),
                    )
                } else {
                    let body = &adt.variants[0];
                    let fields = match body.shape {
                        Shape::Named => {
                            format!(" {}", rows(body.fields.iter().map(|it| self.field(it))))
                        }
                        Shape::Positional | Shape::Unit => self.fields(body),
                    };
                    (Kind::Struct, adt.name, format!("struct {header}{fields}"))
                }
            }
            Meaning::Variant(id, index) => {
                let adt = names.adt(id);
                let variant = &adt.variants[index as usize];
                (
                    Kind::Variant,
                    &variant.name,
                    format!("{}::{}", adt.name, self.variant(variant)),
                )
            }
            Meaning::Alias(index) => {
                let alias = names.aliases[index].1;
                let text = self.text(alias.name.span.to(alias.ty.span));
                (Kind::Type, &alias.name, format!("type {text}"))
            }
            Meaning::Trait(id) => {
                let syntax = names.traits[id.0].syntax;
                let supertraits = syntax.supertraits.iter().map(|it| self.text(it.span));
                let name = format!("{}{}", syntax.name, self.generics(&syntax.generics));
                (
                    Kind::Trait,
                    &syntax.name,
                    format!("trait {}", bounded(&name, supertraits)),
                )
            }
            Meaning::Function(id) => {
                let (kind, signature) = self.function(id);
                (kind, names.function(id).name, signature)
            }
        };
        Some((kind, Some(name.span), signature))
    }

    fn function(&self, id: FunctionId) -> (Kind, String) {
        let syntax = self.catalog.names.function(id);
        let (kind, header) = match syntax.source {
            Source::Const(constant) => {
                let signature = format!("const {}: {}", syntax.name, self.text(constant.ty.span));
                return (Kind::Constant, signature);
            }
            Source::Extern(header) => (Kind::Extern, header),
            Source::Function(header) if header.has_receiver() => (Kind::Method, header),
            Source::Function(header) | Source::Intrinsic(header, _) => (Kind::Function, header),
        };
        let params = header.params.iter().map(|param| {
            let mode = if param.inout { "inout " } else { "" };
            let end = param.ty.as_ref().map_or(param.pattern.span, |ty| ty.span);
            format!("{mode}{}", self.text(param.pattern.span.to(end)))
        });
        let generics = self.generics(&header.generics);
        let mut signature = format!("fn {}{generics}({})", syntax.name, listed(params));
        if let Some(output) = &header.output {
            signature += &format!(" -> {}", self.text(output.span));
        }
        for clause in header.requires.iter().chain(&header.ensures) {
            signature += &format!("\n    {}", self.text(clause.span));
        }
        (kind, signature)
    }

    fn generics(&self, generics: &ast::Generics) -> String {
        if generics.params.is_empty() {
            return String::new();
        }
        let params = generics.params.iter().map(|param| {
            let bounds = generics
                .bounds
                .iter()
                .filter(|(name, _)| name.text == param.text);
            bounded(&param.text, bounds.map(|(_, path)| self.text(path.span)))
        });
        format!("<{}>", listed(params))
    }

    fn variant(&self, variant: &ast::Variant) -> String {
        format!("{}{}", variant.name, self.fields(variant))
    }

    fn fields(&self, variant: &ast::Variant) -> String {
        let fields = variant.fields.iter();
        match variant.shape {
            Shape::Unit => String::new(),
            Shape::Positional => {
                format!(
                    "({})",
                    listed(fields.map(|it| self.text(it.ty.span).to_owned()))
                )
            }
            Shape::Named => format!(" {{ {} }}", listed(fields.map(|it| self.field(it)))),
        }
    }

    fn field(&self, field: &ast::Field) -> String {
        format!("{}: {}", field.name, self.text(field.ty.span))
    }

    fn text(&self, span: Span) -> &str {
        self.catalog.sources.text(span)
    }
}

fn listed(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

/// `name: A + B`
fn bounded<'b>(name: &str, traits: impl Iterator<Item = &'b str>) -> String {
    match traits.collect::<Vec<_>>().join(" + ") {
        traits if traits.is_empty() => name.to_owned(),
        traits => format!("{name}: {traits}"),
    }
}

/// The first few `parts` in braces, each on a line of its own.
fn rows(mut parts: impl Iterator<Item = String>) -> String {
    let shown = parts.by_ref().take(SHOWN_PARTS);
    let shown: String = shown.map(|part| format!("    {part},\n")).collect();
    let more = parts.next().map_or("", |_| "    …\n");
    format!("{{\n{shown}{more}}}")
}

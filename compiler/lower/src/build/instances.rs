//! Numbers the functions, types and data that the program reaches, as they are first named.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use trimaran_check::{self as typed, Instance, IntType};

use super::body::is_users;
use super::keys::instance_key;
use crate::Goal;
use crate::anchor::Anchors;
use crate::program::{self, Constant, ConstantValue, Extern, ExternId, Function, FunctionId};
use crate::program::{GlobalId, Origin, Program, StaticArray, StaticId};
use crate::types::{Enum, Field, Shape, Type, TypeId, Types, Variant};

type IndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;

/// What a global variable holds for a constant that is computed at its first use.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Global {
    Value(Instance),
    /// It is set as soon as the computation starts, so that a cycle is noticed.
    Started(Instance),
}

/// How a function is called.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Named,
    /// Through a pointer, with the closure first and every argument given.
    Closure,
}

pub(super) struct Instances<'a> {
    pub checked: &'a typed::Program,
    pub goal: Goal,
    pub anchors: Anchors<'a>,
    pub types: Types,
    pub functions: IndexSet<(Instance, Role)>,
    pub globals: IndexSet<(Global, TypeId)>,
    sources_of_types: IndexSet<typed::Type>,
    holds_itself: FxHashMap<TypeId, bool>,
    any_signature: Arc<typed::Signature>,
    externs: IndexSet<typed::ExternId>,
    statics: IndexSet<StaticArray>,
}

impl<'a> Instances<'a> {
    pub fn new(checked: &'a typed::Program, goal: Goal) -> Self {
        let mut instances = Self {
            checked,
            goal,
            anchors: Anchors::new(&checked.sources),
            types: Types::default(),
            functions: IndexSet::default(),
            globals: IndexSet::default(),
            sources_of_types: IndexSet::default(),
            holds_itself: FxHashMap::default(),
            any_signature: Arc::new(typed::Signature {
                inputs: Vec::new(),
                output: typed::Type::unit(),
            }),
            externs: IndexSet::default(),
            statics: IndexSet::default(),
        };
        for (ty, id) in [
            (typed::Type::unit(), TypeId::UNIT),
            (typed::Type::Bool, TypeId::BOOL),
            (typed::Type::I64, TypeId::I64),
            (typed::Type::Ptr, TypeId::POINTER),
            (typed::Type::String, TypeId::STRING),
        ] {
            assert_eq!(instances.ty(ty), id);
        }
        instances
    }

    pub fn function(&mut self, instance: Instance, role: Role) -> FunctionId {
        FunctionId::new(self.functions.insert_full((instance, role)).0)
    }

    pub fn global(&mut self, global: Global, ty: TypeId) -> GlobalId {
        GlobalId::new(self.globals.insert_full((global, ty)).0)
    }

    pub fn external(&mut self, id: typed::ExternId) -> ExternId {
        ExternId::new(self.externs.insert_full(id).0)
    }

    pub fn static_array(&mut self, ty: TypeId, array: StaticArray) -> Constant {
        let value = ConstantValue::Array(StaticId::new(self.statics.insert_full(array).0));
        Constant { ty, value }
    }

    pub fn string(&mut self, text: &str) -> Constant {
        self.static_array(TypeId::STRING, StaticArray::Bytes(text.into()))
    }

    /// Numbers a type that has no parameters left, and all that it holds.
    pub fn ty(&mut self, ty: typed::Type) -> TypeId {
        let id = self.number(ty);
        while let Some(next) = self.sources_of_types.get_index(self.types.0.len()).cloned() {
            let (name, shape) = self.describe(&next);
            self.types.0.push(Type {
                name: name.to_owned(),
                shape,
                size: 0,
                align: 1,
                counted: false,
                deep: false,
            });
        }
        id
    }

    /// The one type that stands for all function types.
    pub fn closure_type(&mut self) -> TypeId {
        self.ty(typed::Type::Function(self.any_signature.clone()))
    }

    /// The record in which an instance of a closure keeps its captures.
    pub fn captures(&mut self, closure: &Instance) -> TypeId {
        let function = self.checked.function(closure.function);
        let captures = function.captures.iter().map(|&id| {
            let typed::Local { ty, mode, .. } = function.local(id);
            let ty = ty.substitute(&closure.arguments);
            if *mode == typed::Mode::Inout {
                typed::Type::array(ty)
            } else {
                ty
            }
        });
        let captures = captures.collect();
        self.ty(typed::Type::Tuple(captures))
    }

    /// Whether a value may hold another of its type outside any array. Such an enum is boxed.
    pub fn holds_itself(&mut self, ty: TypeId) -> bool {
        let types = &self.types;
        *self.holds_itself.entry(ty).or_insert_with(|| {
            let (mut seen, mut pending) = (FxHashSet::default(), types[ty].shape.parts());
            while let Some(part) = pending.pop() {
                if seen.insert(part) && !matches!(types[part].shape, Shape::Array(_)) {
                    pending.extend(types[part].shape.parts());
                }
            }
            seen.contains(&ty)
        })
    }

    fn number(&mut self, mut ty: typed::Type) -> TypeId {
        // All function types have one layout, and so can share the code that counts them.
        if let typed::Type::Function(signature) = &mut ty {
            *signature = self.any_signature.clone();
        }
        TypeId::new(self.sources_of_types.insert_full(ty).0)
    }

    fn describe(&mut self, ty: &typed::Type) -> (&'a str, Shape) {
        use typed::Type as Source;
        match ty {
            Source::Int(int) => (int.name(), Shape::Int(*int)),
            Source::Float => ("f64", Shape::Float),
            Source::Bool => ("bool", Shape::Bool),
            Source::Char => ("char", Shape::Int(IntType::U32)),
            Source::String => (
                "String",
                Shape::Array(self.number(Source::Int(IntType::U8))),
            ),
            Source::Ptr => ("Ptr", Shape::Pointer),
            Source::Never => ("!", Shape::Record(Vec::new())),
            Source::Array(element) => ("[..]", Shape::Array(self.number((**element).clone()))),
            Source::Function(_) => ("fn(..)", Shape::Closure),
            Source::Tuple(parts) => {
                let parts = parts.iter().enumerate();
                let fields = parts.map(|(index, ty)| self.field(index.to_string(), ty.clone()));
                ("(..)", Shape::Record(fields.collect()))
            }
            Source::Adt(id, arguments) => {
                let adt = self.checked.adt(*id);
                (&adt.name, self.describe_adt(adt, arguments))
            }
            Source::Dyn(number, _) => (self.checked.dyn_name(*number), self.describe_dyn(ty)),
            Source::Param(_) | Source::Unknown(_) => unreachable!("every type is known by now"),
        }
    }

    fn describe_adt(&mut self, adt: &typed::Adt, arguments: &[typed::Type]) -> Shape {
        let mut fields = |variant: &typed::Variant| {
            (variant.fields.iter())
                .map(|field| self.field(field.name.clone(), field.ty.substitute(arguments)))
                .collect()
        };
        if !adt.is_enum {
            return Shape::Record(fields(&adt.variants[0]));
        }
        let variants = adt
            .variants
            .iter()
            .map(|variant| Variant::new(&variant.name, fields(variant)));
        Shape::Enum(Enum::new(variants.collect()))
    }

    fn describe_dyn(&mut self, ty: &typed::Type) -> Shape {
        let checked = self.checked;
        let count = checked.variant_count(ty);
        // One that no value is ever turned into still needs a layout.
        let variants = (0..count.max(1)).map(|variant| {
            if count == 0 {
                return Variant::new("", Vec::new());
            }
            let held = checked.field_types(ty, variant).remove(0);
            let name = match &held {
                typed::Type::Adt(id, _) => &checked.adt(*id).name,
                _ => "dyn",
            };
            Variant::new(name, vec![self.field("0".to_owned(), held)])
        });
        Shape::Enum(Enum::new(variants.collect()))
    }

    fn field(&mut self, name: String, ty: typed::Type) -> Field {
        let (ty, offset) = (self.number(ty), 0);
        Field { name, ty, offset }
    }

    pub fn into_program(mut self, functions: Vec<Function>, entry: FunctionId) -> Program {
        let externs = std::mem::take(&mut self.externs).into_iter().map(|id| {
            let typed::Extern {
                name, signature, ..
            } = self.checked.external(id);
            Extern {
                name: name.clone(),
                inputs: (signature
                    .inputs
                    .iter()
                    .map(|input| self.ty(input.ty.clone())))
                .collect(),
                output: self.ty(signature.output.clone()),
            }
        });
        let externs = externs.collect();
        let checked = self.checked;
        let origins = self.functions.iter().map(|(instance, _)| {
            let function = checked.function(instance.function);
            Origin {
                key: instance_key(checked, instance),
                span: is_users(checked, function).then_some(function.span),
            }
        });
        let globals = self.globals.iter().map(|(global, ty)| {
            let (Global::Value(constant) | Global::Started(constant)) = global;
            let key = instance_key(checked, constant);
            program::Global { ty: *ty, key }
        });
        Program {
            goal: self.goal,
            externs,
            // The entry comes last, and is no instance.
            origins: origins.chain([Origin::default()]).collect(),
            anchors: self.anchors.finish(),
            sources: self.checked.sources.clone(),
            types: self.types,
            functions,
            globals: globals.collect(),
            statics: self.statics.into_iter().collect(),
            entry,
        }
    }
}

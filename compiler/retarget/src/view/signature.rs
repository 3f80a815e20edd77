//! How values are passed, as a function declares it or as a call does it.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMAttributeRef;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex};

use super::{Call, Function, Type, Value, counted_text};

#[derive(Clone, Copy)]
pub enum Signature<'m> {
    Declared(Function<'m>),
    Called(Call<'m>),
}

/// The result or one parameter of a signature.
#[derive(Clone, Copy)]
pub struct Slot<'m> {
    pub signature: Signature<'m>,
    /// Parameters count from 1, and the result is 0.
    pub index: u32,
    pub ty: Type<'m>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Widening {
    Sign,
    Zero,
}

impl<'m> Signature<'m> {
    pub fn function_type(self) -> Type<'m> {
        match self {
            Signature::Declared(function) => function.value().value_type(),
            Signature::Called(call) => call.function_type(),
        }
    }

    /// The result and then the parameters, with a call's variadic arguments.
    pub fn slots(self) -> impl Iterator<Item = Slot<'m>> {
        let types = match self {
            Signature::Declared(_) => self.function_type().parts(),
            Signature::Called(call) => {
                let values = [call.value()].into_iter().chain(call.arguments());
                values.map(Value::ty).collect()
            }
        };
        let indices = LLVMAttributeReturnIndex..;
        indices.zip(types).map(move |(index, ty)| Slot {
            signature: self,
            index,
            ty,
        })
    }

    /// LLVM's number for the calling convention.
    pub fn convention(self) -> u32 {
        // SAFETY: each getter is given the kind of value that it is for.
        unsafe {
            match self {
                Signature::Declared(function) => LLVMGetFunctionCallConv(function.value().raw()),
                Signature::Called(call) => LLVMGetInstructionCallConv(call.value().raw()),
            }
        }
    }

    /// The value of a function attribute such as `"target-cpu"`. A call inherits its callee's.
    pub fn text_attribute(self, key: &str) -> Option<String> {
        let (get, owner): (unsafe extern "C" fn(_, _, _, _) -> _, _) = match self {
            Signature::Declared(function) => (LLVMGetStringAttributeAtIndex, function.value()),
            Signature::Called(call) => (LLVMGetCallSiteStringAttribute, call.value()),
        };
        let (start, length) = (key.as_ptr().cast(), key.len() as u32);
        // SAFETY: the getter fits the owner, and the key comes with its length.
        let attribute = unsafe { get(owner.raw(), LLVMAttributeFunctionIndex, start, length) };
        match self {
            _ if !attribute.is_null() => Some(text_of(attribute)),
            Signature::Called(call) => call.callee()?.signature().text_attribute(key),
            Signature::Declared(_) => None,
        }
    }

    /// The declaration whose attributes LLVM applies to this call as well.
    fn inherited(self) -> Option<Signature<'m>> {
        let Signature::Called(call) = self else {
            return None;
        };
        let declared = call.callee()?.signature();
        (declared.function_type() == call.function_type()).then_some(declared)
    }
}

impl<'m> Slot<'m> {
    pub fn is_result(self) -> bool {
        self.index == LLVMAttributeReturnIndex
    }

    /// The type in an attribute such as `byval(TYPE)`.
    pub fn pointee(self, name: &str) -> Option<Type<'m>> {
        let attribute = self.attribute(name)?;
        // SAFETY: only a type attribute is asked for its type, which lives in the context.
        unsafe {
            let has_type = LLVMIsTypeAttribute(attribute) != 0;
            has_type.then(|| Type::new(LLVMGetTypeAttributeValue(attribute)))
        }
    }

    pub fn widening(self) -> Option<Widening> {
        let mut all = Widening::ALL.into_iter();
        all.find(|widening| self.attribute(widening.attribute()).is_some())
    }

    /// The widening that is written on this very slot.
    pub fn own_widening(self) -> Option<Widening> {
        let mut all = Widening::ALL.into_iter();
        all.find(|widening| self.own_attribute(widening.attribute()).is_some())
    }

    pub fn set_widening(self, widening: Option<Widening>) {
        type Remove<V> = unsafe extern "C" fn(V, u32, u32);
        type Add<V> = unsafe extern "C" fn(V, u32, LLVMAttributeRef);
        let (remove, add, owner): (Remove<_>, Add<_>, _) = match self.signature {
            Signature::Declared(function) => (
                LLVMRemoveEnumAttributeAtIndex,
                LLVMAddAttributeAtIndex,
                function.value(),
            ),
            Signature::Called(call) => (
                LLVMRemoveCallSiteEnumAttribute,
                LLVMAddCallSiteAttribute,
                call.value(),
            ),
        };
        // SAFETY: the setters fit the owner, which has this slot.
        unsafe {
            for old in Widening::ALL {
                remove(owner.raw(), self.index, kind(old.attribute()));
            }
            if let Some(new) = widening {
                let context = LLVMGetValueContext(owner.raw());
                let attribute = LLVMCreateEnumAttribute(context, kind(new.attribute()), 0);
                add(owner.raw(), self.index, attribute);
            }
        }
    }

    /// An attribute that is in force, be it written at the call or on its callee.
    fn attribute(self, name: &str) -> Option<LLVMAttributeRef> {
        self.own_attribute(name).or_else(|| {
            let signature = self.signature.inherited()?;
            Slot { signature, ..self }.own_attribute(name)
        })
    }

    fn own_attribute(self, name: &str) -> Option<LLVMAttributeRef> {
        let (get, owner): (unsafe extern "C" fn(_, _, _) -> _, _) = match self.signature {
            Signature::Declared(function) => (LLVMGetEnumAttributeAtIndex, function.value()),
            Signature::Called(call) => (LLVMGetCallSiteEnumAttribute, call.value()),
        };
        // SAFETY: the getter fits the owner, and answers null for a slot that it lacks.
        let attribute = unsafe { get(owner.raw(), self.index, kind(name)) };
        (!attribute.is_null()).then_some(attribute)
    }
}

impl Widening {
    const ALL: [Widening; 2] = [Widening::Sign, Widening::Zero];

    pub fn attribute(self) -> &'static str {
        match self {
            Widening::Sign => "signext",
            Widening::Zero => "zeroext",
        }
    }
}

fn kind(attribute: &str) -> u32 {
    // SAFETY: the name comes with its length.
    unsafe { LLVMGetEnumAttributeKindForName(attribute.as_ptr().cast(), attribute.len()) }
}

fn text_of(attribute: LLVMAttributeRef) -> String {
    // SAFETY: this is a string attribute, whose value LLVM gives with its length.
    unsafe {
        counted_text(|length| {
            let mut narrow = 0;
            let start = LLVMGetStringAttributeValue(attribute, &raw mut narrow);
            *length = narrow as usize;
            start
        })
    }
}

//! Shorthand for the typed trees that the checker writes itself.

use trimaran_syntax::Span;

use crate::*;

/// The locals and labels of a function that is being written.
#[derive(Default)]
pub struct Builder {
    pub locals: Vec<Local>,
    labels: u32,
}

impl Builder {
    pub fn local(&mut self, name: &str, ty: Type, mode: Mode, span: Span) -> Variable {
        self.locals.push(Local {
            name: name.to_owned(),
            ty: ty.clone(),
            mode,
            span,
        });
        let id = LocalId(self.locals.len() as u32 - 1);
        Variable { id, ty, span }
    }

    pub fn temporary(&mut self, ty: Type, span: Span) -> Variable {
        self.local("", ty, Mode::Immutable, span)
    }

    /// Adds `let temporary = value;` to `statements`.
    pub fn keep(&mut self, value: Expr, statements: &mut Vec<Statement>) -> Variable {
        self.keep_as(Mode::Immutable, value, statements)
    }

    pub fn keep_mutable(&mut self, value: Expr, statements: &mut Vec<Statement>) -> Variable {
        self.keep_as(Mode::Mutable, value, statements)
    }

    fn keep_as(&mut self, mode: Mode, value: Expr, statements: &mut Vec<Statement>) -> Variable {
        let variable = self.local("", value.ty.clone(), mode, value.span);
        statements.push(Statement::Let(variable.pattern(), value));
        variable
    }

    /// An unnamed parameter for each input.
    pub fn parameters(&mut self, inputs: &[Input], span: Span) -> Vec<Variable> {
        let mode = |input: &Input| {
            if input.inout {
                Mode::Inout
            } else {
                Mode::Immutable
            }
        };
        let declare = |input: &Input| self.local("", input.ty.clone(), mode(input), span);
        inputs.iter().map(declare).collect()
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// A function that captures nothing and does not track its caller.
    pub fn function(
        self,
        name: String,
        params: Vec<LocalId>,
        output: Type,
        body: Expr,
    ) -> Function {
        Function {
            name,
            span: body.span,
            tracks_caller: false,
            never_inline: false,
            type_parameters: 0,
            clauses: Vec::new(),
            locals: self.locals,
            params,
            captures: Vec::new(),
            output,
            body,
        }
    }
}

/// A local, with what it takes to mention it.
#[derive(Clone)]
pub struct Variable {
    pub id: LocalId,
    pub ty: Type,
    pub span: Span,
}

impl Variable {
    pub fn get(&self) -> Expr {
        Expr::new(ExprKind::Local(self.id), self.ty.clone(), self.span)
    }

    pub fn set(&self, value: Expr) -> Statement {
        let assign = ExprKind::Assign(self.place(), None, Box::new(value));
        Statement::Expr(Expr::new(assign, Type::unit(), self.span))
    }

    pub fn inout(&self) -> Argument {
        Argument::Inout(self.place())
    }

    pub fn pattern(&self) -> Pattern {
        Pattern::Bind(self.id, None)
    }

    pub fn place(&self) -> Place {
        Place {
            local: self.id,
            steps: Vec::new(),
            span: self.span,
        }
    }
}

impl From<Expr> for Argument {
    fn from(value: Expr) -> Argument {
        Argument::Value(value)
    }
}

impl Arm {
    pub(crate) fn new(pattern: Pattern, body: Expr) -> Arm {
        Arm {
            pattern,
            guard: None,
            body,
        }
    }
}

impl Pattern {
    pub(crate) fn is_wildcard(&self) -> bool {
        matches!(self, Pattern::Wildcard | Pattern::Bind(_, None))
    }

    pub(crate) fn construct(variant: u32, fields: impl Into<Vec<Pattern>>) -> Pattern {
        let fields = fields.into();
        Pattern::Construct { variant, fields }
    }
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, span }
    }

    /// Stands in for what has been reported as wrong.
    pub(crate) fn error(span: Span) -> Expr {
        Expr::construct(0, [], Type::ERROR, span)
    }

    pub(crate) fn unit(span: Span) -> Expr {
        Expr::construct(0, [], Type::unit(), span)
    }

    pub(crate) fn int(value: i128, ty: &Type, span: Span) -> Expr {
        Expr::new(ExprKind::Literal(Literal::Int(value)), ty.clone(), span)
    }

    pub(crate) fn bool(value: bool, span: Span) -> Expr {
        Expr::new(ExprKind::Literal(Literal::Bool(value)), Type::Bool, span)
    }

    pub(crate) fn char(value: char, span: Span) -> Expr {
        Expr::new(ExprKind::Literal(Literal::Char(value)), Type::Char, span)
    }

    pub(crate) fn string(text: &str, span: Span) -> Expr {
        Expr::new(
            ExprKind::Literal(Literal::String(text.into())),
            Type::String,
            span,
        )
    }

    pub(crate) fn construct(
        variant: u32,
        fields: impl Into<Vec<Expr>>,
        ty: Type,
        span: Span,
    ) -> Expr {
        let fields = fields.into();
        Expr::new(ExprKind::Construct { variant, fields }, ty, span)
    }

    pub(crate) fn call(
        callee: Instance,
        arguments: impl Into<Vec<Argument>>,
        ty: Type,
        span: Span,
    ) -> Expr {
        Expr::new(
            ExprKind::Call(Callee::Function(callee), arguments.into()),
            ty,
            span,
        )
    }

    /// A call of an intrinsic whose `T` is `generic`.
    pub(crate) fn intrinsic<const N: usize>(
        intrinsic: Intrinsic,
        generic: &Type,
        arguments: [Expr; N],
        ty: Type,
        span: Span,
    ) -> Expr {
        let callee = Callee::Intrinsic(intrinsic, Some(generic.clone()));
        Expr::new(
            ExprKind::Call(callee, arguments.map(Argument::Value).into()),
            ty,
            span,
        )
    }

    pub(crate) fn panic(message: Expr, span: Span) -> Expr {
        let call = ExprKind::Call(
            Callee::Intrinsic(Intrinsic::Panic, None),
            vec![message.into()],
        );
        Expr::new(call, Type::Never, span)
    }

    pub(crate) fn break_with(label: Label, value: Expr) -> Expr {
        let span = value.span;
        Expr::new(ExprKind::Break(label, Box::new(value)), Type::Never, span)
    }

    /// `{ statements; self }`
    pub(crate) fn after(self, statements: Vec<Statement>) -> Expr {
        if statements.is_empty() {
            return self;
        }
        let (ty, span) = (self.ty.clone(), self.span);
        Expr::new(ExprKind::Block(statements, Box::new(self)), ty, span)
    }

    pub(crate) fn field(self, index: u32, ty: Type) -> Expr {
        let span = self.span;
        Expr::new(ExprKind::Field(Box::new(self), index), ty, span)
    }

    pub(crate) fn payload(self, variant: u32, field: u32, ty: Type) -> Expr {
        let span = self.span;
        Expr::new(ExprKind::Payload(Box::new(self), variant, field), ty, span)
    }

    /// The length of this array, whose elements are of this type.
    pub(crate) fn length(self, element: &Type) -> Expr {
        let span = self.span;
        Expr::intrinsic(Intrinsic::ArrayLen, element, [self], Type::I64, span)
    }

    /// `self - amount`, for an `i64` that is not negative.
    pub(crate) fn less(self, amount: usize) -> Expr {
        let (span, ty) = (self.span, Type::I64);
        let operands = [self, Expr::int(amount as i128, &ty, span)];
        Expr::intrinsic(Intrinsic::WrappingSub, &ty, operands, Type::I64, span)
    }

    /// Leaves `()` in its place.
    pub(crate) fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::unit(self.span))
    }

    pub(crate) fn index(self, index: Expr, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Index(Box::new(self), Box::new(index)), ty, span)
    }

    pub(crate) fn cast(self, ty: &Type) -> Expr {
        let span = self.span;
        Expr::new(ExprKind::Cast(Box::new(self)), ty.clone(), span)
    }

    pub(crate) fn compare(self, op: BinaryOp, other: Expr) -> Expr {
        let span = self.span;
        Expr::new(
            ExprKind::Binary(op, Box::new(self), Box::new(other)),
            Type::Bool,
            span,
        )
    }

    /// `if self { then } else { otherwise }`
    pub(crate) fn choose(self, then: Expr, otherwise: Expr, ty: Type) -> Expr {
        let span = self.span;
        Expr::new(
            ExprKind::If(self.into(), then.into(), otherwise.into()),
            ty,
            span,
        )
    }

    /// `if !self { failure }`, where `failure` gives no value.
    pub(crate) fn or_else(self, failure: Expr) -> Expr {
        let nothing = Expr::unit(self.span);
        self.choose(nothing, failure, Type::unit())
    }

    pub(crate) fn matching(self, arms: impl Into<Vec<Arm>>, ty: Type) -> Expr {
        let span = self.span;
        Expr::new(ExprKind::Match(Box::new(self), arms.into()), ty, span)
    }

    /// `return self`
    pub(crate) fn returned(self) -> Expr {
        let span = self.span;
        Expr::new(ExprKind::Return(Box::new(self)), Type::Never, span)
    }

    /// The function that this expression itself names.
    pub(crate) fn instance(&mut self) -> Option<&mut Instance> {
        match &mut self.kind {
            ExprKind::Const(instance)
            | ExprKind::Closure(instance, _)
            | ExprKind::Call(Callee::Function(instance), _) => Some(instance),
            _ => None,
        }
    }
}

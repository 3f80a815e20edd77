//! The state of a running program, calls, and the ways in which it stops.

use trimaran_check::{Fault, Function, Label, OsError, Program};
use trimaran_syntax::{Sources, Span};

use crate::os::Os;
use crate::value::{Trap, Value};
use crate::{Ending, STACK_BYTES, World};

/// What a shell reports for a program that SIGPIPE has ended.
const BROKEN_PIPE_EXIT_CODE: u8 = 141;

/// An expression, ready to run in the current frame.
pub type Code = Box<dyn Fn(&mut Machine) -> Flow>;

pub type Flow<T = Value> = Result<T, Unwind>;

/// Why an expression gave no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unwind {
    /// The value is in [`Machine::carried`].
    Break(Label),
    Continue(Label),
    /// The value is in [`Machine::carried`].
    Return,
    /// The program is over.
    Stop,
}

/// How far the computation of a constant has come.
#[derive(Clone)]
pub enum Lazy {
    Waiting,
    Started,
    Done(Value),
}

/// Where a panic is placed.
#[derive(Clone, Copy)]
pub enum Blame {
    Here(Span),
    /// In the library: at the user's call that led here.
    Caller,
}

/// One instance of a function. Its frame starts with its parameters, then its captures.
pub struct Routine {
    pub frame_size: usize,
    pub body: Code,
}

impl Routine {
    #[allow(dead_code)]
    pub fn new(_program: &Program, function: &Function, body: Code) -> Routine {
        Routine {
            frame_size: function.locals.len(),
            body,
        }
    }
}

pub struct Machine<'m, 'w> {
    sources: &'m Sources,
    /// The first is the entry.
    routines: &'m [Routine],
    /// By routine.
    pub constants: Vec<Lazy>,
    /// All frames, and above them the arguments of calls that have yet to start.
    pub stack: Vec<Value>,
    pub frame: usize,
    /// The field numbers and indices of the places that are in use.
    pub paths: Vec<i64>,
    pub carried: Value,
    pub os: Os<'w>,
    site: Option<Span>,
    fuel: u64,
    stack_start: usize,
    ending: Ending,
}

impl<'m, 'w> Machine<'m, 'w> {
    pub fn new(sources: &'m Sources, routines: &'m [Routine], world: World<'w>) -> Self {
        Machine {
            sources,
            routines,
            constants: vec![Lazy::Waiting; routines.len()],
            stack: Vec::new(),
            frame: 0,
            paths: Vec::new(),
            carried: Value::Vacant,
            site: None,
            fuel: world.fuel.unwrap_or(u64::MAX),
            os: Os::new(world),
            stack_start: stack_address(),
            ending: Ending::OutOfFuel,
        }
    }

    pub fn run(mut self) -> Ending {
        if let Ok(code) = self.call(0, 0, Blame::Caller) {
            self.exit(code.as_int());
        }
        self.ending
    }

    pub fn local(&mut self, slot: usize) -> &mut Value {
        &mut self.stack[self.frame + slot]
    }

    /// Runs a routine whose arguments are on the stack from `frame` on, and leaves its frame there.
    #[inline]
    pub fn call(&mut self, routine: usize, frame: usize, blame: Blame) -> Flow {
        self.burn(1)?;
        let used = self.stack_start.abs_diff(stack_address()) + size_of_val(&self.stack[..]);
        if used > STACK_BYTES / 2 {
            return Err(self.trap(Fault::StackOverflow, blame));
        }
        let routine = &self.routines[routine];
        self.stack
            .resize_with(frame + routine.frame_size, Value::default);
        let caller = (self.frame, self.site);
        (self.frame, self.site) = (frame, self.blamed(blame));
        let result = (routine.body)(self);
        (self.frame, self.site) = caller;
        match result {
            Err(Unwind::Return) => Ok(self.carried.take()),
            other => other,
        }
    }

    pub fn burn(&mut self, amount: u64) -> Flow<()> {
        self.fuel = self.fuel.checked_sub(amount).ok_or(Unwind::Stop)?;
        Ok(())
    }

    pub fn exit(&mut self, code: i64) -> Unwind {
        self.ending = match self.os.flush() {
            Ok(()) => Ending::Exited(code as u8),
            Err(OsError::BrokenPipe) => Ending::Exited(BROKEN_PIPE_EXIT_CODE),
            Err(_) => return self.panic("cannot write to stdout", None),
        };
        Unwind::Stop
    }

    #[cold]
    pub fn trap(&mut self, trap: impl Into<Trap>, blame: Blame) -> Unwind {
        let Trap(fault, operands) = trap.into();
        let has_place = !matches!(fault, Fault::StackOverflow | Fault::OutOfMemory);
        self.panic(
            &fault.message(&operands),
            self.blamed(blame).filter(|_| has_place),
        )
    }

    pub fn panic(&mut self, message: &str, place: Option<Span>) -> Unwind {
        let line = match place {
            Some(span) => format!("{message} at {}", self.sources.location(span)),
            None => message.to_owned(),
        };
        // If stderr cannot be written, the exit code still reports the panic.
        let _ = self.os.print_error(format!("panic: {line}\n").as_bytes());
        self.ending = Ending::Panicked(line);
        Unwind::Stop
    }

    pub fn blamed(&self, blame: Blame) -> Option<Span> {
        match blame {
            Blame::Here(span) => Some(span),
            Blame::Caller => self.site,
        }
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

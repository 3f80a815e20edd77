//! The state of a running program, calls, and the ways in which it stops.

use trimaran_check::{Fault, Function, Label, OsError, Program};
use trimaran_syntax::{Sources, Span};

use crate::os::Os;
use crate::tasks::{Printed, RunningTask};
use crate::value::{Trap, Value};
use crate::{Ending, STACK_BYTES, World};

/// What a shell reports for a program that SIGPIPE has ended.
const BROKEN_PIPE_EXIT_CODE: u8 = 141;

/// How much fuel a task burns between two looks at whether the run is over.
const FUEL_BATCH: u64 = 10_000;

/// A new task gets this fraction of its parent's fuel, and gives back the rest at its join. Whether
/// a run has enough therefore does not depend on timing.
const TASK_FUEL_DIVISOR: u64 = 8;

/// Endless recursion would give a backtrace of millions of lines.
const MAX_CALLS_SHOWN: usize = 50;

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
    /// What a backtrace calls it. Nothing for code that the user did not write.
    name: Option<String>,
    pub frame_size: usize,
    pub body: Code,
}

impl Routine {
    pub fn new(program: &Program, function: &Function, body: Code) -> Routine {
        let is_users = !function.tracks_caller
            && !program.is_library(function.span.file)
            && function.name != "{entry}";
        Routine {
            name: is_users.then(|| function.name.clone()),
            frame_size: function.locals.len(),
            body,
        }
    }
}

/// What a machine takes from its [`World`], or from the task that spawned it.
#[derive(Clone, Copy)]
pub struct Settings {
    fuel: Option<u64>,
    shows_backtrace: bool,
}

impl Settings {
    pub fn of(world: &World) -> Settings {
        let mut variables = world.variables.iter();
        Settings {
            fuel: world.fuel,
            shows_backtrace: variables.any(|(name, value)| name == "TRI_BACKTRACE" && value == "1"),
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
    pub task: RunningTask,
    site: Option<Span>,
    /// What is left of the current batch. The rest is in `settings`.
    fuel: u64,
    settings: Settings,
    /// If a backtrace is wanted: the user's functions that are running, and where each was called.
    calls: Vec<(&'m str, Option<Span>)>,
    stack_start: usize,
    ending: Ending,
}

impl<'m, 'w> Machine<'m, 'w> {
    pub fn new(
        sources: &'m Sources,
        routines: &'m [Routine],
        os: Os<'w>,
        task: RunningTask,
        settings: Settings,
    ) -> Self {
        Machine {
            sources,
            routines,
            constants: vec![Lazy::Waiting; routines.len()],
            stack: Vec::new(),
            frame: 0,
            paths: Vec::new(),
            carried: Value::Vacant,
            site: None,
            fuel: 0,
            settings,
            calls: Vec::new(),
            os,
            task,
            stack_start: stack_address(),
            ending: Ending::OutOfFuel,
        }
    }

    pub fn run(mut self) -> Ending {
        if let Ok(code) = self.call(0, 0, Blame::Caller)
            && self.end_task().is_ok()
        {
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
        let result = if self.settings.shows_backtrace {
            self.run_traced(routine)
        } else {
            (routine.body)(self)
        };
        (self.frame, self.site) = caller;
        match result {
            Err(Unwind::Return) => Ok(self.carried.take()),
            other => other,
        }
    }

    #[inline(never)]
    fn run_traced(&mut self, routine: &'m Routine) -> Flow {
        let depth = self.calls.len();
        if let Some(name) = &routine.name {
            self.calls.push((name, self.site));
        }
        let result = (routine.body)(self);
        self.calls.truncate(depth);
        result
    }

    pub fn burn(&mut self, amount: u64) -> Flow<()> {
        match self.fuel.checked_sub(amount) {
            Some(left) => self.fuel = left,
            None => self.burn_new_batch(amount)?,
        }
        Ok(())
    }

    #[cold]
    fn burn_new_batch(&mut self, amount: u64) -> Flow<()> {
        if self.task.is_run_over() {
            return Err(Unwind::Stop);
        }
        let left = self.fuel_left().checked_sub(amount).ok_or(Unwind::Stop)?;
        self.set_fuel(left);
        Ok(())
    }

    pub fn fuel_left(&self) -> u64 {
        self.settings.fuel.map_or(u64::MAX, |rest| rest + self.fuel)
    }

    /// Changes nothing in a run that has no limit.
    pub fn set_fuel(&mut self, total: u64) {
        self.fuel = total.min(FUEL_BATCH);
        if let Some(rest) = &mut self.settings.fuel {
            *rest = total - self.fuel;
        }
    }

    pub fn settings_for_task(&mut self) -> Settings {
        let share = self.fuel_left() / TASK_FUEL_DIVISOR;
        self.set_fuel(self.fuel_left() - share);
        Settings {
            fuel: self.settings.fuel.map(|_| share),
            ..self.settings
        }
    }

    /// Why the machine has stopped.
    pub fn ending(&self) -> &Ending {
        &self.ending
    }

    pub fn stop(&mut self, ending: Ending) -> Unwind {
        self.ending = ending;
        Unwind::Stop
    }

    pub fn exit(&mut self, code: i64) -> Unwind {
        if !self.task.is_main() {
            return self.stop(Ending::Exited(code as u8));
        }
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
        let stop = self.panic_without_backtrace(line);
        if self.settings.shows_backtrace {
            self.report(self.backtrace());
        }
        stop
    }

    pub fn panic_without_backtrace(&mut self, line: String) -> Unwind {
        self.report(format!("panic: {line}\n"));
        self.stop(Ending::Panicked(line))
    }

    fn report(&mut self, text: String) {
        if self.task.is_main() {
            // If stderr cannot be written, the exit code still reports the panic.
            let _ = self.os.print_error(text.as_bytes());
        } else {
            self.task.hold(Printed::Stderr(text.into_bytes()));
        }
    }

    fn backtrace(&self) -> String {
        if self.calls.is_empty() {
            return "  no backtrace: no function of a debug build is running\n".to_owned();
        }
        let mut text = String::new();
        for (depth, (name, site)) in self.calls.iter().enumerate().rev().take(MAX_CALLS_SHOWN) {
            text += &match site.filter(|_| depth > 0) {
                Some(span) => format!("  in {name}, called at {}\n", self.sources.location(span)),
                None => format!("  in {name}\n"),
            };
        }
        if self.calls.len() > MAX_CALLS_SHOWN {
            text += "  ...\n";
        }
        text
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

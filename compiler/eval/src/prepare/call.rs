//! Calls. An `inout` argument is moved out of its place and put back afterwards, which nothing can
//! tell from a reference: no other name reaches that place during the call.

use trimaran_check::{Argument, Callee, IntType, Type};
use trimaran_syntax::Span;

use super::Preparer;
use super::expr::backwards;
use super::place::Locator;
use crate::machine::{Code, Flow, Machine};
use crate::value::{Value, ill_typed};
use crate::{ReachesExtern, intrinsic};

struct Arguments {
    operands: Vec<Operand>,
    /// Of each `inout` argument: its position, and where its path starts among those of this call.
    places: Vec<(usize, usize)>,
}

enum Operand {
    Value(Code),
    Inout(Locator),
}

impl Arguments {
    /// Evaluates them onto the stack, and gives `callee` the position of the first.
    #[inline]
    fn pass(
        &self,
        machine: &mut Machine,
        callee: impl FnOnce(&mut Machine, usize) -> Flow,
    ) -> Flow {
        let (frame, paths) = (machine.stack.len(), machine.paths.len());
        for operand in &self.operands {
            let value = match operand {
                Operand::Value(value) => value(machine)?,
                Operand::Inout(place) => place.push_path(machine).map(|()| Value::Vacant)?,
            };
            machine.stack.push(value);
        }
        self.exchange(machine, frame, paths)?;
        let result = callee(machine, frame)?;
        self.exchange(machine, frame, paths)?;
        machine.stack.truncate(frame);
        machine.paths.truncate(paths);
        Ok(result)
    }

    /// Swaps the value in each place with that in its parameter.
    #[inline]
    fn exchange(&self, machine: &mut Machine, frame: usize, paths: usize) -> Flow<()> {
        for &(position, path) in &self.places {
            if let Operand::Inout(place) = &self.operands[position] {
                let passed = machine.stack[frame + position].take();
                machine.stack[frame + position] =
                    place.visit(machine, paths + path, |it| std::mem::replace(it, passed))?;
            }
        }
        Ok(())
    }
}

impl Preparer<'_> {
    /// If the call changes a variable that nothing reads afterwards, it then empties that.
    pub(super) fn call(&mut self, callee: &Callee, arguments: &[Argument], span: Span) -> Code {
        let dead = arguments.iter().find_map(|argument| match argument {
            Argument::Inout(place) if !self.liveness.is_live(place.local) => Some(place.local),
            _ => None,
        });
        let call = self.plain_call(callee, arguments, span);
        let Some(slot) = dead.map(|local| self.slot(local)) else {
            return call;
        };
        Box::new(move |m| {
            let result = call(m)?;
            *m.local(slot) = Value::Vacant;
            Ok(result)
        })
    }

    fn plain_call(&mut self, callee: &Callee, arguments: &[Argument], span: Span) -> Code {
        let (arguments, blame) = (self.arguments(arguments), self.blame(span));
        match callee {
            Callee::Function(instance) => {
                let routine = self.routine(instance);
                Box::new(move |m| arguments.pass(m, |m, frame| m.call(routine, frame, blame)))
            }
            Callee::Value(closure) => {
                let closure = self.expr(closure);
                Box::new(move |m| {
                    let closure = closure(m)?;
                    arguments.pass(m, |m, frame| {
                        m.stack.extend_from_slice(closure.as_parts());
                        m.call(closure.tag() as usize, frame, blame)
                    })
                })
            }
            &Callee::Intrinsic(intrinsic, ref generic) => {
                let int = match generic.as_ref().map(|ty| ty.substitute(self.arguments)) {
                    Some(Type::Int(int)) => int,
                    _ => IntType::U64,
                };
                Box::new(move |m| {
                    arguments.pass(m, |m, frame| {
                        intrinsic::call(m, intrinsic, int, frame, blame)
                    })
                })
            }
            Callee::Extern(id) => {
                self.reached.external = Some(ReachesExtern {
                    name: self.program.external(*id).name.clone(),
                    place: self.program.sources.location(span).to_string(),
                });
                Box::new(|_| ill_typed())
            }
        }
    }

    fn arguments(&mut self, arguments: &[Argument]) -> Arguments {
        for argument in arguments {
            if let Argument::Inout(place) = argument {
                self.liveness.read(place.local);
            }
        }
        let operands = backwards(arguments, |argument| match argument {
            Argument::Value(value) => Operand::Value(self.expr(value)),
            Argument::Inout(place) => Operand::Inout(self.locator(place)),
        });
        let (mut places, mut path) = (Vec::new(), 0);
        for (position, operand) in operands.iter().enumerate() {
            if let Operand::Inout(place) = operand {
                places.push((position, path));
                path += place.path_length();
            }
        }
        Arguments { operands, places }
    }
}

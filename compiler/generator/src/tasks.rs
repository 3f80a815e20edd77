//! Tasks, channels and `par_map`. Their handles stay out of the scope, so only this code uses them.

use crate::types::Type;
use crate::{Form, Generator, braces};

/// One end of a channel in a [network](Generator::network).
#[derive(Clone)]
enum End {
    Sender(String),
    Receiver(String),
}

impl Generator {
    pub fn task_statement(&mut self) -> Option<String> {
        let forms: [Form<()>; 3] = [
            (3, |this, ()| Some(this.spawn_and_join())),
            (3, |this, ()| Some(this.pipeline())),
            (2, |this, ()| Some(this.parallel_map())),
        ];
        (self.theme.tasks).then(|| self.with_room(1, |this| this.one_of(&forms, ())))
    }

    /// `write` gives the lines of the task's closure.
    fn spawn(&mut self, write: impl FnOnce(&mut Self) -> Vec<String>) -> (String, String) {
        let body = self.scoped(|this| {
            this.scope.make_read_only();
            braces(&write(this))
        });
        let task = self.name("v");
        (format!("let {task} = std::task::spawn(|| {body});"), task)
    }

    /// The spawner goes on to change its own values, which the task must not notice.
    fn spawn_and_join(&mut self) -> String {
        let ty = self.any_type();
        let (start, task) = self.spawn(|this| {
            let change = this.alias_then_change();
            change.into_iter().chain([this.expression(&ty)]).collect()
        });
        let mut lines = vec![start];
        lines.extend(self.mutation());
        lines.push(self.binding(&ty, &format!("{task}.join()")));
        lines.push(self.print_newest(1));
        lines.join("\n")
    }

    fn channel(&mut self, ty: &Type) -> (String, String, String) {
        let (sender, receiver) = (self.name("v"), self.name("v"));
        let capacity = self.random.within(0..=2);
        let text = format!("let ({sender}, {receiver}) = std::task::channel::<{ty}>({capacity});");
        (text, sender, receiver)
    }

    fn pipeline(&mut self) -> String {
        let ty = self.any_type();
        let (channel, sender, receiver) = self.channel(&ty);
        let (start, task) = self.spawn(|this| {
            let counter = this.name("v");
            this.scope.declare_counter(&counter);
            let value = this.expression(&ty);
            vec![format!(
                "for {counter} in 0..hide(3) {{ {sender}.send({value}); }}"
            )]
        });
        let received = self.name("v");
        let body = self.scoped(|this| {
            this.scope.declare(&received, &ty, false);
            braces(&[this.print_newest(1)])
        });
        let reading = format!("while let Some({received}) = {receiver}.recv() {body}");
        [channel, start, reading, format!("{task}.join();")].join("\n")
    }

    fn parallel_map(&mut self) -> String {
        let (from, to) = (self.any_type(), self.any_type());
        let items = self.expression(&Type::array(from.clone()));
        let mapped = format!("{items}.par_map({})", self.closure(&[&from], &to));
        let binding = self.binding(&Type::array(to), &mapped);
        format!("{binding}\n{}", self.print_newest(1))
    }

    /// Tasks that use channels at random. Many end in a deadlock or a panic, which must be the same
    /// one in every run, with the same output before it.
    pub fn network(&mut self) -> String {
        let (mut lines, mut ends) = (Vec::new(), Vec::new());
        let ty = self.any_int();
        for _ in 0..2 {
            let (text, sender, receiver) = self.channel(&ty);
            lines.push(text);
            ends.extend([End::Sender(sender), End::Receiver(receiver)]);
        }
        let mut joins = Vec::new();
        for _ in 0..2 {
            let (taken, left) = ends.iter().cloned().partition(|_| self.random.percent(40));
            let taken: Vec<End> = taken;
            // Now and then two tasks have one end, which only the first may use.
            if self.random.percent(90) {
                ends = left;
            }
            let (start, task) = self.spawn(|this| {
                let mut steps = this.uses_of(&taken, &ty);
                if this.random.percent(15) {
                    steps.push(this.random.pick(&FAILURES).to_owned());
                }
                steps
            });
            lines.push(start);
            joins.push(format!(
                "if hide({}) > 0 {{ {task}.join(); }}",
                self.random.within(0..=3)
            ));
        }
        let mut steps = self.uses_of(&ends, &ty);
        for join in joins {
            steps.insert(self.random.within(0..=steps.len() as u32) as usize, join);
        }
        lines.extend(steps);
        lines.join("\n")
    }

    fn uses_of(&mut self, ends: &[End], ty: &Type) -> Vec<String> {
        let mut steps = vec![format!("println(\"task {}\");", self.name(""))];
        for _ in 0..self.random.within(1..=3) {
            let Some(end) = self.random.any(ends) else {
                break;
            };
            steps.push(match (self.random.within(0..=9), end) {
                (0, End::Sender(name) | End::Receiver(name)) => format!("{name}.close();"),
                (1..=5, End::Sender(name)) => format!("{name}.send({});", self.leaf(ty)),
                (_, End::Sender(name)) => format!("println({name}.offer({}));", self.leaf(ty)),
                (_, End::Receiver(name)) => format!("println({name}.recv().unwrap_or(77));"),
            });
        }
        steps
    }
}

const FAILURES: [&str; 2] = ["panic(\"in a task\");", "std::process::exit(9);"];

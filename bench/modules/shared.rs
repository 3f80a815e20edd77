pub struct Random {
    state: i64,
}

impl Random {
    pub fn new(seed: i64) -> Random {
        Random { state: seed * 7919 + 1 }
    }

    pub fn below(&mut self, limit: i64) -> i64 {
        self.state = (self.state * 1103515245 + 12345) % 2147483648;
        self.state / 256 % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize]
    }
}

pub trait Describe {
    fn describe(&self) -> String;
}

pub fn describe_all<T: Describe>(items: &[T]) -> String {
    items.iter().map(|item| item.describe()).collect::<Vec<_>>().join("; ")
}

pub struct Stack<T> {
    items: Vec<T>,
}

impl<T> Stack<T> {
    pub fn new() -> Stack<T> {
        Stack { items: Vec::new() }
    }

    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }
}

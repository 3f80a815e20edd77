use std::collections::HashMap;

use crate::shared::{Describe, Random};

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Number(i64),
    Name(String),
    Symbol(char),
}

enum Expr {
    Number(i64),
    Variable(String),
    Negate(Box<Expr>),
    Binary(char, Box<Expr>, Box<Expr>),
}

struct Parser {
    tokens: Vec<Token>,
    at: usize,
    $fields
}

fn tokenize(text: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    for word in text.split_whitespace() {
        let first = word.chars().next().unwrap();
        if first.is_ascii_digit() {
            tokens.push(Token::Number(word.parse().map_err(|_| format!("bad number {word}"))?));
        } else if first.is_ascii_alphabetic() {
            tokens.push(Token::Name(word.to_owned()));
        } else {
            tokens.push(Token::Symbol(first));
        }
    }
    Ok(tokens)
}

impl Parser {
    fn eat(&mut self, symbol: char) -> bool {
        let is_next = self.tokens.get(self.at) == Some(&Token::Symbol(symbol));
        if is_next {
            self.at += 1;
        }
        is_next
    }

    fn sum(&mut self) -> Result<Expr, String> {
        let mut left = self.product()?;
        while self.eat('+') {
            left = Expr::Binary('+', Box::new(left), Box::new(self.product()?));
        }
        Ok(left)
    }

    fn product(&mut self) -> Result<Expr, String> {
        let left = self.atom()?;
        for symbol in ['*', '/'] {
            if self.eat(symbol) {
                return Ok(Expr::Binary(symbol, Box::new(left), Box::new(self.product()?)));
            }
        }
        Ok(left)
    }

    fn atom(&mut self) -> Result<Expr, String> {
        let token = self.tokens.get(self.at).cloned().ok_or("the text ends early")?;
        self.at += 1;
        match token {
            Token::Number(value) => Ok(Expr::Number(value)),
            Token::Name(name) => Ok(Expr::Variable(name)),
            Token::Symbol('-') => Ok(Expr::Negate(Box::new(self.atom()?))),
            other => Err(format!("unexpected {other:?} at {}", self.at)),
        }
    }
}

impl Describe for Expr {
    fn describe(&self) -> String {
        match self {
            Expr::Number(value) => format!("{value}"),
            Expr::Variable(name) => name.clone(),
            Expr::Negate(inner) => format!("-{}", inner.describe()),
            Expr::Binary(symbol, left, right) => format!("({} {symbol} {})", left.describe(), right.describe()),
        }
    }
}

fn evaluate(expr: &Expr, variables: &HashMap<String, i64>) -> Result<i64, String> {
    match expr {
        Expr::Number(value) => Ok(*value),
        Expr::Variable(name) => variables.get(name).copied().ok_or_else(|| format!("{name} is not set")),
        Expr::Negate(inner) => Ok(-evaluate(inner, variables)?),
        Expr::Binary(symbol, left, right) => {
            let (a, b) = (evaluate(left, variables)?, evaluate(right, variables)?);
            match symbol {
                '+' => Ok(a + b),
                '*' => Ok(a * b % (1000 + $a)),
                _ => Ok(a.checked_div(b).ok_or("division by zero")?),
            }
        }
    }
}

fn calculate(text: &str, variables: &HashMap<String, i64>) -> Result<(String, i64), String> {
    let mut parser = Parser { tokens: tokenize(text)?, at: 0, $values };
    let expr = parser.sum()?;
    Ok((expr.describe(), evaluate(&expr, variables)?))
}

pub fn run(rounds: i64) -> i64 {
    let mut random = Random::new($n);
    let mut variables = HashMap::new();
    variables.insert("x".to_owned(), $b);
    let mut total = 0;
    let mut last = String::new();
    for _ in 0..rounds {
        let mut text = format!("{}", random.below($a));
        for _ in 0..$c {
            text += &format!(" {} {}", random.pick(&["+", "*", "/", "+ -"]), random.pick(&["x", "y", "$b", "7", "x"]));
        }
        match calculate(&text, &variables) {
            Ok((shown, value)) => {
                total += value;
                variables.insert("y".to_owned(), value % 50);
                last = format!("{shown} = {value}");
            }
            Err(message) => last = format!("{text}: {message}"),
        }
    }
    println!("calculator $n: {last}");
    total
}

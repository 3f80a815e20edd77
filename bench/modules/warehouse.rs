use std::collections::HashMap;

use crate::shared::{Describe, Random, describe_all};

#[derive(Clone, Copy, PartialEq)]
enum Category {
    Tool,
    Food,
    Book,
}

#[derive(Clone)]
struct Item {
    name: String,
    category: Category,
    price: i64,
    stock: i64,
    $fields
}

enum Order {
    Buy { name: String, count: i64 },
    Restock(String, i64),
    Discount(Category, i64),
}

#[derive(Debug)]
enum Refusal {
    Unknown(String),
    TooFew { wanted: i64, left: i64 },
}

struct Warehouse {
    items: HashMap<String, Item>,
    takings: i64,
    log: Vec<String>,
}

impl Describe for Item {
    fn describe(&self) -> String {
        format!("{} x{} at {}.{:02}", self.name, self.stock, self.price / 100, self.price % 100)
    }
}

impl Warehouse {
    fn add(&mut self, name: &str, category: Category, price: i64) {
        let item = Item { name: name.to_owned(), category, price, stock: $a, $values };
        self.items.insert(name.to_owned(), item);
    }

    fn sell(&mut self, name: &str, count: i64) -> Result<i64, Refusal> {
        let item = self.items.get_mut(name).ok_or_else(|| Refusal::Unknown(name.to_owned()))?;
        if item.stock < count {
            return Err(Refusal::TooFew { wanted: count, left: item.stock });
        }
        item.stock -= count;
        Ok(item.price * count)
    }

    fn apply(&mut self, order: Order) -> Result<(), Refusal> {
        match order {
            Order::Buy { name, count } => {
                let paid = self.sell(&name, count)?;
                self.takings += paid;
                self.log.push(format!("sold {count} of {name} for {paid}"));
            }
            Order::Restock(name, count) => {
                let Some(item) = self.items.get_mut(&name) else {
                    return Err(Refusal::Unknown(name));
                };
                item.stock += count;
            }
            Order::Discount(category, percent) => {
                for item in self.items.values_mut() {
                    if item.category == category {
                        item.price -= item.price * percent / 100;
                    }
                }
            }
        }
        Ok(())
    }

    fn scarce(&self) -> Vec<Item> {
        let mut items: Vec<Item> = self.items.values().filter(|item| item.stock < $a + $b).cloned().collect();
        items.sort_by(|a, b| a.name.cmp(&b.name));
        items
    }
}

fn random_order(random: &mut Random) -> Order {
    let name = random.pick(&["saw", "rice", "atlas", "nail", "ghost$n"]).to_owned();
    match random.below(6) {
        0 => Order::Restock(name, random.below($b) + 1),
        1 => Order::Discount(random.pick(&[Category::Tool, Category::Food]), $c),
        _ => Order::Buy { name, count: random.below($b) + 1 },
    }
}

pub fn run(rounds: i64) -> i64 {
    let mut random = Random::new($n);
    let mut warehouse = Warehouse { items: HashMap::new(), takings: 0, log: Vec::new() };
    warehouse.add("saw", Category::Tool, 1200 + $a);
    warehouse.add("nail", Category::Tool, 10 + $b);
    warehouse.add("rice", Category::Food, 300 + $c);
    warehouse.add("atlas", Category::Book, 4500);
    let mut refusals = Vec::new();
    for _ in 0..rounds {
        if let Err(refusal) = warehouse.apply(random_order(&mut random)) {
            refusals.push(refusal);
        }
    }
    println!("warehouse $n: {}", describe_all(&warehouse.scarce()));
    println!("{} refused, first {:?}, last sale {:?}", refusals.len(), refusals.first(), warehouse.log.last());
    warehouse.takings
}

use std::collections::HashSet;

use crate::shared::{Random, Stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Point {
    x: i64,
    y: i64,
}

#[derive(Clone, Copy)]
enum Tile {
    Floor,
    Wall,
    Coins(i64),
}

struct Maze {
    rows: Vec<Vec<Tile>>,
    $fields
}

#[derive(Debug)]
struct Survey {
    reached: i64,
    coins: i64,
    richest: Option<Point>,
}

const SIDE: i64 = 8 + $c;

impl Point {
    fn neighbours(self) -> Vec<Point> {
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1)];
        steps.iter().map(|(dx, dy)| Point { x: self.x + dx, y: self.y + dy }).collect()
    }

    fn is_inside(self) -> bool {
        self.x >= 0 && self.y >= 0 && self.x < SIDE && self.y < SIDE
    }
}

impl Maze {
    fn generate(random: &mut Random) -> Maze {
        let mut rows = vec![vec![Tile::Floor; SIDE as usize]; SIDE as usize];
        for y in 1..SIDE as usize {
            for x in 0..SIDE as usize {
                let roll = random.below(100);
                if roll < 20 + $b {
                    rows[y][x] = Tile::Wall;
                } else if roll > 90 {
                    rows[y][x] = Tile::Coins(random.below($a));
                }
            }
        }
        Maze { rows, $values }
    }

    fn survey(&self, start: Point) -> Survey {
        let mut survey = Survey { reached: 0, coins: 0, richest: None };
        let mut most = 0;
        let mut seen = HashSet::new();
        let mut pending = Stack::new();
        pending.push(start);
        while let Some(point) = pending.pop() {
            if !point.is_inside() || !seen.insert(point) {
                continue;
            }
            match self.rows[point.y as usize][point.x as usize] {
                Tile::Wall => continue,
                Tile::Floor => {}
                Tile::Coins(count) => {
                    survey.coins += count;
                    if count > most {
                        most = count;
                        survey.richest = Some(point);
                    }
                }
            }
            survey.reached += 1;
            for next in point.neighbours() {
                pending.push(next);
            }
        }
        survey
    }

    fn draw_row(&self, y: i64) -> String {
        let mut line = String::new();
        for tile in &self.rows[y as usize] {
            line.push(match tile {
                Tile::Floor => '.',
                Tile::Wall => '#',
                Tile::Coins(_) => 'o',
            });
        }
        line
    }
}

pub fn run(rounds: i64) -> i64 {
    let mut random = Random::new($n);
    let mut surveys = Vec::new();
    let mut picture = String::new();
    for round in 0..rounds / 10 + 1 {
        let maze = Maze::generate(&mut random);
        surveys.push(maze.survey(Point { x: 0, y: 0 }));
        picture = maze.draw_row(round % SIDE);
    }
    let coins: i64 = surveys.iter().map(|survey| survey.coins).sum();
    let best = surveys.iter().max_by_key(|survey| survey.reached).unwrap();
    println!("maze $n: {picture} {best:?} {:.2}", coins as f64 / surveys.len() as f64);
    coins
}

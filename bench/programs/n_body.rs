use std::f64::consts::PI;

const SOLAR_MASS: f64 = 4.0 * PI * PI;
const DAYS_PER_YEAR: f64 = 365.24;

#[derive(Clone, Copy)]
struct Body {
    x: f64,
    y: f64,
    z: f64,
    vx: f64,
    vy: f64,
    vz: f64,
    mass: f64,
}

fn planet(x: f64, y: f64, z: f64, vx: f64, vy: f64, vz: f64, mass: f64) -> Body {
    Body {
        x,
        y,
        z,
        vx: vx * DAYS_PER_YEAR,
        vy: vy * DAYS_PER_YEAR,
        vz: vz * DAYS_PER_YEAR,
        mass: mass * SOLAR_MASS,
    }
}

fn advance(bodies: &mut [Body], dt: f64) {
    for i in 0..bodies.len() {
        for j in i + 1..bodies.len() {
            let dx = bodies[i].x - bodies[j].x;
            let dy = bodies[i].y - bodies[j].y;
            let dz = bodies[i].z - bodies[j].z;
            let squared = dx * dx + dy * dy + dz * dz;
            let strength = dt / (squared * squared.sqrt());
            let pull = bodies[j].mass * strength;
            let push = bodies[i].mass * strength;
            bodies[i].vx -= dx * pull;
            bodies[i].vy -= dy * pull;
            bodies[i].vz -= dz * pull;
            bodies[j].vx += dx * push;
            bodies[j].vy += dy * push;
            bodies[j].vz += dz * push;
        }
    }
    for i in 0..bodies.len() {
        bodies[i].x += dt * bodies[i].vx;
        bodies[i].y += dt * bodies[i].vy;
        bodies[i].z += dt * bodies[i].vz;
    }
}

fn energy(bodies: &[Body]) -> f64 {
    let mut sum = 0.0;
    for i in 0..bodies.len() {
        let a = bodies[i];
        sum += 0.5 * a.mass * (a.vx * a.vx + a.vy * a.vy + a.vz * a.vz);
        for j in i + 1..bodies.len() {
            let b = bodies[j];
            let (dx, dy, dz) = (a.x - b.x, a.y - b.y, a.z - b.z);
            sum -= a.mass * b.mass / (dx * dx + dy * dy + dz * dz).sqrt();
        }
    }
    sum
}

fn main() {
    let steps = std::env::args().nth(1).unwrap().parse::<u64>().unwrap();
    let mut bodies = vec![
        planet(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0),
        planet(
            4.841, -1.160, -0.104, 1.660e-3, 7.699e-3, -6.905e-5, 9.548e-4,
        ),
        planet(
            8.343, 4.125, -0.404, -2.767e-3, 4.999e-3, 2.304e-5, 2.859e-4,
        ),
        planet(
            12.894, -15.111, -0.223, 2.965e-3, 2.378e-3, -2.966e-5, 4.366e-5,
        ),
        planet(
            15.380, -25.919, 0.179, 2.681e-3, 1.628e-3, -9.516e-5, 5.151e-5,
        ),
    ];
    println!("{:.9}", energy(&bodies));
    for _ in 0..steps {
        advance(&mut bodies, 0.01);
    }
    println!("{:.9}", energy(&bodies));
}

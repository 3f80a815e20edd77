#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.141592653589793
#define SOLAR_MASS (4.0 * PI * PI)
#define DAYS_PER_YEAR 365.24

typedef struct {
    double x, y, z, vx, vy, vz, mass;
} Body;

static Body planet(double x, double y, double z, double vx, double vy, double vz, double mass) {
    return (Body){
        x, y, z, vx * DAYS_PER_YEAR, vy * DAYS_PER_YEAR, vz * DAYS_PER_YEAR, mass * SOLAR_MASS};
}

static void advance(Body *bodies, long count, double dt) {
    for (long i = 0; i < count; i++) {
        for (long j = i + 1; j < count; j++) {
            double dx = bodies[i].x - bodies[j].x;
            double dy = bodies[i].y - bodies[j].y;
            double dz = bodies[i].z - bodies[j].z;
            double squared = dx * dx + dy * dy + dz * dz;
            double strength = dt / (squared * sqrt(squared));
            double pull = bodies[j].mass * strength;
            double push = bodies[i].mass * strength;
            bodies[i].vx -= dx * pull;
            bodies[i].vy -= dy * pull;
            bodies[i].vz -= dz * pull;
            bodies[j].vx += dx * push;
            bodies[j].vy += dy * push;
            bodies[j].vz += dz * push;
        }
    }
    for (long i = 0; i < count; i++) {
        bodies[i].x += dt * bodies[i].vx;
        bodies[i].y += dt * bodies[i].vy;
        bodies[i].z += dt * bodies[i].vz;
    }
}

static double energy(const Body *bodies, long count) {
    double sum = 0.0;
    for (long i = 0; i < count; i++) {
        Body a = bodies[i];
        sum += 0.5 * a.mass * (a.vx * a.vx + a.vy * a.vy + a.vz * a.vz);
        for (long j = i + 1; j < count; j++) {
            Body b = bodies[j];
            double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
            sum -= a.mass * b.mass / sqrt(dx * dx + dy * dy + dz * dz);
        }
    }
    return sum;
}

int main(int argc, char **argv) {
    long steps = argc > 1 ? atol(argv[1]) : 0;
    Body bodies[] = {
        planet(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0),
        planet(4.841, -1.160, -0.104, 1.660e-3, 7.699e-3, -6.905e-5, 9.548e-4),
        planet(8.343, 4.125, -0.404, -2.767e-3, 4.999e-3, 2.304e-5, 2.859e-4),
        planet(12.894, -15.111, -0.223, 2.965e-3, 2.378e-3, -2.966e-5, 4.366e-5),
        planet(15.380, -25.919, 0.179, 2.681e-3, 1.628e-3, -9.516e-5, 5.151e-5),
    };
    long count = sizeof bodies / sizeof bodies[0];
    printf("%.9f\n", energy(bodies, count));
    for (long step = 0; step < steps; step++) {
        advance(bodies, count, 0.01);
    }
    printf("%.9f\n", energy(bodies, count));
}

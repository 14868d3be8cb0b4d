# Writes the flow table of an ensemble whose answers are known. Set variables with -v.
#
# Configuration i has t^2 E = (1 + noise x_i) f(t) and Q = sector + charge y_i, where x and y are
# independent AR(1) series of unit variance with tau_int = (1 + rho) / (2 (1 - rho)), and
#
#     f(t) = A (1 - exp(-2 t)) + B t,    W(t) = t f'(t)
#
# with A and B such that f(2.7) = W(3.24) = 0.3: t0 = 2.7 and w0 = 1.8. Each configuration has a grid
# of its own, with steps between `step` / 2 and `step`. Its plaquette is plaq + x_i / 1000, and
# `more` ends its field line. With `replicas`, each is a chain of `count` in a directory of its own.
# E_plaq is 2 E, and Q_imp is 2 Q.

# Park and Miller's generator is exact in doubles, so every awk gives the same table.
function uniform() { return (seed = seed * 48271 % 2147483647) / 2147483647 }
function normal(radius) { radius = sqrt(-2 * log(uniform())); return radius * cos(6.283185307179586 * uniform()) }
function otherwise(value, usual) { return value == "" ? usual : value }

function row(t, size, q, t2e) {
    t2e = size * (A * (1 - exp(-2 * t)) + B * t)
    printf "%d\t%.17g\t%.17g\t%.17g\t%.17g\t1\t1\t%.17g\t%.17g\t%.17g\t%.17g\n", cfg, t, plaq + 0.001 * x,
        (t > 0 ? 2 * t2e / t / t : 1), (t > 0 ? t2e / t / t : 1), t2e, size * t * (2 * A * exp(-2 * t) + B), q + drift * t, 2 * q
}

BEGIN {
    count = otherwise(count, 100); first = otherwise(first, 1); spacing = otherwise(spacing, 1)
    noise = otherwise(noise, 0.02); charge = otherwise(charge, 2); step = otherwise(step, 0.28)
    end = otherwise(end, 4); name = otherwise(name, "cfg_"); seed = otherwise(seed, 1) * 7919
    field = otherwise(field, "lattice=10x12x14x16 colors=3 action=wilson c1=0 anisotropy=1 boundary=periodic")
    replicas = otherwise(replicas, 1); plaq = otherwise(plaq, 0.6)
    rise = 1 - exp(-2 * 2.7); slope = 2 * exp(-2 * 3.24)
    A = (0.3 - 2.7 * 0.3 / 3.24) / (rise - 2.7 * slope); B = 0.3 / 3.24 - A * slope

    print "# cfg\tt\tplaq\tE_plaq\tE\tE_s\tE_t\tt2E\tW\tQ\tQ_imp"
    for (n = 0; n < replicas * count; n++) {
        i = n % count
        if (i == 0) { x = normal(); y = normal(); run = replicas > 1 ? "run" n / count "/" : "" }
        cfg = first + i * spacing
        x = rho * x + sqrt(1 - rho * rho) * normal(); y = rho * y + sqrt(1 - rho * rho) * normal()
        printf "# input %s%s%d.su3\n# field %s%s\n", run, name, cfg, field, more ? " " more : ""
        for (t = start + 0; t < end; t += step * (1 + uniform()) / 2)
            row(t, 1 + noise * x, sector + charge * y)
        row(end, 1 + noise * x, sector + charge * y)
    }
    print "# end"
}

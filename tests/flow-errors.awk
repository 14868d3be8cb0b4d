# awk -f flow-errors.awk FINE.tsv COARSE.tsv: the largest relative error of E and the largest error
# of Q in any row of the second table, by a polynomial through the six nearest rows of the first.

function interpolated(values, t, first, last,    i, j, sum, weight) {
    for (i = first; i <= last; i++) {
        weight = 1
        for (j = first; j <= last; j++)
            if (j != i)
                weight *= (t - time[field, j]) / (time[field, i] - time[field, j])
        sum += weight * values[field, i]
    }
    return sum
}

function larger(worst, error) {
    return error * error <= worst * worst ? worst : sqrt(error * error)
}

FNR == 1 { field = 0 }
/^# field/ { field++; at = 1 }
/^#/ { next }

NR == FNR {
    time[field, ++rows[field]] = $2
    log_e[field, rows[field]] = log($5)
    charge[field, rows[field]] = $10
    next
}

{
    while (at + 5 < rows[field] && time[field, at + 3] < $2 + 0)
        at++
    worst_e = larger(worst_e, log($5) - interpolated(log_e, $2, at, at + 5))
    worst_q = larger(worst_q, $10 - interpolated(charge, $2, at, at + 5))
    compared++
}

END { if (compared) printf "%.2g %.2g\n", worst_e, worst_q; exit !compared }

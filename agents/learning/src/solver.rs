//! Minimises a convex quadratic over values that each lie from 0 to 1.

/// Moves `x` towards the minimum of ½·xᵀ·hessian·x + slope·x, by an active set: Newton's step for
/// the values that are free, as far as the first bound. Only the lower triangle is read.
pub fn minimise<const N: usize>(hessian: &[[f64; N]; N], slope: &[f64; N], x: &mut [f64; N]) {
    let mut is_free = x.map(|value| 0.0 < value && value < 1.0);
    let mut is_stationary = false;
    for _ in 0..8 * N {
        let mut gradient = *slope;
        for (index, row) in hessian.iter().enumerate() {
            gradient[index] += dot(&row[..=index], x);
            add_scaled(&mut gradient[..index], x[index], row);
        }
        if is_stationary {
            let pull = |index: usize| {
                gradient[index] * (2.0 * x[index] - 1.0) / hessian[index][index].sqrt()
            };
            let bound = (0..N).filter(|&index| !is_free[index]);
            match (bound.map(|index| (index, pull(index)))).max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((index, pull)) if pull > 1e-6 => is_free[index] = true,
                _ => return,
            }
        }
        let Some(step) = newton_step(hessian, &gradient, &is_free) else {
            return;
        };
        let reach: [f64; N] = std::array::from_fn(|index| match step[index] {
            0.0 => f64::INFINITY,
            step if step > 0.0 => (1.0 - x[index]) / step,
            step => -x[index] / step,
        });
        let share = reach.into_iter().fold(1.0, f64::min);
        for index in 0..N {
            x[index] = (x[index] + share * step[index]).clamp(0.0, 1.0);
            if reach[index] <= share {
                (x[index], is_free[index]) = (x[index].round(), false);
            }
        }
        is_stationary = share >= 1.0;
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn add_scaled(sum: &mut [f64], factor: f64, terms: &[f64]) {
    for (entry, term) in sum.iter_mut().zip(terms) {
        *entry += factor * term;
    }
}

/// Solves the system of the free rows and columns, by Gaussian elimination. A positive definite
/// matrix needs no pivoting.
fn newton_step<const N: usize>(
    hessian: &[[f64; N]; N],
    gradient: &[f64; N],
    is_free: &[bool; N],
) -> Option<[f64; N]> {
    let (mut free, mut size) = ([0; N], 0);
    for index in (0..N).filter(|&index| is_free[index]) {
        (free[size], size) = (index, size + 1);
    }
    let (mut lower, mut solution) = ([[0.0; N]; N], free.map(|index| -gradient[index]));
    for row in 0..size {
        for column in 0..=row {
            lower[row][column] = hessian[free[row]][free[column]];
        }
    }
    for last in (0..size).rev() {
        let (rows, pivot) = lower.split_at_mut(last);
        let inverse = 1.0 / pivot[0][last];
        for (index, row) in rows.iter_mut().enumerate() {
            let factor = -pivot[0][index] * inverse;
            add_scaled(&mut row[..=index], factor, &pivot[0]);
            solution[index] += factor * solution[last];
        }
    }
    let mut step = [0.0; N];
    for row in 0..size {
        solution[row] = (solution[row] - dot(&lower[row][..row], &solution)) / lower[row][row];
        step[free[row]] = solution[row];
    }
    step.iter().all(|value| value.is_finite()).then_some(step)
}

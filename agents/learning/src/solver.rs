//! Minimises a convex quadratic over values that each lie from 0 to 1.

use super::filter::dot;

/// Moves `x` towards the minimum of ½·xᵀ·hessian·x + slope·x, by an active set: Newton's step for
/// the values that are free, as far as the first bound.
pub fn minimise(hessian: &[Vec<f64>], slope: &[f64], x: &mut [f64]) {
    let gradient = |x: &[f64], index: usize| dot(&hessian[index], x) + slope[index];
    let mut free: Vec<usize> = (0..x.len()).collect();
    for _ in 0..4 * x.len() {
        let downhill: Vec<_> = free.iter().map(|&index| -gradient(x, index)).collect();
        let Some(step) = solve(hessian, &free, downhill) else {
            return;
        };
        let reach = |(&index, &step): (&usize, &f64)| if step > 0.0 { 1.0 - x[index] } else { x[index] } / step.abs();
        let share = free.iter().zip(&step).map(reach).fold(1.0, f64::min);
        let blocked: Vec<_> = free
            .iter()
            .zip(&step)
            .map(|it| share < 1.0 && reach(it) <= share)
            .collect();
        for ((&index, step), &is_blocked) in free.iter().zip(step).zip(&blocked) {
            let moved = (x[index] + share * step).clamp(0.0, 1.0);
            x[index] = if is_blocked { moved.round() } else { moved };
        }
        if share < 1.0 {
            let mut blocked = blocked.into_iter();
            free.retain(|_| blocked.next() == Some(false));
            continue;
        }
        let multiplier = |index: usize| {
            gradient(x, index) * (2.0 * x[index] - 1.0) / hessian[index][index].sqrt()
        };
        let bound = (0..x.len()).filter(|index| !free.contains(index));
        match bound
            .map(|index| (index, multiplier(index)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
        {
            Some((index, multiplier)) if multiplier > 1e-6 => free.push(index),
            _ => return,
        }
    }
}

/// Solves the system of the `free` rows and columns, by Cholesky's method.
fn solve(matrix: &[Vec<f64>], free: &[usize], mut x: Vec<f64>) -> Option<Vec<f64>> {
    let size = free.len();
    let mut lower = vec![0.0; size * size];
    for row in 0..size {
        for column in 0..=row {
            let rest = matrix[free[row]][free[column]]
                - dot(
                    &lower[row * size..][..column],
                    &lower[column * size..][..column],
                );
            lower[row * size + column] = if row == column {
                rest.sqrt()
            } else {
                rest / lower[column * size + column]
            };
        }
        x[row] = (x[row] - dot(&lower[row * size..][..row], &x)) / lower[row * size + row];
    }
    for row in (0..size).rev() {
        let later: f64 = (row + 1..size)
            .map(|other| lower[other * size + row] * x[other])
            .sum();
        x[row] = (x[row] - later) / lower[row * size + row];
    }
    x.iter().all(|value| value.is_finite()).then_some(x)
}

// Logistic regression with an L2 penalty, by Newton's method.

export interface Example {
  /** The inputs that are not zero, in ascending order of index. */
  inputs: { index: number; value: number }[];
  /** From 0 to 1. */
  label: number;
  importance: number;
}

const STEPS = 6;

/** Gives a coefficient for each of the penalties. */
export function regress(examples: Example[], penalties: number[]): number[] {
  const size = penalties.length;
  let coefficients = penalties.map(() => 0);
  for (let step = 0; step < STEPS; step++) {
    // Each row is the Hessian's upper triangle, and then the gradient.
    const rows = penalties.map((penalty, index) => {
      const row = new Float64Array(size + 1);
      row[index] = penalty;
      row[size] = penalty * coefficients[index]!;
      return row;
    });
    for (const { inputs, label, importance } of examples) {
      const chance =
        1 / (1 + Math.exp(-inputs.reduce((sum, { index, value }) => sum + coefficients[index]! * value, 0)));
      for (const [place, { index, value }] of inputs.entries()) {
        const row = rows[index]!;
        const curvature = importance * chance * (1 - chance) * value;
        row[size]! += importance * (chance - label) * value;
        for (let at = place; at < inputs.length; at++) row[inputs[at]!.index]! += curvature * inputs[at]!.value;
      }
    }
    const change = solve(rows);
    coefficients = coefficients.map((coefficient, index) => coefficient - change[index]!);
  }
  return coefficients;
}

/** Gaussian elimination. The matrix is symmetric and positive definite, so it needs no pivoting. */
function solve(rows: Float64Array[]): Float64Array {
  const size = rows.length;
  for (const [index, pivot] of rows.entries())
    for (let below = index + 1; below < size; below++)
      for (let at = below; at <= size; at++) rows[below]![at]! -= (pivot[below]! / pivot[index]!) * pivot[at]!;
  const solution = new Float64Array(size);
  for (const [index, row] of [...rows.entries()].reverse())
    solution[index] = solution.reduce((rest, value, at) => rest - value * row[at]!, row[size]!) / row[index]!;
  return solution;
}

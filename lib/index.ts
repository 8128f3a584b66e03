export { type InputCode, InputError, LimitError } from "./base/errors.js";
export { LIMITS } from "./base/limits.js";
export type { DenseMatrix, SparseMatrix } from "./base/matrix.js";
export {
  type EstimatorOptions,
  NonnegativeElasticNet,
  NonnegativeLasso,
  NonnegativeLinear,
  NonnegativeRidge,
  NotFittedError,
  NotOptimalError,
} from "./models/estimators.js";
export { type FitOptions, type FitRequest, fit, fitPath } from "./models/fit.js";
export type { PathResult } from "./models/path.js";
export { type PredictRequest, type Prediction, predict } from "./models/predict.js";
export { ridgeQuadraticProgram } from "./models/quadratic-program.js";
export type { FitResult } from "./models/result.js";
export type { MatrixInput, TargetInput } from "./tables/arrays.js";
export type { Model } from "./problem/types.js";
export type { Status } from "./solve/types.js";

export { type InputCode, InputError, LimitError } from "./base/errors.js";
export { LIMITS } from "./base/limits.js";
export type { DenseMatrix, SparseMatrix } from "./base/matrix.js";
export type { Reading } from "./dataset/reading-schema.js";
export {
  type EstimatorOptions,
  type FittedToMatrix,
  type FittedToVector,
  NonnegativeElasticNet,
  NonnegativeLasso,
  NonnegativeLinear,
  NonnegativeRidge,
  NotFittedError,
  NotOptimalError,
} from "./models/estimators.js";
export { type FitOptions, type FitRequest, fit, fitPath } from "./models/fit.js";
export { type PredictRequest, predict } from "./models/predict.js";
export { type Prepared, type PrepareRequest, prepare } from "./models/prepare.js";
export { ridgeQuadraticProgram } from "./models/quadratic-program.js";
export type { FitResult, PathResult, Prediction } from "./models/result-schema.js";
export type { MatrixInput, Records, TargetInput } from "./tables/arrays.js";
export type { Model } from "./request/options.js";
export type { Status } from "./solve/types.js";

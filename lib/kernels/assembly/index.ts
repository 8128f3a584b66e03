export { sweep } from "./descent";
export { reflect } from "./householder";
export { crossProduct, subtractProduct } from "./product";
export { dropColumn, extendCholesky, rotateRows, solveTransposed, solveUpper } from "./triangular";
export { addScaled, clear, copy, dot, gather, squaredDistance, transpose } from "./vector";

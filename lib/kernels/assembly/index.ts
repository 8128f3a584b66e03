export { estimateCondition, separation } from "./condition";
export { reflect } from "./householder";
export { crossProduct, listNonzeros, subtractColumns } from "./product";
export { extendCholesky, solveTransposed, solveUpper } from "./triangular";
export { addScaled, clear, copy, dot, gather, squaredDistance, transpose } from "./vector";
export { loadTile } from "./transpose";
export { addSingleGram, toSingles } from "./single";

export { run, settle, start } from "./active-set";
export { beginGram } from "./guess";
export { close, newtonStep, pickFree, prune, publish, refine } from "./polish";
export { measure } from "./route";
export { bind, condition, createState, freeCount, magnitude, stateDoubles } from "./state";
export { findTies, freeTies, keepOneWayTies, projectTies, roughResidual, stepSize, truncate } from "./ties";

export { analyse, isPlainlyRefined, type Analysis } from "./analyse.js";
export { reach, solve, type Solution } from "./solver/index.js";

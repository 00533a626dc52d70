export { analyse, type Analysis } from "./analyse.js";
export { reach, solve, type Solution } from "./solver/index.js";

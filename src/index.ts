// The library. docs/library.md describes it, and the bundled series uses nothing else.

export * from "./library.js";
export { loadModelledSeries } from "./sources/modelled/index.js";

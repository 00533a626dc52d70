import type { EncodedPictures, ImageName } from "../../report.js";
import { grouped, h } from "./dom.js";
import { fromBase64 } from "./load.js";

export function pictureStrip(pictures: EncodedPictures): HTMLElement {
  const { size, output, across, down, range, differing } = pictures;
  const figure = (name: ImageName): HTMLElement => {
    const canvas = h("canvas", { width: size, height: size, role: "img", "aria-label": name });
    canvas.getContext("2d")!.putImageData(new ImageData(fromBase64(pictures[name]), size), 0, 0);
    return h("figure", { class: name }, canvas, h("figcaption", {}, name));
  };
  const axis = (label: string, names: string[]): string =>
    names.length > 0 ? ` ${label}: ${names.slice(0, 2).join(", ")}${names.length > 2 ? ", …" : ""}.` : "";
  const [low, high] = range.map((value) => Number(value.toPrecision(3)));
  const caption =
    `${output ?? "coverage"}${low === 0 && high === 1 ? "" : `, from ${low} to ${high}`}: ` +
    `${grouped(differing)} of ${grouped(size * size)} pixels differ around the counterexample.` +
    axis("Across", across) +
    axis("Down", down);
  const figures = (["before", "after", "difference"] as const).map(figure);
  return h("div", { class: "pictures" }, h("div", {}, figures), h("p", {}, caption));
}

/** Whether a shader may leave a primitive out because the rasteriser would draw nothing of it. */
import type { Rasteriser } from "../core/draw.js";

/** A float, and how far another correct compilation may stray from it. */
export interface Bounded {
  value: number;
  error: number;
}

export interface Corner {
  position: Bounded[];
  distances: (Bounded | undefined)[];
}

/** `uncertain` is too near an edge to tell. A `forbidden` one is culled by a distance that only the shader knows. */
export type Visibility = "visible" | "invisible" | "uncertain" | "forbidden";

/** In normalised device coordinates. */
interface Point {
  at: [x: number, y: number];
  error: number;
}

/** Far more than a shader's own test loses to rounding. */
const ROUNDING = 2 ** -16;
/** A primitive whose box has more pixels than this is taken to cover one. */
const MOST_PIXELS = 64;

const AXES = [0, 1] as const;

function projected({ position: [x, y, , w] }: Corner): Point {
  const at: Point["at"] = [x.value / w.value, y.value / w.value];
  const size = Math.max(...at.map(Math.abs));
  const error = (Math.max(x.error, y.error) + size * w.error) / (Math.abs(w.value) - w.error);
  return { at, error: error + ROUNDING * (1 + size) };
}

/** Twice the signed area. */
function areaOf([a, b, c]: Point[]): Bounded {
  const [u, v] = [c, b].map(({ at }) => AXES.map((axis) => at[axis] - a.at[axis]));
  const error = a.error + b.error + c.error;
  const perimeter = [...u, ...v].reduce((sum, each) => sum + Math.abs(each), 0);
  return { value: u[0] * v[1] - v[0] * u[1], error: 2 * error * (perimeter + error) };
}

function inPixels({ at: [x, y], error }: Point, { scaleX, scaleY, offsetX, offsetY }: Rasteriser): Point {
  const at: Point["at"] = [x * scaleX + offsetX, y * scaleY + offsetY];
  return { at, error: error * Math.max(scaleX, scaleY) + ROUNDING * (Math.abs(offsetX) + Math.abs(offsetY)) };
}

/** The first and last `n` for which `n + 0.5` is within `reach` of the points' extent along an axis. */
function centresNear(points: Point[], axis: number, reach: number): [number, number] {
  const along = points.map(({ at }) => at[axis]);
  return [Math.ceil(Math.min(...along) - reach - 0.5), Math.floor(Math.max(...along) + reach - 0.5)];
}

/** Whether a pixel's centre is within `reach` of a triangle. */
function coversCentre(points: Point[], reach: number): boolean {
  const [[left, right], [top, bottom]] = AXES.map((axis) => centresNear(points, axis, reach));
  if (left > right || top > bottom) return false;
  if ((right - left + 1) * (bottom - top + 1) > MOST_PIXELS) return true;
  const turn = Math.sign(areaOf(points).value);
  const isInside = (x: number, y: number): boolean =>
    points.every(({ at: [ax, ay] }, i) => {
      const [bx, by] = points[(i + 1) % 3].at;
      return turn * ((x - ax) * (by - ay) - (y - ay) * (bx - ax)) >= -reach * Math.hypot(bx - ax, by - ay);
    });
  for (let x = left; x <= right; x++) for (let y = top; y <= bottom; y++) if (isInside(x + 0.5, y + 0.5)) return true;
  return false;
}

/** A line is drawn only where it leaves a pixel's diamond. Turned by 45 degrees, the diamonds and their gaps are squares. */
function leavesDiamond(points: Point[], reach: number): boolean {
  const turned = points.map(({ at: [x, y], error }): Point => ({ at: [x - y, x + y], error }));
  return AXES.map((axis) => centresNear(turned, axis, reach)).some(([first, last]) => first <= last);
}

/** `margin` is 1 to give the primitive the benefit of every doubt, and -1 to deny it. */
function isDrawn(corners: Corner[], state: Rasteriser, margin: 1 | -1): boolean {
  const behind = corners.filter(({ position }) => position[3].value < 0).length;
  if (behind === corners.length) return false;
  const points = corners.map(projected);
  if (corners.length === 3) {
    const area = areaOf(points);
    if (Math.abs(area.value) <= area.error) return margin > 0;
    const isFront = (area.value > 0 === (behind % 2 === 0)) === Boolean(state.frontIsCounterclockwise);
    if (isFront ? state.cullsFront : state.cullsBack) return false;
  }
  const halfWidths = [state.halfWidthX, state.halfWidthY];
  const isBeyond = (axis: number, side: number): boolean =>
    corners.every(({ position: [, , , w] }, i) => {
      const outward = Math.sign(w.value) * (side * points[i].at[axis] - 1);
      return outward - margin * points[i].error > halfWidths[axis];
    });
  if (AXES.some((axis) => isBeyond(axis, 1) || isBeyond(axis, -1))) return false;
  // Clipping against w = 0 comes before the division, so the points do not say which pixels it covers.
  if (behind > 0) return true;
  if (!state.samplesCentres) return true;
  const pixels = points.map((point) => inPixels(point, state));
  const reach = state.precision + 4 * margin * Math.max(...pixels.map(({ error }) => error));
  return corners.length === 3 ? coversCentre(pixels, reach) : leavesDiamond(pixels, reach);
}

function byDistances(corners: Corner[], { culledByShader }: Rasteriser): Visibility {
  const planes = corners[0].distances.flatMap((first, plane) => (first ? [plane] : []));
  const outside = (margin: number): number[] =>
    planes.filter((plane) =>
      corners.every(({ distances }) => !(distances[plane]!.value + margin * distances[plane]!.error >= 0)),
    );
  const isSound = (plane: number): boolean =>
    corners.every(({ distances }) => Number.isFinite(distances[plane]!.value + distances[plane]!.error));
  const surely = outside(1).filter(isSound);
  if (surely.some((plane) => (culledByShader >> plane) & 1)) return "forbidden";
  return surely.length > 0 ? "invisible" : outside(-1).length > 0 ? "uncertain" : "visible";
}

export function visibilityOf(corners: Corner[], state: Rasteriser): Visibility {
  const clipped = byDistances(corners, state);
  if (clipped !== "visible" || corners.length === 1) return clipped;
  const isSound = ({ position }: Corner): boolean =>
    position.every(({ value, error }) => Math.abs(value) + error < 2 ** 40) &&
    Math.abs(position[3].value) > 2 * position[3].error + 2 ** -20;
  // A driver makes the viewport's scale positive.
  const { scaleX, scaleY, precision, offsetX, offsetY, halfWidthX, halfWidthY } = state;
  const isSane = [scaleX, scaleY, precision, halfWidthX, halfWidthY, Math.abs(offsetX), Math.abs(offsetY)].every(
    (each) => each >= 0 && each < 2 ** 20,
  );
  if (!isSane || !corners.every(isSound)) return "uncertain";
  return isDrawn(corners, state, -1) ? "visible" : isDrawn(corners, state, 1) ? "uncertain" : "invisible";
}

import { expect, test } from "vitest";
import { colour, counterexample, load, text, uniform } from "./shaders.js";

const STORES = {
  "a variable": `32 %7 = deref_var &colour (shader_out float)\n@store_deref (%7, %5) (wrmask=x, access=none)`,
  "a copy": `32 %6 = deref_var &temporary (shader_temp float)
@store_deref (%6, %5) (wrmask=x, access=none)
32 %7 = deref_var &colour (shader_out float)
@copy_deref (%7, %6) (dst_access=none, src_access=none)`,
  "lowered I/O": `32 %7 = load_const (0x00000000)
@store_output (%5, %7) (base=0, wrmask=x, component=0, src_type=float32, io location=FRAG_RESULT_DATA0 slots=1)`,
};

const shader = (body: string) =>
  text(
    "FRAGMENT",
    `${uniform("int", "a")}${colour("float")}shader_temp INTERP_MODE_NONE none float temporary`,
    load(1, "int", "a") + body,
  );

test.each(Object.entries(STORES))("a float colour made of bits reads as a float, through %s", async (_, store) => {
  const masked = (mask) => shader(`32 %2 = load_const (${mask})\n32 %3 = ixor %1, %1\n32 %5 = ior %3, %2\n${store}`);
  expect(await counterexample(masked("0x00000000"), masked("0x3f800000"))).toMatchObject({
    before: "0x00000000 (0.0)",
    after: "0x3f800000 (1.0)",
  });
});

test("the zeros of a vector of floats read as floats", async () => {
  const picked = (words) => shader(`32x2 %2 = load_const (${words})\n32 %5 = fdot2 %2, %2\n${STORES["a variable"]}`);
  const moved = shader(`32x2 %2 = load_const (0x00000000, 0x3f800000)\n32 %5 = mov %2.x\n${STORES["a variable"]}`);
  const { parting } = await counterexample(picked("0x00000000, 0x3f800000"), moved);
  expect(parting.after.result).toBe("{0x00000000 (0.0), 0x3f800000 (1.0)}");
});

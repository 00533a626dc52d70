/**
 * A case reads `OPCODES[@WIDTHS]: OPERANDS = RESULTS; ...`, with vectors spelled out, and holds at every width from 8
 * up unless it names some. `{a,b}` in a name stands for each alternative. An integer wraps to its operand's width, so
 * -1 is also true. MIN and MAX are the signed limits, `~x` is x within the stated error, and `?` is undefined.
 */
const INTEGERS = `
iadd: 2 3 = 5; MAX 1 = MIN
isub: 2 3 = -1
imul: -3 5 = -15; MIN 2 = 0
{iadd,ixor}@1: 1 1 = 0; 0 1 = 1
{imul,iand}@1: 1 1 = 1; 0 1 = 0
imul_high: MIN 4 = -2; -1 -1 = 0
umul_high: MIN 4 = 2; -1 -1 = -2
ineg: 5 = -5; MIN = MIN
iabs: -5 = 5; MIN = MIN
isign: -5 = -1; 0 = 0; MAX = 1
iadd3: 1 2 4 = 7
imad: 2 3 4 = 10
{imin,umax}: -1 1 = -1
{imax,umin}: -1 1 = 1
udiv: -1 2 = MAX; 1 0 = ?
umod: -1 8 = 7; 1 0 = ?
idiv: -7 2 = -3; 1 0 = ?; MIN -1 = ?
irem: -7 2 = -1; 7 -2 = 1; 1 0 = ?
imod: -7 2 = 1; 7 -2 = -1; 6 -2 = 0; 1 0 = ?
udiv_aligned_4: 12 = 3; 13 = ?
iadd_sat: MAX 1 = MAX; MIN -1 = MIN; 1 -2 = -1
isub_sat: 0 MIN = MAX; MIN 1 = MIN; 1 2 = -1
uadd_sat: -2 5 = -1; 1 2 = 3
usub_sat: 1 2 = 0; 5 2 = 3
uadd_carry: -1 1 = 1; -2 1 = 0
usub_borrow: 1 2 = 1; 2 2 = 0
uabs_isub: -1 1 = 2; MIN MAX = -1
uabs_usub: 1 -1 = -2
ihadd: -3 0 = -2; MAX MAX = MAX
irhadd: -3 0 = -1
uhadd: -1 0 = MAX
urhadd: -1 0 = MIN
imul_2x32_64: -2 0x40000001 = -0x80000002
umul_2x32_64: -1 2 = 0x1fffffffe
uadd64_32: -1 7 2 = 1 8
umad64_32: -1 2 3 7 = 1 9
imul_32x16: 3 0x1ffff = -3
umul_32x16: 0x10000 0x18000 = 0x80000000
umul_{low,16x16}: 0x10003 0x1ffff = 0x2fffd
imadsh_mix16: 0x70002 0x30009 1 = 0x60001
imul24: 0x1ffffff 3 = -3
umul24: 0x1ffffff 2 = 0x1fffffe
umad24: 0x1000003 2 1 = 7
{amul,imul24_relaxed}@32: -3 5 = -15; 0x800000 1 = ?
umul24_relaxed: 0x800000 2 = 0x1000000; 0x1000000 1 = ?
umad24_relaxed: 3 2 1 = 7; 0x1000000 1 0 = ?
sdot_4x8_iadd{,_sat}: 0xff000002 0xfe000003 10 = 18
udot_4x8_uadd{,_sat}: 0xff000002 0x02000003 10 = 526
sudot_4x8_iadd{,_sat}: 0xff000002 0xfe000003 10 = -238
sdot_2x16_iadd{,_sat}: 0xffff0002 0x00040003 10 = 12
udot_2x16_uadd{,_sat}: 0xffff0002 0x00010003 10 = 65551
{sdot_4x8,sudot_4x8,sdot_2x16}_iadd_sat: 2 2 MAX = MAX; -1 2 MIN = MIN
udot_{4x8,2x16}_uadd_sat: 2 2 -2 = -1
sad_u8x4: 0x0500ff01 0x0207ff03 100 = 112
msad_4x8: 0x0500ff01 0x0207ff03 100 = 105
mqsad_4x8: 1 0x05040302 0 10 20 30 40 = 11 22 33 44`;

const BITS = `
iand: 12 10 = 8
ior: 12 10 = 14
ixor: 12 10 = 6
inot: MAX = MIN
ishl: 3 2 = 12; 3 65 = 6; 1 -1 = MIN
ishr: -8 2 = -2; MIN -1 = -1
ushr: -1 1 = MAX; MIN -1 = 1
urol: MIN 1 = 1; 5 0 = 5; 5 64 = 5
uror: 1 1 = MIN; 10 65 = 5
shfr: 0x12 0x34000000 24 = 0x1234; 1 2 32 = 2
interleave{,_agx}: 0x8003 1 = 0x40000007
bit_count: 0x51 = 3; MIN = 1
bitfield_reverse: 1 = MIN; MAX = -2
find_lsb: 12 = 2; 0 = -1
ufind_msb: 12 = 3; 0 = -1
ufind_msb@64: MIN = 63
ifind_msb: 12 = 3; -13 = 3; -1 = -1
{ufind_msb_rev,ifind_msb_rev}@32: 12 = 28; 0 = -1
ifind_msb_rev@32: -13 = 28
uclz: 12 = 28; 0 = 32
bitfield_select: 12 10 1 = 9
bfm: 3 4 = 0x70; 32 4 = 0
bfi: 0xf0 0x1a 0x123 = 0x1a3; 0 5 7 = 7
bitfield_insert: 0x7f 0x12 2 3 = 0x6b; 5 1 0 0 = 5; 0 0 60 8 = ?
{ubitfield_extract,ubfe}: 0x68 3 4 = 13; -1 3 0 = 0
{ibitfield_extract,ibfe}: 0x68 3 4 = -3
{u,i}bitfield_extract@32: -5 0 32 = -5; 1 30 4 = ?
ubfe: -1 30 4 = 3; -1 0 32 = 0
extract_u8@16,32,64: 0xfe12 1 = 0xfe; 1 8 = ?
extract_i8@16,32,64: 0xfe12 1 = -2
extract_u16@32,64: 0xfffe1234 1 = 0xfffe
extract_i16@32,64: 0xfffe1234 1 = -2
insert_u8@16,32,64: 0x1234 1 = 0x3400
insert_u16@32,64: 0x123456 1 = 0x34560000`;

const FLOATS = `
fadd: 1.5 2.25 = 3.75; Infinity -Infinity = NaN; -0 0 = 0
fadd@16: 2048 1 = 2048; 2050 1 = 2052
fadd@32: 16777216 1 = 16777216; 16777218 1 = 16777220
fsub: 1.5 2.25 = -0.75
fmul{,z,_rtz}: 1.5 -3 = -4.5
fmul: 0 Infinity = NaN; 0 -1 = -0
fmulz: 0 Infinity = 0
fmul_rtz: 16777215 1.25 = 20971518; 5592407 3 = 16777220; 5592409 3 = 16777226
ffma{,z}: 2 3 0.5 = 6.5
ffma@32: 4097 4097 -16785408 = 1
ffmaz: NaN 0 2 = 2
fdiv: 3 4 = 0.75; -1 0 = -Infinity
frcp: 3 = ~0.3333333333333333
fcanonicalize: -1.5 = -1.5
fneg: 0 = -0; -2 = 2
fabs: -0 = 0; -2 = 2
fsign: -3 = -1; 0.5 = 1; 0 = 0; NaN = 0
fmin: 1 2 = 1; NaN 2 = 2; 0 -0 = -0
fmax: 1 2 = 2; 1 NaN = 1; -0 0 = 0
fsat: 2 = 1; -2 = 0; 0.5 = 0.5; NaN = 0
fsat_signed{,_mali}: 2 = 1; -2 = -1
fclamp_pos{,_mali}: 2 = 2; -2 = 0
ffloor: -1.5 = -2
fceil: -1.5 = -1; -0.5 = -0
ftrunc: -1.5 = -1; 1.5 = 1
fround_even: 2.5 = 2; 3.5 = 4; -0.5 = -0
ffract: -1.25 = 0.75
fmod: -7 4 = 1
frem: -7 4 = -3
flrp: 2 10 0.25 = 4
fsqrt: 2.25 = 1.5; -1 = NaN
frsq: 4 = 0.5
fexp2: -2 = 0.25
flog2: 8 = 3; 0 = -Infinity
fpow: 4 1.5 = 8
fsin: 1 = ~0.8414709848078965
fcos: 1 = ~0.5403023058681398
fsin_{amd,normalized_2_pi}: 0.25 = ~1
fcos_{amd,normalized_2_pi}: 0.5 = ~-1
ldexp: 1.5 -2 = 0.375
frexp_sig: -12 = -0.75; 0 = 0
frexp_exp: -12 = 4; 0.25 = -1
fquantize2f16@32: 2049 = 2048; 100000 = Infinity; -0.00001 = -0
fdph{,_replicated}: 1 2 3 4 5 6 7 = 39`;

const CONVERSIONS = `
f2f{16,32,64}: -1.5 = -1.5; Infinity = Infinity
f2f16{,_rtne}@32,64: 2051 = 2052; 65520 = Infinity
f2f16_rtz@32,64: 2051 = 2050; 100000 = 65504
f2f16_rd@32,64: 2051 = 2050; -2049 = -2050; -100000 = -Infinity
f2f16_ru@32,64: 2049 = 2050; -2051 = -2050; 2 = 2
f2f32@64: 16777219 = 16777220
i2f{16,32,64,mp}: -3 = -3
u2f{16,32,64,mp}: 200 = 200
u2f32@64: 0x8000008000000001 = 9223373136366403584
f2fmp: 1.5 = 1.5
f2i{8,16,32,64,mp}: -2.75 = -2; NaN = ?; Infinity = ?
f2u{8,16,32,64,mp}: 200.5 = 200; -0.5 = 0; -1 = ?
f2i8: 128 = ?
f2i1: -1 = 1; 0 = 0
f2u1: 1 = 1; 2 = ?
f2i32_rtne: 2.5 = 2; -3.5 = -4
f2i{8,16,32}_sat: Infinity = MAX; -Infinity = MIN; NaN = 0; -2.75 = -2
f2u{8,16,32}_sat: Infinity = -1; -5 = 0; NaN = 0
i2i{1,8,16,32,64}: -3 = -3
u2u{1,8,16,32,64}@8: -3 = 253
i2imp: 300 = 300; -1 = -1; 0x10000 = ?
b2f{16,32,64}@1,8,16,32: -1 = 1; 0 = 0
b2i{1,8,16,32,64}@1,8,16,32: -1 = 1; 0 = 0
b2b{1,8,16,32}@1,8,16,32: -1 = -1; 0 = 0
i2b{1,8,16,32}: MIN = -1; 0 = 0
f2b{1,8,16,32}: NaN = -1; -0 = 0
bf2f: 0xbfc0 = -1.5
f2bf: 257 = 0x4380; 259 = 0x4382
bfmul: 0x4000 0x4040 = 0x40c0
bffma: 0x4000 0x4040 0x3f80 = 0x40e0
bfdot2_fadd: 0x4000 0x3f80 0x4040 0x3f80 0.5 = 7.5
bfdot2_bfadd: 0x4000 0x3f80 0x4040 0x3f80 0x3f80 = 0x4100
f16dot2_fadd: 2 1 3 1 0.5 = 7.5
e5m22f: 0xbe = -1.5; 0x7c = Infinity
e4m3fn2f: 0xfe = -448; 1 = 0.001953125; 0x7f = NaN
f2e5m2: -1.5 = 0xbe; 100000 = 0x7c
f2e5m2_sat: 100000 = 0x7b
f2e4m3fn: 17 = 0x58; 0.005 = 3; 1000 = 0x7f
f2e4m3fn_sat{,fn}: -1000 = 0xfe
f2e4m3fn_satfn: Infinity = 0x7f
e5m2_dot4_fadd: 0x4000003c 0x4200003c 0.5 = 7.5
e4m3fn_dot4_fadd: 0x40000038 0x44000038 0.5 = 7.5
e4m3fn_e5m2_dot4_fadd: 0x40000038 0x4200003c 0.5 = 7.5`;

const PACKING = `
mov: -7 = -7
pack_{64_2x32,64_2x32_split,double_2x32_dxil}: 1 2 = 0x200000001
unpack_{64_2x32,double_2x32_dxil}: 0x200000001 = 1 2
unpack_64_2x32_split_x: 0x200000001 = 1
unpack_64_2x32_split_y: 0x200000001 = 2
pack_64_4x16: 1 2 3 4 = 0x4000300020001
unpack_64_4x16: 0x4000300020001 = 1 2 3 4
pack_{32_2x16,32_2x16_split,uvec2_to_uint}: 1 2 = 0x20001
unpack_32_2x16: 0x20001 = 1 2
unpack_32_2x16_split_x: 0x20001 = 1
unpack_32_2x16_split_y: 0x20001 = 2
pack_{32_4x8,32_4x8_split,uvec4_to_uint}: 1 2 3 4 = 0x04030201
pack_uvec4_to_uint: 256 0 0 0 = ?
unpack_32_4x8: 0x04030201 = 1 2 3 4
pack_uint_2x16: 70000 2 = 0x2ffff
pack_sint_2x16: -70000 70000 = 0x7fff8000
pack_unorm_2x16: 2 0.25 = 0x4000ffff
pack_snorm_2x16: -2 0.25 = 0x20008001
pack_unorm_4x8: -1 0.25 1 0 = 0x00ff4000
pack_snorm_4x8: -1 0.25 1 0 = 0x007f2081
unpack_unorm_2x16: 0x3333ffff = 1 ~0.2
unpack_snorm_2x16: 0x7fff8000 = -1 1
unpack_unorm_4x8: 0x0033ff00 = 0 1 ~0.2 0
unpack_snorm_4x8: 0x007f8180 = -1 -1 1 0
pack_half_2x16{,_split,_rtz_split}: 1 -2 = 0xc0003c00
pack_half_2x16_rtz_split: 2051 0 = 0x6801
unpack_half_2x16{,_flush_to_zero}: 0xc0003c00 = 1 -2
unpack_half_2x16_split_x{,_flush_to_zero}: 0xc0003c00 = 1
unpack_half_2x16_split_y{,_flush_to_zero}: 0xc0003c00 = -2`;

const COMPARISONS = `
feq{,8,16,32}: 0 -0 = -1; 1 2 = 0; NaN NaN = 0
fneu{,8,16,32}: 0 -0 = 0; 1 2 = -1; NaN NaN = -1
fequ{,8,16,32}: 1 1 = -1; 1 2 = 0; NaN 1 = -1
fneo{,8,16,32}: 1 1 = 0; 1 2 = -1; NaN 1 = 0
flt{,8,16,32}: 1 2 = -1; 1 1 = 0; NaN 1 = 0
fltu{,8,16,32}: 1 2 = -1; 1 1 = 0; NaN 1 = -1
fge{,8,16,32}: 1 2 = 0; 1 1 = -1; NaN 1 = 0
fgeu{,8,16,32}: 1 2 = 0; 1 1 = -1; NaN 1 = -1
ford{,8,16,32}: 1 Infinity = -1; 1 NaN = 0
funord{,8,16,32}: 1 Infinity = 0; 1 NaN = -1
fisfinite{,8,16,32}: 0 = -1; -Infinity = 0; NaN = 0
fisnormal{,8,16,32}: 0 = 0; -1 = -1; Infinity = 0
ieq{,8,16,32}: MIN 0 = 0; 3 3 = -1
ine{,8,16,32}: MIN 0 = -1; 3 3 = 0
ilt{,8,16,32}: -1 0 = -1; 3 3 = 0
ige{,8,16,32}: -1 0 = 0; 3 3 = -1
ult{,8,16,32}: 0 -1 = -1; 3 3 = 0
uge{,8,16,32}: 0 -1 = 0; 3 3 = -1
bitz{,8,16,32}: 4 2 = 0; 4 1 = -1
bitnz{,8,16,32}: 4 66 = -1; 4 1 = 0
b{,8,16,32}csel: -1 5 6 = 5; 0 5 6 = 6
seq: 2 2 = 1; 1 2 = 0
sne: 2 2 = 0; NaN 2 = 1
slt: 2 2 = 0; 1 2 = 1
sge: 2 2 = 1; 1 2 = 0
fcsel: -1 5 6 = 5; -0 5 6 = 6
{f,i32}csel_gt: 1 5 6 = 5; 0 5 6 = 6
{f,i32}csel_ge: 0 5 6 = 5; -1 5 6 = 6
icsel_eqz: 0 5 6 = 5; MIN 5 6 = 6`;

const VENDORS = `
cube_{amd,r600}: 4 1 2 = -1 -2 8 0; 1 -4 2 = -2 1 -8 3; 4 1 -4 = -1 -4 -8 5
cube_face_index_amd: -4 1 2 = 1; 4 4 2 = 2
cube_face_coord_amd: 4 1 2 = 0.25 0.375
alignbyte_amd: 0x12 0x34000000 7 = 0x1234
byte_perm_amd: 0x55 0x8011 0x0d080400 = 0xffff5511; -1 -1 0x0c0c0c00 = 0xff
prmt_nv: 0x2940 0x8011 0x55 = 0x00ff5511
lea_nv: 1 3 2 = 13
andg_ir3: 12 10 1 = 9
shlg_ir3: 3 2 1 = 13
shlm_ir3: 3 2 5 = 4
shrg_ir3: 12 2 8 = 11
shrm_ir3: 12 2 6 = 2
imad24_ir3: 0x1ffffff 3 1 = -2
fsin_agx: 1 = ~1
bounds_agx: 9 4 4 = 9; 9 5 4 = 0
imadshl_agx: 2 3 1 2 = 10
imsubshl_agx: 2 3 1 2 = 2
ilea_agx: 100 -1 2 = 96
ulea_agx: 100 -1 2 = 0x400000060
fsin_mdg: 0.5 = ~1
fcos_mdg: 1 = ~-1
b32fcsel_mdg@32: -1 1 2 = 0x3f800000
umin_4x8_vc4: 0xf001 0x2002 = 0x2001
umax_4x8_vc4: 0xf001 0x2002 = 0xf002
usadd_4x8_vc4: 0xf001 0x2002 = 0xff03
ussub_4x8_vc4: 0xf001 0x2002 = 0xd000
umul_unorm_4x8_vc4: 0xff80 0x2080 = 0x2040`;

function vectors(n: number): string {
  const repeat = (word: string, times: number) => `${word} `.repeat(times);
  const counting = Array.from({ length: n }, (_, i) => i + 1).join(" ");
  const [same, lastDiffers] = [`${counting} ${counting}`, `${repeat("1", 2 * n - 1)}2`];
  return `
vec${n}: ${counting} = ${counting}
fsum${n}: ${counting} = ${(n * (n + 1)) / 2}
fdot${n}{,_replicated}: ${counting} ${repeat("2", n)}= ${n * (n + 1)}
bfdot${n}: ${repeat("0", n - 1)}0x4000 ${repeat("0x4040", n)}= 0x40c0
b{,8,16,32}all_{f,i}equal${n}: ${same} = -1; ${lastDiffers} = 0
b{,8,16,32}any_{f,i}nequal${n}: ${same} = 0; ${lastDiffers} = -1
fall_equal${n}: ${same} = 1; ${lastDiffers} = 0
fany_nequal${n}: ${same} = 0; ${lastDiffers} = 1`;
}

const VECTORS = [2, 3, 4, 5, 8, 16].map(vectors).join("");

export const FAMILIES = { INTEGERS, BITS, FLOATS, CONVERSIONS, PACKING, COMPARISONS, VECTORS, VENDORS };

format: 1
accept:
  - shader: gpu/tile.frag
    step: "nir: Shift by one bit too many"
    verdict: differs
    note: output tile.x was 0x00000004 (4) and is now 0x00000008 (8)

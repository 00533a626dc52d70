format: 1
name: upstream
snapshots: snapshots
stages:
  lower_fmask: transforms/remap-inline.ts
targets:
  amd:
    shaders: [multisample/*]
    pipeline: [lower_fmask]
    illegal: [txf_ms]
commits:
  - subject: "radv/ac: refactor our fmask sample index fixup."
    author: Dave Airlie
    commit: 8282c5c7710f
    release: 17.1.0
    stages:
      lower_fmask: transforms/remap-shared.ts
    declares:
      fixes: [amd/multisample/image-array-blit.frag]
      reason: The old image path read layer 0's FMASK for every layer. The commit calls itself a refactor.

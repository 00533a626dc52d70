format: 1
name: fuzz
corpus: shaders
stages:
  opt_algebraic:
    rules:
      - (('iadd', a, 0), a)
      - (('~fadd@32', 'a@32', 0.0), a, 'options->fast && !(options->exact || options->fast)')
  late:
    - rules: ["(('ineg', '#a'), ('isub', 0, a))"]
    - rename: { discard: terminate }
targets:
  gpu: &gpu
    shaders: ["*.nir"]
    options: { fast: true, exact: false }
    pipeline: [opt_algebraic, late]
    illegal: [urol@8]
  other: *gpu
commits:
  - subject: "nir: Multiply by four with a shift"
    commit: "0123456789ab"
    merge_request: 12
    stages:
      opt_algebraic:
        add_rules:
          - (('imul', a, 4), ('ishl', a, 2))
          - (('isub', a, b), ('!iadd', a, ('ineg', b)))
          - (('bcsel', True, a, b), a)
    declares: preserves
  - subject: Rename
    rename: { load_coverage_mask_pan: load_sample_mask }
    retires: [fsub]
    options: { fast: null }
    targets:
      other: { pipeline: [late], options: { exact: 1 } }
    migration: { rules: ["(('fsub', a, b), ('fadd', a, ('fneg', b)))"] }
    declares: { changes: [gpu/tile.frag], reason: it does }
  - subject: Drop a stage
    stages: { late: null }
    unmodelled: not yet

format: 1

# The compiler before the first commit. A stage is a list of rules, a rename or a .ts or .js file.
stages:
  opt_algebraic:
    rules:
      - (('iadd', a, 0), a)

# Each target runs its pipeline over dumps from shaders/.
targets:
  gpu:
    shaders: ["*.nir"]
    pipeline: [opt_algebraic, late_lowering]

commits:
  - subject: "nir: Multiply by four with a shift"
    stages:
      opt_algebraic:
        add_rules:
          - (('imul', a, 4), ('ishl', a, 2))
    declares: preserves

  - subject: "gpu: Lower isub"
    stages:
      late_lowering: transforms/lower-isub.ts
    declares: preserves

  - subject: "nir: Shift by one bit too many"
    stages:
      opt_algebraic:
        add_rules:
          - (('ishl', a, 2), ('ishl', a, 3))
    declares: preserves

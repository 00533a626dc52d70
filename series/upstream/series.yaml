# yaml-language-server: $schema=../series.schema.json
# Fourteen Mesa commits, in upstream order. docs/upstream.md tells each one, and docs/series.md describes this format.
format: 1
name: upstream
snapshots: ../../snapshots/upstream

# The compiler before the first commit.
stages:
  glsl_to_nir_info: transforms/sample-shading/clear-flag.ts
  gather_info: transforms/sample-shading/flag-read.ts
  opt_dce: transforms/remove-dead-values.ts
  opt_algebraic:
    rules:
      - (('iand', a, 0), 0)
  opt_rotate:
    rules:
      - (('urol', a, b), ('ior', ('ishl', a, b), ('ushr', a, ('ineg', b))), 'options->lower_rotate')
      - (('uror', a, b), ('ior', ('ushr', a, b), ('ishl', a, ('ineg', b))), 'options->lower_rotate')
      - (('ior@32', ('ishl', a, b), ('ushr', a, ('iadd', 32, ('ineg', b)))), ('urol', a, b), '!options->lower_rotate')
  opt_if: transforms/loops/optimize-ifs.ts
  lower_fmask: transforms/fmask/remap-inline.ts
  lower_sample_mask_writes: transforms/sample-mask/narrow-by-pan-coverage.ts
  lower_global_id: transforms/compute-ids/split-global-id.ts
  lower_workgroup_id: transforms/compute-ids/split-workgroup-id.ts
  lower_mem_access_bit_sizes: transforms/mem-access/round-up.ts
  lower_scans: transforms/scan/leave-early.ts
  link_uniforms_to_ubo: transforms/uniforms/lower-by-option.ts
  late_uniforms_to_ubo: transforms/uniforms/lower-surviving.ts
  emit_handles: transforms/handles/cache-handles.ts

targets:
  intel:
    shaders: [mcs/*, multisample/*, sample-shading/*, loops/*, rotate/*, discard/*]
    options: { discard_is_demote: true, lower_rotate: false }
    pipeline:
      [glsl_to_nir_info, glsl_to_nir_kill, opt_algebraic, opt_rotate, opt_if, opt_loop, opt_dce, gather_info, lower_mcs]
    illegal: [urol@8, uror@8, urol@64, uror@64]
  amd:
    shaders: [multisample/*]
    pipeline: [lower_fmask]
    illegal: [txf_ms]
  nouveau:
    shaders: [rotate/*]
    options: { lower_rotate: false }
    pipeline: [opt_rotate]
    illegal: [urol@8, uror@8, urol@16, uror@16, urol@64, uror@64]
  panfrost:
    shaders: [sample-mask/*, discard/*, rotate/*, compute-ids/*]
    options: { discard_is_demote: false, lower_rotate: true, lower_compute_system_values: true }
    pipeline:
      [glsl_to_nir_kill, internal_shaders, lower_global_id, lower_workgroup_id, opt_rotate, lower_sample_mask_writes]
    illegal: [urol, uror]
  dxil:
    shaders: [narrow-access/*, coherent/*, scan/*, handles/*]
    pipeline: [lower_coherent, lower_mem_access_bit_sizes, lower_scans, emit_handles]
    illegal: [load_ssbo@16, store_ssbo@16]
  d3d12:
    shaders: [uniforms/*]
    pipeline: [link_uniforms_to_ubo, opt_algebraic, opt_dce, late_uniforms_to_ubo]
    illegal: [load_uniform]
  # OpenCL dispatches have both bases.
  opencl:
    shaders: [compute-ids/*]
    options: { has_base_workgroup_id: true, has_base_global_invocation_id: true, lower_compute_system_values: true }
    pipeline: [lower_global_id, lower_workgroup_id]
  # The same as a front end leaves it, before the compute lowering. Only here does an old plain name hide a base.
  opencl-early:
    shaders: [compute-ids/*]
    options: { has_base_workgroup_id: true, has_base_global_invocation_id: true }
    pipeline: [lower_global_id, lower_workgroup_id]

commits:
  - subject: "nir: Add texture opcodes and source types for multisample compression"
    author: Faith Ekstrand
    commit: f47faa431616
    release: 12.0.0
    stages:
      lower_mcs: transforms/mcs/fetch-mcs.ts
    declares: preserves

  - subject: "radv/ac: refactor our fmask sample index fixup."
    author: Dave Airlie
    commit: 8282c5c7710f
    release: 17.1.0
    stages:
      lower_fmask: transforms/fmask/remap-shared.ts
    declares:
      fixes: [amd/multisample/image-array-blit.frag, amd/multisample/image-array-load.comp]
      reason: The old image path read layer 0's FMASK for every layer. The commit calls itself a refactor.

  - subject: "glsl/nir: Set uses_sample_shading from glsl_to_nir"
    author: Faith Ekstrand
    commit: 830654b7b0fc
    merge_request: 14020
    release: 22.2.0
    stages:
      glsl_to_nir_info: transforms/sample-shading/flag-declared.ts
    declares:
      changes:
        - intel/sample-shading/dead-sample-id.frag
        - intel/sample-shading/dead-sample-input.frag
        - intel/sample-shading/dead-sample-position.frag
      reason: Any static use of a per-sample input now makes the shader run once per sample, even if NIR deletes it.

  - subject: "nir: Devendor load_sample_mask"
    author: Alyssa Rosenzweig
    commit: 9bcdc45ee7e8
    merge_request: 24148
    release: 23.3.0
    stages:
      internal_shaders: { rename: { load_coverage_mask_pan: load_sample_mask } }
      lower_sample_mask_writes: transforms/sample-mask/narrow-by-sample-mask.ts
    retires: [load_coverage_mask_pan]
    migration: { rename: { load_coverage_mask_pan: load_sample_mask } }
    declares: preserves

  - subject: "microsoft/compiler: Fix lower_mem_access_bit_size callback result"
    author: Jesse Natalie
    commit: ea5925461b28
    merge_request: 26293
    release: 24.0.0
    stages:
      lower_mem_access_bit_sizes: transforms/mem-access/round-stores-down.ts
    declares:
      fixes: [dxil/narrow-access/store-3x16.comp]
      reason: A store of three 16-bit values ORed the first two into what the buffer already held.

  - subject: "nir: remove redundant passes from nir_opt_if()"
    author: Daniel Schürmann
    commit: bdbf873b0f25
    merge_request: 24940
    release: 24.0.0
    stages:
      opt_if: null
      opt_loop: transforms/loops/optimize-loops.ts
    declares: preserves

  - subject: "nir: rework and fix rotate lowering"
    author: Karol Herbst
    merge_request: 27090
    release: 24.1.0
    fixes: ['fe0965afa6be ("spirv: Don''t use libclc for rotate")']
    options: { lower_rotate: null, has_rotate8: false, has_rotate16: false, has_rotate32: false }
    targets:
      intel: { options: { has_rotate16: true, has_rotate32: true } }
      nouveau: { options: { has_rotate32: true } }
    stages:
      opt_rotate:
        rules:
          - (('urol@8', a, b), ('ior', ('ishl', a, b), ('ushr', a, ('isub', 8, b))), '!options->has_rotate8')
          - (('uror@8', a, b), ('ior', ('ushr', a, b), ('ishl', a, ('isub', 8, b))), '!options->has_rotate8')
          - (('urol@16', a, b), ('ior', ('ishl', a, b), ('ushr', a, ('isub', 16, b))), '!options->has_rotate16')
          - (('uror@16', a, b), ('ior', ('ushr', a, b), ('ishl', a, ('isub', 16, b))), '!options->has_rotate16')
          - (('urol@32', a, b), ('ior', ('ishl', a, b), ('ushr', a, ('isub', 32, b))), '!options->has_rotate32')
          - (('uror@32', a, b), ('ior', ('ushr', a, b), ('ishl', a, ('isub', 32, b))), '!options->has_rotate32')
          - (('urol@64', a, b), ('ior', ('ishl', a, b), ('ushr', a, ('isub', 64, b))))
          - (('uror@64', a, b), ('ior', ('ushr', a, b), ('ishl', a, ('isub', 64, b))))
          - (('ior@32', ('ishl', a, b), ('ushr', a, ('iadd', 32, ('ineg', b)))), ('urol', a, b), 'options->has_rotate32')
    declares:
      fixes:
        - intel/rotate/rotate8.comp
        - intel/rotate/rotate64.comp
        - nouveau/rotate/rotate8.comp
        - nouveau/rotate/rotate16.comp
        - nouveau/rotate/rotate64.comp
      reason: One option covered every width, so rotates reached back ends at widths that they have no instruction for.

  - subject: "microsoft/compiler: Add a pass for promoting ACCESS_COHERENT on loads/stores"
    author: Jesse Natalie
    merge_request: 27348
    release: 24.1.0
    stages:
      lower_coherent: transforms/coherent/promote-coherent.ts
    declares: preserves

  - subject: "microsoft/compiler: For emulating scan, ensure all threads are active when reading cross-lane"
    author: Jesse Natalie
    merge_request: 27624
    release: 24.1.0
    stages:
      lower_scans: transforms/scan/read-in-step.ts
    declares:
      fixes: [dxil/scan/exclusive-umax.comp, dxil/scan/exclusive-xor-partial.comp]
      reason: An exclusive scan read lanes that had already left the loop.

  - subject: "microsoft/compiler: Don't store static-indexing handles that are dynamically emitted"
    author: Jesse Natalie
    merge_request: 26803
    release: 24.1.0
    stages:
      emit_handles: transforms/handles/create-handles.ts
    declares:
      fixes: [dxil/handles/both-branches.frag, dxil/handles/branch-then-after.frag]
      reason: A handle created inside a branch was reused where that branch does not dominate.

  - subject: "d3d12: Lower uniforms to UBO by nir options"
    author: Jesse Natalie
    merge_request: 28535
    release: 24.1.0
    targets:
      d3d12: { options: { lower_uniforms_to_ubo: true } }
    stages:
      late_uniforms_to_ubo: null
    declares: preserves

  - subject: "nir: remove global_invocation_id_zero_base"
    author: Karol Herbst
    merge_request: 26800
    release: 24.2.0
    stages:
      lower_global_id: transforms/compute-ids/add-base-to-global-id.ts
    retires: [load_global_invocation_id_zero_base]
    migration: transforms/compute-ids/lift-global-id.ts
    declares: preserves

  - subject: "nir: remove workgroup_id_zero_base"
    author: Karol Herbst
    merge_request: 26800
    release: 24.2.0
    stages:
      lower_workgroup_id: transforms/compute-ids/add-base-to-workgroup-id.ts
    retires: [load_workgroup_id_zero_base]
    migration: transforms/compute-ids/lift-workgroup-id.ts
    declares: preserves

  - subject: "nir: remove nir_intrinsic_discard"
    author: Daniel Schürmann
    merge_request: 27617
    release: 24.2.0
    stages:
      glsl_to_nir_kill: transforms/discard/choose-kill.ts
    retires: [discard, discard_if]
    migration: transforms/discard/lift-discard.ts
    declares: preserves

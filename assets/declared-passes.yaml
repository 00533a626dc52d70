# Passes that change a shader's behaviour on purpose, by state that NIR's text omits. See docs/declared-passes.md.
format: 1
passes:
  - names: [nir_lower_wpos_ytransform, st_nir_lower_wpos_ytransform]
    state: the window's y flip
    # The uniform holds a scale and an offset for either origin, and the driver's own origin decides which are used.
    neutral:
      - { floats: { uniform gl_FbWposYTransform: [1, 0, -1, 0] }, ignoring: [pixel centre] }
      - { floats: { uniform gl_FbWposYTransform: [1, 0, 1, 0] }, ignoring: [pixel centre] }
      - { floats: { uniform gl_FbWposYTransform: [1, 0, 1, -1] }, ignoring: [pixel centre] }
      - floats: { uniform gl_FbWposYTransform: [-1, 0, 1, 0] }
        integers: { sample position in 16ths: [8, 8] }
        ignoring: [pixel centre]
  - names: [nir_lower_pntc_ytransform]
    state: the origin of a point's coordinates
    neutral: [{ floats: { uniform gl_PntcYTransform: [1, 0, 0, 0] } }]
  - names: [nir_lower_fragcoord_wtrans]
    state: the hardware's giving w in place of 1/w
    neutral: [{ floats: { frag_coord.w: [1] } }]
  - names: [nir_lower_wpos_center]
    state: where in a pixel the hardware's position lies
  - names: [nir_lower_clamp_color_outputs]
    state: the clamping of colours
    neutral: [{ ignoring: [colours out of range] }]
  - names: [st_nir_lower_fog]
    state: fog
    neutral:
      - floats: { uniform state.fogParamsOptimized: [0, 1, 0, 0], uniform state.fog.color: [0.25, 0.5, 0.75, 1] }
  - names: [nir_lower_alpha_test, st_nir_lower_alpha_test]
    state: the alpha test
    neutral: [{ floats: { uniform gl_AlphaRefMESA: [0.5] }, ignoring: [discarded fragments] }]
  - names: [dxil_nir_lower_system_values_to_zero]
    state: a base vertex and a base instance of zero
    neutral: [{ integers: { first_vertex: [0], base_instance: [0] } }]
  - names: [panfrost_nir_remove_fragcolor_stores, radv_nir_trim_fs_color_exports]
    state: which colour targets and channels there are
    neutral: [{ ignoring: [lost colour targets] }]
  - names: [ac_nir_lower_ps_early]
    state: the attachments, the clamping of colours and the alpha test
    neutral: [{ ignoring: [lost colour targets, lost depth, colours out of range, discarded fragments] }]
  - names: [si_nir_kill_outputs, dxil_spirv_nir_discard_point_size_var]
    state: which outputs the draw uses
    neutral: [{ ignoring: [lost varyings] }]
  - names: [nir_lower_flatshade, si_nir_lower_color_flatshade]
    state: flat shading
    # The change of interpolation is not executed, so all that is checked is that nothing else changes.
    neutral: [{}]
  - names: [nir_lower_two_sided_color]
    state: two-sided lighting
    neutral: [{ integers: { front_face: [-1] } }]
  - names: [nir_lower_clip_vs, nir_lower_clip_gs]
    state: the user's clip planes
  - names: [nir_lower_clip_disable]
    state: which clip distances are enabled
  - names: [nir_lower_clip_halfz]
    state: the range of depth in clip space
  - names: [nir_lower_texcoord_replace, nir_lower_texcoord_replace_late]
    state: which texture coordinates a point sprite replaces
  - names: [nir_lower_point_size_mov, st_nir_lower_point_size_mov, gl_nir_add_point_size]
    state: the API's point size
  - names: [nir_lower_passthrough_edgeflags]
    state: edge flags
  - names: [nir_lower_single_sampled]
    state: a framebuffer with one sample
  - names: [nir_lower_alpha_to_coverage, brw_nir_lower_alpha_to_coverage, nir_lower_alpha_to_one]
    state: what alpha does to coverage
  - names: [nir_lower_point_smooth, nir_lower_poly_line_smooth, si_nir_lower_polygon_stipple]
    state: smoothing or stipple
  - names: [nir_lower_blend]
    state: blending

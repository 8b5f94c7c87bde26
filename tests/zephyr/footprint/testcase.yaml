common:
  tags: sigtel
  build_only: true
  platform_allow:
    - qemu_cortex_m0
tests:
  sigtel.footprint.without: {}
  sigtel.footprint.with:
    required_snippets:
      - sigtel

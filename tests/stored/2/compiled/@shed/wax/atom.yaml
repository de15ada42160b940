id: "@shed/wax"
kind: "rule"
version: "1.0.0"
name: "Wax"
claim: "Wax the latch."
content_hash: "sha256:ea0745cf38ffd3d5ea88c711601f5865ad09b04bd462b0dda134ad07f2e6e992"
tokens:
  summary: 18
  core: 18
  full: 44
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
lifecycle:
  deprecated_at: "2026-01-02"
  superseded_by: "@shed/oil"
file: "shed.prime"
atomc_format: 1

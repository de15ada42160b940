id: "@atomc/check-summary-test"
kind: "check"
version: "1.0.0"
name: "SummaryTest"
claim: "Read `summary.md` alone, and ask whether you could act on it without doing harm."
description: "Read `summary.md` alone, and ask whether you could act on it without doing harm."
domain: "authoring"
content_hash: "sha256:71537c6a5aab44c4007fdd06bcfdb6687bb6921db27e642eb139e931aa7c0fe8"
tokens:
  summary: 24
  core: 77
  full: 111
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "authoring/check-summary-test.prime"
atomc_format: 1

id: "@atomc/check-summary-test"
kind: "check"
version: "1.0.0"
name: "SummaryTest"
claim: "Read `summary.md` alone, and ask whether you could act on it without doing harm."
description: "Read `summary.md` alone, and ask whether you could act on it without doing harm."
domain: "authoring"
content_hash: "sha256:60df11f0c34cbd9a6763e6f4b6deebeaf7872ef9074d2b8eae8c56df16096051"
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

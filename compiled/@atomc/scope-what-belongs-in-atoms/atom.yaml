id: "@atomc/scope-what-belongs-in-atoms"
kind: "scope"
version: "1.0.0"
name: "WhatBelongsInAtoms"
claim: "Atoms are for lasting knowledge that many tasks need and that the code does not show."
description: "Atoms are for lasting knowledge that many tasks need and that the code does not show."
domain: "authoring"
content_hash: "sha256:b58a014120c4d4ea84c5262086bf2cbe22152d38fa397027401d333b4e2f59ed"
tokens:
  summary: 26
  core: 82
  full: 112
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
file: "authoring/scope-what-belongs-in-atoms.prime"
atomc_format: 1

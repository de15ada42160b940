id: "@atomc/rule-bump-the-version"
kind: "rule"
version: "1.0.0"
name: "BumpTheVersion"
claim: "Raise an atom's version whenever you change it: major if following the old text would now be wrong."
domain: "linking"
content_hash: "sha256:9793c38da163e15273dfa3dd451648fc5e7d68978cca35eb6a1e1a714ec86098"
tokens:
  summary: 28
  core: 79
  full: 113
projection:
  summary: "chunks/summary.md"
  core: "chunks/core.md"
  full: "chunks/full.md"
relations:
  - {type: "derived-from", target: "@atomc/source-semantic-versioning"}
file: "linking/rule-bump-the-version.prime"
atomc_format: 1

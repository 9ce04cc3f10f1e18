"""Everything that joins files: each folder is a layer, and docs/architecture.md has their order."""

VERSION = "0.3.0"

"""Rust, read with tree-sitter. Macros are not expanded."""

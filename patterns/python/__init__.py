"""Python read with tree-sitter into a summary of scopes and expressions."""

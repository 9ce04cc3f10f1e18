"""Reading one file, with no knowledge of any convention."""

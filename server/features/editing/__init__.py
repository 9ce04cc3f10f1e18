"""What helps while Python is typed: completion and signature help."""

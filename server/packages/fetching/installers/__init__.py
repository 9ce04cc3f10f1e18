"""Which indexes pip, uv and Poetry would ask for a package. Their configuration is read, and they are never run."""

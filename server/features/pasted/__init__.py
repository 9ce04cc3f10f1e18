"""What a profiler, a debugger or an error has printed, as the subject of a question."""

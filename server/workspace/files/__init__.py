"""Which files there are under the roots: those that git would list, with the exceptions of docs/settings.md."""

"""Stubs for native modules, from their source."""

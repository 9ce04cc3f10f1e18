"""Noticing changes on disk."""

"""Lessons for showing colleagues. They are data: add one to lessons.toml."""

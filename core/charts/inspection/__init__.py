"""The Inspect page's charts, a file for each view."""

"""The Inspect page's views, a file each."""

"""Runs in, Plotly figures out. The pages and the offline report draw the same ones."""

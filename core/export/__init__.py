"""Take a run with you: as a script, a report, tables or a few lines of scikit-learn."""

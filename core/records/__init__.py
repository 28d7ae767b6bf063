"""The record of an experiment, and its two written forms: a link and a workspace file."""

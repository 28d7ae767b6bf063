"""From a Dataset and Settings to a Run."""

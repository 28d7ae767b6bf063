"""What the pages share: the visit's state, the controls, the stage and background jobs."""

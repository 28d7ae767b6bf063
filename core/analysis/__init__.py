"""What can be learned from runs: scores, sweeps, comparisons, advice."""

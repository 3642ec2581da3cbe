"""How simulated students are marked: python -m benchmarks.simulation --help."""

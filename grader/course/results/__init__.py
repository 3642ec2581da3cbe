"""From attempts and the instructor's decisions to marks."""

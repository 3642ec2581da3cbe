"""Files for learning platforms. docs/platforms.md has the facts that each one is built to."""

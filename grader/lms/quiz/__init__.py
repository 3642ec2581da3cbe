"""Question banks: one neutral model of a quiz, and each platform's spelling of it."""

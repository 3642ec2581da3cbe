"""Answer types. Each owns its parsing, its comparison, its form fields and its quiz questions."""

"""A class's records: the assignment, the roster, what was issued and handed in, and the results."""

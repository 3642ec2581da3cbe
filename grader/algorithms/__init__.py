"""The textbook algorithms. They are pure, and know nothing of students."""

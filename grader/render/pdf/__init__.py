"""HTML documents as PDF."""

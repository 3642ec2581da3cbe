"""Blocks, figures and forms as HTML and PDF."""

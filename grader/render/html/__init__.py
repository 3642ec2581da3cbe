"""Every document and page, as HTML."""

"""From scans and photos to pages, boxes and what they may say. It needs the extra `scan`."""

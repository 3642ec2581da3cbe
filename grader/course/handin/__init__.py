"""From submitted files to each student's attempts."""

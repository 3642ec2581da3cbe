"""The simulator and practice pages."""

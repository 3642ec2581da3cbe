"""Plots and charts as plain shapes, and those shapes as SVG and PNG."""

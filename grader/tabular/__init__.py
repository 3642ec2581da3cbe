"""Spreadsheets and tables of data, as people save them."""

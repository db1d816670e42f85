"""PDF files. PDFium reads and renders them, and pikepdf rewrites their content streams.

Positions are in points, in the page's own space, where y grows upwards. An em is the font size.
"""

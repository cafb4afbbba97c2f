"""A container yard: blocks of stacked boxes, and their cranes."""

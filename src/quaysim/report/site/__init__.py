"""The site plan as shapes, which the report and the viewer both draw."""

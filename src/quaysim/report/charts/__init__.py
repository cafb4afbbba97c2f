"""Charts, as Plotly figures."""

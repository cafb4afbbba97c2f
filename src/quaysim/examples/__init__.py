"""Models that come with quaysim. `quaysim examples` lists and copies them."""

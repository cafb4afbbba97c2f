"""Traffic control on graphs with collisions. Compiled."""

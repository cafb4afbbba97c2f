"""The compiled cores of resources: claims and their lines, pools, units and causes of waiting."""

"""The figures of parcels and vehicles."""

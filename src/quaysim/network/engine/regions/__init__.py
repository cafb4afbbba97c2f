"""The links at which items take and give back places and resources."""

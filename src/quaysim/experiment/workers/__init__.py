"""The processes and machines that do an experiment's runs."""

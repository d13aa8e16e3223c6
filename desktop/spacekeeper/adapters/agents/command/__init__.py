"""Any command line."""
